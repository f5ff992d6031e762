"""A syrupy extension for results: numbers within a tolerance, and NA distinct from NaN."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from syrupy.types import SerializableData, SerializedData

from parity.case import RELATIVE
from parity.codec import decode, encode
from parity.compare import ABSOLUTE, Comparison
from parity.r.objects import from_rpy2, is_rpy2
from parity.results import as_value
from parity.testing import listed
from parity.times import Times
from parity.values import Frame, Record, Seq

FORMAT, VERSION = "rfmetrics-snapshot", 1


class SnapshotFormatError(ValueError):
    """A snapshot file that this release cannot read."""


def read_snapshot(text: SerializedData) -> Any:
    """The value in the text of a snapshot file."""
    damaged = "the snapshot file is damaged or is not one of rfmetrics's: delete it and record it again"
    try:
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise SnapshotFormatError(damaged)
        if content["version"] > VERSION:
            raise SnapshotFormatError(
                f"the snapshot has format version {content['version']}, and this release of rfmetrics "
                f"reads up to version {VERSION}: upgrade rfmetrics"
            )
        return decode(content["value"])
    except SnapshotFormatError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SnapshotFormatError(damaged) from error


def _storable(value: Any) -> Any:
    """The format has no times, so they are stored as text."""
    match value:
        case Times():
            return value.text()
        case Frame():
            return Frame({name: _storable(x) for name, x in value.columns.items()}, value.rows)
        case Record():
            return Record({name: _storable(x) for name, x in value.items.items()})
        case Seq():
            return Seq(tuple(map(_storable, value.items)))
    return value


class ResultSnapshot(SingleFileSnapshotExtension):
    """Use as `assert snapshot.use_extension(ResultSnapshot) == result`; `using` sets `keys`, `rel` and `abs`.

    It takes any result of rfmetrics, or an rpy2 object. syrupy writes each file atomically.
    """

    file_extension = "rfm"
    _write_mode = WriteMode.TEXT
    rel, abs = RELATIVE, ABSOLUTE
    keys: str | Sequence[str] | None = None

    @classmethod
    def using(
        cls, *, keys: str | Sequence[str] | None = None, rel: float | None = None, abs: float | None = None
    ) -> type["ResultSnapshot"]:
        """The extension with these options of `assert_matches_r`."""
        given = {"keys": keys, "rel": rel, "abs": abs}
        return type(cls.__name__, (cls,), {name: x for name, x in given.items() if x is not None})

    def serialize(self, data: SerializableData, **filters: Any) -> SerializedData:
        if filters.get("include") or filters.get("exclude"):
            raise TypeError("ResultSnapshot has no `include` or `exclude`: pass the part that you want")
        if self.keys is not None and isinstance(data, pd.DataFrame | pd.Series) and all(data.index.names):
            data = data.reset_index()
        value = _storable(from_rpy2(data, dated=True) if is_rpy2(data) else as_value(data))
        if self.keys is not None:  # refuse to record what the keys could never pair
            Comparison().by_keys(value, value, self.keys)
        content = {"format": FORMAT, "version": VERSION, "value": encode(value)}
        return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1) + "\n"

    def matches(self, *, serialized_data: SerializableData, snapshot_data: SerializableData) -> bool:
        return not self._differences(serialized_data, snapshot_data)

    def diff_lines(self, serialized_data: SerializedData, snapshot_data: SerializedData) -> Iterator[str]:
        if snapshot_data:
            yield from listed(self._differences(serialized_data, snapshot_data))

    def _differences(self, got: SerializedData, stored: SerializedData) -> list[str]:
        found = Comparison(self.rel, self.abs).by_keys(read_snapshot(got), read_snapshot(stored), self.keys)
        return found.differences
