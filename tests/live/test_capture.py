"""`python -m parity capture` on real scripts, and the tests that it writes, where R cannot be reached."""

import gzip
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from parity.cli import main
from rfmetrics import yardstick as ys
from tests.docs.pages import ROOT, blocks, mismatch

pytestmark = pytest.mark.live

HERE = Path(__file__).parent
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT), "LC_ALL": "C.UTF-8"}
WITHOUT_R = "import sys, pytest; sys.modules['rpy2'] = None; sys.exit(pytest.main(sys.argv[1:]))"


def run(*command, cwd, **environment):
    words = list(map(str, command))
    return subprocess.run(words, cwd=cwd, env=ENVIRONMENT | environment, capture_output=True, text=True)


def capture(folder, *arguments):
    return run(sys.executable, "-m", "parity", "capture", "--out", "ported", *arguments, cwd=folder)


def run_tests(folder):
    done = run(
        sys.executable, "-c", WITHOUT_R, "-q", folder / "ported", cwd=folder.parent, PATH="", R_HOME=""
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_the_manuals_script(tmp_path):
    page = ROOT / "docs" / "testing.md"
    script, console, port = (block.text for block in blocks(page, "r", "console", "py")[:3])
    (tmp_path / "analysis.R").write_text(script, "utf-8")
    (command, shown), (_, summary) = (x.split("\n", 1) for x in console.split("$ ")[1:])
    done = run(sys.executable, *shlex.split(command)[1:], cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert not mismatch(page.name, shown, done.stdout)
    assert not mismatch(page.name, summary, run_tests(tmp_path))
    assert not mismatch(
        page.name, f"...{port}...", (tmp_path / "ported" / "test_analysis.py").read_text("utf-8")
    )


def test_a_script_runs_as_under_rscript_and_each_call_has_its_line(tmp_path):
    """In the scripts, `#> name verdict` marks each call that a line makes."""
    scripts = sorted((HERE / "captured").glob("*.R"))
    done = capture(tmp_path, scripts[0], "--", "--flag", scripts[1])
    plain = run("Rscript", scripts[0], "--flag", scripts[1], cwd=tmp_path)
    assert (done.returncode, plain.returncode) == (0, 0), done.stderr
    assert done.stdout.startswith(plain.stdout)
    assert done.stderr == plain.stderr
    marked = [
        f"{script.name}:{number} {mark.strip()}"
        for script in scripts
        for number, line in enumerate(script.read_text("utf-8").split("\n"), 1)
        for mark in line.split("#>")[1:]
    ]
    verdicts = re.findall(r"^(\w+\.R:\d+)  (\S+)  (\w+)", done.stdout, re.MULTILINE)
    assert sorted(map(" ".join, verdicts)) == sorted(marked)
    run_tests(tmp_path)
    assert len(list((tmp_path / "ported" / "data").glob("visits-*"))) == 1
    for file in (tmp_path / "ported").rglob("*.*"):
        if file.suffix in (".rds", ".py"):
            content = gzip.decompress(file.read_bytes()) if file.suffix == ".rds" else file.read_bytes()
            assert not re.search(rb"never stored|" + re.escape(bytes(HERE)), content)


@pytest.mark.parametrize(
    ("ending", "options", "message"),
    [
        ("stop('no')", [], "failed with status 1"),
        ("quit(status = 3)", [], "failed with status 3"),
        ("1 +* 2", [], "failed with status 1"),
        ("yardstick::mae_vec(1:3, 3:1)", ["--max-calls", "2"], "after the first 2 were not captured"),
    ],
)
def test_part_of_a_script_is_kept(tmp_path, ending, options, message):
    (tmp_path / "a b.R").write_text(f"for (i in 1:2) yardstick::rmse_vec(1:3, i + 1:3)\n{ending}\n")
    done = capture(tmp_path, "a b.R", *options)
    assert done.returncode == 1
    assert message in done.stderr
    assert done.stdout.count("a b.R:1  rmse_vec  same") == 2
    assert (tmp_path / "ported" / "test_a_b.py").read_text().count("def test_") == 2


def test_an_unexplained_difference_is_not_recorded_as_right(tmp_path, monkeypatch):
    (script := tmp_path / "a.R").write_text("\nx <- yardstick::rmse_vec(1:3, c(1, 2, 5))\n")
    monkeypatch.setattr(ys, "rmse_vec", lambda truth, estimate: 1.0)
    result = CliRunner().invoke(main, ["capture", str(script), "--out", str(tmp_path / "ported")])
    assert result.exit_code == 1
    assert "a.R:2  rmse_vec  UNEXPLAINED" in result.output
    assert "1 passed" in run_tests(tmp_path)  # in a process without the fault


@pytest.mark.parametrize(
    ("package", "pages", "at_least"),
    [("yardstick", [], 230), ("randomForestSRC", ["plot.survival.rfsrc", "predict.rfsrc"], 10)],
)
def test_the_examples_of_the_help_pages(tmp_path, package, pages, at_least):
    done = capture(tmp_path, HERE / "help_pages.R", package, tmp_path, *pages)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) passed", run_tests(tmp_path))[1]) >= at_least
