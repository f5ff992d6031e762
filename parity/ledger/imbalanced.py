"""randomForestSRC 3.6.0 against its newer manual: the imbalanced helpers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parity.case import RFSRC, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.refusals import FOREST, IMBALANCED
from parity.ours import RAND
from parity.values import NA, Factor, Floats, Frame, Matrix, Num, Record, factor, matrix, missing, num, take

PERFORMANCE, OPTIMIZE = IMBALANCED


@dataclass(frozen=True)
class _Problem:
    """The two classes and their probabilities, from either form of the call."""

    y: Factor
    prob: Num | Matrix

    @property
    def minority(self) -> int:
        return int(np.bincount(self.y.codes[self.y.codes >= 0], minlength=2).argmin())

    @property
    def rare(self) -> Any:
        return self.y.codes == self.minority

    @property
    def scores(self) -> Floats:
        p = self.prob.values
        return np.clip(p if p.ndim == 1 else p[:, self.minority], 0, 1)

    @property
    def finite(self) -> Any:
        finite = np.isfinite(self.prob.values)
        return finite if finite.ndim == 1 else finite.all(axis=1)

    def rates(self, threshold: float, robust: bool = False) -> Floats:
        """Sensitivity, specificity, precision and negative predictive value."""
        rare, called = self.rare[self.finite], self.scores[self.finite] >= threshold
        tp, tn = (rare & called).sum() + robust, (~rare & ~called).sum() + robust
        fn, fp = (rare & ~called).sum(), (~rare & called).sum()
        with np.errstate(invalid="ignore"):
            return np.array([tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn)])


def _problem(made: Case) -> _Problem:
    if len(made.args) == 2:
        return _Problem(*made.args)
    parts = made.args[0].items
    out_of_bag = parts.get("predicted.oob")
    usable = out_of_bag is not None and not np.isnan(out_of_bag.values).all()
    return _Problem(parts["yvar"], out_of_bag if usable else parts.get("predicted", out_of_bag))


def _two_classes(test: Any) -> Any:
    return lambda made: len(_problem(made).y.levels) == 2 and test(_problem(made))


def _named_threshold(made: Case, ask: Ask) -> Outcome:
    forest = made.args[0].items.get("forest") if isinstance(made.args[0], Record) else None
    rfq = made.option("threshold") == "auto" and forest and forest.items["rfq"]
    return ask(made.with_options(threshold=None if rfq else 0.5))


def _without_missing_labels(made: Case, ask: Ask) -> Outcome:
    problem = _problem(made)
    return ask(made.with_args(*(take(x, ~missing(problem.y)) for x in (problem.y, problem.prob))))


def _in_level_order(made: Case, ask: Ask) -> Outcome:
    problem = _problem(made)
    return ask(made.with_args(problem.y, Matrix(problem.prob.values[:, ::-1], problem.y.levels)))


def _sums_are_off(problem: _Problem) -> bool:
    p = problem.prob.values[problem.finite]
    return p.ndim == 2 and bool((np.abs(p.sum(axis=1) - 1) > 1e-6).any())


def _patched(outcome: Outcome, changes: dict[str, Any]) -> Outcome:
    if isinstance(outcome.value, Frame):
        return replace(outcome, value=replace(outcome.value, columns={**outcome.value.columns, **changes}))
    if isinstance(outcome.value, Record):
        return replace(outcome, value=Record({**outcome.value.items, **changes}))
    return outcome


def _areas_from_finite_rows(made: Case, ask: Ask) -> Outcome:
    problem = _problem(made)
    if np.isinf(problem.prob.values).any() or not np.isnan(problem.prob.values[~problem.finite]).all():
        blanked = problem.prob.values.copy()
        blanked[~problem.finite] = NA
        return ask(made.with_args(problem.y, replace(problem.prob, values=blanked)))
    rare, scores = num(problem.rare[problem.finite]), problem.scores[problem.finite]
    area, chance = ask(case(RFSRC, "get.pr.auc", rare, Num(scores))).value.values
    y = Factor(rare.values.astype(np.int64), ("0", "1"))
    given = problem.prob.values[problem.finite]
    others = 1 - scores if given.ndim == 1 else np.clip(given[:, 1 - problem.minority], 0, 1)
    auc = ask(case(RFSRC, "get.auc", y, Matrix(np.column_stack([others, scores])))).value
    return _patched(ask(made), {"auc": auc, "pr.auc": num(area), "pr.auc.rand": num(chance)})


def _harmonic(rates: Floats) -> float:
    if np.isnan(rates).any():
        return NA
    return 0.0 if (rates == 0).any() else float(len(rates) / (1 / rates).sum())


def _measures(rates: Floats) -> dict[str, float]:
    gmean = NA if np.isnan(rates[:2]).any() else float(np.sqrt(rates[0] * rates[1]))
    f1, f1_mod = _harmonic(rates[[0, 2]]), _harmonic(rates)
    both = {"F1gmean": (f1 + gmean) / 2, "F1modgmean": (f1_mod + gmean) / 2}
    return {"F1": f1, "F1mod": f1_mod, **both, "gmean": gmean}


def _has_zero(rates: Floats) -> bool:
    return bool((rates == 0).any() and not np.isnan(rates[[0, 2]]).any())


def _cutoff(made: Case) -> float:
    rare = _problem(made).rare
    return float(np.clip(made.option("threshold", rare.mean() if rare.size else NA), 0, 1))


def _zero_rate(made: Case) -> bool:
    problem = _problem(made)
    if len(problem.y.levels) != 2:
        return False
    if made.function == OPTIMIZE:
        return any(_has_zero(problem.rates(cutoff)) for _, cutoff in _best_steps(made)[:1])
    in_baseline = _cutoff(made) in (0, 1) or not problem.rare.any()
    return in_baseline or _has_zero(problem.rates(_cutoff(made), made.option("robust", False)))


def _best_steps(made: Case) -> list[tuple[int, float]]:
    """The steps of the grid, and their cutoffs, at which the measure is largest but for rounding."""
    problem, grid = _problem(made), np.linspace(0, 1, made.option("ngrid", 1000))
    values = np.array([_measures(problem.rates(x))[made.option("measure", "gmean")] for x in grid])
    best = np.flatnonzero(values >= np.nanmax(values, initial=0) - 1e-15)
    return [(int(step), float(grid[step])) for step in best]


def _tied_tables(made: Case) -> bool:
    problem = _problem(made)
    return len(problem.y.levels) == 2 and len({problem.rates(x).tobytes() for _, x in _best_steps(made)}) > 1


def _first_best_row(made: Case, ask: Ask) -> Outcome:
    step, cutoff = _best_steps(made)[0]
    row = ask(case(RFSRC, PERFORMANCE, *made.args, threshold=cutoff))
    columns = {name: x for name, x in row.value.items.items() if name != RAND}
    return replace(row, value=Frame(columns, (str(step + 1),)))


def _zero_harmonic_means(made: Case, ask: Ask) -> Outcome:
    if made.function == OPTIMIZE:
        return _first_best_row(made, ask)
    answer, names = ask(made), ("sens", "spec", "prec", "npv")
    if answer.value is None:
        return answer
    items = answer.value.items
    rand = dict(zip(items[RAND].items["metrics"].names, items[RAND].items["metrics"].values, strict=True))
    baseline = _measures(np.array([rand[f"{name}.rand"] for name in names]))
    rand |= {
        f"{name}.rand": x
        for name, x in baseline.items()
        if np.isnan(rand[f"{name}.rand"]) and not np.isnan(x)
    }
    model = _measures(np.concatenate([items[name].values for name in names]))
    changes: dict[str, Any] = {name: num(x) for name, x in model.items() if np.isnan(items[name].values[0])}
    changes[RAND] = Record({**items[RAND].items, "metrics": num(list(rand.values()), rand)})
    return _patched(answer, changes)


_Y, _P = factor("aaaabb"), np.array([0.1, 0.2, 0.6, 0.3, 0.4, 0.8])
_TIED = np.repeat([0.9, 0.5, 0.1, 0.5, 0.9], [1, 2, 3, 6, 5])

ENTRIES = [
    Entry(
        name="imbalanced-infinite-threshold",
        versions=FOREST,
        functions=(PERFORMANCE,),
        when="an infinite `threshold`",
        r_gives="it is clipped to 0 or 1",
        we_give="refused, as the manual says",
        notice="refused",
        example=case(RFSRC, PERFORMANCE, _Y, num(_P), threshold=np.inf),
        applies=lambda made: made.option("threshold") in (np.inf, -np.inf),
        expect=refuse,
        shown=("threshold",),
    ),
    Entry(
        name="optimize-one-step",
        versions=FOREST,
        functions=(OPTIMIZE,),
        when="`ngrid = 1`",
        r_gives="the threshold 0, as the best of one",
        we_give="refused, as the manual says",
        notice="refused",
        example=case(RFSRC, OPTIMIZE, _Y, num(_P), ngrid=1, **{"plot.it": False}),
        applies=lambda made: made.option("ngrid") == 1,
        expect=refuse,
        shown=("threshold",),
    ),
    Entry(
        name="imbalanced-row-sums",
        versions=FOREST,
        functions=IMBALANCED,
        when="two columns that do not sum to 1",
        r_gives="accepted",
        we_give="refused",
        notice="refused",
        example=case(RFSRC, PERFORMANCE, _Y, matrix(np.column_stack([_P, _P]), "ab")),
        applies=_two_classes(_sums_are_off),
        expect=refuse,
        shown=("auc",),
    ),
    Entry(
        name="imbalanced-named-threshold",
        versions=FOREST,
        functions=(PERFORMANCE,),
        when='`threshold = "bayes"` or `"auto"`',
        r_gives="NA",
        we_give='0.5, or for `"auto"` on an RFQ forest the minority\'s share',
        notice="version gap",
        example=case(RFSRC, PERFORMANCE, _Y, num(_P), threshold="bayes"),
        applies=lambda made: made.option("threshold") in ("bayes", "auto"),
        expect=_named_threshold,
        shown=("threshold", "sens"),
    ),
    Entry(
        name="imbalanced-missing-label",
        versions=FOREST,
        functions=IMBALANCED,
        when="an NA label",
        r_gives="scored as the majority",
        we_give="the row is left out",
        notice="version gap",
        example=case(RFSRC, PERFORMANCE, factor("aa?abb"), num(_P)),
        applies=_two_classes(lambda problem: missing(problem.y).any()),
        expect=_without_missing_labels,
        shown=("spec", "auc"),
    ),
    Entry(
        name="imbalanced-named-columns",
        versions=FOREST,
        functions=IMBALANCED,
        when="two named columns in another order than the levels",
        r_gives="read by position",
        we_give="read by name",
        notice="version gap",
        example=case(RFSRC, PERFORMANCE, _Y, matrix(np.column_stack([_P, 1 - _P]).round(1), "ba")),
        applies=_two_classes(
            lambda problem: getattr(problem.prob, "columns", None) == problem.y.levels[::-1]
        ),
        expect=_in_level_order,
        shown=("auc",),
    ),
    Entry(
        name="imbalanced-missing-probability",
        versions=FOREST,
        functions=IMBALANCED,
        when="a probability that is not finite",
        r_gives="`pr.auc` is NA, and the row stays in the denominator of `auc`",
        we_give="the row is left out",
        notice="version gap",
        example=case(RFSRC, PERFORMANCE, _Y, num([NA, *_P[1:]])),
        applies=_two_classes(lambda problem: not problem.finite.all()),
        expect=_areas_from_finite_rows,
        shown=("auc", "pr.auc"),
    ),
    Entry(
        name="imbalanced-brier-all-missing",
        versions=FOREST,
        functions=IMBALANCED,
        when="no row with a probability",
        r_gives="`brier` is 0",
        we_give="NA, as from `get.brier.error`",
        notice="version gap",
        example=case(RFSRC, PERFORMANCE, _Y, num([NA] * 6)),
        applies=_two_classes(lambda problem: not problem.finite.any()),
        expect=lambda made, ask: _patched(ask(made), {"brier": num(NA), "brier.norm": num(NA)}),
        shown=("brier",),
    ),
    Entry(
        name="imbalanced-auc-unavailable",
        versions=FOREST,
        functions=IMBALANCED,
        when="fewer than two rows of the minority",
        r_gives="`auc` is NaN",
        we_give="NA, as from `get.auc`",
        notice="version gap",
        example=case(RFSRC, PERFORMANCE, factor("aaaaab"), num(_P)),
        applies=_two_classes(lambda problem: problem.rare.sum() < 2),
        expect=lambda made, ask: _patched(ask(made), {"auc": num(NA)}),
        shown=("auc",),
    ),
    Entry(
        name="imbalanced-zero-rate",
        versions=FOREST,
        functions=IMBALANCED,
        when="a harmonic mean (`F1`, `F1mod`) of defined rates, one of them 0",
        r_gives="NA",
        we_give="0",
        notice="version gap",
        example=case(RFSRC, PERFORMANCE, _Y, num([0.9, 0.1, 0.1, 0.1, 0.2, 0.2])),
        applies=_zero_rate,
        expect=_zero_harmonic_means,
        shown=("F1", "F1mod"),
    ),
    Entry(
        name="optimize-tied-measure",
        versions=FOREST,
        functions=(OPTIMIZE,),
        when="two confusion tables with the same best measure",
        r_gives="whichever rounding favours",
        we_give="the first, as the manual says",
        notice="version gap",
        example=case(RFSRC, OPTIMIZE, factor("bbb" + "a" * 14), num(_TIED), ngrid=5, **{"plot.it": False}),
        applies=_tied_tables,
        expect=_first_best_row,
        last_resort=True,
        shown=("threshold", "gmean"),
    ),
]
