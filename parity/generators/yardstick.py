"""Cases for each registered class, probability and numeric metric of yardstick, and for its curves."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from parity.case import YARDSTICK, Case, case
from parity.generators.draw import Draw, Subject
from parity.ledger.requests import CURVES, KIND, cross_table
from parity.values import NA, Column, Factor, Frame, Matrix, Num, Text, labels_of, length, num, take
from rfmetrics.catalog import METRICS

# These take a column for each class even when there are two.
ALL_COLUMNS = ("roc_aunp", "roc_aunu", "ranked_prob_score")
TRUTH, ESTIMATE = Column("obs"), Column("pred")


def registered(*kinds: str) -> list[Any]:
    return [METRICS[name] for name, kind in KIND.items() if kind in kinds]


@dataclass
class Classes:
    """A classifier's results. `prob` has one column, the event's, when that is what R wants."""

    truth: Factor
    estimate: Factor
    prob: Matrix

    @property
    def prob_columns(self) -> list[Column]:
        return [Column(f".pred_{name}") for name in self.prob.columns or ()]

    def columns(self, estimate: bool = True, prob: bool = True) -> dict[str, Any]:
        scores = {
            column.name: Num(x) for column, x in zip(self.prob_columns, self.prob.values.T, strict=True)
        }
        predicted = {ESTIMATE.name: self.estimate} if estimate else {}
        return {TRUTH.name: self.truth, **predicted, **(scores if prob else {})}


def classes(draw: Draw, ordered: bool = False, count: int | None = None) -> Classes:
    y, prob = draw.classes(count)
    estimate = draw.predicted(prob, y.levels)
    if draw.shape == "malformed" and draw.chance(0.3):
        estimate = Factor(estimate.codes, y.levels[::-1])
        prob = Matrix(prob.values[:, ::-1], y.levels[::-1])
    ordered = ordered or draw.chance(0.1)
    return Classes(replace(y, ordered=ordered), replace(estimate, ordered=ordered), prob)


def event_column(data: Classes, options: dict[str, Any]) -> Classes:
    """Two classes are scored from the event's column alone, unless an average is asked for."""
    if len(data.truth.levels) > 2 or options.get("estimator", "binary") != "binary" or not data.prob.columns:
        return data
    j = int(options.get("event_level") == "second")
    return replace(data, prob=Matrix(data.prob.values[:, [j]], data.prob.columns[j : j + 1]))


