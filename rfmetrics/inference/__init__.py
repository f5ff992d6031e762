"""Beyond R: intervals, paired comparisons, per-class results and area-adjusted map accuracy.

Nothing here holds a metric's formula. Each function rearranges rows or summaries and asks the registry.
"""
