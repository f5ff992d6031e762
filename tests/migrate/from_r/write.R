# Writes the files beside it. In this folder: Rscript write.R
library(randomForestSRC)
save_forest <- function(o, file) {
  saveRDS(c(o[grep("^(family|yvar|pred|class|surv|time)", names(o))], forest = list(o$forest[c("yvar", "rfq")])), file)
}

set.seed(17)
o <- imbalanced(am ~ wt + qsec, transform(mtcars, am = factor(am)), ntree = 50)
save_forest(o, "rfq.rds")
saveRDS(get.imbalanced.performance(o), "rfq_performance.rds")
o <- rfsrc(mpg ~ wt, mtcars, ntree = 1)
o$forest$sampsize <- function(x) x # in place of the package's own code
saveRDS(o, "whole.rds")
o <- rfsrc(mpg ~ wt + qsec, mtcars, ntree = 50)
save_forest(o, "regression.rds")
saveRDS(yardstick::rmse_vec(o$yvar, as.vector(o$predicted.oob)), "regression_rmse.rds")
cases <- data.frame(time = c(5, 8, 12, 15, 20, 22, 30, 33, 41, 50, 58, 64), status = 1, x = c(1:10, 2, 12))
o <- rfsrc(Surv(time, status) ~ x, cases, ntree = 50, nodesize = 2)
save_forest(o, "survival.rds")
saveRDS(get.brier.survival(o)$brier.score, "survival_brier.rds")

levels <- c("None", "01", "sí, \"a\"")
d <- data.frame(
  obs = factor(levels[c(1, 1, 2, 2, 3, 3, NA, 1)], levels),
  pred = factor(levels[c(1, 2, 2, 3, 3, 3, 1, 1)], levels),
  fold = c(10, 10, 10, 2, 2, 2, 2, NA),
  w = c(1.5, 2, 0.125, 1, 1234.5, 1, 1, 3)
)
write.csv(d, "csv.csv")
write.csv2(d, "csv2.csv")
write.csv(d, "empty_na.csv", na = "", row.names = FALSE)
write.table(d, "spaces.txt", qmethod = "double")
write.table(d, "escaped.txt")
write.table(d, "tabs.tsv", sep = "\t", qmethod = "double")
saveRDS(d, "frame.rds")
saveRDS(dplyr::group_by(tibble::as_tibble(d), fold), "tibble.rds", compress = "xz")
saveRDS(yardstick::accuracy(dplyr::group_by(d, fold), obs, pred, case_weights = w), "accuracy.rds")
save(d, file = "saved.rds")

types <- data.frame(
  real = c(NA, NaN, 1.5), whole = c(1L, NA, 3L), run = 1:3, flag = c(TRUE, NA, FALSE),
  text = c("NA", NA, iconv("é", "UTF-8", "latin1")), day = as.Date("2024-02-29") + c(0, NA, 1),
  grade = ordered(c("lo", NA, "hi"), c("lo", "mid", "hi")), row.names = c("x", "y", "z")
)
types$prob <- cbind(a = c(.1, .2, .3), b = c(.9, .8, .7))
types$nested <- list(1, 2:3, NULL)
saveRDS(list(frame = types, named = c(a = 1, b = 2), plain = matrix(1:6, 2), none = NULL), "types.rds")
saveRDS(list(yvar = d$obs, call = quote(f(x))), "call.rds")
