"""Repairs of calls that take a metric or a model, or should."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from rfmetrics.advice.attempt import Attempt, Given, public, public_names, spelled
from rfmetrics.advice.foreign import KEYWORDS, foreign
from rfmetrics.containers.adapters import frame_of
from rfmetrics.rbase.components import bare

_MAKERS = ("rf.bootstrap", "rf.compare", "rf.per_class", "ys.metric_set")


def not_metrics(attempt: Attempt) -> Attempt:
    """A list, a name or scikit-learn's function, where a metric goes."""
    reason = "A metric is the function itself, and several make a set."
    first = next(iter(attempt.parameters), "")
    if first == "metrics":
        listed = [_metrics(x) for x in attempt.args]
        if any(listed):
            args = [item for x, own in zip(attempt.args, listed, strict=True) for item in own or [x]]
            return attempt.because(reason, args=args)
    elif first == "metric" and attempt.args and (own := _metrics(attempt.args[0])):
        attempt = attempt.because(reason, args=[_as_one(own), *attempt.args[1:]])
    for name in {"metric", "metrics"} & set(attempt.keywords) & set(attempt.parameters):
        if own := _metrics(attempt.keywords[name]):
            attempt = attempt.having(**{name: _as_one(own)}).because(reason)
    return attempt


def _as_one(metrics: Sequence[Given]) -> Given:
    if len(metrics) == 1 and not metrics[0].text.startswith("*"):
        return metrics[0]
    return Given(f"ys.metric_set({', '.join(x.text for x in metrics)})")


def _metrics(x: Given) -> list[Given]:
    """What it stands for. Empty if it is a metric already, or if any part of it is unknown."""
    if hasattr(x.value, "metrics"):
        return []
    if isinstance(x.value, dict) and all(hasattr(item, "metrics") for item in x.value.values()):
        return [Given(f"*{x.text}.values()")]
    items = x.value if isinstance(x.value, list | tuple) else [x.value]
    found = [metric for item in items if (metric := _metric(item))]
    if len(found) == len(items):
        return found
    return [Given(f"*{x.text}")] if all(hasattr(item, "metrics") for item in items) else []


def _metric(item: object) -> Given | None:
    if hasattr(item, "metrics"):
        return Given(name, item) if (name := spelled(item)) else None
    if not (isinstance(item, str) or str(getattr(item, "__module__", "")).startswith("sklearn.metrics")):
        return None
    theirs = str(getattr(item, "__name__", item)).removeprefix("neg_")
    if (name := public_names().get(theirs)) and hasattr(public(name), "metrics"):
        return Given(name, public(name))
    stem, _, average = theirs.rpartition("_")
    options: dict[str, object] = {"estimator": average.replace("weighted", "macro_weighted")}
    if average not in ("macro", "micro", "weighted") or stem not in ("f1", "precision", "recall"):
        stem, options = theirs, {}
    entry = foreign(f"{stem}_score") or foreign(stem)
    if entry is None or entry.around != "{}" or not hasattr(public(entry.ours), "metrics"):
        return None
    fixed = options or {**entry.options, **({"event_level": 1} if entry.event == "1" else {})}
    presets = "".join(f", {option}={value!r}" for option, value in fixed.items())
    return Given(
        f"ys.metric_tweak({theirs!r}, {entry.ours}{presets})" if fixed else entry.ours, public(entry.ours)
    )


def two_calls(attempt: Attempt) -> Attempt:
    """The data in the call that makes a function, or a metric's result in place of the metric."""
    if attempt.name not in _MAKERS:
        return attempt
    reason = f"{attempt.name}() takes a metric, and gives a function to call on the data."
    at = next((i for i, x in enumerate(attempt.args) if frame_of(x.value) is not None), None)
    if at is None:
        return attempt
    if at == 0 and (call := _metric_call(attempt.args[0].text)):
        metric = ast.unparse(call.func)
        around = "{}" + ast.unparse(call).removeprefix(metric)
        return attempt.because(reason, args=[Given(metric), *attempt.args[1:]], around=around)
    makers = [x for x in attempt.args if hasattr(x.value, "metrics")] or attempt.args[:at]
    if not makers:
        return attempt.stuck(
            f"Name the metric first, as in {attempt.name}(ys.accuracy)(data, truth, estimate)."
        )
    data = [x for x in attempt.args if not any(x is maker for maker in makers)]
    own = set(attempt.parameters)
    later = {k: x for k, x in attempt.keywords.items() if own.isdisjoint([k, *KEYWORDS.get(bare(k), ())])}
    second = replace(attempt, name="", args=data, keywords=later).code
    return attempt.without(*later).because(reason, args=makers, around="{}" + second)


def _metric_call(text: str) -> ast.Call | None:
    node = None if text.startswith("<") else ast.parse(text, mode="eval").body
    return (
        node
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in public_names()
        else None
    )


def options_alone(attempt: Attempt) -> Attempt:
    """``ys.f_meas(beta=2)``, meant as a metric."""
    if attempt.args or len(attempt.metrics) != 1 or not attempt.keywords:
        return attempt
    (metric,) = attempt.metrics
    if not set(attempt.keywords) <= set(metric.options):
        return attempt
    args = [Given(repr(metric.name)), Given(attempt.name, attempt.callee)]
    return attempt.to(public("ys.metric_tweak")).because(
        "`data` is missing: a tweak fixes options.", args=args
    )


def models(attempt: Attempt) -> Attempt:
    """scikit-learn's model, in place of data or of R's forest."""
    if not attempt.args or not all(
        hasattr(type(attempt.args[0].value), name) for name in ("fit", "get_params")
    ):
        return attempt
    model, first = attempt.args[0].text, next(iter(attempt.parameters))
    if first in ("data", "truth", "y") and attempt.metrics and len(attempt.args) == 3:
        scorer = replace(
            attempt.to(public("rf.scorer")), args=[Given(attempt.name, attempt.callee)], keywords={}
        )
        return scorer.because("`data` is a model: scikit-learn's `scoring` takes a scorer, not a metric.")
    if attempt.name == "rf.predict":
        return attempt.stuck(f"scikit-learn's models predict by themselves, with {model}.predict().")
    if first in ("o", "obj"):
        return attempt.stuck(f"For scikit-learn's forest, pass rf.from_sklearn({model}, y).")
    return attempt


def grouped_matrices(attempt: Attempt) -> Attempt:
    """The result of a grouped ``conf_mat()``, where one matrix goes."""
    takes_one = attempt.name in ("ys.autoplot", "ys.summary", "ys.tidy") or attempt.metrics
    if not takes_one or len(attempt.args) != 1:
        return attempt
    (x,) = attempt.args
    if (frame := frame_of(x.value)) is None or "conf_mat" not in frame.names:
        return attempt
    around = f"[{{}} for matrix in {x.text}['conf_mat']]"
    return attempt.because(
        "That is a matrix for each group: take one entry at a time.", args=[Given("matrix")], around=around
    )
