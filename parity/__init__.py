"""Does your Python port match R, and does stacking help on your data?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from parity.api import audit, check, compare, demo_table, fit, load, predict, read_r_model, replay
from parity.errors import InputError, ParityError, RUnusableError

if TYPE_CHECKING:
    from parity import recipes, testing
    from python_impl.exact.estimators import (
        RForestClassifier,
        RForestRegressor,
        RGlm,
        RGlmClassifier,
    )
    from python_impl.exact.random import RRandom
    from python_impl.stack import Stack

__all__ = [
    "InputError",
    "ParityError",
    "RForestClassifier",
    "RForestRegressor",
    "RGlm",
    "RGlmClassifier",
    "RRandom",
    "RUnusableError",
    "Stack",
    "audit",
    "check",
    "compare",
    "demo_table",
    "fit",
    "load",
    "predict",
    "read_r_model",
    "recipes",
    "replay",
    "testing",
]

_LATE = {
    "RForestClassifier": "python_impl.exact.forest.classifier",
    "RForestRegressor": "python_impl.exact.forest.regressor",
    "RGlmClassifier": "python_impl.exact.glm.classifier",
    "RGlm": "python_impl.exact.glm.regressor",
    "RRandom": "python_impl.exact.random",
    "Stack": "python_impl.stack",
}


def __getattr__(name: str) -> Any:
    """These need scikit-learn and Numba, which take a second to import."""
    if name in ("recipes", "testing"):
        return import_module(f"parity.{name}")
    if name in _LATE:
        return getattr(import_module(_LATE[name]), name)
    raise AttributeError(f"module 'parity' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
