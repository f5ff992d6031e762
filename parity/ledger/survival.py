"""yardstick: survival metrics, and what the weighted interval score shares with them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parity.case import REFUSAL, YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.requests import BOTH, ONLY_NEW
from parity.ledger.survival_calls import CURVE, RANKS, data_of, matrices, split_survival, tables
from parity.values import NA, Column, Frame, Num, Seq, Surv, Text, length, num, take

_BRIER = ("brier_survival_vec", "brier_survival_integrated_vec")
_DYNAMIC = (*_BRIER, "roc_auc_survival_vec", CURVE)
_SURVIVAL = (*_DYNAMIC, "concordance_survival_vec", "royston_survival_vec")

OUTCOMES = Surv(np.array([1.0, 2, 3, 5]), np.array([1.0, 0, 1, 0]))
RISK = num([0.7, 0.4, 0.9, 0.1])


def _at(times: object, survival: object, weight: float = 1.0) -> Seq:
    """Tables for the four `OUTCOMES`."""
    each, chances = (np.reshape(np.broadcast_to(np.array(x, float), 4), (4, 1)) for x in (times, survival))
    return tables(each, chances, np.full((4, 1), weight))


_SURVIVING = [0.3, 0.8, 0.6, 0.9]


def _bad_outcome(made: Case) -> bool:
    truth = data_of(made)[0]
    return bool((truth.time < 0).any()) or not set(truth.event[~np.isnan(truth.event)]) <= {0, 1}


def _bad_predictions(made: Case) -> bool:
    _, survival, weights = matrices(data_of(made)[1])
    return bool(((survival < 0) | (survival > 1) | (weights < 0)).any())


def _all_rise(made: Case) -> bool:
    times, survival, _ = matrices(data_of(made)[1])
    change = survival[:, times[0].argmax()] - survival[:, times[0].argmin()] if times.size else np.zeros(0)
    return bool((change > 1e-6).any() and not (change < 0).any())


def _times_differ(made: Case) -> bool:
    """The rule is on all rows, so a grouped call is not taken one group at a time."""
    pieces = split_survival(made)
    parts = [part for part in (pieces.parts if pieces else [made]) if part.function in _DYNAMIC]
    times = [own for part in parts for own in matrices(data_of(part)[1])[0]]
    return not all(np.array_equal(own, times[0]) for own in times)


def complete_rows(made: Case) -> NDArray[np.bool_]:
    truth, _, weights = data_of(made)
    return np.asarray(~np.isnan(truth.time + truth.event + weights))


def _lacks_a_prediction(made: Case) -> bool:
    survival = matrices(data_of(made)[1])[1]
    return bool(np.isnan(survival[complete_rows(made) & (data_of(made)[2] > 0)]).any())


def _dropped_at_its_time(made: Case, ask: Ask) -> Outcome:
    """R's score at each time, with no weight on the subjects that lack a prediction there."""
    if (whole := ask.r(made)).stopped or not (made.option("na_rm", True) or complete_rows(made).all()):
        return whole
    _, predictions, weights = data_of(made)
    times, survival, _ = matrices(predictions)
    scores, by_time = [], made.with_function("brier_survival_vec")
    for rank, absent in enumerate(np.isnan(survival[:, times[0].argsort()]).T):
        table = ask.r(by_time.with_options(case_weights=Num(weights * ~absent))).value
        kept = made.option("na_rm", True) or not (absent & (weights > 0)).any()
        scores.append(table.columns[".estimate"].values[rank] if kept else NA)
    if made.function == "brier_survival_vec":
        return Outcome(Frame({**whole.value.columns, ".estimate": num(scores)}))
    return Outcome(num(np.trapezoid(scores, np.sort(times[0])) / times.max()))


def _one_sided(made: Case) -> NDArray[np.bool_]:
    """For each time in ascending order, whether the cases or the controls weigh nothing."""
    truth, predictions, case_weights = data_of(made)
    if length(truth) == 0:
        return np.zeros(0, bool)
    times, survival, weights = matrices(predictions)
    counts = complete_rows(made)[:, None] & ~np.isnan(survival) & (weights * case_weights[:, None] > 0)
    control = truth.time[:, None] > times
    event = ~control & (truth.event == 1)[:, None]
    return np.asarray(~((counts & control).any(axis=0) & (counts & event).any(axis=0))[times[0].argsort()])


