"""The estimator around a binomial glm. The two ports differ only in how they solve it."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from python_impl import logit
from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import Encoding
from python_impl.inputs import all_or_nothing, checked_classes, checked_frame


class BinomialGlm(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    @abstractmethod
    def _solve(self, design: Floats, y: Integers) -> logit.Glm: ...

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        frame = checked_frame(self, X, fitting=True)
        self.levels_, codes = checked_classes(frame, y)
        if len(self.levels_) > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(self.levels_)} classes."
            )
        self.classes_ = np.sort(self.levels_)
        self.encoding_ = Encoding.learn(frame, only_present=True)
        design = self.encoding_.design(frame)
        glm = self._solve(design, codes)
        self.coefficients_ = dict(zip(self.encoding_.design_names(), glm.coefficients, strict=True))
        self.aliased_ = [name for name, value in self.coefficients_.items() if np.isnan(value)]
        self.deviance_, self.n_iter_, self.converged_ = glm.deviance, glm.iterations, glm.converged
        fitted = logit.inverse_link(design @ np.nan_to_num(glm.coefficients))
        self.separated_ = not glm.converged or logit.is_saturated(fitted)
        return self

    def design(self, X: Any) -> Floats:
        """R's `model.matrix` for these rows."""
        frame = checked_frame(self, X, fitting=False)
        return self.encoding_.design(frame)

    def predict_proba(self, X: Any) -> Floats:
        second = self._second_level(X)
        return np.column_stack([1 - second, second])[:, np.argsort(self.levels_)]

    def predict(self, X: Any) -> Array:
        is_second = self._second_level(X) > 0.5
        return np.take(self.levels_, is_second.astype(int))

    def _second_level(self, X: Any) -> Floats:
        return logit.probabilities(self.design(X), np.array(list(self.coefficients_.values())))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
