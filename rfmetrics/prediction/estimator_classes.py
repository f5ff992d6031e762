"""scikit-learn's interface to each kind of forest."""

from __future__ import annotations

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from rfmetrics.containers.adapters import column_of, frame_of
from rfmetrics.docstrings import documented
from rfmetrics.inputs.outcomes import any_outcomes
from rfmetrics.inputs.survival_curves import StepFunction
from rfmetrics.prediction.errors import concordance_errors
from rfmetrics.prediction.model import Averages, Model
from rfmetrics.prediction.newdata import read_column, read_columns
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import IntoFrame, IntoOutcomes, IntoScores

Features = IntoFrame | IntoScores
_NO_TIMES = np.zeros(0, np.intp)


class _Frozen(BaseEstimator):  # type: ignore[misc]  # scikit-learn is untyped
    """`target` is the place of the response, or of the event."""

    def __init__(self, model: Model, target: int) -> None:
        self.model, self.target, self.n_features_in_ = model, target, len(model.predictors)
        self.feature_names_in_ = np.array([x.name for x in model.predictors], object)

    @documented
    def fit(self, X: Features | None = None, y: object = None, **params: object) -> Self:
        """Changes nothing: the forest was grown in R.

        Parameters
        ----------
        X : object
            Ignored.
        y : object
            Ignored.
        **params
            Ignored.

        Returns
        -------
        estimator
            This same one.
        """
        return self

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.model.leaf_counts)} trees grown in R)"

    def _averages(self, X: Features, at: Array | None = _NO_TIMES) -> Averages:
        predictors = self.model.predictors
        if (frame := frame_of(X)) is not None and not frame.numbered:
            return self.model.averages(read_columns(frame, predictors, "X"), at)
        cells = np.asarray(X, object if isinstance(X, list | tuple) else None)
        if cells.shape[1:] != (len(predictors),):
            raise InputError(
                f"`X` has shape {cells.shape} and no names. Give a column for each of `feature_names_in_`."
            )
        names = [f"X[:, {at}]" for at in range(len(predictors))]
        return self.model.averages(
            list(map(read_column, map(column_of, cells.T, names), predictors, names)), at
        )

    def _values(self, X: Features) -> Array:
        return self._averages(X).values[:, self.model.columns_of(self.model.responses[self.target])]


class ForestRegressor(RegressorMixin, _Frozen):  # type: ignore[misc]
    @documented
    def predict(self, X: Features) -> Array:
        """The forest's predictions.

        Returns
        -------
        ndarray
            A number for each row; NaN if it lacks a predictor.
        """
        return self._values(X)[:, 0]


class ForestClassifier(ClassifierMixin, _Frozen):  # type: ignore[misc]
    @property
    def classes_(self) -> Array:
        """Sorted, as scikit-learn's own metrics assume."""
        return np.sort(np.array(self.model.responses[self.target].levels, object))

    @documented
    def predict_proba(self, X: Features) -> Array:
        """The forest's probabilities.

        Returns
        -------
        ndarray
            A row for each row of `X`, and a column for each of ``classes_``.
        """
        levels = self.model.responses[self.target].levels
        return self._values(X)[:, list(map(levels.index, self.classes_))]

    @documented
    def predict(self, X: Features) -> Array:
        """The forest's predicted classes.

        Returns
        -------
        ndarray
            A label for each row; None if it lacks a predictor.
        """
        response = self.model.responses[self.target]
        codes = self.model.classes(self._values(X), response).codes
        return np.asarray(np.array([*response.levels, None], object)[codes])


class ForestRisk(RegressorMixin, _Frozen):  # type: ignore[misc]
    _predict_risk_score = True  # as scikit-survival's models say it

    @documented
    def predict(self, X: Features) -> Array:
        """Mortality, or the years lost to one of several events.

        Returns
        -------
        ndarray
            A risk for each row: higher means an earlier event.
        """
        return self._averages(X).values[:, self.target]

    @property
    def unique_times_(self) -> Array:
        return self.model.times

    @documented
    def score(self, X: Features, y: IntoOutcomes) -> float:
        """How well the predicted risks order the outcomes.

        Parameters
        ----------
        y : Surv, a pair (time, status), or scikit-survival's array
            The observed outcomes.

        Returns
        -------
        float
            The concordance: 1 less `get_cindex`, so higher is better.
        """
        time, status = any_outcomes(y, "y").array.T
        return float(1 - concordance_errors(time, status, self._averages(X).values, None)[self.target])


class ForestCompetingRisks(ForestRisk):
    @documented
    def predict_cif(self, X: Features) -> Array:
        """The cumulative incidence of each event.

        Returns
        -------
        ndarray, 3-D
            By row, by each of ``unique_times_`` and by event.
        """
        curves = self._averages(X, None).curves
        assert curves is not None
        return curves[:, 1].transpose(0, 2, 1)


class ForestSurvival(ForestRisk):
    @documented
    def predict_survival_function(self, X: Features, return_array: bool = False) -> Array:
        """The forest's survival curves.

        Parameters
        ----------
        return_array : bool
            Whether to give a matrix instead of functions.

        Returns
        -------
        ndarray
            A step function of time for each row, or a matrix with a column for each of ``unique_times_``.
        """
        curves = self._averages(X, None).curves
        assert curves is not None
        survival = curves[:, 1, 0]
        return survival if return_array else StepFunction.of_rows(self.model.times, survival)
