"""The scores of risks against riskRegression 2026.3.11 and survival 3.8.12."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from parity.case import REFUSAL, RISK_REGRESSION, SURVIVAL, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.values import NA, Column, Factor, Floats, Frame, Num, Text, num, take

TRUTH = Text(("time", "status"))
_SCORE, _SURVIVAL = {RISK_REGRESSION: ("2026.3.11",)}, {SURVIVAL: ("3.8.12",)}
_ABSOLUTE, _UNO = ("brier_risk", "ipa_risk"), ("uno_concordance",)
_ALL = (*_ABSOLUTE, "roc_auc_risk")
_TIME, _STATUS, _RISK = [1, 2, 3, 4, 5], [1, 0, 2, 1, 0], [0.8, 0.3, 0.4, 0.3, 0.1]


def _example(
    function: str,
    *risks: list[float],
    time: list[int] = _TIME,
    status: list[int] = _STATUS,
    **options: object,
) -> Case:
    models = {f"r{at}": num(own) for at, own in enumerate(risks)}
    frame = Frame({"time": num(time), "status": num(status), **models})
    return case(RISK_REGRESSION, function, frame, TRUTH, *map(Column, models), **options)


def _uno_example(
    time: Sequence[float] = _TIME,
    status: Sequence[float] = (1, 0, 1, 1, 0),
    risk: list[float] = _RISK,
    w: list[float] | None = None,
    site: list[int] | None = None,
    **options: object,
) -> Case:
    columns = {"time": time, "status": status, "risk": risk, "w": w, "site": site}
    frame = Frame({name: num(x) for name, x in columns.items() if x is not None})
    options |= {
        name: Column(own) for name, own in (("case_weights", "w"), ("strata", "site")) if columns[own]
    }
    return case(SURVIVAL, "uno_concordance", frame, TRUTH, Column("risk"), **options)


def _values(made: Case, name: str) -> Floats:
    column = made.args[0].columns[name]
    return np.where(column.codes < 0, NA, column.codes) if isinstance(column, Factor) else column.values


def _option_values(made: Case, option: str) -> Floats:
    """Those of the column that it names, or else ones."""
    column = made.option(option)
    return np.ones(len(_values(made, "time"))) if column is None else _values(made, column.name)


def _risks(made: Case) -> Floats:
    """A row for each column."""
    return np.array([_values(made, column.name) for column in made.args[2:]])


def _kept(made: Case) -> np.ndarray:
    """The complete rows that have weight."""
    parts = _values(made, "time"), _values(made, "status"), _option_values(made, "strata"), *_risks(made)
    return np.asarray(~np.isnan(parts).any(axis=0) & (_option_values(made, "case_weights") > 0))


def _outcomes(made: Case) -> tuple[Floats, Floats]:
    return _values(made, "time")[_kept(made)], _values(made, "status")[_kept(made)]


def _on_rows(made: Case, rows: np.ndarray) -> Case:
    frame = Frame({name: take(x, np.flatnonzero(rows)) for name, x in made.args[0].columns.items()})
    return made.with_args(frame, *made.args[1:])


def _cause(made: Case) -> int:
    status, cause = made.args[0].columns["status"], made.option("cause", 1)
    return int(status.levels.index(cause) if isinstance(status, Factor) else cause)


def _is_impossible(made: Case) -> bool:
    status = _values(made, "status")
    negative = (np.array([_values(made, "time"), status, _option_values(made, "case_weights")]) < 0).any()
    return bool(negative or (status % 1 > 0).any())


def _is_no_probability(made: Case) -> bool:
    return bool((abs(_risks(made) - 0.5) > 0.5).any())


def _falls(made: Case) -> bool:
    first, last = _risks(made)[[0, -1]]
    return bool((last < first).any() and not (last > first).any() and not _is_no_probability(made))


def _is_past(made: Case) -> bool:
    (time, status), last = _outcomes(made), made.option("eval_time").values[-1]
    return not ((time > last).any() or ((time == last).any() and (status[time == last] > 0).all()))


def _one_sided(made: Case) -> np.ndarray:
    """At each time, whether there is no case or no control."""
    (time, status), times = _outcomes(made), made.option("eval_time").values[:, None]
    cases = (time <= times) & (status == _cause(made))
    return np.asarray(~cases.any(axis=1) | ~(~cases & ((time > times) | (status > 0))).any(axis=1))


def _with_na(made: Case, ask: Ask) -> Outcome:
    if (table := ask(made).value) is None:
        return REFUSAL
    estimates = Num(np.where(_one_sided(made), NA, table.columns[".estimate"].values))
    return Outcome(Frame({**table.columns, ".estimate": estimates}), warned=True)


def _lone_events(made: Case) -> list[int]:
    """The rows of those who have the only event of their stratum."""
    site, events = _option_values(made, "strata"), _kept(made) & (_values(made, "status") > 0)
    return [int(row) for row in np.flatnonzero(events) if np.count_nonzero(site[events] == site[row]) == 1]


def _with_events_halved(made: Case, ask: Ask) -> Outcome:
    """Two rows at half the weight are the same event, and R weighs them."""
    lone, weights = _lone_events(made), _option_values(made, "case_weights").copy()
    weights[lone] /= 2
    rows, columns = np.append(np.arange(len(weights)), lone), {**made.args[0].columns, "w": Num(weights)}
    halved = made.with_args(Frame({name: take(x, rows) for name, x in columns.items()}), *made.args[1:])
    return replace(ask(halved.with_options(case_weights=Column("w"))), warned=True)


def _tied_times(made: Case) -> Floats:
    """With each the least of those that only rounding tells from it."""
    time = _values(made, "time")
    return np.asarray(
        np.where((abs(time[:, None] - time) < 1e-9) & _kept(made), time, np.inf).min(axis=1, initial=np.inf)
    )


def _loses_stratum(made: Case) -> bool:
    site = _option_values(made, "strata")
    return bool(set(site[site == site]) - set(site[_kept(made)]))


def _on_kept_rows(made: Case, ask: Ask) -> Outcome:
    return ask(_on_rows(made, _kept(made)))


def _pairs(made: Case) -> np.ndarray:
    """`[event, other]`: the comparable pairs."""
    time, status, site = _tied_times(made), _values(made, "status"), _option_values(made, "strata")
    outlasts = (time[:, None] < time) | ((time[:, None] == time) & (status == 0))
    counts = _kept(made) & (status > 0) & (time <= made.option("tau", np.inf))
    return np.asarray(outlasts & (site[:, None] == site) & counts[:, None] & _kept(made))


def _weighs_lone_event(made: Case) -> bool:
    time, site, paired = (
        _tied_times(made),
        _option_values(made, "strata"),
        np.asarray(_pairs(made).any(axis=1)),
    )
    censored = _kept(made) & (_values(made, "status") == 0)
    late = (
        paired[row] and (censored & (site == site[row]) & (time < time[row])).any()
        for row in _lone_events(made)
    )
    return len(set(site[paired])) > 1 and any(late)


def _uno_na(made: Case, ask: Ask) -> Outcome:
    labels = {".metric": Text(_UNO), ".estimator": Text(("standard",))}
    return Outcome(Frame({**labels, ".estimate": num(NA)}), warned=True)


def _curve_example(time: list[int], status: list[int], risk: list[float], eval_time: float) -> Case:
    frame = Frame({"time": num(time), "status": num(status), "risk": num(risk)})
    return case(
        SURVIVAL, "calibration_curve", frame, TRUTH, Column("risk"), eval_time=num(eval_time), cause=1, bins=2
    )


def _bins(made: Case) -> Iterator[tuple[bool, float | None, float]]:
    """For each that has rows: whether its follow-up ends early, its risk if 0 or 1, and how many fates are known."""
    (time, status), horizon, count = _outcomes(made), made.option("eval_time").values[0], made.option("bins")
    weights = _option_values(made, "case_weights")[_kept(made)]
    bins: np.ndarray = (np.arange(1, count) / count).searchsorted(_risks(made)[0, _kept(made)])
    for own in (bins == at for at in np.unique(bins)):
        cases, seen = (
            own & (time <= horizon) & (status == _cause(made)),
            own & ((status > 0) | (time >= horizon)),
        )
        last = own & (time == time[own].max())
        everyone = cases[last].all() and cases[own & (status > 0)].all()
        squares = weights[seen] ** (1 if made.option("weights_are") == "frequency" else 2)
        known = weights[seen].sum() ** 2 / squares.sum() if seen.any() else 0
        yield not seen[last].all(), 1 if everyone else None if cases.any() else 0, known


def _with_bins_repaired(made: Case, ask: Ask) -> Outcome:
    columns, names = ask(made).value.columns, (".observed", ".lower", ".upper")
    cells, warned = np.array([columns[name].values for name in names]), False
    square = NormalDist().inv_cdf((1 - made.option("level", 0.95)) / 2) ** 2
    for row, (ends_early, extreme, known) in enumerate(_bins(made)):
        if ends_early:
            cells[:, row], warned = NA, True
        elif extreme is not None:
            width = square / (known + square)
            cells[:, row] = (1, 1 - width, 1) if extreme else (0, 0, width)
    return Outcome(Frame({**columns, **dict(zip(names, map(Num, cells), strict=True))}), warned)


ENTRIES = [
    Entry(
        "risk-impossible-input",
        _SCORE,
        _ALL,
        "`brier_risk` and its kin, a negative time, or a status that is not a whole number from 0 up",
        "a number",
        "refused",
        _example("brier_risk", _RISK, time=[-1, 2, 3, 4, 5], eval_time=num(3), cause=1),
        _is_impossible,
        refuse,
        notice="refused",
    ),
    Entry(
        "risk-which-cause",
        _SCORE,
        _ALL,
        "`brier_risk` and its kin, a status above 1 and no `cause`",
        "scores a cause of its own choosing",
        "refused",
        _example("brier_risk", _RISK, eval_time=num(3)),
        lambda made: made.option("cause") is None and (_values(made, "status") > 1).any(),
        refuse,
        notice="refused",
    ),
    Entry(
        "risk-not-a-probability",
        _SCORE,
        _ABSOLUTE,
        "`brier_risk` or `ipa_risk`, a risk outside 0 to 1",
        "a number, with a warning",
        "refused",
        _example("brier_risk", [8, 3, 4, 3, 1], eval_time=num(3), cause=1),
        _is_no_probability,
        refuse,
        notice="refused",
    ),
    Entry(
        "risk-one-column",
        _SCORE,
        _ABSOLUTE,
        "`brier_risk` or `ipa_risk`, one column for several times",
        "takes it as the risk at each",
        "refused: an absolute risk is for one time",
        _example("brier_risk", _RISK, eval_time=num([2, 4]), cause=1),
        lambda made: len(_risks(made)) < len(made.option("eval_time").values),
        refuse,
        notice="refused",
    ),
    Entry(
        "risk-falling",
        _SCORE,
        _ALL,
        "`brier_risk` and its kin, probabilities that fall over time, as survival does",
        "scores them as risks",
        "refused",
        _example("roc_auc_risk", _RISK, [0.4, 0.2, 0.3, 0.1, 0], eval_time=num([2, 4]), cause=1),
        _falls,
        refuse,
        notice="refused",
    ),
    Entry(
        "risk-missing-rows",
        _SCORE,
        _ALL,
        "`brier_risk` and its kin, a missing value",
        "an error",
        "the row is left out, unless `na_rm` is false",
        _example("brier_risk", [0.8, 0.3, NA, 0.3, 0.1], eval_time=num(3), cause=1),
        lambda made: (~_kept(made) & (_option_values(made, "case_weights") != 0)).any(),
        _on_kept_rows,
    ),
    Entry(
        "risk-past-follow-up",
        _SCORE,
        _ALL,
        "`brier_risk` and its kin, a time after the last observed one, or at it if someone is censored there",
        "drops a later time; at the last, a score that leaves out everyone still free of events",
        "refused",
        _example("brier_risk", _RISK, eval_time=num(5), cause=1),
        _is_past,
        refuse,
        notice="refused",
    ),
    Entry(
        "risk-one-sided",
        _SCORE,
        ("ipa_risk", "roc_auc_risk"),
        "`ipa_risk` or `roc_auc_risk`, a time by which nobody has had the cause, or everybody",
        "NaN, -Inf or rounding noise, in silence",
        "NA, with a warning",
        _example("ipa_risk", _RISK, eval_time=num(0.5), cause=1),
        lambda made: _one_sided(made).any(),
        _with_na,
    ),
    Entry(
        "uno-impossible-input",
        _SURVIVAL,
        _UNO,
        "`uno_concordance`, a negative time, or a status that is not a whole number from 0 up",
        "a number, with a warning for a status",
        "refused",
        _uno_example(time=[-1, 2, 3, 4, 5]),
        _is_impossible,
        refuse,
        notice="refused",
    ),
    Entry(
        "uno-no-pair",
        _SURVIVAL,
        _UNO,
        "`uno_concordance`, no comparable pair",
        "NaN in silence, or an error",
        "NA, with a warning",
        _uno_example(tau=0.5),
        lambda made: not _pairs(made).any(),
        _uno_na,
    ),
    Entry(
        "uno-emptied-stratum",
        _SURVIVAL,
        _UNO,
        "`uno_concordance`, a stratum whose every row has a missing value",
        "an error, if two or more others are left",
        "the concordance of the others",
        _uno_example([1, 2, 1, 2, 3], [1, 0, 1, 1, 0], [2, 1, 1, 2, NA], site=[1, 1, 2, 2, 3]),
        _loses_stratum,
        _on_kept_rows,
    ),
    Entry(
        "uno-lone-event",
        _SURVIVAL,
        _UNO,
        "`uno_concordance`, a stratum with one event",
        "its pairs weigh 1, as in Harrell's concordance",
        "they weigh 1/G², like all others, with a warning",
        _uno_example([1, 2, 3, 1, 2, 3], [0, 1, 0, 1, 1, 0], [3, 2, 1, 1, 2, 3], site=[1, 1, 1, 2, 2, 2]),
        _weighs_lone_event,
        _with_events_halved,
    ),
    Entry(
        "calibration-of-risks-refused",
        _SURVIVAL,
        ("calibration_curve",),
        "`calibration_curve` of risks, an impossible outcome, a cause that does not occur, or a time past follow-up",
        "a curve",
        "refused, as by `brier_risk`",
        _curve_example(_TIME, _STATUS, _RISK, 9),
        lambda made: _is_impossible(made) or _cause(made) not in _outcomes(made)[1] or _is_past(made),
        refuse,
        notice="refused",
    ),
    Entry(
        "calibration-of-risks-bins",
        _SURVIVAL,
        ("calibration_curve",),
        "`calibration_curve` of risks, a bin whose risk is 0 or 1, or whose follow-up ends before the time",
        "limits of no width; the last estimate, carried forward",
        "Wilson's limits for the subjects whose fate is known; NA, with a warning",
        _curve_example(_TIME, _STATUS, [0.8, 0.7, 0.4, 0.3, 0.1], 3),
        lambda made: any(ends_early or extreme is not None for ends_early, extreme, _ in _bins(made)),
        _with_bins_repaired,
        shown=(".observed", ".lower", ".upper"),
    ),
]
