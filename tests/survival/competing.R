# Writes competing.RData: two small forests, and what riskRegression::Score makes of them.
suppressMessages({library(randomForestSRC); library(riskRegression); library(prodlim); library(survival)})
set.seed(1)
n <- 200
x <- data.frame(a = round(rnorm(n), 1), b = round(rnorm(n), 1))
ends <- cbind(rexp(n, 0.15), rexp(n, 0.2 * exp(x$a)), rexp(n, 0.2 * exp(x$b)))
data <- data.frame(time = round(apply(ends, 1, min), 1) + 0.1, status = apply(ends, 1, which.min) - 1, x)
times <- c(0.5, 1.25, 3)

scores <- function(model, rows, cause) {
  found <- Score(list(m = model), Hist(time, status) ~ 1, rows, times = times, cause = cause, summary = "ipa", se.fit = FALSE)
  own <- found$Brier$score[model == "m"]
  c(own$Brier, own$IPA, found$AUC$score$AUC)
}
case <- function(data, cause) {
  train <- data[1:100, ]
  new <- data[101:200, ]
  forest <- rfsrc(Surv(time, status) ~ ., train, ntree = 20, nodesize = 15, ntime = 12, seed = -1)
  at_times <- function(fit, kind) {
    risks <- if (cause > 1) fit[[paste0("cif", kind)]][, , cause] else 1 - fit[[paste0("survival", kind)]]
    cbind(0, risks)[, findInterval(times, fit$time.interest) + 1]
  }
  saved <- forest
  saved$call <- saved$forest$sampsize <- NULL # these carry functions of the package
  list(
    forest = saved, new = new,
    scores = scores(at_times(predict(forest, new), ""), new, cause), oob = scores(at_times(forest, ".oob"), train, cause)
  )
}
competing <- case(data, 2)
censored <- case(transform(data, status = pmin(status, 1)), 1)
states <- with(data[1:100, ], Surv(time, factor(status, 0:2, c("none", "relapse", "death"))))
save(competing, censored, states, times, file = "competing.RData", compress = "xz")
