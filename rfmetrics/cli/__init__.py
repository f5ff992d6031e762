"""The `rfmetrics` command."""

from rfmetrics.cli.commands import main
from rfmetrics.cli.predict import predict
from rfmetrics.cli.show import show

main.add_command(predict)
main.add_command(show)

__all__ = ["main"]
