"""One question for both sides, and what came of asking it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Protocol

from parity.values import Call

RELATIVE = 1e-12

RFSRC, YARDSTICK, NPEL, BASE = "randomForestSRC", "yardstick", "NPEL.Classification", "base"
PROC = "pROC"
RISK_REGRESSION, SURVIVAL = "riskRegression", "survival"
STATS = "stats"

# The Python module that answers for each R package.
MODULES = {
    RFSRC: "rfmetrics",
    YARDSTICK: "rfmetrics.yardstick",
    NPEL: "rfmetrics",
    BASE: "rfmetrics",
    PROC: "rfmetrics",
    RISK_REGRESSION: "rfmetrics",
    SURVIVAL: "rfmetrics",
    STATS: "rfmetrics",
}


def module_of(function: str, package: str) -> str:
    """The module of a function in a call to `package`. One of yardstick's may be named in any call."""
    return MODULES[YARDSTICK if function.startswith(f"{YARDSTICK}::") else package]


@dataclass(frozen=True, eq=False)
class Case:
    """A call to `package`, after `set.seed(seed)` if there is one. Say why wherever `tolerance` is looser."""

    package: str
    call: Call
    seed: int | None = None
    tolerance: float = RELATIVE

    @property
    def function(self) -> str:
        """The outermost named function: `metric_set` for a call to a set."""
        function = self.call.function
        while isinstance(function, Call):
            function = function.function
        return function

    @property
    def args(self) -> tuple[Any, ...]:
        return self.call.args

    def option(self, name: str, default: Any = None) -> Any:
        return self.call.options.get(name, default)

    def with_args(self, *args: Any) -> Case:
        return replace(self, call=replace(self.call, args=args))

    def with_function(self, function: str | Call) -> Case:
        return replace(self, call=replace(self.call, function=function))

    def with_options(self, **options: Any) -> Case:
        """A copy with these options set; None removes one."""
        merged = {name: x for name, x in {**self.call.options, **options}.items() if x is not None}
        return replace(self, call=replace(self.call, options=merged))


def case(package: str, function: str | Call, /, *args: Any, **options: Any) -> Case:
    return Case(package, Call(function, args, options))


@dataclass(frozen=True, eq=False)
class Outcome:
    """`stopped` is R's error or our InputError; `raised` names any other Python exception or warning.

    `differs` has the entry of each `DiffersFromR` warning, which does not count as `warned`.
    """

    value: Any = None
    warned: bool = False
    stopped: bool = False
    raised: str = ""
    message: str = ""
    differs: tuple[str, ...] = ()


REFUSAL = Outcome(stopped=True)


class Oracle(Protocol):
    """R, live or recorded."""

    def version(self, package: str) -> str | None:
        """None if the package is not there."""

    def ask(self, case: Case) -> Outcome: ...
