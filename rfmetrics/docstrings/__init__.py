"""What ``help()`` shows: NumPy-style docstrings, put together from a function's own and the glossary."""

from rfmetrics.docstrings.compose import documented as documented
