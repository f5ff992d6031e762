"""A forest result: any mapping with the names of R's components."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.rbase.conditions import InputError, listing


def component(forest: Mapping[str, Any], name: str) -> Any:
    """A component under R's name, or with underscores for its dots. None if absent."""
    return forest.get(name, forest.get(name.replace(".", "_")))


def required_component(forest: Mapping[str, Any], name: str, argument: str) -> Any:
    """A component that must be there."""
    if (value := component(forest, name)) is None:
        raise InputError(f"`{argument}` has no {name!r}; it has {listing(forest)}. Add it to the mapping.")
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
