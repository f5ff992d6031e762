"""R's ``predict()`` on a forest, in the shape of its result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, get_args, overload

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import frame_of
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.docstrings import documented
from rfmetrics.inputs.forests import setting
from rfmetrics.inputs.options import choice
from rfmetrics.prediction import errors
from rfmetrics.prediction.model import Model, model_of
from rfmetrics.prediction.newdata import factor_type, in_r, read_columns
from rfmetrics.prediction.tidy import on_dask
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.missing import NA
from rfmetrics.rbase.random import is_seeded, sample_each
from rfmetrics.rfsrc.forest import Forest
from rfmetrics.rfsrc.nodes import Variable, part
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import ForestResult, IntoFrame, OnDask
from rfmetrics.yardstick.errors import mse_vec

if TYPE_CHECKING:
    import dask.dataframe as dd

NaAction = Literal["na.omit", "na.impute", "na.random"]
PerfType = Literal["misclass", "brier", "gmean", "none"]


@overload
def predict(object: ForestResult, newdata: OnDask) -> dd.DataFrame: ...
@overload
def predict(
    object: ForestResult,
    newdata: IntoFrame | None = ...,
    *,
    na_action: NaAction = ...,
    perf_type: PerfType | None = ...,
) -> Forest: ...
@documented
def predict(
    object: ForestResult,
    newdata: IntoFrame | OnDask | None = None,
    *,
    na_action: NaAction = "na.omit",
    perf_type: PerfType | None = None,
) -> Forest | dd.DataFrame:
    """Run a forest that R grew on new rows. Mirrors ``predict.rfsrc()``.

    Ties in ``class`` follow `set_seed`.

    Parameters
    ----------
    newdata : DataFrame
        The rows to predict, in any kind of frame. Columns match by name, and a factor's values by label.
        Without it, the result holds the forest's out-of-bag predictions.
    na_action : {"na.omit", "na.impute", "na.random"}
        "na.omit" leaves out, with a warning, rows with a missing predictor or outcome. The others need R's own
        random numbers, and are refused if a value is missing.
    perf_type : {"misclass", "brier", "gmean", "none"}
        The error to report for classes. By default the one that the forest was grown with.

    Returns
    -------
    Forest or Dask DataFrame
        R's components, such as ``predicted``, ``class`` and ``survival``; ``rows`` has the positions of the rows kept.
        If `newdata` has the outcomes, also ``yvar`` and the test error ``err.rate``. A Dask frame gives a Dask frame
        in tidymodels' column names, with a row for each of its rows.

    >>> flowers = pd.DataFrame({"Sepal.Length": [5.1, 6.7], "Sepal.Width": 3.2, "Petal.Width": [0.2, 2.3]})
    >>> list(rf.predict(rf.read_rds("docs/data/forest.rds"), flowers)["class"])
    ['setosa', 'virginica']
    """
    model, forest = model_of(object)
    choice(na_action, "na_action", get_args(NaAction))
    if perf_type is not None:
        choice(perf_type, "perf_type", get_args(PerfType))
    usual = str(setting(forest, "perf.type")) if model.family == "class" else "default"
    if newdata is None:
        return _restored(object, model, forest, perf_type or usual)
    if (frame := frame_of(newdata)) is None:
        raise InputError(
            f"`newdata` is a {type(newdata).__name__}, but columns match by name. Pass a frame with the columns "
            f"{listing(x.name for x in model.predictors)}."
        )
    if isinstance(frame, PartitionedFrame):
        if na_action != "na.omit" or perf_type is not None:
            raise InputError("`na_action` and `perf_type` are not for Dask input. Leave them out.")
        return on_dask(model, newdata)
    return _of_frame(model, forest, frame, na_action, perf_type or usual)


def _of_frame(model: Model, forest: ForestResult, frame: Frame, na_action: str, perf_type: str) -> Forest:
    frame.expect(y.name for y in model.responses)
    columns = read_columns(frame, model.predictors, "newdata")
    labelled = all(y.name in frame.names for y in model.responses)
    outcomes = read_columns(frame, model.responses, "newdata") if labelled else []
    perf_type = perf_type if labelled else "none"
    values, curves, complete = model.averages(columns)
    for column, y in zip(outcomes, model.responses, strict=False):
        complete &= column >= 0 if y.levels else ~np.isnan(column)
    rows, index = np.flatnonzero(complete), frame.layout[0].labels if frame.layout else None
    if len(rows) < len(complete) or not len(rows):
        _report_gaps(len(complete), len(rows), na_action)
        columns, outcomes = ([column[rows] for column in own] for own in (columns, outcomes))
        values, curves = values[rows], None if curves is None else curves[rows]
        index = pd.Index(rows) if index is None else index[rows]
    observed = {
        y.name: in_r(column, y._replace(ordered=False))
        for y, column in zip(model.responses, outcomes, strict=False)
    }
    result = Forest(
        {
            "family": forest["family"],
            "n": np.array([len(rows)]),
            "ntree": np.array([len(model.leaf_counts)]),
            "yvar": pd.DataFrame(observed) if len(observed) > 1 else next(iter(observed.values()), None),
            "yvar.names": forest["yvar.names"],
            "xvar": _table(columns, model.predictors, index),
            "xvar.names": forest["xvar.names"],
            "rows": rows,
            "leaf.count": model.leaf_counts.copy(),
            "forest": forest,
            "splitrule": forest.get("splitrule"),
            "perf.type": np.array([perf_type], object),
        }
    )
    draw_seed()
    scored = {} if perf_type == "none" else observed
    if curves is not None:
        result |= _of_survival(model, forest, values, curves, index, [*observed.values()], bool(scored))
    else:
        for y in model.responses:
            own = values[:, model.columns_of(y)]
            _parts(result, model, y).update(_of_response(model, y, own, index, scored.get(y.name), perf_type))
    return result.described(("rfsrc", "predict", model.family), {})


def _table(columns: Sequence[Array], variables: Sequence[Variable], index: pd.Index | None) -> pd.DataFrame:
    if any(x.levels for x in variables):
        return pd.DataFrame(
            {x.name: in_r(own, x) for x, own in zip(variables, columns, strict=True)}, index, copy=False
        )
    names = factor_type(tuple(x.name for x in variables)).categories
    return pd.DataFrame(np.array(columns, np.float64).T, index, names.view(), copy=False)


def _report_gaps(length: int, kept: int, na_action: str) -> None:
    if na_action != "na.omit" and length:
        raise InputError(
            f"`na_action` is {na_action!r}, which fills gaps with R's own random numbers. Fill them first, or leave it "
            "out to drop those rows."
        )
    if not kept:
        raise InputError(
            "`newdata` has no complete row. Fill its missing values, or drop an empty outcome column."
        )
    warn(
        f"predict(): {length - kept:,} of {length:,} rows have a missing predictor or outcome, and are left out. "
        "The result's 'rows' has the positions of the others."
    )


def draw_seed() -> None:
    """R's predict() takes one random number for itself before it breaks any tie."""
    if is_seeded():
        sample_each(np.array([2]))


