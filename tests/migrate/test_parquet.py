"""Parquet as R's arrow, Polars and pandas write it: files, folders and hive partitions."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LONG = 2**53 + 1
TRUTH, SCORES = ["yes", "no", "yes", "no", "no", "yes"], [0.9, 0.1, 0.8, 0.85, 0.2, 0.3]
AUC = 7 / 9


def factor(labels, levels):
    """As R's arrow stores one: an unordered dictionary, and no word of pandas."""
    return pa.DictionaryArray.from_arrays(pa.array([levels.index(x) for x in labels], pa.int8()), levels)


@pytest.fixture(params=["file", "folder"])
def save(request, tmp_path):
    def write(table):
        if request.param == "file":
            pq.write_table(table, tmp_path / "a.parquet")
            return tmp_path / "a.parquet"
        (tmp_path / "parts").mkdir()
        for start in range(0, len(table), 4):
            pq.write_table(table.slice(start, 4), tmp_path / "parts" / f"{start}.parquet")
        return tmp_path / "parts"

    return write


@pytest.mark.parametrize("levels", [["yes", "no"], ["no", "yes"]])
def test_a_tibble_is_scored_by_its_names_or_not_at_all(score, save, levels):
    path = save(pa.table({"y": factor(TRUTH, levels), ".pred_yes": SCORES, "s": SCORES}))
    assert score.estimates(path, "--truth y --prob .pred_yes --metrics roc_auc") == [pytest.approx(AUC)]
    assert "--event" in score.error(path, "--truth y --prob s --metrics roc_auc")
    assert score.estimates(path, "--truth y --prob s --metrics roc_auc --event yes") == [pytest.approx(AUC)]


def test_columns_that_name_no_class_need_the_levels(score, save):
    levels = ["low", "mid", "high"]
    sure = {
        name: [float(level == own) for level in levels * 2] for name, own in zip("qrs", levels, strict=True)
    }
    path = save(pa.table({"y": factor(levels * 2, levels), **sure}))
    assert "--levels" in score.error(path, "--truth y --prob q,r,s --metrics roc_auc")
    assert score.estimates(path, "--truth y --prob q,r,s --metrics roc_auc --levels low,mid,high") == [1]


def test_a_repeated_name_matters_only_where_it_is_named(score, save):
    path = save(pa.table([TRUTH, TRUTH, SCORES, SCORES], names=["y", "p", "x", "x"]))
    assert score.estimates(path, "--truth y --estimate p --metrics accuracy") == [1]
    assert "more than one column" in score.error(path, "--truth y --prob x --event yes")


def test_long_keys_beside_a_null_stay_apart(score, save):
    keys = [LONG, LONG - 1, None, LONG, LONG - 1, None]
    path = save(pa.table({"y": [1.5] * 6, "p": [2.5, 3.5, 4.5] * 2, "id": keys}))
    lines = score.run(path, "--truth y --estimate p --metrics mae --by id --format csv").stdout.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == [str(LONG - 1), str(LONG), "NA"]
    assert [float(line.split(",")[-1]) for line in lines[1:]] == [2, 1, 3]


def test_a_dictionary_with_repeats_and_a_null(score, save):
    odd = pa.DictionaryArray.from_arrays([0, 1, 2, None, 0, 1], ["a", "b", "a"])
    path = save(pa.table({"y": odd, "p": list("abaabb")}))
    assert score.estimates(path, "--truth y --estimate p --metrics accuracy") == [0.8]


@pytest.mark.parametrize("keys", [[10, 2, None], ["a/b", "c=d", None], [LONG, LONG - 1, None]], ids=str)
@pytest.mark.parametrize("writer", ["Polars", "Arrow"])
def test_hive_keys_come_back_as_the_column_they_were(score, tmp_path, writer, keys):
    table = pa.table({"y": [1.5] * 6, "p": [2.5, 3.5, 4.5] * 2, "g": keys * 2})
    pq.write_table(table, tmp_path / "whole.parquet")
    if writer == "Polars":
        pl.from_arrow(table).write_parquet(tmp_path / "hive", partition_by="g")
    else:
        pq.write_to_dataset(table, tmp_path / "hive", partition_cols=["g"])
    options = "--truth y --estimate p --metrics mae --by g --format csv"
    whole, parts = (score.run(tmp_path / name, options).stdout for name in ("whole.parquet", "hive"))
    assert whole.count("\n") == 4
    assert parts == whole


def test_a_time_zone_stays_on_a_key(score, save):
    days = pd.to_datetime(["2020-01-01", "2020-01-02"] * 3).tz_localize("Asia/Tokyo")
    path = save(pa.table({"y": SCORES, "p": SCORES, "day": days}))
    assert (
        "2020-01-01 00:00:00+09:00" in score.run(path, "--truth y --estimate p --by day --format csv").stdout
    )
