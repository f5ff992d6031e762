# Grows forests on made-up data, and saves each with what R says of its trees and partial effects.
# Rscript trees.R FILE SEED [small]. "small" wrote tests/trees/forests.rds.
suppressMessages(library(randomForestSRC))
options(rf.cores = 1, mc.cores = 1)
given <- commandArgs(TRUE)
small <- length(given) > 2
set.seed(as.integer(given[2]))
n <- if (small) 60 else 240

# One decimal, because get.tree() rounds the cut points before it sends rows down a tree.
x <- data.frame(
  dose = round(rnorm(n), 1),
  smoker = runif(n) > 0.5,
  grade = ordered(sample(c("low", "mid", "top"), n, TRUE), c("low", "mid", "top")),
  site = factor(sample(letters[1:5], n, TRUE), letters[5:1]),
  ward = factor(sample(sprintf("w%02d", c(1:3, 31:34, 63:66)), n, TRUE), sprintf("w%02d", 1:70)),
  stage = ordered(sample(c(2, 3, 6), n, TRUE), 1:7)
)
y <- with(x, dose + smoker + as.integer(grade) / 2 + as.integer(site) %% 2 + as.integer(ward) %% 2 + (stage > 2)) + rnorm(n, sd = 0.3)
time <- round(rexp(n) * exp(y / 3), 1) + 0.1
status <- rbinom(n, 1, 0.75)
outcomes <- data.frame(
  y, time, status, cause = status * sample(2, n, TRUE),
  two = factor(ifelse(y > quantile(y, 0.75), "rare", "common")),
  three = factor(cut(y, quantile(y, 0:3 / 3), c("c", "a", "b"), TRUE), c("b", "c", "a")),
  rank = cut(time, quantile(time, 0:3 / 3), c("early", "mid", "late"), TRUE, ordered_result = TRUE)
)
# get.tree() cannot read splits on the last two, which have many levels and unused ones.
grow <- function(formula, ..., by = rfsrc, ntree = if (small) 2 else 40, wide = FALSE) {
  data <- cbind(if (wide) x else x[1:4], outcomes[setdiff(all.vars(formula), ".")])
  by(formula, data, ntree = ntree, nodesize = 7, membership = TRUE, ...)
}
forests <- list(
  regression = grow(y ~ .),
  classes = grow(three ~ .),
  rfq = grow(two ~ ., by = imbalanced),
  survival = grow(Surv(time, status) ~ ., ntime = 6),
  competing = grow(Surv(time, cause) ~ ., ntime = 6),
  mixed = grow(Multivar(three, y, two, time) ~ ., samptype = "swr"),
  unsupervised = rfsrc(data = x[1:4], ntree = 2, nodesize = 7, membership = TRUE),
  anonymous = grow(two ~ ., by = rfsrc.anonymous, wide = TRUE),
  wide = grow(y ~ ., wide = TRUE, mtry = 2),
  lean_survival = grow(Surv(time, status) ~ ., ntime = 6, save.memory = TRUE, samptype = "swr")
)
if (!small) forests <- c(forests, list(
  multivariate = grow(Multivar(y, time) ~ .),
  two_factors = grow(Multivar(two, three) ~ .),
  ordered = grow(rank ~ .),
  mixed_ordered = grow(Multivar(rank, y, two) ~ .),
  quantile = grow(y ~ ., by = quantreg),
  fast = grow(y ~ ., by = rfsrc.fast, forest = TRUE),
  anonymous_survival = grow(Surv(time, status) ~ ., by = rfsrc.anonymous),
  every_time = grow(Surv(time, status) ~ ., ntime = 0, save.memory = TRUE),
  lean_competing = grow(Surv(time, cause) ~ ., ntime = 7, save.memory = TRUE),
  lean_classes = grow(three ~ ., save.memory = TRUE),
  lean_mixed = grow(Multivar(y, two) ~ ., save.memory = TRUE)
))

# The arguments that choose a prediction: for get.tree(), or for get.partial.plot.data().
choices <- function(o, tree) {
  at <- o$time.interest[3] + 0.01
  if (o$family == "surv") return(c(list(list()), if (tree) list(
    list(surv.type = "rel.freq"), list(surv.type = "surv"), list(surv.type = "surv", time = at)
  )))
  if (o$family == "surv-CR") return(c(list(list(), list(target = 2)), if (tree) list(
    list(surv.type = "cif"), list(surv.type = "chf", time = at, target = 2)
  )))
  asked <- list(list())
  for (name in o$yvar.names) {
    several <- length(o$yvar.names) > 1
    levels <- levels(outcomes[[name]])
    # Among several responses, get.partial.plot.data() takes no class as its target.
    own <- c(if (several) list(list()), if (length(levels) && (tree || !several)) lapply(
      list(if (tree) 2 else levels[2], levels[1]), function(target) c(list(target = target), if (tree) list(class.type = "prob"))
    ), if (tree && length(levels) == 2) list(list(class.type = "rfq")))
    asked <- c(asked, lapply(own, c, if (several) list(m.target = name)))
  }
  asked
}
trees <- function(o) {
  if (inherits(o, "anonymous") || "ward" %in% o$xvar.names) return(list())
  ways <- c(list(list()), if (!small) list(list(ensemble = TRUE), list(ensemble = TRUE, oob = FALSE)))
  unlist(recursive = FALSE, lapply(ways, function(way) lapply(choices(o, TRUE), function(asked) {
    tree <- do.call(get.tree, c(list(o, 2), asked, way))
    list(asked = c(asked, way), leaves = unname(sapply(tree$leaves, function(leaf) attr(leaf, "nodeStyle")$label)))
  })))
}
partials <- function(o) {
  if (inherits(o, "anonymous") || o$family == "unsupv") return(list())
  types <- switch(o$family, surv = c("mort", "surv", "chf"), "surv-CR" = c("years.lost", "cif", "chf"), list(NULL))
  lapply(types, function(type) {
    p <- partial(o, partial.type = type, partial.xvar = "dose", partial.values = c(1, -1, 1, 0),
                 partial.time = o$time.interest[2:3])
    asked <- c(choices(o, FALSE), list(list(granule = TRUE)))
    list(p = p, answers = lapply(asked, function(x) list(asked = x, data = do.call(get.partial.plot.data, c(list(p), x)))))
  })
}
# Functions, and the environments behind formulas, hold the package's code.
data_only <- function(x) {
  if (is.function(x) || is.environment(x) || is.language(x)) return(NULL)
  if (is.list(x) && !is.data.frame(x)) x[] <- lapply(x, data_only)
  x
}
saved <- lapply(forests, function(o) list(
  o = o, x = data.matrix(x), trees = trees(o), partials = partials(o),
  second = if (o$family != "unsupv") unclass(predict(o, x[o$xvar.names], get.tree = 2))[
    c("predicted", "survival", "cif", "chf", "regrOutput", "classOutput")
  ]
))
saveRDS(if (small) data_only(saved) else saved, given[1], compress = if (small) "xz" else FALSE)
