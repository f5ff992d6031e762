"""Harrell's concordance as an error rate, with competing risks."""

from __future__ import annotations

import numpy as np

from rfmetrics.containers.adapters import as_vector, column_of
from rfmetrics.containers.column import Column
from rfmetrics.engine import Call, Metric, Options, Settled, evaluate
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.numbers import as_matrix, as_numbers, as_weights
from rfmetrics.inputs.options import flag
from rfmetrics.inputs.outcomes import as_one_event, time_and_status
from rfmetrics.inputs.risks import cause_code
from rfmetrics.inputs.survival_kinds import CAUSE_RISK
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import na_where
from rfmetrics.rfsrc import PACKAGE
from rfmetrics.summaries.pairs import Pairs, RiskPairs
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.typing import IntoNumbers, IntoScores

_NAMES = "time", "predicted", "weight"


def _settle(name: str, data: Data, options: Options) -> Settled:
    """Without a `cause`, 1 and 2 mean censored and event, as for the other members of a set."""
    if (cause := options.get("cause")) is None and not data.levels.names:
        return Settled(event=1, rows=as_one_event(data))
    return Settled(event=cause_code(data, cause))


def _needs(call: Call) -> list[Request]:
    return [RiskPairs(call.event)]


def _error(call: Call, pairs: Pairs) -> Values:
    return na_where(pairs.comparable == 0, 1 - pairs.concordant / pairs.comparable)


CINDEX = Metric(
    "get_cindex", CAUSE_RISK, "minimize", (0, 1), _needs, _error, _settle, PACKAGE, weights_repeat_rows=False
)


def _by_cause(predicted: object, length: int) -> Column:
    """R's list has a vector for each cause. Any other nested list is a matrix, row by row."""
    if isinstance(predicted, list | tuple) and predicted and np.shape(predicted[0]) == (length,):
        vectors = [as_vector(vector, "predicted") for vector in predicted]
        names = [f"predicted[{cause}]" for cause in range(len(vectors))]
        check_paired(names, list(map(len, vectors)), vectors)
        return Column(
            np.array([as_numbers(vector, "predicted") for vector in vectors]).T, layout=vectors[0].layout
        )
    return column_of(predicted, "predicted")


def _risks(predicted: Column, causes: int) -> Array:
    """A column for each cause."""
    risks = as_matrix(predicted, "predicted")
    if risks.shape[1] < causes or (causes == 1 and risks.shape[1] > 1):
        raise InputError(
            f"`predicted` has {risks.shape[1]} column(s), but the highest status in `censoring` is {causes}. Give a "
            "column for each kind of event, and code censoring as 0: 1 and 2 are two competing events here."
        )
    return risks


@CINDEX.public
def get_cindex(
    time: IntoNumbers,
    censoring: IntoNumbers,
    predicted: IntoScores,
    weight: IntoNumbers | None = None,
    fast: bool | None = None,
    do_trace: bool = False,
) -> float | Array:
    """One minus Harrell's concordance of a risk score: an error rate. Mirrors ``get.cindex()``.

    An event pairs with whoever is known to outlast it, and should have the higher risk; a tie counts half.
    Two events at one time count 1 if their risks tie, else half. Rows with a missing value are dropped.
    In a set or a bootstrap, ``cause=`` says which competing event the one column of risks is for.

    Parameters
    ----------
    time : array-like
        Each subject's follow-up time.
    censoring : array-like
        The status: 0 for censored and 1 for an event. Codes above 1 are competing events.
    predicted : array-like, 1-D or 2-D
        The risk scores, such as mortality: higher means an earlier event. A column for each competing event.
    weight : array-like
        A pair weighs as its earlier event does. With competing risks, weights also keep the other events' rows,
        which are otherwise left out; those that came no later than an event pair with it too.
    fast : bool
        R's choice of algorithm. It changes nothing here.
    do_trace : bool
        R's progress report. It changes nothing here.

    Returns
    -------
    float or ndarray
        1 - C, or an array of that for each competing event. NA without a pair.

    >>> rf.get_cindex([1, 2, 3, 5], [1, 0, 1, 0], [0.7, 0.4, 0.9, 0.1])
    0.25
    """
    flag(do_trace, "do_trace")
    flag(fast is not None and fast, "fast")
    observed = time_and_status(time, censoring, ("time", "censoring"))
    outcomes = observed.array
    highest = int(np.fmax.reduce(outcomes[:, 1], initial=1))
    given = [
        observed,
        _by_cause(predicted, len(outcomes)),
        *([] if weight is None else [as_vector(weight, "weight")]),
    ]
    risks, weights = _risks(given[1], highest), None if weight is None else as_weights(given[2], "weight")
    check_paired(_NAMES, list(map(len, given)), given)
    known = Rows(outcomes, risks[:, 0] if highest == 1 else outcomes[:, 0], weights).complete()
    if len(known) == 0:
        raise InputError("No row has a `time`, a `censoring` and a `predicted`. Check for missing values.")
    if highest == 1:
        return float(evaluate(CINDEX, Data(known, _NAMES), {"cause": 1}))
    causes = range(1, int(known.truth[:, 1].max()) + 1)
    by_cause = {cause: Data(Rows(outcomes, risks[:, cause - 1], weights), _NAMES) for cause in causes}
    return np.array([evaluate(CINDEX, data, {"cause": cause}) for cause, data in by_cause.items()])


# In a set the weights are `case_weights`, and the other arguments do nothing.
CINDEX.options = {"cause": None}
