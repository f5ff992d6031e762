# Writes the .rds files beside it: Rscript write.R
y <- factor(c("no", "no", "no", "no", "sí", "sí"))
p <- c(.10, .20, .65, .35, .40, .85)
prob <- cbind(no = 1 - p, "sí" = p)
yhat <- randomForestSRC::get.bayes.rule(prob)
data <- data.frame(y, yhat, fold = c("b", "a", "b", NA, "a", "b"))

saveRDS(yhat, "bayes_rule.rds")
saveRDS(randomForestSRC::get.confusion(y, prob), "confusion.rds")
saveRDS(randomForestSRC::get.imbalanced.performance(y, prob, confusion = TRUE), "imbalanced.rds")
saveRDS(suppressWarnings(yardstick::spec(dplyr::group_by(data, fold), y, yhat)), "grouped.rds")
saveRDS(yardstick::conf_mat(data, y, yhat), "conf_mat.rds")
saveRDS(c(a = NA, b = NaN, c = Inf), "gaps.rds")
saveRDS(list(counts = 1:3, flags = c(TRUE, NA), nothing = NULL), "integers.rds")
saveRDS(list(score = function(x) x), "function.rds")

# One tidy result and one summary of a user's own, in every way that R writes them.
library(yardstick)
scores <- metric_set(accuracy, kap)(dplyr::group_by(hpc_cv, Resample), obs, estimate = pred)
curve <- roc_curve(two_class_example[1:40, ], truth, Class1)
own <- data.frame(
  day = as.Date("2024-02-28") + c(0, 0, 1, 2),
  at = as.POSIXct("2024-03-01 09:30:00", "America/New_York") + c(0, 3600, 52200, 86400),
  site = factor(c("007", "b, c", "007", NA), c("b, c", "007", "unused")),
  fold = factor(c(1, 2, 100000, 1)),
  stat = c("sd", "min", "max", "mean"),
  ok = c(TRUE, FALSE, NA, TRUE),
  n = c(3L, 1L, NA, 2L),
  error = c(1 / 3, NA, 1234.5, -2e-20 / 3)
)
for (name in c("scores", "curve", "own")) {
  saveRDS(get(name), paste0(name, ".rds"))
  write.csv(get(name), paste0(name, ".csv"))
  write.csv2(get(name), paste0(name, "-2.csv"))
  readr::write_csv(get(name), paste0(name, "-readr.csv"))
}
write.csv(randomForestSRC::get.confusion(y, prob), "confusion.csv")
means <- tapply(hpc_cv$VF, hpc_cv$obs, mean)
saveRDS(means, "means.rds")
write.csv(means, "means.csv")
saveRDS(table(hpc_cv$obs, hpc_cv$pred), "table.rds")
write.csv(scores[0, ], "empty.csv")
write.csv2(data.frame(stat = c("sd", "mean"), value = c(1.125, 2)), "total.csv", row.names = FALSE)
