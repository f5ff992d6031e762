"""Calibration against glm() and base R 4.5.3, and partial_auc() against pROC 1.19.1."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from parity.case import PROC, STATS, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.values import NA, Column, Floats, Frame, Num, Text, factor, num, take

_R, _PROC = {STATS: ("4.5.3",)}, {PROC: ("1.19.1",)}
_FITS, _CURVES = ("calibration_slope", "calibration_intercept"), ("calibration_curve", "decision_curve")
_BIN_COLUMNS = ".bin .from .to .n .n_events .predicted .observed .lower .upper"


def _example(function: str, labels: str, p: list[float], **options: object) -> Case:
    frame = Frame({"obs": factor(labels, ("a", "b")), "p": num(p)})
    package = PROC if function == "partial_auc" else STATS
    return case(package, function, frame, Column("obs"), Column("p"), event_level="a", **options)


def _scores(made: Case) -> Floats:
    return np.asarray(made.args[0].columns["p"].values)


class _Counted(NamedTuple):
    """The complete rows of some weight: their numbers, whether each is an event, and its score."""

    rows: Any
    event: Any
    p: Floats


def _counted(made: Case) -> _Counted:
    columns = made.args[0].columns
    truth, weights = columns["obs"], columns["w"].values if "w" in columns else 1
    rows = np.flatnonzero((truth.codes >= 0) & ~np.isnan(_scores(made)) & (weights > 0))
    return _Counted(
        rows, truth.codes[rows] == truth.levels.index(made.option("event_level")), _scores(made)[rows]
    )


def _with_columns(made: Case, columns: dict[str, Any]) -> Case:
    return made.with_args(Frame(columns), *made.args[1:])


def _scalar(made: Case, value: float) -> Outcome:
    labels = {".metric": Text((made.function,)), ".estimator": Text(("binary",))}
    return Outcome(Frame({**labels, ".estimate": num(value)}), warned=bool(np.isnan(value)))


def _undefined(made: Case, ask: Ask) -> Outcome:
    return _scalar(made, NA)


def _without_certainty(made: Case, ask: Ask) -> Outcome:
    rows, event, p = _counted(made)
    if (p == ~event).any():
        return _scalar(made, NA)
    rest = rows[(p > 0) & (p < 1)]
    answer = ask(_with_columns(made, {name: take(x, rest) for name, x in made.args[0].columns.items()}))
    falls = made.function == "calibration_slope" and answer.value.columns[".estimate"].values[0] <= 0
    return _scalar(made, NA) if falls and len(rest) < len(rows) else answer


def _lacks_a_class(made: Case) -> bool:
    return len(set(_counted(made).event)) < 2


def _has_no_maximum(made: Case) -> bool:
    _, event, p = _counted(made)
    if _lacks_a_class(made):
        return True
    apart = p[event].min() >= p[~event].max() or p[event].max() <= p[~event].min()
    return made.function == "calibration_slope" and bool(apart)


def _root_of_the_score(made: Case, ask: Ask) -> Outcome:
    """The intercept at which as many events are expected as were seen, where R's is far from any logit."""
    if abs(ask.r(made).value.columns[".estimate"].values[0]) < 1e3:
        return ask.r(made)
    (rows, event, p), columns = _counted(made), made.args[0].columns
    weights = columns["w"].values[rows] if "w" in columns else 1
    return _scalar(
        made, brentq(lambda a: np.sum(weights * (event - expit(a + logit(p)))), -1e3, 1e3, xtol=1e-14)
    )


def _without_rows(made: Case, ask: Ask) -> Outcome:
    if made.function == "decision_curve":
        return replace(ask.r(made), warned=True)
    return Outcome(Frame({name: num([]) for name in _BIN_COLUMNS.split()}), warned=True)


def _on_the_diagonal(made: Case, ask: Ask) -> Outcome:
    area = ask(made.with_options(correct=None)).value.columns[".estimate"].values[0]
    ends = made.option("sensitivity") or made.option("specificity", num([0.8, 1]))
    chance = np.ptp(ends.values) * (1 - ends.values.mean())
    return _scalar(made, 0.5) if abs(area - chance) < 1e-15 else ask.r(made)


ENTRIES = [
    Entry(
        "calibration-not-probabilities",
        _R,
        (*_FITS, *_CURVES),
        "calibration or net benefit of a score outside [0, 1]",
        "`glm` drops the row, as its logit is NaN; the curves' arithmetic has no check",
        "an error",
        _example("calibration_slope", "aabba", [0.8, 0.3, 0.4, 0.1, 1.2]),
        lambda made: ((_scores(made) < 0) | (_scores(made) > 1)).any(),
        refuse,
    ),
    Entry(
        "calibration-certainty",
        _R,
        _FITS,
        "calibration slope or intercept, a probability of exactly 0 or 1",
        "an error, as its logit is infinite",
        "the other rows' fit, which is the limit; NA and a warning if it proves wrong or the slope is not positive",
        _example("calibration_slope", "aabbb", [0.8, 0.3, 0.4, 0.1, 0]),
        lambda made: np.isin(_scores(made), (0, 1)).any(),
        _without_certainty,
    ),
    Entry(
        "calibration-no-maximum",
        _R,
        _FITS,
        "calibration slope or intercept without a class; the slope of constant or separating probabilities",
        "wherever the iteration stops, NA in silence, or an error",
        "NA and a warning",
        _example("calibration_slope", "aabb", [0.8, 0.7, 0.4, 0.1]),
        _has_no_maximum,
        _undefined,
    ),
    Entry(
        "calibration-glm-diverges",
        _R,
        ("calibration_intercept",),
        "`calibration_intercept` of probabilities that are confident and wrong",
        "`glm` overshoots, and ends near 1e15",
        "the maximum of the likelihood",
        _example("calibration_intercept", "aab", [0.01, 0.01, 0.99]),
        lambda made: True,
        _root_of_the_score,
        last_resort=True,
    ),
    Entry(
        "curve-without-rows",
        _R,
        _CURVES,
        "a calibration or decision curve without a complete row of any weight",
        "an error, or NaN in silence",
        "no bins, or NaN, and a warning",
        _example("decision_curve", "ab", [NA, NA], thresholds=num(0.5)),
        lambda made: len(_counted(made).rows) == 0,
        _without_rows,
    ),
    Entry(
        "partial-auc-one-class",
        _PROC,
        ("partial_auc",),
        "`partial_auc`, a class without a complete row",
        "an error",
        "NA and a warning, as in `roc_auc`",
        _example("partial_auc", "aa", [1, 2]),
        _lacks_a_class,
        _undefined,
    ),
    Entry(
        "partial-auc-infinite-score",
        _PROC,
        ("partial_auc",),
        "`partial_auc`, an infinite score",
        "an error",
        "ranked like any other, as in `roc_auc`",
        _example("partial_auc", "aabb", [np.inf, 2, 3, 1]),
        lambda made: np.isinf(_scores(made)).any(),
        lambda made, ask: ask(
            _with_columns(made, {**made.args[0].columns, "p": Num(_scores(made).clip(-1e300, 1e300))})
        ),
    ),
    Entry(
        "partial-auc-on-diagonal",
        _PROC,
        ("partial_auc",),
        "a corrected `partial_auc` whose area is exactly the diagonal's",
        "0.5, or NA and a warning, as rounding falls",
        "0.5",
        _example(
            "partial_auc", "aaabbabab", [8, 9, 1, 4, 8, 6, 3, 2, 5], specificity=num([0.2, 0.6]), correct=True
        ),
        lambda made: made.option("correct"),
        _on_the_diagonal,
        last_resort=True,
    ),
]
