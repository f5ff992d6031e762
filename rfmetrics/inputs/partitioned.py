"""Input that lives in Dask's partitions. It is refused wherever it would be collected in silence."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any, TypeVar, cast

from rfmetrics.rbase.conditions import InputError

Reader = TypeVar("Reader", bound=Callable[..., Any])

NEEDS_ALL_ROWS = (
    "needs all rows in one place, and Dask input is never collected silently. Call .compute() first."
)


class PartitionedInput(InputError):
    """Dask input reached code that reads rows in memory."""


def is_partitioned(x: object) -> bool:
    """Whether x is a Dask collection, or stands for one."""
    module = type(x).__module__
    if module.startswith("xarray"):
        return is_partitioned(getattr(x, "data", None))
    return module.startswith(("dask", "rfmetrics.inputs.rasters"))


def backend(name: str) -> Any:
    """A module of the optional outer layer that handles such input, loaded when some arrives."""
    return import_module(f"rfmetrics.distributed.{name}")


def also_partitioned(*labelled: bool) -> Callable[[Reader], Reader]:
    """Let a reader of (truth, estimate, weights) take Dask input, by running it on each partition.

    `labelled` says whether truth and estimate hold classes, whose levels must first be settled.
    """

    def decorate(reader: Reader) -> Reader:
        @wraps(reader)
        def read(truth: Any, estimate: Any, weights: Any = None, *others: Any, **named: Any) -> Any:
            try:
                return reader(truth, estimate, weights, *others, **named)
            except PartitionedInput:
                pass
            return backend("vectors").read(read, labelled, (truth, estimate, weights), others, named)

        return cast(Reader, read)

    return decorate
