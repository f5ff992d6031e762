"""Metrics called together."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, overload

import numpy as np
import pandas as pd

from rfmetrics.advice import guided
from rfmetrics.engine.help import describes_calls
from rfmetrics.engine.metric import Metric, Options
from rfmetrics.engine.plan import run
from rfmetrics.engine.source import Member, Source, source_of
from rfmetrics.engine.table import tidy_table
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.options import choice, shown
from rfmetrics.inputs.readers import Selection
from rfmetrics.inputs.survival_kinds import ABSOLUTE_RISK
from rfmetrics.rbase import markup
from rfmetrics.rbase.conditions import InputError, listing, nearest
from rfmetrics.rbase.differences import differs
from rfmetrics.rbase.pickling import PickledAsItsCall
from rfmetrics.typing import ColumnRange, IntoTable, LazyPolars, Names, PolarsT, Table

if TYPE_CHECKING:
    import polars as pl

# R's sets always take these, whether or not a member uses them.
_ALWAYS_TAKEN = {"classification": ("na_rm", "estimator", "event_level")}


@describes_calls
class MetricSet(PickledAsItsCall):
    """Several metrics, computed from one frame in one call.

    An option goes to every member that has it. Each summary is computed once for all members. Class metrics also
    take a confusion table in place of `data` and its columns.
    """

    def __init__(self, metrics: Iterable[Metric], as_in_r: bool = False) -> None:
        self.metrics = tuple(metrics)
        self._as_in_r = as_in_r  # made by a call that R has, and not as a means to some other function
        if not self.metrics:
            raise InputError("A metric set needs at least one metric. Pass some, such as ys.accuracy.")
        first = self.metrics[0]
        if other := next((m for m in self.metrics if m.kind.family != first.kind.family), None):
            raise InputError(
                f"{first.name}() is a {first.kind.description} metric and {other.name}() a {other.kind.description} "
                "metric, and they score different inputs. Put them in separate sets."
            )
        if len({m.kind == ABSOLUTE_RISK for m in self.metrics if m.kind.takes_columns}) > 1:
            raise InputError(
                "These metrics would read the same columns as survival and as risk. Put them in separate sets."
            )

    @overload
    def __call__(self, data: PolarsT, truth: Names, *columns: ColumnRange, **options: object) -> PolarsT: ...
    @overload
    def __call__(
        self, data: LazyPolars, truth: Names, *columns: ColumnRange, **options: object
    ) -> "pl.DataFrame": ...
    @overload
    def __call__(
        self, data: IntoTable, truth: Names | None = None, *columns: ColumnRange, **options: object
    ) -> pd.DataFrame: ...
    @guided
    def __call__(
        self,
        data: object,
        truth: object = None,
        *columns: object,
        estimate: object = None,
        case_weights: object = None,
        by: object = None,
        **options: object,
    ) -> Table:
        source = self.source(data, Selection(truth, columns, estimate, case_weights), by, options)
        plans = source.plans()
        table = tidy_table(plans, run(plans), source)
        if options and self._as_in_r and truth is not None and self._ignored_by_r(options):
            differs("set-option", "metric_set")
        return table

    def _ignored_by_r(self, options: Options) -> bool:
        """R's set drops its class metrics' own options. With other members, it stops on them or passes them on."""
        own = [name for name in options if name not in _ALWAYS_TAKEN["classification"]]
        return all(metric.kind == CLASS for metric in self.metrics) and any(
            not np.array_equal(options[name], metric.options[name])
            for name in own
            for metric in self.metrics
            if name in metric.options and name not in metric.presets
        )

    def source(
        self, data: object, selected: Selection, by: object, options: Options, also: Sequence[object] = ()
    ) -> Source:
        """The columns of a call. Where no member takes R's ``...``, the estimate may stand there."""
        members, (_, columns, estimate, weights) = self.members(options), selected
        self._check_unfixed(() if weights is None else ["case_weights"])
        if estimate is None and columns and not any(metric.kind.takes_columns for metric in self.metrics):
            if len(columns) > 1:
                raise InputError(
                    f"`estimate` is one column, but got {listing(columns)}. Name it: estimate=..."
                )
            selected = selected._replace(columns=(), estimate=columns[0])
        kinds = [m.kind for m in self.metrics if m.kind.family == "survival" and not m.kind.takes_columns]
        ranked = {kind.name.removesuffix("_survival") for kind in kinds}
        if len(ranked) > 1 and not isinstance(selected.estimate, Mapping):
            keys = ", ".join(f"{key!r}: ..." for key in sorted(ranked))
            raise InputError(
                f"`estimate` is one column, but these metrics score different predictions. Name each, as in "
                f"estimate={{{keys}}}."
            )
        return source_of(members, data, selected, by, also)

    def _check_unfixed(self, names: Iterable[str]) -> None:
        """In a set, what a tweak has fixed wins over the call."""

    def members(self, options: Options) -> list[Member]:
        """Each metric with all its options, in the order of the result's rows."""
        self._check_unfixed(options)
        known = {name for metric in self.metrics for name in metric.options}
        known.update(_ALWAYS_TAKEN.get(self.metrics[0].kind.family, ()))
        for name in options:
            if name not in known:
                raise TypeError(f"No metric here has the option {name!r}. {nearest(name, sorted(known))}")
        if options.get("estimator") is not None and all("estimator" not in m.options for m in self.metrics):
            choice(options["estimator"], "estimator", ("binary", "macro", "macro_weighted", "micro"))
        ranked = sorted(self.metrics, key=lambda metric: metric.kind.rank)
        return [(metric, self._options_of(metric, options)) for metric in ranked]

    def _options_of(self, metric: Metric, given: Options) -> Options:
        options = {name: given.get(name, default) for name, default in metric.options.items()}
        if metric.kind.takes_columns and options.get("estimator") == "micro" and type(self) is MetricSet:
            options["estimator"] = None  # no probability metric has it, and R falls back
        if "event_level" in given:  # also tells a member without that option whose the single column is
            options["event_level"] = given["event_level"]
        return options | dict(metric.presets)

    def __repr__(self) -> str:
        lines = [f"- `{metric.name}()`, a {metric.kind.description} metric" for metric in self.metrics]
        width = max(map(len, lines))
        rows = (
            f"{line:<{width}} | {_traits(metric)}" for line, metric in zip(lines, self.metrics, strict=True)
        )
        return "\n".join(["A metric set, consisting of:", *rows])

    def _repr_html_(self) -> str:
        rows = [
            map(markup.text, (m.name, m.kind.description, m.direction, _settings(m))) for m in self.metrics
        ]
        header = ["Metric", "Kind", "Direction", "Fixed"][: 3 + any(map(_settings, self.metrics))]
        return markup.page(markup.listed((list(row)[: len(header)] for row in rows), header))


@describes_calls
class MetricFunction(MetricSet):
    """A metric that was made at run time, as a function of a frame."""

    def __init__(self, metric: Metric) -> None:
        super().__init__([metric])
        self.__name__, self.direction, self.range = metric.name, metric.direction, metric.range

    def _check_unfixed(self, names: Iterable[str]) -> None:
        if repeated := [name for name in names if name in self.metrics[0].presets]:
            raise InputError(
                f"`{repeated[0]}` is already fixed in {self.__name__}(). Leave it out of the call."
            )

    def __repr__(self) -> str:
        return f"A {self.metrics[0].kind.description} metric | {_traits(self.metrics[0])}"


def _traits(metric: Metric) -> str:
    return f"direction: {metric.direction}" + (
        f", group-wise on: {metric.within}" if metric.within is not None else ""
    )


def _settings(metric: Metric) -> str:
    within = [] if metric.within is None else [f"group-wise on: {metric.within}"]
    return ", ".join([*within, *(f"{name}={shown(value)}" for name, value in metric.presets.items())])
