"""The passes over rows, in plain NumPy.

A summary takes weights and has a leading group axis, which an ungrouped call leaves out so that its
formulas run on scalars. Count and sum summaries merge, which gives blocks, threads and partitions.
"""
