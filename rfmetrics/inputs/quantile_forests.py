"""What R's ``quantreg()`` adds to a forest's result, checked."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rfmetrics.inputs.forests import Response, component, required_component, responses
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.survival_forests import chosen_rows
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import ForestResult


class Distributions(NamedTuple):
    """The predicted distributions of one `response`, a row for each case. `parts` has R's names."""

    response: Response
    parts: ForestResult

    def table(self, name: str, axis: str) -> tuple[Array, Array]:
        """A matrix, and the ascending vector that its columns stand for."""
        points = as_numbers(required_component(self.parts, axis, "o['quantreg']"), axis, logical=False)
        matrix = np.asarray(required_component(self.parts, name, "o['quantreg']"))
        if matrix.dtype.kind not in "fiu" or matrix.shape[1:] != points.shape or len(points) == 0:
            raise InputError(
                f"`o` has a {name!r} of shape {matrix.shape} and {len(points):,} values of {axis!r}. Give "
                "numbers, with a row for each case and a column for each of those."
            )
        if not (np.diff(points, prepend=-np.inf) >= 0).all():
            raise InputError(f"`o` has a missing or unsorted {axis!r}. Put it in ascending order.")
        return matrix.astype(np.float64, copy=False), points.astype(np.float64, copy=False)

    def outcomes(self, length: int, subset: object) -> tuple[Array, slice | Array]:
        """The observed values of the rows that `subset` picks, and those rows."""
        if self.response.observed is None:
            raise InputError("`o` has no 'yvar' to score against. Predict on data that hold the response.")
        observed = as_numbers(self.response.observed, "yvar", logical=False).astype(np.float64, copy=False)
        check_paired(("yvar", "quantreg"), (len(observed), length))
        rows = chosen_rows(subset, length)
        return observed[rows], rows


def distributions(o: ForestResult) -> dict[str, Distributions]:
    """By response. Those that are classes have none."""
    every, stored = responses(o, "o"), component(o, "quantreg")
    if not isinstance(stored, Mapping) or not stored:
        raise InputError("`o` has no 'quantreg', so it predicts no quantiles. Grow it with R's quantreg().")
    if not all(isinstance(parts, Mapping) for parts in stored.values()):
        stored = {next(iter(every), "y"): stored}
    return {
        name: Distributions(every.get(name, Response(name, "regr", None, {})), parts)
        for name, parts in stored.items()
    }
