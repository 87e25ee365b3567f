"""Parts of the recipes that scikit-learn does not have ready."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from python_impl.arrays import Array, Floats, Integers


class CalibratedSvc(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear SVC with probabilities. `LinearSVC`'s time grows with n, and `SVC`'s with n²."""

    def __init__(self, C: float = 0.025) -> None:
        self.C = C

    def fit(self, X: Floats, y: Integers, sample_weight: Floats | None = None) -> Self:
        every_row = np.arange(len(y))
        can_hold_out = np.unique(y, return_counts=True)[1].min() >= 3
        self.model_ = CalibratedClassifierCV(
            LinearSVC(C=self.C, dual=False),
            cv=3 if can_hold_out else [(every_row, every_row)],
            ensemble=not can_hold_out,
        ).fit(X, y, sample_weight)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Floats) -> Array:
        return np.asarray(self.model_.predict(X))

    def predict_proba(self, X: Floats) -> Floats:
        return np.asarray(self.model_.predict_proba(X))


class PatientAdaBoost(AdaBoostClassifier):  # type: ignore[misc]
    """Where no stump beats chance, AdaBoost raises; this one then guesses the commonest class."""

    def fit(self, X: Floats, y: Integers, sample_weight: Floats | None = None) -> Self:
        try:
            super().fit(X, y, sample_weight)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
            self.estimators_ = [
                DecisionTreeClassifier(min_samples_split=len(y) + 1).fit(X, y, sample_weight)
            ]
            self.estimator_weights_ = np.array([1e-9])
        return self


class UnitFree(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A log or root of the target that is the same in any unit, and allows values up to 0."""

    def __init__(self, curve: Literal["log", "root"]) -> None:
        self.curve = curve

    def fit(self, target: Floats, y: Any = None) -> Self:
        lowest = target.min()
        # The log needs room above 0. One mean's worth keeps the lowest values from being outliers.
        room = (target.mean() - lowest or 1.0) if self.curve == "log" else 0.0
        self.origin_ = 0.0 if lowest > 0 else lowest - room
        self.unit_ = target.mean() - self.origin_ or 1.0
        return self

    def transform(self, target: Floats) -> Floats:
        scaled = (target - self.origin_) / self.unit_
        curved = np.log(scaled.clip(1e-300)) if self.curve == "log" else np.sqrt(scaled)
        # Trees settle exact ties by the last bits, which a change of unit would stir.
        return np.asarray(curved.astype(np.float32), dtype=float)

    def inverse_transform(self, curved: Floats) -> Floats:
        scaled = np.exp(curved) if self.curve == "log" else curved.clip(0) ** 2
        return np.asarray(scaled * self.unit_ + self.origin_)
