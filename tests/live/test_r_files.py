"""R saves seeded random objects and real models, and we read them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.files.r.values import Placeholder
from tests.live.test_doc_examples import rscript

pytestmark = pytest.mark.live

COUNT = 50


def texts(code_points):
    return [None if points is None else "".join(map(chr, points)) for points in code_points]


def with_none(values):
    return [None if pd.isna(value) else value for value in values]


def assert_numbers(got, spelled, rtol):
    want = np.array([rf.NA if text == "NA" else float.fromhex(text) for text in spelled])
    np.testing.assert_allclose(got, want, rtol=rtol)
    assert rf.is_nan(got).tolist() == rf.is_nan(want).tolist()


def assert_same(got, account, rtol, is_column=False):
    match account:
        case None:
            assert got is None
        case ["code", kind]:
            assert got.kind == kind
        case ["list", members, names, r_class]:
            is_frame = isinstance(got, pd.DataFrame)
            assert list(["data.frame"] if is_frame else got.r_class) == texts(r_class)
            assert not names or list(got) == texts(names)
            for part, member in zip([got[name] for name in got] if names else got, members, strict=True):
                assert_same(part, member, rtol, is_frame)
        case ["factor", labels, levels, ordered]:
            assert with_none(got) == texts(labels)
            assert (got.dtype.categories.tolist(), got.dtype.ordered) == (texts(levels), ordered)
        case ["time", seconds]:
            times = pd.DatetimeIndex(got).to_numpy("M8[us]")
            assert_numbers(np.where(np.isnat(times), rf.NA, times.view("i8") / 1e6), seconds, 1e-15)
        case [kind, values, shape, labels]:
            assert got.shape == tuple(shape) or (not shape and got.ndim == 1)
            axes = [got.index] if isinstance(got, pd.Series) and not is_column else []
            axes = getattr(got, "dimnames", axes)
            assert [name for axis in axes if axis is not None for name in axis] == texts(labels)
            cells = np.asarray(got).ravel("F")
            if kind == "text":
                assert with_none(cells) == texts(values)
            elif cells.dtype == complex:
                assert_numbers(cells.view(float), values, rtol)
            else:
                assert_numbers(np.array([rf.NA if x is pd.NA else x for x in cells], float), values, rtol)
        case _:
            pytest.fail(f"R gave the unknown account {account}")


@pytest.mark.parametrize("seed", [1, 2])
def test_random_objects_come_out_as_r_has_them(seed, tmp_path):
    rscript(Path(__file__).with_name("random_objects.R"), str(seed), str(COUNT), folder=tmp_path)
    accounts = sorted(tmp_path.glob("*.json"))
    assert len(accounts) == COUNT
    for account in accounts:
        path = account.with_suffix("")
        got = rf.read_rds(path) if path.suffix == ".rds" else rf.read_rdata(path)["x"]
        # R's reading of decimals, in an ASCII file, can be off by one in the last place.
        assert_same(got, json.loads(account.read_text()), rtol=3e-16)


def test_all_of_r_s_own_byte_code_is_stepped_over(tmp_path):
    code = (
        'saveRDS(list(as.list(asNamespace("stats")), as.list(baseenv()), "end"), "a.rds", compress = FALSE)'
    )
    rscript("-e", code, folder=tmp_path)
    stats, _, end = rf.read_rds(tmp_path / "a.rds")
    assert (stats["lm"], end.tolist()) == (Placeholder("closure"), ["end"])


def test_a_long_formula_and_a_long_pairlist(tmp_path):
    code = """f <- reformulate(paste0("x", 1:5000), "y")
    saveRDS(list(f, as.pairlist(1:50000)), "a.rds")"""
    rscript("-e", code, folder=tmp_path)
    formula, pairs = rf.read_rds(tmp_path / "a.rds")
    assert (formula.r_class, len(pairs), pairs[-1].tolist()) == (("formula",), 50_000, [50_000])


def test_a_whole_forest_and_a_roc_curve(tmp_path):
    code = """set.seed(1)
    d <- data.frame(time = rexp(60), status = sample(0:2, 60, TRUE), x = rnorm(60))
    o <- randomForestSRC::rfsrc(Surv(time, status) ~ x, d, ntree = 20)
    roc <- pROC::roc(d$status > 0, d$x, direction = "<", quiet = TRUE)
    parts <- names(o); cells <- as.vector(o$cif[3, , 2]); causes <- dimnames(o$cif)[[3]]
    save.image()"""
    rscript("-e", code, folder=tmp_path)
    saved = rf.read_rdata(tmp_path / ".RData")
    forest, roc = saved["o"], saved["roc"]
    assert (forest.r_class, list(forest)) == (("rfsrc", "grow", "surv-CR"), saved["parts"].tolist())
    assert forest["cif"][2, :, 1].tolist() == saved["cells"].tolist()
    assert forest["cif"].dimnames[2].tolist() == saved["causes"].tolist()
    assert ys.roc_auc_vec(roc["response"], roc["predictor"], event_level=True) == pytest.approx(roc["auc"][0])
