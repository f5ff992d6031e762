"""Calls on a whole forest issue `DiffersFromR` where R's own number is another."""

import re
import subprocess
import warnings

import numpy as np
import pytest

import rfmetrics as rf

pytestmark = pytest.mark.live

SCRIPT = """
library(randomForestSRC); set.seed(1); data(veteran)
o <- rfsrc(Surv(time, status) ~ ., veteran[veteran$time > 5, ], ntree = 5)
uno <- lapply(1:40, function(i) {
  new <- veteran[sample(which(veteran$status == 1), 5), ]
  new$time <- sample(c(2, 7, 8, 100, 200, 300), 5, TRUE)
  list(new = new, weights = predict(o, new)$uno.weights)
})
d <- data.frame(x = rnorm(400)); d$y <- factor(d$x + rnorm(400) > 1.2)
rfq <- imbalanced(y ~ x, d[1:200, ], ntree = 20)
rows <- split(201:400, d$y[201:400])
reports <- lapply(c(10, 15, 100, 150), function(n) {
  p <- predict(rfq, d[c(rows[[1]][1:n], rows[[2]]), ])
  list(p = p, printed = paste(capture.output(print(p)), collapse = "\\n"))
})
saveRDS(list(o = o, uno = uno, reports = reports), commandArgs(TRUE))
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forests")
    (folder / "grow.R").write_text(SCRIPT)
    subprocess.run(["Rscript", folder / "grow.R", folder / "saved.rds"], check=True)
    return rf.read_rds(folder / "saved.rds")


def told(function, *args):
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = function(*args)
    return result, [x.message.entry for x in caught if x.category is rf.DiffersFromR]


def test_uno_weights(saved):
    seen = set()
    for case in saved["uno"]:
        ours, entries = told(rf.predict, saved["o"], case["new"])
        seen.add(changed := not np.allclose(ours["uno.weights"], case["weights"], 1e-12, 0))
        assert entries == ["uno-weights"] * changed
    assert seen == {False, True}


def test_the_g_mean_of_an_rfq_report(saved):
    seen = set()
    for case in saved["reports"]:
        ours, entries = told(repr, case["p"])
        first, second = (re.search(r"G-mean: (\S+)", text)[1] for text in (ours, case["printed"][0]))
        seen.add(first != second)
        assert entries == ["report-rfq-gmean"] * (first != second)
    assert seen == {False, True}
