import subprocess
import sys

import pytest
from click.testing import CliRunner

import rfmetrics as rf
from parity.cli import main
from parity.r.live import live_r


def test_demo_shows_our_results_beside_rs():
    result = CliRunner().invoke(main, ["demo"])
    assert result.exit_code == 0
    assert "Edgar Anderson" in result.output
    assert result.output.endswith("16 of 16 results equal R's to a relative 1e-12.\n")


def test_demo_fails_on_a_wrong_result(monkeypatch):
    monkeypatch.setattr(rf, "get_auc", lambda y, prob: 0.5)
    result = CliRunner().invoke(main, ["demo"])
    assert result.exit_code == 1
    assert "rf.get_auc(y, prob)   DIFFERS" in result.output


@pytest.mark.parametrize("command", ["run", "record"])
def test_live_commands_fail_without_r(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "rpy2", None)
    live_r.cache_clear()
    result = CliRunner().invoke(main, [command])
    assert result.exit_code == 1
    assert "needs R and rpy2" in result.output


def test_an_unknown_function_is_named():
    result = CliRunner().invoke(main, ["run", "--only", "get_acu"])
    assert result.exit_code == 2
    assert "no cases for get_acu" in result.output


def test_importing_needs_no_extra():
    code = "import sys, parity, parity.cli; print({'rpy2', 'syrupy', 'rdata', 'pytest'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
