"""yardstick: options that it ignores or trips over."""

from dataclasses import replace
from typing import Any

from rfmetrics.catalog import METRICS

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.refusals import AABB, SCORES
from parity.ledger.requests import BOTH, ONLY_OLD, members, vector_forms
from parity.values import Call, Column, Factor, Frame, Function, Num, factor, num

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


def _unknown_option(made: Case) -> bool:
    return bool(
        set(made.call.options) - {*METRICS[made.function.removesuffix("_vec")].options, "case_weights"}
    )


def _options_beyond_a_set(made: Case) -> dict[str, Any]:
    shared = ("estimate", "estimator", "na_rm", "event_level", "case_weights", "by")
    return {name: x for name, x in made.call.options.items() if name not in shared}


def _with_members(made: Case, change: Any) -> Case:
    made_by: Any = made.call.function
    return made.with_function(replace(made_by, args=tuple(map(change, made_by.args))))


def _options_as_tweaks(made: Case, ask: Ask) -> Outcome:
    extra = _options_beyond_a_set(made)

    def tweak(member: Any) -> Any:
        own = METRICS[member.name].options if isinstance(member, Function) else {}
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

    return ask(_with_members(made, swap))


def _averaged_prevalence(made: Case) -> bool:
    if not any(member.name == "demographic_parity" for member in members(made)):
        return False
    levels = made.args[0].columns[made.args[1].name].levels
    return made.option("estimator", "binary" if len(levels) == 2 else "macro") in ("macro", "micro")


def _second_level(made: Case) -> bool:
    return bool(made.option("event_level") == "second" and len(made.args[0].levels) == 2)


def _as_first_level(made: Case, ask: Ask) -> Outcome:
    truth = made.args[0]
    flipped = replace(truth, codes=(truth.codes == 0) - 1 * (truth.codes < 0), levels=truth.levels[::-1])
    return ask(made.with_args(flipped, made.args[1]).with_options(event_level=None))


def _out_of_range(made: Case) -> bool:
    prevalence = made.option("prevalence", 0)
    return isinstance(prevalence, Num) or not 0 <= prevalence <= 1 or made.option("beta", 0) < 0


def _without_braces(made: Case, ask: Ask) -> Outcome:
    def plain(x: Factor) -> Factor:
        return replace(x, levels=tuple(level.replace("{", "(").replace("}", ")") for level in x.levels))

    return ask(made.with_args(*map(plain, made.args)))


_BRACED = ("a", "b", "{c}")

ENTRIES = [
    Entry(
        name="misspelt-option",
        versions=BOTH,
        functions=vector_forms("class", "prob", "ordered_prob", "numeric"),
        when="an option that is misspelt, or that the metric does not have",
        r_gives="ignored",
        we_give="a `TypeError`",
        example=case(YARDSTICK, "sens_vec", AABB, factor("abbb"), event_lvl="second"),
        applies=_unknown_option,
        expect=lambda made, ask: Outcome(raised="TypeError"),
    ),
    Entry(
        name="set-option",
        versions=BOTH,
        functions=("metric_set",),
        when="a member's own option, such as `beta`, passed to a set of class metrics",
        r_gives="ignored",
        we_give="applied to the members that have it",
        example=case(
            YARDSTICK, Call("metric_set", (Function("f_meas"),)), _THREE, _TRUTH, estimate=_ESTIMATE, beta=2
        ),
        applies=lambda made: made.option("estimate") and _options_beyond_a_set(made),
        expect=_options_as_tweaks,
        shown=(".estimate",),
    ),
    Entry(
        name="aun-in-a-set",
        versions=BOTH,
        functions=("metric_set",),
        when="`roc_aunp` or `roc_aunu` in a metric set",
        r_gives="an error",
        we_give="their usual value",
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
        example=case(
            YARDSTICK, Call("demographic_parity", (Column("sex"),)), _THREE, _TRUTH, estimate=_ESTIMATE
        ),
        applies=_averaged_prevalence,
        expect=refuse,
        shown=(".estimate",),
    ),
    Entry(
        name="ordered-second-level",
        versions=BOTH,
        functions=("mn_log_loss_vec", "brier_class_vec", "classification_cost_vec"),
        when='an ordered truth with `event_level = "second"`',
        r_gives="an error",
        we_give="the value for an unordered truth",
        example=case(
            YARDSTICK, "mn_log_loss_vec", factor("bbaa", ordered=True), SCORES, event_level="second"
        ),
        applies=lambda made: _second_level(made) and made.args[0].ordered,
        expect=lambda made, ask: ask(made.with_args(replace(made.args[0], ordered=False), made.args[1])),
    ),
    Entry(
        name="braces-in-labels",
        versions=BOTH,
        functions=vector_forms("class"),
        when="a warning that names a class with braces in its label",
        r_gives="the text in braces is run as R code, which usually stops",
        we_give="the label is text",
        example=case(YARDSTICK, "sens_vec", factor("aabb", _BRACED), factor("abbb", _BRACED)),
        applies=lambda made: any("{" in level for level in made.args[0].levels),
        expect=_without_braces,
    ),
    Entry(
        name="brier-event-level",
        versions=ONLY_OLD,
        functions=("brier_class_vec",),
        when='`event_level = "second"`',
        r_gives="ignored",
        we_give="obeyed, as in 1.4.0",
        example=case(YARDSTICK, "brier_class_vec", AABB, SCORES, event_level="second"),
        applies=_second_level,
        expect=_as_first_level,
    ),
    Entry(
        name="option-out-of-range",
        versions=ONLY_OLD,
        functions=("ppv_vec", "npv_vec", "f_meas_vec"),
        when="a `prevalence` outside [0, 1] or with a value per class; a negative `beta`",
        r_gives="a number",
        we_give="refused, as in 1.4.0",
        example=case(YARDSTICK, "ppv_vec", AABB, factor("abab"), prevalence=1.5),
        applies=_out_of_range,
        expect=refuse,
    ),
    Entry(
        name="numeric-flag",
        versions=ONLY_OLD,
        functions=vector_forms("class", "prob", "numeric"),
        when="a number for `na_rm`",
        r_gives="read as TRUE or FALSE",
        we_give="refused, as in 1.4.0",
        example=case(YARDSTICK, "accuracy_vec", AABB, factor("abbb"), na_rm=1),
        applies=lambda made: not isinstance(made.option("na_rm", True), bool),
        expect=refuse,
    ),
]
