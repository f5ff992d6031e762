# Grows forests of every family on made-up data, and saves each beside what R prints and returns for it.
#   Rscript tests/saved/grow.R FILE SEED    all of them, whole
#   Rscript tests/saved/grow.R              forests.rds here and two files of docs/data, with no code in them
suppressMessages(library(randomForestSRC))
options(rf.cores = 1, width = 80)
arguments <- commandArgs(TRUE)
recording <- length(arguments) == 0
set.seed(if (recording) 1 else as.integer(arguments[2]))

made_up <- function(n) {
  d <- data.frame(rain = round(rnorm(n), 2), sun = round(runif(n), 2))
  d$yield <- round(10 + 2 * d$rain + rnorm(n), 2)
  d$height <- round(5 * d$sun + rnorm(n), 2)
  d$grade <- factor(ifelse(d$sun + rnorm(n) / 5 > 0.65, "high", "low"), c("low", "high"))
  d$blight <- factor(ifelse(d$rain + rnorm(n) > 0.7, "a", "b"))
  d$soil <- cut(d$rain + rnorm(n) / 2, c(-Inf, -0.5, 0.5, Inf), c("dry", "moist", "waterlogged"))
  d$field <- factor(paste0("north_field_", rep_len(1:8, n)))
  d$time <- round(rexp(n, exp(d$rain)), 1) + 0.1
  d$status <- rbinom(n, 1, 0.7)
  d$cause <- d$status * sample(2, n, TRUE)
  d$died <- 1
  d
}
train <- made_up(if (recording) 40 else 150)
test <- made_up(if (recording) 20 else 60)
x <- c("rain", "sun")
gaps <- train
gaps$rain[1:5] <- gaps$yield[4:8] <- NA

grow <- function(formula, ..., by = rfsrc, data = train, ntree = 24) {
  by(formula, data[c(x, setdiff(all.vars(formula), "."))], ntree = ntree, ...)
}
rich <- function(formula, ...) grow(formula, importance = TRUE, block.size = 12, csv = TRUE, cse = TRUE, ...)
quantiles <- function(formula, ...) grow(formula, by = quantreg, ...)

forests <- alist(
  regression = rich(yield ~ .),
  two_classes = rich(grade ~ .),
  three_classes = grow(soil ~ .),
  rfq = grow(grade ~ ., by = imbalanced),
  survival = grow(Surv(time, status) ~ ., nodesize = 5, ntime = 8),
  competing = grow(Surv(time, cause) ~ ., importance = TRUE, block.size = 12, nodesize = 5, ntime = 4),
  mixed = rich(Multivar(yield, grade) ~ .),
  quantile = quantiles(yield ~ ., prob = c(0.1, 0.25, 0.5, 0.75, 0.9))
)
if (!recording) forests <- c(forests, alist(
  rare_first = grow(blight ~ .),
  rfq_rare_first = grow(blight ~ ., by = imbalanced),
  rfq_misclass = grow(grade ~ ., rfq = TRUE, perf.type = "misclass"),
  balanced = grow(grade ~ ., by = imbalanced, method = "brf"),
  brier = grow(soil ~ ., perf.type = "brier", nsplit = 0),
  many_classes = grow(field ~ .),
  few_trees = grow(grade ~ ., ntree = 3),
  harrell = rich(Surv(time, status) ~ ., use.uno = FALSE),
  uncensored = grow(Surv(time, died) ~ .),
  multivariate = rich(cbind(height, yield) ~ .),
  class_first = rich(Multivar(soil, yield, grade) ~ .),
  classes_only = grow(Multivar(grade, soil) ~ .),
  unsupervised = rfsrc(data = train[x], ntree = 5),
  quantile_default = quantiles(yield ~ .),
  quantile_weights = quantiles(yield ~ ., method = "forest", prob = c(0.25, 0.6, 0.75)),
  quantile_gk = quantiles(yield ~ ., method = "gk", prob = c(0.25, 0.6, 0.75)),
  quantile_in_bag = quantiles(yield ~ ., oob = FALSE),
  quantile_few_trees = quantiles(yield ~ ., ntree = 3),
  quantile_multivariate = quantiles(cbind(yield, height) ~ .),
  quantile_mixed = quantiles(Multivar(grade, yield) ~ .),
  fast = grow(yield ~ ., by = rfsrc.fast, forest = TRUE),
  fast_without_trees = grow(soil ~ ., by = rfsrc.fast),
  anonymous = grow(grade ~ ., by = rfsrc.anonymous),
  anonymous_survival = grow(Surv(time, status) ~ ., by = rfsrc.anonymous),
  save_memory = grow(Surv(time, status) ~ ., save.memory = TRUE),
  unscored = grow(grade ~ ., perf.type = "none"),
  unscored_multivariate = grow(cbind(yield, height) ~ ., perf.type = "none"),
  no_bootstrap = grow(yield ~ ., bootstrap = "none", splitrule = "random"),
  replacement = grow(yield ~ ., samptype = "swr", sampsize = 40),
  imputed = grow(yield ~ ., data = gaps, na.action = "na.impute"),
  imputed_classes = grow(grade ~ ., data = gaps, na.action = "na.impute"),
  imputed_survival = grow(Surv(time, status) ~ ., data = gaps, na.action = "na.impute")
))
forests <- lapply(forests, eval)

