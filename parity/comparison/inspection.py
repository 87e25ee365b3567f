"""What a fitted port shows of its models.

We look at the port itself, the steps of a Pipeline, the models of a Stack, and the estimators that
a class of the user's own keeps as attributes. A model that is kept in any other way goes unseen.
"""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from parity.comparison.outputs import ForestFit
from parity.comparison.trees import Trees
from python_impl.exact.forest.base import RForest
from python_impl.exact.forest.trees import node_table
from python_impl.exact.glm.base import Glm
from python_impl.stack import Stack

_LIBRARY_FORESTS = ("RandomForestClassifier", "RandomForestRegressor")
_SHAPING = (
    "max_depth",
    "max_leaf",
    "max_samples",
    "min_",
    "class_",
    "ccp",
    "bootstrap",
    "criterion",
)


@dataclass(frozen=True)
class LinearModel:
    name: str
    kind: str  # as a `LinearFit` has it
    columns: int  # with the intercept
    is_penalised: bool
    is_loose: bool


def _models_in(model: Any, depth: int = 4) -> Iterator[Any]:
    parts = []
    if isinstance(model, Pipeline):
        parts = [step for _, step in model.steps]
    elif isinstance(model, Stack):
        parts = [fitted.estimator for fitted in [*model.layer_.models.values(), model.final_]]
    elif not type(model).__module__.startswith(("sklearn.", "python_impl.")):
        parts = list(getattr(model, "__dict__", {}).values())
    yield model
    for part in parts if depth else []:
        if hasattr(part, "fit") and not isinstance(part, type):
            yield from _models_in(part, depth - 1)


def _is_scikit_learns(model: Any, *names: str) -> bool:
    """By name, since importing the classes would take longer than a small comparison."""
    return any(
        base.__name__ in names and base.__module__.startswith("sklearn.")
        for base in type(model).__mro__
    )


def forests_in(model: Any) -> list[ForestFit]:
    forests = []
    for part in _models_in(model):
        names = [*map(str, getattr(part, "feature_names_in_", []))] or None
        if isinstance(part, RForest) and hasattr(part, "n_values_"):
            forests.append(
                ForestFit(part.n_estimators, part.mtry_, part.nodesize, names, part.n_values_)
            )
        elif _is_scikit_learns(part, *_LIBRARY_FORESTS) and hasattr(part, "estimators_"):
            forests.append(_library_forest(part, names))
    return forests


def _library_forest(forest: Any, names: list[str] | None) -> ForestFit:
    usual = inspect.signature(type(forest)).parameters
    unusual = [
        f"{name}={value!r}"
        for name, value in forest.get_params().items()
        if name.startswith(_SHAPING) and value != usual[name].default
    ]
    trees, mtry = len(forest.estimators_), forest.estimators_[0].max_features_
    return ForestFit(trees, mtry, None, names, is_scikit_learns=True, unusual=unusual)


def trees_in(model: Any) -> Trees | None:
    *_, forest = _models_in(model)
    if not (isinstance(forest, RForest) and hasattr(forest, "trees_")):
        return None
    batches = forest.trees_.batches
    return Trees(
        np.concatenate([np.diff(batch.ends, prepend=0) for batch in batches]),
        np.concatenate([node_table(batch).T for batch in batches], axis=1).T,  # by column, as R
    )


def linear_models_in(model: Any) -> list[LinearModel]:
    found = []
    for part in _models_in(model):
        name = type(part).__name__
        if isinstance(part, Glm) and hasattr(part, "coefficients_"):
            found.append(LinearModel(name, _kind(part), len(part.coefficients_), False, False))
        elif hasattr(part, "coef_") and _is_scikit_learns(
            part, "LinearModel", "LogisticRegression"
        ):
            columns = np.shape(part.coef_)[-1] + bool(getattr(part, "fit_intercept", True))
            is_logistic = _is_scikit_learns(part, "LogisticRegression")
            is_loose = is_logistic and part.tol > 1e-9
            kind = "logit" if is_logistic else "gaussian"
            found.append(LinearModel(name, kind, columns, _penalty(part) > 1e-6, is_loose))
    return found


def _kind(glm: Glm) -> str:
    return {"binomial": glm.link_, "lm": "gaussian"}.get(glm.family_, glm.family_)


def _penalty(linear: Any) -> float:
    """scikit-learn has had three names for it, and marks the unused ones with text."""
    if getattr(linear, "penalty", "l2") is None:
        return 0
    C, alpha = getattr(linear, "C", None), getattr(linear, "alpha", 0)
    return float(1 / C if isinstance(C, int | float) else np.max(alpha))
