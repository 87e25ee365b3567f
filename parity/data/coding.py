"""Let users' estimators meet factors, whether or not they were written to."""

import inspect
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from python_impl.numeric import as_numbers
from python_impl.stack import Stack


def with_indicators(estimator: Any) -> Any:
    """The estimator, behind indicator columns if it is a library's and would refuse factors."""
    if not isinstance(estimator, Stack):
        return estimator if _takes_factors(estimator) else as_numbers("indicators", estimator)
    if estimator.prepare is not None:  # what that gives the members is its own business
        return clone(estimator).set_params(prepare=with_indicators(estimator.prepare))
    return clone(estimator).set_params(
        members=[(name, with_indicators(member)) for name, member in estimator.members],
        final=with_indicators(estimator.final) if estimator.passthrough else estimator.final,
    )


def _takes_factors(estimator: Any) -> bool:
    parts = [estimator, *estimator.get_params().values()]
    return any(map(_is_made_for_factors, parts)) or _is_users_own(_first_to_see_the_data(estimator))


def _is_made_for_factors(part: Any) -> bool:
    return (
        type(part).__name__.endswith(("ColumnTransformer", "Encoder"))
        or getattr(part, "categorical_features", None) is not None
        or getattr(part, "enable_categorical", False)
    )


def _first_to_see_the_data(estimator: Any) -> Any:
    if isinstance(estimator, Pipeline):
        return _first_to_see_the_data(next(s for _, s in estimator.steps if hasattr(s, "fit")))
    for name in ("estimator", "regressor"):  # a search, a calibration or a target transform
        if hasattr(getattr(estimator, name, None), "fit"):
            return _first_to_see_the_data(getattr(estimator, name))
    return estimator


def _is_users_own(estimator: Any) -> bool:
    if isinstance(estimator, FunctionTransformer):
        return inspect.isfunction(estimator.func)
    return not any(
        base.__module__.startswith(("sklearn.", "xgboost."))
        and not base.__module__.startswith(("sklearn.base", "sklearn.utils"))
        for base in type(estimator).__mro__
    )
