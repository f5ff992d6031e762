"""What a fitted classifier predicts, on the levels of `y`."""

from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.containers.from_pandas import categorical
from rfmetrics.inputs.labels import Labels, as_labels, shared_levels
from rfmetrics.inputs.levels import Levels
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA


def from_sklearn(model: Any, y: Any, *, X: Any = None) -> dict[str, Any]:
    """A fitted classifier's predictions, under the names that an rfsrc object has in R.

    Without `X`, `y` is the training labels, and the result has ``yvar``, ``predicted.oob`` and ``class.oob``;
    fit the forest with ``oob_score=True``. A row that was never out of bag is NA. With test data `X`, it has
    ``yvar``, ``predicted`` and ``class``. Probability columns are named after the classes, in level order:
    that of `y` if it is a factor, and otherwise R's. Plain labels stay plain, so no class becomes the event.
    A pipeline or a fitted search may stand for its forest.

    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = np.arange(20).reshape(-1, 1), ["no"] * 15 + ["yes"] * 5
    >>> forest = from_sklearn(RandomForestClassifier(oob_score=True, random_state=0).fit(X, y), y)
    >>> list(forest), rf.get_imbalanced_performance(forest).threshold
    (['yvar', 'predicted.oob', 'class.oob'], 0.25)
    """
    truth, classes = on_shared_levels(y, model)
    prob = _out_of_bag(model) if X is None else probabilities(model, X)
    if len(prob) != len(truth.codes):
        fix = (
            "Pass the training labels, or test data as X=."
            if X is None
            else "Pass one label for each row of `X`."
        )
        raise InputError(f"`y` has {len(truth.codes):,} labels for {len(prob):,} predictions. {fix}")
    unscored = ~(prob.sum(axis=1) > 0)  # forests leave zeros there, and bagging NaN
    if X is None:
        predicted = np.where(unscored, -1, classes[prob.argmax(axis=1)])
    else:
        predicted = predicted_classes(model, X, classes)
    columns = by_level(prob, classes, truth.levels)
    columns[unscored] = NA
    observed, suffix = categorical(truth.coded), ".oob" if X is None else ""
    return {
        "yvar": observed,
        f"predicted{suffix}": pd.DataFrame(columns, columns=observed.categories, copy=False),
        f"class{suffix}": categorical(Labels(predicted, truth.levels).coded),
    }


def on_shared_levels(y: Any, model: Any) -> tuple[Labels, Any]:
    """`y` on levels that include the model's classes, and the code of each of those."""
    classes = getattr(model, "classes_", None)
    if classes is None or np.ndim(classes[0]) != 0:
        raise InputError(
            f"This {type(model).__name__} is not a fitted classifier of one response. Fit one, and pass that."
        )
    truth, known = shared_levels(as_labels(y, "y"), as_labels(classes, "classes_"), ("y", "classes_"))
    if len(truth.codes) and not np.isin(truth.codes, known.codes).any():
        raise InputError(
            f"`y` holds none of the model's classes, {listing(classes.tolist())}. Pass the same labels."
        )
    return truth, known.codes


def predicted_classes(model: Any, X: Any, classes: Any) -> Any:
    position = pd.Index(model.classes_).get_indexer(np.ravel(model.predict(X)))
    return np.where(position < 0, -1, classes[position])


def _out_of_bag(model: Any) -> Any:
    while hasattr(model, "best_estimator_") or hasattr(model, "steps"):
        model = model.best_estimator_ if hasattr(model, "best_estimator_") else model[-1]
    if not hasattr(model, "oob_decision_function_"):
        raise InputError(
            f"This {type(model).__name__} has no out-of-bag predictions. Fit a forest with oob_score=True, "
            "or pass test data as X=."
        )
    return np.asarray(model.oob_decision_function_)


def probabilities(model: Any, X: Any) -> Any:
    if not hasattr(model, "predict_proba"):
        raise InputError(
            f"This {type(model).__name__} predicts no probabilities. Wrap it in CalibratedClassifierCV."
        )
    return np.asarray(model.predict_proba(X))


def by_level(prob: Any, classes: Any, levels: Levels) -> Any:
    """A column for each level. A class that the model never saw has probability zero."""
    columns = np.zeros((len(prob), len(levels.names)), order="F")
    columns[:, classes] = prob
    return columns
