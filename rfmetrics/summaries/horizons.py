"""Predicted survival or risk at several times, weighted by the inverse probability of censoring (Graf et al. 1999)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries import blocks
from rfmetrics.summaries.areas import Area, area_under, negatives_above, stacked_areas
from rfmetrics.summaries.follow_up import LifeTable
from rfmetrics.summaries.grouping import count_cells, total_weight, weighted_sum
from rfmetrics.summaries.moments import Moments, moments_of_lines
from rfmetrics.summaries.ranking import Ranking, Scored
from rfmetrics.summaries.requests import Mergeable, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import Sums


class Standing(NamedTuple):
    """Subjects at some times, a row a time. Whoever is neither case nor control has the weight 0."""

    survival: Array
    case: Array
    control: Array
    weight: Array

    @property
    def unweighable(self) -> Array:
        """Who has a prediction, but needs a chance of being uncensored that is 0."""
        return np.asarray(np.isnan(self.weight) & ~np.isnan(self.survival))

    def losses(self) -> Array:
        """The one IPCW Brier loss."""
        errors: Array = np.subtract(self.survival, self.control, order="C")
        errors *= errors
        errors *= self.weight
        return errors


@dataclass(frozen=True)
class Horizons:
    """The times of the estimate's columns, and where the censoring weights are.

    If `control_weights` gives one for each time, or one for each group at each time, the weight of an event is
    the truth's third column. Otherwise the estimate has a second set of columns, which holds every subject's
    weight at every time; risks have none, and get their weights from the rows that are scored.
    """

    times: tuple[float, ...]
    control_weights: tuple[float, ...] | tuple[tuple[float, ...], ...] | None = None

    def ascending(self, values: Array) -> Array:
        """Values for each time on a last axis, from the earliest on."""
        return values[..., np.argsort(self.times)]

    def standing(self, rows: Rows, columns: slice = slice(None)) -> Standing:
        """A case has had its event by the time; a control is followed beyond it, or had another (status 2)."""
        count, times = len(self.times), np.array(self.times[columns])[:, None]
        control = rows.truth[:, 0] > times
        case = ~control & (rows.truth[:, 1] > 0)
        values = rows.estimate.T
        if self.control_weights is None:
            weight = np.where(case | control, values[count:][columns], 0.0)
        else:
            beyond = np.array(self.control_weights[columns])
            beyond = (
                beyond[:, None] if rows.groups is None or beyond.ndim == 1 else beyond.take(rows.groups, 1)
            )
            weight = np.where(control, beyond, np.where(rows.truth[:, 1] > 0, rows.truth[:, 2], 0.0))
        if (competing := rows.truth[:, 1] > 1).any():
            case, control = case & ~competing, control | competing
        return Standing(values[:count][columns], case, control, weight)

    def scored(self, rows: Rows, column: int, keep_weightless: bool = False) -> Scored:
        """Cases against controls at one time, by minus the survival. Missing predictions are left out."""
        survival, case, _, weight = (part[0] for part in self.standing(rows, slice(column, column + 1)))
        risk, weight = np.negative(survival), np.fmax(weight, 0.0)
        if rows.weights is not None:
            weight *= rows.weights
        at = np.flatnonzero((risk == risk) & (keep_weightless or weight > 0))
        groups = None if rows.groups is None else rows.groups[at]
        return Scored(risk[at], case[at], weight[at], groups, rows.n_groups)

    def each_scored(self, rows: Rows, keep_weightless: bool = False) -> Iterator[Scored]:
        """`scored` at every time, for the rows with an outcome and a positive case weight."""
        rows = with_outcome(rows).weighty().whole()
        return (self.scored(rows, column, keep_weightless) for column in range(len(self.times)))


def lacks_outcome(rows: Rows) -> Array:
    """Mark the rows without a time, a status or a case weight."""
    lacking: Array = np.isnan(rows.truth[:, 0] + rows.truth[:, 1])
    return lacking if rows.weights is None else lacking | np.isnan(rows.weights)


def with_outcome(rows: Rows) -> Rows:
    """Without the rows that lack their time, status or case weight. Missing predictions stay."""
    lacking = lacks_outcome(rows)
    return rows.take(np.flatnonzero(~lacking)) if lacking.any() else rows


@dataclass(frozen=True)
class CountOutcomes(Mergeable):
    """The number of rows with an outcome and a case weight, and of those without."""

    def of(self, rows: Rows) -> Array:
        return count_cells(rows.replace(weights=None), lacks_outcome(rows).astype(np.intp), 2)


class BrierSums(NamedTuple):
    """Losses by time, and the weight of the subjects left out of each for want of a prediction."""

    losses: Sums
    unpredicted: Array


@dataclass(frozen=True)
class SumBrier(Mergeable):
    """The Brier loss at each time. A subject without a censoring weight adds nothing, but is counted."""

    horizons: Horizons

    def of(self, rows: Rows) -> BrierSums:
        rows = with_outcome(rows).weighty()
        standing, losses = _losses(rows, self.horizons)
        total = weighted_sum(rows, losses)
        if not np.isnan(total).any():
            nothing = np.zeros_like(total)
            return BrierSums(Sums(total, nothing + total_weight(rows)[..., None]), nothing)
        absent = np.isnan(standing.survival)
        total, *weights = (
            weighted_sum(rows, terms * 1.0) for terms in (np.fmax(losses, 0.0), ~absent, absent)
        )
        return BrierSums(Sums(total, weights[0]), weights[1])


def _losses(rows: Rows, horizons: Horizons) -> tuple[Standing, Array]:
    if horizons not in rows.cache:
        rows.cache[horizons] = (standing := horizons.standing(rows)), standing.losses()
    found: tuple[Standing, Array] = rows.cache[horizons]
    return found


class EachLoss(NamedTuple):
    """`[time, subject]` for each block in turn, and their moments by time; either may be left out."""

    blocks: list[Array]
    moments: Moments | None


@dataclass(frozen=True)
class ListBrier(Mergeable):
    """Each subject's Brier loss, NaN where there is none: the losses themselves, their spread, or both."""

    horizons: Horizons
    keep: bool
    spread: bool

    def of(self, rows: Rows) -> EachLoss:
        losses = _losses(rows, self.horizons)[1]
        if (absent := np.isnan(losses) | lacks_outcome(rows)).any():
            losses = np.where(absent, np.nan, losses)
        return EachLoss([losses] * self.keep, moments_of_lines(losses) if self.spread else None)


