"""Rows pair by position, and whatever the inputs say of their rows must agree."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import rfmetrics as rf
from rfmetrics import yardstick as ys

MAP = np.array([[1, 1, 2], [2, 3, 3]], np.uint8)
GRID = xr.DataArray(MAP, dims=("y", "x"), coords={"y": [60.0, 30.0], "x": [0.0, 30.0, 60.0]})
SQUARE = GRID.isel(x=slice(2))


def overall(mapped, surveyed, **options):
    return rf.classAcc(rf.raster_classes(mapped, **options), rf.raster_classes(surveyed)).overallAcc


def lazily(x):
    return x.chunk(1) if isinstance(x, xr.DataArray) else da.from_array(x, chunks=2, asarray=False)


in_memory_and_on_dask = pytest.mark.parametrize("place", [lambda x: x, lazily], ids=["memory", "Dask"])


@pytest.fixture
def joined():
    ids = np.arange(5000)
    events = pd.DataFrame({"id": ids, "y": ids % 3 == 0})
    scores = pd.DataFrame({"id": ids, "p": events.y * 1.0, "w": 1 + ids % 2}).sample(frac=1, random_state=1)
    return dd.from_pandas(events, npartitions=5).merge(dd.from_pandas(scores, npartitions=3), on="id")


def test_columns_of_one_shuffled_frame_stay_in_step(joined):
    kept = joined[joined.id > 7]
    for y, p, w in (joined.y, joined.p, None), (rf.factor(kept.y, [True, False]), kept.p / 2, kept.w):
        assert [ys.roc_auc_vec(y, p, case_weights=w, event_level=True) for _ in range(2)] == [1, 1]
    assert ys.accuracy_vec(joined.y, joined.p > 0.5) == 1


def test_arrays_cut_from_one_shuffled_frame_are_refused_unless_they_share_the_shuffle(joined):
    with pytest.raises(rf.InputError, match=r"different shuffles.*one Dask DataFrame"):
        ys.roc_auc_vec(joined.y.values, joined.p.values, event_level=True)
    both = joined[["y", "p"]].astype(float).values
    assert ys.rmse_vec(both[:, 0], both[:, 1]) == 0


def test_dask_series_of_two_frames_must_agree_on_their_index():
    y = pd.Series(np.arange(8.0), np.arange(8) + 10)
    with dask.config.set(scheduler="synchronous"):
        assert ys.mae_vec(dd.from_pandas(y, npartitions=2), dd.from_pandas(y + 1, npartitions=2)) == 1
        with pytest.raises(rf.InputError, match="different labels"):
            ys.mae_vec(
                dd.from_pandas(y, npartitions=2), dd.from_pandas(y.set_axis(y.index + 1), npartitions=2)
            )


@pytest.mark.parametrize(
    "call",
    [
        ys.rmse_vec,
        lambda a, b: ys.rmse_vec([1, 2], a, case_weights=b),
        lambda a, b: rf.get_auc(a, pd.concat([b, b], axis=1, keys=["q", "r"])),
        lambda a, b: ys.Surv(a, b),
        lambda a, b: rf.get_cindex([1, 2], a - 1, b),
        lambda a, b: ys.concordance_survival_vec((a, [1, 1]), b),
        lambda a, b: ys.rmse_vec(a.to_xarray(), b),
    ],
)
def test_two_indexes_must_agree_unless_one_is_the_default(call):
    ours = pd.Series([1, 2], ["ann", "bob"])
    for fault, index in ("different order", ["bob", "ann"]), ("different labels", ["bob", "cy"]):
        with pytest.raises(rf.InputError, match=fault):
            call(ours, ours.set_axis(index))
    call(ours, ours.reset_index(drop=True))


@in_memory_and_on_dask
@pytest.mark.parametrize(
    ("mapped", "surveyed", "message"),
    [
        (MAP, MAP.T, "shape"),
        (MAP, MAP.reshape(3, 2), "shape"),
        (GRID, GRID.sortby("y"), "different order along 'y'"),
        (GRID, GRID.assign_coords(x=GRID.x + 15), "different labels along 'x'"),
        (SQUARE, SQUARE.T, "dimension 'x' against 'y'"),
    ],
)
def test_rasters_on_different_grids_are_refused(place, mapped, surveyed, message):
    with pytest.raises(rf.InputError, match=message):
        overall(place(mapped), place(surveyed))


@in_memory_and_on_dask
def test_rasters_on_one_grid_pair(place):
    for surveyed in GRID.assign_coords(x=GRID.x + 1e-6), GRID.drop_vars("x"), MAP, xr.DataArray(MAP):
        assert overall(place(GRID), place(surveyed)) == 1
    assert overall(place(GRID), place(GRID.sortby("y").reindex_like(GRID))) == 1


def test_a_lone_band_and_a_factor_keep_the_grid():
    assert overall(GRID.expand_dims(band=[1]), GRID) == 1
    with pytest.raises(rf.InputError, match="shapes"):
        rf.classAcc(rf.factor(rf.raster_classes(MAP)), rf.raster_classes(MAP.T))


@in_memory_and_on_dask
@pytest.mark.parametrize(
    ("mapped", "nodata"),
    [
        (np.array([[1, 0, 2], [2, 255, 3]], np.uint8), [0, 255]),
        (np.array([[1, -3.4e38, 2], [2, np.nan, 3]], np.float32), -3.4e38),
        (np.array([[1, -9999, 2], [2, 3, 3]], ">i2"), np.float64(-9999)),
        (np.ma.array(MAP + 7 * np.eye(2, 3, dtype=np.uint8), mask=np.eye(2, 3)), None),
        (GRID.where(GRID.x > 0, 255).assign_attrs(_FillValue=255), None),
        (GRID.where(GRID.x > 0, 9).where(GRID.y > 30, 8).assign_attrs(nodatavals=(9,)), 8),
    ],
)
def test_every_way_to_say_no_data(place, mapped, nodata):
    result = rf.classAcc(rf.raster_classes(place(mapped), nodata=nodata), rf.raster_classes(place(MAP)))
    assert result.overallAcc == 1
    assert set(result.confMatrix) == {"1", "2", "3"}


@in_memory_and_on_dask
@pytest.mark.parametrize("nodata", [-9999, 0.5, np.nan, "255", [0, 256]])
def test_no_data_that_no_cell_can_hold_is_refused(place, nodata):
    with pytest.raises(rf.InputError, match=r"`nodata`.*uint8"):
        rf.raster_classes(place(MAP), nodata=nodata)


def test_a_no_data_value_typed_with_too_few_digits_is_not_left_as_a_class():
    least = np.finfo(np.float32).min
    with pytest.raises(rf.InputError, match="Add it to `nodata`"):
        rf.raster_classes(np.array([1, least], np.float32), nodata=-3.4e38)


@in_memory_and_on_dask
def test_a_raster_without_levels_has_no_event(place):
    mapped, surveyed = (rf.raster_classes(place(x)) for x in (MAP == 1, MAP < 3))
    with pytest.raises(rf.InputError, match="event_level="):
        ys.sens_vec(surveyed, mapped)
    assert ys.sens_vec(surveyed, mapped, event_level=True) == 0.5


def test_a_list_has_a_vector_for_each_cause_even_if_it_is_square():
    time, status, risks = [1, 2, 3], [1, 2, 3], np.array([[0.9, 0.1, 0.5], [0.2, 0.3, 0.1], [0.1, 0.8, 0.6]])
    weights = [1, 1, 1]
    want = rf.get_cindex(time, status, risks, weights)
    assert not np.array_equal(want, rf.get_cindex(time, status, risks.T, weights))
    for vectors in list(risks.T), risks.T.tolist():
        np.testing.assert_array_equal(rf.get_cindex(time, status, vectors, weights), want)
