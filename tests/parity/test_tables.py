"""Rows named by their keys, references in CSV and Parquet, and users' own tables. rds/write.R made the files."""

import datetime as dt
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfmetrics as rf
from parity import assert_matches_r
from parity.compare import Comparison
from parity.fixtures import load, recorded_files
from parity.ours import to_python
from parity.results import as_value, is_users_own
from parity.snapshot import ResultSnapshot
from parity.values import NA, Frame, Num, Text, num, take
from rfmetrics import yardstick as ys

RDS = Path(__file__).with_name("rds")
KEYS = ["Resample", ".metric"]
SCORES = ys.metric_set(ys.accuracy, ys.kap)(ys.hpc_cv, "obs", estimate="pred", by="Resample")
OWN = pd.DataFrame(
    {
        "day": pd.to_datetime(["2024-02-28", "2024-02-28", "2024-02-29", "2024-03-01"]),
        "at": pd.Timestamp("2024-03-01 09:30", tz="America/New_York")
        + pd.to_timedelta([0, 1, 14.5, 24], "h"),
        "site": ["007", "b, c", "007", None],
        "fold": [1, 2, 100000, 1],
        "stat": ["sd", "min", "max", "mean"],
        "ok": [True, False, None, True],
        "n": [3, 1, np.nan, 2],
        "error": [1 / 3, np.nan, 1234.5, -2e-20 / 3],
    }
)
every_format = pytest.mark.parametrize("ending", [".rds", ".csv", "-2.csv", "-readr.csv"])


def failure(result, reference, **options):
    with pytest.raises(AssertionError) as caught:
        assert_matches_r(result, RDS / reference, **options)
    return [line.strip() for line in str(caught.value).splitlines()[1:]]


def changed(frame, row, name, value):
    frame = frame.copy()
    frame.loc[row, name] = value
    return frame


@every_format
def test_a_wrong_cell_is_named_by_its_keys(ending):
    assert_matches_r(SCORES, RDS / f"scores{ending}")
    (line,) = failure(changed(SCORES, 15, ".estimate", SCORES[".estimate"][15] + 1e-11), f"scores{ending}")
    assert line.startswith("result['.estimate'][Resample='Fold06', .metric='kap']: got 0.")


@every_format
def test_another_order_is_one_line_and_keys_ignore_it(ending):
    resorted = SCORES.sort_values(".estimate")
    assert failure(resorted, f"scores{ending}") == [
        f"result: the same rows in another order; keys={KEYS} ignores it"
    ]
    assert_matches_r(resorted, RDS / f"scores{ending}", keys=KEYS)
    assert failure(changed(resorted, 3, ".estimator", "macro"), f"scores{ending}", keys=KEYS) == [
        "result['.estimator'][Resample='Fold04', .metric='accuracy']: got 'macro', expected 'multiclass'"
    ]


@pytest.mark.parametrize("keys", [None, KEYS])
def test_missing_extra_and_duplicate_rows_are_listed(keys):
    result = pd.concat([changed(SCORES, 2, "Resample", "Fold11"), SCORES[-1:]])
    assert failure(result, "scores.rds", keys=keys) == [
        "result: missing row [Resample='Fold03', .metric='accuracy']",
        "result: extra row [Resample='Fold11', .metric='accuracy']",
        "result: extra row with duplicate keys [Resample='Fold10', .metric='kap']",
    ]


@pytest.mark.parametrize(
    ("reference", "keys", "message"),
    [
        ("scores.rds", ".metric", "10 have .metric='accuracy'. Add the column"),
        ("scores.csv", ["fold"], "Choose from the reference's columns, .'Resample'"),
        ("scores.rds", [], "Choose from"),
        ("gaps.rds", "a", "is for data frames"),
    ],
)
def test_keys_that_cannot_pair_rows_are_refused(reference, keys, message):
    with pytest.raises(rf.InputError, match=message):
        assert_matches_r(SCORES, RDS / reference, keys=keys)


@every_format
def test_a_key_may_be_a_fraction_cut_to_15_digits(ending):
    curve = ys.roc_curve(ys.two_class_example[:40], "truth", "Class1")
    assert_matches_r(curve[::-1], RDS / f"curve{ending}", keys=".threshold")
    assert_matches_r(
        curve[[".threshold"]].join(rf.read_rds(RDS / "curve.rds").iloc[:, 1:]),
        RDS / f"curve{ending}",
        rel=0,
        abs=0,
    )
    assert "missing row [.threshold=" in failure(curve.drop(7), f"curve{ending}", keys=".threshold")[0]