@dataclass(frozen=True)
class CountUnweighable(Mergeable):
    """At each time, the subjects with a prediction whose censoring weight is missing."""

    horizons: Horizons

    def of(self, rows: Rows) -> Values:
        rows = with_outcome(rows).weighty()
        known = self.horizons.control_weights
        if known is not None and not np.isnan(np.sum(known) + rows.truth[:, 2].sum()):
            return np.zeros((*rows.group_shape, len(known)))
        return weighted_sum(rows, self.horizons.standing(rows).unweighable * 1.0)


@dataclass(frozen=True)
class HorizonAreas(Request):
    """The area under the cumulative/dynamic ROC curve, with the times as a last axis."""

    horizons: Horizons

    def of(self, rows: Rows) -> Area:
        rows = with_outcome(rows).weighty().whole()

        def area(column: int) -> Area:
            return area_under(Ranking(self.horizons.scored(rows, column)), negatives_above)

        return stacked_areas(blocks.in_parallel(area, range(len(self.horizons.times)), len(rows)))


class _Weighed(NamedTuple):
    rows: Rows
    horizons: Horizons
    table: LifeTable


def _weighed(rows: Rows, horizons: Horizons) -> _Weighed:
    """The complete rows with their censoring weights. Unless those are known, each group fits its own."""
    if (key := ("weighed", horizons)) not in rows.cache:
        kept = rows.complete().weighty().whole()
        table = LifeTable(kept)
        if horizons.control_weights is None:
            followed = table.followed()
            truth = np.array([*kept.truth.T, table.of_rows(1 / table.just_before(followed))]).T
            beyond = (1 / table.at(followed, np.array(horizons.times), 1.0)).T.tolist()
            kept = kept.replace(truth=truth)
            horizons = Horizons(horizons.times, tuple(beyond if kept.groups is None else map(tuple, beyond)))
        rows.cache[key] = _Weighed(kept, horizons, table)
    found: _Weighed = rows.cache[key]
    return found


@dataclass(frozen=True)
class PastFollowUp(Request):
    """At each time, whether the complete rows cannot tell what has happened by then."""

    horizons: Horizons

    def of(self, rows: Rows) -> Array:
        return _weighed(rows, self.horizons).table.outrun_by(np.array(self.horizons.times))


@dataclass(frozen=True)
class RiskBrier(Request):
    """The Brier loss of absolute risks at each time or, if `null`, that of the group's own incidence."""

    horizons: Horizons
    null: bool = False

    def of(self, rows: Rows) -> Sums:
        rows, horizons, table = _weighed(rows, self.horizons)
        if self.null:
            spared = 1 - table.at(table.incidence(), np.array(horizons.times), 0.0)
            spared = (
                np.broadcast_to(spared, rows.estimate.shape) if rows.groups is None else spared[rows.groups]
            )
        else:
            spared = 1 - rows.estimate
        sums: BrierSums = summarise(rows.replace(estimate=spared), [SumBrier(horizons)])[0]
        return sums.losses


@dataclass(frozen=True)
class RiskAreas(Request):
    """`HorizonAreas` of a risk for each time, or of one column for all."""

    horizons: Horizons

    def of(self, rows: Rows) -> Area:
        rows, horizons, _ = _weighed(rows, self.horizons)
        reverse = np.broadcast_to(np.negative(rows.estimate), (len(rows), len(horizons.times)))
        return HorizonAreas(horizons).of(rows.replace(estimate=reverse))


def jackknife_variance(ranking: Ranking) -> float:
    """Of a weighted AUC: cases are deleted one at a time, then controls, and the two variances added."""
    assert ranking.rows is not None
    assert ranking.weights is not None
    weights, variance = ranking.weights.take(ranking.rows), 0.0
    for side, opponents_above in zip(
        (~ranking.positive, ranking.positive), ranking.weight_above(), strict=True
    ):
        own, count = weights[side], np.count_nonzero(side)
        placements = opponents_above[side] / weights[~side].sum()
        shifts = own * (placements - np.average(placements, weights=own)) / (own.sum() - own)
        variance += (count - 1) * shifts.var()
    return variance
