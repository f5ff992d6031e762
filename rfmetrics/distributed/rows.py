"""Rows that stay in their partitions, and how they are summarised."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

from rfmetrics.distributed.tasks import map_and_merge
from rfmetrics.inputs.partitioned import NEEDS_ALL_ROWS, PartitionedInput
from rfmetrics.summaries.requests import Mergeable, Request, merged, summarise, summarise_together
from rfmetrics.summaries.rows import Rows

ReadPart = Callable[[Any], Rows]


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise PartitionedInput(f"This function {NEEDS_ALL_ROWS}")


class _Absent:
    """Has the layout of a column, and fails loudly if it is read."""

    def __init__(self, like: Any) -> None:
        self.ndim, self.shape = like.ndim, (None, *like.shape[1:])

    __len__ = __getitem__ = __array__ = _refuse


class PartitionedRows(Rows):
    """`read` turns each of the delayed `parts` into rows like the `empty` ones."""

    in_memory = False

    def __init__(self, empty: Rows, parts: Sequence[Any], read: ReadPart) -> None:
        columns = empty.truth, empty.estimate, empty.weights, empty.groups
        absent: list[Any] = [None if column is None else _Absent(column) for column in columns]
        super().__init__(
            absent[0], absent[1], absent[2], empty.classes, empty.predicts_classes, absent[3], empty.n_groups
        )
        self.empty, self.parts, self.read = empty, parts, read

    def map(self, change: Callable[[Rows], Rows]) -> Rows:
        return PartitionedRows(change(self.empty), self.parts, partial(_read_then, self.read, change))

    replace = take = whole = missing = weighty = _refuse


def _read_then(read: ReadPart, change: Callable[[Rows], Rows], part: Any) -> Rows:
    return change(read(part))


@summarise.register
def _summarise(rows: PartitionedRows, requests: Sequence[Request]) -> list[Any]:
    return _summarise_together(rows, {rows: requests})[0]


@summarise_together.register
def _summarise_together(first: PartitionedRows, jobs: Mapping[Any, Sequence[Request]]) -> list[list[Any]]:
    """One pass answers every mergeable request. The others make passes of their own."""
    if any(request.needs_rows for requests in jobs.values() for request in requests):
        _refuse()
    shared = [
        (rows.read, [r for r in requests if isinstance(r, Mergeable)]) for rows, requests in jobs.items()
    ]
    shared = [(read, requests) for read, requests in shared if requests]
    answers = iter(map_and_merge(partial(_of_part, shared), merged, first.parts) if shared else ())
    return [
        [next(answers) if isinstance(r, Mergeable) else r.of(rows) for r in requests]
        for rows, requests in jobs.items()
    ]


def _of_part(jobs: Sequence[tuple[ReadPart, Sequence[Request]]], part: Any) -> list[Any]:
    return [answer for read, requests in jobs for answer in summarise(read(part), requests)]
