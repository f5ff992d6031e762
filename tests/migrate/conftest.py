import json
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

from rfmetrics.cli import main


class Command:
    """`rfmetrics score` on a file, or on text that it first writes to one."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, source, options):
        if isinstance(source, str | bytes):
            content, source = source, self.folder / "data.csv"
            source.write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(main, ["score", str(source), *shlex.split(options)], catch_exceptions=False)

    def table(self, source, options):
        result = self.run(source, f"{options} --format json")
        assert result.exit_code == 0, result.output
        self.warnings = result.stderr
        return pd.DataFrame(json.loads(result.stdout))

    def estimates(self, source, options):
        return self.table(source, options)[".estimate"].tolist()

    def error(self, source, options):
        result = self.run(source, options)
        assert result.exit_code != 0
        assert result.stdout == ""
        assert result.stderr.startswith("Error: ")
        assert result.stderr.count("\n") == 1
        return result.stderr


@pytest.fixture
def score(tmp_path):
    return Command(tmp_path)
