# What R's objects need before they are saved for a test.

# Functions, calls and environments hold code, and may hold paths. They become NULL, also among attributes.
data_only <- function(x) {
  if (!(is.atomic(x) || is.list(x))) return(NULL)
  kept <- attributes(x)
  if (is.list(x)) {
    if (is.data.frame(x)) kept$row.names <- .row_names_info(x, 0L)
    x <- lapply(unclass(x), data_only)
  } else if (all(vapply(kept, is.atomic, NA))) {
    return(x)
  }
  attributes(x) <- Filter(Negate(is.null), lapply(kept, data_only))
  x
}

# After a test time at or before the first training time, R gives rows their neighbours' Uno weights.
with_own_weights <- function(p) {
  fit <- p$forest$uno.weights$fit
  if (is.null(p$uno.weights) || min(p$yvar[[1]]) > fit$time[1]) return(p)
  G <- stats::stepfun(fit$time, c(1, fit$G), right = TRUE)(p$yvar[[1]])
  p$uno.weights <- ifelse(G < fit$gmin | G == 0, fit$eps_keep, 1 / G^2)
  error <- randomForestSRC::get.cindex(p$yvar[[1]], p$yvar[[2]], p$predicted, p$uno.weights)
  if (is.matrix(p$err.rate)) p$err.rate[p$ntree, ] <- error else p$err.rate[p$ntree] <- error
  p
}
