"""The R originals, timed inside one R process on the same numbers."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed.ours import EVERY_COLUMN, FAIRNESS, SET, SET_MEMBERS, takes_event
from benchmarks.speed.samples import EVAL_TIMES, QUANTILE_LEVELS, Sample
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS

_SERVER = """
numbers <- function(x) {
  if (inherits(x, "conf_mat")) x <- x$table
  if (is.list(x)) unlist(lapply(x[setdiff(names(x), "g")], numbers)) else if (!is.character(x)) as.numeric(x)
}
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  reply <- tryCatch(suppressWarnings({
    steps <- parse(text = line)
    eval(steps[-length(steps)])
    task <- as.function(list(steps[[length(steps)]]))
    best <- Inf; spent <- 0
    while (spent < 0.1) {
      start <- as.numeric(Sys.time()); result <- task(); took <- as.numeric(Sys.time()) - start
      best <- min(best, took); spent <- spent + took
    }
    found <- numbers(result); found <- found[is.finite(found)]
    sprintf("%.17g", c(best, sum(found), sum(found^2)))
  }), error = function(e) c("error", gsub("\\n", " ", conditionMessage(e))))
  cat("reply", reply, "\\n"); flush(stdout())
}
"""
_FOREST_CALLS = {
    "get_bayes_rule": "prob", "get_rfq_threshold": "obs", "get_misclass_error": "obs, pred", "classAcc": "obs, pred",
    "get_imbalanced_optimize": "obs, prob, plot.it = FALSE", "get_pr_auc": "obs, rare", "get_pr_curve": "obs, rare",
}  # fmt: skip


class RPeer:
    """`available` is false without R. A function that its library lacks has no time."""

    def __init__(self, leave_out: bool = False) -> None:
        self._folder = tempfile.TemporaryDirectory()
        script = shutil.which(
            "Rscript", path=os.pathsep.join([os.path.abspath(".renv/bin"), os.environ["PATH"]])
        )
        self.script, self.available = script, script is not None and not leave_out
        if self.available:
            (server := Path(self._folder.name, "server.R")).write_text(_SERVER)
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                [script, server], stdin=pipe, stdout=pipe, text=True, cwd=self._folder.name
            )

    def close(self) -> None:
        if self.available:
            self._process.communicate()
        self._folder.cleanup()

    def time(self, name: str, sample: Sample) -> tuple[float, np.ndarray] | None:
        """Seconds, and the digest of the result."""
        metric = METRICS["roc_auc" if name == SET else name]
        exported = f'getExportedValue("{metric.package}", "{metric.r_name}")'
        if self._ask(f"f <- {exported}; 0")[0] == "error":
            return None
        return self.run(*self._steps(name, metric, sample))

    def run(self, *steps: str) -> tuple[float, np.ndarray]:
        """Run the steps, and time the last."""
        reply = self._ask("; ".join(steps))
        if reply[0] == "error":
            raise RuntimeError(f"R stopped in {steps[-1]}: {' '.join(reply[1:])}")
        return float(reply[0]), np.array(reply[1:], dtype=float)

    def _ask(self, code: str) -> list[str]:
        print(code, file=self._process.stdin, flush=True)
        return next(line for line in self._process.stdout if line.startswith("reply")).split()[1:]

    def send(self, name: str, values: np.ndarray) -> str:
        np.asarray(values, np.float64).T.tofile(Path(self._folder.name, name))
        read = f'readBin("{name}", "double", {values.size})'
        return f"{name} <- {read}" if values.ndim == 1 else f"{name} <- matrix({read}, {len(values)})"

    def _steps(self, name: str, metric: object, sample: Sample) -> list[str]:
        kind, scenario = metric.kind.name, sample.scenario
        steps = [self.send("w", sample.w) if scenario.weights else "w <- NULL"]
        if "surviv" in kind:
            steps += [self.send(column, getattr(sample, column)) for column in ("time", "status", "risk")]
            if name == "get_cindex":
                return [*steps, f"f(time, status, risk{', w' * scenario.weights})"]
            steps += ["obs <- survival::Surv(time, status)", "pred <- -risk"]
            if metric.kind.takes_columns:
                outcome = ys.Surv(sample.time, sample.status)
                ipcw = ys.censoring_weights(outcome, EVAL_TIMES, outcome)
                steps += [
                    self.send("s", sample.survival),
                    self.send("ipcw", ipcw),
                    self.send("at", EVAL_TIMES),
                ]
                table = "list(.eval_time = at, .pred_survival = s[i, ], .weight_censored = ipcw[i, ])"
                steps.append(f"pred <- lapply(seq_along(time), function(i) tibble::new_tibble({table}))")
        elif kind in ("numeric", "quantile"):
            steps += [
                self.send("obs", sample.y),
                self.send("pred", sample.e if kind == "numeric" else sample.quantiles),
            ]
            if kind == "quantile":
                steps += [self.send("at", QUANTILE_LEVELS), "pred <- hardhat::quantile_pred(pred, at)"]
        else:
            steps += [
                self.send(*pair)
                for pair in (("obs", sample.truth), ("pred", sample.predicted), ("prob", sample.prob))
            ]
            steps += [
                'colnames(prob) <- sprintf("c%03d", seq_len(ncol(prob)) - 1); p <- prob[, 2]',
                "obs <- factor(obs, seq_len(ncol(prob)) - 1, colnames(prob))",
                "obs <- as.ordered(obs)" if "ordered" in kind else "NULL",
                "pred <- factor(pred, seq_len(ncol(prob)) - 1, colnames(prob)); rare <- prob[, which.min(table(obs))]",
            ]
        if metric.package != "yardstick":
            return [*steps, f"f({_FOREST_CALLS.get(name, 'obs, prob')})"]
        return [*steps, *self._yardstick(name, metric, sample)]

    def _yardstick(self, name: str, metric: object, sample: Sample) -> list[str]:
        binary = sample.scenario.classes == 2 and name not in EVERY_COLUMN
        estimate = ("p" if binary else "prob") if "prob" in metric.kind.name else "pred"
        event = ', event_level = "second"' * (binary and takes_event(name, metric))
        if metric.vector and name != SET:
            return [f"f <- yardstick::{name}_vec", f"f(obs, {estimate}, case_weights = w{event})"]
        steps = [self.send("g", sample.group), f"d <- tibble::tibble(obs, g, pred, x = {estimate})"]
        if name in FAIRNESS:
            return [*steps, "f <- f(g)", f"f(d, obs, estimate = pred{event})"]
        if name == SET:
            members = ", ".join(f"yardstick::{member}" for member in SET_MEMBERS)
            grouped = "dplyr::group_by(d, g)" if sample.scenario.groups else "d"
            return [
                *steps,
                f"f <- yardstick::metric_set({members})",
                f"f({grouped}, obs, x, estimate = pred{event})",
            ]
        return [*steps, f"f(d, obs, x{event})"]
