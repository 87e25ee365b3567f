"""Let users' estimators meet factors, whether or not they were written to."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from python_impl.numeric import as_numbers
from python_impl.stack import Stack

_TAKE_FACTORS = ("ColumnTransformer", "FunctionTransformer", "Encoder")


def with_indicators(estimator: Any) -> Any:
    """The estimator, behind indicator columns if it is a library's and would refuse factors."""
    if isinstance(estimator, Stack):
        return clone(estimator).set_params(
            members=[(name, with_indicators(member)) for name, member in estimator.members],
            final=with_indicators(estimator.final) if estimator.passthrough else estimator.final,
        )
    return estimator if _takes_factors(estimator) else as_numbers("indicators", estimator)


def _takes_factors(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _takes_factors(estimator[0])
    for wrapped in ("estimator", "regressor"):  # a search, a calibration or a target transform
        if hasattr(getattr(estimator, wrapped, None), "fit"):
            return _takes_factors(getattr(estimator, wrapped))
    from_library = any(
        base.__module__.startswith(("sklearn.", "xgboost."))
        and not base.__module__.startswith(("sklearn.base", "sklearn.utils"))
        for base in type(estimator).__mro__
    )
    return not from_library or type(estimator).__name__.endswith(_TAKE_FACTORS)
