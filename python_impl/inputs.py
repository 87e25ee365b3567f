"""Input checks for the estimators: scikit-learn's own, but letting factors through."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from python_impl.arrays import Array, Integers
from python_impl.encoding import levels_of

Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """A fit that fails leaves the estimator as it was, and not half of one model."""

    @wraps(fit)
    def guarded(estimator: Any, *arguments: Any, **named: Any) -> Any:
        before = dict(vars(estimator))
        try:
            return fit(estimator, *arguments, **named)
        except BaseException:
            vars(estimator).clear()
            vars(estimator).update(before)
            raise

    return cast(Fit, guarded)


def checked_frame(estimator: Any, X: Any, fitting: bool) -> pd.DataFrame:
    if not fitting:
        check_is_fitted(estimator)
    if not isinstance(X, pd.DataFrame) or X.empty:
        return pd.DataFrame(validate_data(estimator, X, reset=fitting, dtype=float), copy=False)
    if fitting or not np.array_equal(X.columns, getattr(estimator, "feature_names_in_", ())):
        validate_data(estimator, X, reset=fitting, skip_check_array=True)
    untyped = [at for at, dtype in enumerate(X.dtypes) if dtype.type is np.object_]
    frame = X.infer_objects() if untyped else X
    for at in untyped:
        if pd.api.types.infer_dtype(frame.iloc[:, at]) == "date":
            frame.isetitem(at, pd.to_datetime(frame.iloc[:, at]))
    return frame


def checked_classes(X: Any, y: Any) -> tuple[Array, Integers]:
    """The labels in R's level order, and each row's place among them."""
    is_factor = getattr(y, "dtype", None) == "category"
    labels = np.asarray(y) if is_factor else column_or_1d(y, warn=True)
    if labels.dtype.kind not in "biu":
        if pd.isna(labels).any():
            raise ValueError("y has a missing value (NaN). Leave those rows out.")
        if not is_factor:
            check_classification_targets(check_array(labels, ensure_2d=False, dtype=None))
    check_consistent_length(X, labels)
    column = pd.Series(y if is_factor else labels)
    levels = np.array(levels_of(column, only_present=True), dtype=labels.dtype)
    if len(levels) < 2:
        raise ValueError(f"y has only one class, {levels[0]}; at least two are needed.")
    order = np.argsort(levels)
    return levels, order[np.searchsorted(levels[order], labels)]


def checked_numbers(X: pd.DataFrame, y: Any) -> Array:
    """Integers stay integers, since R rounds their mean in another way."""
    values = check_array(column_or_1d(y, warn=True), ensure_2d=False, input_name="y")
    check_consistent_length(X, values)
    return np.asarray(values, np.int64 if values.dtype.kind in "biu" else np.float64)
