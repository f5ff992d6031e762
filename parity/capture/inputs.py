"""The data that a script passed, each kept once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(eq=False)
class Input:
    """A file of the spool, and R's first name for it. A frame has R's `header`, and a file for each used column."""

    name: str
    file: str
    header: tuple[str, ...] | None = None
    rows: int = 0
    columns: dict[str, str] = field(default_factory=dict)

    def in_order(self) -> dict[str, str]:
        return {name: self.columns[name] for name in self.header or () if name in self.columns}


class Inputs:
    def __init__(self) -> None:
        self._whole: dict[str, Input] = {}
        self._frames: defaultdict[tuple[tuple[str, ...], int], list[Input]] = defaultdict(list)
        self._count = 0

    def __iter__(self) -> Iterator[Input]:
        yield from self._whole.values()
        for frames in self._frames.values():
            yield from frames

    def whole(self, name: str, file: str) -> Input:
        return self._whole.setdefault(file, Input(name, file))

    def frame(self, name: str, header: Sequence[str], rows: int, columns: Mapping[str, str]) -> Input:
        """Calls that use different columns of a frame share it, unless a column has changed."""
        alike = self._frames[tuple(header), rows]
        for known in reversed(alike):
            agrees = all(known.columns.get(column, file) == file for column, file in columns.items())
            if agrees and (known.name == name or columns.keys() & known.columns.keys()):
                known.columns.update(columns)
                return known
        self._count += 1
        alike.append(Input(name, f"frame-{self._count}", tuple(header), rows, dict(columns)))
        return alike[-1]
