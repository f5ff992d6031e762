"""The weighted interval score with imputed quantiles, in fractions. Only the logit is rounded, to 60 digits."""

from bisect import bisect
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import pairwise
from math import isnan, prod

from parity.case import Case
from parity.ledger.survival_calls import data_of

Points = dict[Fraction, Fraction]


def _solve(equations: list[tuple[dict[int, Fraction], Fraction]]) -> list[Fraction]:
    """Gauss-Jordan elimination. An equation is its coefficients by unknown, and its right side."""
    size = len(equations)
    rows = [[*(terms.get(j, Fraction()) for j in range(size)), right] for terms, right in equations]
    for j in range(size):
        pivot = rows.pop(next(i for i in range(j, size) if rows[i][j]))
        pivot = [x / pivot[j] for x in pivot]
        rows = [[x - row[j] * p for x, p in zip(row, pivot, strict=True)] for row in rows]
        rows.insert(j, pivot)
    return [row[-1] for row in rows]


def _slopes(known: Points, widths: list[Fraction], secants: list[Fraction]) -> list[Fraction]:
    """Of the cubic spline whose ends have the third derivative of the four outermost points, kept monotone."""
    levels = list(known)
    equations = [
        ({i: b, i + 1: 2 * (a + b), i + 2: a}, 3 * (b * secants[i] + a * secants[i + 1]))
        for i, (a, b) in enumerate(pairwise(widths))
    ]
    for i, outer in (0, levels[:4]), (len(widths) - 1, levels[-4:]):
        cubic = sum(known[x] / prod(x - z for z in outer if z != x) for x in outer) if len(outer) == 4 else 0
        equations.append(({i: Fraction(1), i + 1: Fraction(1)}, 2 * secants[i] + cubic * widths[i] ** 2))
    sign = 1 if min(secants) >= 0 else -1
    limits = [3 * min(abs(a), abs(b)) for a, b in pairwise([secants[0], *secants, secants[-1]])]
    return [sign * min(max(sign * x, Fraction()), y) for x, y in zip(_solve(equations), limits, strict=True)]


def _between(known: Points, level: Fraction) -> Fraction:
    levels, values = list(known), list(known.values())
    widths = [b - a for a, b in pairwise(levels)]
    secants = [(b - a) / width for (a, b), width in zip(pairwise(values), widths, strict=True)]
    i = bisect(levels, level) - 1
    t = (level - levels[i]) / widths[i]
    if len(known) == 2 or min(secants) < 0 < max(secants):
        return values[i] + t * (values[i + 1] - values[i])
    left, right = _slopes(known, widths, secants)[i : i + 2]
    rise = t**2 * (3 - 2 * t) * secants[i] + t * (1 - t) ** 2 * left - t**2 * (1 - t) * right
    return values[i] + widths[i] * rise


def _logit(level: Fraction) -> Fraction:
    odds = level / (1 - level)
    with localcontext(prec=60):
        return Fraction((Decimal(odds.numerator) / odds.denominator).ln())


def _quantile(known: Points, level: Fraction) -> Fraction:
    """Beyond the `known` levels, on the line through the two outermost against their logits."""
    if level in known:
        return known[level]
    a, b = sorted(known)[:2] if level < min(known) else sorted(known)[-2:]
    return known[a] + (known[b] - known[a]) * (_logit(level) - _logit(a)) / (_logit(b) - _logit(a))


def _row_score(truth: Fraction, known: Points, wanted: list[Fraction]) -> Fraction:
    filled = known | {x: _between(known, x) for x in wanted if x not in known and min(known) < x < max(known)}
    errors = {level: truth - _quantile(filled, level) for level in wanted}
    return (
        2 * sum((error * (level - (error < 0)) for level, error in errors.items()), Fraction()) / len(wanted)
    )


def exact_interval_score(made: Case) -> float | None:
    """None where the definition gives no finite number, or the call does not impute."""
    if made.option("quantile_estimate_nas", "impute") != "impute":
        return None
    truth, estimate, weights = data_of(made)
    asked = made.option("quantile_levels")
    wanted = list(map(Fraction, estimate.levels if asked is None else asked.values))
    total = weight = Fraction()
    try:
        for y, row, w in zip(truth.values, estimate.values, weights, strict=True):
            known = {
                Fraction(p): Fraction(x) for p, x in zip(estimate.levels, row, strict=True) if not isnan(x)
            }
            if len(known) > 1 and w > 0 and not isnan(y):
                total += Fraction(w) * _row_score(Fraction(y), known, wanted)
                weight += Fraction(w)
        return float(total / weight)
    except (ArithmeticError, ValueError):  # no rows, an infinity, a level of 0 or 1
        return None
