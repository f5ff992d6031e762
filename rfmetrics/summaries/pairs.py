"""The one concordance count: pairs of an event and a subject known to outlast it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.blocks import dot
from rfmetrics.summaries.follow_up import merge_close_times, run_starts
from rfmetrics.summaries.grouping import cumsum_within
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
    ranks, event = places.take(by_time), by_time < events
    risks_tie = not last_of_risk.all()
    if risks_tie:
        ranks = (np.cumsum(last_of_risk) - last_of_risk).take(ranks)
    if earlier is not None or later is not None:
        order = order.take(by_time)
        earlier, later = (None if weights is None else weights.take(order) for weights in (earlier, later))
    last[:-1] |= event[:-1] != event[1:]
    sizes = np.array([length]) if groups is None else np.bincount(groups, minlength=n_groups)
    group_ends = sizes.cumsum()[sizes > 0]

    concordant = lower_later(ranks, later).astype(np.float64, copy=False)
    comparable, together = _after_and_beside(last, group_ends, later)
    if simultaneous:
        concordant += together * 0.25
        comparable += together * 0.5
    if risks_tie:
        order, last_of_rank = descending(np.negative(ranks, dtype=np.float64))
        last_of_both = last_of_rank.copy()
        last_of_both[:-1] |= np.diff((np.cumsum(last) - last).take(order)) != 0
        rank_ends = np.flatnonzero(last_of_rank) + 1
        tied, alike = _after_and_beside(last_of_both, rank_ends, None if later is None else later.take(order))
        concordant[order] += (tied + alike * 0.5 if simultaneous else tied) * 0.5
    weights = event.astype(np.float64) if earlier is None else earlier * event
    if groups is None:
        return Pairs(dot(concordant, weights), dot(comparable, weights), length)
    totals = np.zeros((2, n_groups))
    totals[:, sizes > 0] = [
        np.add.reduceat(terms * weights, group_ends - sizes[sizes > 0]) for terms in (concordant, comparable)
    ]
    return Pairs(totals[0], totals[1], sizes)


def _after_and_beside(last: Array, ends: Array, weights: Array | None) -> tuple[Array, Values]:
    """For each row, the weight between the end of its run and the next of `ends`; and the others in its run."""
    length, sizes = len(last), np.diff(ends, prepend=0)
    if weights is None:
        after = (ends if len(ends) == 1 else ends.repeat(sizes)) - np.arange(1.0, length + 1)
    else:
        following = np.append(weights[1:], 0.0)
        following[ends - 1] = 0
        after = cumsum_within(following[::-1], length - ends[::-1])[::-1]
        # Where nothing follows, what earlier groups left of their rounding must not count as a pair.
        weighty = np.cumsum(following > 0)
        after[weighty - (following > 0) == weighty[ends - 1].repeat(sizes)] = 0
    if last.all():
        return after, 0.0
    runs = np.diff(run_starts(last), append=length)
    return after[last].repeat(runs), (runs - 1.0).repeat(runs)


@dataclass(frozen=True)
class TimePairs(Request):
    """Pairs for a predicted time, at the product of their weights. Times a rounding error apart are equal."""

    def of(self, rows: Rows) -> Pairs:
        rows = rows.complete().whole()
        time, event, weights = merge_close_times(rows), rows.truth[:, 1] > 0, rows.weights
        subjects = Subjects(time, event, -rows.estimate, weights, weights, rows.groups, rows.n_groups)
        return count_pairs(subjects, simultaneous=False)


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
