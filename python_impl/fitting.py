"""Fit any estimator so that its output lines up with all classes, seen in training or not."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from python_impl.arrays import Array, Floats, Integers


@dataclass(frozen=True)
class Fitted:
    estimator: Any
    seconds: float
    class_count: int  # 0 for numbers
    classes_seen: Integers
    labels: Array | None = None  # what the estimator calls those, if not 0, 1, …

    def predict(self, X: Any) -> Array:
        """Numbers, or places among all classes."""
        return self._as_places(np.ravel(self.estimator.predict(X)))

    def probabilities(self, X: Any) -> Floats:
        """An estimator without probabilities gives its margins, squashed; they rank rows alike."""
        if hasattr(self.estimator, "predict_proba"):
            seen = self.estimator.predict_proba(X)
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(X)
            seen = softmax(margins if margins.ndim > 1 else np.outer(margins, [0, 1]), axis=1)
        else:
            seen = self.predict(X)[:, None] == self.classes_seen
        return self._for_every_class(seen)

    def predict_both(self, X: Any) -> tuple[Array, Floats | None]:
        """`predict` and, for classes, `probabilities`."""
        if not hasattr(self.estimator, "predict_both"):
            return self.predict(X), self.probabilities(X) if self.class_count else None
        labels, shares = self.estimator.predict_both(X)
        return self._as_places(labels), self._for_every_class(shares)

    def out_of_bag(self) -> Floats | None:
        """`stacking_output` for the training rows, where R's forest has it for free."""
        if not hasattr(self.estimator, "oob_times_"):
            return None
        if not self.class_count:
            return np.asarray(self.estimator.oob_prediction_[:, None])
        votes = self._for_every_class(self.estimator.oob_votes_)
        with np.errstate(invalid="ignore"):
            return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def stacking_output(self, X: Any) -> Floats:
        """A column of numbers, or one for each class."""
        if not self.class_count:
            return self.predict(X).astype(float)[:, None]
        if hasattr(self.estimator, "stacking_output"):
            return self._for_every_class(self.estimator.stacking_output(X))
        return self.probabilities(X)

    def _as_places(self, predicted: Array) -> Array:
        if self.labels is not None:
            predicted = np.searchsorted(self.labels, predicted)
        return self.classes_seen[predicted.astype(int)] if self.class_count else predicted

    def _for_every_class(self, seen: Array) -> Floats:
        everyone = np.zeros((len(seen), self.class_count))
        everyone[:, self.classes_seen] = seen
        return everyone


def fit_clone(
    estimator: Any, X: Any, y: Array, classes: Any, weights: Floats | None = None
) -> Fitted:
    """Always a clone: a reused estimator may remember rows that it is later tested on.

    `classes` is empty for numbers. Otherwise it holds the sorted labels, as an array or a
    categorical, and `y` holds places among them.
    """
    started, seen, labels = perf_counter(), np.empty(0, np.int64), None
    if len(classes):
        seen, places = np.unique(y, return_inverse=True)
        if _wants_codes(estimator):
            y = places
        else:
            y, labels = classes[y], np.asarray(classes[seen])
    model = DummyClassifier() if len(seen) == 1 else clone(estimator)
    model.fit(X, y, **({} if weights is None else {weight_keyword(model): weights}))
    return Fitted(model, perf_counter() - started, len(classes), seen, labels)


def weight_keyword(estimator: Any) -> str:
    """Under which name its `fit` takes the rows' weights. Raises if it does not."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{weight_keyword(last)}"
    if isinstance(estimator, TransformedTargetRegressor):
        return weight_keyword(estimator.regressor)
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return weight_keyword(estimator.estimator)
    if not has_fit_parameter(estimator, "sample_weight"):
        raise ValueError(f"{type(estimator).__name__} cannot take weights")
    return "sample_weight"


def _wants_codes(estimator: Any) -> bool:
    """XGBoost refuses any labels but 0, 1, …."""
    parts = [estimator, *estimator.get_params().values()]
    return any(
        base.__module__.startswith("xgboost.") for part in parts for base in type(part).__mro__
    )


def seeded(estimator: Any, seed: int, overrule: bool = False) -> Any:
    """A clone with the seed in every unset `random_state`, or with `overrule` in all of them."""
    seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] in ("random_state", "seed") and (overrule or value is None)
    }
    copy = clone(estimator).set_params(**seeds)
    for value in copy.get_params().values():  # a splitter has no set_params
        if hasattr(value, "get_n_splits") and getattr(value, "random_state", 0) is None:
            value.random_state = seed
    return copy
