"""The lines of R's ``print(o)``."""

import numpy as np

from rfmetrics.inputs.forests import component
from rfmetrics.rbase.described import RDict


def report(o: RDict, target: str | None) -> str:
    lines = {"Sample size": "n", "Number of trees": "ntree", "Family": "family"}
    known = {label: component(o, name) for label, name in lines.items()}
    return "\n".join(f"{label:>36}: {np.ravel(x)[0]}" for label, x in known.items() if x is not None)
