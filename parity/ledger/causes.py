"""Whose doing each difference is, and which ones ordinary data meet."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from parity.case import BASE, NPEL, RFSRC, YARDSTICK
from parity.ledger.entry import Entry, Notice


class Cause(NamedTuple):
    title: str
    meaning: str


FAULT = Cause(
    "R's faults", "R contradicts its own manual or the mathematics, and rfmetrics does not follow it."
)
GAP = Cause(
    "Version gaps",
    "rfmetrics follows a later version than the one that was run. For randomForestSRC that is the manual of 3.9.0,\n"
    "against 3.6.0, the newest build on conda-forge.",
)
CONVENTION = Cause(
    "Our conventions",
    "rfmetrics refuses doubtful input that R scores, takes input that R stops on, or follows Python's custom.",
)
CHECK = Cause(
    "Our own functions", "These R packages only check functions of our own, which do not mirror them."
)
CAUSES = FAULT, GAP, CONVENTION, CHECK

_BY_NOTICE: Mapping[Notice, Cause] = {
    "warns": FAULT,
    "rounding": FAULT,
    "no number": FAULT,
    "extreme input": FAULT,
    "version gap": GAP,
    "refused": CONVENTION,
    "R stops": CONVENTION,
    "convention": CONVENTION,
}
#: A notice says how a call tells of a difference. For these entries that does not give the cause.
EXCEPTIONS = {
    FAULT: (
        "aun-in-a-set",
        "braces-in-labels",
        "brier-stray-warning",
        "brier-survival-incomplete-group",
        "classacc-ordered",
        "classacc-spare-names",
        "column-read-two-ways",
        "empty-frame",
        "multiclass-demographic-parity",
        "no-groups",
        "no-status",
        "ordered-cost",
        "ordered-second-level",
        "pr-stray-warning",
        "ranking-range",
        "royston-fractional-weights",
        "rsq-range",
        "rsq-trad-range",
        "smape-range",
    ),
    GAP: (
        "brier-survival-subset",
        "imbalanced-infinite-threshold",
        "imbalanced-row-sums",
        "numeric-flag",
        "optimize-one-step",
        "option-out-of-range",
    ),
    CONVENTION: ("cindex-near-ties", "classacc-na-and-nan", "constant-but-for-zero-weights", "set-option"),
}
#: The entries that ordinary data meet, each with R's functions as a reader knows them.
ORDINARY = {
    "softmax-weights": "`brier_class`, `ranked_prob_score`",
    "gini-ties": "`gini_coef`",
    "brier-survival-missing-prediction": "`brier_survival`",
    "roc-curve-survival-thresholds": "`roc_curve_survival`",
    "classacc-zeros-in-labels": "`classAcc`",
    "auc-missing-score": "`get.auc`",
    "auc-overflow": "`get.auc`",
    "pr-wrong-column": "`get.pr.auc`, `get.pr.curve`",
    "brier-survival-censoring-curve": "`get.brier.survival`",
    "brier-survival-test-set": "`get.brier.survival`",
    "columns-out-of-order": "`get.auc`, `roc_auc` and others",
    "classacc-whole-numbers": "`classAcc`",
}


def cause_of(entry: Entry) -> Cause:
    if entry.example.package not in (RFSRC, YARDSTICK, NPEL, BASE):
        return CHECK
    return next(
        (cause for cause, names in EXCEPTIONS.items() if entry.name in names), _BY_NOTICE[entry.notice]
    )


def by_cause(entries: Iterable[Entry]) -> dict[Cause, list[Entry]]:
    """Only the causes that occur."""
    found: dict[Cause, list[Entry]] = {cause: [] for cause in CAUSES}
    for entry in entries:
        found[cause_of(entry)].append(entry)
    return {cause: members for cause, members in found.items() if members}
