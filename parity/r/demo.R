# Grows the demo's forest and saves it whole; and beside it, new rows with R's results for them.
suppressMessages(library(randomForestSRC))
held_out <- seq_len(nrow(iris)) %% 3 == 0
set.seed(17)
o <- rfsrc(Species ~ ., iris[!held_out, ], ntree = 100, sampsize = 63)
saveRDS(o, "forest.rds")
p <- predict(o, iris[held_out, ])
saveRDS(list(
  new = iris[held_out, ], predicted = p$predicted, error = get.mv.error(p),
  auc = get.auc(p$yvar, p$predicted), brier = get.brier.error(p$yvar, p$predicted)
), "recorded.rds")
