from pathlib import Path

import pandas as pd

import rfmetrics as rf

IRIS_FILE = Path(__file__).parents[2] / "docs" / "data" / "forest.rds"
CASES, IRIS = rf.read_rds(Path(__file__).with_name("forests.rds")), rf.read_rds(IRIS_FILE)
FLOWERS = pd.DataFrame({"Sepal.Length": [5.1, 6.0, 6.7], "Sepal.Width": 3.0, "Petal.Width": [0.2, 1.3, 2.3]})


def case_of(kind, predictor=None):
    """One whose new rows have the outcomes."""
    return next(
        case
        for case in CASES
        if case["kind"][0] == kind
        and "y" in case["new"]
        and predictor in (None, *case["forest"]["xvar.names"])
    )


def complete(case):
    return case["new"].dropna()
