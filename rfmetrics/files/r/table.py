"""The table to score in an R file."""

from pathlib import Path
from typing import Any

import pandas as pd

from rfmetrics.containers.from_pandas import R_GROUPS
from rfmetrics.files.r.convert import convert
from rfmetrics.files.r.parser import naming, parse
from rfmetrics.rbase.conditions import InputError, listing, nearest

ENDINGS = ".rds", ".rdata", ".rda"


def named_object(path: Path, name: str | None) -> tuple[Any, bool]:
    """What `name` leads to, as ``fit$pred`` does in R, or all of the file; and whether that is a workspace."""
    node, is_workspace = parse(path)
    with naming(path):
        found = convert(node)
    if name is not None:
        for part in [name] if isinstance(found, dict) and name in found else name.split("$"):
            found = _part(found, part, path)
    return found, is_workspace and name is None


def chosen_object(path: Path, name: str | None) -> Any:
    """The object that is named, or the file's, or a workspace's only table."""
    found, is_workspace = named_object(path, name)
    if not is_workspace:
        return found
    tables = tables_in(found)
    if not tables:
        raise InputError(
            f"{path} holds no data frame. If one is inside a list, name it: --object 'fit$pred'."
        )
    if len(tables) > 1:
        raise InputError(f"{path} holds the tables {listing(tables)}. Choose one with --object.")
    return found[tables[0]]


def is_forest(x: object) -> bool:
    return isinstance(x, dict) and "yvar" in x


def tables_in(x: object) -> list[str]:
    """The names of a list's data frames and forests."""
    parts = x.items() if isinstance(x, dict) else ()
    return [name for name, part in parts if isinstance(part, pd.DataFrame) or is_forest(part)]


def _part(whole: object, name: str, path: Path) -> object:
    if not isinstance(whole, dict | pd.DataFrame) or name not in whole:
        advice = nearest(name, whole) if isinstance(whole, dict | pd.DataFrame) else "Leave it out."
        raise InputError(f"--object names {name!r}, which is not in {path}. {advice}")
    if isinstance(whole, dict):
        return whole[name]
    # A failed fit's is NULL.
    tables = {row: table for row, table in enumerate(whole[name]) if table is not None}
    if not tables or not all(isinstance(table, pd.DataFrame) for table in tables.values()):
        raise InputError(f"--object names {name!r}, which is a column of a frame in {path}. Name the frame.")
    return _unnested(whole, tables)


def _unnested(outer: pd.DataFrame, tables: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """A column of tables, end to end. tune's are scored as tune scores them: by resample and candidate."""
    rows = pd.concat(tables)
    for name in outer.columns[~outer.columns.duplicated(keep=False)].difference(rows.columns):
        rows[name] = outer[name].array.take(rows.index.get_level_values(0))
    is_tuned = "tune_results" in outer.attrs.get("r_class", ())
    tuned = [name for name in ("id", "id2", ".config") if name in rows and is_tuned]
    rows.attrs[R_GROUPS] = tuned or outer.attrs.get(R_GROUPS, [])
    return rows.reset_index(drop=True)
