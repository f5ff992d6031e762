"""R objects as values, whether they come from rpy2 or from an .rds file."""

import os
from typing import Any

import numpy as np

from parity.ours import RAND
from parity.times import from_r
from parity.values import NA, Factor, Frame, Matrix, Names, Num, Record, Seq, Surv, Text, is_na_real, num
from rfmetrics.files.r.nodes import Node
from rfmetrics.files.r.parser import parse

_NA_INTEGER = -(2**31)
# Others, such as xtabs's call and dplyr's groups, are not part of a result.
_ATTRIBUTES = frozenset({"names", "levels", "class", "dim", "dimnames", "row.names", "rand", "tzone"})


def is_rpy2(thing: object) -> bool:
    """Answers without importing rpy2, which would start R."""
    return any(kind.__module__.startswith("rpy2.") for kind in type(thing).__mro__)


def from_rpy2(sexp: Any, dated: bool = False) -> Any:
    """Dates and date-times are R's plain numbers, unless `dated`."""
    from rpy2 import rinterface as ri

    kind = ri.RTYPES(sexp.typeof).name
    data: Num | Text | Seq
    if kind == "NILSXP":
        return None
    # The base classes' methods skip the conversions of rpy2.robjects, whatever the caller has switched on.
    if kind == "REALSXP":
        data = num(np.ravel(ri.FloatSexpVector(sexp).memoryview(), order="F") if len(sexp) else [])
    elif kind in ("INTSXP", "LGLSXP"):
        vector = ri.IntSexpVector(sexp) if kind == "INTSXP" else ri.BoolSexpVector(sexp)
        data = _integers(np.ravel(vector.memoryview(), order="F") if len(sexp) else [])
    elif kind == "STRSXP":
        data = Text(tuple(x if isinstance(x, str) else None for x in ri.StrSexpVector(sexp)))
    elif kind == "VECSXP":
        data = Seq(tuple(from_rpy2(x, dated) for x in ri.ListSexpVector(sexp)))
    else:
        raise _unreadable(kind)
    names = _ATTRIBUTES.intersection(sexp.list_attrs())
    return _with_attributes(data, {name: from_rpy2(ri.Sexp.do_slot(sexp, name)) for name in names}, dated)


def from_rds(path: str | os.PathLike[str], dated: bool = False) -> Any:
    node, is_workspace = parse(path)
    if is_workspace:
        raise ValueError(f"{os.fspath(path)} is a workspace from save(): write the result with saveRDS()")
    return _from_saved(node, dated)


def _from_saved(x: Node, dated: bool = False) -> Any:
    data: Num | Text | Seq
    match x.kind:
        case "NULL":
            return None
        case "double" | "integer" | "logical":
            data = num(x.numbers())
        case "character":
            data = Text(tuple(x.strings()))
        case "list":
            data = Seq(tuple(_from_saved(member, dated) for member in x.members()))
        case kind:
            raise _unreadable(kind)
    attributes = {k: _from_saved(v) for k, v in x.attributes.items() if k in _ATTRIBUTES}
    return _with_attributes(data, attributes, dated)


def _unreadable(kind: str) -> TypeError:
    return TypeError(f"the R object holds a {kind}, but a result is vectors, matrices, frames and lists")


def _integers(values: Any) -> Num:
    return num(np.where(np.equal(values, _NA_INTEGER), NA, values))


def _names(value: Any) -> Names:
    if isinstance(value, Num):  # integer row names; a leading NA means 1 to n
        return None if np.isnan(value.values).any() else tuple(f"{x:.0f}" for x in value.values) or None
    return None if value is None else tuple("NA" if x is None else x for x in value.values) or None


def _with_attributes(data: Num | Text | Seq, attributes: dict[str, Any], dated: bool) -> Any:
    classes = _names(attributes.get("class")) or ()
    names = _names(attributes.get("names"))
    if "rand" in attributes and names:
        parts = data.items if isinstance(data, Seq) else [num(x) for x in np.asarray(data.values)]
        return Record({**dict(zip(names, parts, strict=True)), RAND: attributes["rand"]})
    if isinstance(data, Seq):
        members = dict(zip(names, data.items, strict=True)) if names else {}
        if "data.frame" in classes:
            # A named column prints and compares as a plain one.
            columns = {name: Num(x.values) if type(x) is Num else x for name, x in members.items()}
            return Frame(columns, _names(attributes.get("row.names")))
        # Repeated names, such as those of table()'s untitled axes, would lose members.
        return Record(members) if names and len(members) == len(names) else data
    if isinstance(data, Text):
        return data
    # R's NA may be a signalling NaN, on which NumPy's arithmetic would warn.
    data = Num(np.where(is_na_real(data.values), NA, data.values))
    if dated and {"Date", "POSIXct"}.intersection(classes):
        return from_r(data.values, "Date" in classes, (_names(attributes.get("tzone")) or ("",))[0])
    if "factor" in classes:
        codes = np.nan_to_num(data.values).astype(np.int64) - 1
        return Factor(codes, _names(attributes["levels"]) or (), "ordered" in classes)
    if "dim" not in attributes:
        return Num(data.values, names)
    shape = attributes["dim"].values.astype(int)
    dimnames = attributes.get("dimnames", Seq((None,) * len(shape)))
    axes = [_names(x) for x in (dimnames.items.values() if isinstance(dimnames, Record) else dimnames.items)]
    if len(shape) == 1:
        return Num(data.values, axes[0])
    if len(shape) > 2:
        raise _unreadable(f"{len(shape)}-way array")
    cells = data.values.reshape(shape, order="F")
    return Surv(cells[:, 0], cells[:, 1]) if "Surv" in classes else Matrix(cells, axes[1], axes[0])
