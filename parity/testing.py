"""For users' own test suites: hold a result to R's."""

import os
from typing import Any

from parity.case import RELATIVE
from parity.compare import ABSOLUTE, Comparison
from parity.ours import from_python
from parity.r.objects import from_rds, from_rpy2, is_rpy2

_SHOWN = 10


def listed(differences: list[str]) -> list[str]:
    hidden = len(differences) - _SHOWN
    return differences[:_SHOWN] + ([f"and {hidden} more"] if hidden > 0 else [])


def assert_matches_r(result: Any, reference: Any, *, rel: float = RELATIVE, abs: float = ABSOLUTE) -> None:
    """Raise AssertionError, naming each cell that differs, unless `result` equals R's `reference`.

    `reference` is the path of a file written by `saveRDS()`, or an rpy2 object. Numbers may differ by `rel`
    times R's value or by `abs`, whichever is larger. Names, order, levels and NA against NaN must agree.
    """
    __tracebackhide__ = True
    if isinstance(reference, str | os.PathLike):
        expected = from_rds(reference)
    elif is_rpy2(reference):
        expected = from_rpy2(reference)
    else:
        raise TypeError(
            f"reference is a {type(reference).__name__}: pass the path of an .rds file, or an rpy2 object "
            "that no converter has turned into NumPy or pandas"
        )
    if differences := Comparison(rel, abs).values(from_python(result), expected).differences:
        raise AssertionError("\n  ".join(["the result differs from R's:", *listed(differences)]))
