# Puts a stand-in in the place of each mirrored function, as soon as its package is loaded.

# Methods of other packages' generics, by the package that has the generic.
METHODS <- list(
  randomForestSRC = c(predict.rfsrc = "stats"),
  yardstick = c(
    summary.conf_mat = "base", tidy.conf_mat = "generics", autoplot.conf_mat = "ggplot2",
    autoplot.roc_df = "ggplot2", autoplot.pr_df = "ggplot2", autoplot.gain_df = "ggplot2",
    autoplot.lift_df = "ggplot2", autoplot.roc_survival_df = "ggplot2"
  )
)
packages <- character()

# How each stand-in was made. It is kept here, lest a script that saves one save our state with it.
recipes <- new.env()

recipe_of <- function(home) {
  recipe <- if (is.character(home$.id)) recipes[[home$.id]]
  if (is.null(recipe)) unsupported("it uses a function written in R, or made in another session") else recipe()
}

rebind <- function(name, value, env) {
  locked <- bindingIsLocked(name, env)
  unlockBinding(name, env)
  assign(name, value, env)
  if (locked) lockBinding(name, env)
}

# A stand-in that the script saves, or sends to another R, finds no recorder there and only passes on.
stand_in <- function(original, package, name, signature, recipe) {
  id <- paste(basename(spool), Sys.getpid(), length(recipes))
  recipes[[id]] <- recipe
  about <- list(.package = package, .name = name, .signature = signature, .id = id)
  home <- list2env(about, parent = .BaseNamespaceEnv)
  home[[name]] <- original
  watched <- eval(bquote(function(...) {
    .recorder <- getOption("parity.recorder")
    if (is.null(.recorder) || !.recorder$wants(parent.frame(), sys.nframe())) return(.(as.name(name))(...))
    .recorder$record(parent.env(environment()), environment(), parent.frame(), sys.nframe())
  }), home)
  attributes(watched) <- attributes(original)
  watched
}

# Whether a call is an outermost one. The packages' other functions, such as rfsrc(), call ours too.
wants <- function(caller, depth) {
  if (busy) return(FALSE)
  parents <- sys.parents()
  repeat {
    owner <- environmentName(topenv(caller))
    if (owner %in% packages) return(FALSE)
    above <- parents[depth]
    if (owner == "R_GlobalEnv" || above %in% c(0, depth)) break
    depth <- above
    caller <- sys.frame(if (parents[depth] < depth) parents[depth] else 0)
  }
  if (count >= limit) cat(".", file = file.path(spool, "beyond"), append = TRUE)
  count < limit
}

# The stand-in for a set, a tweak or a fairness metric, which remembers how it was made.
made_by <- function(run, home, place) {
  made <- run$result$value
  signature <- if (home$.name == "metric_tweak") {
    environment(value_of(run, ".fn"))$.signature
  } else if (inherits(made, "metric") && !inherits(made, "metric_set")) {
    environment(yardstick::sens)$.signature
  }
  recipe <- function() call_entry(run, home, place)
  name <- paste0("made_by_", home$.name)
  stand_in(made, home$.package, name, if (is.null(signature)) made else signature, recipe)
}

watch_package <- function(package, exports) {
  space <- asNamespace(package)
  methods <- METHODS[[package]]
  for (bound in intersect(c(exports, names(methods)), names(space))) local({
    name <- if (bound %in% names(methods)) sub("[.].*", "", bound) else bound
    original <- space[[bound]]
    if (!is.function(original)) return()
    signature <- get0(paste0(bound, ".data.frame"), space, inherits = FALSE, ifnotfound = original)
    watched <- stand_in(original, package, name, signature, function() list(kind = "function", called = name))
    rebind(bound, watched, space)
    if (!bound %in% names(methods)) return()
    owner <- methods[[bound]]
    method <- bound
    register <- function(...) assign(method, watched, asNamespace(owner)$.__S3MethodsTable__.)
    if (isNamespaceLoaded(owner)) register() else setHook(packageEvent(owner, "onLoad"), register)
  })
}

watch_packages <- function(mirrored) {
  packages <<- unique(mirrored$package)
  loaded <- function(package, ...) watch_package(package, mirrored$name[mirrored$package == package])
  for (package in packages) setHook(packageEvent(package, "onLoad"), loaded)
  options(parity.recorder = list2env(list(wants = wants, record = record), parent = emptyenv()))
}
