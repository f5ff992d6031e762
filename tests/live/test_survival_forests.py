"""Grown forests, whose times tie, against other R packages: the installed randomForestSRC predates these scores."""

import numpy as np
import pytest

import rfmetrics as rf

pytestmark = pytest.mark.live

_FOREST = """function(rows, events) {
  set.seed(1)
  data <- data.frame(a = rnorm(rows), b = rnorm(rows), status = rbinom(rows, 1, events))
  data$time <- ceiling(rexp(rows) * 40 * exp(data$a))
  o <- randomForestSRC::rfsrc(Surv(time, status) ~ ., data, ntree = 50, ntime = 12, seed = -1)
  time <- o$yvar[[1]]
  status <- o$yvar[[2]]
  # The times are whole, so half a day puts each event before the censorings at its time.
  fit <- survival::survfit(survival::Surv(time - status / 2, 1 - status) ~ 1)
  G <- stepfun(fit$time, c(1, fit$surv))
  grid <- head(o$time.interest, -1)
  survival <- o$survival.oob[, seq_along(grid)]
  tables <- lapply(seq_along(time), function(i) data.frame(
    .eval_time = grid, .pred_survival = survival[i, ], .weight_censored = 1 / G(pmin(grid, time[i] - 0.5))
  ))
  y <- survival::Surv(time, status)
  delong <- sapply(seq_along(grid), function(j) {
    if (min(table(time <= grid[j])) < 2) return(NA_real_)
    pROC::var(pROC::roc(time <= grid[j], survival[, j], direction = ">", quiet = TRUE), method = "delong")
  })
  lapply(list(time, status, grid, survival, yardstick::brier_survival_vec(y, tables)$.estimate,
              yardstick::roc_auc_survival_vec(y, tables)$.estimate, delong), as.double)
}"""


@pytest.mark.parametrize(("rows", "events"), [(140, 0.9), (280, 0.4)])
def test_scores_equal_yardsticks_under_survfits_weights(rows, events):
    from rpy2 import robjects

    time, status, grid, survival, brier, auc, delong = map(np.array, robjects.r(_FOREST)(rows, events))
    survival = survival.reshape(len(grid), -1).T
    forest = rf.survival_forest((time, status), survival, grid, (time, status))
    np.testing.assert_allclose(rf.get_brier_survival(forest).brier_score["brier.score"], brier, rtol=1e-12)
    np.testing.assert_allclose(rf.get_auct_survival(forest).auct_score["auct"], auc, rtol=1e-12)
    everyone = time, np.ones(len(time))
    uncensored = rf.get_auct_survival(rf.survival_forest(everyone, survival, grid, everyone), conf_int=True)
    np.testing.assert_allclose(uncensored.auct_score["std.err"] ** 2, delong, rtol=1e-10)
