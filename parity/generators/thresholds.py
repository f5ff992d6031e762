"""Cases for calibration, thresholds and the partial AUC."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from parity.case import PROC, STATS, Case, case
from parity.generators.draw import SHAPES, Draw, Subject
from parity.values import Column, Floats, Frame, Function, Num, num

# glm() stops on the change in its deviance, which leaves about half the digits in doubt.
_GLM_TOLERANCE = 1e-8
_CLASS_METRICS = (
    "accuracy bal_accuracy detection_prevalence f_meas j_index kap mcc npv ppv precision recall sens spec"
)
_Options = Callable[[Draw, Floats, Floats | None], dict[str, object]]


def _case(package: str, name: str, options: _Options, draw: Draw) -> Case:
    truth, prob = draw.classes(2)
    event = draw.integer(0, 1)
    p = prob.values[:, event].copy()
    if options is _none and draw.chance(0.7):  # or too few cases would have a fit
        p = (p + draw.rng.random(len(p)) * draw.pick(0.01, 1, 1)) / 2.01 + 1e-3
    columns = {"obs": truth, "p": Num(p)}
    weights = abs(draw.weights().values) if package != PROC and draw.chance(0.4) else None  # pROC has none
    given = options(draw, p, weights)
    if weights is not None:
        columns["w"], given["case_weights"] = Num(weights), Column("w")
    made = case(
        package, name, Frame(columns), Column("obs"), Column("p"), event_level=truth.levels[event], **given
    )
    return replace(made, tolerance=_GLM_TOLERANCE) if options is _none else made


def _none(draw: Draw, p: Floats, weights: Floats | None) -> dict[str, object]:
    return {}


def _range(draw: Draw, p: Floats, weights: Floats | None) -> dict[str, object]:
    ends: list[float] = draw.pick(
        [0.9, 1], [1, 0.5], [0, 1], [0, 0.25], [0.2, 0.6], draw.rng.random(2).tolist()
    )
    return draw.options(correct=True) | draw.pick(
        {}, *({name: num(ends)} for name in ("specificity", "sensitivity"))
    )


def _bins(draw: Draw, p: Floats, weights: Floats | None) -> dict[str, object]:
    options = draw.options(
        bins=draw.pick(1, 2, 3, 4, 5, 7, 20), binning="quantile", level=draw.pick(0.5, 0.99)
    )
    if weights is not None:
        counts = not (weights % 1 > 0).any() and draw.chance(0.6)
        options["weights_are"] = "frequency" if counts else "importance"
    return options


def _cuts(draw: Draw, p: Floats, most: int) -> Num:
    """In any order, with repeats, and often equal to a score."""
    candidates = np.concatenate(
        [p[(p >= 0) & (p < 1)][:8], [0, 0.1, 0.25, 0.3, 0.5, 0.5, 0.7], draw.rng.random(2)]
    )
    return Num(draw.rng.choice(candidates, draw.integer(1, most)))


def _decisions(draw: Draw, p: Floats, weights: Floats | None) -> dict[str, object]:
    return {} if draw.chance(0.05) else {"thresholds": _cuts(draw, p, 6)}


def _metrics(draw: Draw, p: Floats, weights: Floats | None) -> dict[str, object]:
    return {
        "thresholds": _cuts(draw, p, 3),
        "metrics": Function(f"yardstick::{draw.pick(*_CLASS_METRICS.split())}"),
    }


def subjects() -> list[Subject]:
    oracles: list[tuple[str, str, str, _Options]] = [
        ("calibration_slope", STATS, "glm", _none),
        ("calibration_intercept", STATS, "glm", _none),
        ("calibration_curve", STATS, "prop.test", _bins),
        ("decision_curve", STATS, "complete.cases", _decisions),
        ("threshold_perf", STATS, "complete.cases", _metrics),
        ("partial_auc", PROC, "auc", _range),
    ]
    return [
        Subject(name, package, needed, partial(_case, package, name, options), recorded=4 * len(SHAPES))
        for name, package, needed, options in oracles
    ]
