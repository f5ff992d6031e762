"""Assigning classes, and counting the mistakes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import adapt, as_vector, column_of
from rfmetrics.containers.column import Column
from rfmetrics.containers.from_dask import Partitioned
from rfmetrics.engine import Metric
from rfmetrics.engine.classes import check_column_per_class
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import CLASS, PROB
from rfmetrics.inputs.names import check_named_in_order, require_class_names
from rfmetrics.inputs.numbers import as_numbers, as_scores
from rfmetrics.inputs.readers import class_data, class_data_in_any_order, score_data
from rfmetrics.inputs.vectors import element_names
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.levels import level_name
from rfmetrics.rbase.missing import NA
from rfmetrics.rbase.random import is_seeded, sample_each
from rfmetrics.rbase.rounding import r_round
from rfmetrics.rfsrc import PACKAGE
from rfmetrics.summaries.confusion import CONFUSION, CONFUSION_TABLE
from rfmetrics.summaries.grouping import MISSING, CountLabels
from rfmetrics.summaries.largest import largest_column
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Columns, Rows, r_arithmetic
from rfmetrics.typing import IntoLabels, IntoNumbers, IntoScores


@Metric("get_bayes_rule", PROB, package=PACKAGE).public
def get_bayes_rule(prob: IntoScores, class_relfrq: IntoNumbers | None = None) -> pd.Categorical:
    """The class with the largest probability in each row. Mirrors ``get.bayes.rule()``.

    Ties are broken at random, as R breaks them after `set_seed`.

    Parameters
    ----------
    prob : DataFrame
        The predicted probabilities: a column for each class, named after it.
    class_relfrq : array-like
        The relative frequencies of two classes, in column order. The rarer class (the first, on a tie) is then
        assigned wherever its probability reaches its frequency.

    Returns
    -------
    Categorical
        Each row's class, with the columns' names as levels. NA for a row with no probability at all.

    >>> list(rf.get_bayes_rule(pd.DataFrame({"no": [0.9, 0.6], "yes": [0.1, 0.4]}), class_relfrq=[0.7, 0.3]))
    ['no', 'yes']
    """
    values, given, numbered, *_ = as_scores(column := column_of(prob, "prob"), "prob")
    if given is None or numbered or len(column.shape) == 1:
        raise InputError(
            "`prob` has no column names to take the classes from. "
            "Name them, as in pd.DataFrame(prob, columns=model.classes_); pandas' own 0, 1, ... do not count."
        )
    if len(set(names := [*map(level_name, given)])) < len(names):
        raise InputError("`prob` has two columns of the same name. Name each after its own class.")
    if class_relfrq is None:
        codes = assigned_codes(values)
    else:
        frequencies = as_numbers(vector := column_of(class_relfrq, "class_relfrq"), "class_relfrq")
        classes = [name.removeprefix(".pred_") for name in names]
        check_named_in_order(element_names(vector), classes, "class_relfrq", "the columns of `prob`")
        if len(names) != 2 or len(frequencies) != 2 or not (frequencies >= 0).all():
            raise InputError(
                f"`class_relfrq` is {frequencies.tolist()} and `prob` has {len(names)} columns, but this rule is for "
                "two classes. Give two frequencies and two columns, or leave `class_relfrq` out."
            )
        if not np.isfinite(values[:, int(frequencies.argmin())]).all():
            raise InputError(
                "`prob` has missing or infinite values, which `class_relfrq` cannot assign. Drop those rows."
            )
        codes = assigned_codes(values, frequencies)
    return pd.Categorical.from_codes(codes, pd.Index(column.names), validate=False)


def assigned_codes(
    prob: Array | Columns, frequencies: Array | None = None, draw: Callable[[Array], Array] = sample_each
) -> Array:
    """The likeliest class, where `draw` breaks ties; or the rarer of two wherever it reaches its frequency."""
    if frequencies is None:
        return largest_column(prob[:, None] if prob.ndim == 1 else prob, draw)
    minority = int(frequencies.argmin())
    reached = prob[:, minority].astype(np.float64, copy=False) >= frequencies[minority]
    return np.asarray(reached == minority).view(np.int8)


def _assigned(draw: Callable[[Array], Array], rows: Rows) -> Rows:
    return rows.replace(estimate=assigned_codes(rows.estimate, None, draw), predicts_classes=True)


def _refuse_ties(sizes: Array) -> Array:
    raise InputError(
        "`class_or_prob` has tied probabilities, and R's seeded tie-breaks follow the order of all rows, which "
        "Dask's partitions do not keep. Pass predicted classes, or call rf.set_seed(None) for random ties."
    )


@Metric("get_confusion", CLASS, package=PACKAGE).public
def get_confusion(y: IntoLabels, class_or_prob: IntoLabels | IntoScores) -> pd.DataFrame:
    """Observed classes in rows, predicted ones in columns. Mirrors ``get.confusion()``.

    Pairs with a missing label are left out.

    Parameters
    ----------
    class_or_prob : array-like, 1-D or 2-D
        The predicted classes, or a column of probabilities for each class, for `get_bayes_rule` to assign.

    Returns
    -------
    DataFrame
        The counts, and last ``class.error``: the share of each row off the diagonal to four decimals, or NaN for
        an empty row.

    >>> rf.get_confusion(["no", "no", "yes"], ["no", "yes", "yes"])
          no  yes  class.error
    no   1.0  1.0          0.5
    yes  0.0  1.0          0.0
    """
    names = "y", "class_or_prob"
    truth, estimate = adapt(y, names[0]), adapt(class_or_prob, names[1])
    if _is_matrix(estimate, truth):
        data = score_data(truth, estimate, names=names)
        check_column_per_class(data)
        require_class_names(data)
        draw = sample_each if data.rows.in_memory or not is_seeded() else _refuse_ties
        rows = data.rows.map(partial(_assigned, draw))
    else:
        data = class_data(truth, estimate, names=names)
        rows = data.rows
    classes = len(data.levels.names)
    return confusion_frame(summarise(rows, [CONFUSION_TABLE])[0].table[:classes, :classes], data.levels.names)


def _is_matrix(x: Column | Partitioned, y: Column | Partitioned) -> bool:
    if isinstance(x, Partitioned):  # labels may be rasters
        return x.ndim > (y.ndim if isinstance(y, Partitioned) else 1)
    # A single column of floats is the probability of the only class; any other holds labels.
    return len(x.shape) == 2 and (x.shape[1] != 1 or as_vector(x, "class_or_prob").array.dtype.kind == "f")


@r_arithmetic
def confusion_frame(table: Array, classes: tuple[str, ...]) -> pd.DataFrame:
    """A table of counts with its ``class.error`` column."""
    errors = r_round(1 - table.diagonal() / table.sum(axis=1), 4)
    labels = pd.Index([*classes, "class.error"])
    return pd.DataFrame(np.column_stack([table, errors]), index=labels[:-1], columns=labels, copy=False)


@Metric("get_misclass_error", CLASS, "minimize", (0, 1), package=PACKAGE).public
def get_misclass_error(y: IntoLabels, yhat: IntoLabels) -> Array:
    """The share of each observed class that was misclassified. Mirrors ``get.misclass.error()``.

    Parameters
    ----------
    y
        None may be missing.
    yhat : array-like
        The predicted classes.

    Returns
    -------
    ndarray
        A value for each class that occurs in `y`, in level order. NA for one with a missing prediction.

    >>> rf.get_misclass_error(["no", "no", "yes"], ["no", "yes", "yes"])
    array([0.5, 0. ])
    """
    data = class_data_in_any_order(y, yhat, names=("y", "yhat"))
    _require_order(data, "the result is in the order of the classes")
    require_labels(data.rows)
    sizes = class_sizes(data.rows)
    confusion, missing = summarise(data.rows, [CONFUSION, MISSING])
    tp, _, fn, _ = confusion.margins()
    observed = sizes > 0
    errors: Array = fn[observed] / sizes[observed]
    return np.where((tp + fn < sizes)[observed], NA, errors) if missing else errors


def _require_order(data: Data, why: str) -> None:
    if data.levels.doubted:
        raise InputError(
            f"`{data.names[0]}` {data.levels.lost_order}, and {why}. State it with rf.factor(x, levels=[...])."
        )


def rarer_class(data: Data, sizes: Array) -> int:
    """Of two; the first on a tie."""
    if sizes[0] == sizes[1]:
        _require_order(data, "of two classes of equal size the first is the positive one")
    return int(sizes.argmin())


def class_sizes(rows: Rows) -> Array:
    """How often each class is observed in all groups together, whatever was predicted."""
    return np.asarray(summarise(rows, [CountLabels()])[0][:-1])


def require_labels(rows: Rows) -> None:
    """Refuse rows that lack their observed label."""
    if rows.in_memory and rows.complete(numbers=False) is rows:
        return
    if missing := summarise(rows, [CountLabels()])[0][-1]:
        raise InputError(f"`y` is missing in {missing:,.0f} of its rows. Drop those rows from every input.")
