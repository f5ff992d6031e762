# Writes the forests of the manual. In this folder: Rscript forests.R
library(randomForestSRC)
# A forest, and the call of a prediction, carry functions of the package.
without_code <- function(o) {
  o$call <- o$forest$sampsize <- NULL
  o
}

held_out <- seq_len(nrow(iris)) %% 3 == 0
set.seed(3)
flowers <- rfsrc(Species ~ Sepal.Length + Sepal.Width + Petal.Width, iris[!held_out, ], ntree = 40, nodesize = 5)
scored <- predict(flowers, iris[held_out, ])
effect <- partial(flowers, partial.xvar = "Petal.Width", partial.values = c(0.5, 1.5, 2.5))
saveRDS(without_code(flowers), "forest.rds", compress = "xz")
saveRDS(without_code(scored), "test.rds", compress = "xz")
saveRDS(without_code(effect), "partial.rds", compress = "xz")
write.csv(iris[held_out, ], "flowers.csv", row.names = FALSE)
saveRDS(scored$predicted, "predicted.rds")
saveRDS(get.auc(scored$yvar, scored$predicted), "auc.rds")

set.seed(1)
trial <- data.frame(age = rnorm(250, 60, 10), marker = rnorm(250))
death <- rexp(250, exp(trial$marker + (trial$age - 60) / 20) / 2500)
end <- runif(250, 500, 5000)
trial <- cbind(trial, days = ceiling(pmin(death, end)), status = as.integer(death <= end))
o <- rfsrc(Surv(days, status) ~ ., trial, ntime = 25, seed = -1)
saveRDS(unclass(o)[c("yvar", "time.interest", "predicted.oob", "survival.oob")], "trial.rds", compress = "xz")
