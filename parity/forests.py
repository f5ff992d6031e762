"""Forests that R grows and runs, against `rf.predict`."""

import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rfmetrics as rf
from parity.compare import Comparison
from parity.ours import from_python
from parity.values import Record, num

SCRIPT = Path(__file__).with_name("r") / "forests.R"
TOLERANCE = 1e-12
# For 1 less a share, which may be near 0.
_FLOOR = 1e-15
_AT_ONCE = 100
# What R reports of its own run.
_NOT_RESULTS = {"call", "forest", "ctime.internal", "ctime.external", "block.size"}
# These lines follow the current manual, and tests/live/test_saved_forests.py holds them to it.
_BY_THE_MANUAL = re.compile(r"CRPS|G-mean|AUC|Confusion matrix")


def grow(file: Path, seed: int, first: int, count: int, small: bool = False) -> None:
    """Have R save some forests, each with new rows and its predictions."""
    arguments = ["Rscript", SCRIPT, file, seed, first, count, *["small"] * small]
    subprocess.run(list(map(str, arguments)), check=True)


def fresh_cases(seed: int, count: int) -> Iterator[Mapping[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        for first in range(0, count, _AT_ONCE):
            grow(file := Path(folder, "forests.rds"), seed, first, min(_AT_ONCE, count - first))
            yield from rf.read_rds(file)


def differences(case: Mapping[str, Any]) -> Iterator[str]:
    """Between R's results and ours, for the new rows and for none."""
    for name, newdata in ("predicted", case["new"]), ("restored", None):
        if (theirs := case.get(name)) is None:
            continue
        rf.set_seed(int(case["number"][0]))
        try:
            with warnings.catch_warnings(action="ignore", category=rf.MetricWarning):
                warnings.simplefilter("ignore", rf.DiffersFromR)
                ours = rf.predict(case["forest"], newdata)
                misprinted = _misprinted(ours, theirs["printed"][0])
        finally:
            rf.set_seed(None)
        found = list(compare(ours, theirs["result"], name))
        yield from found or _other_ties(ours, theirs["result"], name)
        yield from (f"{name} prints {shown!r}, not {wanted!r}" for shown, wanted in misprinted)


def _other_ties(ours: Mapping[str, Any], theirs: Mapping[str, Any], where: str) -> Iterator[str]:
    """A last bit is within the tolerance, but moves an AUC if it parts rows that tie."""
    for name in "predicted", "survival", "chf", "cif":
        if theirs.get(name) is not None:
            own, wanted = (np.asarray(x[name]).reshape(len(x[name]), -1) for x in (ours, theirs))
            if not pd.DataFrame(own).rank().equals(pd.DataFrame(wanted).rank()):
                yield f"{where}[{name!r}] ranks its rows otherwise than R's"


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line and not _BY_THE_MANUAL.search(line)]


def _misprinted(ours: rf.Forest, printed: str) -> list[tuple[str | None, str | None]]:
    """A figure that ends in an exact 5 is rounded by its last bit, so it may print as either neighbour does."""
    shown, wanted = _lines(repr(ours)), _lines(printed)
    if shown == wanted:
        return []
    scored = [name for name in ("predicted", "predicted.oob") if ours.get(name) is not None]
    neighbours = [
        _lines(repr(rf.Forest(ours | {x: ours[x] * scale for x in scored}).described(ours.r_class, {})))
        for scale in (1 - TOLERANCE, 1 + TOLERANCE)
    ]
    return [(own[0], line) for line, *own in zip_longest(wanted, shown, *neighbours) if line not in own]


def compare(ours: Any, theirs: Any, where: str) -> Iterator[str]:
    """Each component that R has. NA and NaN are alike."""
    found = Comparison(TOLERANCE, _FLOOR, gaps="alike").values(
        _value(ours, theirs), _value(theirs, theirs), where
    )
    return iter(found.differences)


def _value(x: Any, like: Any) -> Any:
    """Only the components that R's result has, and of an array only its shape and its cells."""
    if isinstance(x, pd.DataFrame) and isinstance(like, pd.DataFrame):
        return Record({name: _value(x[name], like.get(name)) for name in x})
    if isinstance(x, Mapping) and isinstance(like, Mapping):
        return Record({name: _value(x.get(name), like[name]) for name in like if name not in _NOT_RESULTS})
    if x is None:
        return None
    cells = np.asarray(x)
    values = num(cells.ravel()) if cells.dtype.kind in "iufb" else from_python(cells.ravel().astype(object))
    return values if cells.ndim == 1 else Record({"dim": num(cells.shape), "cells": values})
