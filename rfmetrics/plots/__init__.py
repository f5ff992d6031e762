"""Pictures, on matplotlib. Imported only when one is drawn."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        'Plots need matplotlib: pip install ".[plot]" in the rfmetrics checkout. '
        "get_imbalanced_optimize() works without it if plot_it=False."
    ) from error
