# The arguments of a watched call. R's function still evaluates each, once and when it chooses; we look on.

SELECTED <- c("truth", "estimate", "case_weights")

# The formal argument that each of the dots in `frame` goes to; its own name, or "", if that is `...`.
roles_of <- function(frame, signature) {
  places <- as.list(seq_len(eval(quote(...length()), frame)))
  names(places) <- eval(quote(...names()), frame)
  matched <- as.list(match.call(signature, as.call(c(quote(f), places))))[-1]
  (if (is.null(names(matched))) character(length(matched)) else names(matched))[order(as.integer(matched))]
}

# Whether code can be evaluated without the script noticing.
is_plain <- function(code, verbs = c("$", "[[", "::", "c", ":", "-", "(")) {
  if (!is.call(code)) return(TRUE)
  is.symbol(code[[1]]) && as.character(code[[1]]) %in% verbs && all(vapply(as.list(code)[-1], is_plain, NA, verbs))
}

quietly <- function(code) suppressWarnings(suppressMessages(code))

# The columns that a quosure selects, and the quosure to pass on. One that runs code gives way to its answer.
selection <- function(quosure, data) {
  code <- rlang::quo_squash(quosure)
  if (is.null(code)) return(list(passed = quosure, entry = list(kind = "null")))
  is_name <- is.symbol(code) || rlang::is_string(code)
  if (is_name && (is.null(data) || as.character(code) %in% names(data))) {
    return(list(passed = quosure, entry = list(kind = "columns", columns = as.character(code))))
  }
  if (is.symbol(code)) { # a variable that holds names: R says that this is deprecated, so we must not
    outside <- tryCatch(rlang::eval_tidy(quosure), error = function(e) NULL)
    asked <- if (is.character(outside) || is.numeric(outside)) outside else as.character(code)
  } else {
    asked <- quosure
  }
  found <- tryCatch(tidyselect::eval_select(asked, data), error = function(e) NULL)
  if (is.null(found)) {
    absent <- list(kind = "columns", columns = as.character(code))
    return(list(passed = quosure, entry = if (is_name) absent else unsupported("R cannot select its columns")))
  }
  columns <- names(data)[found]
  if (!identical(columns, names(found))) names(columns) <- names(found)
  if (!is_plain(code)) quosure <- rlang::new_quosure(as.call(list(quote(tidyselect::all_of), columns)), baseenv())
  list(passed = quosure, entry = list(kind = "columns", columns = unname(columns), labels = names(columns)))
}

# Sets `passed`, the arguments to give R's function in `scope`, and `entries`, those known beforehand.
prepare <- function(run, home, frame) {
  code <- run$code <- as.list(eval(quote(substitute(list(...))), frame))[-1]
  dots <- lapply(sprintf("..%d", seq_along(code)), as.name)
  formal <- names(formals(home$.signature))
  roles <- run$roles <- roles_of(frame, home$.signature)
  run$given <- vapply(dots, function(dot) !eval(call("missing", dot), frame), NA)
  run$values <- run$entries <- vector("list", length(code))
  run$force <- function(i) observe(run, i, eval(dots[[i]], frame))
  passed <- lapply(dots, list)
  passed[!run$given] <- list(list(quote(expr = )))
  quoting <- home$.package == "yardstick" && any(c("data", "by", ".fn") %in% formal)
  quosures <- if (quoting) eval(quote(rlang::enquos0(...)), frame)
  injected <- function(i, by) { # `by` applies !! and its kin
    eval(as.call(list(by, rlang::quo_get_expr(quosures[[i]]))), rlang::quo_get_env(quosures[[i]]))
  }
  data <- if (quoting && "data" %in% roles) run$force(match("data", roles))
  selects_dots <- !"estimate" %in% formal[seq_len(match("...", formal, 0))] || home$.name == "metrics"
  labels <- make.unique(ifelse(vapply(code, is.symbol, NA), vapply(code, name_if_symbol, ""), roles))

  for (i in which(run$given)) {
    role <- roles[i]
    if ((is.data.frame(data) && role %in% SELECTED) || (quoting && role == "by" && "by" %in% formal) ||
          (".fn" %in% formal && role == "case_weights")) {
      chosen <- as_the_users(run, selection(injected(i, rlang::quo), data))
      passed[[i]] <- list(if (role == "by") rlang::quo_squash(chosen$passed) else chosen$passed)
      run$entries[[i]] <- chosen$entry
    } else if (is.data.frame(data) && role == "" && selects_dots) {
      run$dots <- c(run$dots, i)
      passed[[i]] <- as_the_users(run, unname(as.list(injected(i, rlang::quos))))
    } else if (".fn" %in% formal && !role %in% formal) {
      passed[[i]] <- list(observed_quosure(run, i, as_the_users(run, injected(i, rlang::quo))))
    } else if (role %in% formal || home$.package != "yardstick") {
      label <- if (grepl("^(\\.\\.[.0-9]|$)", labels[i])) paste0("x", i) else labels[i]
      do.call(delayedAssign, list(label, as.call(list(run$force, i)), baseenv(), run$scope))
      passed[[i]] <- list(as.name(label))
    }
  }
  if (length(run$dots)) { # they are one selection: -x takes away from what came before
    joined <- do.call(c, passed[run$dots])
    chosen <- as_the_users(run, selection(if (length(joined) == 1) joined[[1]] else rlang::quo(c(!!!joined)), data))
    run$entries[[run$dots[1]]] <- chosen$entry
    run$given[run$dots[-1]] <- FALSE
    if (!all(vapply(joined, function(x) is_plain(rlang::quo_squash(x)), NA))) {
      passed[run$dots] <- list(list())
      passed[[run$dots[1]]] <- list(chosen$passed)
    }
  }
  if (home$.name == "metric_set") { # it names its members after their code
    run$passed <- list(quote(...))
  } else {
    run$passed <- do.call(c, unname(passed))
    if (length(run$passed)) names(run$passed) <- rep(names(code), lengths(passed))
  }
}

