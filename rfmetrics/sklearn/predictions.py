"""What a fitted model predicts, under the names of R's forest."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.containers.from_pandas import categorical
from rfmetrics.docstrings import documented
from rfmetrics.inputs.labels import Labels, as_labels, shared_levels
from rfmetrics.inputs.levels import Levels
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.outcomes import as_outcomes
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA
from rfmetrics.rfsrc.forest import Forest
from rfmetrics.sklearn.models import declared_scale
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import IntoLabels, IntoNumbers, IntoOutcomes


@documented
def from_sklearn(
    model: Any,
    y: IntoLabels | IntoNumbers | IntoOutcomes,
    *,
    X: Any = None,
    train: IntoOutcomes | None = None,
) -> Forest:
    """A fitted model's predictions, under the names that an rfsrc object has in R. It prints R's report.

    Probability columns are named after the classes, in level order: that of `y` if it is a factor, and
    otherwise R's. Plain labels stay plain, so no class becomes the event.

    Parameters
    ----------
    model : fitted estimator
        A classifier, a regressor or one of scikit-survival's models, or a pipeline or a search around one.
    y : array-like
        The response: that of the rows of `X` or, without `X`, the one that the model was fitted to.
    X : DataFrame or array-like
        Test data to predict. Without it the predictions are out of bag, so fit the forest with ``oob_score=True``.
    train : Surv, a pair (time, status), or scikit-survival's array
        A survival model's training outcomes, needed to score its curves on `X`.

    Returns
    -------
    Forest
        ``yvar`` and ``predicted``, which for a survival model is a risk. A classifier adds ``class``. Without `X` those
        are ``predicted.oob`` and ``class.oob``, NA for a row that was never out of bag. With `X`, any curves are
        ``survival`` at ``time.interest``.

    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = np.arange(20).reshape(-1, 1), ["no"] * 15 + ["yes"] * 5
    >>> forest = rf.from_sklearn(RandomForestClassifier(oob_score=True, random_state=0).fit(X, y), y)
    >>> forest["family"], rf.get_imbalanced_performance(forest).threshold
    ('class', 0.25)
    """
    family = _family(final := _final_step(model))
    if train is not None and (family != "surv" or X is None):
        raise InputError("`train` serves only a survival model with test data `X`. Leave it out.")
    if family == "class":
        parts = _classes(model, y, X)
    elif family == "regr":
        truth = np.array(as_numbers(y, "y"), np.float64)
        parts = {"yvar": truth, _named("predicted", X): _numbers(model, X, len(truth))}
    else:
        parts = _survival(model, y, X, train)
    return Forest({**parts, "family": family, "n": len(parts["yvar"]), **_sizes(final)})


def _final_step(model: Any) -> Any:
    while hasattr(model, "best_estimator_") or hasattr(model, "steps"):
        model = model.best_estimator_ if hasattr(model, "best_estimator_") else model[-1]
    return model


def _family(model: Any) -> str:
    from sklearn.base import is_regressor

    # Some survival models pass for regressors, and one for a classifier.
    ancestors = [ancestor.__name__ for ancestor in type(model).__mro__]
    survives = "SurvivalAnalysisMixin" in ancestors or hasattr(model, "predict_survival_function")
    if not survives and hasattr(model, "classes_"):
        return "class"
    is_fitted = any(name.endswith("_") for name in getattr(model, "__dict__", ()))
    if is_fitted and (survives or (hasattr(model, "__sklearn_tags__") and is_regressor(model))):
        return "surv" if survives else "regr"
    raise InputError(
        f"This {type(model).__name__} is not a fitted classifier, regressor or survival model. Fit one, and "
        "pass that."
    )


def _sizes(model: Any) -> dict[str, Any]:
    """What R reports of a forest's trees."""
    trees = getattr(model, "estimators_", None)
    if not (hasattr(model, "oob_score") and trees and all(hasattr(tree, "tree_") for tree in trees)):
        return {}
    leaves = np.array([tree.tree_.n_leaves for tree in trees])
    return {"ntree": len(trees), "mtry": trees[0].max_features_, "leaf.count": leaves}