objects <- forests
for (name in names(forests)) {
  o <- forests[[name]]
  if (!o$forest$forest) next
  on <- function(d) if (inherits(o, "quantreg")) quantreg(object = o, newdata = d) else predict(o, d)
  objects[[paste0(name, "/test")]] <- on(test)
  if (!recording || name == "mixed") objects[[paste0(name, "/unlabelled")]] <- on(test[x])
}
if (!recording) objects <- c(objects, list(
  "two_classes/restored" = predict(forests$two_classes),
  "survival/restored" = predict(forests$survival),
  "three_classes/vimp" = vimp(forests$three_classes),
  "regression/joint" = vimp(forests$regression, x, joint = TRUE),
  "regression/one_row" = predict(forests$regression, test[1, ]),
  "two_classes/one_class" = predict(forests$two_classes, test[test$grade == "low", ]),
  "two_classes/gmean" = predict(forests$two_classes, test, perf.type = "gmean"),
  "rfq/rare_is_common" = predict(forests$rfq, test[test$grade == "high" | seq_len(nrow(test)) < 12, ]),
  "imputed/imputed" = predict(forests$imputed, gaps, na.action = "na.impute")
))

latest <- function(o, name) if (is.null(o[[paste0(name, ".oob")]])) o[[name]] else o[[paste0(name, ".oob")]]

# The figures in which we follow the current manual, worked out without the functions that R's print() uses.
by_the_manual <- function(o) {
  if (is.null(o$yvar) || is.null(o$err.rate)) return(NULL)
  if (o$family == "surv") {
    time <- o$yvar[[1]]
    grown <- o$forest$yvar
    # Times are tenths, so this puts each event before the censorings at its time.
    fit <- survival::survfit(survival::Surv(grown[[1]] - grown[[2]] / 100, 1 - grown[[2]]) ~ 1)
    G <- stepfun(fit$time, c(1, fit$surv))
    grid <- o$time.interest
    brier <- sapply(seq_along(grid), function(j) {
      S <- latest(o, "survival")[, j]
      loss <- ifelse(time > grid[j], (1 - S)^2 / G(grid[j]), ifelse(o$yvar[[2]] == 1, S^2 / G(time - 0.01), 0))
      if (any(is.infinite(loss))) NA else mean(loss, na.rm = TRUE)
    })
    crps <- sum(diff(grid) * (head(brier, -1) + brier[-1]) / 2)
    return(c(CRPS = crps, "standardized CRPS" = crps / max(grid)))
  }
  if (isTRUE(o$forest$rfq) && which.min(table(o$yvar)) != which.min(table(o$forest$yvar))) {
    return(c("G-mean" = 1 - tail(o$err.rate, 1)[[1]]))
  }
  if (o$family == "class" && (anyNA(prob <- latest(o, "predicted")) || any(table(o$yvar) == 0))) {
    known <- !is.na(prob[, 1])
    y <- o$yvar[known]
    if (any(table(y) == 0)) return(c(AUC = NA_real_))
    c(AUC = get.auc(y, prob[known, ]), "PR-AUC" = get.pr.auc(y, prob[known, ])[[1]])
  }
}

