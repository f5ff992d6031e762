"""What the public functions take and give, for type checkers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    ParamSpec,
    Protocol,
    SupportsFloat,
    TypeAlias,
    TypeVar,
    overload,
)

import pandas as pd
from numpy.typing import NDArray

from rfmetrics.containers.from_dask import Partitioned

if TYPE_CHECKING:
    import polars as pl


class SupportsArray(Protocol):
    """An array, a Series or a frame of NumPy, pandas, Polars, Arrow, xarray or Dask."""

    def __array__(self) -> NDArray[Any]: ...


class HasColumns(Protocol):
    @property
    def columns(self) -> object: ...


class Grouped(Protocol):
    """A groupby of pandas or Dask."""

    @property
    def aggregate(self) -> object: ...


class OnDask(Protocol):
    @property
    def npartitions(self) -> int: ...


class PandasGroupBy(Protocol):
    @property
    def ngroups(self) -> int: ...


class HasTable(Protocol):
    """The result of ``conf_mat()``."""

    @property
    def table(self) -> pd.DataFrame: ...


IntoLabels: TypeAlias = Sequence[Hashable] | SupportsArray | Partitioned
IntoNumbers: TypeAlias = Sequence[SupportsFloat | None] | SupportsArray
#: One column of scores, or a row of them for each case.
IntoScores: TypeAlias = IntoNumbers | Sequence[IntoNumbers]
#: A ``Surv``, a pair (time, status), a table of those two, or scikit-survival's array.
IntoOutcomes: TypeAlias = tuple[IntoNumbers, IntoNumbers | IntoLabels] | SupportsArray
#: Survival with a column for each time, or a table or a step function for each subject.
IntoCurves: TypeAlias = Sequence[object] | SupportsArray
IntoFrame: TypeAlias = HasColumns | Grouped
#: A frame, or a confusion table with predictions in rows.
IntoTable: TypeAlias = IntoFrame | IntoScores | HasTable
#: A forest's components under R's names.
ForestResult: TypeAlias = Mapping[str, Any]

Name: TypeAlias = str | int
Names: TypeAlias = Name | Sequence[Name]
#: One item of R's ``...``, where ``slice("VF", "L")`` is ``VF:L``.
ColumnRange: TypeAlias = Names | slice
#: The column of predictions; in a set or for quantiles, that of each kind or level.
Estimate: TypeAlias = Name | Mapping[str, Name] | Mapping[float, Name]

Direction: TypeAlias = Literal["maximize", "minimize", "zero", "one"]
Average: TypeAlias = Literal["binary", "macro", "macro_weighted"]
ClassEstimator: TypeAlias = Literal[Average, "micro"]
RocEstimator: TypeAlias = Literal[Average, "hand_till"]
#: "first", "second" or the event's own label.
EventLevel: TypeAlias = Hashable
#: A function such as ``ys.accuracy``, a tweak or a set.
MetricLike: TypeAlias = Callable[..., object]

Table: TypeAlias = "pd.DataFrame | pl.DataFrame"


class _Polars(Protocol):
    def get_column_index(self, name: str) -> int: ...


class LazyPolars(Protocol):
    @property
    def sink_parquet(self) -> object: ...


PolarsT = TypeVar("PolarsT", bound=_Polars)
DataT_contra = TypeVar("DataT_contra", contravariant=True)
Arguments = ParamSpec("Arguments")


class FrameForm(Protocol[DataT_contra, Arguments]):
    """A Polars frame or LazyFrame in gives a Polars frame out; any other gives pandas'."""

    __name__: str
    direction: Direction | None
    range: tuple[float, float] | None

    @overload
    def __call__(self, data: PolarsT, *args: Arguments.args, **kwargs: Arguments.kwargs) -> PolarsT: ...
    @overload
    def __call__(
        self, data: LazyPolars, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> "pl.DataFrame": ...
    @overload
    def __call__(
        self, data: DataT_contra, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> pd.DataFrame: ...
