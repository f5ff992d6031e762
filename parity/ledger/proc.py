"""delong() against pROC 1.19.1."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.case import PROC, Case, Outcome, case
from parity.ledger.entry import Ask, Entry
from parity.values import NA, Column, Factor, Floats, Frame, Num, Text, factor, num, take

_VERSIONS, _DELONG = {PROC: ("1.19.1",)}, ("delong",)


def _example(labels: str, **scores: list[float] | Factor) -> Case:
    columns = {name: x if isinstance(x, Factor) else num(x) for name, x in scores.items()}
    frame = Frame({"obs": factor(labels, ("a", "b")), **columns})
    return case(PROC, "delong", frame, *map(Column, frame.columns), event_level="a")


def _models(made: Case) -> list[Num | Factor]:
    return [made.args[0].columns[model.name] for model in made.args[2:]]


def _scores(made: Case) -> Floats:
    """A row for each model. An ordered factor's are the places of its levels."""
    return np.array(
        [np.where(x.codes < 0, NA, x.codes) if isinstance(x, Factor) else x.values for x in _models(made)]
    )


def _has_numbers_out_of_order(made: Case) -> bool:
    for model in _models(made):
        labels = (
            [model.levels[k] for k in np.unique(model.codes) if k >= 0] if isinstance(model, Factor) else []
        )
        if all(map(str.isdecimal, labels)) and labels != sorted(labels, key=int):
            return True
    return False


def _complete(made: Case) -> Any:
    return np.flatnonzero((made.args[0].columns["obs"].codes >= 0) & ~np.isnan(_scores(made)).any(axis=0))


def _wins(made: Case) -> Floats:
    """[model, event, other]: 1 for a pair in the right order, and a half for a tie."""
    truth, rows = made.args[0].columns["obs"], _complete(made)
    is_event, scores = (
        truth.codes[rows] == truth.levels.index(made.option("event_level")),
        _scores(made)[:, rows],
    )
    events, others = scores[:, is_event, None], scores[:, None, ~is_event]
    return np.asarray((events > others) + 0.5 * (events == others))


def _table(made: Case, error: float) -> Outcome:
    """From the definition, for a standard error that is 0 or NA."""
    areas = [wins.mean() if wins.size else NA for wins in _wins(made)]
    estimate = areas[0] if len(areas) == 1 else areas[0] - areas[1]
    limit = estimate if error == 0 else NA
    numbers = {".estimate": estimate, ".std_err": error, ".lower": limit, ".upper": limit}
    if len(areas) == 2:
        statistic = NA if error != 0 else np.copysign(np.inf, estimate) if estimate else 0.0
        less = (1 + np.sign(estimate)) / 2
        tails = {"two.sided": float(estimate == 0), "less": less, "greater": 1 - less}
        p_value = NA if error != 0 else tails[made.option("alternative") or "two.sided"]
        numbers |= {".statistic": statistic, ".p_value": p_value, ".first": areas[0], ".second": areas[1]}
    labels = {".metric": Text(("roc_auc",)), ".estimator": Text(("binary",))}
    return Outcome(Frame({**labels, **{name: num(x) for name, x in numbers.items()}}), warned=True)


def _has_no_variance(made: Case) -> bool:
    wins = _wins(made)
    wins = wins[0] if len(wins) == 1 else wins[0] - wins[1]
    return not (np.ptp(wins.sum(axis=0)) or np.ptp(wins.sum(axis=1)))


def _is_unpaired(made: Case) -> bool:
    lacking = np.isnan(_scores(made)[:, made.args[0].columns["obs"].codes >= 0])
    return bool((lacking != lacking[0]).any())


def _on_shared_rows(made: Case, ask: Ask) -> Outcome:
    frame = Frame({name: take(column, _complete(made)) for name, column in made.args[0].columns.items()})
    return replace(ask(made.with_args(frame, *made.args[1:])), warned=True)


def _on_finite_scores(made: Case, ask: Ask) -> Outcome:
    finite = {
        x.name: Num(own.clip(-1e300, 1e300)) for x, own in zip(made.args[2:], _scores(made), strict=True)
    }
    return ask(made.with_args(Frame({**made.args[0].columns, **finite}), *made.args[1:]))


ENTRIES = [
    Entry(
        "delong-few-rows",
        _VERSIONS,
        _DELONG,
        "`delong`, a class with fewer than two complete rows",
        "an error for none; for one, NA or NaN in silence",
        "the AUC if there is one, an NA interval, and a warning",
        _example("abb", p=[2, 3, 1]),
        lambda made: min(_wins(made).shape[1:]) < 2,
        lambda made, ask: _table(made, NA),
    ),
    Entry(
        "delong-no-variance",
        _VERSIONS,
        _DELONG,
        "`delong`, a variance of 0, as for a constant score or two models that rank alike",
        "an interval of no width, with a warning only if the AUC is 1",
        "the same, always with a warning",
        _example("aabb", p=[1, 1, 1, 1]),
        _has_no_variance,
        lambda made, ask: _table(made, 0.0),
    ),
    Entry(
        "delong-numbered-levels",
        _VERSIONS,
        _DELONG,
        "`delong`, an ordered factor whose levels are numbers that do not ascend",
        "ranked by the numbers, against the factor's order, in silence",
        "ranked by the factor's order, with a warning",
        _example("aaabbb", p=factor("112323", "321", ordered=True)),
        _has_numbers_out_of_order,
        lambda made, ask: replace(_on_finite_scores(made, ask), warned=True),
    ),
    Entry(
        "delong-unpaired-rows",
        _VERSIONS,
        _DELONG,
        "`delong`, a row that only one of two models lacks",
        "left out for both, in silence",
        "left out for both, with a warning",
        _example("aaabbb", p=[NA, 5, 3, 4, 2, 1], q=[6, 2, 3, 4, 5, 1]),
        _is_unpaired,
        _on_shared_rows,
        shown=(".first", ".second", ".p_value"),
    ),
    Entry(
        "delong-infinite-score",
        _VERSIONS,
        _DELONG,
        "`delong`, an infinite score",
        "an error",
        "ranked like any other, as in `roc_auc`",
        _example("aabb", p=[np.inf, 2, 3, 1]),
        lambda made: np.isinf(_scores(made)).any(),
        _on_finite_scores,
    ),
    Entry(
        "delong-ordered-score",
        _VERSIONS,
        _DELONG,
        "`delong`, an ordered factor whose levels are text",
        "a warning about the curve's thresholds",
        "the same numbers with no warning, as the result has no thresholds",
        _example("aaabbb", p=factor("zzyxyx", "xyz", ordered=True)),
        lambda made: any(isinstance(x, Factor) and not "".join(x.levels).isdecimal() for x in _models(made)),
        lambda made, ask: replace(ask.r(made), warned=False),
    ),
]
