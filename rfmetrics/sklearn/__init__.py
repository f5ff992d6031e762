"""scikit-learn's forests as R's forest results, and our metrics as its scorers."""

from rfmetrics.sklearn.predictions import from_sklearn
from rfmetrics.sklearn.scorers import Scorer, scorer

__all__ = ["Scorer", "from_sklearn", "scorer"]
