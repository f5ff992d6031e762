# Rscript maps.R SAMPLES RESULTS: for each case, the rows of area_adjusted() from the survey package.
suppressMessages(library(survey))
files <- commandArgs(TRUE)
samples <- read.csv(files[1])

assess <- function(d) {
  design <- svydesign(~1, strata = ~stratum, weights = ~ I(area / ave(area, stratum, FUN = length)), data = d)
  classes <- sort(unique(c(d$pred, d$valid)))
  mapped <- 1 * outer(d$pred, classes, "==")
  observed <- 1 * outer(d$valid, classes, "==")
  hits <- mapped * observed
  ratios <- function(cases) {
    found <- svyratio(as.data.frame(hits), as.data.frame(cases), design)
    cbind(diag(found$ratio), sqrt(diag(found$var)))
  }
  both <- function(found) cbind(coef(found), SE(found))
  rbind(both(svymean(rowSums(hits), design)), ratios(mapped), ratios(observed), both(svytotal(observed, design)))
}

write.csv(do.call(rbind, lapply(split(samples, samples$case), assess)), files[2], row.names = FALSE)
