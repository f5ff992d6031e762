"""Metrics from their definitions in 60-digit arithmetic, for where R's own rounding is the difference."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import combinations
from typing import Any

from parity.case import Case
from parity.ledger.requests import scored


@dataclass(frozen=True)
class _Pairs:
    y: list[Decimal]
    e: list[Decimal]
    w: list[Decimal]
    options: Mapping[str, Any]

    def mean(self, values: Iterable[Decimal]) -> Decimal:
        return sum((w * x for w, x in zip(self.w, values, strict=True)), Decimal()) / sum(self.w)

    def mean_of(self, loss: Callable[[Decimal, Decimal], Decimal]) -> Decimal:
        return self.mean(map(loss, self.y, self.e))

    def moment(self, a: list[Decimal], b: list[Decimal]) -> Decimal:
        """The population covariance."""
        mean_a, mean_b = self.mean(a), self.mean(b)
        return self.mean((x - mean_a) * (z - mean_b) for x, z in zip(a, b, strict=True))

    @property
    def unbiased(self) -> Decimal:
        """What a population moment is divided by, under reliability weights."""
        return 1 - self.mean(self.w) / sum(self.w)

    @property
    def mse(self) -> Decimal:
        return self.mean_of(lambda y, e: (y - e) ** 2)


def _ccc(p: _Pairs) -> Decimal:
    shift = p.mean_of(lambda y, e: y - e) ** 2 * (1 if p.options.get("bias") else p.unbiased)
    return 2 * p.moment(p.y, p.e) / (p.moment(p.y, p.y) + p.moment(p.e, p.e) + shift)


def _pseudo_huber(p: _Pairs) -> Decimal:
    delta = Decimal(p.options.get("delta", 1))
    return p.mean_of(lambda y, e: delta**2 * ((1 + ((y - e) / delta) ** 2).sqrt() - 1))


def _gini(p: _Pairs) -> Decimal:
    """Over all pairs of rows: the gaps in truth, signed by the estimates' order, against their sizes."""
    rows = list(zip(p.y, p.e, p.w, strict=True))
    pairs = [(v * w * (x - y), d.compare(e)) for (x, d, v), (y, e, w) in combinations(rows, 2)]
    return sum((gap * sign for gap, sign in pairs), Decimal()) / sum(abs(gap) for gap, _ in pairs)


def _poisson(y: Decimal, e: Decimal) -> Decimal:
    count, mean = int(y), max(e, Decimal(1e-15))  # noqa: RUF032 (the double that R floors at)
    return (+Decimal(math.factorial(count))).ln() + mean - count * mean.ln()


DEFINITIONS: dict[str, Callable[[_Pairs], Decimal]] = {
    "msd_vec": lambda p: p.mean_of(lambda y, e: y - e),
    "mpe_vec": lambda p: 100 * p.mean_of(lambda y, e: (y - e) / y),
    "rsq_vec": lambda p: p.moment(p.y, p.e) ** 2 / (p.moment(p.y, p.y) * p.moment(p.e, p.e)),
    "rsq_trad_vec": lambda p: 1 - p.mse / p.moment(p.y, p.y),
    "rpd_vec": lambda p: (p.moment(p.y, p.y) / p.unbiased / p.mse).sqrt(),
    "ccc_vec": _ccc,
    "gini_coef_vec": _gini,
    "huber_loss_pseudo_vec": _pseudo_huber,
    "poisson_log_loss_vec": lambda p: p.mean_of(_poisson),
}


def exact(made: Case) -> float | None:
    """None where the definition gives no finite number."""
    if not (rows := scored(made)):
        return None
    rows = rows.take(rows.w > 0)
    y, e, w = (
        [Decimal(x) for x in column.tolist()] for column in (rows.truth.values, rows.estimate.values, rows.w)
    )
    with localcontext(prec=60):
        try:
            value = float(DEFINITIONS[made.function](_Pairs(y, e, w, made.call.options)))
        except (ArithmeticError, ValueError):  # a division by zero, an infinity, a negative count
            return None
    return value if math.isfinite(value) else None
