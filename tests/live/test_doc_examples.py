"""Run the R examples of every page, and compare what they print with their ``#>`` lines.

A page's blocks run in order, in one session and one folder, which holds docs/data. A block with a line such as
``# needs yardstick 1.4.0`` or ``# needs NPEL.Classification`` is "recorded only" where R lacks that.
"""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import rfmetrics as rf
from parity import assert_matches_r
from tests.docs.pages import ROOT, blocks, mismatch, pages_with

pytestmark = pytest.mark.live

DATA = ROOT / "docs" / "data"
NEEDS = re.compile(r"^# needs ([\w.]+)(?: ([\d.]+))?$", re.MULTILINE)


def rscript(*arguments, folder=None):
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        ["Rscript", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def has(package, version):
    code = "x <- commandArgs(TRUE); cat(nzchar(system.file(package = x[1])) && packageVersion(x[1]) >= x[2])"
    return rscript("-e", code, package, version or "0.0") == "TRUE"


def lacking(block):
    return [" ".join(need).strip() for need in NEEDS.findall(block.text) if not has(*need)]


def outputs(examples, folder):
    files = [folder / f"line{block.line}.R" for block in examples]
    for file, block in zip(files, examples, strict=True):
        file.write_text(block.text, "utf-8")
    rscript(Path(__file__).with_name("doc_examples.R"), *files, folder=folder)
    return [Path(f"{file}.out").read_text("utf-8") for file in files]


def failures(page, folder):
    shutil.copytree(DATA, folder / "docs" / "data")
    examples = [block for block in blocks(page, "r") if not lacking(block)]
    return "".join(
        mismatch(f"{page.name}:{block.line}", "\n".join(re.findall(r"^#> ?(.*)", block.text, re.M)), printed)
        for block, printed in zip(examples, outputs(examples, folder), strict=True)
    )


@pytest.mark.parametrize("page", pages_with("r"), ids=lambda page: page.name)
def test_the_page_shows_what_r_prints(page, tmp_path, capsys):
    with capsys.disabled():
        for block in blocks(page, "r"):
            if needs := lacking(block):
                print(f"\nrecorded only: {page.name}:{block.line} needs {', '.join(needs)}", end=" ")
    if report := failures(page, tmp_path):
        pytest.fail(report, pytrace=False)


def test_the_files_that_the_readme_opens_are_those_that_r_writes(tmp_path):
    assert not failures(ROOT / "docs" / "migrate.md", tmp_path)
    assert (tmp_path / "flowers.csv").read_text() == (DATA / "flowers.csv").read_text()
    whole = rf.predict(rf.read_rds(tmp_path / "forest.rds"), pd.read_csv(DATA / "flowers.csv"))
    for folder in tmp_path, DATA:
        assert_matches_r(whole["predicted"], folder / "predicted.rds")
        assert_matches_r(rf.get_auc(whole["yvar"], whole["predicted"]), folder / "auc.rds")


@pytest.mark.parametrize("code", ["1 + 1\n#> [1] 3", "1 + 1", "stop('no')", "# needs base 4.0\n1\n#> [1] 2"])
def test_a_false_example_is_caught(code, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```r\n{code}\n```\n")
    assert "page.md:1" in failures(page, tmp_path)


def test_what_r_lacks_is_named(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```r\n# needs base 99.0\n# needs no.such.package\n# needs stats\n```\n")
    assert lacking(*blocks(page, "r")) == ["base 99.0", "no.such.package"]
