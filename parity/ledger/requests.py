"""A yardstick call on a frame, a set or a table as the `_vec` calls behind each of its rows.

Entries speak of `_vec` calls and of ungrouped curves only. This carries them to every other form.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.exports import options_of
from parity.ledger.entry import Ask, Split
from parity.values import (
    NA,
    Call,
    Column,
    Factor,
    Floats,
    Frame,
    Function,
    Matrix,
    Num,
    Text,
    is_na_real,
    labels_of,
    length,
    missing,
    num,
    take,
)
from rfmetrics.catalog import METRICS

BOTH = {YARDSTICK: ("1.3.2", "1.4.0")}
ONLY_OLD, ONLY_NEW = {YARDSTICK: ("1.3.2",)}, {YARDSTICK: ("1.4.0",)}

CURVES = ("roc_curve", "pr_curve", "gain_curve", "lift_curve")
FAIRNESS = {
    "demographic_parity": ("detection_prevalence",),
    "equal_opportunity": ("sens",),
    "equalized_odds": ("sens", "spec"),
}
_SUMMARY = (
    "accuracy", "kap", "sens", "spec", "ppv", "npv", "mcc", "j_index", "bal_accuracy",
    "detection_prevalence", "precision", "recall", "f_meas",
)  # fmt: skip
# The metrics proper: curves, fairness and conf_mat are registered too, but have no vector form.
KIND = {
    name: m.kind.name
    for name, m in sorted(METRICS.items())
    if m.package == YARDSTICK and m.vector and m.kind.name in ("class", "prob", "ordered_prob", "numeric")
}


def vector_forms(*kinds: str) -> frozenset[str]:
    return frozenset(f"{name}_vec" for name, kind in KIND.items() if kind in kinds)


@dataclass(frozen=True)
class Rows:
    """The data of a `_vec` call or of a curve."""

    truth: Any
    estimate: Any
    weights: Num | None

    @property
    def w(self) -> Floats:
        return np.ones(length(self.truth)) if self.weights is None else self.weights.values

    def take(self, rows: Any) -> "Rows":
        return Rows(
            take(self.truth, rows), take(self.estimate, rows), self.weights and take(self.weights, rows)
        )

    def given_to(self, made: Case) -> Case:
        """A `_vec` call with these data in place of its own."""
        return made.with_args(self.truth, self.estimate).with_options(case_weights=self.weights)


def rows_of(made: Case) -> Rows:
    if made.function not in CURVES:
        return Rows(made.args[0], made.args[1], made.option("case_weights"))
    frame, truth, *scores = made.args
    return _rows(frame, truth, scores, made.option("case_weights"))


def scored(made: Case) -> Rows | None:
    """The complete rows, or None if the call does not get as far as scoring them."""
    rows = rows_of(made)
    if length(rows.truth) != length(rows.estimate):
        return None
    gaps = missing(rows.truth) | missing(rows.estimate) | np.isnan(rows.w)
    return None if gaps.any() and not made.option("na_rm", True) else rows.take(~gaps)


def complete(made: Case) -> Rows:
    """For an entry whose predicate has found that there are rows to score."""
    rows = scored(made)
    assert rows
    return rows


def misnamed(truth: Factor, scores: Matrix, options: Mapping[str, Any]) -> bool:
    """Whether the columns carry the classes' names in another order, or a lone one that of the non-event."""
    levels, names = truth.levels, tuple(x.removeprefix(".pred_") for x in scores.columns or ())
    if len(names) == 1 and len(levels) == 2:
        return names[0] == levels[int(options.get("event_level") != "second")]
    return names != levels and sorted(names) == sorted(levels)


def cross_table(truth: Factor, estimate: Factor, weights: Floats) -> Matrix:
    """Predictions in rows."""
    k, known = len(truth.levels), (truth.codes >= 0) & (estimate.codes >= 0)
    cells = np.zeros((k, k))
    np.add.at(cells, (estimate.codes[known], truth.codes[known]), weights[known])
    return Matrix(cells, truth.levels, estimate.levels)


