"""What a forest stores about each of its responses, gathered. Nothing is scored here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.docstrings import documented
from rfmetrics.inputs.forests import Response, component, numeric_component, responses
from rfmetrics.inputs.options import flag
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.rbase.record import Record
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import ForestResult

_PLAIN_NAME = re.compile(r"([A-Za-z]|\.(?!\d))[A-Za-z0-9._]*")
_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|complex|character)_)?"
)


def _table(values: Any, name: str) -> pd.DataFrame:
    """A vector becomes the column `name`."""
    if isinstance(values, pd.DataFrame):
        return values
    return pd.DataFrame(values) if np.ndim(values) == 2 else pd.Series(values).to_frame(name)


@documented
def get_mv_predicted(obj: ForestResult, oob: bool = True) -> pd.DataFrame | None:
    """The predictions of every response, side by side. Mirrors ``get.mv.predicted()``.

    Parameters
    ----------
    oob : bool
        Whether to take the out-of-bag predictions, if the forest has them.

    Returns
    -------
    DataFrame or None
        A row for each case. A numeric response has a column, and each class one named ``response.class``.
        None for an unsupervised forest.

    >>> o = rf.read_rds("docs/data/mixed.rds")
    >>> list(rf.get_mv_predicted(o))
    ['yield', 'grade.low', 'grade.high']
    """
    oob = flag(oob, "oob")
    names, columns = [], []
    for name, response in responses(obj, "obj").items():
        out_of_bag = oob and component(response.parts, "predicted.oob") is not None
        if (values := numeric_component(response.parts, "predicted" + ".oob" * out_of_bag)) is not None:
            names += [name] if np.ndim(values) == 1 else [f"{name}.{x}" for x in _table(values, name)]
            columns.append(np.asarray(values, np.float64).T)
    return pd.DataFrame(np.vstack(columns).T, columns=names, copy=False) if columns else None


@r_arithmetic
def _stored(response: Response, name: str, standardize: bool) -> Any:
    """A copy of a component, a regression's in units of its response's variance."""
    if (values := numeric_component(response.parts, name)) is None:
        return None
    return values / response.variance() if standardize and response.kind == "regr" else values.copy()


def final_error(response: Response, standardize: bool = False) -> float | pd.DataFrame | None:
    """The error of all trees together: a number, or one row with a column for each class or event."""
    errors = _stored(response, "err.rate", standardize)
    if errors is None or errors.size == 0:
        return None
    if errors.ndim < 2:
        return float(np.ravel(errors)[-1])
    return pd.DataFrame(np.asarray(errors)[-1:], columns=_table(errors, response.name).columns)


def _headlines(every: Mapping[str, Response], found: Mapping[str, Any]) -> tuple[list[str], Array]:
    """Side by side: every event of competing risks, and each other response's first column under its name."""
    names, columns = [], []
    for name, values in found.items():
        if values is not None:
            own = list(_table(values, name)) if every[name].kind == "surv-CR" else [name]
            names += own
            columns.append(np.atleast_2d(np.asarray(values).T)[: len(own)])
    return names, np.vstack(columns).T


def _unless_empty(found: Mapping[str, object]) -> Record | None:
    return None if all(value is None for value in found.values()) else Record(found)


@documented
def get_mv_error(
    obj: ForestResult, standardize: bool = False, pretty: bool = True, block: bool = False
) -> pd.Series[float] | Record | None:
    """The error that the forest stores for each response. Mirrors ``get.mv.error()``.

    Parameters
    ----------
    block : bool
        Whether to give `get_mv_error_block` instead.

    Returns
    -------
    Series, Record or None
        The errors by response: a Series if `pretty`. None if no response has one.

    >>> list(rf.get_mv_error(rf.read_rds("docs/data/mixed.rds")).index)
    ['yield', 'grade']
    """
    standardize, pretty = flag(standardize, "standardize"), flag(pretty, "pretty")
    if flag(block, "block"):
        return get_mv_error_block(obj, standardize)
    every = responses(obj, "obj")
    errors = _unless_empty({name: final_error(response, standardize) for name, response in every.items()})
    if errors is None or not pretty:
        return errors
    names, values = _headlines(every, errors)
    return pd.Series(values[0], names)


@documented
def get_mv_error_block(obj: ForestResult, standardize: bool = False) -> Record | None:
    """Each response's error in each block of trees. Mirrors ``get.mv.error.block()``.

    Returns
    -------
    Record or None
        By response, a row for each block. A forest stores these beside its importances; otherwise None.

    >>> rf.get_mv_error_block(rf.read_rds("docs/data/mixed.rds"))["grade"].shape
    (2, 3)
    """
    standardize, every = flag(standardize, "standardize"), responses(obj, "obj")
    return _unless_empty({name: _stored(x, "err.block.rate", standardize) for name, x in every.items()})


def _first_has(every: Mapping[str, Response], name: str) -> bool:
    return any(component(first.parts, name) is not None for first in list(every.values())[:1])