def _parts(result: Forest, model: Model, y: Variable) -> dict[str, object]:
    """Where a response's components go."""
    if not model.family.endswith("+"):
        return result
    own: dict[str, object] = result.setdefault("classOutput" if y.levels else "regrOutput", {}).setdefault(
        y.name, {}
    )
    return own


def _by_tree(model: Model, final: Array, names: Sequence[str] = ()) -> Array | pd.DataFrame:
    """R has a row for each tree, and fills the last."""
    rates = np.full((len(model.leaf_counts), len(final)), NA)
    rates[-1] = final
    return pd.DataFrame(rates, columns=names) if names else rates[:, 0]


def _error(
    model: Model, y: Variable, values: Array, observed: Array | pd.Categorical, perf_type: str
) -> Array | pd.DataFrame:
    if not y.levels:
        return _by_tree(model, np.array([mse_vec(observed, values[:, 0])]))
    return _by_tree(model, errors.class_errors(observed, values, model.shares, perf_type), ["all", *y.levels])


def _of_response(
    model: Model,
    y: Variable,
    values: Array,
    index: pd.Index | None,
    observed: Array | pd.Categorical | None,
    perf_type: str,
) -> dict[str, object]:
    """The table has the rows' `index`, as pandas would otherwise align it by 0, 1, 2, ..."""
    parts = {
        "predicted.oob": None,
        "err.rate": None if observed is None else _error(model, y, values, observed, perf_type),
    }
    if not y.levels:
        return {"predicted": values[:, 0], **parts}
    prob = pd.DataFrame(values, index, factor_type(y.levels).categories.view(), copy=False)
    return {"predicted": prob, "class": model.classes(values, y), "class.oob": None, **parts}


