"""Bootstrap intervals for any metric."""

from typing import Any

from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.source import Source
from rfmetrics.engine.table import tidy_table
from rfmetrics.inference.calls import frame_or_table_calls
from rfmetrics.inference.frequencies import Cases, WeightsAre, read_cases
from rfmetrics.inference.resampling import Resampling
from rfmetrics.inference.samples import group_count, samples_of


class Bootstrap(Resampling):
    """Call it like a metric set. `strata` and `clusters` name columns, as `by` does."""

    def __call__(
        self,
        data: Any,
        truth: Any = None,
        *columns: Any,
        estimate: Any = None,
        case_weights: Any = None,
        weights_are: WeightsAre | None = None,
        by: Any = None,
        strata: Any = None,
        clusters: Any = None,
        **options: Any,
    ) -> Any:
        metrics, cases = self.metric_set, Cases(data, by, options)
        if truth is not None or case_weights is None:  # a table with weights has its own refusal
            cases = read_cases(data, case_weights, weights_are, by, options)
        source: Source | None
        if cases.counted:
            source = metrics.source(cases.data, truth, columns, estimate, case_weights, cases.by)
            calls = cases.prepare(metrics.members(cases.options), source)
        else:
            calls, source = frame_or_table_calls(
                metrics, data, truth, columns, estimate, case_weights, by, options
            )
        samples = samples_of(calls, source, strata, clusters, cases)
        estimates = run_calls(cases.repeated(calls))
        more = self.interval_columns(calls, estimates, samples, group_count(source))
        return tidy_table(calls, estimates, source, more)


def bootstrap(
    metric: Any,
    times: int = 2000,
    level: float = 0.95,
    seed: int | None = None,
    *,
    method: str = "percentile",
) -> Bootstrap:
    """Give a metric, or a set, bootstrap intervals. R's yardstick has no counterpart.

    The result is called like a metric set, and its table gains ``.std_err``, ``.lower``, ``.upper`` and
    ``.undefined``. Each group of `by` is resampled `times` times with replacement. The call also takes
    ``strata=``, columns within whose levels rows are drawn, and ``clusters=``, columns whose levels are drawn
    whole. `method` is "percentile" or "bca".

    With ``weights_are="frequency"`` a row stands for as many cases as its `case_weights` say; with
    ``"importance"`` it is one case, and keeps its weight. Whole weights above 1 are refused without either.

    A proportion of 0 or 1 gets exact binomial limits. A fairness metric gets limits that hold for all pairs of
    subgroups at once, and that start at 0 unless some difference is clear.

    Resamples on which the metric is undefined are left out, counted in ``.undefined`` and warned of.
    An undefined estimate has no interval.

    >>> rf.bootstrap(ys.roc_auc, seed=1)(ys.two_class_example, "truth", "Class1").round(3)
       .metric .estimator  .estimate  .std_err  .lower  .upper  .undefined
    0  roc_auc     binary      0.939      0.01   0.919   0.957           0
    """
    return Bootstrap(metric, times, level, seed, method)
