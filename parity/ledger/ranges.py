"""yardstick: the `range` of a metric, where R's is not the set of values that the metric can take."""

from math import inf

from parity.case import YARDSTICK, Outcome, case
from parity.ledger.entry import Entry
from parity.ledger.requests import FAIRNESS, ONLY_NEW
from parity.values import Function, num

#: The least and the greatest value by each definition.
RANGES = {
    "gain_capture": (-1, 1),
    "gini_coef": (-1, 1),
    "rsq": (0, 1),
    "rsq_trad": (-inf, 1),
    "smape": (0, 200),
    **dict.fromkeys(FAIRNESS, (0, 1)),
}


def _entry(name: str, metrics: tuple[str, ...], r_gives: str, we_give: str) -> Entry:
    return Entry(
        name=f"{name}-range",
        versions=ONLY_NEW,
        functions=("base::attr",),
        when="the `range` of " + ", ".join(f"`{metric}`" for metric in metrics),
        r_gives=r_gives,
        we_give=we_give,
        notice="convention",
        example=case(YARDSTICK, "base::attr", Function(metrics[0]), "range"),
        applies=lambda made: made.args[0].name in metrics and made.args[1] == "range",
        expect=lambda made, ask: Outcome(num(RANGES[made.args[0].name])),
    )


ENTRIES = [
    _entry("ranking", ("gain_capture", "gini_coef"), "0 to 1", "-1 to 1, as a reversed ranking scores -1"),
    _entry("rsq", ("rsq",), "-Inf to 1", "0 to 1, as it is a squared correlation"),
    _entry("rsq-trad", ("rsq_trad",), "0 to 1", "-Inf to 1, as a model can be worse than the mean"),
    _entry("smape", ("smape",), "0 to 100", "0 to 200, which an estimate of the wrong sign scores"),
    _entry("fairness", tuple(FAIRNESS), "none", "0 to 1, as each is a gap between shares"),
]
