"""The confusion matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, overload

import numpy as np
import pandas as pd

from rfmetrics.docstrings import documented
from rfmetrics.engine import Metric
from rfmetrics.engine.metric import REGISTRY
from rfmetrics.engine.sets import MetricSet
from rfmetrics.engine.source import TableSource, source_of
from rfmetrics.engine.table import keyed_table
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.levels import MOST_CELLS, Levels
from rfmetrics.inputs.readers import Selection
from rfmetrics.inputs.tables import axis_titles
from rfmetrics.rbase import markup
from rfmetrics.rbase.call_site import Access, CallSite
from rfmetrics.rbase.components import no_member
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.printing import format_columns, format_numbers
from rfmetrics.summaries.confusion import CONFUSION_TABLE
from rfmetrics.summaries.requests import summarise
from rfmetrics.typing import (
    ClassEstimator,
    EventLevel,
    IntoFrame,
    IntoTable,
    Name,
    Names,
    PandasGroupBy,
    PolarsT,
    Table,
)

_Titles: TypeAlias = Sequence[str] | None
_TITLES = ("Prediction", "Truth")
_LAYOUT = "Its `table` has predictions in rows, where scikit-learn has the truth."
_METHODS = {"plot": "ys.autoplot", "autoplot": "ys.autoplot", "summary": "ys.summary", "tidy": "ys.tidy"}
_SUMMARY = (
    "accuracy kap sens spec ppv npv mcc j_index bal_accuracy detection_prevalence precision recall f_meas"
)


@dataclass(frozen=True, eq=False, repr=False)
class ConfMat:
    """The result of `conf_mat`, for `summary`, `tidy`, `autoplot` and any class metric.

    Parameters
    ----------
    table : DataFrame
        The counts, with the predictions in rows and the truth in columns. Read it as ``.table``.
    levels : Levels
        The classes, and whether their order was declared. `conf_mat` supplies it.
    """

    table: pd.DataFrame
    levels: Levels

    def __repr__(self) -> str:
        names, row_title = self.levels.names, str(self.table.index.name or "")
        cells = np.reshape(format_numbers(self.table.to_numpy().ravel()), self.table.shape)
        cells = np.char.rjust(cells, int(np.char.str_len(cells).max()))
        titled = (self.table.index.name, self.table.columns.name) != (None, None)
        indent = max(len(row_title) - max(map(len, names)), 2) if titled else 0
        labels = [row_title, *(" " * indent + name for name in names)]
        body = format_columns([[name, *column] for name, column in zip(names, cells.T, strict=True)], labels)
        return " " * max(map(len, labels)) + f"{self.table.columns.name or ''}\n{body}" if titled else body

    def _repr_html_(self) -> str:
        return markup.page(markup.grid(self.table, counts=True))

    if not TYPE_CHECKING:  # a type checker would take these to mean that they work
        __iter__ = None

        def __getattr__(self, name):
            raise no_member(self, name, _advice)

        def __getitem__(self, key):
            table = f"{CallSite().name_of(self) or 'result'}.table"
            cell = f".iloc[{key[0]}, {key[1]}]" if type(key) is tuple and set(map(type, key)) == {int} else ""
            raise TypeError(f"A ConfMat is not subscriptable. {_LAYOUT} Use: {table}{cell}")


def _advice(access: Access) -> str:
    name = access.names[0]
    if function := _METHODS.get(name):
        return f"Use: {access.as_function(function).replace('kind=', 'type=')}"
    if (metric := REGISTRY.get(name)) and metric.package == "yardstick" and not metric.why_not("table"):
        return f"Use: {access.as_function(f'ys.{name}')}"
    if name in ("ravel", "flatten"):
        return f"For scikit-learn's order, row by row of the truth, use: {access.owner}.table.T.to_numpy().ravel()"
    if hasattr(pd.DataFrame, name):
        return f"{_LAYOUT} Use: {access.owner}.table.{name}"
    return f"It has `table`, and goes into ys.summary({access.owner}) and ys.autoplot({access.owner})."


class ConfMats(pd.DataFrame):  # type: ignore[misc]  # pandas is untyped
    """The result of a grouped `conf_mat`. Whatever is cut from it is a plain DataFrame."""

    def _repr_html_(self) -> str | None:
        if "conf_mat" not in self or not all(isinstance(cell, ConfMat) for cell in self["conf_mat"]):
            return pd.DataFrame(self)._repr_html_()  # type: ignore[no-any-return]
        shown = self.head(markup.MOST_SHOWN)
        rows = (
            [cell._repr_html_() if isinstance(cell, ConfMat) else markup.text(cell) for cell in row]
            for row in shown.itertuples(index=False)
        )
        table = markup.listed(rows, list(map(markup.text, self.columns)))
        return markup.page(table, markup.more(len(self) - len(shown), "groups"))


CONF_MAT = Metric("conf_mat", CLASS)


@overload
def conf_mat(
    data: PolarsT,
    truth: Name,
    estimate: Name,
    *,
    dnn: _Titles = ...,
    case_weights: Name | None = ...,
    by: Names,
) -> PolarsT: ...
@overload
def conf_mat(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    dnn: _Titles = ...,
    case_weights: Name | None = ...,
    by: Names,
) -> pd.DataFrame: ...
@overload
def conf_mat(
    data: PandasGroupBy, truth: Name, estimate: Name, *, dnn: _Titles = ..., case_weights: Name | None = ...
) -> pd.DataFrame: ...
@overload
def conf_mat(
    data: IntoTable,
    truth: Name | None = ...,
    estimate: Name | None = ...,
    *,
    dnn: _Titles = ...,
    case_weights: Name | None = ...,
    by: None = ...,
) -> ConfMat: ...
@CONF_MAT.public
def conf_mat(
    data: object,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    dnn: _Titles = _TITLES,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> ConfMat | Table:
    """Predicted against true classes. Mirrors ``conf_mat()``.

    Rows with a missing label are left out.

    Parameters
    ----------
    dnn : (str, str) or None
        The titles of the rows and of the columns, or None for neither. By default a table keeps its own.
    case_weights
        A missing weight makes its cell missing.

    Returns
    -------
    ConfMat or DataFrame
        The counts, with the predictions in rows; ``.table`` has them as a DataFrame. With groups, a row for each,
        whose column ``conf_mat`` holds its matrix.

    >>> ys.conf_mat(ys.two_class_example, "truth", "predicted")
              Truth
    Prediction Class1 Class2
        Class1    227     50
        Class2     31    192
    """
    if dnn is not None and (isinstance(dnn, str) or np.shape(dnn) != (2,)):
        raise InputError(f"`dnn` is {dnn!r}. Give two titles: for the rows, and for the columns.")
    source = source_of([(CONF_MAT, {})], data, Selection(truth, (), estimate, case_weights), by)
    read = source.read(CONF_MAT, {})
    if isinstance(source, TableSource) and dnn is _TITLES and any(own := axis_titles(data)):
        dnn = [str(title or "") for title in own]
    levels, n_groups = read.levels, read.rows.n_groups
    if len(levels.names) < 2:
        raise InputError(
            "`truth` has fewer than two classes. Declare them all, the event first, with rf.factor(x, levels=[...])."
        )
    if n_groups * len(levels.names) ** 2 > MOST_CELLS:
        raise InputError(
            f"`by` would give tables of more than {MOST_CELLS:,} cells in all. Use fewer groups."
        )
    counts = summarise(read.rows, [CONFUSION_TABLE])[0].table
    rows, columns = (pd.Index(levels.names, name=title) for title in ((None, None) if dnn is None else dnn))
    if read.groups is None:
        return ConfMat(pd.DataFrame(counts.T, rows, columns), levels)
    matrices = np.array(
        [ConfMat(pd.DataFrame(table.T, rows, columns), levels) for table in counts], dtype=object
    )
    keyed = keyed_table(source, np.arange(n_groups), {"conf_mat": matrices})
    return ConfMats(keyed) if isinstance(keyed, pd.DataFrame) else keyed


@documented
def summary(
    object: ConfMat,
    *,
    prevalence: float | None = None,
    beta: float = 1,
    estimator: ClassEstimator | None = None,
    event_level: EventLevel = None,
) -> pd.DataFrame:
    """Thirteen class metrics of a confusion matrix. Mirrors ``summary()``.

    Parameters
    ----------
    object : ConfMat
        The result of `conf_mat`.

    Returns
    -------
    DataFrame
        ``.metric``, ``.estimator`` and ``.estimate`` of accuracy, kap, sens, spec, ppv, npv, mcc, j_index,
        bal_accuracy, detection_prevalence, precision, recall and f_meas.

    >>> ys.summary(ys.conf_mat(ys.two_class_example, "truth", "predicted")).head(3)
        .metric .estimator  .estimate
    0  accuracy     binary   0.838000
    1       kap     binary   0.674876
    2      sens     binary   0.879845
    """
    metrics, matrix = MetricSet(REGISTRY[name] for name in _SUMMARY.split()), _checked(object, "object")
    return metrics(matrix, prevalence=prevalence, beta=beta, estimator=estimator, event_level=event_level)


@documented
def tidy(x: ConfMat) -> pd.DataFrame:
    """A row for each cell of a confusion matrix, column by column. Mirrors ``tidy()``.

    Parameters
    ----------
    x : ConfMat
        The result of `conf_mat`.

    Returns
    -------
    DataFrame
        The ``name`` of each cell, as "cell_<row>_<column>" counted from 1, and its count ``value``.

    >>> ys.tidy(ys.conf_mat(ys.two_class_example, "truth", "predicted"))
           name  value
    0  cell_1_1  227.0
    1  cell_2_1   31.0
    2  cell_1_2   50.0
    3  cell_2_2  192.0
    """
    numbers = range(1, len(_checked(x, "x").table) + 1)
    names = [f"cell_{row}_{column}" for column in numbers for row in numbers]
    return pd.DataFrame({"name": names, "value": x.table.to_numpy().flatten(order="F")})


def _checked(matrix: ConfMat, argument: str) -> ConfMat:
    if not isinstance(matrix, ConfMat):
        raise InputError(
            f"`{argument}` is a {type(matrix).__name__}. Pass the result of conf_mat(); for grouped data, "
            "one entry of its column 'conf_mat'."
        )
    return matrix
