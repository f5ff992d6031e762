"""Dates and date-times among the values that are compared."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.values import NA, Floats, Num, Text

_OFFSET = r"\d:\d\d(?::[\d.]+)? ?(?:Z|[-+]\d\d(?::?\d\d)?)$"


@dataclass(frozen=True, eq=False)
class Times(Num):
    """Microseconds from 1970: in UTC if there is a `zone`, and otherwise on the clock. A date is its midnight."""

    zone: tzinfo | None = None

    def index(self) -> pd.DatetimeIndex:
        known = np.isfinite(self.values)
        ticks = np.where(known, self.values, 0).astype(np.int64).view("M8[us]")
        times = pd.DatetimeIndex(np.where(known, ticks, np.datetime64("NaT", "us")))
        return times.tz_localize(UTC).tz_convert(self.zone) if self.zone else times

    def on_the_clock(self) -> "Times":
        return times(self.index().tz_localize(None)) if self.zone else self

    def text(self) -> Text:
        """ISO 8601, in UTC if there is a zone."""
        ticks = Times(self.values).index().to_numpy()
        texts = np.datetime_as_string(ticks, "auto", "UTC" if self.zone else "naive")
        return Text(tuple(np.where(np.isnat(ticks), np.array(None), texts).tolist()))


def times(moments: ArrayLike) -> Times:
    index = pd.DatetimeIndex(moments).as_unit("us")
    return Times(np.where(index.isna(), NA, index.asi8), None, index.tz)


def from_r(numbers: Floats, is_date: bool, zone: str | None) -> Times:
    """A Date's days, or a POSIXct's seconds. One in the zone of its R session is in UTC, as read_rds has it."""
    if is_date:
        return Times(np.floor(numbers) * 86_400e6)
    fraction, whole = np.modf(numbers)
    ticks = whole * 1e6 + np.rint(fraction * 1e6)
    try:
        return Times(ticks, None, ZoneInfo(zone) if zone else UTC)
    except (LookupError, ValueError, OSError):
        return Times(ticks, None, UTC)


def parsed(text: Text) -> Times | None:
    """None unless all are in ISO 8601, as R writes them, and all or none have an offset."""
    codes, labels = pd.Series(text.values, dtype=object).factorize()
    labels = pd.Series(labels, dtype="string[pyarrow]")
    read = pd.to_datetime(labels, format="ISO8601", utc=True, errors="coerce")
    zoned = labels.str.contains(_OFFSET)
    if read.isna().any() or zoned.any() != zoned.all() or not labels.str.match(r"\d{4}-\d\d-\d\d").all():
        return None if len(labels) else Times(np.full(len(codes), NA))
    return Times(np.append(times(read).values, NA)[codes], None, UTC if zoned.any() else None)


def alike(got: Times, want: Times) -> tuple[Times, Times]:
    """Two instants are compared as such. Beside a time that has no zone, an instant is what its own clock shows."""
    return (got, want) if got.zone and want.zone else (got.on_the_clock(), want.on_the_clock())
