"""yardstick: the weighted interval score."""

import numpy as np

from parity.case import REFUSAL, YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.requests import ONLY_NEW
from parity.values import NA, Floats, Quantiles, num

_INTERVAL = "weighted_interval_score_vec"


def _imputes(made: Case) -> bool:
    return bool(made.option("quantile_estimate_nas", "impute") == "impute" and len(made.args[1].levels) > 1)


def _quantiles_known(made: Case) -> Floats:
    return np.asarray((~np.isnan(made.args[1].values)).sum(axis=1))


def _nothing_to_impute(made: Case, ask: Ask) -> Outcome:
    levels = made.option("quantile_levels")
    if levels and (np.diff(levels.values) <= 0).any():
        return REFUSAL
    return ask(made.with_options(quantile_estimate_nas="propagate", quantile_levels=None))


def _quantiles(row: list[float]) -> Quantiles:
    return Quantiles(np.array([row]), np.array([0.25, 0.5, 0.75]))


ENTRIES = [
    Entry(
        name="lone-quantile",
        versions=ONLY_NEW,
        functions=(_INTERVAL,),
        when="imputing for a row with one quantile, at other levels than its own",
        r_gives="that value at every level, though its own level is an error",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, _INTERVAL, num(1), _quantiles([NA, 3, NA]), quantile_levels=num(0.9)),
        applies=lambda made: _imputes(made) and 1 in _quantiles_known(made),
        expect=refuse,
    ),
    Entry(
        name="no-quantiles",
        versions=ONLY_NEW,
        functions=(_INTERVAL,),
        when="imputing when no row has any quantile",
        r_gives="an error about a missing method",
        we_give="every row's score is missing, as beside other rows",
        notice="R stops",
        example=case(YARDSTICK, _INTERVAL, num(1), _quantiles([NA, NA, NA])),
        applies=lambda made: _imputes(made) and not _quantiles_known(made).any(),
        expect=_nothing_to_impute,
    ),
]
