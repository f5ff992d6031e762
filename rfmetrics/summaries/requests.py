"""What a formula asks of the rows, and the one loop that answers it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Rows

if TYPE_CHECKING:
    from rfmetrics.summaries.areas import Area, Contrast, Height

_LEAST_ROWS = 1024  # in a block, however wide
_BLOCKS_PER_TASK = 4


class Request:
    """A summary to compute. Equal requests are computed once."""

    #: Whether it needs all rows in one place, such as a quantile or a lag does.
    needs_rows = True
    #: Whether it may be answered for some of the groups at a time.
    divisible = True
    #: Whether it serves only a warning, so that a quiet call goes without. It then follows the other requests.
    only_warns = False

    def of(self, rows: Rows) -> Any:
        raise NotImplementedError

    def quiet(self) -> "Request":
        """The same, for a request that scores other metrics: with their warnings off."""
        return self


class Mergeable(Request):
    """A summary that `of` computes on any block, and whose results `merge`."""

    needs_rows = False

    def cells(self, rows: Rows) -> int:
        """Its size. Blocks grow with it, so that merging stays a small part of the work."""
        return rows.n_groups


class Deferred(Rows):
    """Rows that are not written out in memory, and so answer requests in a way of their own."""

    def summarise(self, jobs: Mapping[Any, Sequence[Request]]) -> list[list[Any]]:
        """`summarise`, for these rows and others from their source, which may then be read once for all."""
        raise NotImplementedError

    def area(self, contrast: "Contrast", height: "Height") -> "Area":
        raise NotImplementedError


def summarise(rows: Rows, requests: Sequence[Request]) -> list[Any]:
    """Answer the requests; the mergeable ones share one pass."""
    if isinstance(rows, Deferred):
        return rows.summarise({rows: requests})[0]
    work = len(rows.truth) * rows.width
    if work <= blocks.BLOCK:
        block = rows.whole()
        return [request.of(block) for request in requests]
    mergeable = [request for request in requests if isinstance(request, Mergeable)]
    answers: dict[Request, Any] = {}
    if mergeable:
        size = max(blocks.BLOCK // rows.width, _LEAST_ROWS, *(4 * r.cells(rows) for r in mergeable), 1)

        def of_block(part: slice) -> list[Any]:
            block = rows.take(part)
            return [request.of(block) for request in mergeable]

        parts = blocks.slices(len(rows), size)
        tasks = [parts[span] for span in blocks.slices(len(parts), _BLOCKS_PER_TASK)]
        totals = merged(blocks.in_parallel(lambda task: merged(map(of_block, task)), tasks, work))
        answers = dict(zip(mergeable, totals, strict=True))
    return [answers[request] if request in answers else request.of(rows) for request in requests]


def merged(parts: Iterable[list[Any]]) -> list[Any]:
    """Merge, position by position, the answers from several parts of the data."""
    return reduce(lambda ours, theirs: [merge(a, b) for a, b in zip(ours, theirs, strict=True)], parts)


def merge(ours: Any, theirs: Any) -> Any:
    """Answers add up, a named tuple field by field, unless they have a ``merge`` method of their own."""
    if hasattr(ours, "merge"):
        return ours.merge(theirs)
    if isinstance(ours, tuple):
        return type(ours)(*map(merge, ours, theirs))
    return None if ours is None else ours + theirs
