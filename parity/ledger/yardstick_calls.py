"""yardstick: options that it ignores or trips over."""

from dataclasses import replace

from parity.case import YARDSTICK, Case, Outcome, case
from parity.exports import options_of
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.refusals import AABB, SCORES
from parity.ledger.requests import BOTH, KIND, ONLY_OLD, members, scored, vector_forms
from parity.values import (
    Factor,
    Frame,
    Matrix,
    Num,
    Seq,
    Text,
    factor,
    length,
    matrix,
)

_BRACED = ("a", "b", "{c}")


def _unknown_option(made: Case) -> bool:
    return bool(set(made.call.options) - options_of(made.function) - {"case_weights"})


def _unchecked_event_level(made: Case) -> bool:
    many = len(getattr(made.args[0], "levels", ())) > 2
    return many and made.option("event_level", "first") not in ("first", "second")


def _has_invalid_option(made: Case) -> bool:
    lag, scale = made.option("m", 1), made.option("mae_train") or 0
    unknown = made.option("weighting", "none") not in ("none", "linear", "quadratic")
    return bool(unknown or lag < 0 or lag % 1 or scale < 0)


def _second_level(made: Case) -> bool:
    return bool(made.option("event_level") == "second" and len(made.args[0].levels) == 2)


def _as_first_level(made: Case, ask: Ask) -> Outcome:
    truth = made.args[0]
    flipped = replace(truth, codes=(truth.codes == 0) - 1 * (truth.codes < 0), levels=truth.levels[::-1])
    return ask(made.with_args(flipped, made.args[1]).with_options(event_level=None))


def _out_of_range(made: Case) -> bool:
    prevalence = made.option("prevalence", 0)
    return isinstance(prevalence, Num) or not 0 <= prevalence <= 1 or made.option("beta", 0) < 0


def _bad_option_for_a_table(made: Case) -> bool:
    table = made.args[0]
    if isinstance(table, Frame):
        return False
    classes = (
        length(table) if isinstance(table, Matrix) else len(table.args[0].columns[table.args[1].name].levels)
    )
    calls = [made.with_options(**member.presets) for member in members(made)]
    return any((x.option("estimator") == "binary" and classes > 2) or _out_of_range(x) for x in calls)


def _unordered(made: Case, ask: Ask) -> Outcome:
    return ask(made.with_args(replace(made.args[0], ordered=False), made.args[1]))


def _without_braces(made: Case, ask: Ask) -> Outcome:
    def plain(x: Factor) -> Factor:
        return replace(x, levels=tuple(level.replace("{", "(").replace("}", ")") for level in x.levels))

    return ask(made.with_args(*map(plain, made.args)))


def _as_factors(made: Case, ask: Ask) -> Outcome:
    both = Text(made.args[0].values + made.args[1].values)
    levels = ask.r(case(YARDSTICK, "base::factor", both)).value.levels
    levels += ("unused", "unused too", "unused as well")[len(levels) :] if len(levels) < 2 else ()
    return ask(made.with_args(*(factor(x.values, levels) for x in made.args)))


def _plain_labels(made: Case) -> bool:
    """Whether they are text, in a call that leaves neither the event nor their order to a guess."""
    if not all(isinstance(x, Text) for x in made.args) or made.option("weighting", "none") != "none":
        return False
    if "event_level" not in options_of(made.function):
        return True
    return bool(made.option("event_level")) and len({*made.args[0].values, *made.args[1].values} - {None}) > 1


