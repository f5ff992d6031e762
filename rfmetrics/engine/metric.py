"""What a metric is: a record of its traits, the summaries it needs, and a formula on them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import Parameter
from typing import TYPE_CHECKING, Any, Concatenate, Literal, TypeAlias, TypeVar, cast

from rfmetrics.advice import guided
from rfmetrics.docstrings.compose import defaults_of
from rfmetrics.engine.help import describe
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import CLASS, Kind
from rfmetrics.inputs.options import shown
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS, InputError
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Values
from rfmetrics.typing import Arguments, Direction, FrameForm, MetricLike

if TYPE_CHECKING:
    from rfmetrics.engine.call import Call, Settled

Function = TypeVar("Function", bound=Callable[..., object])
DataT = TypeVar("DataT")
Options: TypeAlias = Mapping[str, Any]
#: What may be asked of a metric. Sets, tweaks, scorers and the command line all ask for a "number".
Use: TypeAlias = Literal["number", "table", "resampling", "dask"]

#: Every metric by its Python name. `rfmetrics.catalog` imports them all.
REGISTRY: dict[str, "Metric"] = {}

_COLUMNS = "truth", "estimate", "case_weights", "by"


@dataclass(eq=False)
class Metric:
    """One function.

    `settle` checks the data against the options, and fixes the estimator and the event. `needs` lists requests,
    or makes them from the settled `Call`. `formula` gets that call and their answers, and gives a value for each
    group. A curve or a table has no `formula`, and its public function does the work.
    """

    name: str
    kind: Kind
    direction: Direction | None = None
    range: tuple[float, float] | None = None
    needs: Sequence[Request] | Callable[["Call"], Sequence[Request]] = ()
    formula: Callable[..., Values] | None = None
    settle: Callable[[str, Data, Options], "Settled"] | None = None
    package: str = "yardstick"
    #: Whether whole weights give the same result as repeating the rows.
    weights_repeat_rows: bool = True
    #: Whether the result depends on the order of the rows.
    ordered_rows: bool = False
    #: Whether it has a value for two classes only.
    two_classes: bool = False
    #: Whether swapping the truth and the estimate changes nothing.
    transposable: bool = False
    #: Whether the formula sees to `na_rm` itself, as a missing value need not cost its whole row.
    sees_missing: bool = False
    #: A column that splits each group into subgroups, for the formula to compare.
    within: Hashable = None
    #: Whether the public function takes that column, and returns the metric.
    factory: bool = False
    #: Whether its option `strata` names the columns that make the subgroups.
    stratified: bool = False
    #: For a proportion, its denominator, from the call and its confusion count. An average has one for each
    #: class. NaN if the call's options make it no proportion.
    trials: Callable[..., Values] | None = None
    #: Each with its default. Unless given here, they are those of the public function.
    options: Options = field(default_factory=dict)
    presets: Options = field(default_factory=dict)
    function: Callable[..., Any] | None = None
    vector: Callable[..., Any] | None = None

    @property
    def r_name(self) -> str:
        return self.name.replace("_", ".") if self.package == "randomForestSRC" else self.name

    def why_not(self, use: Use) -> str | None:
        """The cause and the fix, to follow its name, if a trait rules this use out.

        Dask is also refused by a request that `needs_rows`, which may depend on the call's options.
        """
        match use:
            case "number" if self.factory:
                return f"makes a metric of the column to compare across. Name that, as in {self.name}('sex')."
            case "number" if self.formula is None:
                return "does not give a single number. Call it on its own."
            case "table" if self.kind != CLASS:
                return f"is a {self.kind.description} metric, so it cannot score a confusion table. Score the rows."
            case "table" if self.factory or self.within is not None:
                return "compares groups of rows, so it cannot score a confusion table. Score the rows."
            case "table" if (weights := self.presets.get("case_weights")) is not None:
                return f"is weighted by {weights!r}, so it cannot score a confusion table. Score the rows."
            case "resampling" if self.ordered_rows:
                return (
                    "depends on the order of the rows, and resampling destroys that order. Leave it out, or use "
                    "ys.mae."
                )
            case "dask" if self.kind.read.labelled is None:
                return NEEDS_ALL_ROWS
        return None

    def require(self, use: Use, argument: str) -> None:
        """Refuse this metric as `argument`, if there is a reason `why_not`."""
        if reason := self.why_not(use):
            raise InputError(f"`{argument}` holds {self.name}(), which {reason}")

    def public(self, function: Function) -> Function:
        """Register the only form of a function, whose options are the arguments that have defaults."""
        describe(self, function, "frame")
        self.options = self.options or {
            name: x
            for name, x in defaults_of(function).items()
            if x is not Parameter.empty and name not in _COLUMNS
        }
        self.function = function = self._marked(function)
        REGISTRY[self.name] = self
        return function

    def frame_form(
        self, function: Callable[Concatenate[DataT, Arguments], object]
    ) -> FrameForm[DataT, Arguments]:
        """Register the frame form."""
        return cast(FrameForm[DataT, Arguments], self.public(function))

    def vector_form(self, function: Function) -> Function:
        """Register the ``_vec`` form."""
        describe(self, function, "vector")
        self.vector = function = self._marked(function)
        return function

    def _marked(self, function: Function) -> Function:
        function.__dict__.update(metrics=(self,), direction=self.direction, range=self.range)
        return guided(function)


def metrics_of(function: MetricLike, argument: str) -> tuple[Metric, ...]:
    """The records behind a metric or a set, each of which gives one number."""
    metrics: tuple[Metric, ...] = getattr(function, "metrics", ())
    if not isinstance(metrics, tuple) or not metrics:
        name = getattr(function, "__name__", None) or shown(function)
        raise InputError(
            f"`{argument}` holds {name}, which is not a metric. Pass the function itself, such as ys.accuracy; "
            "wrap your own with new_class_metric(), new_prob_metric() or new_numeric_metric()."
        )
    for metric in metrics:
        metric.require("number", argument)
    return metrics