@documented
def get_mv_vimp(
    obj: ForestResult, standardize: bool = False, pretty: bool = True
) -> pd.DataFrame | Record | None:
    """The variables' importances. Mirrors ``get.mv.vimp()``.

    Returns
    -------
    DataFrame, Record or None
        A row for each variable and, if `pretty`, a column for each response or competing event. None if the first
        response has no importances.

    >>> rf.get_mv_vimp(rf.read_rds("docs/data/mixed.rds")).idxmax().to_dict()
    {'yield': 'rain', 'grade': 'sun'}
    """
    standardize, pretty, every = (
        flag(standardize, "standardize"),
        flag(pretty, "pretty"),
        responses(obj, "obj"),
    )
    if not _first_has(every, "importance"):
        return None
    stored = {name: _stored(response, "importance", standardize) for name, response in every.items()}
    if not pretty:
        return Record({name: None if x is None else _table(x, name) for name, x in stored.items()})
    names, values = _headlines(every, stored)
    return pd.DataFrame(values, getattr(next(iter(stored.values())), "index", None), names)


@r_arithmetic
def _by_case(response: Response, prefix: str, standardize: bool) -> Array | pd.DataFrame | None:
    total, count = (numeric_component(response.parts, f"{prefix}.{part}") for part in ("num", "den"))
    if total is None or count is None:
        return None
    if total.shape != count.shape:
        raise InputError(
            f"`obj`'s '{prefix}.num' and '{prefix}.den' differ in shape. Give both for each case."
        )
    variance = response.variance() if standardize and response.kind == "regr" else 1.0
    values: Array = np.divide(np.asarray(total), np.asarray(count))
    values[np.isnan(np.asarray(total, np.float64))] = NA
    if variance > 0 and variance != 1:
        values /= variance
    importance = component(response.parts, "importance")
    if not isinstance(importance, pd.Series | pd.DataFrame) or values.shape[1:] < (len(importance),):
        return values
    # After vimp() of a few variables, or of all jointly, the columns beyond theirs are padding.
    return pd.DataFrame(values[:, : len(importance)], columns=importance.index, copy=False)


def _cases(obj: ForestResult, prefix: str, standardize: bool) -> Array | pd.DataFrame | Record | None:
    standardize, every = flag(standardize, "standardize"), responses(obj, "obj")
    if not _first_has(every, f"{prefix}.num"):
        return None
    found = {name: _by_case(response, prefix, standardize) for name, response in every.items()}
    return Record(found) if len(found) > 1 else found.popitem()[1]


@documented
def get_mv_cserror(obj: ForestResult, standardize: bool = False) -> Array | pd.DataFrame | Record | None:
    """Each case's error, as a forest grown with ``cse = TRUE`` stores it. Mirrors ``get.mv.cserror()``.

    A response whose variance is 0 or unknown is not standardised.

    Returns
    -------
    ndarray, Record or None
        A value for each case, or a `Record` of those if there are several responses. None if the first response
        has none, as in survival.

    >>> rf.get_mv_cserror(rf.read_rds("docs/data/mixed.rds"))["yield"].shape
    (40,)
    """
    return _cases(obj, "cse", standardize)


@documented
def get_mv_csvimp(obj: ForestResult, standardize: bool = False) -> Array | pd.DataFrame | Record | None:
    """Each variable's importance to each case, from ``csv = TRUE``. Mirrors ``get.mv.csvimp()``.

    Returns
    -------
    DataFrame, Record or None
        A row for each case and a column for each variable, or a `Record` of those if there are several responses.
        None if the first response has none.

    >>> list(rf.get_mv_csvimp(rf.read_rds("docs/data/mixed.rds"))["yield"])
    ['rain', 'sun']
    """
    return _cases(obj, "csv", standardize)


def _symbol(name: str) -> str:
    """As R's parser reads it back: a name, and never code."""
    if _PLAIN_NAME.fullmatch(name) and not _RESERVED.fullmatch(name):
        return name
    return "`" + re.sub(r"[`\\]", r"\\\g<0>", name).replace("\n", r"\n").replace("\r", r"\r") + "`"


@documented
def get_mv_formula(ynames: str | Iterable[str]) -> str:
    """The text of R's formula for a forest of these responses. Mirrors ``get.mv.formula()``.

    Parameters
    ----------
    ynames : str or list of str
        The responses' names.

    Returns
    -------
    str
        The formula, with all other columns as predictors. Names that R needs quoted are in backticks.

    >>> rf.get_mv_formula(["height", "dry mass"])
    'Multivar(height, `dry mass`) ~ .'
    """
    names = [ynames] if isinstance(ynames, str) or not isinstance(ynames, Iterable) else list(ynames)
    if not names or not all(isinstance(name, str) and name for name in names):
        raise InputError(f"`ynames` is {ynames!r}. Give the names of one or more responses, as text.")
    return f"Multivar({', '.join(map(_symbol, names))}) ~ ."