ENTRIES = [
    Entry(
        name="misspelt-option",
        versions=BOTH,
        functions=vector_forms("class", "prob", "ordered_prob", "numeric"),
        when="an option that is misspelt, or that the metric does not have",
        r_gives="ignored",
        we_give="a `TypeError`",
        notice="refused",
        example=case(YARDSTICK, "sens_vec", AABB, factor("abbb"), event_lvl="second"),
        applies=_unknown_option,
        expect=lambda made, ask: Outcome(raised="TypeError"),
    ),
    Entry(
        name="defunct-options",
        versions=BOTH,
        functions=(
            "roc_curve",
            "metrics",
            *(f"roc_{x}{form}" for x in ("auc", "aunp", "aunu") for form in ("", "_vec")),
        ),
        when="`options`, which R once passed on to pROC",
        r_gives="ignored if empty; otherwise an error in 1.4.0",
        we_give="a `TypeError`",
        notice="refused",
        example=case(YARDSTICK, "roc_auc_vec", AABB, SCORES, options=Seq(())),
        applies=lambda made: "options" in made.call.options,
        expect=lambda made, ask: Outcome(raised="TypeError"),
    ),
    Entry(
        name="plain-labels",
        versions=BOTH,
        functions=vector_forms("class"),
        when="labels that are not factors, where the result depends on no guess at the event or the order",
        r_gives="an error",
        we_give="their levels are the sorted labels of both inputs",
        notice="R stops",
        example=case(YARDSTICK, "accuracy_vec", Text(("a", "b")), Text(("a", "c"))),
        applies=_plain_labels,
        expect=_as_factors,
    ),
    Entry(
        name="unchecked-event-level",
        versions=BOTH,
        functions=vector_forms("class", "prob"),
        when="a misspelt `event_level`, with more than two classes",
        r_gives="ignored",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, "sens_vec", factor("abc", "abc"), factor("abb", "abc"), event_level="frist"),
        applies=_unchecked_event_level,
        expect=refuse,
    ),
    Entry(
        name="unchecked-estimator",
        versions=BOTH,
        functions=("average_precision_vec", "gain_capture_vec"),
        when='`estimator = "micro"`, which these lack, with a missing value and `na_rm = FALSE`',
        r_gives="NA",
        we_give="refused, as with complete data",
        notice="refused",
        example=case(
            YARDSTICK,
            "average_precision_vec",
            factor("a?"),
            matrix([[1, 0], [0, 1]]),
            estimator="micro",
            na_rm=False,
        ),
        applies=lambda made: made.option("estimator") == "micro" and not scored(made),
        expect=refuse,
    ),
    Entry(
        name="unchecked-option",
        versions=BOTH,
        functions=("kap_vec", "mase_vec"),
        when="an invalid `weighting`, `m` or `mae_train`, with a missing value and `na_rm = FALSE`",
        r_gives="NA",
        we_give="refused, as with complete data",
        notice="refused",
        example=case(YARDSTICK, "kap_vec", factor("a?"), factor("ab"), weighting="cubic", na_rm=False),
        applies=lambda made: _has_invalid_option(made) and not scored(made),
        expect=refuse,
    ),
    Entry(
        name="ordered-second-level",
        versions=BOTH,
        functions=("mn_log_loss_vec", "brier_class_vec"),
        when='an ordered truth with `event_level = "second"`',
        r_gives="an error",
        we_give="the value for an unordered truth",
        notice="R stops",
        example=case(
            YARDSTICK, "mn_log_loss_vec", factor("bbaa", ordered=True), SCORES, event_level="second"
        ),
        applies=lambda made: _second_level(made) and made.args[0].ordered,
        expect=_unordered,
    ),
    Entry(
        name="ordered-cost",
        versions=BOTH,
        functions=("classification_cost_vec",),
        when="an ordered truth",
        r_gives="an error",
        we_give="the value for an unordered truth",
        notice="R stops",
        example=case(YARDSTICK, "classification_cost_vec", factor("aabb", ordered=True), SCORES),
        applies=lambda made: made.args[0].ordered,
        expect=_unordered,
    ),
    Entry(
        name="table-options",
        versions=BOTH,
        functions=(
            *(name for name in KIND if KIND[name] == "class"),
            "base::summary",
            "metric_set",
            "metric_tweak",
        ),
        when='a table with a negative `beta`, a `prevalence` above 1, or `"binary"` for three classes',
        r_gives="a number, though 1.4.0 stops when given vectors",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, "f_meas", matrix([[2, 1], [1, 3]]), beta=-1),
        applies=_bad_option_for_a_table,
        expect=refuse,
        shown=(".estimate",),
    ),
    Entry(
        name="braces-in-labels",
        versions=BOTH,
        functions=vector_forms("class"),
        when="a warning that names a class with braces in its label",
        r_gives="the text in braces is run as R code, which usually stops",
        we_give="the label is text",
        notice="R stops",
        example=case(YARDSTICK, "sens_vec", factor("aabb", _BRACED), factor("abbb", _BRACED)),
        applies=lambda made: any("{" in level for level in getattr(made.args[0], "levels", ())),
        expect=_without_braces,
    ),
    Entry(
        name="brier-event-level",
        versions=ONLY_OLD,
        functions=("brier_class_vec",),
        when='`event_level = "second"`',
        r_gives="ignored",
        we_give="obeyed, as in 1.4.0",
        notice="version gap",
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
        notice="refused",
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
        notice="refused",
        example=case(YARDSTICK, "accuracy_vec", AABB, factor("abbb"), na_rm=1),
        applies=lambda made: not isinstance(made.option("na_rm", True), bool),
        expect=refuse,
    ),
]
