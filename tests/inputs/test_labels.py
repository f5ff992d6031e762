"""Labels that are equal as values are one class, and group keys keep their type."""

import datetime
import enum
from decimal import Decimal
from fractions import Fraction

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from tests.core.support import estimates

DAYS = np.array(["2021-03-01", "2021-02-01"], "M8[D]")
MOMENTS = pd.to_datetime(["2021-03-01 12:00", "2021-02-01 12:00"], utc=True)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([Decimal("2.50"), Decimal("10.0")], [Fraction(5, 2), 10]),
        (pa.array([Decimal("2.50"), Decimal("10.00")]), [2.5, 10]),
        (np.array([0.1, 2], np.float32), [0.1, 2]),
        (np.array([0.5, 2], np.float16), np.array([0.5, 2], np.longdouble)),
        (np.array([300, 2], ">i4"), np.array([300, 2], ">f8")),
        ([2**60 + 1, 0.5], [Decimal(2**60 + 1), 0.5]),
        (pl.Series([2**70, 1], dtype=pl.Int128), [2**70, 1]),
        (pd.Categorical(["1e+05", "2"]), [100_000, 2]),
        (pd.Categorical([True, False]), [1, 0]),
        (list(enum.IntEnum("Grade", "A B")), [1, 2]),
        (list(enum.StrEnum("Cover", "ash bog")), np.array([b"ash", b"bog"])),
        (DAYS, DAYS.astype("M8[ns]")),
        (DAYS, pd.Series(DAYS).array),
        (DAYS.tolist(), pl.Series(DAYS.astype("M8[ms]"))),
        (MOMENTS, pa.array(MOMENTS.tz_convert("Asia/Tokyo"))),
        (np.array([1, 2], "m8[h]"), [datetime.timedelta(minutes=60), pd.Timedelta("2h")]),
        (pd.cut([1, 9], [0, 5, 10]), pa.array(pd.arrays.IntervalArray.from_breaks([0, 5, 10]))),
        (pa.RunEndEncodedArray.from_arrays([1, 2], ["a", "b"]), pd.arrays.SparseArray(["a", "b"])),
    ],
)
def test_equal_values_are_one_class(ours, theirs):
    for table in (
        rf.get_confusion(ours, theirs),
        rf.get_confusion(theirs, ours),
        rf.classAcc(rf.factor(ours), theirs).confMatrix,
    ):
        np.testing.assert_array_equal(table.iloc[:, :2], np.eye(2))


@given(
    st.lists(st.integers(-30, 30), min_size=1, unique=True), st.sampled_from([Decimal, Fraction, np.float32])
)
def test_numbers_of_any_type_sort_as_numbers(numbers, kind):
    assert list(rf.factor([kind(n) / 2 for n in numbers]).categories) == sorted(n / 2 for n in numbers)


def test_numbers_are_spelled_as_r_spells_them():
    numbers = [1e-4, 0.00012, 0.001, 1 / 3, 1e4, 1e5, 120000.0, 1.2e7, 1e15]
    spelled = [
        "1e-04",
        "0.00012",
        "0.001",
        "0.333333333333333",
        "10000",
        "1e+05",
        "120000",
        "1.2e+07",
        "1e+15",
    ]
    assert list(rf.get_confusion(numbers, numbers).index) == spelled
    assert list(rf.get_confusion([100_000], [100_000]).index) == ["100000"]
    areas = rf.area_adjusted([1e5, 1e5, 2, 2], [1e5, 2, 2, 2], {100_000: 4, 2: 4})
    assert areas[".estimate"][0] == 0.75


@pytest.mark.parametrize(
    "labels",
    [
        pd.arrays.FloatingArray(np.array([1, np.nan, 2]), np.zeros(3, bool)),
        pl.Series([1, np.nan, 2], dtype=pl.Float32),
        pa.array([1, np.nan, 2]).dictionary_encode(),
        pa.DictionaryArray.from_arrays([0, 1, 2], [1, None, 2], ordered=True),
        pa.DictionaryArray.from_arrays([3, None, 1], [1, 2, 2, 1]),
        pa.chunked_array([pa.array(x, pa.int64()).dictionary_encode() for x in ([1], [], [None, 2])]),
        [1, Decimal("NaN"), 2],
        [1, pd.NaT, 2],
        np.ma.array([1, 7, 2], mask=[0, 1, 0]),
    ],
)
def test_every_way_to_say_missing_is_missing(labels):
    assert rf.get_confusion(labels, [1, 1, 2]).iloc[:, :-1].to_numpy().tolist() == [[1, 0], [0, 1]]
    if isinstance(labels, pa.Array | pa.ChunkedArray):
        table = pa.table({"y": [1.0, 2, 4], "e": [0.0] * 3, "g": labels})
        assert estimates(ys.mae(table, "y", "e", by="g")).tolist() == [1, 4, 2]


