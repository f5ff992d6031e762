"""Two classes, one of them rare."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Order
from rfmetrics.engine import Metric, prepare, run
from rfmetrics.engine.classes import check_column_per_class, check_complementary, check_event_column
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.forests import component, predictions, required_component, setting
from rfmetrics.inputs.kinds import CLASS, PROB
from rfmetrics.inputs.names import by_name
from rfmetrics.inputs.options import choice, flag, number
from rfmetrics.inputs.readers import class_data, score_data
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA, na_where, where
from rfmetrics.rbase.record import Record
from rfmetrics.rfsrc import PACKAGE
from rfmetrics.rfsrc.classes import class_sizes, confusion_frame, rarer_class
from rfmetrics.rfsrc.imbalanced_report import ImbalancedPerformance
from rfmetrics.rfsrc.nodes import grown_forest
from rfmetrics.rfsrc.precision_recall import areas_of
from rfmetrics.rfsrc.probabilities import AUC, BRIER, LOGLOSS
from rfmetrics.summaries.confusion import CountAtThresholds, Margins
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Columns, Rows, Values, r_arithmetic
from rfmetrics.typing import ForestResult, IntoFrame, IntoLabels, IntoScores

Measure = Literal["gmean", "F1", "F1mod", "F1modgmean"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
MOST_GRID_POINTS = 1_000_000
_RATE_NAMES = ("sens", "spec", "prec", "npv")
_CLASS_CODES = ("0", "1")


@Metric("get_rfq_threshold", CLASS, package=PACKAGE).public
def get_rfq_threshold(y: IntoLabels) -> float | None:
    """The rarer class's share of the labels: the RFQ rule's threshold. Mirrors ``get.rfq.threshold()``.

    Parameters
    ----------
    y : array-like
        The observed classes.

    Returns
    -------
    float or None
        That share, or None unless there are two classes.

    >>> rf.get_rfq_threshold(["no", "no", "no", "yes"])
    0.25
    """
    data = class_data(y, y, names=("y", "labels"))
    return _minority_share(class_sizes(data.rows)) if len(data.levels.names) == 2 else None


@r_arithmetic
def _minority_share(sizes: Array) -> float:
    return float(sizes.min() / sizes.sum())


class _Problem(NamedTuple):
    data: Data
    minority: int
    sizes: Array


@Metric("get_imbalanced_performance", PROB, package=PACKAGE).public
def get_imbalanced_performance(
    obj: IntoLabels | ForestResult,
    prob: IntoScores | None = None,
    threshold: float | Literal["bayes", "auto"] | None = None,
    confusion: bool = False,
    robust: bool = False,
) -> ImbalancedPerformance | None:
    """Twenty measures of a two-class model, beside a random score's. Mirrors ``get.imbalanced.performance()``.

    The rarer class, the minority, is the event. A rate with nothing to divide by is NA.

    Parameters
    ----------
    threshold : float, "bayes" or "auto"
        A probability at or above it is assigned to the minority. By default the minority's share; "bayes" is
        0.5, and "auto" is the share if the forest is RFQ and otherwise 0.5.
    confusion : bool
        Whether to add the table ``confusion``, with the observed classes in rows.
    robust : bool
        Whether to add 1 to both correct counts before ``sens``, ``spec``, ``prec`` and ``npv`` are taken.

    Returns
    -------
    Record or None
        ``n.majority``, ``n.minority``, their ratio ``iratio``, ``threshold``, ``sens``, ``spec``, ``prec``, ``npv``,
        ``misclass``, ``brier``, ``brier.norm``, ``auc``, ``logloss``, ``F1``, ``F1mod``, ``pr.auc.rand``, ``pr.auc``,
        ``F1gmean``, ``F1modgmean`` and ``gmean``. Its attribute ``rand`` holds a random score's measures.
        None unless there are two classes.

    >>> rf.get_imbalanced_performance(list("aaaabb"), [0.1, 0.2, 0.65, 0.35, 0.4, 0.85]).gmean
    0.7071068
    """
    robust, confusion = flag(robust, "robust"), flag(confusion, "confusion")
    if (problem := _read(obj, prob)) is None:
        return None
    cutoff = _cutoff(threshold, _minority_share(problem.sizes), obj)
    counts = Margins(*(margin[0] for margin in _count(problem, np.array([cutoff]))))
    measures: dict[str, Any] = {k: float(v) for k, v in _measures(problem, cutoff, counts, robust).items()}
    if confusion:
        measures["confusion"] = confusion_frame(_as_table(counts), _CLASS_CODES)
    return ImbalancedPerformance(measures, _baseline(problem.sizes, cutoff, robust))


@Metric("get_imbalanced_optimize", PROB, package=PACKAGE).public
def get_imbalanced_optimize(
    obj: IntoLabels | ForestResult,
    prob: IntoScores | None = None,
    newdata: IntoFrame | None = None,
    measure: Measure = "gmean",
    ngrid: int = 1000,
    plot_it: bool = True,
) -> pd.DataFrame | None:
    """`get_imbalanced_performance` at the best of `ngrid` thresholds. Mirrors ``get.imbalanced.optimize()``.

    Parameters
    ----------
    newdata : DataFrame
        Rows to run the forest on, with their outcomes. As in R, it is ignored beside `prob`.
    measure : {"gmean", "F1", "F1mod", "F1modgmean"}
        What to maximise. Of equally good thresholds the lowest wins.
    ngrid : int
        How many thresholds to try, evenly spaced from 0 to 1.
    plot_it : bool
        Whether to draw the four measures against the threshold, which needs matplotlib.

    Returns
    -------
    DataFrame or None
        One row of the measures of `get_imbalanced_performance`, labelled with the threshold's place in the grid,
        counted from 1. None unless there are two classes.

    >>> best = rf.get_imbalanced_optimize(list("aaaabb"), [0.1, 0.2, 0.65, 0.35, 0.4, 0.85], plot_it=False)
    >>> best[["threshold", "gmean"]]
         threshold     gmean
    351    0.35035  0.866025
    """
    if newdata is not None and prob is None:
        from rfmetrics.prediction.predict import predict  # the one call from a metric to that package

        obj = predict(grown_forest(obj, "obj"), newdata)
    measure, plot_it = choice(measure, "measure", MEASURES), flag(plot_it, "plot_it")
    grid = np.linspace(0, 1, int(number(ngrid, "ngrid", 2, MOST_GRID_POINTS, whole=True)))
    if (problem := _read(obj, prob)) is None:
        return None
    measures = _measures(problem, grid, _count(problem, grid), robust=False)
    if np.isnan(measures[measure]).all():
        raise InputError(
            f"`measure` {measure!r} is undefined at every threshold. Both classes need scored rows."
        )
    # Equal measures from different counts can differ in their last bits.
    best = int(np.argmax(measures[measure] >= np.nanmax(measures[measure]) * (1 - 1e-15)))
    if plot_it:
        from rfmetrics.plots.imbalanced import plot_thresholds

        plot_thresholds(grid, {name: measures[name] for name in MEASURES}, best)
    row = [value[best] if np.ndim(value) else value for value in measures.values()]
    return pd.DataFrame(np.array([row]), index=[best + 1], columns=list(measures))


def _read(obj: IntoLabels | ForestResult, prob: IntoScores | None) -> _Problem | None:
    names = "obj", "prob"
    if isinstance(obj, Mapping):
        if prob is not None:
            raise InputError(
                "`prob` was given beside a forest result, which has its own. Pass obj['yvar'] instead."
            )
        if not _classifies(obj):
            return None
        names = "obj['yvar']", "obj['predicted']"
        obj, prob = required_component(obj, "yvar", "obj"), predictions(obj, "predicted", "obj")
    data = score_data(obj, prob, names=names)
    if len(data.levels.names) != 2:
        return None
    sizes = class_sizes(data.rows)
    minority = rarer_class(data, sizes)
    if data.rows.width == 1:
        check_event_column(data, minority)
    else:
        check_column_per_class(data := by_name(data))
    rows = data.rows.map(partial(_both_probabilities, minority))
    return _Problem(Data(rows, names, data.levels.having(Order.FACTOR)), minority, sizes)


def _classifies(forest: ForestResult) -> bool:
    if (family := setting(forest, "family")) is not None:
        return bool(family == "class")
    return component(forest, "time.interest") is None


@r_arithmetic
def _both_probabilities(minority: int, rows: Rows) -> Rows:
    """Two clipped columns in level order, both NaN where either is not finite."""
    given = rows.estimate
    if given.ndim == 1:
        given = given.astype(np.float64, copy=False)
        columns = [1 - given, given] if minority else [given, 1 - given]
    else:
        check_complementary("prob", rows)
        columns = [given[:, code].astype(np.float64, copy=False) for code in (0, 1)]
    total = columns[0] + columns[1]
    unusable = total - total
    return rows.replace(estimate=Columns([column.clip(0, 1) + unusable for column in columns]))


def _cutoff(threshold: float | str | None, share: float, obj: IntoLabels | ForestResult) -> float:
    if threshold is None:
        return share
    if not isinstance(threshold, str):
        if np.isinf(cutoff := number(threshold, "threshold")):
            raise InputError(f"`threshold` is {threshold!r}. Use a finite number, usually from 0 to 1.")
        return min(max(cutoff, 0.0), 1.0)
    is_rfq = isinstance(obj, Mapping) and np.any(component(component(obj, "forest") or obj, "rfq"))
    return share if choice(threshold, "threshold", ("bayes", "auto")) == "auto" and is_rfq else 0.5


def _count(problem: _Problem, thresholds: Array) -> Margins:
    (reached,) = summarise(
        problem.data.rows, [CountAtThresholds(tuple(thresholds.tolist()), problem.minority)]
    )
    (negatives, positives), (fp, tp) = reached[0], reached[1:].T
    return Margins(tp, fp, positives - tp, negatives - fp)


def _as_table(counts: Margins) -> Array:
    return np.array([[counts.tn, counts.fp], [counts.fn, counts.tp]])


def _ratio(part: Values, rest: Values) -> Values:
    return na_where(part + rest == 0, part / (part + rest))


def _rates(counts: Margins, robust: bool) -> list[Values]:
    added = robust & (sum(counts) > 0)  # no rows must not become a perfect score
    tp, fp, fn, tn = counts.tp + added, counts.fp, counts.fn, counts.tn + added
    return [_ratio(tp, fn), _ratio(tn, fp), _ratio(tp, fp), _ratio(tn, fn)]


def _harmonic_mean(*rates: Values) -> Values:
    mean = len(rates) / sum(1 / rate for rate in rates)
    return na_where(np.isnan(mean), mean)


def _means(sens: Values, spec: Values, prec: Values, npv: Values) -> dict[str, Values]:
    f1, f1_mod, gmean = (
        _harmonic_mean(sens, prec),
        _harmonic_mean(sens, spec, prec, npv),
        np.sqrt(sens * spec),
    )
    halfway = [where(np.isnan(f), NA, (f + gmean) / 2) for f in (f1, f1_mod)]
    return {"F1": f1, "F1mod": f1_mod, "F1gmean": halfway[0], "F1modgmean": halfway[1], "gmean": gmean}


@r_arithmetic
def _measures(problem: _Problem, threshold: Values, counts: Margins, robust: bool) -> dict[str, Values]:
    data, minority, sizes = problem
    brier, auc, logloss = run(
        [
            prepare(BRIER, data, {"normalized": False, "vector": False}),
            prepare(AUC, data, {}),
            prepare(LOGLOSS, data, {"robust": True}),
        ]
    )
    pr_auc, pr_auc_rand = areas_of(data, minority)
    rates = _rates(counts, robust)
    means = _means(*rates)
    return {
        "n.majority": sizes.max(),
        "n.minority": sizes.min(),
        "iratio": sizes.max() / sizes.min(),
        "threshold": threshold,
        **dict(zip(_RATE_NAMES, rates, strict=True)),
        "misclass": _ratio(counts.fp + counts.fn, counts.tp + counts.tn),
        "brier": brier,
        "brier.norm": 4 * brier,
        "auc": auc,
        "logloss": logloss,
        "F1": means.pop("F1"),
        "F1mod": means.pop("F1mod"),
        "pr.auc.rand": pr_auc_rand,
        "pr.auc": pr_auc,
        **means,
    }


@r_arithmetic
def _baseline(sizes: Array, threshold: float, robust: bool) -> Record:
    """What a score drawn uniformly from [0, 1] would be expected to give."""
    majority, minority, cutoff = sizes.max(), sizes.min(), np.float64(threshold)
    share = minority / sizes.sum()
    if np.isnan(share):  # without labels, nothing is expected
        majority = minority = share
    expected = Margins(minority * (1 - cutoff), majority * (1 - cutoff), minority * cutoff, majority * cutoff)
    rates = _rates(expected, robust) if robust else [1 - cutoff, cutoff, share, 1 - share]
    metrics = {
        **dict(zip(_RATE_NAMES, rates, strict=True)),
        "misclass": share * cutoff + (1 - share) * (1 - cutoff),
        **_means(*rates),
        # The integrals of 1/2, u², 4u² and -log u over [0, 1].
        "auc": 1 / 2,
        "brier": 1 / 3,
        "brier.norm": 4 / 3,
        "logloss": 1.0,
    }
    table = pd.DataFrame(
        _as_table(expected), pd.Index(_CLASS_CODES, name="Truth"), pd.Index(_CLASS_CODES, name="Pred")
    )
    named = pd.Series(np.array(list(metrics.values())), [f"{name}.rand" for name in metrics])
    return Record({"metrics": named, "confusion.expected": table})
