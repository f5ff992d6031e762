"""The figures of R's ``print(o)``: the error that the forest stores, and what the ``get_*`` functions give."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rfmetrics.engine.classes import check_column_per_class
from rfmetrics.inputs.factors import factor
from rfmetrics.inputs.forests import Response, component, latest, predictions, setting
from rfmetrics.inputs.names import by_name, require_class_names
from rfmetrics.inputs.outcomes import any_outcomes
from rfmetrics.inputs.quantile_forests import distributions
from rfmetrics.inputs.readers import numeric_data, score_data
from rfmetrics.rbase.described import RDict
from rfmetrics.rbase.differences import differs
from rfmetrics.rbase.missing import NA
from rfmetrics.rbase.printing import format_columns, format_numbers
from rfmetrics.rbase.rounding import r_round
from rfmetrics.rfsrc.classes import assigned_codes, get_confusion
from rfmetrics.rfsrc.concordance import get_cindex
from rfmetrics.rfsrc.imbalanced import get_imbalanced_performance
from rfmetrics.rfsrc.multivariate import final_error
from rfmetrics.rfsrc.probabilities import get_auc, get_brier_error, get_logloss
from rfmetrics.rfsrc.quantiles import USUAL_LEVELS, crps_curves, interpolated, pinball_loss
from rfmetrics.rfsrc.survival import get_brier_survival
from rfmetrics.summaries.losses import SQUARED_ERROR
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import ForestResult

#: A label and its value. A line whose value is None is not printed.
Line: TypeAlias = tuple[str, object]

_NAMES = "yvar", "predicted"
_ERROR = "Requested performance error"


class Scores(NamedTuple):
    """`lines` are marked as out-of-bag if they are. `context` comes before them, and `paragraphs` after."""

    lines: Sequence[Line]
    context: Sequence[Line] = ()
    paragraphs: Sequence[str] = ()


def figures(values: Iterable[float], decimals: int = 8) -> str:
    """Rounded, and each with as few digits as it needs."""
    numbers = np.array(list(values), np.float64)
    rounded = np.where(np.isfinite(numbers), r_round(numbers, decimals), numbers)
    return ", ".join(format_numbers([x], 15)[0] for x in rounded)


def _stored_errors(response: Response) -> Array | None:
    error = final_error(response)
    return None if error is None else np.ravel(error)


def overall(o: RDict, every: Mapping[str, Response]) -> Scores:
    """The mean of several responses' errors, and then each."""
    errors = [error[0] for error in map(_stored_errors, every.values()) if error is not None]
    if not errors:
        return Scores([(_ERROR, "NaN" if o.r_class and every else None)])
    return Scores([(_ERROR, figures([np.mean(errors), *errors], 3))])


@r_arithmetic
def scores_of(o: RDict, response: Response, grown: bool) -> Scores:
    """R scores a forest only if it was asked to. One made in Python is scored wherever it can be."""
    errors = _stored_errors(response)
    if errors is None and o.r_class:
        return Scores([])
    predicted = latest(response.parts, "predicted")
    if response.kind.startswith("surv") and response.observed is not None:
        return Scores(_survival(o, response, predicted, errors, grown))
    if response.observed is None or predicted is None:
        return Scores([(_ERROR, None if errors is None else figures(errors))])
    if response.kind == "class":
        return _classes(o, response, errors, grown)
    return Scores(_numbers(o, response, errors))


def _numbers(o: ForestResult, response: Response, errors: Array | None) -> list[Line]:
    if errors is None:
        errors = np.array([_mean_square(response)])
    explained = NA if np.isnan(variance := response.variance()) else 1 - errors[0] / np.float64(variance)
    lines: list[Line] = [("R squared", figures([explained]))]
    if component(o, "quantreg") and (one := distributions(o).get(response.name)):
        _, areas, standardized = crps_curves(one)
        losses = [pinball_loss(one, interpolated(one, level), level) for level in USUAL_LEVELS]
        lines += [
            ("Quantile-CRPS", figures(areas[-1:])),
            ("Quantile-CRPS (std)", figures(standardized[-1:])),
            ("Pinball loss by tau", f"{figures(losses)} (tau = {figures(USUAL_LEVELS)})"),
        ]
    return [*lines, (_ERROR, figures(errors))]


def _mean_square(response: Response) -> float:
    data = numeric_data(response.observed, predictions(response.parts, "predicted", "o"), names=_NAMES)
    (squares,) = summarise(data.rows, [SQUARED_ERROR])
    return float(squares.mean) if squares.weight else NA


def _survival(
    o: ForestResult, response: Response, risk: Any, errors: Array | None, grown: bool
) -> list[Line]:
    lines: list[Line] = []
    knows_training = grown or component(o, "forest") is not None
    if response.kind == "surv" and latest(o, "survival") is not None and knows_training:
        brier = get_brier_survival(o, keep_matrix=False)
        label = "standardized CRPS" if grown else "standardized CRPS".rjust(38)  # out of line, as in R
        lines += [("CRPS", figures([brier.crps])), (label, figures([brier.crps_std]))]
    if errors is None and risk is not None:
        time, status = any_outcomes(response.observed, "yvar").array.T
        errors = np.ravel(get_cindex(time, status, risk))
    return [*lines, (_ERROR, None if errors is None else figures(errors))]