@every_format
@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        lambda x: x.convert_dtypes(),
        lambda x: x.convert_dtypes(dtype_backend="pyarrow"),
        lambda x: x.set_index(["site", "day"]),
        lambda x: x.astype({"site": "category", "fold": "category", "day": "category"}),
        lambda x: x.assign(day=x["day"].dt.date),
        lambda x: x.assign(day=x["day"].astype(str)),
        pl.from_pandas,
    ],
)
def test_a_users_own_table_matches(form, ending):
    assert_matches_r(form(OWN), RDS / f"own{ending}")
    for keys in ["day", "site"], "at":
        assert_matches_r(form(OWN[::-1]), RDS / f"own{ending}", keys=keys)


@every_format
@pytest.mark.parametrize(
    ("row", "name", "value"),
    [
        (0, "site", "7"),
        (3, "site", "007"),
        (0, "day", pd.Timestamp("2024-02-27")),
        (1, "at", OWN["at"][1] + pd.Timedelta("1s")),
        (2, "fold", 100001),
        (2, "ok", False),
        (1, "error", 0.0),
        (0, "error", np.nan),
    ],
)
def test_a_users_wrong_table_does_not(row, name, value, ending):
    (line,) = failure(changed(OWN, row, name, value), f"own{ending}", keys="stat")
    assert line.startswith(f"result[{name!r}][stat={OWN['stat'][row]!r}]: got ")


def test_a_date_names_its_row():
    assert failure(changed(OWN, 2, "n", 5), "own.rds", keys=["day", "site"]) == [
        "result['n'][day=2024-02-29, site='007']: got 5.0, expected NA"
    ]


def test_instants_are_equal_in_any_zone():
    assert_matches_r(OWN.assign(at=OWN["at"].dt.tz_convert("Asia/Tokyo")), RDS / "own.rds")
    assert_matches_r(OWN.assign(at=OWN["at"].dt.tz_localize(None)), RDS / "own.rds")
    assert failure(OWN.assign(at=OWN["at"].dt.tz_localize(None).dt.tz_localize("UTC")), "own.rds")


@pytest.mark.parametrize("file", ["means.rds", "means.csv"])
def test_a_groupby_matches_tapply(file):
    means = ys.hpc_cv.astype({"obs": str}).groupby("obs")["VF"].mean()
    assert failure(means, file) == ["result: the same rows in another order; keys=['obs'] ignores it"]
    assert_matches_r(means, RDS / file, keys="obs")
    assert "missing row [obs='L']" in failure(means.rename({"L": "XL"}), file, keys="obs")[0]


def test_a_crosstab_matches_a_table_with_untitled_axes():
    assert_matches_r(pd.crosstab(ys.hpc_cv["obs"], ys.hpc_cv["pred"]), RDS / "table.rds")
    assert failure(pd.crosstab(ys.hpc_cv["pred"], ys.hpc_cv["obs"]), "table.rds")


def test_row_names_in_a_csv_count():
    counts = rf.read_rds(RDS / "confusion.rds")
    assert_matches_r(counts, RDS / "confusion.csv")
    assert failure(changed(counts, "sí", "no", 7), "confusion.csv") == [
        "result['no'][row name='sí']: got 7.0, expected 1.0"
    ]
    assert failure(counts.reset_index(drop=True), "confusion.csv")


def test_a_csv_may_have_no_rows_or_end_in_a_mean():
    assert_matches_r(SCORES[:0], RDS / "empty.csv")
    assert "extra row" in failure(SCORES, "empty.csv")[0]
    assert_matches_r(pd.DataFrame({"stat": ["sd", "mean"], "value": [1.125, 2]}), RDS / "total.csv")


def test_an_unreadable_csv_names_the_line(tmp_path):
    (tmp_path / "r.csv").write_text("x\n1\nabc\n")
    with pytest.raises(rf.InputError, match=r"line 3: 'x' holds 'abc', which is not a number\. Save the"):
        assert_matches_r([1, 2], tmp_path / "r.csv")
    (tmp_path / "days.csv").write_text("day,x\n2024-02-28,1\n01/02/2024,2\n")
    with pytest.raises(rf.InputError, match="line 3: 'day' holds '01/02/2024', but dates"):
        assert_matches_r(OWN[["day"]][:2].assign(x=[1, 2]), tmp_path / "days.csv")
    with pytest.raises(TypeError, match="holds one table"):
        assert_matches_r({"x": 1}, tmp_path / "r.csv")