@pytest.mark.parametrize(
    "labels",
    [
        list(enum.Enum("Cover", "ash bog")),
        [object(), object()],
        [1j, 2j],
        pd.Series([(1, 2), (3, 4)]),
        pd.MultiIndex.from_tuples([(1, 2), (3, 4)]),
        pa.array([{"a": 1}, {"a": 2}]),
        pa.DictionaryArray.from_arrays([0, 1], pa.array([[1], [2]])),
        pl.Series([[1], [2, 3]]),
        np.zeros(2, [("a", int)]),
    ],
)
def test_a_type_that_is_no_label_is_refused(labels):
    with pytest.raises(rf.InputError, match="`truth`"):
        ys.accuracy_vec(labels, labels)


@pytest.mark.parametrize(("ours", "theirs"), [(MOMENTS, MOMENTS.tz_localize(None)), (DAYS, [18687, 18659])])
def test_labels_that_can_never_be_equal_are_refused(ours, theirs):
    with pytest.raises(rf.InputError, match="never match"):
        ys.accuracy_vec(ours, theirs)


def test_a_dictionary_of_numbers_is_numbers_unless_it_is_a_factor():
    assert ys.mae_vec(pa.array([1.5, None, 3]).dictionary_encode(), [1, 1, 1]) == 1.25
    with pytest.raises(rf.InputError, match="is a factor"):
        ys.mae_vec(pa.array(pd.Categorical([1, 2], ordered=True)), [1, 1])


def test_a_repeated_column_name_matters_only_where_it_is_named():
    table = pa.table([[1, 2], [1, 3], [0, 0], [0, 0]], ["y", "e", "x", "x"])
    assert estimates(ys.mae(table, "y", "e")) == [0.5]
    with pytest.raises(rf.InputError, match="more than one column"):
        ys.mae(table, "y", "x")


KEYS = {
    "long": pa.array([2**60 + 1, None, 2**60]),
    "unsigned": pa.array([2**64 - 1, None, 2**64 - 2], pa.uint64()),
    "zone": pa.array([2 * 10**18 + 1, None, 2 * 10**18], pa.timestamp("ns", "Europe/Oslo")),
    "date": pa.array([datetime.date(9999, 1, 1), None, datetime.date(2020, 1, 1)]),
    "duration": pa.array([2, None, 1], pa.duration("ms")),
    "decimal": pa.array([Decimal("10.00"), None, Decimal("9.50")]),
    "logical": pa.array([True, None, False]),
    "single": pa.array([0.7, None, 0.1], pa.float32()),
}
FRAMES = {
    "Arrow": lambda table: table,
    "Polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "Dask": lambda table: dd.from_pandas(table.to_pandas(types_mapper=pd.ArrowDtype), npartitions=3),
}


@pytest.mark.parametrize("library", FRAMES)
@pytest.mark.parametrize("key", KEYS)
def test_group_keys_keep_their_type(library, key):
    frame = FRAMES[library](pa.table({"y": [2.0, 3, 1], "e": [0.0] * 3, "g": KEYS[key]}))
    result = ys.mae(frame, "y", "e", by="g")
    assert estimates(result).tolist() == [1, 2, 3]
    if library == "Polars":
        assert result["g"].equals(frame["g"].gather([2, 0, 1]), check_dtypes=True)
    else:
        found = pa.array(result["g"], from_pandas=True)
        assert found.equals(KEYS[key].take([2, 0, 1])) or key == "single"
        assert found.cast(KEYS[key].type).equals(KEYS[key].take([2, 0, 1]))


def test_keys_of_several_number_types_sort_as_numbers_and_nan_joins_the_missing():
    frame = pd.DataFrame(
        {"y": [1.0, 2, 3, 5], "e": 0.0, "g": pd.Series([10, Decimal("9.5"), None, np.nan], dtype=object)}
    )
    assert estimates(ys.mae(frame, "y", "e", by="g")).tolist() == [2, 1, 4]
