"""The example data of yardstick's help pages. Their licence and credits are in ``data/NOTICE``."""

from pathlib import Path

import numpy as np
import pandas as pd

from rfmetrics.inputs.outcomes import Surv
from rfmetrics.rbase.missing import NA

_FOLDER = Path(__file__).with_name("data")
_TWO_CLASSES, _SPEEDS, _FINDINGS = map(
    pd.CategoricalDtype, (["Class1", "Class2"], ["VF", "F", "M", "L"], ["abnorm", "norm"])
)

DATASETS: dict[str, dict[str, object]] = {
    "two_class_example": {"truth": _TWO_CLASSES, "predicted": _TWO_CLASSES},
    "hpc_cv": {"obs": _SPEEDS, "pred": _SPEEDS, "Resample": str},
    "solubility_test": {},
    "pathology": {"pathology": _FINDINGS, "scan": _FINDINGS},
    "lung_surv": {},
}


def load(name: str) -> pd.DataFrame:
    """A fresh copy, with R's factor levels and every bit of R's doubles."""
    text = pd.read_csv(_FOLDER / f"{name}.csv.gz", dtype=str)  # pandas 2 parses floats inexactly
    data = text.astype({column: DATASETS[name].get(column, float) for column in text})
    return _nested(data) if name == "lung_surv" else data


def _nested(long: pd.DataFrame) -> pd.DataFrame:
    """From a row for each subject and time to R's row for each subject, which holds a table of its times."""
    long = pd.DataFrame(np.where(long.isna(), NA, long), columns=long.columns)
    subjects = long.drop_duplicates("subject", ignore_index=True)
    by_time = long.loc[:, ".eval_time":].to_numpy(copy=True)
    names = long.loc[:, ".eval_time":].columns
    tables = [pd.DataFrame(rows, columns=names) for rows in by_time.reshape(len(subjects), -1, len(names))]
    outcomes = Surv(subjects["time"], subjects["status"])
    columns = {".pred": tables, ".pred_time": subjects[".pred_time"], "surv_obj": outcomes}
    return pd.DataFrame(columns).join(subjects[".pred_linear_pred"])