def _rows(frame: Frame, truth: Column, estimate: Sequence[Column], weights: Column | None) -> Rows:
    columns = [frame.columns[column.name] for column in estimate]
    joined = columns[0]
    if not isinstance(joined, Factor) and isinstance(frame.columns[truth.name], Factor):
        joined = Matrix(
            np.column_stack([x.values for x in columns]), tuple(column.name for column in estimate)
        )
    return Rows(frame.columns[truth.name], joined, frame.columns[weights.name] if weights else None)


def groups(frame: Frame, by: Text | None) -> list[Frame]:
    """In dplyr's order: by level, number or code point, with NA last."""
    if by is None:
        return [frame]
    keys = []
    for name in by.values:
        column = frame.columns[str(name)]
        ranks = column.codes.tolist() if isinstance(column, Factor) else labels_of(column)
        keys.append([(1, 0) if x is None else (0, r) for x, r in zip(labels_of(column), ranks, strict=True)])
    of_row = list(zip(*keys, strict=True))
    return [take(frame, [key == group for key in of_row]) for group in sorted(set(of_row))]


@dataclass(frozen=True)
class Member:
    """A metric with its presets. `protected` is the column that a fairness metric compares across."""

    name: str
    presets: Mapping[str, Any]
    protected: Column | None = None


def members(made: Case) -> list[Member]:
    """The metrics that a call on a frame computes, in the order of its rows."""
    if made.function == "metrics":
        numeric = isinstance(made.args[0].columns[made.args[1].name], Num)
        by_class = ["accuracy", "kap", *(["mn_log_loss", "roc_auc"] if made.args[3:] else [])]
        return [Member(name, {}) for name in (["rmse", "rsq", "mae"] if numeric else by_class)]
    function = made.call.function
    found = _members(Function(function) if isinstance(function, str) else function)
    return sorted(found, key=lambda member: KIND.get(member.name, "class") != "class")


def _members(metric: Call | Function) -> Iterator[Member]:
    if isinstance(metric, Function):
        yield Member(metric.name, {})
    elif metric.function == "metric_set":
        for member in metric.args:
            yield from _members(member)
    elif metric.function == "metric_tweak":
        yield from (replace(x, presets={**x.presets, **metric.options}) for x in _members(metric.args[1]))
    elif metric.function == "get_metrics":
        yield from (Member(name, {}) for name in KIND if KIND[name] == metric.args[0])
    else:
        yield Member(str(metric.function), {}, metric.args[0] if metric.args else None)


def split_yardstick(made: Case) -> Split | None:
    if made.function.endswith("_vec") or not made.args:
        return None
    data = made.args[0]
    if made.function in CURVES:
        return _split_curve(made) if made.option("by") else None
    if isinstance(data, Matrix) and all(KIND.get(m.name) == "class" for m in members(made)):
        rows, given = _table_rows(data), made.call.options
        return _estimates(
            made, [[[_vector_case(m.name, rows, {**given, **m.presets})]] for m in members(made)]
        )
    if made.function == "base::summary":
        frame, truth, estimate = data.args
        rows = _rows(frame, truth, [estimate], data.options.get("case_weights"))
        return _estimates(made, [[[_vector_case(name, rows, made.call.options)]] for name in _SUMMARY])
    chosen = members(made) if isinstance(data, Frame) else []
    if not chosen or not all(m.name in KIND or m.name in FAIRNESS for m in chosen):
        return None
    if len({KIND.get(m.name) == "numeric" for m in chosen}) > 1 or len(made.args) < 2:
        return None
    return _estimates(made, [_cell(made, m, x) for m in chosen for x in groups(data, made.option("by"))])


def _table_rows(table: Matrix) -> Rows:
    predicted, observed = np.indices(table.values.shape).reshape(2, -1)
    levels = table.columns or tuple(map(str, range(len(table.values))))
    return Rows(Factor(observed, levels), Factor(predicted, table.rows or levels), Num(table.values.ravel()))


