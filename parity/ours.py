"""Run a case through rfmetrics, and read its results as R values."""

import importlib
import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from parity.case import YARDSTICK, Case, Outcome, module_of
from parity.values import (
    NA,
    Call,
    Column,
    Factor,
    Frame,
    Function,
    Matrix,
    Names,
    Num,
    Quantiles,
    Record,
    Seq,
    Surv,
    Text,
    num,
)

RAND = "attr(rand)"


def python_name(r_name: str) -> str:
    return r_name.rpartition("::")[2].replace(".", "_")


def ask_python(case: Case) -> Outcome:
    rf = importlib.import_module("rfmetrics")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            if case.seed is not None:
                rf.set_seed(case.seed)
            result = to_python(case.call, case.package)
        except rf.InputError as error:
            return Outcome(stopped=True, message=str(error))
        except Exception as error:
            return Outcome(raised=type(error).__name__, message=str(error))
    differs = tuple(w.message.entry for w in caught if isinstance(w.message, rf.DiffersFromR))
    caught = [w for w in caught if w.category is not rf.DiffersFromR]
    for warning in caught:
        if not issubclass(warning.category, rf.MetricWarning):
            return Outcome(raised=warning.category.__name__, message=str(warning.message))
    message = str(caught[0].message) if caught else ""
    return Outcome(from_python(result), bool(caught), message=message, differs=differs)


def to_python(value: Any, package: str = YARDSTICK) -> Any:
    """The object that a Python user would pass; a call is evaluated."""

    def convert(x: Any) -> Any:
        return to_python(x, package)

    match value:
        case Num():
            return pd.Series(value.values, index=value.names) if value.names else value.values.copy()
        case Text():
            return list(value.values)
        case Factor():
            return pd.Categorical.from_codes(value.codes, list(value.levels), value.ordered)
        case Matrix() if value.columns:
            return pd.DataFrame(value.values.copy(), index=value.rows, columns=list(value.columns))
        case Matrix():
            return value.values.copy()
        case Frame():
            return pd.DataFrame({name: _column(x, package) for name, x in value.columns.items()})
        case Record():
            return {name: convert(x) for name, x in value.items.items()}
        case Seq():
            return [convert(x) for x in value.items]
        case Surv():
            return to_python(Call("Surv", (Num(value.time), Num(value.event))))
        case Quantiles():
            return to_python(Call("quantile_pred", (Matrix(value.values), Num(value.levels))))
        case Column():
            return value.name
        case Function():
            return getattr(importlib.import_module(module_of(value.name, package)), python_name(value.name))
        case Call(function="base::attr"):
            return getattr(*map(convert, value.args))
        case Call(function="base::c"):
            return convert(Record(value.options))
        case Call():
            head = Function(value.function) if isinstance(value.function, str) else value.function
            options = {python_name(name): convert(x) for name, x in value.options.items()}
            return convert(head)(*map(convert, value.args), **options)
    return value


def _column(value: Any, package: str) -> Any:
    # pandas would take an empty list for numbers.
    column = to_python(value, package)
    return pd.Series(column, dtype=object) if isinstance(column, list) and not column else column


def from_python(result: Any) -> Any:
    """Any result of rfmetrics as the R value that it stands for."""
    match result:
        case None:
            return None
        case str():
            return Text((result,))
        case Real() | np.bool_():
            return num(float(result))
        case pd.Categorical():
            levels = tuple(map(_label, result.categories))
            return Factor(result.codes.astype(np.int64), levels, bool(result.ordered))
        case pd.DataFrame():
            if result.columns.has_duplicates:
                return Matrix(result.to_numpy(np.float64), _names(result.columns), _names(result.index))
            columns = {_label(name): from_python(x.array) for name, x in result.items()}
            return Frame(columns, _names(result.index))
        case pd.Series():
            vector = from_python(result.array)
            return Num(vector.values, _names(result.index)) if isinstance(vector, Num) else vector
        case Mapping():
            items = {_label(name): from_python(x) for name, x in result.items()}
            rand = getattr(result, "rand", None)
            return Record(items if rand is None else {**items, RAND: from_python(rand)})
        case np.ndarray() if result.ndim == 2:
            return Matrix(result.astype(np.float64))
        case np.ndarray() if result.dtype.kind in "biuf":
            return num(result)
        case pd.arrays.NumpyExtensionArray() if result.dtype.kind in "biuf":
            return num(result.to_numpy())
        case pd.api.extensions.ExtensionArray() if result.dtype.kind in "biuf":
            return num(result.to_numpy(np.float64, na_value=NA))
        case list() | tuple() | np.ndarray() | pd.api.extensions.ExtensionArray():
            return _sequence(list(result))
    if isinstance(getattr(result, "table", None), pd.DataFrame):
        return Record({"table": from_python(result.table)})
    if hasattr(result, "to_pandas"):
        return from_python(result.to_pandas())
    raise TypeError(f"a {type(result).__name__} is not a result that can be compared with R's")


def _sequence(items: list[Any]) -> Any:
    present = [x for x in items if not (pd.api.types.is_scalar(x) and pd.isna(x))]
    if all(isinstance(x, str) for x in present):
        return Text(tuple(str(x) if isinstance(x, str) else None for x in items))
    if all(isinstance(x, Real | np.bool_) for x in present):
        return num([float(x) if isinstance(x, Real | np.bool_) else NA for x in items])
    return Seq(tuple(map(from_python, items)))


def _label(label: Any) -> str:
    """R has only text for names and levels, and writes the number 1 as "1"."""
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def _names(index: pd.Index) -> Names:
    unnamed = index.empty or (isinstance(index, pd.RangeIndex) and index.start == 0)
    return None if unnamed else tuple(map(_label, index))
