"""One class against the rest, for a metric that can only be called on two."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rfmetrics.engine import Plan, run
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Rows, Values


def against_the_rest(code: int, rows: Rows) -> Rows:
    """Two classes: this one, and all others."""
    codes = np.ones(rows.classes + 1, np.int8)
    codes[code], codes[-1] = 0, -1
    estimate = codes[rows.estimate] if rows.predicts_classes else rows.estimate[:, code]
    return rows.replace(truth=codes[rows.truth], estimate=estimate, classes=2)


@dataclass(frozen=True, eq=False)
class OfOneClass(Request):
    """The value of a `plan` for two classes."""

    plan: Plan
    code: int

    divisible = False

    def of(self, rows: Rows) -> Values:
        return run([self.plan.on(rows.map(partial(against_the_rest, self.code)), self.plan.call.groups)])[0]

    def quiet(self) -> Request:
        return replace(self, plan=self.plan.quiet())
