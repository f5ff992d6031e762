"""A forest result: any mapping with the names of R's components."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.rbase.conditions import InputError, listing, nearest
from rfmetrics.rbase.missing import NA
from rfmetrics.typing import ForestResult


def component(forest: Mapping[str, Any], name: str) -> Any:
    """A component under R's name, or with underscores for its dots. None if absent."""
    return forest.get(name, forest.get(name.replace(".", "_")))


def has_curves(x: object) -> bool:
    """Whether it is the result of a survival forest."""
    return isinstance(x, Mapping) and component(x, "time.interest") is not None


def numeric_component(forest: ForestResult, name: str) -> Any:
    """As an array, unless it has pandas' labels. None if absent."""
    if (value := component(forest, name)) is None:
        return None
    if (array := np.asarray(value)).dtype.kind not in "fiu":
        raise InputError(
            f"A forest's {name!r} must hold numbers, not {array.dtype}. Correct it, or leave it out."
        )
    return value if isinstance(value, pd.Series | pd.DataFrame) else array


def _outputs(forest: ForestResult, kind: str) -> Mapping[str, ForestResult]:
    """Of several responses, the components of those that are "regr" or "class"."""
    if (found := component(forest, f"{kind}Output")) is None:
        return {}
    if not isinstance(found, Mapping) or not all(x is None or isinstance(x, Mapping) for x in found.values()):
        raise InputError(f"A forest's '{kind}Output' must be a mapping from each response to its components.")
    return found


def required_component(forest: Mapping[str, Any], name: str, argument: str) -> Any:
    """A component that must be there."""
    if (value := component(forest, name)) is None:
        present = listing(key for key, part in forest.items() if part is not None)
        unlabelled = name == "yvar" and "predict" in getattr(forest, "r_class", ())
        fix = "Predict on data that hold the response." if unlabelled else "Add it to the mapping."
        raise InputError(f"`{argument}` has no {name!r}; it has {present}. {fix}")
    return value


def predictions(forest: Mapping[str, Any], name: str, argument: str) -> Any:
    """The out-of-bag version of a component, unless that is absent or all missing."""
    out_of_bag = component(forest, f"{name}.oob")
    if out_of_bag is not None and any(
        not np.all(pd.isna(np.asarray(part))) for part in (out_of_bag[:1], out_of_bag)
    ):
        return out_of_bag
    if (value := component(forest, name)) is None:
        raise InputError(
            f"`{argument}` has no predictions in '{name}.oob' or {name!r}. Add one to the mapping."
        )
    return value


def setting(forest: ForestResult, name: str) -> Any:
    """A single value of the result, or else of the trees that it came from. R saves one as a vector."""
    for holder in forest, component(forest, "forest"):
        if isinstance(holder, Mapping) and (value := component(holder, name)) is not None:
            return next(iter(np.ravel(value).tolist()), None)
    return None


class Response(NamedTuple):
    """One response of a forest: its `kind`, its `observed` values if known, and the components about it."""

    name: str
    kind: str
    observed: Any
    parts: ForestResult

    def variance(self) -> float:
        """Of the observed numbers, as R's ``var(na.rm = TRUE)``."""
        values = np.empty(0) if self.observed is None else as_numbers(self.observed, "yvar")
        known = values[~np.isnan(values)]
        return float(known.var(ddof=1)) if len(known) > 1 else NA


def family_of(forest: ForestResult) -> str | None:
    """R's name for the family. A mapping that does not state it shows it in its components."""
    if (stated := setting(forest, "family")) is not None:
        return str(stated)
    if outputs := [kind for kind in ("regr", "class") if _outputs(forest, kind)]:
        return "mix+" if len(outputs) == 2 else f"{outputs[0]}+"
    if component(forest, "time.interest") is not None:
        return "surv"
    predicted = latest(forest, "predicted")
    return None if predicted is None else "class" if np.ndim(predicted) == 2 else "regr"


def latest(forest: ForestResult, name: str) -> Any:
    """The out-of-bag version of a component, unless that is absent. None if both are."""
    out_of_bag = component(forest, f"{name}.oob")
    return component(forest, name) if out_of_bag is None else out_of_bag


def responses(forest: object, argument: str) -> dict[str, Response]:
    """By name, in the formula's order. A survival forest has one, named after its time."""
    if not isinstance(forest, Mapping):
        raise InputError(f"`{argument}` must be a forest's result, such as rf.read_rds() gives.")
    family, observed, stated = family_of(forest), component(forest, "yvar"), component(forest, "yvar.names")
    names = [] if stated is None else list(map(str, np.ravel(stated)))
    if family == "unsupv":
        return {}
    if family is None or not family.endswith("+"):
        name = names[0] if names else "y"
        return {name: Response(name, family or "regr", observed, forest)}
    found = {
        name: (kind, parts) for kind in ("regr", "class") for name, parts in _outputs(forest, kind).items()
    }
    columns = {} if observed is None else observed
    if not isinstance(columns, Mapping | pd.DataFrame):
        raise InputError(f"`{argument}` has several responses. Give its 'yvar' a named column for each.")
    every = {}
    for name in names or list(columns) or list(found):
        kind, parts = found.get(name, ("regr", None))
        every[name] = Response(name, kind, columns.get(name), parts or {})
    return every


def one_response(known: Mapping[str, Response], name: object, argument: str) -> Response:
    """The response that an argument names."""
    if not isinstance(name, str) or name not in known:
        raise InputError(f"`{argument}` is {name!r}, which is no response here. {nearest(name, known)}")
    return known[name]
