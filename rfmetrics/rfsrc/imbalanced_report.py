"""The result of ``get_imbalanced_performance``, and its printed table."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from rfmetrics.rbase import markup
from rfmetrics.rbase.printing import format_columns, format_matrix, format_number
from rfmetrics.rbase.record import Record
from rfmetrics.rbase.rounding import r_round
from rfmetrics.rfsrc.classes import confusion_frame

_RATES = ("sens", "spec", "prec", "npv", "F1", "F1mod", "gmean", "F1gmean", "F1modgmean")
_AREAS = ("auc", "pr.auc")
_LOSSES = ("misclass", "brier", "brier.norm", "logloss")
_BLOCKS = _RATES, _AREAS, _LOSSES
_HEADER = ("Metric", "Model", "Baseline", "Delta", "Gain")
_TITLE = "Imbalanced classification performance (model vs random baseline)"


class ImbalancedPerformance(Record):
    """The measures by R's names. `rand` is R's attribute of that name: a uniform random score's measures."""

    rand: Record

    def __init__(self, measures: Mapping[str, Any], rand: Record) -> None:
        super().__init__(measures)
        self.__dict__["rand"] = rand

    def __repr__(self) -> str:
        sizes = "   ".join(f"{name} = {value}" for name, value in self._sizes().items())
        parts = [f"{_TITLE}\n {sizes}"]
        parts += [
            format_columns(list(zip(_HEADER, *self._comparison(names), strict=True))) for names in _BLOCKS
        ]
        parts += [f"{title}\n{format_matrix(table)}" for title, table in self._matrices().items()]
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        sizes = ", ".join(f"{name.strip()} = {value.strip()}" for name, value in self._sizes().items())
        rows = pd.DataFrame([row for names in _BLOCKS for row in self._comparison(names)], columns=_HEADER)
        matrices = (markup.note(title) + markup.grid(table) for title, table in self._matrices().items())
        return markup.page(
            markup.note(_TITLE), markup.note(sizes), markup.grid(rows.set_index("Metric")), *matrices
        )

    def _sizes(self) -> dict[str, str]:
        majority, minority = self["n.majority"], self["n.minority"]
        prevalence = minority / (majority + minority) if majority else math.nan
        shares = {"iratio": self["iratio"], "threshold": self["threshold"], "prevalence ": prevalence}
        counts = {"n.majority": f"{majority:.0f}", "n.minority": f"{minority:.0f}"}
        return counts | {name: f"{_fixed(value):>5}" for name, value in shares.items()}

    def _matrices(self) -> dict[str, pd.DataFrame]:
        if "confusion" not in self:
            return {}
        counts = self.rand["confusion.expected"]
        expected = confusion_frame(counts.to_numpy(), tuple(counts.index))
        expected.iloc[:, :2] = r_round(counts, 2)
        return {
            "Confusion matrix (model):": self["confusion"],
            "Expected confusion (random baseline):": expected,
        }

    def _comparison(self, names: tuple[str, ...]) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = []
        for name in names:
            model = self[name]
            baseline = self["pr.auc.rand"] if name == "pr.auc" else self.rand["metrics"][f"{name}.rand"]
            delta = baseline - model if names is _LOSSES else model - baseline
            known = math.isfinite(delta)
            gain = f"{100 * delta / baseline:.4f} %" if known and baseline != 0 else "<NA>"
            rows.append((name, _fixed(model), _fixed(baseline), _fixed(delta) if known else "NA", gain))
        return rows


def _fixed(value: float) -> str:
    return format_number(value, ".4f")
