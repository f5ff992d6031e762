"""Two models on the same rows: the difference in any metric, with a paired bootstrap interval."""

from collections.abc import Mapping, Sequence

import numpy as np

from rfmetrics.containers.adapters import frame_and_keys
from rfmetrics.engine import Call, Plan
from rfmetrics.engine.source import Source, source_of
from rfmetrics.engine.table import tidy_table
from rfmetrics.inference.frequencies import WeightsAre, read_cases, without_truth
from rfmetrics.inference.resampling import Method, Resampling
from rfmetrics.inference.samples import require_in_memory, samples_of
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic
from rfmetrics.typing import ColumnRange, IntoFrame, MetricLike, Name, Names, Table

_PARTS_OF_A_MODEL = ("estimate", "columns")

#: A model's column, its probability columns, or both under "estimate" and "columns".
Model = ColumnRange | Mapping[str, ColumnRange] | Mapping[float, Name]


def model_source(
    argument: str,
    data: object,
    truth: object,
    columns: Sequence[object],
    estimate: object,
    weights: object,
    by: object,
) -> Source:
    """The columns of one of two models. An unknown one is blamed on the `argument` that named it."""
    frame, _ = frame_and_keys(data, by)
    for item in columns if estimate is None else (*columns, estimate):
        if not isinstance(item, Mapping):
            frame.listed(item, argument)
    return source_of(
        data, frame.checked(truth, "truth") if truth is None else truth, columns, estimate, weights, by
    )


class Comparison(Resampling):
    """Call it with a frame, its truth, and the columns of the `first` and of the `second` model."""

    def __call__(
        self,
        data: IntoFrame,
        truth: Names,
        first: Model,
        second: Model,
        *,
        case_weights: Name | None = None,
        weights_are: WeightsAre | None = None,
        by: Names | None = None,
        strata: Names | None = None,
        clusters: Names | None = None,
        **options: object,
    ) -> Table:
        members = self.metric_set.members(options)
        sources = [
            model_source(name, data, truth, *self._columns_of(model, name), case_weights, by)
            for name, model in (("first", first), ("second", second))
        ]
        ours, theirs = (read_cases(source, members, weights_are) for source in sources)
        require_in_memory(ours.plans[0].rows, "a comparison resamples rows")
        both, count = ours._replace(plans=on_shared_rows(ours.plans, theirs.plans)), len(members)
        samples, values = samples_of(both, sources[0], strata, clusters), both.estimates()
        scores = {".first": values[:count], ".second": values[count:]}
        differences = list(map(r_arithmetic(np.subtract), *scores.values()))
        intervals = self.interval_columns(both.plans, differences, samples)
        return tidy_table(ours.plans, differences, sources[0], intervals | scores)

    def statistic(self, values: Array) -> Array:
        return np.asarray(np.subtract(*np.split(values, 2, axis=-1)))

    def _columns_of(self, model: object, name: str) -> tuple[tuple[object, ...], object]:
        """A model as a set's ``*columns`` and ``estimate``."""
        takes_columns = {record.kind.takes_columns for record in self.metric_set.metrics}
        if isinstance(model, Mapping) and model and set(model) <= set(_PARTS_OF_A_MODEL):
            return (model["columns"],) if "columns" in model else (), model.get("estimate")
        if len(takes_columns) > 1:
            raise InputError(
                f"`{name}` must name both kinds of prediction that this set scores. Write it as "
                "{'estimate': 'pred', 'columns': ['p_a', 'p_b', 'p_c']}."
            )
        return ((model,), None) if True in takes_columns else ((), model)


def on_shared_rows(first: Sequence[Plan], second: Sequence[Plan]) -> list[Plan]:
    """Both models' plans. Where only one model lacks a prediction, the row is missing for the other too."""
    masked: dict[Rows, Rows] = {}
    most = 0
    for ours, theirs in zip(first, second, strict=True):
        _check_alike(ours.call, theirs.call)
        if ours.rows in masked or not (unpaired := _lacking_in_one(ours.rows, theirs.rows)).any():
            continue
        if ours.call.options.get("na_rm", True):  # otherwise nothing is left out: the result is NA
            most = max(most, int(np.count_nonzero(unpaired)))
        masked |= {rows: without_truth(rows, unpaired) for rows in (ours.rows, theirs.rows)}
    if most:
        warn(
            f"Only one of `first` and `second` has a prediction in {most:,} of the rows. Both leave those out."
        )
    return [plan._replace(rows=masked.get(plan.rows, plan.rows)) for plan in (*first, *second)]


def _check_alike(first: Call, second: Call) -> None:
    ours, theirs = first.levels.names, second.levels.names
    if ours != theirs:
        raise InputError(
            f"With `first` the classes are {listing(ours)}, but with `second` they are {listing(theirs)}. "
            "Declare them for the truth with rf.factor(x, levels=[...])."
        )
    if first.axis is not None and second.axis is not None and list(first.axis[1]) != list(second.axis[1]):
        raise InputError(
            f"`first` and `second` differ in their `{first.axis[0]}`. Predict both at the same ones."
        )


def _lacking_in_one(first: Rows, second: Rows) -> Array:
    ours, theirs = first.missing(), second.missing()
    if ours is None or theirs is None:
        return next((marks for marks in (ours, theirs) if marks is not None), np.zeros(len(first), bool))
    lacking: Array = ours ^ theirs
    # Survival metrics leave out single predictions, not whole rows.
    if not first.classes and first.estimate.ndim == 2 and first.estimate.shape == second.estimate.shape:
        lacking |= (np.isnan(first.estimate[:]) != np.isnan(second.estimate[:])).any(axis=1)
    return lacking


def compare(
    metric: MetricLike,
    times: int = 2000,
    level: float = 0.95,
    seed: int | None = None,
    *,
    method: Method = "percentile",
) -> Comparison:
    """Compare two models on the same rows, by any metric or set. The options are those of `bootstrap`.

    The result is called as ``(data, truth, first, second, ...)``. A model is a column, a list or a slice of
    probability columns or, for a set that scores both, ``{"estimate": ..., "columns": ...}``. ``.estimate`` is
    ``.first`` minus ``.second``, and both are scored on each resample. A row that either model lacks is left out
    for both. The difference is undefined if either value is.

    >>> models = ys.solubility_test.assign(shrunk=lambda frame: 0.8 * frame.prediction)
    >>> result = rf.compare(ys.rmse, seed=1)(models, "solubility", "prediction", "shrunk")
    >>> result[[".first", ".second", ".estimate", ".lower", ".upper"]].round(2)
       .first  .second  .estimate  .lower  .upper
    0    0.72     0.98      -0.26   -0.33   -0.19
    """
    return Comparison(metric, times, level, seed, method)
