"""A saved forest as a table to score: out of bag where it has both kinds of prediction."""

from pathlib import Path

import numpy as np
import pandas as pd

from rfmetrics.inputs.forests import has_curves, latest, predictions
from rfmetrics.inputs.outcomes import Surv, any_outcomes
from rfmetrics.inputs.risks import forest_risks
from rfmetrics.inputs.survival_curves import StepFunction
from rfmetrics.inputs.survival_forests import read_forest
from rfmetrics.rbase.conditions import InputError
from rfmetrics.typing import ForestResult


def forest_table(forest: ForestResult, path: Path) -> tuple[pd.DataFrame, dict[str, object]]:
    """``yvar``, ``class`` or ``survival`` and ``cif``, and ``predicted`` or a column for each class or event.

    Beside it are the options that the forest settles for metrics of survival curves.
    """
    columns, options = {"yvar": forest["yvar"]}, dict[str, object]()
    if has_curves(forest) and latest(forest, "cif") is not None:
        time, status = any_outcomes(forest["yvar"], "yvar").array.T
        grid, risks = forest_risks(forest, str(path))
        states = pd.Categorical.from_codes(
            np.nan_to_num(status, nan=-1).astype(int),
            range(int(np.nanmax(status, initial=risks.shape[2])) + 1),
        )
        columns = {"yvar": Surv(time, states), "cif": StepFunction.of_rows(grid, risks)}
    elif has_curves(forest):
        outcomes, survival, grid, training = read_forest(forest, str(path))
        columns = {"yvar": Surv(*outcomes.T), "survival": StepFunction.of_rows(grid, survival)}
        columns["cif"] = np.fromiter((f._replace(a=-1.0, b=1.0) for f in columns["survival"]), object)
        options = {"eval_time": grid, "censoring": training}
    elif np.ndim(forest["yvar"]) != 1:
        raise InputError(
            f"{path} is not a classification, regression or survival forest. Use rf.read_rds() in Python."
        )
    elif any(forest.get(name) is not None for name in ("class", "class.oob")):
        columns["class"] = predictions(forest, "class", str(path))
    predicted = predictions(forest, "predicted", str(path))
    if np.ndim(predicted) == 1:
        predicted = pd.DataFrame({"predicted": np.asarray(predicted)})
    if any(len(column) != len(predicted) for column in columns.values()):
        raise InputError(f"The components of {path} differ in length. Save them from one forest.")
    parts = pd.DataFrame(columns), pd.DataFrame(predicted)
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1), options
