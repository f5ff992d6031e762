"""Cache-sized blocks and threads. Block boundaries never depend on the threads, so neither do results."""

import contextvars
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from rfmetrics.summaries.rows import Array, Values

BLOCK = 1 << 16
THREADED_FROM = 1 << 19
_MOST_THREADS = 8
_BLAS_RUN = 1 << 13  # OpenBLAS threads longer dot products, and their rounding then depends on the machine

# glibc hands freed memory back to the system until it has seen a large block freed. Until then every block's
# temporaries would be faulted in afresh, which costs several times the arithmetic. No page is touched here.
np.empty(16 << 20, np.uint8)

Item = TypeVar("Item")
Result = TypeVar("Result")


def slices(length: int, size: int | None = None) -> list[slice]:
    """Cut a range into blocks. An empty range has one empty block."""
    size = size or BLOCK
    return [slice(start, min(start + size, length)) for start in range(0, max(length, 1), size)]


def thread_count(work: int) -> int:
    """How many threads so many numbers deserve. RFMETRICS_THREADS sets the most."""
    # Off the main thread, the caller is running in parallel already.
    if work < THREADED_FROM or threading.current_thread() is not threading.main_thread():
        return 1
    if (asked := os.environ.get("RFMETRICS_THREADS", "")).isdecimal():
        return max(int(asked), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def in_parallel(task: Callable[[Item], Result], items: Sequence[Item], work: int) -> Iterator[Result]:
    """Map in order, on threads if the work is large."""
    threads = min(thread_count(work), len(items))
    if threads <= 1:
        yield from map(task, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    context = contextvars.copy_context()  # carries NumPy's error state
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(lambda item: context.copy().run(task, item), items)


def each_block(task: Callable[[slice], Result], length: int) -> list[Result]:
    """Run a task on every block of a range."""
    if length <= BLOCK:
        return [task(slice(0, length))]
    blocks = slices(length)
    spans = [blocks[span] for span in slices(len(blocks), 8)]
    return [
        result
        for results in in_parallel(lambda span: [*map(task, span)], spans, length)
        for result in results
    ]


def dot(a: Array, b: Array) -> Values:
    """The sum of products along the last axis."""
    length = a.shape[-1]
    if length <= _BLAS_RUN:
        return a.dot(b) if a.ndim == 1 else np.vecdot(a, b)
    cut = length - length % _BLAS_RUN
    runs = [x[..., :cut].reshape(*x.shape[:-1], -1, _BLAS_RUN) for x in (a, b)]
    total = np.vecdot(*runs).sum(axis=-1)
    return total if cut == length else total + np.vecdot(a[..., cut:], b[..., cut:])