def _named(component: str, X: Any) -> str:
    return f"{component}.oob" if X is None else component


def _check_rows(observed: int, predicted: int, X: Any, what: str) -> None:
    if observed != predicted:
        fix = (
            f"Pass the training {what}, or test data as X=." if X is None else "Pass one for each row of `X`."
        )
        raise InputError(f"`y` has {observed:,} {what} for {predicted:,} predictions. {fix}")


def _classes(model: Any, y: object, X: Any) -> dict[str, Any]:
    truth, classes = on_shared_levels(y, model)
    prob = _out_of_bag(model, "oob_decision_function_") if X is None else probabilities(model, X)
    _check_rows(len(truth.codes), len(prob), X, "labels")
    unscored = ~(prob.sum(axis=1) > 0)  # forests leave zeros there, and bagging NaN
    if X is None:
        predicted = np.where(unscored, -1, classes[prob.argmax(axis=1)])
    else:
        predicted = predicted_classes(model, X, classes)
    columns = by_level(prob, classes, truth.levels)
    columns[unscored] = NA
    observed = categorical(truth.coded)
    return {
        "yvar": observed,
        _named("predicted", X): pd.DataFrame(columns, columns=observed.categories, copy=False),
        _named("class", X): categorical(Labels(predicted, truth.levels).coded),
    }


def _numbers(model: Any, X: Any, rows: int) -> Array:
    predicted = np.array(_out_of_bag(model, "oob_prediction_") if X is None else model.predict(X), np.float64)
    if predicted.size != len(predicted):
        raise InputError(
            f"This {type(model).__name__} predicts several responses. Fit a model of one response."
        )
    _check_rows(rows, len(predicted := predicted.ravel()), X, "values")
    # A row that every tree drew is left at 0, which could also be a prediction.
    if X is None and (never := predicted == 0).any():
        for drawn in _final_step(model).estimators_samples_:
            never &= np.bincount(drawn, minlength=rows) > 0
        predicted[never] = NA
    return predicted


def _survival(model: Any, y: object, X: Any, train: object) -> dict[str, Any]:
    def outcomes(x: object, name: str) -> pd.DataFrame:
        return pd.DataFrame(as_outcomes(x, name), columns=["time", "status"], copy=True)

    truth = outcomes(y, "y")
    predicted = _numbers(model, X, len(truth))
    parts = {
        "yvar": truth,
        _named("predicted", X): -predicted if declared_scale(model) == "time" else predicted,
    }
    if X is not None:
        parts |= _curves(model, X)
    return parts if train is None else {**parts, "forest": {"yvar": outcomes(train, "train")}}


def _curves(model: Any, X: Any) -> dict[str, Array]:
    """At the times of events, as in R."""
    while hasattr(model, "best_estimator_") or hasattr(model, "steps"):  # a search passes no curves on
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        else:
            X, model = model[:-1].transform(X) if len(model) > 1 else X, model[-1]
    if not hasattr(model, "predict_survival_function"):
        return {}
    try:
        survival = np.asarray(model.predict_survival_function(X, return_array=True))
    except (ValueError, NotImplementedError):  # how it says that it was fitted without curves
        return {}
    steps = getattr(model, "is_event_time_", None)
    if steps is None:
        steps = (np.diff(survival, prepend=1) != 0).any(axis=0)
    return {
        "time.interest": np.asarray(model.unique_times_, np.float64)[steps],
        "survival": survival[:, steps],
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


def _out_of_bag(model: Any, attribute: str) -> Array:
    if not hasattr(model := _final_step(model), attribute):
        raise InputError(
            f"This {type(model).__name__} has no out-of-bag predictions. Fit a forest with oob_score=True, "
            "or pass test data as X=."
        )
    return np.asarray(getattr(model, attribute))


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
