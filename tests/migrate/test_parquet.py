"""One Parquet file, and many."""

import distributed
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rfmetrics import yardstick as ys

SENS = "--truth y --estimate p --metrics sens"
COLUMNS = {"y": ["b", "b", "a"], "p": ["b", "a", "a"]}
HPC = "--truth obs --estimate pred --prob VF,F,M,L --by Resample"


def test_a_factor_keeps_its_levels(score, tmp_path):
    path = tmp_path / "a.parquet"
    pd.DataFrame(COLUMNS, dtype=pd.CategoricalDtype(["b", "a"])).to_parquet(path, row_group_size=1)
    assert score.estimates(path, SENS) == [0.5]
    assert score.estimates(path, f"{SENS} --levels a,b") == [1]
    pl.DataFrame(COLUMNS).cast(pl.Enum(["b", "a"])).write_parquet(path)
    assert score.estimates(path, SENS) == [0.5]
    assert score.warnings == ""


def test_the_order_of_appearance_never_picks_the_event_in_silence(score, tmp_path):
    path = tmp_path / "a.parquet"
    pl.DataFrame(COLUMNS).cast(pl.Categorical).write_parquet(path)
    assert "--event" in score.error(path, SENS)
    assert "--event" in score.error(tmp_path, SENS)
    pq.write_table(pa.table({name: pa.array(x).dictionary_encode() for name, x in COLUMNS.items()}), path)
    assert "--event" in score.error(path, SENS)


def test_codes_are_not_guessed_in_one_file_or_many(score, tmp_path):
    pd.DataFrame({"y": [0, 1, 1], "p": [0, 1, np.nan]}).to_parquet(tmp_path / "a.parquet")
    for source in tmp_path, tmp_path / "a.parquet":
        assert "--task" in score.error(source, "--truth y --estimate p")
        assert score.estimates(source, f"{SENS} --levels 1,0") == [1]
        assert "does not list" in score.error(source, f"{SENS} --levels 1,2")


def test_a_column_of_the_wrong_type_or_no_rows(score, tmp_path):
    pd.DataFrame(COLUMNS).to_parquet(path := tmp_path / "a.parquet")
    assert "--prob 'p' must hold numbers" in score.error(path, "--truth y --prob p --event a")
    pd.DataFrame(COLUMNS)[:0].to_parquet(path)
    assert "no rows" in score.error(path, SENS)


@pytest.fixture
def parts(tmp_path):
    folder = tmp_path / "parts"
    (folder / "_temporary").mkdir(parents=True)
    (folder / "_SUCCESS").touch()
    ys.hpc_cv.to_parquet(folder / "_temporary" / "0.parquet")
    for number, rows in enumerate((slice(0), slice(1000), slice(1000, None))):
        ys.hpc_cv[rows].to_parquet(folder / f"{number}.parquet")
    return folder


def assert_scores_hpc(table):
    want = ys.metrics(ys.hpc_cv, "obs", "pred", slice("VF", "L"), by="Resample")
    pd.testing.assert_frame_equal(table.astype(object), want.astype(object), rtol=1e-11)


def test_a_folder_or_a_glob(score, parts):
    for source in parts, parts / "*.parquet", parts / "*", parts / "**" / "*.parquet":
        assert_scores_hpc(score.table(source, HPC))
    assert score.table(parts, "--truth VF --estimate F")[".metric"][0] == "rmse"
    assert len(score.table(parts, "--truth obs --estimate pred --metrics sens --per-class")) == 4


def test_folders_named_after_a_column(score, tmp_path):
    ys.hpc_cv.to_parquet(tmp_path / "hive", partition_cols=["Resample"])
    assert_scores_hpc(score.table(tmp_path / "hive", HPC))


def test_a_stray_file_is_named(score, parts, tmp_path):
    ys.hpc_cv.drop(columns="M").to_parquet(parts / "3.parquet")
    assert "3.parquet" in score.error(parts, HPC)
    (parts / "3.parquet").write_text("a,b")
    assert "3.parquet" in score.error(parts, HPC)
    (tmp_path / "a.csv").write_text("a,b")
    assert "are for Parquet" in score.error(tmp_path / "*.csv", HPC)


def test_what_needs_all_rows_is_refused(score, parts):
    for option in "--metrics rpiq", "--intervals":
        message = score.error(parts, f"--truth VF --estimate F {option}")
        assert "one file" in message
        assert "compute()" not in message


def test_a_scheduler_that_does_not_answer(score, parts, monkeypatch):
    def time_out(address):
        raise OSError("Timed out")

    monkeypatch.setattr(distributed, "Client", time_out)
    assert "cannot be reached" in score.error(parts, f"{HPC} --scheduler mocked")


def test_on_a_scheduler(score, parts):
    settings = {
        "n_workers": 1,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**settings) as cluster:
        assert_scores_hpc(score.table(parts, f"{HPC} --scheduler {cluster.scheduler_address}"))
        assert cluster.scheduler.n_tasks > 0
