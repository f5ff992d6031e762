"""R's Date, POSIXct and POSIXlt."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from rfmetrics.files.r.nodes import Node
from rfmetrics.summaries.rows import Array

_DAY = 86_400
# From the year 1 to 9999, in seconds from 1970. Time zones are known a day short of either end.
_FIRST, _LAST = -62_135_596_800, 253_402_300_800
_FIELDS = "year", "mon", "mday", "hour", "min", "sec", "isdst"


def dates(node: Node) -> "Array | pd.api.extensions.ExtensionArray":
    days = node.numbers()
    with np.errstate(over="ignore"):
        return _with_far_ones(_clock(days * _DAY), days)


def instants(node: Node) -> "Array | pd.api.extensions.ExtensionArray":
    """In their own time zone, or in UTC if they were in that of the R session."""
    seconds = node.numbers()
    return _with_far_ones(
        _clock(seconds).tz_localize("UTC").tz_convert(_zone(node, seconds) or "UTC"), seconds
    )


def clock_times(node: Node) -> "Array | pd.api.extensions.ExtensionArray | None":
    """POSIXlt, with no time zone if it was that of the R session. None if a field is lacking."""
    given = dict(zip(node.get("names").labels(), node.members(), strict=False))
    fields = [given[name].numbers() for name in _FIELDS if name in given]
    size = max(map(len, fields), default=0)
    if len(fields) < len(_FIELDS) or (size and not all(map(len, fields))):
        return None
    year, month, day, hour, minute, second, summer = (np.resize(field, size) for field in fields)
    with np.errstate(over="ignore", invalid="ignore"):
        months = (year - 70) * 12 + month
        days = months.astype(np.int64).view("M8[M]").astype("M8[D]").view(np.int64) + day - 1
        seconds = np.where(np.isfinite(months), days * _DAY + hour * 3600 + minute * 60 + second, np.nan)
    seconds = np.where(np.isinf(second), second, seconds)
    times = _clock(seconds).tz_localize(
        _zone(node, seconds), ambiguous=summer > 0, nonexistent="shift_forward"
    )
    return _with_far_ones(times, seconds)


def _clock(seconds: Array) -> pd.DatetimeIndex:
    held = (seconds >= _FIRST) & (seconds < _LAST)
    fraction, whole = np.modf(np.where(held, seconds, 0))
    ticks = whole.astype(np.int64) * 10**6 + np.rint(fraction * 10**6).astype(np.int64)
    return pd.DatetimeIndex(np.where(held, ticks.view("M8[us]"), np.datetime64("NaT", "us")))


def _zone(node: Node, seconds: Array) -> ZoneInfo | None:
    if (np.isfinite(seconds) & ((seconds < _FIRST + _DAY) | (seconds > _LAST - _DAY))).any():
        return None
    try:
        return ZoneInfo(node.get("tzone").labels()[0])
    except (LookupError, ValueError, OSError):
        return None


def _with_far_ones(times: pd.DatetimeIndex, numbers: Array) -> "Array | pd.api.extensions.ExtensionArray":
    """An infinite time is not a missing one, so what pandas cannot hold stays R's number."""
    far = times.isna() & ~np.isnan(numbers)
    return np.where(far, numbers, times.astype(object)) if far.any() else times.array
