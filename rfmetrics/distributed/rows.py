"""Rows that stay in their partitions, and how they are summarised."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, cast

from rfmetrics.distributed.tasks import ReadPart, map_and_merge
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS, InputError
from rfmetrics.summaries.areas import Area, Contrast, Height, RankedArea
from rfmetrics.summaries.requests import Deferred, Mergeable, Request, merged, summarise
from rfmetrics.summaries.rows import Array, Rows

if TYPE_CHECKING:
    from dask.delayed import Delayed


def _refuse(*_: object, **__: object) -> NoReturn:
    raise InputError(f"This function {NEEDS_ALL_ROWS}")


class _Absent:
    """Has the layout of a column, and fails loudly if it is read."""

    def __init__(self, like: Array) -> None:
        self.ndim, self.shape = like.ndim, (None, *like.shape[1:])

    __len__ = __getitem__ = __array__ = _refuse


class PartitionedRows(Deferred):
    """`parts` gives the delayed parts with some columns. `read` turns one with those `used` into rows like `empty`."""

    in_memory = False

    def __init__(
        self,
        empty: Rows,
        parts: Callable[[list[Hashable]], Sequence["Delayed"]],
        used: Sequence[Hashable],
        read: ReadPart,
    ) -> None:
        columns = empty.truth, empty.estimate, empty.weights, empty.groups, empty.subgroups
        truth, estimate, weights, groups, subgroups = (
            cast(Any, x if x is None else _Absent(x)) for x in columns
        )
        super().__init__(
            truth, estimate, weights, empty.classes, empty.predicts_classes, groups, empty.n_groups, subgroups
        )
        self.empty, self.parts, self.used, self.read = empty, parts, list(dict.fromkeys(used)), read

    def map(self, change: Callable[[Rows], Rows]) -> Rows:
        return PartitionedRows(
            change(self.empty), self.parts, self.used, partial(_read_then, self.read, change)
        )

    replace = take = whole = missing = weighty = _refuse

    def summarise(self, jobs: Mapping[Any, Sequence[Request]]) -> list[list[Any]]:
        """One pass answers every mergeable request. Ranked areas share one shuffle."""
        if any(request.needs_rows for requests in jobs.values() for request in requests):
            _refuse()
        mergeable = {
            rows: [r for r in requests if isinstance(r, Mergeable)] for rows, requests in jobs.items()
        }
        shared = [(rows.read, requests) for rows, requests in mergeable.items() if requests]
        used = list(dict.fromkeys(name for rows in jobs for name in rows.used))
        answers = iter(map_and_merge(partial(_of_part, shared), merged, self.parts(used)) if shared else ())
        for rows, requests in jobs.items():
            if ranked := [request for request in requests if isinstance(request, RankedArea)]:
                contrasts = list(
                    dict.fromkeys(own for request in ranked for own in _contrasts(request, rows.classes))
                )
                heights = list(dict.fromkeys(request.height for request in ranked))
                for contrast, areas in zip(contrasts, rows._areas(contrasts, heights), strict=True):
                    rows.cache[contrast] = dict(zip(heights, areas, strict=True))
        return [
            [next(answers) if isinstance(r, Mergeable) else r.of(rows) for r in requests]
            for rows, requests in jobs.items()
        ]

    def area(self, contrast: Contrast, height: Height) -> Area:
        known: dict[Height, Area] = self.cache.get(contrast, {}) if contrast.class_weights is None else {}
        return known[height] if height in known else self._areas([contrast], [height])[0][0]

    def _areas(self, contrasts: Sequence[Contrast], heights: Sequence[Height]) -> list[list[Area]]:
        from rfmetrics.distributed.ranking import partitioned_areas

        return partitioned_areas(self.empty, self.parts(self.used), self.read, contrasts, heights)


def _contrasts(request: RankedArea, classes: int) -> list[Contrast]:
    codes = range(classes) if request.event is None else [request.event]
    return [Contrast(code, request.finite_only) for code in codes]


def _read_then(read: ReadPart, change: Callable[[Rows], Rows], part: object) -> Rows:
    return change(read(part))


def _of_part(jobs: Sequence[tuple[ReadPart, Sequence[Request]]], part: object) -> list[Any]:
    return [answer for read, requests in jobs for answer in summarise(read(part), requests)]
