# Writes the files beside it, and docs/data/session.RData, from made-up data. In this folder: Rscript write.R
# Needs arrow, bit64, caret, data.table, e1071, pROC, rpart, survival and tune.
lv <- c("yes", "no")
d <- data.frame(obs = factor(lv[c(1, 1, 1, 2, 2, 2, 2, 1)], lv), pred = factor(lv[c(1, 1, 2, 2, 2, 1, 2, 1)], lv),
                fold = rep(c("a", "b"), c(3, 5)))

sample <- list(frame = transform(d, rank = 8:1), numbers = c(NA, NaN, -Inf, 0.1), bytes = as.raw(c(0, 255)),
               text = rep(c("a b\n\\?\"", NA, "", "\u00e9\u4e16", "nine char"), 20),
               code = compiler::cmpfun(function(x) log(x + 1)))
for (how in c("gzip", "bzip2", "xz", "zstd")) saveRDS(sample, paste0(how, ".rds"), compress = how)
saveRDS(sample, "plain.rds", compress = FALSE)
saveRDS(sample, "version2.rds", version = 2)
saveRDS(sample, "ascii.rds", ascii = TRUE)
writeBin(serialize(sample, NULL, ascii = NA), "hexadecimal.rds")
writeBin(serialize(sample, NULL, xdr = FALSE), "little_endian.rds")
save(sample, d, file = "one_frame.RData")
save(sample, d, file = "ascii.rda", ascii = TRUE, version = 2, compress = "xz")
save(list = character(), file = "empty.RData")

marked <- function(x, encoding) `Encoding<-`(x, encoding)
with_scipen <- function(x) { old <- options(scipen = 20); on.exit(options(old)); as.character(x) }
odd <- c(marked("\x80\x81\xe9", "latin1"), "\u00e9", "caf\xe9", marked("\xff", "bytes"), NA)
paris <- c("2021-10-31 00:30:00", "2021-10-31 01:30:00", NA)  # both are 02:30 there
paris <- .POSIXct(as.POSIXct(paris, "UTC"), "Europe/Paris")
columns <- data.frame(byte = as.raw(1:2), z = c(1 + 2i, NA), wait = as.difftime(c(1, 2), units = "weeks"))
columns$y <- survival::Surv(c(3, 5), c(1, 0))
columns$clock <- as.POSIXlt(c("2020-01-02 03:04:05", NA), "UTC")
columns$inner <- data.frame(a = 1:2, b = c("u", "v"))
columns$fit <- list(first = sum, second = quote(x))
columns$big <- bit64::as.integer64(c("9007199254740993", NA))
columns$q <- hardhat::quantile_pred(rbind(c(1, 2), c(3, 5)), c(0.25, 0.75))
saveRDS(list(
  down = 5:1, far = 3e9:(3e9 - 2), sorted = sort(c(b = 2, a = 1)),
  spelled = as.character(c(1e5, 0.1 + 0.2, 1 / 3, 1e-4, 123456.7, NA, NaN, -Inf)),
  spelled_whole = as.character(c(100000L, NA, -5L)), spelled_fixed = with_scipen(c(1e5, 1e-4)),
  odd = odd, many_odd = rep(odd, 20),
  arrow = as.data.frame(arrow::arrow_table(transform(d, p = 1:8 / 8, n = c(NA, 2:8)))),
  last_day = as.Date(c("9999-12-31", NA)), open_ended = .Date(c(0, Inf, NA)), never = .POSIXct(c(1.5, -Inf), "UTC"),
  paris = paris, paris_clock = as.POSIXlt(paris), columns = columns,
  cube = array(1:12, c(2, 3, 2), list(NULL, time = c("t1", "t2", "t3"), cause = c("x", "y"))),
  by_row = matrix(1:4, 2, dimnames = list(c("r", "s"), NULL)), counts = table(Prediction = d$pred, Truth = d$obs),
  names = list(a = 1, 2, a = 3), classed = structure(list(1), class = "mine", note = "kept"), pairs = pairlist(a = 1),
  twice = data.frame(a = 1, a = 2, check.names = FALSE), with_na = addNA(factor(c("u", NA))),
  ragged = structure(list(a = 1:2, b = 1:3), class = "data.frame", row.names = 1:2),
  right = survival::Surv(c(3, 5, NA), c(1, 0, 1)), left = survival::Surv(c(3, 5), c(1, 0), type = "left"),
  table = data.table::as.data.table(d),
  code = list(closure = (function(unused) function() 1)(1 + 1), builtin = sum, formula = y ~ x, symbol = quote(x),
              expression = expression(1), namespace = asNamespace("base"), pointer = new("externalptr"),
              object = structure(list2env(list(big = 1:1e9)), class = "R6"),
              S4 = setClass("Plot", representation(area = "numeric"))(area = 1))
), "kinds.rds")

# probably's class_pred, in which 0 is equivocal.
equivocal <- structure(c(1L, 1L, 0L, 2L, NA, 1L, 2L, 1L), labels = lv, ordered = FALSE, equivocal = "[EQ]",
                       class = c("class_pred", "vctrs_vctr"))
weighted <- tibble::tibble(d, unsure = equivocal, n = hardhat::frequency_weights(1:8),
                           w = hardhat::importance_weights(1:8 / 2))
attr(weighted, "hook") <- function() 1
saveRDS(weighted, "weighted.rds")

# The packages' own functions are replaced, so that none of their code is in these files.
without_code <- function(x) {
  if (is.function(x)) return(as.function(list(NULL), globalenv()))
  if (is.environment(x)) return(globalenv())
  if (is.language(x) && !inherits(x, "formula")) return(quote(code()))
  kept <- attributes(x)
  if (is.list(x)) x <- lapply(unclass(x), without_code)
  if (!is.null(kept)) attributes(x) <- lapply(kept, without_code)
  x
}
set.seed(1)
plots <- data.frame(x = round(rnorm(40), 2))
plots$y <- factor(ifelse(plots$x + rnorm(40) > 0, "yes", "no"), lv)
tuned <- tune::tune_grid(
  parsnip::decision_tree("classification", min_n = tune::tune()), y ~ x, rsample::vfold_cv(plots, 2),
  grid = data.frame(min_n = c(2, 15)), metrics = yardstick::metric_set(yardstick::accuracy, yardstick::roc_auc),
  control = tune::control_grid(save_pred = TRUE)
)
scores <- tune::collect_metrics(tuned, summarize = FALSE)
fit <- caret::train(y ~ x, plots, method = "glm", trControl = caret::trainControl(
  "cv", 2, savePredictions = "final", classProbs = TRUE
))
roc <- pROC::roc(plots$y, plots$x, levels = c("no", "yes"), direction = "<")
tuned <- without_code(tuned); fit <- without_code(fit); roc <- without_code(roc)
save(tuned, scores, fit, roc, file = "models.RData", compress = "xz")
folds <- dplyr::group_by(d, fold)
fit <- structure(list(method = "glm", pred = fit$pred, call = quote(train(y ~ x))), class = "train")
save(folds, fit, file = "../../../../docs/data/session.RData")
