"""The call that the architecture page follows is the call that runs."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import rfmetrics
from rfmetrics import yardstick as ys
from tests.docs.pages import ROOT

PACKAGE = Path(rfmetrics.__file__).parent
SECTION = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("\n## ")[1]
STEPS = re.findall(r"^\| `([\w.]+)` \|.*\| (.*) \|$", SECTION, re.MULTILINE)


def entered():
    """The file and the name of each function, in the order of their first calls."""
    rng, seen = np.random.default_rng(0), {}
    df = pd.DataFrame({"obs": pd.Categorical(rng.choice(["a", "b"], 200)), "p": rng.random(200)})
    df["fold"] = df.index % 5

    def note(frame, event, _):
        if event == "call" and (path := Path(frame.f_code.co_filename)).is_relative_to(PACKAGE):
            seen[path.relative_to(PACKAGE).with_suffix("").as_posix(), frame.f_code.co_qualname] = None

    for profiler in None, note:
        sys.setprofile(profiler)
        try:
            ys.roc_auc(df, "obs", "p", by="fold")
        finally:
            sys.setprofile(None)
    return list(seen)


def test_the_steps_are_taken_in_order():
    steps = [step for step, _ in STEPS]
    assert len(steps) == 7
    assert [name for _, name in entered() if name in steps] == steps


def test_the_table_has_every_file_once():
    listed = [name for _, files in STEPS for name in re.findall(r"`(.*?)`", files)]
    assert sorted(listed) == sorted({file for file, _ in entered()})
