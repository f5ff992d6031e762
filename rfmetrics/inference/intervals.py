"""Bootstrap intervals for any metric."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

import pandas as pd

from rfmetrics.advice import guided
from rfmetrics.docstrings import documented
from rfmetrics.engine.help import describes_calls
from rfmetrics.engine.table import tidy_table
from rfmetrics.engine.weights import WeightsAre
from rfmetrics.inference.frequencies import read_cases
from rfmetrics.inference.resampling import Method, Resampling
from rfmetrics.inference.samples import samples_of
from rfmetrics.inputs.readers import Selection
from rfmetrics.typing import (
    ColumnRange,
    Estimate,
    IntoTable,
    LazyPolars,
    MetricLike,
    Name,
    Names,
    PolarsT,
    Table,
)

if TYPE_CHECKING:
    import polars as pl


@describes_calls
class Bootstrap(Resampling):
    """Metrics with bootstrap intervals."""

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
        data: LazyPolars,
        truth: Names,
        *columns: ColumnRange,
        weights_are: WeightsAre | None = None,
        **options: object,
    ) -> pl.DataFrame: ...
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
        data: IntoTable | PolarsT | LazyPolars,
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
        """Score the rows and their resamples.

        Returns
        -------
        DataFrame
            A row for each metric, in each group: ``.metric``, ``.estimator``, the value ``.estimate``, its
            ``.std_err``, the limits ``.lower`` and ``.upper``, and how many resamples were ``.undefined``.
        """
        selected = Selection(truth, columns, estimate, case_weights)
        source = self.metric_set.source(data, selected, by, options, [strata, clusters])
        cases = read_cases(source, weights_are)
        samples, estimates = samples_of(cases, source, strata, clusters), cases.estimates()
        more = self.interval_columns(cases.plans, estimates, samples)
        return tidy_table(cases.plans, estimates, source, more)


@documented
def bootstrap(
    metric: MetricLike,
    times: int = 2000,
    level: float = 0.95,
    seed: int | None = None,
    *,
    method: Method = "percentile",
) -> Bootstrap:
    """Give a metric, or a set, bootstrap intervals. R's yardstick has no counterpart.

    A proportion of 0 or 1 gets exact binomial limits. A fairness metric gets limits that hold for all pairs of
    subgroups at once, and that start at 0 unless some difference is clear.

    Resamples on which the metric is undefined are left out, counted in ``.undefined`` and warned of.
    An undefined estimate has no interval.

    Returns
    -------
    callable
        Call it like a metric set; it also takes ``strata=``, ``clusters=`` and ``weights_are=``, which its ``help()``
        explains. Its table gains ``.std_err``, ``.lower``, ``.upper`` and ``.undefined``.

    >>> rf.bootstrap(ys.roc_auc, seed=1)(ys.two_class_example, "truth", "Class1").round(3)
       .metric .estimator  .estimate  .std_err  .lower  .upper  .undefined
    0  roc_auc     binary      0.939      0.01   0.919   0.957           0
    """
    return Bootstrap(metric, times, level, seed, method)
