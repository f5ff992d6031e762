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


def is_ours(frame: FrameType) -> bool:
    """Whether it runs this package's code."""
    return frame.f_code.co_filename.startswith(_PACKAGE_FOLDER)


def users_frame() -> tuple[FrameType, int]:
    """The first frame outside this package, and its `stacklevel` for the caller."""
    frame, level = sys._getframe(1), 1
    while frame.f_back is not None and (
        is_ours(frame) or frame.f_globals.get("__name__", "").startswith(_GO_BETWEENS)
    ):
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(message: str, category: type[Warning] = MetricWarning) -> None:
    """Issue a warning at the first line outside this package."""
    warnings.warn(message, category, stacklevel=users_frame()[1])


def printable(text: str) -> str:
    """With line breaks and a terminal's control characters spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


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
