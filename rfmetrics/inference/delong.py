"""DeLong's variance of the ROC AUC, from one sort of each model's scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Literal, get_args

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Column, Order, occurring
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.docstrings import documented
from rfmetrics.engine import Plan, prepare
from rfmetrics.engine.source import source_of
from rfmetrics.engine.table import tidy_table
from rfmetrics.inference.comparison import frame_of_models, on_shared_rows
from rfmetrics.inputs.labels import as_labels
from rfmetrics.inputs.options import choice, confidence_level, normal_multiplier
from rfmetrics.inputs.readers import Selection
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS, InputError, listing, warn
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.areas import Contrast
from rfmetrics.summaries.grouping import MISSING
from rfmetrics.summaries.moments import TRUTH_MOMENTS
from rfmetrics.summaries.ranking import Ranking, Scored
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic
from rfmetrics.typing import EventLevel, IntoFrame, Name, Names
from rfmetrics.yardstick.prob_areas import ROC_AUC

Alternative = Literal["two.sided", "less", "greater"]


def _ranked(argument: str, column: Column) -> Column:
    """An ordered factor as the places of its levels. Any other column stays as it is."""
    if column.dictionary is None or column.dictionary.order < Order.FACTOR:
        return column
    codes, levels = as_labels(column, argument, None)
    if not levels.ordered:
        raise InputError(
            f"`{argument}` is a factor without an order. Pass numbers, or list its levels from the lowest score to "
            "the highest with rf.factor(x, levels=[...], ordered=True)."
        )
    used = np.array(levels.names, object)[occurring(codes, len(levels.names))]
    numbers = np.asarray(pd.to_numeric(used, errors="coerce"), np.float64)
    if not np.isnan(numbers).any() and (numbers[1:] <= numbers[:-1]).any():
        warn(
            f"`{argument}` is ranked by the order of its levels, {listing(used)}. pROC would read them as numbers: "
            "pass those for its result."
        )
    return Column(np.where(codes < 0, NA, codes), names=column.names)


def _outranked_by(scored: Scored) -> Array:
    """For each row, how many rows of the other class score higher. A tie counts as half."""
    ranking = Ranking(scored, keep_rows=True)
    assert ranking.rows is not None
    positives, negatives = ranking.weight_above()
    counts = np.empty(len(positives))
    counts[ranking.rows] = np.where(ranking.positive, negatives, positives)
    return counts


@r_arithmetic
def _areas_and_error(plans: Sequence[Plan]) -> tuple[list[Array], Array]:
    """By group: the only model's AUC, or both and then their difference; and the last one's standard error."""
    call, rows, _, keeps_missing = plans[0]
    scored = [Contrast(call.event).select(plan.rows) for plan in plans]
    counts = [_outranked_by(model) for model in scored]
    positive, groups = scored[0].positive, scored[0].groups
    sides = positive.astype(np.intp) if groups is None else 2 * groups.astype(np.intp) + positive
    if len(counts) == 2:  # exact, where subtracting two close AUCs would lose digits
        counts.append(counts[0] - counts[1])
    varying = counts[-1]
    (moments,) = summarise(Rows(varying, varying, groups=sides, n_groups=2 * rows.n_groups), [TRUTH_MOMENTS])
    sizes, squares = moments.count.reshape(-1, 2), moments.truth.squares.reshape(-1, 2)
    # A row's placement is its count as a share of the other class.
    variance = (squares / (sizes - 1) / sizes / sizes[:, ::-1] ** 2).sum(axis=1)
    areas = [np.bincount(sides, count, 2 * rows.n_groups)[::2] / sizes.prod(axis=1) for count in counts]
    if keeps_missing:
        call = call._replace(silenced=np.ravel(sum(summarise(plan.rows, [MISSING])[0] for plan in plans)) > 0)
        sizes = sizes * ~call.silenced[:, None]
    fewest = sizes.min(axis=1)
    call.warn_if(fewest < 2, "a class has fewer than two rows, so DeLong's variance is undefined.")
    call.warn_if((fewest >= 2) & (variance == 0), "DeLong's variance is 0, so the interval has no width.")
    return [np.where(fewest > 0, area, NA) for area in areas], np.where(fewest >= 2, np.sqrt(variance), NA)


@r_arithmetic
def _columns(
    areas: list[Array], error: Array, level: float, alternative: Alternative
) -> tuple[Array, dict[str, Array]]:
    estimate = areas[-1]
    reach = normal_multiplier(level) * error
    columns = {".std_err": error, ".lower": estimate - reach, ".upper": estimate + reach}
    if len(areas) == 1:
        return estimate, columns | {name: columns[name].clip(0, 1) for name in (".lower", ".upper")}
    from scipy.special import ndtr

    statistic = np.where((estimate == 0) & (error == 0), 0.0, estimate / error)
    less, greater = ndtr(statistic), ndtr(-statistic)
    tails = {"two.sided": 2 * np.minimum(less, greater), "less": less, "greater": greater}
    p_value = np.where(np.isnan(statistic), NA, tails[alternative])
    return estimate, columns | {
        ".statistic": statistic,
        ".p_value": p_value,
        ".first": areas[0],
        ".second": areas[1],
    }


@documented
def delong(
    data: IntoFrame,
    truth: Name,
    first: Name,
    second: Name | None = None,
    *,
    alternative: Alternative = "two.sided",
    level: float = 0.95,
    na_rm: bool = True,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> pd.DataFrame:
    """The ROC AUC of two classes with DeLong's interval, or the paired test of two models.

    A row's placement is the share of the other class that it is correctly ordered against, and the variance is
    ``var(events' placements) / events + var(others' placements) / others`` (DeLong, DeLong and Clarke-Pearson
    1988). One model mirrors pROC's ``ci.auc()``, and two ``roc.test(paired = TRUE)``. The interval is NA, with
    a warning, unless each class has two rows.

    Parameters
    ----------
    truth : column
        The observed classes, of which there are two.
    first : column
        A model's scores for the event: numbers, or an ordered factor whose later levels speak for it.
    second : column
        Another model's, to test against. A row that either model lacks is left out for both.
    alternative : {"two.sided", "less", "greater"}
        What the test looks for: any difference, or a first AUC that is less or greater. The interval is always
        two-sided.

    Returns
    -------
    DataFrame
        A row for each group: ``.metric``, ``.estimator``, the AUC ``.estimate``, ``.std_err``, ``.lower`` and
        ``.upper``. With two models ``.estimate`` is ``.first`` minus ``.second``, and has a z ``.statistic`` and
        a ``.p_value``.

    >>> rf.delong(ys.two_class_example, "truth", "Class1").round(4)
       .metric .estimator  .estimate  .std_err  .lower  .upper
    0  roc_auc     binary     0.9393    0.0097  0.9203  0.9584
    """
    level, alternative = confidence_level(level), choice(alternative, "alternative", get_args(Alternative))
    if second is None and alternative != "two.sided":
        raise InputError("`alternative` is for the test of two models. Name a `second`, or leave it out.")
    models = {"first": first} if second is None else {"first": first, "second": second}
    selected = {name: Selection(truth, (model,), None, None) for name, model in models.items()}
    frame, keys = frame_of_models(data, by, selected)
    if isinstance(frame, PartitionedFrame):
        raise InputError(f"`data` is on Dask, but delong() {NEEDS_ALL_ROWS}")
    plans = []
    for name, model in models.items():
        ranked = frame.changed(dict.fromkeys(frame.listed(model, name), partial(_ranked, name)))
        source = source_of([(ROC_AUC, {})], ranked, selected[name], keys)
        scores = source.read(ROC_AUC, {})
        if (classes := len(scores.levels.names)) > 2:
            raise InputError(
                f"`truth` has {classes} classes, but DeLong's method is for two. Use rf.bootstrap(ys.roc_auc) or "
                "rf.compare(ys.roc_auc)."
            )
        plans.append(prepare(ROC_AUC, scores, {"na_rm": na_rm, "event_level": event_level}))
    if len(plans) == 2:
        plans = on_shared_rows({"first": plans[:1], "second": plans[1:]})
    estimate, columns = _columns(*_areas_and_error(plans), level, alternative)
    return tidy_table(plans[:1], [estimate], source, {name: [x] for name, x in columns.items()})
