"""pandas, Polars and Arrow frames: their columns by name."""

from typing import Any

import pandas as pd

from rfmetrics.inputs.containers import library_of, values_of
from rfmetrics.rbase.conditions import InputError, nearest


def is_frame(x: object) -> bool:
    """Whether x is a table of named columns, held in memory."""
    if isinstance(x, pd.DataFrame):
        return True
    return library_of(x) in ("polars", "pyarrow") and type(x).__name__ in (
        "DataFrame",
        "Table",
        "RecordBatch",
    )


def frame_and_keys(data: Any, by: Any) -> tuple[Any, list[Any]]:
    """The frame, and the columns it is grouped by: those of `by`, or of a pandas groupby."""
    if isinstance(data, pd.api.typing.DataFrameGroupBy):
        if by is not None:
            raise InputError("`by` was given for data that is already grouped. Use one or the other.")
        data, by = data.obj, data.keys
        if not all(isinstance(key, str | int) for key in _as_list(by)):
            raise InputError("`data` is grouped by something other than column names. Group by columns.")
    if not is_frame(data):
        fix = (
            "Call .collect() first."
            if hasattr(data, "collect")
            else "For vectors use the _vec form; for groups, `by`."
        )
        raise InputError(
            f"`data` must be a pandas, Polars or Arrow frame, not a {type(data).__name__}. {fix}"
        )
    keys = [] if by is None else _as_list(by)
    for key in keys:
        _check_name(data, key, "by")
    return data, list(dict.fromkeys(keys))


def column_names(frame: Any) -> list[Any]:
    """The names of the columns, in order."""
    return list(frame.column_names if library_of(frame) == "pyarrow" else frame.columns)


def get_column(frame: Any, name: Any, argument: str) -> Any:
    """One column, in the frame's own library; a pandas one without its index."""
    _check_name(frame, name, argument)
    column = frame[name]
    if isinstance(column, pd.DataFrame):
        raise InputError(f"`{argument}` names {name!r}, which is more than one column. Rename the others.")
    if isinstance(column, pd.Series):
        return values_of(column)
    is_factor = library_of(frame) == "pyarrow" and is_arrow_factor(frame.schema, name)
    return column.to_pandas().values if is_factor else column


def is_arrow_factor(schema: Any, name: Any) -> bool:
    """A dictionary's order is that of first appearance, unless it is ordered or pandas or R wrote a factor."""
    if (ordered := getattr(schema.field(name).type, "ordered", None)) is None:
        return False
    described = (schema.pandas_metadata or {}).get("columns", ())
    from_pandas = any(entry["name"] == name and entry["pandas_type"] == "categorical" for entry in described)
    return ordered or from_pandas or b"r" in (schema.metadata or {})


def expand_columns(frame: Any, selection: tuple[Any, ...]) -> list[Any]:
    """R's ``...``: names, lists of names, and ``slice("VF", "L")`` for ``VF:L``."""
    chosen = []
    for item in selection:
        if isinstance(item, slice):
            names = column_names(frame)
            for end in item.start, item.stop:
                _check_name(frame, end, "columns")
            first, last = names.index(item.start), names.index(item.stop)
            chosen += names[first : last + 1] if first <= last else names[last : first + 1][::-1]
        else:
            chosen += _as_list(item)
    for name in chosen:
        _check_name(frame, name, "columns")
    return chosen


def _as_list(names: Any) -> list[Any]:
    return list(names) if isinstance(names, list | tuple | pd.Index) else [names]


def _check_name(frame: Any, name: Any, argument: str) -> None:
    if name is None:
        raise InputError(f"`{argument}` is missing. Give the name of a column.")
    if not isinstance(name, str) and pd.api.types.is_list_like(name):
        raise InputError(f"`{argument}` must be a column name, not values. For vectors, use the _vec form.")
    if name not in (frame.columns if isinstance(frame, pd.DataFrame) else column_names(frame)):
        raise InputError(
            f"`{argument}` names {name!r}, which is not a column. {nearest(name, column_names(frame))}"
        )