def _event_names(model: Model) -> list[str]:
    return [f"event.{event + 1}" for event in range(model.events)] if model.family == "surv-CR" else []


def _of_survival(
    model: Model,
    forest: ForestResult,
    risks: Array,
    curves: Array,
    index: pd.Index | None,
    outcomes: Sequence[Array],
    scored: bool,
) -> dict[str, object]:
    names = _event_names(model)
    hazard, second = (np.moveaxis(curves[:, kind], 1, 2) if names else curves[:, kind, 0] for kind in (0, 1))
    parts: dict[str, object] = dict.fromkeys(
        [
            "chf.oob",
            "predicted.oob",
            "survival",
            "survival.oob",
            "cif",
            "cif.oob",
            "uno.weights",
            "err.rate",
            "ndead",
        ]
    )
    parts |= {
        "chf": hazard,
        "predicted": pd.DataFrame(risks, index, names) if names else risks[:, 0],
        "cif" if names else "survival": second,
        "time.interest": model.times.copy(),
    }
    if outcomes:
        time, status = outcomes
        if not np.isin(status, range(model.events + 1)).all():
            raise InputError(
                f"`newdata[{model.responses[1].name!r}]` holds {listing(np.unique(status).tolist())}, but the forest's "
                f"statuses are 0 for censored and up to {model.events} for an event. Code them so."
            )
        parts["ndead"] = np.array([np.count_nonzero(status)])
        if scored:
            weights = parts["uno.weights"] = errors.uno_weights(forest, time)
            parts["err.rate"] = _by_tree(
                model, errors.concordance_errors(time, status, risks, weights), names
            )
    return parts


def _restored(o: ForestResult, model: Model, forest: ForestResult, perf_type: str) -> Forest:
    """R runs the training rows again, and gets what the grown forest holds. Only ties are drawn anew."""
    if "grow" not in getattr(o, "r_class", ()):
        raise InputError(
            "`newdata` is missing, and only a whole grown forest holds its out-of-bag results. Pass one of them."
        )
    result = Forest({name: x if name == "forest" else _copied(x) for name, x in o.items()})
    result["perf.type"] = np.array([perf_type], object)
    if model.events:
        result["uno.weights"] = part(forest.get("uno.weights"), "weight")
    if perf_type != setting(forest, "perf.type"):
        _score_out_of_bag(result, model, perf_type)
    draw_seed()
    for y in filter(lambda y: y.levels and model.shares is None, model.responses):
        parts = _parts(result, model, y)
        for suffix in "", ".oob":
            if (prob := parts.get(f"predicted{suffix}")) is not None:
                parts[f"class{suffix}"] = model.classes(np.asarray(prob), y)
    return result.described(("rfsrc", "predict", model.family), {})


def _score_out_of_bag(result: Forest, model: Model, perf_type: str) -> None:
    yvar = result["yvar"]
    for y in model.responses[: 1 if model.events else None]:
        parts = _parts(result, model, y)
        parts["err.rate"] = None
        if perf_type == "none" or parts.get("predicted.oob") is None:
            continue
        values = np.asarray(parts["predicted.oob"]).reshape(len(yvar), -1)
        observed = yvar[y.name].values if isinstance(yvar, pd.DataFrame) else yvar
        known = ~pd.isna(observed)
        if model.events:
            known &= ~np.isnan(values[:, 0])
            weights = None if result["uno.weights"] is None else result["uno.weights"][known]
            final = errors.concordance_errors(
                observed[known], yvar.iloc[known, 1].to_numpy(), values[known], weights
            )
            parts["err.rate"] = _by_tree(model, final, _event_names(model))
        else:
            parts["err.rate"] = _error(model, y, values[known], observed[known], perf_type)


def _copied(value: object) -> object:
    """The lists, but not their vectors."""
    return {name: _copied(x) for name, x in value.items()} if isinstance(value, Mapping) else value
