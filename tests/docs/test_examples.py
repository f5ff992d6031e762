"""Run the Python examples and the ``rfmetrics`` commands of every page.

A page's blocks run in order, in one namespace and one new folder. That holds docs/data, the files that
earlier blocks wrote, those of the checkout that a command names, and those that ``$ cat FILE`` has shown.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics.catalog import METRICS
from tests.docs.pages import FLAGS, ROOT, blocks, mismatch, pages_with

COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_python(page, block, namespace):
    test = doctest.DocTestParser().get_doctest(block.text, {}, page.name, str(page), block.line)
    if not test.examples:
        return f"{page.name}:{block.line} has no >>> line\n"
    test.globs, report = namespace, []
    doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
    return "".join(report)


def run_command(place, command, shown):
    words = shlex.split(command)
    if words[0] == "cat" and not Path(words[1]).exists():
        if not (ROOT / words[1]).is_file():
            Path(words[1]).write_text(shown, "utf-8")
    elif words[0] not in ("rfmetrics", "cat"):
        return ""
    for word in words[1:]:
        if (ROOT / word).is_file() and not Path(word).exists():
            Path(word).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / word, word)
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        command,
        shell=True,
        env={**os.environ, "PATH": path, "COLUMNS": "110"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    return mismatch(f"{place}: {command}", shown, done.stdout)


def failures(page):
    namespace, reports = {"__name__": "__main__"}, []
    with pd.option_context("display.width", 110, "display.max_columns", 20):
        for block in blocks(page, "pycon", "console"):
            if block.language == "pycon":
                reports.append(run_python(page, block, namespace))
            else:
                place = f"{page.name}:{block.line}"
                reports += [run_command(place, *found) for found in COMMAND.findall(block.text)]
    return "".join(reports)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "docs" / "data", tmp_path / "docs" / "data")
    registered = set(METRICS)
    yield
    for name in set(METRICS) - registered:  # a page shows how to add a metric
        del METRICS[name]
    rf.set_seed(None)
    plt.close("all")


@pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
@pytest.mark.parametrize("page", pages_with("pycon", "console"), ids=lambda page: page.name)
def test_the_page_shows_true_output(page):
    if report := failures(page):
        pytest.fail(report, pytrace=False)


@pytest.mark.parametrize(
    "text",
    [
        "```pycon\n>>> 1 + 1\n3\n```\n",
        "```pycon\nprint(2)\n```\n",
        "```console\n$ rfmetrics --help\nsomething else\n```\n",
        "```console\n$ cat a.csv\nx\n$ cat a.csv\ny\n```\n",
    ],
)
def test_a_false_example_is_caught(text, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    assert "page.md" in failures(page)
