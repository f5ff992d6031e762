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

SCRIPT = Path(__file__).with_name("r") / "forests.R"
TOLERANCE = 1e-12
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
                ours = rf.predict(case["forest"], newdata)
                misprinted = _misprinted(ours, theirs["printed"][0])
        finally:
            rf.set_seed(None)
        yield from compare(ours, theirs["result"], name)
        yield from (f"{name} prints {shown!r}, not {wanted!r}" for shown, wanted in misprinted)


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
    """Each component that R has."""
    if isinstance(theirs, Mapping) or (isinstance(theirs, pd.DataFrame) and isinstance(ours, pd.DataFrame)):
        if isinstance(theirs, pd.DataFrame) and list(ours) != list(theirs):
            yield f"{where} has the columns {list(ours)}, not {list(theirs)}"
            return
        for name in theirs:
            if name not in _NOT_RESULTS and (theirs[name] is not None or name in ours):
                yield from compare(ours.get(name), theirs[name], f"{where}${name}")
    elif ours is None or theirs is None or np.shape(ours) != np.shape(theirs):
        if ours is not theirs:
            shapes = [None if x is None else np.shape(x) for x in (ours, theirs)]
            yield f"{where} has the shape {shapes[0]}, not {shapes[1]}"
    elif theirs.dtype.kind in "iufb":
        a, b = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
        # The floor is for 1 less a share, which may be near 0.
        if not (same := np.isclose(a, b, TOLERANCE, 1e-15, equal_nan=True)).all():
            yield f"{where} has {a[~same][0]!r} for {b[~same][0]!r}"
    elif not pd.Series(np.asarray(ours, object)).equals(pd.Series(np.asarray(theirs, object))):
        yield f"{where} has other labels"
