"""Factors for estimators that take only numbers."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline, make_pipeline

from python_impl.arrays import Floats
from python_impl.encoding import Encoding

Factors = Literal["codes", "indicators", "dropped"]


class AsNumbers(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A frame as a matrix. Indicators are R's: one for each level but the first."""

    def __init__(self, factors: Factors) -> None:
        self.factors = factors

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.encoding_ = Encoding.learn(X, only_present=False)
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        if self.factors == "indicators":
            return self.encoding_.design(X)[:, 1:]
        dropped = list(self.encoding_.levels) if self.factors == "dropped" else []
        return np.delete(self.encoding_.matrix(X), dropped, axis=1)


def as_numbers(factors: Factors, *steps: Any) -> Pipeline:
    return make_pipeline(AsNumbers(factors), *steps)
