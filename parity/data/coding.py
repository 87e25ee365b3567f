"""What stands between the table and a user's estimator: nothing, unless it cannot code it."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags

from parity.data.prepare import Preparation
from parity.read.kinds import as_levels, kind_of
from python_impl.arrays import Floats
from python_impl.encoding import as_days
from python_impl.stack import Stack


class Indicators(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """R's indicator columns, one for each training level but the first. Gaps stay gaps."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        coded = [name for name, column in X.items() if kind_of(column) in ("text", "factor")]
        self.levels_ = {name: as_levels(X[name]).cat.categories[1:] for name in coded}
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        return np.column_stack([self._columns(column) for _, column in X.items()])

    def _columns(self, column: pd.Series) -> Floats:
        if column.name not in self.levels_:
            return as_days(column) if kind_of(column) == "date" else column.astype(float).to_numpy()
        levels = self.levels_[column.name]
        is_level = levels.get_indexer(as_levels(column))[:, None] == np.arange(len(levels))
        return np.where(column.isna().to_numpy()[:, None], np.nan, is_level)


def coded(estimator: Any, features: pd.DataFrame, repair: bool) -> Any:
    """The estimator, with indicators in front if it is bare. With `repair`, a bare one, or one of
    ours, also gets the gaps and new levels mended that it could not take."""
    if isinstance(estimator, Stack):
        if estimator.prepare is not None:  # what that gives the members is its own business
            return clone(estimator).set_params(prepare=coded(estimator.prepare, features, repair))
        final = estimator.final
        return clone(estimator).set_params(
            members=[(name, coded(member, features, repair)) for name, member in estimator.members],
            final=coded(final, features, repair) if estimator.passthrough else final,
        )
    steps: list[Any] = []
    is_bare, kinds = _is_bare(estimator), {kind_of(column) for _, column in features.items()}
    is_complete_numbers = kinds == {"number"} and features.notna().all(axis=None)
    if repair and not is_complete_numbers and (is_bare or _is_ours(estimator)):
        steps.append(Preparation(fill_numbers=not (is_bare and _takes_gaps(estimator))))
    if is_bare and kinds != {"number"}:
        steps.append(Indicators())
    return make_pipeline(*steps, estimator) if steps else estimator


def _package_of(estimator: Any) -> str:
    return type(estimator).__module__.partition(".")[0]


def _is_ours(estimator: Any) -> bool:
    first = estimator[0] if isinstance(estimator, Pipeline) else estimator
    return _package_of(first) == "python_impl"


def _is_bare(estimator: Any) -> bool:
    """From scikit-learn or XGBoost through and through, with no step or setting for factors."""
    parts = [estimator, *(part for part in estimator.get_params().values() if hasattr(part, "fit"))]
    return all(
        _package_of(part) in ("sklearn", "xgboost") and not _codes_factors(part) for part in parts
    )


def _codes_factors(part: Any) -> bool:
    named = getattr(part, "categorical_features", None)
    return (
        isinstance(part, Pipeline | ColumnTransformer)
        or (hasattr(part, "transform") and get_tags(part).input_tags.categorical)
        or not (named is None or isinstance(named, str))  # "from_dtype" is only the default
        or getattr(part, "enable_categorical", False)
    )


def _takes_gaps(estimator: Any) -> bool:
    return bool(get_tags(estimator).input_tags.allow_nan)


def with_class_codes(estimator: Any, classes: list[str]) -> Any:
    """Classes arrive as 0, 1, …, so a `class_weight` that names their labels must too."""
    weights = {
        setting: {classes.index(str(label)): weight for label, weight in given.items()}
        for setting, given in estimator.get_params().items()
        if setting.endswith("class_weight") and isinstance(given, dict)
        if {*map(str, given)} <= {*classes}
    }
    return clone(estimator).set_params(**weights) if weights else estimator
