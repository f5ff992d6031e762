"""The result of ``get_imbalanced_performance``, and its printed table."""

import math
from collections.abc import Mapping
from typing import Any

from rfmetrics.rbase.printing import format_columns, format_matrix, format_number
from rfmetrics.rbase.record import Record
from rfmetrics.rbase.rounding import r_round
from rfmetrics.rfsrc.classes import confusion_frame

_RATES = ("sens", "spec", "prec", "npv", "F1", "F1mod", "gmean", "F1gmean", "F1modgmean")
_AREAS = ("auc", "pr.auc")
_LOSSES = ("misclass", "brier", "brier.norm", "logloss")


class ImbalancedPerformance(Record):
    """The measures by R's names. `rand` is R's attribute of that name: a uniform random score's measures."""

    rand: Record

    def __init__(self, measures: Mapping[str, Any], rand: Record) -> None:
        super().__init__(measures)
        self.__dict__["rand"] = rand

    def __repr__(self) -> str:
        majority, minority = self["n.majority"], self["n.minority"]
        prevalence = minority / (majority + minority) if majority else math.nan
        parts = [
            "Imbalanced classification performance (model vs random baseline)\n"
            f" n.majority = {majority:.0f}   n.minority = {minority:.0f}   iratio = {_fixed(self['iratio']):>5}"
            f"   threshold = {_fixed(self['threshold']):>5}   prevalence  = {_fixed(prevalence):>5}",
            self._comparison(_RATES),
            self._comparison(_AREAS),
            self._comparison(_LOSSES),
        ]
        if "confusion" in self:
            counts = self.rand["confusion.expected"]
            expected = confusion_frame(counts.to_numpy(), tuple(counts.index))
            expected.iloc[:, :2] = r_round(counts, 2)
            parts.append(f"Confusion matrix (model):\n{format_matrix(self['confusion'])}")
            parts.append(f"Expected confusion (random baseline):\n{format_matrix(expected)}")
        return "\n\n".join(parts)

    def _comparison(self, names: tuple[str, ...]) -> str:
        rows = [("Metric", "Model", "Baseline", "Delta", "Gain")]
        for name in names:
            model = self[name]
            baseline = self["pr.auc.rand"] if name == "pr.auc" else self.rand["metrics"][f"{name}.rand"]
            delta = baseline - model if names is _LOSSES else model - baseline
            known = math.isfinite(delta)
            gain = f"{100 * delta / baseline:.4f} %" if known and baseline != 0 else "<NA>"
            rows.append((name, _fixed(model), _fixed(baseline), _fixed(delta) if known else "NA", gain))
        return format_columns(list(zip(*rows, strict=True)))


def _fixed(value: float) -> str:
    return format_number(value, ".4f")
