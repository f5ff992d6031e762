"""The counterparts of R's ``stop()`` and ``warning()``."""

import os
import sys
import warnings
from collections.abc import Iterable
from types import FrameType

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
# NumPy's errstate and a frame's pipe() stand between a user's line and ours.
_GO_BETWEENS = "numpy.", "pandas.", "polars."

NEEDS_ALL_ROWS = (
    "needs all rows in one place, and Dask input is never collected silently. Call .compute() first."
)


class InputError(ValueError):
    """The input cannot be scored. The message names the argument, the cause and the fix."""

    __module__ = "rfmetrics"


class MetricWarning(UserWarning):
    """A result is undefined, or was computed from less than it was given."""

    __module__ = "rfmetrics"


class DiffersFromR(UserWarning):
    """A number is not the one that the current R release gives, on purpose.

    The message starts with the name of the known difference, so a filter can pick one:
    ``warnings.filterwarnings("ignore", "gini-ties", rf.DiffersFromR)``.
    """

    __module__ = "rfmetrics"

    @property
    def entry(self) -> str:
        """The name of the known difference."""
        return str(self).partition(":")[0]


def warn(message: str, category: type[Warning] = MetricWarning) -> None:
    """Issue a warning at the first line outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and (
        frame.f_code.co_filename.startswith(_PACKAGE_FOLDER)
        or frame.f_globals.get("__name__", "").startswith(_GO_BETWEENS)
    ):
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote a few items for a message."""
    quoted = [repr(item) for item in items]
    return ", ".join(quoted[:most]) + (f", ... ({len(quoted)} in all)" if len(quoted) > most else "")


def nearest(word: object, known: Iterable[object]) -> str:
    """A sentence that suggests the known name closest to a mistyped one, or lists them."""
    from difflib import get_close_matches

    names = {str(name).lower(): name for name in known}
    close = get_close_matches(str(word).lower(), names, n=1)
    return f"Did you mean {names[close[0]]!r}?" if close else f"Choose from {listing(names.values(), 12)}."