name_if_symbol <- function(code) if (is.symbol(code)) as.character(code) else ""

# A tweak may evaluate its options each time that it is used.
observed_quosure <- function(run, i, quosure) {
  if (!is.language(rlang::quo_get_expr(quosure))) run$values[i] <- list(list(rlang::quo_get_expr(quosure)))
  rlang::new_quosure(as.call(list(function() observe(run, i, rlang::eval_tidy(quosure)))), baseenv())
}

observe <- function(run, i, value) {
  run$values[i] <- list(list(as_the_users(run, value)))
  value
}

# The entries of a call that has ended, named by role. A value that R never asked for is left out of a call
# that succeeded, unless it is plain.
argument_entries <- function(run, home, place) {
  entries <- run$entries
  dot <- if (is.call(place$code) && grepl("^%.*>%$", name_if_symbol(place$code[[1]]))) place$code[[2]]
  for (i in which(run$given & !lengths(entries) & !lengths(run$values))) {
    if (is_plain(run$code[[i]])) try_quietly(run$force(i))
    if (is.null(run$values[[i]]) && run$stopped) entries[[i]] <- unsupported("R stopped before it had its arguments")
  }
  for (i in which(lengths(run$values) > 0)) {
    x <- run$values[[i]][[1]]
    role <- run$roles[i]
    name <- name_of(run$code[[i]], dot)
    if (!nzchar(name) && !is.function(x)) name <- role
    entries[[i]] <- if (role == "data" && is.data.frame(x)) {
      grouped_entry(x, c(unlist(lapply(entries, `[[`, "columns")), columns_of(recipe_of(home))), name)
    } else if (role == "newdata" && is.data.frame(x) && home$.name == "predict") {
      frame_entry(x, unlist(value_of(run, "object")[c("xvar.names", "yvar.names")]), name)
    } else if (!is.null(owner <- frame_behind(run$code[[i]], x, run$caller))) {
      replace(owner, "kind", "member")
    } else {
      # A prediction carries a copy of the trees, which only these functions read.
      if (inherits(x, "predict") && !home$.name %in% c("predict", "get.imbalanced.optimize")) {
        x$forest[c("nativeArray", "nativeFactorArray", "nativeArrayTNDS")] <- NULL
      }
      value_entry(x, name, !role %in% c(SELECTED, data_roles(home)))
    }
  }
  names(entries) <- run$roles
  entries[lengths(entries) > 0]
}

value_of <- function(run, role) run$values[[match(role, run$roles)]][[1]]

try_quietly <- function(code) tryCatch(quietly(code), error = function(e) NULL)

# The arguments that hold rows, and so are stored even when they are short.
data_roles <- function(home) {
  c("y", "yhat", "prob", "class.or.prob", "predicted", "censoring", "pred", "valid", "weights", "weight",
    if (home$.name == "get.cindex") "time")
}

# The columns that a tweak or a fairness metric names.
columns_of <- function(entry) {
  if (identical(entry$kind, "columns")) return(entry$columns)
  unlist(lapply(c(entry$args, if (!is.null(entry$head)) list(entry$head)), columns_of))
}

grouped_entry <- function(data, used, name) {
  if (inherits(data, "rowwise_df")) return(unsupported("the frame is rowwise"))
  by <- if (inherits(data, "grouped_df")) dplyr::group_vars(data)
  if (length(by) && any(dplyr::group_size(data) == 0)) return(unsupported("the frame keeps empty groups"))
  c(frame_entry(data, c(used, by), name), list(by = by))
}

# For `df$x`, the column as one of its frame.
frame_behind <- function(code, x, caller) {
  if (!is.call(code) || !identical(code[[1]], quote(`$`)) || !is.symbol(code[[2]])) return(NULL)
  if (!(is.factor(x) || is.vector(x, "numeric")) || !is.null(names(x))) return(NULL)
  name <- as.character(code[[2]])
  column <- as.character(code[[3]])
  data <- try_quietly(get0(name, caller))
  if (is.data.frame(data) && identical(.subset2(data, column), x)) frame_entry(data, column, name)
}
