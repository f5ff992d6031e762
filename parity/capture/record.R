# One watched call: run it, and write down what went in and what came out.

busy <- FALSE
count <- 0

random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

set_random_state <- function(state) {
  if (!is.null(state)) assign(".Random.seed", state, globalenv())
  else if (!is.null(random_state())) rm(".Random.seed", envir = globalenv())
}

# Runs the user's own code in the midst of a call. Its calls, warnings, errors and draws are not the call's.
as_the_users <- function(run, code) {
  if (isTRUE(run$over)) return(code)
  before <- random_state()
  outer <- busy
  busy <<- FALSE
  run$in_argument <- TRUE
  on.exit(busy <<- outer)
  force(code)
  run$in_argument <- FALSE
  if (!identical(before, random_state())) {
    run$tangled <- run$tangled || !identical(before, run$state)
    run$state <- random_state()
  }
  code
}

record <- function(home, frame, caller, depth) {
  count <<- count + 1
  head <- sys.call(depth)[[1]]
  run <- list2env(list(
    scope = new.env(parent = new.env(parent = frame)), caller = caller,
    warned = FALSE, stopped = FALSE, in_argument = FALSE,
    tangled = FALSE, number = count, began = as.numeric(Sys.time()),
    variable = if (is.symbol(head)) name_of(head) else ""
  ))
  place <- place_of(depth)
  # With no state yet, R would make one up in the midst of the call.
  unseeded <- is.null(random_state()) && home$.package == "randomForestSRC"
  if (unseeded) set.seed(NULL)
  first_state <- run$state <- random_state()
  on.exit({
    busy <<- TRUE
    run$over <- TRUE
    last_state <- random_state()
    write_call(run, home, place)
    set_random_state(if (!unseeded || !identical(last_state, first_state)) last_state)
    busy <<- FALSE
  })
  if (is.null(try_quietly(roles_of(frame, home$.signature)))) {
    run$unmatched <- TRUE
    run$passed <- list(quote(...))
  } else {
    prepare(run, home, frame)
  }
  # R's messages name a set as the script does.
  name <- if (startsWith(home$.name, "made_by_") && nzchar(run$variable)) run$variable else home$.name
  assign(name, home[[home$.name]], parent.env(run$scope))
  run$call <- as.call(c(as.name(name), run$passed))
  busy <<- home$.name != "metric_set"
  run$result <- withCallingHandlers(
    withVisible(eval(run$call, run$scope)),
    warning = function(w) if (!run$in_argument && !inherits(w, "lifecycle_warning_deprecated")) {
      if (!run$warned) run$said <- w
      run$warned <- TRUE
    },
    error = function(e) {
      run$stopped <- !(run$warned && getOption("warn") >= 2)
      if (run$stopped) run$said <- e
    }
  )
  value <- run$result$value
  if (is.function(value) && !grepl("^new_(?!groupwise)", home$.name, perl = TRUE)) value <- made_by(run, home, place)
  if (run$result$visible) value else invisible(value)
}

call_entry <- function(run, home, place) {
  if (home$.name == "metric_set" && !is.null(run$result)) {
    members <- lapply(unname(attr(run$result$value, "metrics")), function_entry, "")
    if (length(members) == length(run$code)) {
      for (i in seq_along(members)) members[[i]]$name <- name_if_symbol(run$code[[i]])
    }
    args <- `names<-`(members, character(length(members)))
  } else {
    args <- argument_entries(run, home, place)
  }
  list(kind = "call", head = recipe_of(home), args = args, formals = names(formals(home$.signature)))
}

# The script's tryCatch() left the call at a warning. Its arguments are known, so it can be finished aside.
finish_aside <- function(run) {
  unseen <- run$given & !lengths(run$values) & !lengths(run$entries)
  if (!all(vapply(run$code[unseen], is_plain, NA))) return()
  set_random_state(run$state)
  run$result <- try_quietly(list(value = eval(run$call, run$scope)))
  run$stopped <- is.null(run$result)
}

outcome_of <- function(run, home, place) {
  if (isTRUE(run$unmatched)) return(unsupported("R cannot match its arguments"))
  if (run$in_argument) return(unsupported("an argument failed"))
  if (home$.name %in% c("autoplot", "get.tree")) return(unsupported("R's result is a drawing"))
  if (is.null(run$result) && !run$stopped && run$warned) finish_aside(run)
  if (is.null(run$result) && !run$stopped) return(unsupported("the call was interrupted"))
  drew <- !identical(run$state, random_state())
  entry <- call_entry(run, home, place)
  value <- run$result$value
  if (inherits(value, "conf_mat")) tables[[store(value)]] <<- entry
  right <- if (inherits(value, "rfsrc") && !is.null(value_of(run, "newdata"))) with_own_weights(value)
  c(entry, list(
    said = if (!is.null(run$said)) enc2utf8(conditionMessage(run$said)),
    warned = run$warned, dropped_rows = !is.null(right) && value$n < NROW(value_of(run, "newdata")),
    result = if (!is.null(run$result)) result_entry(value),
    with_own_weights = if (!is.null(right) && !identical(right, value)) result_entry(right),
    state = if (drew && !is.null(run$state)) store(as.numeric(run$state)), tangled = run$tangled
  ))
}

write_call <- function(run, home, place) {
  failed <- function(e) unsupported(paste("it could not be recorded:", conditionMessage(e)))
  entry <- tryCatch(quietly(outcome_of(run, home, place)), error = failed)
  about <- list(
    began = run$began, number = run$number, package = home$.package, called = home$.name,
    version = unname(getNamespaceVersion(home$.package)), libraries = .libPaths(),
    variable = run$variable, file = place$file, lines = place$lines, text = place$text, entry = entry
  )
  write_rds(about, sprintf("call-%d-%d", Sys.getpid(), run$number))
}
