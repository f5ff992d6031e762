given <- commandArgs(TRUE)
print(list(given[1], sys.nframe(), search(), exists(".Random.seed"), function(x) x + 1))
suppressMessages({library(yardstick); library(dplyr)})
setwd(tempdir())
set.seed(1)
visits <- tibble(
  seen = factor(sample(c("a", "b", "c"), 60, TRUE)), guess = factor(sample(c("a", "b", "c"), 60, TRUE)),
  a = runif(60) / 2, b = runif(60) / 2, c = 1 - a - b, fold = rep(1:2, 30), w = rep(1:3, 20),
  private = "never stored", day = as.Date("2020-01-01") + rep(0:1, each = 30)
)
attr(visits$a, "made") <- function() "never stored"
loud <- function(x) { cat("evaluated\n"); x }

visits |> yardstick::accuracy(seen, guess) #> accuracy same
visits %>%
  group_by(fold) %>%
  roc_auc(seen, a:c) #> roc_auc same
mn_log_loss(loud(visits), seen, all_of(loud(c("a", "b", "c")))) #> mn_log_loss same
pr_auc(visits, !!loud(sym("seen")), !!!syms(c("a", "b", "c"))) #> pr_auc same
roc_aunu(visits, "seen", a:fold, -fold) #> roc_aunu same
head(gain_curve(visits, seen, matches("^[abc]$")), 2) #> gain_curve same
brier_class(visits, seen, a:c, case_weights = w) #> brier_class known
summarise(visits, x = rmse_vec(a, b), .by = fold) #> rmse_vec same #> rmse_vec same
sapply(list(1:3), mae_vec, c(2, 2, 5)) #> mae_vec same
do.call(rsq_vec, list(visits$b, visits$c)) #> rsq_vec same
rmse_vec(estimate = rnorm(5), truth = rnorm(5, 3)) #> rmse_vec same
mae_vec(c(1, 2), c(3, rmse_vec(1:2, 2:3))) #> mae_vec same #> rmse_vec same
accuracy_vec(visits$seen, visits$guess, ignored = stop("lazy")) #> accuracy_vec same
sens_vec(visits$seen, visits$guess, event_lvl = "second") #> sens_vec known
for (beta in 2:3) {
  f <- metric_tweak("f", f_meas, beta = beta) #> metric_tweak same #> metric_tweak same
  print(f(visits, seen, guess)) #> f same #> f same
}
parity <- equal_opportunity(fold) #> equal_opportunity same
several <- metric_set(accuracy, f, yardstick::roc_auc, parity) #> metric_set same
several
several(visits, seen, a:c, estimate = guess) #> several same
cm <- conf_mat(visits, seen, guess, dnn = c("p", "t")) #> conf_mat same
cm %>% summary #> summary same
tidy(cm) #> tidy same
kap(table(visits$guess, visits$seen)) #> kap same
each <- conf_mat(group_by(visits, fold), seen, guess) #> conf_mat same
lapply(each$conf_mat, summary, estimator = "micro")[[1]] #> summary same #> summary same
own <- new_numeric_metric(function(data, ...) rmse(data, a, b), "minimize") #> new_numeric_metric not
metric_set(own)(visits, a, b) #> metric_set not #> metric_set not
tryCatch(rsq_vec(1:3, c(1, 1, 1)), warning = function(w) "left early") #> rsq_vec same
inherits(try(rmse(visits, seen, absent), silent = TRUE), "try-error") #> rmse same
inherits(try(rmse_vec(absent, 1), silent = TRUE), "try-error") #> rmse_vec not
source(given[2])
score(visits, c)
score_again(visits, c)

`class` <- tibble(`it's "x"\n"""` = factor(c("é\"", "`b`\n", "é\"")), `in` = factor(c("é\"", "é\"", "`b`\n")))
mcc(class, `it's "x"\n"""`, `in`) #> mcc same

fit <- randomForestSRC::rfsrc(seen ~ b + c, as.data.frame(visits[c("seen", "b", "c")]), ntree = 2)
predict(fit, as.data.frame(visits)[sample(60), ])$class #> predict same
randomForestSRC::get.confusion(fit$yvar, fit$predicted) #> get.confusion same
randomForestSRC::get.bayes.rule(cbind(a = round(runif(30)), b = 1)) #> get.bayes.rule same
parallel::mclapply(1:2, function(i) msd_vec(1:3, i * 1:3), mc.cores = 2) #> msd_vec same #> msd_vec same
print(list(runif(1), ls(all.names = TRUE)))
quit()
rmse_vec(1:3, 1:3)