def _shares(o: ForestResult, response: Response, classes: pd.Index) -> Array | None:
    """The classes' shares of the training set, by which an RFQ forest of two classes assigns them."""
    if len(classes) != 2 or not setting(o, "rfq"):
        return None
    trees = component(o, "forest")
    training = component(trees, "yvar") if isinstance(trees, Mapping) else None
    if isinstance(training, pd.DataFrame):
        training = training[response.name]
    counts = factor(response.observed if training is None else training).value_counts()
    sizes = counts.reindex(classes, fill_value=0).to_numpy()
    return np.asarray(sizes / sizes.sum())


def _assigned(prob: pd.DataFrame, shares: Array | None) -> pd.Categorical:
    """For a forest that stores no classes. A tie goes to the first, so that it always prints the same."""
    values, known = prob.to_numpy(np.float64), prob.notna().all(axis=1).to_numpy()
    codes = np.full(len(values), -1)
    codes[known] = assigned_codes(values[known], shares, np.zeros_like)
    return pd.Categorical.from_codes(codes, prob.columns)


def _two_classes(y: pd.Categorical, prob: pd.DataFrame, shares: Array | None) -> tuple[Line, list[Line]]:
    sizes = y.value_counts().to_numpy()
    ratio = "Imbalanced ratio", figures([sizes.max() / sizes.min()], 4)
    threshold = 0.5 if shares is None else float(shares[sizes.argmin()])
    reversed_roles = shares is not None and shares.argmin() != sizes.argmin()
    if reversed_roles:  # a tie stays with the training minority
        threshold = float(np.nextafter(threshold, 1))
    measures = get_imbalanced_performance(y, prob, threshold)
    assert measures is not None
    if reversed_roles and measures["gmean"] >= 0:
        differs("report-rfq-gmean", "report")
    return ratio, [("PR-AUC", figures([measures["pr.auc"]])), ("G-mean", figures([measures["gmean"]]))]


def _classes(o: ForestResult, response: Response, errors: Array | None, grown: bool) -> Scores:
    y, prob = _labelled(response)
    shares, assigned = _shares(o, response, y.categories), latest(response.parts, "class")
    assigned = _assigned(prob, shares) if assigned is None else factor(assigned, list(y.categories))
    confusion = get_confusion(y, assigned)
    counts = confusion.to_numpy()[:, :-1]
    missed = 1 - counts.trace() / counts.sum()
    if errors is None:
        errors = np.append(missed, 1 - counts.diagonal() / counts.sum(axis=1))
    elif setting(o, "perf.type") in ("gmean", "g.mean"):
        errors = errors[:1]
    y, prob = y[known := ~y.isna()], prob[known]
    lines: list[Line] = [
        ("Brier score", figures([get_brier_error(y, prob, normalized=False)])),
        ("Normalized Brier score", figures([get_brier_error(y, prob)])),
        ("AUC", figures([get_auc(y, prob)])),
        ("Log-loss", figures([get_logloss(y, prob)])),
    ]
    context = []
    if len(y.categories) == 2:
        ratio, more = _two_classes(y, prob, shares)
        context, lines = [ratio], lines + more
    label = "(OOB) Misclassification rate" if grown else "Misclassification error"
    removed = " (cases with missing OOB predicted values have been removed)"
    paragraphs: list[str] = [
        f"Confusion matrix{removed if grown and assigned.isna().any() else ''}:",
        _confusion_table(confusion),
        f"{label:>34}: {format_numbers([missed])[0]}",
        _baselines(y),
    ]
    return Scores([*lines, (_ERROR, figures(errors))], context, paragraphs)


def _labelled(response: Response) -> tuple[pd.Categorical, pd.DataFrame]:
    """The labels as a factor, and a column of probabilities for each of its levels, in their order."""
    data = require_class_names(
        by_name(score_data(response.observed, predictions(response.parts, "predicted", "o"), names=_NAMES))
    )
    check_column_per_class(data)
    classes, rows = pd.Index(data.levels.names), data.rows.whole()
    prob = pd.DataFrame({name: rows.estimate[:, code] for code, name in enumerate(classes)})
    return pd.Categorical.from_codes(rows.truth, classes), prob


def _confusion_table(confusion: pd.DataFrame) -> str:
    width = max(map(len, confusion.index))
    labels = ["observed", *(name.ljust(width).rjust(len("observed")) for name in confusion.index)]
    columns = [[name, *format_numbers(column)] for name, column in confusion.items()]
    lines = format_columns(columns, [f"  {label}" for label in labels]).split("\n")
    title = " " * (2 + max(map(len, labels))) + "predicted"
    return "\n".join(f"{title}\n{line}" if at % len(labels) == 0 else line for at, line in enumerate(lines))


def _baselines(y: pd.Categorical) -> str:
    even = np.full((len(y), len(y.categories)), 1 / len(y.categories))
    brier, normalized, logloss = (
        figures([x])
        for x in (get_brier_error(y, even, False), get_brier_error(y, even), get_logloss(y, even))
    )
    return (
        "Random-classifier baselines (uniform):\n"
        f"   Brier: {brier}   Normalized Brier: {normalized}   Log-loss: {logloss}"
    )