def _undefined_there(made: Case, ask: Ask) -> Outcome:
    weights = data_of(made)[2]
    if not weights[complete_rows(made)].any():  # R stops then, so take the table from equal weights
        answer = ask.r(made.with_options(case_weights=Num(weights * 0 + 1)))
    else:
        answer = ask.r(made)
    if answer.stopped:
        return answer
    areas = np.where(_one_sided(made), NA, answer.value.columns[".estimate"].values)
    return Outcome(Frame({**answer.value.columns, ".estimate": Num(areas)}), warned=True)


def _thresholds_ascending(made: Case, ask: Ask) -> Outcome:
    if (answer := ask.r(made)).stopped:
        return answer
    if ".threshold" not in answer.value.columns:
        names = (".threshold", "specificity", "sensitivity", ".eval_time")
        return replace(answer, value=Frame({**answer.value.columns, **{name: num([]) for name in names}}))
    thresholds = answer.value.columns[".threshold"].values
    curves = np.split(thresholds, np.flatnonzero(thresholds == np.inf)[1:])
    ascending = Num(np.concatenate([curve[::-1] for curve in curves]))
    return replace(answer, value=Frame({**answer.value.columns, ".threshold": ascending}))


def _group_by_group(made: Case, ask: Ask) -> Outcome:
    pieces = split_survival(made)
    assert pieces
    return pieces.join([ask(part) for part in pieces.parts], ask)


def _some_groups_incomplete(made: Case) -> bool:
    pieces = None if made.option("na_rm", True) else split_survival(made)
    parts = [part for part in (pieces.parts if pieces else ()) if part.function == "brier_survival_vec"]
    return len({bool(complete_rows(part).all()) for part in parts}) == 2


def _no_groups(made: Case) -> bool:
    return bool(made.option("by") and length(made.args[0]) == 0 and split_survival(made))


def _keys_or_refusal(made: Case, ask: Ask) -> Outcome:
    """With no subject's table there are no evaluation times to report on."""
    frame, levels = made.args[0], made.option("quantile_levels")
    unsorted = levels and (np.diff(levels.values) <= 0).any()
    if unsorted or any(isinstance(frame.columns[column.name], Seq) for column in made.args[2:]):
        return REFUSAL
    return Outcome(Frame({name: frame.columns[name] for name in made.option("by").values}))


def _undefined_unless_missing(made: Case, ask: Ask) -> Outcome:
    answer = ask.r(made)
    return answer if answer.stopped or np.isnan(answer.value.values[0]) else Outcome(num(np.nan))


def _without_times_instead(made: Case, ask: Ask) -> Outcome:
    truth, estimate = made.args
    return ask(made.with_args(Surv(truth.event, np.zeros(length(truth))), estimate))


