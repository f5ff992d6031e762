"""The example data of yardstick's help pages. Their licence and credits are in ``data/NOTICE``."""

from pathlib import Path

import pandas as pd

_FOLDER = Path(__file__).with_name("data")
_TWO_CLASSES, _SPEEDS, _FINDINGS = map(
    pd.CategoricalDtype, (["Class1", "Class2"], ["VF", "F", "M", "L"], ["abnorm", "norm"])
)

DATASETS: dict[str, dict[str, object]] = {
    "two_class_example": {"truth": _TWO_CLASSES, "predicted": _TWO_CLASSES},
    "hpc_cv": {"obs": _SPEEDS, "pred": _SPEEDS, "Resample": str},
    "solubility_test": {},
    "pathology": {"pathology": _FINDINGS, "scan": _FINDINGS},
}


def load(name: str) -> pd.DataFrame:
    """A fresh copy, with R's factor levels and every bit of R's doubles."""
    text = pd.read_csv(_FOLDER / f"{name}.csv.gz", dtype=str)  # pandas 2 parses floats inexactly
    return text.astype({column: DATASETS[name].get(column, float) for column in text})
