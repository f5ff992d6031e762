"""What a metric is: a record of its traits, the summaries it needs, and a formula on them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from rfmetrics.containers.adapters import NEEDS_ALL_ROWS
from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.options import flag
from rfmetrics.inputs.readers import Reader, class_data, numeric_data, score_data
from rfmetrics.inputs.selection import Selection, class_columns, numeric_columns, score_columns
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.missing import NA, anywhere
from rfmetrics.summaries.confusion import MISSING
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Values

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Kind:
    """What a metric compares. Kinds of one `family` can share a set, where `rank` orders their rows.

    `read` takes vectors, and `from_frame` the columns of a frame, where the estimate is R's ``...`` if
    `takes_columns`.
    """

    name: str
    description: str
    family: str
    rank: int
    read: Reader
    from_frame: Callable[[Selection, Frame], Data]
    takes_columns: bool = False


CLASS = Kind("class", "class", "classification", 0, class_data, class_columns)
PROB = Kind("prob", "probability", "classification", 1, score_data, score_columns, True)
ORDERED_PROB = Kind(
    "ordered_prob", "ordered probability", "classification", 1, score_data, score_columns, True
)
NUMERIC = Kind("numeric", "numeric", "numeric", 0, numeric_data, numeric_columns)

#: Every mirrored function by its Python name. `rfmetrics.catalog` imports them all.
REGISTRY: dict[str, "Metric"] = {}

_NOT_OPTIONS = ("case_weights", "by")


@dataclass(eq=False)
class Metric:
    """One mirrored function.

    `needs` lists requests, or makes them from the `Call`. `formula` gets the call and their answers, and
    gives a value for each group. `settle` first fixes the call's estimator and event, and checks the data
    against them. A curve or a table has no `formula`, and its public function does the work.
    """

    name: str
    kind: Kind
    direction: str | None = None
    range: tuple[float, float] | None = None
    needs: Sequence[Request] | Callable[["Call"], Sequence[Request]] = ()
    formula: Callable[..., Values] | None = None
    settle: Callable[["Call"], None] | None = None
    package: str = "yardstick"
    #: Whether whole weights give the same result as repeating the rows.
    weights_repeat_rows: bool = True
    #: Whether the result depends on the order of the rows.
    ordered_rows: bool = False
    #: Whether swapping the truth and the estimate changes nothing.
    transposable: bool = False
    #: A column that splits each group further, for the formula to compare the parts.
    within: Any = None
    #: For a proportion, its denominator, from the call and its confusion count. An average has one for each
    #: class. NaN if the call's options make it no proportion.
    trials: Callable[..., Values] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    presets: Mapping[str, Any] = field(default_factory=dict)
    function: Callable[..., Any] | None = None
    vector: Callable[..., Any] | None = None

    @property
    def r_name(self) -> str:
        return self.name.replace("_", ".") if self.package == "randomForestSRC" else self.name

    def public(self, function: Function) -> Function:
        """Register the frame form, or the only form. Its defaults are the metric's options."""
        code = function.__code__
        positional = zip(
            code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False
        )
        defaults = function.__kwdefaults__ if self.package == "yardstick" else dict([*positional][::-1])
        self.options = {name: value for name, value in (defaults or {}).items() if name not in _NOT_OPTIONS}
        self.function = function
        REGISTRY[self.name] = self
        return self._marked(function)

    def vector_form(self, function: Function) -> Function:
        """Register the ``_vec`` form."""
        self.vector = function
        return self._marked(function)

    def _marked(self, function: Function) -> Function:
        function.__dict__.update(metrics=(self,), direction=self.direction, range=self.range)
        return function

    def prepare(self, data: Data, options: Mapping[str, Any]) -> "Call":
        """Check a call and work out what it needs, without reading the rows. `options` has every option."""
        return Call(self, data, options)


class Call:
    """A metric applied to data.

    `axis`, if set, is the name and the values of a last axis of the result, such as ``.eval_time``.
    `parts` are the calls that a composite metric is made of. Groups where `silenced` holds give no warning.
    """

    __slots__ = (
        "axis",
        "data",
        "estimator",
        "event",
        "keeps_missing",
        "metric",
        "options",
        "parts",
        "requests",
        "silenced",
    )

    def __init__(self, metric: Metric, data: Data, options: Mapping[str, Any]) -> None:
        self.metric = metric
        self.data = data
        self.options = options
        self.estimator = "standard"
        self.event = 0
        self.axis: tuple[str, Any] | None = None
        self.parts: Sequence[Call] = ()
        self.silenced: Values = None
        na_rm = options.get("na_rm", True)
        self.keeps_missing = na_rm is not True and not flag(na_rm, "na_rm")
        if metric.settle is not None:
            metric.settle(self)
        needs = metric.needs(self) if callable(metric.needs) else metric.needs
        self.requests = (*needs, MISSING) if self.keeps_missing else needs
        if not data.rows.in_memory and any(request.needs_rows for request in needs):
            raise InputError(f"{metric.name}() {NEEDS_ALL_ROWS}")

    def finish(self, answers: Sequence[Any]) -> Values:
        """Apply the formula to the answers to `requests`."""
        assert self.metric.formula is not None
        if not self.keeps_missing:
            return self.metric.formula(self, *answers)
        self.silenced = answers[-1].counts > 0
        values = self.metric.formula(self, *answers[:-1])
        return np.where(self.silenced, NA, np.transpose(values)).T[()]

    def warn_if(self, undefined: Values, problem: str) -> None:
        """Warn if the condition holds anywhere. ``{classes}`` in the text names the classes it holds for."""
        if anywhere(undefined) and (message := self._describe(undefined, problem)):
            warn(message)

    def refuse_if(self, impossible: Values, problem: str) -> None:
        """Like `warn_if`, but raises `InputError`."""
        if anywhere(impossible) and (message := self._describe(impossible, problem)):
            raise InputError(message)

    def _describe(self, condition: Values, problem: str) -> str | None:
        rows, levels = self.data.rows, self.data.levels.names
        found = np.reshape(condition, (rows.n_groups, -1))
        if self.silenced is not None:  # those groups are NA already, and R says nothing
            found = found & ~np.reshape(self.silenced, (-1, 1))
        if not found.any():
            return None
        if "{classes}" in problem:
            codes = np.flatnonzero(found.any(axis=0)) if found.shape[1] == len(levels) else [self.event]
            problem = problem.replace("{classes}", listing(levels[code] for code in codes))
        place = ""
        if self.data.groups is not None:
            affected = np.flatnonzero(found.any(axis=1))
            keys = self.data.groups.key_columns(affected[:1])
            first = ", ".join(f"{name}={values[0]}" for name, values in keys.items())
            place = f" in {len(affected):,} of {rows.n_groups:,} groups (first {first})"
        return f"{self.metric.name}(){place}: {problem}"


def metrics_of(function: Any, argument: str) -> tuple[Metric, ...]:
    """The records behind a metric or a set, each of which gives one number."""
    metrics: tuple[Metric, ...] = getattr(function, "metrics", ())
    name = getattr(function, "__name__", None) or repr(function)
    if not metrics:
        raise InputError(
            f"`{argument}` holds {name}, which is not a metric. Pass the function itself, such as ys.accuracy; "
            "wrap your own with new_class_metric(), new_prob_metric() or new_numeric_metric()."
        )
    if any(metric.formula is None for metric in metrics):
        raise InputError(
            f"`{argument}` holds {name}, which does not give a single number. Call it on its own."
        )
    return metrics
