"""Bootstrap intervals for any metric."""

from typing import overload

import pandas as pd

from rfmetrics.advice import guided
from rfmetrics.engine.table import tidy_table
from rfmetrics.engine.weights import WeightsAre
from rfmetrics.inference.frequencies import read_cases
from rfmetrics.inference.resampling import Method, Resampling
from rfmetrics.inference.samples import samples_of
from rfmetrics.typing import ColumnRange, Estimate, IntoTable, MetricLike, Name, Names, PolarsT, Table


class Bootstrap(Resampling):
    """Call it like a metric set. `strata` and `clusters` name columns, as `by` does."""

    @overload
    def __call__(
        self,
        data: PolarsT,
        truth: Names,
        *columns: ColumnRange,
        weights_are: WeightsAre | None = None,
        **options: object,
    ) -> PolarsT: ...
    @overload
    def __call__(
        self,
        data: IntoTable,
        truth: Names | None = None,
        *columns: ColumnRange,
        weights_are: WeightsAre | None = None,
        **options: object,
    ) -> pd.DataFrame: ...
    @guided  # type: ignore[misc]  # the options named here are checked when it runs
    def __call__(
        self,
        data: IntoTable | PolarsT,
        truth: Names | None = None,
        *columns: ColumnRange,
        estimate: Estimate | None = None,
        case_weights: Name | None = None,
        weights_are: WeightsAre | None = None,
        by: Names | None = None,
        strata: Names | None = None,
        clusters: Names | None = None,
        **options: object,
    ) -> Table:
        source = self.metric_set.source(data, truth, columns, estimate, case_weights, by)
        source.frame.expect([strata, clusters])
        cases = read_cases(source, self.metric_set.members(options), weights_are)
        samples, estimates = samples_of(cases, source, strata, clusters), cases.estimates()
        more = self.interval_columns(cases.plans, estimates, samples)
        return tidy_table(cases.plans, estimates, source, more)


def bootstrap(
    metric: MetricLike,
    times: int = 2000,
    level: float = 0.95,
    seed: int | None = None,
    *,
    method: Method = "percentile",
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
