"""R's own factor()."""

import numpy as np

from parity.case import BASE, Case, case
from parity.ledger.entry import Entry
from parity.values import NA, Num, factor, is_na_real, missing, num


def _has_nan(made: Case) -> bool:
    labels = made.args[0]
    return isinstance(labels, Num) and bool((missing(labels) & ~is_na_real(labels.values)).any())


_R = {BASE: ("4.5.3",)}

ENTRIES = [
    Entry(
        name="factor-ordered-default",
        versions=_R,
        functions=("factor",),
        when="an ordered factor, with `ordered` not given",
        r_gives="it stays ordered",
        we_give="it does not: the default is `ordered=False`",
        notice="convention",
        example=case(BASE, "factor", factor("ab", ordered=True)),
        applies=lambda made: getattr(made.args[0], "ordered", False) and made.option("ordered") is None,
        expect=lambda made, ask: ask(made.with_options(ordered=False)),
    ),
    Entry(
        name="factor-nan",
        versions=_R,
        functions=("factor",),
        when="NaN among numeric labels",
        r_gives='a level "NaN"',
        we_give="a missing label, which is what NaN means in pandas",
        notice="convention",
        example=case(BASE, "factor", num([1, np.nan])),
        applies=_has_nan,
        expect=lambda made, ask: ask(
            made.with_args(num(np.where(missing(made.args[0]), NA, made.args[0].values)))
        ),
    ),
]
