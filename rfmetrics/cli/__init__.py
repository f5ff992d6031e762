"""The `rfmetrics` command."""

from rfmetrics.cli.commands import main

__all__ = ["main"]
