"""Summaries of rows that stay in Dask's partitions. Each is summarised by the in-memory code, and those merge.

Work runs on whatever client or scheduler is active. Dask is imported only once its objects arrive.
"""
