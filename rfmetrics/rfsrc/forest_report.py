"""The layout of R's ``print(o)``, and its lines on how the forest was grown."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from rfmetrics.inputs.forests import (
    Response,
    component,
    family_of,
    latest,
    numeric_component,
    one_response,
    responses,
    setting,
)
from rfmetrics.inputs.outcomes import any_outcomes
from rfmetrics.inputs.readers import class_data
from rfmetrics.rbase.described import RDict
from rfmetrics.rbase.levels import level_name
from rfmetrics.rfsrc.classes import class_sizes
from rfmetrics.rfsrc.forest_scores import Line, figures, overall, scores_of
from rfmetrics.typing import ForestResult

_ANALYSES = {
    "regr": "RF-R",
    "class": "RF-C",
    "surv": "RSF",
    "surv-CR": "RSF",
    "regr+": "mRF-R",
    "class+": "mRF-C",
    "mix+": "mRF-RC",
    "unsupv": "RF-U",
}
_LABEL_WIDTH = 36


def report(o: RDict, target: str | None) -> str:
    """`target` is the response to report on, of several."""
    every, family = responses(o, "o"), family_of(o)
    several = family is not None and family.endswith("+")
    response = None if several else next(iter(every.values()), None)
    if target is not None:
        response = one_response(every, target, "outcome_target")
    grown = _is_grown(o, every)
    scores = overall(o, every) if response is None else scores_of(o, response, grown)
    lines = [
        *(_grown(o, response) if grown else _predicted(o, response)),
        *(_responses(o, every, target, grown) if several else ()),
        ("Resampling used to grow trees", _resampling(o)),
        ("Resample size used to grow trees", _resample_size(o) if grown or target is not None else None),
        ("Analysis", "RFQ" if family == "class" and setting(o, "rfq") else _ANALYSES.get(family or "")),
        ("Family", family),
        *(_splitting(o) if grown else ()),
        *scores.context,
        *((f"(OOB) {label}" if grown else label, value) for label, value in scores.lines),
    ]
    head = "\n".join(f"{label:>{_LABEL_WIDTH}}: {level_name(x)}" for label, x in lines if x is not None)
    return "\n\n".join([head, *scores.paragraphs])


def _is_grown(o: RDict, every: Mapping[str, Response]) -> bool:
    if o.r_class:
        return "predict" not in o.r_class
    found = {
        suffix
        for response in every.values()
        for name in ("predicted", "survival")
        for suffix in ("", ".oob")
        if component(response.parts, name + suffix) is not None
    }
    return found != {""}


def _own(o: ForestResult, name: str) -> object:
    """A setting that the trees' own value must not stand in for."""
    return setting({name: component(o, name)}, name)


def _size(o: ForestResult, response: Response | None) -> object:
    if (stated := _own(o, "n")) is not None:
        return stated
    rows = None if response is None else latest(response.parts, "predicted")
    rows = component(o, "yvar") if rows is None else rows
    return None if rows is None else len(rows)


def _leaves(o: ForestResult) -> str | None:
    counts = numeric_component(o, "leaf.count")
    return None if counts is None or np.size(counts) == 0 else figures([np.mean(counts)], 4)


def _variables(o: ForestResult) -> int | None:
    names = component(o, "xvar.names")
    return None if names is None else int(np.size(names))


def _imputed(o: ForestResult) -> str | None:
    return None if component(o, "imputed.indv") is None else "yes"


def _counts(response: Response | None) -> Iterator[Line]:
    if response is None or response.observed is None:
        return
    if response.kind == "class":
        data = class_data(response.observed, response.observed, names=("yvar", "yvar"))
        sizes = zip(data.levels.names, class_sizes(data.rows), strict=True)
        yield "Frequency of class labels", ", ".join(f"{name}={size:.0f}" for name, size in sizes)
    elif response.kind.startswith("surv"):
        status = any_outcomes(response.observed, "yvar").array[:, 1]
        events, counts = np.unique(status[status > 0], return_counts=True)
        if response.kind == "surv":
            yield "Number of deaths", int(counts.sum())
        else:
            yield "Number of events", ", ".join(f"{x:.0f}={n}" for x, n in zip(events, counts, strict=True))


def _grown(o: ForestResult, response: Response | None) -> Iterator[Line]:
    yield "Sample size", _size(o, response)
    yield from _counts(response)
    yield "Was data imputed", _imputed(o)
    yield "Number of trees", setting(o, "ntree")
    yield "Forest terminal node size", setting(o, "nodesize")
    yield "Average no. of terminal nodes", _leaves(o)
    yield "No. of variables tried at each split", setting(o, "mtry")
    yield "Total no. of variables", _variables(o)


def _predicted(o: ForestResult, response: Response | None) -> Iterator[Line]:
    yield "Sample size of test (predict) data", _size(o, response)
    yield "Was test data imputed", _imputed(o)
    yield "Number of grow trees", setting(o, "ntree")
    yield "Average no. of grow terminal nodes", _leaves(o)
    yield "Total no. of grow variables", _variables(o)


def _responses(o: RDict, every: Mapping[str, Response], target: str | None, grown: bool) -> Iterator[Line]:
    if not grown:
        yield "Total no. of grow responses", "NA" if component(o, "yvar") is None else len(every)
        yield "User has requested response", target or ("" if o.r_class else None)
    elif target is not None:
        yield "Total no. of responses", len(every)
        yield "User has requested response", target


def _resampling(o: ForestResult) -> object:
    return setting(o, "samptype" if setting(o, "bootstrap") in ("by.root", None) else "bootstrap")


def _resample_size(o: ForestResult) -> object:
    """R keeps it as a function, which is never run here. The first tree's root has that many rows."""
    trees = component(o, "forest")
    nodes = component(trees, "nativeArray") if isinstance(trees, Mapping) else None
    if isinstance(nodes, pd.DataFrame) and "nodeSZ" in nodes and len(nodes):
        return int(nodes["nodeSZ"].iloc[0])
    return size if isinstance(size := setting(o, "sampsize"), int | float) else None


def _splitting(o: ForestResult) -> Iterator[Line]:
    rule, points = setting(o, "splitrule"), setting(o, "nsplit")
    at_random = bool(points) and rule not in ("random", None)
    yield "Splitting rule", f"{rule} *random*" if at_random else rule
    yield "Number of random split points", points if at_random else None
