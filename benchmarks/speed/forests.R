# Made-up data and forests. Each function saves what our side reads, and returns it.

suppressMessages(library(randomForestSRC))

report <- function(o) capture.output(print(o))

for_prediction <- function(path) {
  set.seed(1)
  made_up <- function(n) {
    x <- as.data.frame(matrix(rnorm(n * 10), n))
    y <- x$V1 + x$V2 * x$V3 + rnorm(n)
    list(x = x, y = y, with_factors = data.frame(x[1:8], f = cut(x$V9, -3:3 * 2), g = factor(sample(letters, n, TRUE))))
  }
  train <- made_up(5000)
  new <- made_up(30000)
  few <- 1:2000
  o <- list(
    classes = rfsrc(k ~ ., data.frame(train$x, k = factor(train$y > 0)), ntree = 200),
    regression = rfsrc(y ~ ., data.frame(train$x, y = train$y), ntree = 200),
    factors = rfsrc(k ~ ., data.frame(train$with_factors, k = factor(train$y > 0)), ntree = 200),
    survival = rfsrc(Surv(t, s) ~ ., data.frame(train$x, t = exp(train$y), s = rbinom(5000, 1, 0.7))[few, ], ntree = 200)
  )
  rows <- lapply(o, function(o) (if ("g" %in% o$xvar.names) new$with_factors else new$x))
  saved(list(forests = o, rows = rows), path)
}

for_helpers <- function(path) {
  set.seed(1)
  x <- as.data.frame(matrix(rnorm(20000 * 20), 20000))
  y <- x$V1 + rnorm(20000)
  few <- 1:5000
  o <- list(
    mixed = rfsrc(Multivar(y, z, k) ~ ., data.frame(x, y, z = y + x$V2, k = cut(y, 3)), ntree = 6, nodesize = 50,
                  importance = TRUE, cse = TRUE, csv = TRUE),
    classes = rfsrc(k ~ ., data.frame(x, k = factor(y > 1)), ntree = 25, nodesize = 50),
    quantile = quantreg(y ~ ., data.frame(x, y)[few, ], ntree = 25),
    survival = rfsrc(Surv(time, status) ~ ., data.frame(x, time = exp(y), status = rbinom(20000, 1, 0.7))[few, ],
                     ntree = 20, nodesize = 100)
  )
  saved(o, path)
}

saved <- function(x, path) {
  saveRDS(x, path, compress = FALSE)
  x
}

for_reading <- function(kind, path) {
  set.seed(1)
  n <- 1e6
  cover <- c("forest", "water", "urban", "bog")
  d <- data.frame(matrix(rnorm(2200 * 20), 2200))
  d <- transform(d, time = rexp(2200, exp(X1)), status = rbinom(2200, 1, 0.4))
  x <- switch(kind,
    distinct = data.frame(a = paste0("id-", sample(n), sample(c("-x", "-yy"), n, TRUE)), b = paste0("row", sample(n))),
    labels = data.frame(a = sample(cover, n, TRUE), b = sample(cover, n, TRUE)),
    forest = rfsrc(Surv(time, status) ~ ., d, ntree = 500)
  )
  saveRDS(x, path)
}
