"""yardstick: metric sets, fairness and empty frames."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.exports import options_of
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.requests import BOTH, CURVES, KIND, members
from parity.values import (
    NA,
    Call,
    Column,
    Factor,
    Frame,
    Function,
    Num,
    Text,
    factor,
    is_na_real,
    length,
    missing,
    num,
    take,
)

_AS_ROC_AUC = {"roc_aunp": "macro_weighted", "roc_aunu": "macro"}
_TRUTH, _ESTIMATE = Column("obs"), Column("pred")
_THREE = Frame(
    {
        "obs": factor("aabbc", "abc"),
        "pred": factor("abbcc", "abc"),
        "sex": factor("fffmm", "fm"),
        "a": num([0.6, 0.2, 0.3, 0.1, 0.3]),
        "b": num([0.3, 0.5, 0.4, 0.2, 0.3]),
        "c": num([0.1, 0.3, 0.3, 0.7, 0.4]),
    }
)
_NO_ROWS = take(_THREE, [])


def _options_beyond_a_set(made: Case) -> dict[str, Any]:
    shared = ("estimate", "estimator", "na_rm", "event_level", "case_weights", "by")
    return {name: x for name, x in made.call.options.items() if name not in shared}


def _changes_a_default(made: Case) -> bool:
    defaults = {"beta": 1, "weighting": "none"}
    return any(x != defaults.get(name) for name, x in _options_beyond_a_set(made).items())


def _with_members(made: Case, change: Any) -> Case:
    made_by: Any = made.call.function
    return made.with_function(replace(made_by, args=tuple(map(change, made_by.args))))


def _options_as_tweaks(made: Case, ask: Ask) -> Outcome:
    extra = _options_beyond_a_set(made)

    def tweak(member: Any) -> Any:
        own = options_of(member.name) if isinstance(member, Function) else ()
        presets = {name: x for name, x in extra.items() if name in own}
        return Call("metric_tweak", (member.name, member), presets) if presets else member

    return ask(_with_members(made, tweak).with_options(**dict.fromkeys(extra)))


def _aun_as_roc_auc(made: Case, ask: Ask) -> Outcome:
    def swap(member: Any) -> Any:
        if not (isinstance(member, Function) and member.name in _AS_ROC_AUC):
            return member
        return Call(
            "metric_tweak", (member.name, Function("roc_auc")), {"estimator": _AS_ROC_AUC[member.name]}
        )

    answer = ask(_with_members(made, swap))
    if answer.stopped or ".estimator" not in answer.value.columns:
        return answer
    # On its own, roc_aunp calls its estimator "macro".
    rows = zip(answer.value.columns[".metric"].values, answer.value.columns[".estimator"].values, strict=True)
    labels = Text(tuple("macro" if name in _AS_ROC_AUC else label for name, label in rows))
    return replace(answer, value=Frame({**answer.value.columns, ".estimator": labels}))


def _averaged_prevalence(made: Case) -> bool:
    if not any(member.name == "demographic_parity" for member in members(made)):
        return False
    levels = made.args[0].columns[made.args[1].name].levels
    return made.option("estimator", "binary" if len(levels) == 2 else "macro") in ("macro", "micro")


def _no_rows(made: Case) -> bool:
    return isinstance(made.args[0], Frame) and length(made.args[0]) == 0


def _no_groups_to_label(made: Case) -> bool:
    made_by = made.call.function
    calls = (made_by, *made_by.args) if isinstance(made_by, Call) else ()
    tweaked = any(isinstance(x, Call) and x.function == "metric_tweak" for x in calls)
    swapped = any(isinstance(x, Function) and x.name in _AS_ROC_AUC for x in calls)
    return _no_rows(made) and bool(made.option("by")) and (tweaked or swapped or made.function in CURVES)


def _keys_only(made: Case, ask: Ask) -> Outcome:
    return Outcome(Frame({name: made.args[0].columns[name] for name in made.option("by").values}))


def _empty_with_several_columns(made: Case) -> bool:
    several = len(made.args) > (4 if made.function == "metrics" else 3)
    return _no_rows(made) and several and not made.option("by")


def _with_a_row_to_drop(made: Case, ask: Ask) -> Outcome:
    def one_missing(x: Any) -> Any:
        return replace(x, codes=np.array([-1])) if isinstance(x, Factor) else num(NA)

    frame = Frame({name: one_missing(x) for name, x in made.args[0].columns.items()})
    return ask(made.with_args(frame, *made.args[1:]).with_options(na_rm=None))


def _has_nan_key(made: Case) -> bool:
    keys = [made.args[0].columns[name] for name in made.option("by", Text(())).values]
    return any(isinstance(key, Num) and (missing(key) & ~is_na_real(key.values)).any() for key in keys)


def _nan_keys_as_na(made: Case, ask: Ask) -> Outcome:
    columns = dict(made.args[0].columns)
    for name in made.option("by").values:
        if isinstance(key := columns[name], Num):
            columns[name] = Num(np.where(missing(key), NA, key.values))
    return ask(made.with_args(Frame(columns), *made.args[1:]))


def _column_read_two_ways(made: Case) -> bool:
    scoring = [member for member in members(made) if KIND.get(member.name) == "prob"]
    events = {member.presets.get("event_level", made.option("event_level", "first")) for member in scoring}
    return len(made.args) == 3 and len(events) > 1


ENTRIES = [
    Entry(
        name="nan-group",
        versions=BOTH,
        functions=(*KIND, *CURVES, "metric_set", "metrics"),
        when="NaN in a grouping column",
        r_gives="a group of its own, before that of NA",
        we_give="one group for NaN and NA, as NaN is how pandas says missing",
        notice="convention",
        example=case(
            YARDSTICK,
            "accuracy",
            Frame({**_THREE.columns, "dose": num([1, 1, np.nan, NA, NA])}),
            _TRUTH,
            _ESTIMATE,
            by=Text(("dose",)),
        ),
        applies=_has_nan_key,
        expect=_nan_keys_as_na,
        shown=("dose", ".estimate"),
    ),
    Entry(
        name="column-read-two-ways",
        versions=BOTH,
        functions=("metric_set",),
        when="a set whose members take one column of probabilities for different classes",
        r_gives="one of them scores the wrong class",
        we_give="refused",
        notice="refused",
        example=case(
            YARDSTICK,
            Call(
                "metric_set",
                (
                    Function("roc_auc"),
                    Call("metric_tweak", ("other", Function("roc_auc")), {"event_level": "second"}),
                ),
            ),
            Frame({"obs": factor("aabb"), "p": num([0.9, 0.4, 0.4, 0.1])}),
            _TRUTH,
            Column("p"),
        ),
        applies=_column_read_two_ways,
        expect=refuse,
        shown=(".estimate",),
    ),
    Entry(
        name="no-groups",
        versions=BOTH,
        functions=(*CURVES, "metric_tweak", "metric_set"),
        when="grouped data with no rows, for a curve or a tweaked metric",
        r_gives="an error, or a stray `.metric` column",
        we_give="the key columns with no rows, as from any other metric",
        notice="R stops",
        example=case(YARDSTICK, "pr_curve", _NO_ROWS, _TRUTH, *map(Column, "abc"), by=Text(("sex",))),
        applies=_no_groups_to_label,
        expect=_keys_only,
    ),
    Entry(
        name="empty-frame",
        versions=BOTH,
        functions=(*(name for name in KIND if "prob" in KIND[name]), *CURVES, "metric_set", "metrics"),
        when="a frame with no rows and several probability columns",
        r_gives="an error that calls the columns not numeric",
        we_give="the result for a frame whose rows are all missing",
        notice="R stops",
        example=case(YARDSTICK, "mn_log_loss", _NO_ROWS, _TRUTH, *map(Column, "abc")),
        applies=_empty_with_several_columns,
        expect=_with_a_row_to_drop,
        shown=(".estimate",),
    ),
    Entry(
        name="set-option",
        versions=BOTH,
        functions=("metric_set",),
        when="a member's own option, such as `beta`, passed to a set of class metrics",
        r_gives="ignored",
        we_give="applied to the members that have it",
        notice="warns",
        example=case(
            YARDSTICK, Call("metric_set", (Function("f_meas"),)), _THREE, _TRUTH, estimate=_ESTIMATE, beta=2
        ),
        applies=lambda made: made.option("estimate") and _options_beyond_a_set(made),
        expect=_options_as_tweaks,
        may_warn=_changes_a_default,
        shown=(".estimate",),
    ),
    Entry(
        name="aun-in-a-set",
        versions=BOTH,
        functions=("metric_set",),
        when="`roc_aunp` or `roc_aunu` in a metric set",
        r_gives="an error",
        we_give="their usual value",
        notice="R stops",
        example=case(
            YARDSTICK, Call("metric_set", (Function("roc_aunu"),)), _THREE, _TRUTH, *map(Column, "abc")
        ),
        applies=lambda made: any(member.name in _AS_ROC_AUC for member in members(made)),
        expect=_aun_as_roc_auc,
        shown=(".estimate",),
    ),
    Entry(
        name="multiclass-demographic-parity",
        versions=BOTH,
        functions=("demographic_parity", "metric_set"),
        when="`demographic_parity` under the macro or micro average",
        r_gives="always 0, as the classes' shares of the predictions always average 1/K",
        we_give="refused",
        notice="refused",
        example=case(
            YARDSTICK, Call("demographic_parity", (Column("sex"),)), _THREE, _TRUTH, estimate=_ESTIMATE
        ),
        applies=_averaged_prevalence,
        expect=refuse,
        shown=(".estimate",),
    ),
]
