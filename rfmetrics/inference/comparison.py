"""Models on the same rows: their differences in any metric, with paired bootstrap intervals and p-values."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import reduce

import numpy as np

from rfmetrics.advice import guided
from rfmetrics.containers.adapters import frame_and_keys
from rfmetrics.containers.frame import Frame
from rfmetrics.docstrings import documented
from rfmetrics.engine import Call, Plan
from rfmetrics.engine.help import describes_calls
from rfmetrics.engine.source import source_of
from rfmetrics.engine.table import Labelled, tidy_table
from rfmetrics.engine.weights import WeightsAre
from rfmetrics.inference.frequencies import read_cases, without_truth
from rfmetrics.inference.resampling import Method, Resampling
from rfmetrics.inference.samples import require_in_memory, samples_of
from rfmetrics.inputs.readers import Selection
from rfmetrics.rbase.conditions import InputError, listing, nearest, warn
from rfmetrics.summaries.rows import Array, Rows, Values, r_arithmetic
from rfmetrics.typing import ColumnRange, IntoFrame, MetricLike, Name, Names, Table

_PARTS_OF_A_MODEL = ("estimate", "columns")

#: A model's column, its probability columns, or both under "estimate" and "columns".
Model = ColumnRange | Mapping[str, ColumnRange] | Mapping[float, Name]


def frame_of_models(
    data: object, by: object, models: Mapping[str, Selection]
) -> tuple[Frame, list[Hashable]]:
    """`frame_and_keys`. An unknown column of a model is blamed on the argument that named that model."""
    frame, keys = frame_and_keys(data, by)
    for argument, model in models.items():
        frame.expect(model.names)
        for item in (*model.columns, model.estimate):
            if item is not None and not isinstance(item, Mapping):
                frame.listed(item, argument)
    return frame, keys


@describes_calls
class Comparison(Resampling):
    """The differences between models on the same rows, with paired bootstrap intervals and p-values."""

    @guided
    def __call__(
        self,
        data: IntoFrame,
        truth: Names,
        first: Model | None = None,
        second: Model | None = None,
        *,
        models: Mapping[str, Model] | None = None,
        reference: str | None = None,
        case_weights: Name | None = None,
        weights_are: WeightsAre | None = None,
        by: Names | None = None,
        strata: Names | None = None,
        clusters: Names | None = None,
        **options: object,
    ) -> Table:
        """Score the models on the rows and on their resamples.

        Parameters
        ----------
        first : column name, list, slice or dict
            A model's predictions: its column, or its probability columns. For a set that scores both
            classes and probabilities, ``{"estimate": ..., "columns": ...}``.
        second : column name, list, slice or dict
            The model to compare it with, named in the same way.
        models : dict
            In place of `first` and `second`, two or more models by name: ``{"glm": "p1", "forest": "p2"}``.
        reference : str
            The one of `models` that each of the others is compared with.

        Returns
        -------
        DataFrame
            A row for each metric, in each group: ``.metric``, ``.estimator``, the values ``.first`` and ``.second``,
            their difference ``.estimate``, and its ``.std_err``, ``.lower``, ``.upper`` and ``.p_value``.
            ``.undefined`` counts the resamples left out. With `models`, also ``.model`` and ``.reference``.
        """
        members = self.metric_set.members(options)
        given = _by_argument(first, second, models, reference)
        selected = {
            name: Selection(truth, *self._columns_of(x, name), case_weights) for name, x in given.items()
        }
        frame, keys = frame_of_models(data, by, selected)
        sources = [source_of(members, frame, own, keys, [strata, clusters]) for own in selected.values()]
        each = [read_cases(source, weights_are) for source in sources]
        require_in_memory(each[0].plans[0].rows, "a comparison resamples rows")
        plans = on_shared_rows({name: own.plans for name, own in zip(given, each, strict=True)})
        cases, count = each[0]._replace(plans=plans), len(members)
        samples, values = samples_of(cases, sources[0], strata, clusters), cases.estimates()
        scores = {".first": values[:-count], ".second": values[-count:] * (len(given) - 1)}
        differences = list(map(r_arithmetic(np.subtract), *scores.values()))
        intervals = self.interval_columns(plans, differences, samples)
        if models is not None:
            names = [name for name in models if name != reference for _ in members]
            differences = [_named(*pair, reference) for pair in zip(differences, names, strict=True)]
        return tidy_table(plans[:-count], differences, sources[0], intervals | scores)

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


def _by_argument(first: object, second: object, models: object, reference: object) -> dict[str, object]:
    """Each model under the name that messages give it. The reference is last."""
    pair = {"first": first, "second": second}
    if models is None and reference is None:
        if lacking := [name for name, model in pair.items() if model is None]:
            raise InputError(
                f"`{lacking[0]}` is missing. Give two models, or any number as "
                "models={'glm': 'p1', 'forest': 'p2'}, reference='glm'."
            )
        return pair
    if first is not None or second is not None:
        raise InputError(
            "`models` and `reference` take the place of `first` and `second`. Give only one pair."
        )
    if not isinstance(models, Mapping) or len(models) < 2:
        raise InputError(
            "`models` must map the names of two or more models, the reference among them, to their columns. "
            "Write it as {'glm': 'p1', 'forest': 'p2'}."
        )
    if not isinstance(reference, Hashable) or reference not in models:
        raise InputError(
            f"`reference` is {reference!r}, but must name one of the `models`. {nearest(reference, models)}"
        )
    return {f"models[{name!r}]": models[name] for name in sorted(models, key=lambda name: name == reference)}


def _named(differences: Values, model: object, reference: object) -> Labelled:
    named: Labelled = np.asanyarray(differences).view(Labelled)
    names = {".model": model, ".reference": reference}
    named.labels = {**named.labels, **{k: np.full(named.size, str(x), object) for k, x in names.items()}}
    return named


def on_shared_rows(models: Mapping[str, Sequence[Plan]]) -> list[Plan]:
    """Each model's plans in turn. Where only some lack a prediction, the row is missing for the others too."""
    masked: dict[Rows, Rows] = {}
    most, names = 0, list(models)
    for ours, *others in zip(*models.values(), strict=True):
        for name, theirs in zip(names[1:], others, strict=True):
            _check_alike(ours.call, theirs.call, (names[0], name))
        if ours.rows in masked:
            continue
        unpaired = reduce(np.logical_or, (_lacking_in_one(ours.rows, theirs.rows) for theirs in others))
        if not unpaired.any():
            continue
        if ours.call.options.get("na_rm", True):  # otherwise nothing is left out: the result is NA
            most = max(most, int(np.count_nonzero(unpaired)))
        masked |= {plan.rows: without_truth(plan.rows, unpaired) for plan in (ours, *others)}
    if most:
        warn(f"Only some of the models have a prediction in {most:,} of the rows. All leave those out.")
    return [plan._replace(rows=masked.get(plan.rows, plan.rows)) for own in models.values() for plan in own]


