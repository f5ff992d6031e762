"""The one concordance count: pairs of an event and a subject known to outlast it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.follow_up import LifeTable, merge_close_times
from rfmetrics.summaries.grouping import cumsum_within, group_index
from rfmetrics.summaries.inversions import lower_later
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sorting import descending


class Pairs(NamedTuple):
    """The weight of the comparable pairs, that of those in the right order, and the number of rows."""

    concordant: Values
    comparable: Values
    subjects: Values


class Subjects(NamedTuple):
    """Complete rows. A pair weighs the `earlier` weight of its event times the `later` one of the other."""

    time: Array
    event: Array
    risk: Array
    earlier: Array | None = None
    later: Array | None = None
    groups: Array | None = None
    n_groups: int = 1


def count_pairs(subjects: Subjects, simultaneous: bool) -> Pairs:
    """An event pairs with whoever is followed longer or censored at its time; equal risks earn half.

    With `simultaneous`, two events at one time pair too, at their mean `earlier` weight. They earn 1 if
    their risks are equal, and otherwise half.
    """
    time, event, risk, earlier, later, groups, n_groups = subjects
    length = len(time)
    if length == 0:
        return Pairs(*np.zeros((3,) if groups is None else (3, n_groups)))
    # Sort by time; within a time, events first and by risk, so that they make no inversion among themselves.
    order, last_of_risk = descending(np.negative(risk), groups, n_groups)
    is_event = event.take(order)
    places = np.concatenate([np.flatnonzero(is_event), np.flatnonzero(~is_event)])
    order, events = order.take(places), np.count_nonzero(is_event)
    by_time, last = descending(
        np.negative(time).take(order), None if groups is None else groups.take(order), n_groups
    )
    risks_tie = not last_of_risk.all()
    if earlier is not None or later is not None:
        order = order.take(by_time)
        weighed = None if earlier is None else earlier.take(order)
        earlier, later = (
            weighed,
            weighed if later is earlier else None if later is None else later.take(order),
        )
    if risks_tie:
        places = _run_numbers(last_of_risk).take(places)
    ranks, event = places.take(by_time), by_time < events
    last[:-1] |= event[:-1] != event[1:]
    weights = event.astype(np.float64) if earlier is None else earlier * event
    sizes = np.array([length]) if groups is None else np.bincount(groups, minlength=n_groups)
    group_ends = sizes.cumsum()[sizes > 0]

    lower, by_rank = lower_later(ranks, later)
    concordant = _group_sums(lower * weights, group_ends)
    comparable, together = _run_pairs(last, group_ends, group_ends, weights, later)
    tied, alike = np.zeros((2, len(group_ends)))
    if risks_tie:
        rank_ends = np.flatnonzero(last_of_risk) + 1
        runs = _run_numbers(last).take(by_rank)
        last_of_risk[:-1] |= runs[:-1] != runs[1:]
        weights = event.take(by_rank).astype(np.float64) if earlier is None else weights.take(by_rank)
        later = None if later is None else later.take(by_rank)
        tied, alike = _run_pairs(last_of_risk, rank_ends, group_ends, weights, later)
    totals = np.zeros((2, n_groups))
    totals[:, sizes > 0] = concordant + tied / 2, comparable
    if simultaneous:  # each such pair was met from both its ends
        totals[:, sizes > 0] += [(together + alike) / 4, together / 2]
    return Pairs(totals[0, 0], totals[1, 0], length) if groups is None else Pairs(totals[0], totals[1], sizes)


def _run_numbers(last: Array) -> Array:
    ends = np.flatnonzero(last)
    return np.arange(len(ends), dtype=np.uint32).repeat(np.diff(ends, prepend=-1))


def _group_sums(terms: Array, ends: Array) -> Array:
    return np.add.reduceat(terms, np.concatenate([[0], ends[:-1]]))


def _run_pairs(
    last: Array, ends: Array, group_ends: Array, weights: Array, later: Array | None
) -> list[Array]:
    """By group, each row's weight times: what lies between its run and the next of `ends`; the rest of its run."""
    beside = np.zeros(len(group_ends))
    if last.all():
        stops = np.arange(1, len(last) + 1)
        run_ends = ends
    else:
        stops = np.flatnonzero(last) + 1
        sizes = np.diff(stops, prepend=0)
        run_ends, group_ends = stops.searchsorted(ends) + 1, stops.searchsorted(group_ends) + 1
        weights = np.add.reduceat(weights, stops - sizes)
        later = None if later is None else np.add.reduceat(later, stops - sizes)
        beside = _group_sums(weights * (sizes - 1), group_ends)
    counts = np.diff(run_ends, prepend=0)
    if later is None:
        after = (ends if len(ends) == 1 else ends.repeat(counts)) - stops
    else:
        following = np.append(later[1:], 0.0)
        following[run_ends - 1] = 0
        after = cumsum_within(following[::-1], len(stops) - run_ends[::-1])[::-1]
    return [_group_sums(after * weights, group_ends), beside]


