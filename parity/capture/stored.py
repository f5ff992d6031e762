"""What the written tests run on. Every later release must run them, so this interface only ever grows."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rfmetrics as rf
from parity import forests
from parity.testing import assert_matches_r, listed
from rfmetrics.rbase.random import set_state

FORMAT = 1
DATA = "data"


class Capture:
    """The data beside a test file that `python -m parity capture` wrote."""

    def __init__(self, test_file: str | os.PathLike[str], *, format: int, **newer: object) -> None:
        if format > FORMAT:
            raise rf.InputError(
                f"{os.fspath(test_file)} is a capture of format {format}, and rfmetrics {rf.__version__} reads "
                f"up to {FORMAT}. Upgrade rfmetrics."
            )
        if newer:
            raise TypeError(f"Capture() takes no {next(iter(newer))!r}")
        self._folder = Path(test_file).resolve().with_name(DATA)
        self._read = lru_cache(maxsize=8)(rf.read_rds)

    def data(self, name: str) -> Any:
        """An input of the R script, as `rf.read_rds` gives it."""
        value = self._read(self._path(name))
        return value.copy(deep=False) if isinstance(value, pd.DataFrame) else value

    @contextmanager
    def expect(
        self,
        place: str,
        result: str | None = None,
        *,
        warns: bool = False,
        raises: type[Exception] | None = None,
        random_state: str | None = None,
    ) -> Iterator[Callable[[Any], None]]:
        """Hold a block to the R call at `place`, which any failure names.

        The block must raise `raises`, or else pass the stored `result` to the function that this gives, and
        issue a MetricWarning exactly if `warns`. Ties follow R's stored `random_state`.
        """
        __tracebackhide__ = True
        results: list[Any] = []
        if random_state:
            state = self.data(random_state).astype(np.int64)
            set_state(state[2:], int(state[1]))
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", rf.MetricWarning)
                warnings.simplefilter("ignore", rf.DiffersFromR)  # the test's comment says so already
                yield results.append
        except Exception as error:
            if raises and isinstance(error, raises):
                return
            raise AssertionError(f"{place}: got {type(error).__name__}: {error}") from error
        finally:
            rf.set_seed(None)
        if raises or result is None or not results:
            wanted = f"{raises.__name__}, and nothing was refused" if raises else "a result to check"
            raise AssertionError(f"{place}: expected {wanted}")
        try:
            for ours in results:
                _compare(ours, self._path(result))
            _check_warnings(caught, warns)
        except (AssertionError, TypeError) as error:  # the latter if it is no kind of result
            raise AssertionError(f"{place}: {error}") from None

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.rds"


def _compare(ours: Any, path: Path) -> None:
    if isinstance(ours, rf.Forest):
        if found := list(forests.compare(ours, rf.read_rds(path), "result")):
            raise AssertionError("\n  ".join(["the result differs from R's:", *listed(found)]))
    elif callable(ours):  # a set or a metric: its numbers are tested where the script uses it
        assert_matches_r([metric.direction for metric in getattr(ours, "metrics", [ours])], path)
    else:
        assert_matches_r(ours, path, strict=True)


def _check_warnings(caught: list[warnings.WarningMessage], warns: bool) -> None:
    ours = [str(x.message) for x in caught if issubclass(x.category, rf.MetricWarning)]
    for other in caught:
        if not issubclass(other.category, rf.MetricWarning):
            warnings.warn_explicit(other.message, other.category, other.filename, other.lineno)
    if bool(ours) != warns:
        raise AssertionError(
            f"expected no MetricWarning, got: {ours[0]}" if ours else "expected a MetricWarning"
        )
