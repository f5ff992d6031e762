"""What users pass as a result: ours, or a table of their own making."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.ours import from_python
from parity.times import times
from parity.values import Frame, Text

# Each data frame that we return has one of these columns, except those in _WHOLE.
_OUR_COLUMNS = frozenset(
    {".estimator", ".threshold", ".percent_tested", ".eval_time", "conf_mat"}
    | {"n.majority", "brier.score", "n.case", ".bin"}
)
_WHOLE = ["name", "value"], ["mean", "median", "std"], ["y", "crps"]
TIMES = ("datetime64", "datetime", "date")


def in_pandas(result: Any) -> Any:
    """Polars' and Arrow's tables as pandas'."""
    return result.to_pandas() if hasattr(result, "to_pandas") else result


def is_users_own(result: Any, reference: Any) -> bool:
    """Nothing marks our results, so their shape decides. Where it leaves a doubt, a result is ours."""
    if isinstance(result, pd.Series):
        return any(result.index.names)
    if not isinstance(result, pd.DataFrame) or not isinstance(reference, Frame):
        return False
    return any(result.index.names) or (_OUR_COLUMNS.isdisjoint(result.columns) and list(result) not in _WHOLE)


def as_value(result: Any) -> Any:
    """As `from_python`, but with dates and times, and quick on long columns of text."""
    result = in_pandas(result)
    if isinstance(result, pd.DataFrame) and not result.columns.has_duplicates:
        names = from_python(result.iloc[:0]).columns
        columns = {name: as_column(x) for name, (_, x) in zip(names, result.items(), strict=True)}
        return Frame(columns, from_python(result.iloc[:, :0]).rows)
    if isinstance(result, Mapping) and getattr(result, "rand", None) is None:
        named = from_python(dict.fromkeys(result))
        return type(named)(dict(zip(named.items, map(as_value, result.values()), strict=True)))
    if isinstance(result, pd.Series) and _kind(result) in TIMES:
        return as_column(result)
    return from_python(result)


def as_column(column: pd.Series) -> Any:
    kind = _kind(column)
    if kind in TIMES:
        return times(column.to_numpy(object) if column.dtype.kind != "M" else column)
    if kind == "string":
        codes, labels = column.factorize()
        return Text(tuple(np.array([*map(str, labels), None], object)[codes].tolist()))
    return from_python(column.astype(np.float64).array if kind == "decimal" else column.array)


def _kind(column: pd.Series) -> str:
    return "datetime64" if column.dtype.kind == "M" else str(pd.api.types.infer_dtype(column))