def _check_alike(first: Call, second: Call, names: tuple[str, str]) -> None:
    ours, theirs = first.levels.names, second.levels.names
    if ours != theirs:
        raise InputError(
            f"With `{names[0]}` the classes are {listing(ours)}, but with `{names[1]}` they are {listing(theirs)}. "
            "Declare them for the truth with rf.factor(x, levels=[...])."
        )
    if first.axis is not None and second.axis is not None and list(first.axis[1]) != list(second.axis[1]):
        raise InputError(
            f"`{names[0]}` and `{names[1]}` differ in their `{first.axis[0]}`. Predict both at the same ones."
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


@documented
def compare(
    metric: MetricLike,
    times: int = 2000,
    level: float = 0.95,
    seed: int | None = None,
    *,
    method: Method = "percentile",
) -> Comparison:
    """Compare models on the same rows, by any metric or set, with a paired bootstrap.

    All models are scored on each resample, and a row that any lacks is left out for all. The difference is
    undefined if either value is. The two-sided ``.p_value`` is 1 minus the highest level whose interval excludes
    0, but at least ``2 / (times + 1)``. Neither it nor the interval is adjusted for the number of comparisons.

    Returns
    -------
    callable
        Call it as ``(data, truth, first, second)``, or as ``(data, truth, models={name: model, ...}, reference=name)``;
        its ``help()`` explains these. In its table ``.estimate`` is ``.first`` minus ``.second``, the reference.

    >>> models = ys.solubility_test.assign(shrunk=lambda frame: 0.8 * frame.prediction)
    >>> result = rf.compare(ys.rmse, seed=1)(models, "solubility", "prediction", "shrunk")
    >>> result[[".first", ".second", ".estimate", ".lower", ".upper"]].round(2)
       .first  .second  .estimate  .lower  .upper
    0    0.72     0.98      -0.26   -0.33   -0.19
    """
    return Comparison(metric, times, level, seed, method)
