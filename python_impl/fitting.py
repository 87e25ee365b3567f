"""Fit any estimator so that its output lines up with all classes, seen in training or not."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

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
        predicted = np.ravel(self.estimator.predict(X))
        if self.labels is not None:
            predicted = np.searchsorted(self.labels, predicted)
        return self.classes_seen[predicted.astype(int)] if self.class_count else predicted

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

    def stacking_output(self, X: Any) -> Floats:
        if hasattr(self.estimator, "stacking_output"):
            return self._for_every_class(self.estimator.stacking_output(X))
        return self.probabilities(X)

    def _for_every_class(self, seen: Array) -> Floats:
        everyone = np.zeros((len(seen), self.class_count))
        everyone[:, self.classes_seen] = seen
        return everyone


def fit_clone(estimator: Any, X: Any, y: Array, classes: Any) -> Fitted:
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
    model.fit(X, y)
    return Fitted(model, perf_counter() - started, len(classes), seen, labels)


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
