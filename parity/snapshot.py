"""A syrupy extension for results: numbers within a tolerance, and NA distinct from NaN."""

import json
from collections.abc import Iterator
from typing import Any

from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from syrupy.types import SerializableData, SerializedData

from parity.case import RELATIVE
from parity.codec import decode, encode
from parity.compare import ABSOLUTE, Comparison
from parity.ours import from_python
from parity.r.objects import from_rpy2, is_rpy2
from parity.testing import listed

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


class ResultSnapshot(SingleFileSnapshotExtension):
    """Use as `assert snapshot.use_extension(ResultSnapshot) == result`; subclass it to set `rel` and `abs`.

    It takes any result of rfmetrics, or an rpy2 object. syrupy writes each file atomically.
    """

    file_extension = "rfm"
    _write_mode = WriteMode.TEXT
    rel, abs = RELATIVE, ABSOLUTE

    def serialize(self, data: SerializableData, **filters: Any) -> SerializedData:
        if filters.get("include") or filters.get("exclude"):
            raise TypeError("ResultSnapshot has no `include` or `exclude`: pass the part that you want")
        value = from_rpy2(data) if is_rpy2(data) else from_python(data)
        content = {"format": FORMAT, "version": VERSION, "value": encode(value)}
        return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1) + "\n"

    def matches(self, *, serialized_data: SerializableData, snapshot_data: SerializableData) -> bool:
        return not self._differences(serialized_data, snapshot_data)

    def diff_lines(self, serialized_data: SerializedData, snapshot_data: SerializedData) -> Iterator[str]:
        if snapshot_data:
            yield from listed(self._differences(serialized_data, snapshot_data))

    def _differences(self, got: SerializedData, stored: SerializedData) -> list[str]:
        return Comparison(self.rel, self.abs).values(read_snapshot(got), read_snapshot(stored)).differences