ENTRIES = [
    Entry(
        name="survival-no-groups",
        versions=BOTH,
        functions=(*RANKS, CURVE, "metric_set"),
        when="grouped survival or quantile data with no rows",
        r_gives="the key columns, with stray warnings",
        we_give="the key columns; refused, like ungrouped data, for tables of predictions or unsorted levels",
        notice="convention",
        example=case(
            YARDSTICK,
            "brier_survival",
            take(Frame({"y": OUTCOMES, ".pred": _at(4, _SURVIVING), "fold": Text(tuple("aabb"))}), []),
            Column("y"),
            Column(".pred"),
            by=Text(("fold",)),
        ),
        applies=_no_groups,
        expect=_keys_or_refusal,
    ),
    Entry(
        name="impossible-outcomes",
        versions=BOTH,
        functions=_SURVIVAL,
        when="a negative time, or a status that is not one of R's codes",
        r_gives="the time is scored; the status becomes NA",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, "concordance_survival_vec", replace(OUTCOMES, time=OUTCOMES.time - 2), RISK),
        applies=_bad_outcome,
        expect=refuse,
    ),
    Entry(
        name="survival-negative-weights",
        versions=BOTH,
        functions=(*_SURVIVAL, "weighted_interval_score_vec"),
        when="a negative case weight",
        r_gives="used as it is",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, _BRIER[0], OUTCOMES, _at(4, _SURVIVING), case_weights=num([1, -1, 1, 1])),
        applies=lambda made: (data_of(made)[2] < 0).any(),
        expect=refuse,
    ),
    Entry(
        name="impossible-survival",
        versions=BOTH,
        functions=_DYNAMIC,
        when="a survival probability outside [0, 1], or a negative censoring weight",
        r_gives="scored as it is",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, _BRIER[0], OUTCOMES, _at(4, [30, 80, 60, 90])),
        applies=_bad_predictions,
        expect=refuse,
    ),
    Entry(
        name="rising-survival",
        versions=BOTH,
        functions=_DYNAMIC,
        when="survival curves of which some rise and none falls, as risks do",
        r_gives="scored as they are",
        we_give="refused",
        notice="refused",
        example=case(
            YARDSTICK,
            _BRIER[1],
            OUTCOMES,
            tables(np.tile([2.0, 4], (4, 1)), np.outer(_SURVIVING, [0.5, 1]), np.ones((4, 2))),
        ),
        applies=_all_rise,
        expect=refuse,
        last_resort=True,  # entries see one group at a time, but the rule is on all rows
    ),
    Entry(
        name="evaluation-times-differ",
        versions=ONLY_NEW,
        functions=(*_DYNAMIC, *(name for name, rank in RANKS.items() if rank == 0), "metric_set"),
        when="subjects with different `.eval_time`, even in different groups",
        r_gives="a wrong number, if they share a group",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, _BRIER[0], OUTCOMES, _at([4, 4, 4, 2], _SURVIVING)),
        applies=_times_differ,
        expect=refuse,
    ),
    Entry(
        name="no-status",
        versions=BOTH,
        functions=set(_SURVIVAL) - {CURVE},
        when="every status is missing",
        r_gives="a stray warning from `Surv()`",
        we_give="the same value without it",
        notice="convention",
        example=case(
            YARDSTICK, "concordance_survival_vec", replace(OUTCOMES, event=np.full(4, NA)), RISK, na_rm=False
        ),
        applies=lambda made: length(made.args[0]) and np.isnan(made.args[0].event).all(),
        expect=_without_times_instead,
    ),
    Entry(
        name="brier-survival-missing-prediction",
        versions=BOTH,
        functions=_BRIER,
        when="a missing survival probability",
        r_gives="scored as no error",
        we_give="follows `na_rm`, at that time only",
        notice="warns",
        example=case(YARDSTICK, _BRIER[0], OUTCOMES, _at(4, [NA, 0.8, 0.6, 0.9])),
        applies=_lacks_a_prediction,
        expect=_dropped_at_its_time,
    ),
    Entry(
        name="brier-survival-incomplete-group",
        versions=BOTH,
        functions=("brier_survival", "metric_set"),
        when="`na_rm = FALSE`, and a missing outcome or weight in some groups only",
        r_gives="an error",
        we_give="NA at each time in those groups",
        notice="R stops",
        example=case(
            YARDSTICK,
            "brier_survival",
            Frame(
                {
                    "y": replace(OUTCOMES, time=np.array([NA, 2, 3, 5])),
                    ".pred": _at(4, _SURVIVING),
                    "fold": Text(tuple("aabb")),
                }
            ),
            Column("y"),
            Column(".pred"),
            na_rm=False,
            by=Text(("fold",)),
        ),
        applies=_some_groups_incomplete,
        expect=_group_by_group,
    ),
    Entry(
        name="roc-auc-survival-one-sided",
        versions=BOTH,
        functions=("roc_auc_survival_vec",),
        when="a time with no case or no control",
        r_gives="0.5; an error if every case weight is 0",
        we_give="NA, with a warning",
        notice="no number",
        example=case(YARDSTICK, "roc_auc_survival_vec", OUTCOMES, _at(0.5, _SURVIVING)),
        applies=lambda made: _one_sided(made).any(),
        expect=_undefined_there,
    ),
    Entry(
        name="roc-curve-survival-thresholds",
        versions=BOTH,
        functions=(CURVE,),
        when="any curve",
        r_gives="thresholds listed in reverse of their rates; with no weight at all, a table without their columns",
        we_give="R's order of rates, thresholds ascending",
        notice="warns",
        example=case(
            YARDSTICK,
            CURVE,
            Frame({"y": OUTCOMES, ".pred": _at(4, _SURVIVING)}),
            Column("y"),
            Column(".pred"),
        ),
        applies=lambda made: True,
        expect=_thresholds_ascending,
        shown=(".threshold", "sensitivity"),
    ),
    Entry(
        name="integrated-brier-no-weight",
        versions=BOTH,
        functions=(_BRIER[1],),
        when="every case weight is 0",
        r_gives="0, a perfect score",
        we_give="NaN, as at each time",
        notice="no number",
        example=case(
            YARDSTICK,
            _BRIER[1],
            OUTCOMES,
            tables(np.tile([2.0, 4], (4, 1)), np.full((4, 2), 0.5), np.ones((4, 2))),
            case_weights=num([0] * 4),
        ),
        applies=lambda made: not data_of(made)[2][complete_rows(made)].any(),
        expect=_undefined_unless_missing,
    ),
]
