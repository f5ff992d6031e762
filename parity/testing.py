"""For users' own test suites: hold a result to R's."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parity.case import RELATIVE
from parity.compare import ABSOLUTE, Comparison
from parity.r.objects import from_rds, from_rpy2, is_rpy2
from parity.references import Stored, is_table_file, open_table, reworded, rounding
from parity.results import as_value, in_pandas, is_users_own
from parity.tables import VECTOR, as_frame, as_pandas_table, conformed, flattened, with_row_names
from parity.values import Frame
from rfmetrics import InputError

_SHOWN = 25
_LOST_IN_PANDAS = ("got NaN, expected NA", "got Text, expected Factor", "got Num, expected Factor")


def listed(differences: list[str]) -> list[str]:
    hidden = len(differences) - _SHOWN
    return differences[:_SHOWN] + ([f"and {hidden} more"] if hidden > 0 else [])


def assert_matches_r(
    result: Any,
    reference: Any,
    *,
    keys: str | Sequence[str] | None = None,
    rel: float = RELATIVE,
    abs: float = ABSOLUTE,
    strict: bool | None = None,
) -> None:
    """Raise AssertionError, naming the rows and cells that differ, unless `result` equals R's `reference`.

    Parameters
    ----------
    result : object
        What Python computed: a table, a record, an array or a number.
    reference : str, path or rpy2 object
        What R computed: the path of an .rds, CSV or Parquet file, or the object itself.
    keys : str or list of str, optional
        The columns that pair the rows. Without them, rows must be in R's order.
    rel : float, default 1e-12
        Numbers may differ by this share of R's value, or by `abs` if that is larger.
    abs : float, default 1e-13
        Numbers may differ by this much, which matters near 0.
    strict : bool, optional
        If True, types, levels and NA against NaN must agree too, as far as the reference holds them. If False,
        NaN stands for NA, a label may have any type, and the index may hold columns. By default a result of
        rfmetrics is strict, and a table of your own is not.

    Returns
    -------
    None
        It returns only if the two agree.
    """
    __tracebackhide__ = True
    result = in_pandas(result)
    if isinstance(reference, str | os.PathLike) and is_table_file(path := Path(reference)):
        own = is_users_own(result, Frame({})) if strict is None else not strict
        found = Comparison(max(rel, rounding(path)), abs, gaps="alike" if own else "either")
        got, want = _beside_file(result, path)
    else:
        want = _from_r(reference)
        own = is_users_own(result, want) if strict is None else not strict
        found = Comparison(rel, abs, gaps="alike" if own else "apart")
        table, frame = as_pandas_table(result), as_frame(want)
        if own and table is not None and frame is not None:
            got, want = _beside(table, Stored(list(frame.columns), lambda *_: frame))
        else:
            got = as_value(result)
    if own and isinstance(got, Frame) and isinstance(want, Frame):
        got = Frame({x: got.columns[x] for x in want.columns if x in got.columns} | {**got.columns}, got.rows)
    if differences := found.by_keys(got, want, keys).differences:
        doubted = not own and strict is None and any(x.endswith(_LOST_IN_PANDAS) for x in differences)
        advice = " (if pandas made it and not rfmetrics, pass strict=False)" * doubted
        raise AssertionError("\n  ".join([f"the result differs from R's{advice}:", *listed(differences)]))


def _from_r(reference: Any) -> Any:
    if isinstance(reference, str | os.PathLike):
        return from_rds(reference, dated=True)
    if is_rpy2(reference):
        return from_rpy2(reference, dated=True)
    raise TypeError(
        f"reference is a {type(reference).__name__}: pass the path of an .rds, CSV or Parquet file, or an rpy2 "
        "object that no converter has turned into NumPy or pandas"
    )


def _beside_file(result: Any, path: Path) -> tuple[Frame, Frame]:
    if (table := as_pandas_table(result)) is None:
        raise TypeError(
            f"{path} holds one table, and the result is a {type(result).__name__}: pass one part of it, or save "
            "R's with saveRDS()"
        )
    hints = [*table.index.names, *(table.columns if table.ndim == 2 else (table.name, VECTOR))]
    try:
        return _beside(table, open_table(path, [str(name) for name in hints if name is not None]))
    except InputError as error:
        raise reworded(error) from error


def _beside(table: Any, stored: Stored) -> tuple[Frame, Frame]:
    got, row_names = flattened(table, stored.names)
    return conformed(got, with_row_names(stored.read(got, row_names), row_names))
