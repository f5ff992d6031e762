"""Predictions as a table in tidymodels' column names, with a row for each row."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_pandas import PandasFrame
from rfmetrics.prediction.model import Model
from rfmetrics.prediction.newdata import in_r, read_columns
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.levels import level_name
from rfmetrics.rbase.missing import NA

if TYPE_CHECKING:
    import dask.dataframe as dd


def tidy_predictions(model: Model, frame: Frame, argument: str, times: Sequence[float] = ()) -> pd.DataFrame:
    """The outcomes that `frame` has, and then the predictions: NA where a predictor is missing.

    Survival, or each event's incidence, is read at the `times`.
    """
    known = [y for y in model.responses if y.name in frame.names]
    columns = [(y.name, in_r(x, y)) for y, x in zip(known, read_columns(frame, known, argument), strict=True)]
    reached = model.times.searchsorted(times, "right")
    values, curves, complete = model.averages(
        read_columns(frame, model.predictors, argument), np.maximum(reached - 1, 0)
    )
    if model.events:
        competing = model.family == "surv-CR"
        for event in range(model.events):
            columns.append(
                (f".pred_years_lost_{event + 1}" if competing else ".pred_mortality", values[:, event])
            )
            stem, at_first = (f".pred_cif_{event + 1}", 0) if competing else (".pred_survival", 1)
            for at, time in enumerate(times):
                assert curves is not None
                curve = curves[:, 1, event, at] if reached[at] else np.where(complete, at_first, NA)
                columns.append((f"{stem}_{level_name(float(time))}", curve))
    for y in () if model.events else model.responses:
        own, suffix = values[:, model.columns_of(y)], f"_{y.name}" * model.family.endswith("+")
        if y.levels:
            columns.append((f".pred_class{suffix}", model.classes(own, y).set_ordered(y.ordered)))
        names = [f".pred{suffix}_{level}" for level in y.levels] or [f".pred{suffix}"]
        columns += zip(names, own.T, strict=True)
    if len(table := dict(columns)) < len(columns):
        twice = next(name for at, (name, _) in enumerate(columns) if name in dict(columns[:at]))
        raise InputError(f"Two columns would be named {twice!r}. Use rf.predict() on a frame in memory.")
    return pd.DataFrame(table, copy=False)


def _of_partition(model: Model, part: pd.DataFrame) -> pd.DataFrame:
    return tidy_predictions(model, PandasFrame(part), "newdata").set_axis(part.index)


def on_dask(model: Model, newdata: object) -> "dd.DataFrame":
    """Nothing is computed yet, but the columns are checked."""
    from dask.dataframe.dispatch import make_meta

    frame = cast("dd.DataFrame", newdata)
    used = frame[[x.name for x in (*model.predictors, *model.responses) if x.name in frame.columns]]
    run = partial(_of_partition, model)
    return cast("dd.DataFrame", used.map_partitions(run, meta=run(make_meta(frame))))
