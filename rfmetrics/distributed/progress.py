"""Running a Dask graph, with a progress bar if one is wanted."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import Any

_showing = ContextVar("showing", default=False)


@contextmanager
def progress() -> Iterator[None]:
    """Within this block, each pass over Dask data draws a bar on standard error, if that is a terminal."""
    token = _showing.set(sys.stderr.isatty())
    try:
        yield
    finally:
        _showing.reset(token)


def compute(collection: Any) -> Any:
    """The value of one Dask collection."""
    if not _showing.get():
        return collection.compute()
    import distributed
    from dask.diagnostics.progress import ProgressBar

    try:
        client = distributed.get_client()
    except ValueError:
        with ProgressBar(out=sys.stderr):
            return collection.compute()
    future = client.compute(collection)
    with redirect_stdout(sys.stderr):
        distributed.progress(future, notebook=False)
    return future.result()