calls <- alist(
  get.mv.predicted(o), get.mv.predicted(o, oob = FALSE),
  get.mv.error(o), get.mv.error(o, standardize = TRUE), get.mv.error(o, standardize = TRUE, pretty = FALSE),
  get.mv.error(o, block = TRUE), get.mv.error.block(o), get.mv.error.block(o, standardize = TRUE),
  get.mv.vimp(o), get.mv.vimp(o, standardize = TRUE), get.mv.vimp(o, pretty = FALSE),
  get.mv.cserror(o), get.mv.cserror(o, standardize = TRUE),
  get.mv.csvimp(o), get.mv.csvimp(o, standardize = TRUE)
)
quantile_calls <- alist(
  extract.quantile(o), get.quantile(o), get.quantile(o, target.prob = c(0.5, 0.025, 0.123, 0.5, 0.015, 1)),
  get.quantile(o, target.prob = 0.5, pretty = FALSE), get.quantile.stat(o), get.quantile.stat(o, pretty = FALSE),
  get.quantile.crps(o), get.quantile.crps(o, standardize = FALSE, pretty = FALSE),
  get.quantile.crps(o, subset = seq_len(o$n) %% 3 == 0)
)

answer <- function(call, o) {
  value <- try(eval(call), silent = TRUE)
  failed <- inherits(value, "try-error")
  list(name = as.character(call[[1]]), options = lapply(as.list(call)[-(1:2)], eval, list(o = o)),
       failed = failed, value = if (!failed) value)
}

# The installed release has no get.pinball.error(), so these follow its manual: at a stored level, from the
# residuals, and from the distribution function.
pinball <- function(o) {
  if (!inherits(o, "quantreg") || o$family != "regr" || is.null(o$yvar)) return(NULL)
  loss <- function(q, tau) mean((o$yvar - q) * (tau - (o$yvar < q)), na.rm = TRUE)
  shift <- quantile(o$res.grow, 0.333, type = 1, na.rm = TRUE)
  between <- function(f) if (anyNA(f)) NA else approx(f, o$quantreg$yunq, 0.333, ties = "ordered", rule = 2)$y
  c(stored = loss(get.quantile(o, 0.25), 0.25), residuals = loss(latest(o, "predicted") + shift, 0.333),
    in_bag = loss(o$predicted + shift, 0.333), cdf = loss(apply(o$quantreg$cdf, 1, between), 0.333))
}

printed <- function(o, ...) paste(capture.output(invisible(print(o, ...))), collapse = "\n")
cases <- lapply(objects, function(o) list(
  o = o,
  printed = printed(o),
  targets = if (endsWith(o$family, "+")) sapply(o$yvar.names, function(y) printed(o, outcome.target = y), simplify = FALSE),
  by_the_manual = by_the_manual(o),
  pinball = pinball(o),
  answers = lapply(c(calls, if (inherits(o, "quantreg")) quantile_calls), answer, o)
))

# No functions or calls, and of the trees only the first root.
stripped <- function(o) {
  o[c("call", "ctime.internal", "ctime.external", "xvar", "chf", "chf.oob")] <- NULL
  kept <- c("bootstrap", "samptype", "nodesize", "perf.type", "rfq", "gk.quantile", "yvar", "version")
  o$forest <- c(unclass(o$forest)[kept], list(nativeArray = o$forest$nativeArray[1, ]))
  o
}
if (recording) {
  cases <- lapply(cases, function(case) replace(case, "o", list(stripped(case$o))))
  saveRDS(cases, "tests/saved/forests.rds", compress = "xz")
  saveRDS(cases$mixed$o, "docs/data/mixed.rds", compress = "xz")
  saveRDS(cases$quantile$o, "docs/data/quantiles.rds", compress = "xz")
} else {
  saveRDS(cases, arguments[1], compress = FALSE)
}
