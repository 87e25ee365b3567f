"""R's binomial glm, as scikit-learn classifiers."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from python_impl.arrays import Array, Floats
from python_impl.encoding import Encoding
from python_impl.exact.formula.design import Rows
from python_impl.exact.glm.base import Glm
from python_impl.inputs import all_or_nothing, checked_classes, checked_frame


class RGlmClassifier(ClassifierMixin, Glm):  # type: ignore[misc]
    """`glm(formula, binomial(link), table)`, for two classes. With no formula, `y ~ .` for `X` and
    `y`, with an indicator called `column=level` for each level but the first, ordered or not.

    The coefficients model `levels_[1]`, R's second class. The rest is fitted as in `RGlm`, and
    `separated_` says whether R would warn of it.
    """

    def __init__(
        self,
        formula: str | None = None,
        link: str = "logit",
        *,
        maxit: int = 25,
        epsilon: float = 1e-8,
    ) -> None:
        self.formula = formula
        self.link = link
        self.maxit = maxit
        self.epsilon = epsilon

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """`sample_weight` is R's `weights`."""
        if self.formula is None:
            frame, self.n_dropped_ = checked_frame(self, X, fitting=True), 0
            self.encoding_ = Encoding.learn(frame, only_present=True)
            rows = self._plain_rows(frame)
            names = self.encoding_.design_names()
            has_intercept = True
        else:
            rows, y, sample_weight = self._by_formula(X, y, sample_weight, None)
            if isinstance(y, pd.DataFrame):
                raise ValueError("A classifier needs one class for each row. For counts, use RGlm.")
            y = y.astype(bool) if y.dtype == "boolean" else y
            names, has_intercept = self.design_.names(), self.design_.terms.has_intercept
        self.levels_, codes = checked_classes(rows.offset, y)
        if len(self.levels_) > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(self.levels_)} classes."
            )
        self.classes_ = np.sort(self.levels_)
        self._fit_rows(rows, names, codes, sample_weight, "binomial", has_intercept)
        return self

    def predict_proba(self, X: Any) -> Floats:
        second = self._means(self._linear_predictor(X))
        return np.column_stack([1 - second, second])[:, np.argsort(self.levels_)]

    def predict(self, X: Any) -> Array:
        """None for an incomplete row."""
        second = self._means(self._linear_predictor(X))
        labels = np.take(self.levels_, (second > 0.5).astype(int))
        if np.isnan(second).any():
            labels = labels.astype(object)
            labels[np.isnan(second)] = None
        return labels

    def _plain_rows(self, frame: pd.DataFrame) -> Rows:
        return Rows(self.encoding_.design(frame), np.zeros(len(frame)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "link" not in state:  # format 1
            fitted = {"family_": "binomial", "link_": "logit"} if "coefficients_" in state else {}
            state = type(self)().get_params() | fitted | state
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class GlmPerClass(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One binomial glm for each class, against all others."""

    def __init__(self, glm: Any) -> None:
        self.glm = glm

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame = checked_frame(self, X, fitting=True)
        levels, codes = checked_classes(frame, y)
        self.classes_, (first, *others) = np.sort(levels), np.argsort(levels)
        fitted = clone(self.glm).fit(X, codes == first, sample_weight)
        rows, names = fitted._rows(X), fitted.encoding_.design_names()
        self.glms_ = [fitted, *(copy(fitted) for _ in others)]
        for glm, at in zip(self.glms_[1:], others, strict=True):
            glm._fit_rows(rows, names, codes == at, sample_weight, "binomial", True)
        return self

    def design(self, X: Any) -> Floats:
        return np.asarray(self.glms_[0].design(X))

    def stacking_output(self, X: Any) -> Floats:
        """Each glm's own probability. Unlike `predict_proba`'s, these need not sum to 1."""
        checked_frame(self, X, fitting=False)
        rows = self.glms_[0]._rows(X)  # which are the same for every class
        return np.column_stack([glm._means(glm._eta_of(rows)) for glm in self.glms_])

    def predict_proba(self, X: Any) -> Floats:
        shares = self.stacking_output(X)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> Array:
        return self.predict_both(X)[0]

    def predict_both(self, X: Any) -> tuple[Array, Floats]:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)], shares
