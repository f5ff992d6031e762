"""Libraries that only some calls need."""

from importlib import import_module
from typing import Any


class MissingExtra(ImportError):
    """An optional library is not installed."""


def optional(module: str, purpose: str, extra: str) -> Any:
    """Import a module, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{purpose} needs {error.name or module}, from the extra `{extra}`. "
            f'In the rfmetrics folder, run: pip install ".[{extra}]"'
        ) from error
