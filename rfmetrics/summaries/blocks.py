"""Cache-sized blocks and threads. Block boundaries never depend on the threads, so neither do results."""

import contextvars
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from rfmetrics.summaries.rows import Array, Values

if TYPE_CHECKING:
    from concurrent.futures import Executor

BLOCK = 1 << 17
THREADED_FROM = 1 << 19
_MOST_THREADS = 8
_LONGEST_BLAS_CALL = 1 << 13  # OpenBLAS threads longer ones, and their rounding then depends on the machine
_RUN = 256  # NumPy lets other threads run only during a call of over 500 products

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
    threads = thread_count(work)
    if min(threads, len(items)) <= 1:
        return map(task, items)
    context = contextvars.copy_context()  # carries NumPy's error state
    return _pool(threads, os.getpid()).map(lambda item: context.copy().run(task, item), items)


@lru_cache(maxsize=1)
def _pool(threads: int, process: int) -> "Executor":
    """Starting threads costs as much as summing a million numbers. A forked process needs its own."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads, "rfmetrics")


def each_block(task: Callable[[slice], Result], length: int) -> list[Result]:
    """Run a task on every block of a range."""
    if length <= BLOCK:
        return [task(slice(0, length))]
    blocks = slices(length)
    spans = [blocks[span] for span in slices(len(blocks), 4)]
    return [
        result
        for results in in_parallel(lambda span: [*map(task, span)], spans, length)
        for result in results
    ]


def dot(a: Array, b: Array) -> Values:
    """The sum of products along the last axis."""
    length = a.shape[-1]
    if length <= _LONGEST_BLAS_CALL:
        return a.dot(b) if a.ndim == 1 else np.vecdot(a, b)
    cut = length - length % _RUN
    runs = [x[..., :cut].reshape(*x.shape[:-1], -1, _RUN) for x in (a, b)]
    total = np.vecdot(*runs).sum(axis=-1)
    return total if cut == length else total + np.vecdot(a[..., cut:], b[..., cut:])
