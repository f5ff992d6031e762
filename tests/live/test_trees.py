"""R grows forests of every kind, and we read their trees and partial effects."""

from pathlib import Path

import pytest

import rfmetrics as rf
from tests.live.test_doc_examples import rscript
from tests.trees.agreement import CHECKS

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def forests(tmp_path_factory):
    file = tmp_path_factory.mktemp("trees") / "forests.rds"
    rscript(Path(__file__).with_name("trees.R"), file, "2")
    return rf.read_rds(file)


@pytest.mark.parametrize("check", CHECKS)
def test_every_forest_agrees_with_r(forests, check):
    assert sum(bool(saved["trees"] and saved["partials"]) for saved in forests.values()) >= 15
    for name, saved in forests.items():
        print(name)
        check(saved)


def test_every_exported_helper_has_its_name():
    exports = rscript("-e", "cat(getNamespaceExports('randomForestSRC'))").split()
    theirs = {name.removesuffix(".rfsrc").replace(".", "_") for name in exports if name.startswith("get.")}
    ours = {name for name in rf.__all__ if name.startswith("get_")}
    assert not theirs - ours
    assert ours - theirs <= {"get_auct_survival", "get_pinball_error"}  # from the manuals after 3.6.0
    assert all(callable(getattr(rf, name)) for name in ours)