def draw_options(
    draw: Draw, name: str, names: Collection[str], levels: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Values for some of the options `names`. One that is not known here stops the run."""
    malformed = draw.shape == "malformed" and draw.chance(0.4)
    averages = ["macro", "macro_weighted", "hand_till" if name == "roc_auc" else "micro"]
    if name in ("pr_auc", "average_precision", "gain_capture") and not malformed:
        averages.pop()
    if len(levels) == 2 or malformed:
        averages += ["binary"] * 3
    choices: dict[str, list[Any]] = {
        "na_rm": [True, True, False],
        "event_level": ["first", "second", "second"],
        "estimator": averages,
        "beta": [-1.0] if malformed else [0.5, 2.0, 1.0, 0.0],
        "prevalence": [1.5] if malformed else [0.1, 0.5, draw.rng.random(), draw.rng.random(), 0.0, 1.0],
        "weighting": ["cubic"] if malformed else ["none", "linear", "quadratic"],
        "sum": [True, False],
        "bias": [True, True, False],
        "delta": [-1.0] if malformed else [0.3, 1.0, 2.5, 100.0, 0.0],
        "m": [0] if malformed else [1, 2, 3, 12],
        "mae_train": [-1.0] if malformed else [0.7, 20.0],
        "costs": [_costs(draw, levels) if "costs" in names else None],
    }
    return draw.options(**{x: draw.pick(*choices[x]) for x in names})


def _costs(draw: Draw, levels: tuple[str, ...]) -> Frame:
    pairs = draw.some([(a, b) for a in levels for b in levels], draw.integer(1, len(levels) ** 2))
    truth, estimate = zip(*pairs, strict=True)
    cost = num(draw.rng.integers(0, 20, len(pairs)) / 4)
    return Frame({"truth": Text(truth), "estimate": Text(estimate), "cost": cost})


def group_keys(draw: Draw) -> Any:
    levels = draw.levels(draw.integer(1, 3))
    codes = draw.rng.integers(-1 if draw.chance(0.3) else 0, len(levels), draw.rows)
    return draw.pick(
        Factor(codes, (*levels, "unused")),
        Text(tuple(levels[code] if code >= 0 else None for code in codes)),
        Num(np.where(codes < 0, NA, 10 - 4.0 * codes)),
    )


def as_frame(draw: Draw, columns: dict[str, Any], options: dict[str, Any], weights: bool = True) -> Frame:
    """The columns as a frame, at times with weights and groups, which are then added to `options`."""
    if weights and draw.chance(0.4):
        columns["w"], options["case_weights"] = draw.weights(), Column("w")
    if draw.chance(0.5 if draw.rows > 12 else 0.3):
        by = ("fold", "site") if draw.chance(0.15) else ("fold",)
        columns |= {name: group_keys(draw) for name in by}
        options["by"] = Text(by)
    return Frame(columns)


def _vector_case(draw: Draw, name: str, truth: Any, estimate: Any, options: dict[str, Any]) -> Case:
    if draw.chance(0.45):
        options["case_weights"] = draw.weights()
    if draw.shape == "malformed" and draw.chance(0.15):
        estimate = take(estimate, np.arange(length(estimate) // 2))
    return case(YARDSTICK, f"{name}_vec", truth, estimate, **options)


def _class_metric(metric: Any, draw: Draw) -> Case:
    data = classes(draw)
    options = draw_options(draw, metric.name, metric.options, data.truth.levels)
    if draw.chance(0.05) and draw.rows and options.get("weighting", "none") == "none":
        if "event_level" in metric.options:
            options["event_level"] = draw.pick("first", "second")
        truth, estimate = (Text(tuple(labels_of(x))) for x in (data.truth, data.estimate))
        return _vector_case(draw, metric.name, truth, estimate, options)
    if draw.chance(0.7):
        return _vector_case(draw, metric.name, data.truth, data.estimate, options)
    if draw.chance(0.3):
        options.pop("na_rm", None)
        weights = np.nan_to_num(np.abs(draw.weights().values))
        return case(YARDSTICK, metric.name, cross_table(data.truth, data.estimate, weights), **options)
    frame = as_frame(draw, data.columns(prob=False), options)
    return case(YARDSTICK, metric.name, frame, TRUTH, ESTIMATE, **options)


def _prob_metric(metric: Any, draw: Draw) -> Case:
    data = classes(draw, ordered=metric.kind.name == "ordered_prob" and draw.shape != "malformed")
    options = draw_options(draw, metric.name, metric.options, data.truth.levels)
    if metric.name not in ALL_COLUMNS:
        data = event_column(data, options)
    if draw.chance(0.75):
        cells = data.prob.values
        estimate = Num(cells[:, 0]) if cells.shape[1] == 1 else draw.pick(data.prob, Matrix(cells))
        return _vector_case(draw, metric.name, data.truth, estimate, options)
    frame = as_frame(draw, data.columns(estimate=False), options)
    return case(YARDSTICK, metric.name, frame, TRUTH, *data.prob_columns, **options)


def _counts(draw: Draw) -> tuple[Num, Num]:
    mean = draw.rng.gamma(2, draw.pick(0.5, 3, 20, 150), draw.rows)
    counts = draw.rng.poisson(mean) + draw.pick(0.0, 0.0, 0.0, 0.9)
    return draw.roughen(counts, mean - draw.pick(0, 0, 0, 0, 1))


def _numeric_metric(metric: Any, draw: Draw) -> Case:
    truth, estimate = _counts(draw) if metric.name == "poisson_log_loss" else draw.numbers()
    options = draw_options(draw, metric.name, metric.options)
    if draw.chance(0.75):
        return _vector_case(draw, metric.name, truth, estimate, options)
    frame = as_frame(draw, {TRUTH.name: truth, ESTIMATE.name: estimate}, options)
    return case(YARDSTICK, metric.name, frame, TRUTH, ESTIMATE, **options)


def _curve(name: str, draw: Draw) -> Case:
    options = draw_options(draw, name, ("na_rm", "event_level"))
    data = event_column(classes(draw), options)
    if name == "roc_curve" and draw.setting.r.version(YARDSTICK) != "1.3.2" and draw.chance(0.3):
        grid = draw.rng.integers(0, 11, draw.integer(1, 6)) / 10
        options["thresholds"] = num(grid + (draw.shape == "malformed"))
    frame = as_frame(draw, data.columns(estimate=False), options)
    return case(YARDSTICK, name, frame, TRUTH, *data.prob_columns, **options)


def subjects() -> list[Subject]:
    makers = {"class": _class_metric, "numeric": _numeric_metric}
    return [
        *(
            Subject(m.name, YARDSTICK, m.r_name, partial(makers.get(m.kind.name, _prob_metric), m), share=2)
            for m in registered(*KIND.values())
        ),
        *(Subject(name, YARDSTICK, name, partial(_curve, name), share=2) for name in CURVES),
    ]
