"""Where a number is not the current R release's, on purpose: the reasons, and when they are told."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from rfmetrics.rbase.conditions import DiffersFromR, warn

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

#: By the name of the entry in the parity ledger or, for calls on a whole forest, in the manual's tables.
REASONS = {
    "brier-survival-missing-prediction": "R scores a missing prediction as no error; rfmetrics leaves it out",
    "ccc-weighted-bias": "R's bias correction depends on the weights' scale; rfmetrics uses population moments",
    "classacc-zeros-in-labels": "R merges labels that differ only in leading zeros; rfmetrics keeps them apart",
    "gini-ties": "R orders tied estimates by the truth; rfmetrics averages over their orders",
    "gini-weighted-checks": "R gives NA as the unweighted truth sums to zero; the weighted truth does not",
    "partial-event-order": "R takes another event's effect, as the events first occur out of order",
    "poisson-large-counts": "R gives Inf for a count of 171 or more; rfmetrics gives the loss",
    "report-rfq-gmean": "R's G-mean is not that of the forest's rule, as the rarer class is not the training set's",
    "roc-curve-survival-thresholds": "R lists the thresholds in reverse of their rates; rfmetrics pairs them",
    "roc-thresholds": "R's rates are wrong where scores lie below the grid or none reaches its top",
    "rpiq-tied-truths": "R's weighted quartiles depend on the order of tied rows; rfmetrics orders them by weight",
    "set-option": "R's set ignores a class metric's own option; rfmetrics applies it",
    "softmax-weights": "R passes the case weights through a softmax; rfmetrics takes the weighted mean",
    "tree-early-time": "R gives NaN before the forest's first time; rfmetrics says that nothing has happened yet",
    "uno-weights": "R shifts the Uno weights after a time at or before the first training time; rfmetrics does not",
    "zero-weight-rows": "R counts rows of weight 0 in the spread of the truth; rfmetrics leaves them out",
}

_held: ContextVar[set[tuple[str, str]] | None] = ContextVar("held", default=None)


def differs(entry: str, function: str) -> None:
    """Issue `DiffersFromR`. The entry comes first, which is where a warnings filter looks."""
    if (held := _held.get()) is None:
        warn(f"{entry}: {function}() differs from R on purpose. {REASONS[entry]}.", DiffersFromR)
    else:
        held.add((entry, function))


def _holding(function: Callable[Arguments, Result], tell: bool) -> Callable[Arguments, Result]:
    @wraps(function)
    def holding(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        held: set[tuple[str, str]] = set()
        token = _held.set(held)
        try:
            result = function(*args, **options)
        finally:
            _held.reset(token)
        if held and tell:
            for difference in sorted(held):
                differs(*difference)
        return result

    return holding


def differs_once(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Tell each difference once, and only when the function has succeeded."""
    return _holding(function, tell=True)


def never_differs(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For values that nobody compares with R's. It also covers the metrics that a user's own function calls."""
    return _holding(function, tell=False)
