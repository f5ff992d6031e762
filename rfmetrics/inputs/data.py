"""Truth, estimate and weights, read together into the rows that summaries take."""

from collections.abc import Sequence
from typing import Any

from rfmetrics.inputs.containers import check_paired
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.labels import Levels, as_labels, shared_levels
from rfmetrics.inputs.numbers import Scores, as_numbers, as_scores, as_weights
from rfmetrics.inputs.partitioned import also_partitioned
from rfmetrics.summaries.rows import Array, Rows

YARDSTICK_NAMES = ("truth", "estimate", "case_weights")
_NO_LEVELS = Levels((), ())


class Data:
    """Rows, and what formulas and messages must know of where they came from. `names` are the arguments'."""

    __slots__ = ("groups", "levels", "names", "rows", "scores")

    def __init__(
        self,
        rows: Rows,
        names: Sequence[str],
        levels: Levels = _NO_LEVELS,
        scores: Scores | None = None,
        groups: Groups | None = None,
    ) -> None:
        self.rows = rows
        self.names = names
        self.levels = levels
        self.scores = scores
        self.groups = groups

    def grouped(self, groups: Groups) -> "Data":
        """The same data, in groups."""
        rows = self.rows.replace(groups=groups.codes, n_groups=groups.size)
        return Data(rows, self.names, self.levels, self.scores, groups)


@also_partitioned(False, False)
def numeric_data(
    truth: Any, estimate: Any, weights: Any = None, names: Sequence[str] = YARDSTICK_NAMES
) -> Data:
    """Numbers against numbers."""
    observed, predicted = as_numbers(truth, names[0], False), as_numbers(estimate, names[1], False)
    checked = paired_weights(names, (truth, estimate, weights), observed, predicted)
    return Data(Rows(observed, predicted, checked), names)


@also_partitioned(True, True)
def class_data(
    truth: Any,
    estimate: Any,
    weights: Any = None,
    names: Sequence[str] = YARDSTICK_NAMES,
    any_order: bool = False,
) -> Data:
    """Classes against classes. With `any_order`, two factors may order the same levels differently."""
    observed, predicted = as_labels(truth, names[0]), as_labels(estimate, names[1])
    checked = paired_weights(names, (truth, estimate, weights), observed.codes, predicted.codes)
    observed, predicted = shared_levels(observed, predicted, names, any_order)
    levels = observed.levels
    return Data(Rows(observed.codes, predicted.codes, checked, len(levels.names) or 1, True), names, levels)


@also_partitioned(True, False)
def score_data(
    truth: Any, estimate: Any, weights: Any = None, names: Sequence[str] = YARDSTICK_NAMES
) -> Data:
    """Classes against one column of scores, or several."""
    observed, scores = as_labels(truth, names[0]), as_scores(estimate, names[1])
    checked = paired_weights(names, (truth, estimate, weights), observed.codes, scores.values)
    levels = observed.levels
    return Data(Rows(observed.codes, scores.values, checked, len(levels.names) or 1), names, levels, scores)


def paired_weights(
    names: Sequence[str], given: tuple[Any, Any, Any], truth: Any, estimate: Any
) -> Array | None:
    """Read the weights, the last of what was `given`, and check that all three pair row by row."""
    if given[2] is None:
        check_paired(names, given, (len(truth), len(estimate)))
        return None
    weights = as_weights(given[2], names[2])
    check_paired(names, given, (len(truth), len(estimate), len(weights)))
    return weights
