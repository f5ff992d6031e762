"""Repairs of keywords and their values."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from rfmetrics.advice.attempt import Attempt, literal, public
from rfmetrics.advice.foreign import KEYWORDS, NEEDLESS
from rfmetrics.rbase.components import bare
from rfmetrics.rbase.conditions import listing

_AVERAGES = {"binary": "binary", "macro": "macro", "micro": "micro", "weighted": "macro_weighted"}
_AUC_AVERAGES = {
    ("ovr", "macro"): "macro",
    ("ovr", "weighted"): "macro_weighted",
    ("ovo", "macro"): "hand_till",
}
_SHARES = {"true": "t / t.sum()", "pred": "t.div(t.sum(axis=1), axis=0)", "all": "t / t.sum().sum()"}


def _members(attempt: Attempt) -> Sequence[Any]:
    return attempt.metrics or [metric for x in attempt.args for metric in getattr(x.value, "metrics", ())]


def accepted(attempt: Attempt) -> list[str]:
    """The keywords of either form, of a set's members, or of the metric that a scorer or a tweak is given."""
    own = attempt.parameters
    names = [name for name, p in own.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if attempt.is_vector_form:
        names += ["data", "by"]
    if "columns" in own:
        names.append("estimate")
    if "options" in own:
        members = _members(attempt)
        names += [name for metric in members for name in (*metric.options, "case_weights")]
        if any(metric.kind.family == "classification" for metric in members):
            names += ["estimator", "event_level"]
    return list(dict.fromkeys(names))


def averages(attempt: Attempt) -> Attempt:
    """scikit-learn's `average` and `multi_class`, as keywords or as values of `estimator`."""
    names, given = {metric.name for metric in _members(attempt)}, attempt.value("estimator")
    if "estimator" not in accepted(attempt):
        return attempt
    if isinstance(given, str) and given in ("weighted", "ovr", "ovo"):
        keyword = "average" if given == "weighted" else "multi_class"
        attempt = attempt.without("estimator").having(**{keyword: literal(given)})
    elif given is not None or not {"average", "multi_class"} & set(attempt.keywords):
        return attempt
    average, pairing = attempt.value("average", "macro"), attempt.value("multi_class", "ovr")
    average, rest = (
        average and str(average).lower().removeprefix("macro_"),
        attempt.without("average", "multi_class"),
    )
    if average is None and pairing == "ovr" and attempt.metrics:
        rest = rest.to(rest.metrics[0].function) if rest.is_vector_form else rest
        each = {"callee": public("rf.per_class")(rest.callee), "name": f"rf.per_class({rest.name})"}
        return rest.because("A value for each class comes from per_class().", **each)
    if "roc_auc" in names:
        ours = _AUC_AVERAGES.get((pairing, average))
    else:
        of_scores = any(metric.kind.takes_columns for metric in _members(attempt))
        ours = None if pairing != "ovr" or (of_scores and average == "micro") else _AVERAGES.get(average)
    if ours is None:
        return rest.stuck("No `estimator` is that average of scikit-learn's: each gives another number.")
    return rest.having(estimator=literal(ours)).because(f"That average is the `estimator` {ours!r}.")


def other_measures(attempt: Attempt) -> Attempt:
    """Keywords by which scikit-learn changes the measure."""
    name = attempt.name.removesuffix("_vec")
    form = attempt.name.removeprefix(name)
    if name in ("ys.mse", "ys.rmse") and isinstance(squared := attempt.value("squared"), bool):
        function = public(("ys.mse" if squared else "ys.rmse") + form)
        return attempt.without("squared").to(function).because("The root has a function of its own.")
    if name in ("ys.roc_auc", "rf.partial_auc") and isinstance(most := attempt.value("max_fpr"), float):
        partial = attempt.without("max_fpr").to(public("rf.partial_auc" + form))
        partial = partial.having(specificity=literal((round(1 - most, 15), 1)), correct=literal(True))
        return partial.because("`max_fpr` is a partial area, with McClish's correction.")
    if name == "ys.kap" and str(attempt.value("weights")) in ("linear", "quadratic"):
        weighted = attempt.without("weights").having(weighting=attempt.keywords["weights"])
        return weighted.because("`weights` is `weighting` here.")
    if name == "ys.conf_mat" and (shares := _SHARES.get(str(attempt.value("normalize")))):
        around = attempt.around if ".table" in attempt.around else "{}.table"
        around = around.replace(".table", f".table.pipe(lambda t: {shares})")
        return attempt.without("normalize").because(
            "Divide the table, whose columns are the truth.", around=around
        )
    return attempt


def renamed(attempt: Attempt) -> Attempt:
    """Another package's keyword, R's spelling, or a slip."""
    known = accepted(attempt)
    spellings = {bare(name): name for name in known}
    for name in [name for name in attempt.keywords if name not in known]:
        close = get_close_matches(bare(name), spellings, 1, 0.85)
        choices = [spellings.get(bare(name)), *KEYWORDS.get(bare(name), ()), *map(spellings.get, close)]
        ours = next((choice for choice in choices if choice in known), None)
        if name in NEEDLESS:
            attempt = attempt.without(name).because(NEEDLESS[name])
        elif ours is None or ours in attempt.keywords:
            if "options" in attempt.parameters:  # those say themselves what they take
                return replace(attempt, exact=False)
            return attempt.stuck(f"{attempt.name}() takes {listing(attempt.parameters, 20)}.")
        else:
            keywords = {ours if key == name else key: x for key, x in attempt.keywords.items()}
            attempt = attempt.because(f"`{name}` is `{ours}` here.", keywords=keywords)
    return attempt


def values(attempt: Attempt) -> Attempt:
    """R's TRUE as text, and a level in percent."""
    for name, (_, value) in attempt.keywords.items():
        is_flag = name == "na_rm" or isinstance(getattr(attempt.parameters.get(name), "default", None), bool)
        if is_flag and isinstance(value, str) and value.upper() in ("TRUE", "FALSE", "T", "F"):
            fixed = literal(value.upper().startswith("T"))
            attempt = attempt.having(**{name: fixed}).because(f"`{name}` is {value!r}, not True or False.")
        elif name == "level" and isinstance(value, int | float) and 50 <= value < 100:
            share = literal(round(value / 100, 12))
            attempt = attempt.having(level=share).because(
                f"`level` is {value!r}, not a share between 0 and 1."
            )
    return attempt


def unnamed_option(attempt: Attempt) -> Attempt:
    """The first option by position, as R allows."""
    option = next((p for p in attempt.parameters.values() if p.kind is p.KEYWORD_ONLY), None)
    if option is None or attempt.binds or not attempt.args or option.name in attempt.keywords:
        return attempt
    *args, last = attempt.args
    named = replace(attempt.having(**{option.name: last}), args=args)
    is_word = isinstance(last.value, str) and (option.name == "type" or last.value in _AVERAGES.values())
    if named.binds and (is_word if option.default is None else type(last.value) is type(option.default)):
        return named.because("Options go by name.")
    return attempt