@dataclass(frozen=True)
class TimePairs(Request):
    """Pairs for a predicted time, at the product of their weights. Times a rounding error apart are equal."""

    def of(self, rows: Rows) -> Pairs:
        rows = rows.complete().whole()
        time, event, weights = merge_close_times(rows), rows.truth[:, 1] > 0, rows.weights
        subjects = Subjects(time, event, -rows.estimate, weights, weights, rows.groups, rows.n_groups)
        return count_pairs(subjects, simultaneous=False)


class StrataPairs(NamedTuple):
    """Also the number of strata that have pairs, and of those whose only event comes after some censoring."""

    concordant: Values
    comparable: Values
    strata: Values = 1
    lone_events: Values = 0


@dataclass(frozen=True)
class UnoPairs(Request):
    """Pairs for a risk, whose event came by `tau`, over the squared chance of being followed until just before it.

    The truth may have a third column that numbers strata. Each has its own pairs and its own censoring curve.
    """

    tau: float

    def of(self, rows: Rows) -> StrataPairs:
        rows = rows.complete().whole().weighty()
        time, status = merge_close_times(rows), rows.truth[:, 1]
        cells, owners = _strata(rows) if rows.truth.shape[1] > 2 else (rows, None)
        table = LifeTable(cells.replace(truth=np.array([time, status]).T))
        inverse = table.of_rows((table.time <= self.tau) / table.just_before(table.followed()) ** 2)
        earlier = inverse if rows.weights is None else inverse * rows.weights
        subjects = Subjects(
            time, status > 0, rows.estimate, earlier, rows.weights, cells.groups, cells.n_groups
        )
        pairs = count_pairs(subjects, simultaneous=False)
        if owners is None:
            return StrataPairs(pairs.concordant, pairs.comparable)
        events, late = (
            np.bincount(group_index(cells), x, len(owners)) for x in (status, status * (inverse > 1))
        )
        paired = pairs.comparable > 0
        parts = pairs.concordant, pairs.comparable, paired, paired & (events == 1) & (late == 1)
        return StrataPairs(*(np.bincount(owners, x, rows.n_groups).reshape(rows.group_shape) for x in parts))


def _strata(rows: Rows) -> tuple[Rows, Array]:
    """The rows with each stratum of each group as a group, and the group that each of those was part of."""
    cells = rows.truth[:, 2].astype(np.intp)
    width = int(cells.max(initial=0)) + 1
    if rows.groups is not None:
        cells += rows.groups.astype(np.intp) * width
    if rows.n_groups * width > max(len(rows), 1):
        present, cells = np.unique(cells, return_inverse=True)
    else:
        present = np.arange(rows.n_groups * width)
    return rows.replace(groups=cells, n_groups=len(present)), present // width


@dataclass(frozen=True)
class RiskPairs(Request):
    """Pairs for the risk of one `cause`, at the weight of their event.

    Without weights the other causes' rows are left out. With weights they stay, and those at or before an
    event pair with it at the root of the product of the two weights.
    """

    cause: int = 1

    def of(self, rows: Rows) -> Pairs:
        rows = rows.complete().whole().weighty()
        time, status = rows.truth.T
        event = status == self.cause
        subjects = Subjects(time, event, rows.estimate, rows.weights, None, rows.groups, rows.n_groups)
        other = (status > 0) & ~event
        if not other.any():
            return count_pairs(subjects, simultaneous=True)
        if rows.weights is None:
            return self.of(rows.take(np.flatnonzero(~other)))
        just_before = np.where(other, np.nextafter(time, -np.inf), time)
        onward = count_pairs(subjects._replace(time=just_before), simultaneous=True)
        roots = np.sqrt(rows.weights)
        backward = count_pairs(subjects._replace(time=-time, earlier=roots, later=roots * other), False)
        return Pairs(
            onward.concordant + backward.concordant, onward.comparable + backward.comparable, onward.subjects
        )
