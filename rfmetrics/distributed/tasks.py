"""The two shapes of graph used here: a task on every partition, and a tree that merges their results."""

from collections.abc import Callable, Sequence
from typing import Any

from rfmetrics.distributed.progress import compute
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.rows import Rows, r_arithmetic

_FAN_IN = 8

ReadPart = Callable[[Any], Rows]


def on_each(task: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
    """The task on each part. It is sent once, as it may hold large tables."""
    from dask.delayed import delayed

    shared = delayed([task], traverse=False)
    return [
        delayed(_run)(shared, part, dask_key_name=f"summarise-{shared.key[-32:]}-{i}")
        for i, part in enumerate(parts)
    ]


def map_and_merge(task: Callable[[Any], Any], merge: Callable[[list[Any]], Any], parts: Sequence[Any]) -> Any:
    """Compute the merged result. The order of merging is fixed, so the result does not depend on timing."""
    from dask.delayed import delayed

    results = on_each(task, parts)
    while len(results) > 1:
        results = [delayed(_merge)(merge, *results[span]) for span in slices(len(results), _FAN_IN)]
    return compute(results[0])


@r_arithmetic
def _run(task: list[Callable[[Any], Any]], part: Any) -> Any:
    return task[0](part)


@r_arithmetic
def _merge(merge: Callable[[list[Any]], Any], *results: Any) -> Any:
    return merge(list(results))