def test_parquet(tmp_path):
    rf.read_rds(RDS / "own.rds").to_parquet(tmp_path / "own.parquet")
    assert_matches_r(OWN[::-1], tmp_path / "own.parquet", keys=["day", "site"])
    assert failure(changed(OWN, 0, "n", 4), tmp_path / "own.parquet")[0].endswith("got 4.0, expected 3.0")
    pq.write_table(pa.table({"day": [dt.date(2024, 2, 28)], "x": [np.nan]}), tmp_path / "nan.parquet")
    result = pd.DataFrame({"day": OWN["day"][:1], "x": [rf.NA]})
    assert_matches_r(result, tmp_path / "nan.parquet")
    assert failure(result, tmp_path / "nan.parquet", strict=True)[0].endswith("got NA, expected NaN")


def test_our_results_stay_strict_against_rds(tmp_path):
    ours = rf.read_rds(RDS / "grouped.rds")
    lost = ours.assign(**{".estimate": np.where(ours[".estimate"].isna(), np.nan, ours[".estimate"])})
    assert ours[".estimate"].isna().any()
    with pytest.raises(AssertionError, match=r"(?s)pass strict=False.*got NaN, expected NA$"):
        assert_matches_r(lost, RDS / "grouped.rds")
    assert_matches_r(lost, RDS / "grouped.rds", strict=False)
    ours.to_csv(tmp_path / "grouped.csv", na_rep="NA")
    assert_matches_r(lost, tmp_path / "grouped.csv")
    assert "got Text, expected Factor" in " ".join(failure(OWN, "own.rds", strict=True))


def test_no_result_of_ours_is_taken_for_a_users():
    tables = 0
    for path in recorded_files(Path(__file__).parents[2] / "r_fixtures"):
        recording = load(path)
        for _, made in recording.cases[:8]:
            try:
                with warnings.catch_warnings(action="ignore"):
                    result = to_python(made.call, made.package)
            except (rf.InputError, TypeError):  # some cases are malformed on purpose
                continue
            assert not is_users_own(result, recording.ask(made).value), path
            tables += isinstance(result, pd.DataFrame)
    assert tables > 200


@pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
def test_nor_is_a_table_from_a_forest():
    data = Path(__file__).parents[2] / "docs" / "data"
    quantiles, survival = rf.read_rds(data / "quantiles.rds"), rf.read_rds(data / "trial.rds")
    parts = [*rf.get_brier_survival(survival).values(), *rf.get_auct_survival(survival).values()]
    scores = [x for x in parts if isinstance(x, pd.DataFrame) and {"brier.score", "n.case"} & {*x}]
    tables = [
        rf.get_quantile_stat(quantiles),
        rf.get_quantile_crps(quantiles),
        *scores,
    ]
    assert [is_users_own(table, Frame({})) for table in tables] == [False] * 4


def test_snapshots_name_rows_and_take_keys():
    def lines(extension, result, stored):
        return list(extension.diff_lines(extension.serialize(result), extension.serialize(stored)))

    assert "the same rows in another order" in lines(ResultSnapshot(), SCORES[::-1], SCORES)[0]
    keyed, indexed = ResultSnapshot.using(keys=["day", "site"])(), OWN.set_index(["day", "site"])
    assert not lines(keyed, indexed[::-1], indexed)
    assert lines(keyed, changed(OWN, 0, "n", 4)[::-1], OWN) == [
        "result['n'][day='2024-02-28', site='007']: got 4.0, expected 3.0"
    ]
    with pytest.raises(rf.InputError, match="do not tell"):
        ResultSnapshot.using(keys="day")().serialize(OWN)


def test_a_million_wrong_rows_are_counted():
    rows = np.arange(1_000_000.0)
    want = Frame({"id": Num(rows), "x": Num(rows / 7)})
    found = Comparison().by_keys(Frame({"id": Num(rows[::-1]), "x": Num(rows + 0.5)}), want, "id")
    assert len(found.differences) == 6
    assert found.differences[-1] == "result['x']: and 999,995 more like these"


def test_row_numbers_alone_still_differ():
    assert Comparison().values(as_value(SCORES.set_axis(range(5, 25))), as_value(SCORES)).differences


cells = st.lists(
    st.tuples(st.sampled_from(["a", "b", None]), st.sampled_from([0.0, 1.0, 0.5, NA])), max_size=5
)


@settings(derandomize=True, deadline=None)
@given(cells, cells, st.randoms())
def test_naming_rows_never_changes_the_verdict(ours, theirs, random):
    def frame(rows):
        return Frame({"g": Text(tuple(g for g, _ in rows)), "x": num([x for _, x in rows])})

    assert bool(Comparison().values(frame(ours), frame(theirs)).differences) == (ours != theirs)
    order = random.sample(range(len(ours)), len(ours))
    found = Comparison().values(take(frame(ours), order), frame(ours)).differences
    assert len(found) == ([ours[i] for i in order] != ours)
    assert all("the same rows in another order" in line for line in found)
