"""The same calls on Dask. Each partition is read and summarised by the in-memory code, and the summaries merge.

Work runs on whatever client or scheduler is active.
"""

try:
    import dask.dataframe  # noqa: F401
except ImportError as error:
    raise ImportError('This needs Dask: pip install ".[dask]" in the rfmetrics checkout.') from error

from rfmetrics.distributed import ranking, rows  # noqa: F401  (they register how summaries are computed)
