# Grows seeded forests on made-up data, and saves each beside new rows and R's predictions for them.
# Rscript forests.R FILE SEED FIRST COUNT [small]. Forest i depends on the seed and on i alone.
suppressMessages(library(randomForestSRC))
options(rf.cores = 1, mc.cores = 1, width = 80)
own_path <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
source(file.path(dirname(own_path), "saving.R"))
given <- commandArgs(TRUE)
small <- length(given) > 4
pick <- function(...) list(...)[[sample.int(...length(), 1)]]

# Numbers have one decimal, so that new rows fall exactly on splits.
made_up <- function(n) {
  d <- data.frame(
    dose = round(rnorm(n), 1), visits = rpois(n, 3), smoker = runif(n) > 0.5,
    grade = ordered(sample(c("low", "mid", "top"), n, TRUE), c("low", "mid", "top")),
    site = factor(sample(letters[1:5], n, TRUE), letters[5:1]),
    ward = factor(sample(sprintf("w%02d", c(1:3, 31:34, 63:66)), n, TRUE), sprintf("w%02d", 1:70))
  )
  y <- with(d, dose + smoker + as.integer(grade) / 2 + as.integer(site) %% 2 + as.integer(ward) %% 2) + rnorm(n)
  status <- rbinom(n, 1, 0.75)
  cbind(d, y, time = round(rexp(n) * exp(-y / 3) * 3, 1) + 0.1, status, cause = status * sample(2, n, TRUE),
        two = factor(ifelse(y > 3.2, "rare", "common"), pick(c("rare", "common"), c("common", "rare"))),
        three = factor(cut(y, c(-Inf, 1.8, 3.2, Inf), c("c", "a", "b")), c("b", "c", "a")),
        rank = cut(y, c(-Inf, 1.8, 3.2, Inf), c("few", "some", "many"), ordered_result = TRUE))
}

kinds <- list(
  regression = list(y ~ .), classes = list(three ~ .), two_classes = list(two ~ .),
  rfq = list(two ~ ., by = imbalanced), survival = list(Surv(time, status) ~ .),
  competing = list(Surv(time, cause) ~ .), mixed = list(Multivar(three, y, two) ~ .),
  balanced = list(two ~ ., by = imbalanced, method = "brf"), multivariate = list(Multivar(y, time) ~ .),
  harrell = list(Surv(time, status) ~ ., use.uno = FALSE), two_factors = list(Multivar(two, three) ~ .),
  brier = list(three ~ ., perf.type = "brier"), ordered = list(rank ~ .),
  competing_harrell = list(Surv(time, cause) ~ ., use.uno = FALSE),
  unscored = list(y ~ ., perf.type = "none"), unscored_mixed = list(Multivar(two, y) ~ ., perf.type = "none"),
  unscored_survival = list(Surv(time, status) ~ ., perf.type = "none")
)

grow <- function(kind, train, predictors) {
  arguments <- c(list(formula = kind[[1]], data = train[c(predictors, setdiff(all.vars(kind[[1]]), "."))],
                      ntree = if (small) pick(2, 4) else pick(2, 5, 20, 60),
                      nodesize = pick(1, 3, 5, 5, 10, nrow(train))), kind[-1])
  by <- arguments$by
  arguments$by <- NULL
  if ("time" %in% all.vars(kind[[1]])) arguments$ntime <- if (small) 4 else pick(0, 7, 150)
  if (is.null(by)) {
    by <- pick(rfsrc, rfsrc, rfsrc, rfsrc.anonymous, rfsrc.fast)
    arguments <- c(arguments, if (identical(by, rfsrc.fast)) list(forest = TRUE) else pick(
      list(), list(samptype = "swr"), list(case.wt = runif(nrow(train)) + 0.1), list(save.memory = TRUE)
    ))
  }
  do.call(by, arguments)
}

one_case <- function(i) {
  set.seed((as.integer(given[2]) * 7919 + i) %% 2147483647)
  kind <- names(kinds)[i %% length(kinds) + 1]
  rows <- if (small) 70 else pick(70, 150, 300)
  d <- made_up(rows + if (small) 25 else pick(25, 120))
  predictors <- sample(names(d)[1:6], pick(1, 3, 6, 6))
  train <- d[seq_len(rows), ]
  new <- d[-seq_len(rows), ]
  if (runif(1) < 0.2) new[2:3, predictors[1]] <- NA
  if (runif(1) < 0.1) new[5, setdiff(all.vars(kinds[[kind]][[1]]), ".")[1]] <- NA
  if (runif(1) < 0.5) new$time <- new$time + 0.3
  if (runif(1) < 0.15) new <- new[1:6]
  o <- grow(kinds[[kind]], train, predictors)
  seeded <- function(...) {
    set.seed(i)
    p <- predict(o, ...)
    if (...length()) p <- with_own_weights(p)
    list(printed = paste(capture.output(invisible(print(p))), collapse = "\n"), result = replace(p, "forest", NULL))
  }
  data_only(list(
    number = i, kind = kind, forest = o, new = new, predicted = seeded(new),
    restored = if (!inherits(o, "anonymous")) seeded()
  ))
}

saveRDS(lapply(as.integer(given[3]) + seq_len(as.integer(given[4])) - 1, one_case), given[1], compress = if (small) "xz" else FALSE)
