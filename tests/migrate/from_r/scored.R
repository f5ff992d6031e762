# Writes scored.RData: what `rfmetrics score` reads, and yardstick's results. In this folder: Rscript scored.R
library(yardstick)
lung <- lung_surv[15:74, ] # row 14 has no prediction, which is a known difference
survival <- metric_set(brier_survival, roc_auc_survival, concordance_survival)(
  lung, truth = surv_obj, .pred, estimate = .pred_time
)
forecasts <- tibble::tibble(
  y = c(3.3, 7.1, 1),
  q = hardhat::quantile_pred(rbind(1:3, c(5, 8, 9), c(2, 2.5, 6)), c(0.2, 0.5, 0.8))
)
interval_score <- weighted_interval_score(forecasts, y, q)
counted <- conf_mat(two_class_example, truth, predicted)
transposed <- table(obs = two_class_example$truth, pred = two_class_example$predicted)
rates <- rbind(sens(counted$table), precision(counted$table))
confusion <- randomForestSRC::get.confusion(two_class_example$truth, two_class_example$predicted)
save(lung, survival, forecasts, interval_score, counted, transposed, rates, confusion, file = "scored.RData", compress = "xz")
write.csv(transposed, "counts.csv")
write.table(transposed, "counts.txt")
