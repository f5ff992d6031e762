"""Checks of a forest against what grow.R recorded beside it."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics.rfsrc.forest import Forest


def lines_of(text):
    return text.rstrip("\n").split("\n")


def with_figure(lines, label, value):
    spelled = "NA" if np.isnan(value) else f"{round(value, 8):.15g}"
    return [re.sub(rf"^( *(\(OOB\) )?{label}: ).*", rf"\g<1>{spelled}", line) for line in lines]


def check_printed(name, case):
    o, want = case["o"], lines_of(case["printed"][0])
    assert isinstance(o, Forest)
    got = lines_of(repr(o))
    if case["by_the_manual"] is not None and name != "uncensored":  # there the two manuals agree
        for label, value in case["by_the_manual"].items():
            want = with_figure(want, label, value)
    if name == "fast_without_trees":  # only R's function knows it
        want.remove(next(line for line in want if "Resample size" in line))
    if name == "quantile_few_trees":  # R gives up on rows without a prediction
        got.remove(next(line for line in got if "Pinball" in line))
    assert got == want
    for target, text in (case["targets"] or {}).items():
        assert lines_of(o.report(target)) == lines_of(text[0])


def assert_same(got, want):
    if want is None:
        assert got is None
    elif isinstance(want, Mapping):
        assert list(got) == list(want)
        for name in want:
            assert_same(got[name], want[name])
    else:
        if isinstance(want, pd.DataFrame):
            assert list(got.columns) == list(want.columns)
        if isinstance(want, pd.Series | pd.DataFrame) and isinstance(want.index[0], str):
            assert list(got.index) == list(want.index)
        got, want = np.atleast_1d(got), np.asarray(want, np.float64)
        assert got.shape == want.shape
        np.testing.assert_allclose(got, want, rtol=1e-10, atol=1e-13)
        assert (rf.is_nan(got) == rf.is_nan(want)).all()


def check_helpers(case):
    o = case["o"]
    for answer in case["answers"]:
        function = getattr(rf, answer["name"][0].replace(".", "_"))
        options = {
            name.replace(".", "_"): value.item() if len(value) == 1 else value
            for name, value in dict(answer["options"]).items()
        }
        if not answer["failed"][0]:
            assert_same(function(o, **options), answer["value"])
        elif o["family"][0] == "unsupv":
            assert function(o, **options) is None
        elif function is rf.get_mv_predicted:  # R cannot name the classes without their labels
            assert o.get("yvar") is None
            columns = [
                f"{y}.{x}" for y, parts in o.get("classOutput", {}).items() for x in parts["predicted"]
            ]
            assert set(columns) <= set(function(o, **options))
        else:
            with pytest.raises(rf.InputError, match="no 'yvar'"):
                function(o, **options)


def check_pinball(name, case):
    ways = dict.fromkeys(["quantile_weights", "quantile_gk", "quantile_gk/test"], "cdf")
    ways["quantile_in_bag"] = "in_bag"
    want = case["pinball"][["stored", ways.get(name, "residuals")]]
    got = rf.get_pinball_error(case["o"], tau=[0.25, 0.333])
    assert list(got.index) == ["tau=0.25", "tau=0.333"]
    np.testing.assert_allclose(got, want, rtol=1e-12)