def _cell(made: Case, member: Member, group: Frame) -> list[list[Case]]:
    """The calls behind one estimate: a single one, or for fairness a list per rate with one per subgroup."""
    truth, *columns = made.args[1:]
    if KIND.get(member.name, "class") in ("class", "numeric"):
        columns = [made.option("estimate") or columns[0]]
    elif made.function == "metrics":
        columns = columns[1:]
    options = {**made.call.options, **member.presets}
    if (
        KIND.get(member.name) == "prob"
        and options.get("estimator") == "micro"
        and made.function == "metric_set"
    ):
        del options["estimator"]
    subgroups = groups(group, Text((member.protected.name,)) if member.protected else None)
    return [
        [
            _vector_case(name, _rows(x, truth, columns, options.get("case_weights")), options)
            for x in subgroups
        ]
        for name in FAIRNESS.get(member.name, (member.name,))
    ]


def _vector_case(name: str, rows: Rows, options: Mapping[str, Any]) -> Case:
    known = {key: x for key, x in options.items() if key in options_of(name)}
    scores = rows.estimate
    if isinstance(scores, Matrix) and scores.values.shape[1] == 1 and not misnamed(rows.truth, scores, known):
        rows = replace(rows, estimate=Num(scores.values[:, 0]))
    return rows.given_to(case(YARDSTICK, f"{name}_vec", **known))


def _estimates(made: Case, cells: list[list[list[Case]]]) -> Split:
    """R's own table, with each estimate taken from the calls behind it."""
    parts = [part for cell in cells for rate in cell for part in rate]

    def join(answers: Sequence[Outcome], ask: Ask) -> Outcome:
        if stopped := next((x for x in answers if x.stopped), None):
            return stopped
        table = ask.r(_same_rows(made, parts))
        if table.stopped:
            return table
        found = {part: answer.value.values[0] for part, answer in zip(parts, answers, strict=True)}
        compared = table.value.columns.get(".by", Text((None,) * len(cells))).values
        estimates = [
            _largest_range([[found[part] for part in rate] for rate in cell]) if by else found[cell[0][0]]
            for cell, by in zip(cells, compared, strict=True)
        ]
        columns = {**table.value.columns, ".estimate": num(estimates)}
        return Outcome(Frame(columns), any(x.warned for x in answers))

    return Split(parts, join)


def _same_rows(made: Case, parts: Sequence[Case]) -> Case:
    """A call with the same keys and names, less the values and the option on which R may stop."""
    made = made.with_options(event_level=None)
    if not isinstance(made.args[0], Frame) or any(x.function == "ranked_prob_score_vec" for x in parts):
        return made
    columns, keys = dict(made.args[0].columns), made.option("by", Text(())).values
    for name, x in columns.items():
        if isinstance(x, Factor) and name not in keys:
            columns[name] = replace(x, ordered=False)
        elif isinstance(x, Num) and name not in keys and isinstance(parts[0].args[0], Num):
            columns[name] = Num(np.where(missing(x), NA, np.arange(1.0, length(x) + 1)))
    return made.with_args(Frame(columns), *made.args[1:])


def _largest_range(rates: list[list[float]]) -> float:
    gaps = [x for rate in rates for x in rate if np.isnan(x)]
    if gaps:
        return NA if is_na_real(gaps).any() else np.nan
    return max(max(rate) - min(rate) for rate in rates)


def _split_curve(made: Case) -> Split:
    frames = groups(made.args[0], made.option("by"))

    def join(answers: Sequence[Outcome], ask: Ask) -> Outcome:
        if stopped := next((x for x in answers if x.stopped), None):
            return stopped
        pieces = []
        for frame, answer in zip(frames, answers, strict=True):
            first = take(frame, [0] * length(answer.value))
            keys = {name: first.columns[name] for name in made.option("by").values}
            pieces.append(Frame({**keys, **answer.value.columns}))
        return Outcome(stack(pieces), any(x.warned for x in answers))

    return Split([made.with_args(x, *made.args[1:]).with_options(by=None) for x in frames], join)


def stack(values: Sequence[Any]) -> Any:
    """R's rbind for frames, and c for their columns."""
    match first := values[0]:
        case Frame():
            return Frame({name: stack([x.columns[name] for x in values]) for name in first.columns})
        case Factor():
            return replace(first, codes=np.concatenate([x.codes for x in values]))
        case Text():
            return Text(tuple(label for x in values for label in x.values))
    return Num(np.concatenate([x.values for x in values]))
