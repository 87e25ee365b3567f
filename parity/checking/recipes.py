"""The bundled recipes, each as a `Stack`. See docs/experiments.md."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from python_impl.arrays import Array
from python_impl.encoding import factor_positions
from python_impl.numeric import Factors, as_numbers
from python_impl.stack import Stack

_MANY_CLASSES = 8


@dataclass(frozen=True)
class Recipe:
    name: str
    source: Any  # a Stack, or a function that gives one
    task: str | None  # None if it takes either, or shows only with the data
    is_ours: bool = True
    final_name: str = "final-alone"
    shows_in_sample: bool = False  # the stack as the original experiment trained it
    releases_gil: bool = False  # scikit-learn's ensembles hold it between trees


def glm_forest(trees: int = 500, classes: int = 2) -> Stack:
    """R's glm, or one for each class, under R's forest. `classes` is 0 for numbers."""
    from python_impl.experiment import glm_and_forest

    glm, forest = glm_and_forest(classes, trees)
    inner_folds = 5 if classes <= _MANY_CLASSES else 3  # each fits a glm for every class
    return Stack([("glm", glm)], forest, passthrough=True, cv=inner_folds)


def oof_boost(trees: int = 100) -> Stack:
    """Five members under XGBoost, for two or more classes."""
    from sklearn import ensemble
    from sklearn.preprocessing import StandardScaler

    try:
        from xgboost import XGBClassifier
    except ImportError:
        raise InputError(
            'oof-boost needs XGBoost: pip install xgboost, or ".[xgboost]" in your clone.'
        ) from None

    from parity.checking.members import CalibratedSvc, PatientAdaBoost

    rounds = min(trees, 500)
    tree_members = {
        "extra-trees": ensemble.ExtraTreesClassifier(trees, max_depth=8, min_samples_leaf=2),
        "random-forest": ensemble.RandomForestClassifier(trees, max_depth=6, min_samples_leaf=2),
        "adaboost": PatientAdaBoost(n_estimators=rounds, learning_rate=0.75),
        "gradient-boosting": XGBClassifier(
            n_estimators=rounds,
            max_depth=5,
            learning_rate=0.15,
            min_child_weight=0.1,
            colsample_bynode=0.3,
            n_jobs=1,
        ),
    }
    members = [(name, as_numbers("codes", model)) for name, model in tree_members.items()]
    members.append(("svc", as_numbers("indicators", StandardScaler(), CalibratedSvc())))
    final = XGBClassifier(
        n_estimators=min(trees, 100),
        max_depth=4,
        min_child_weight=2,
        gamma=0.9,
        subsample=0.8,
        colsample_bytree=0.8,
        n_jobs=1,
    )
    return Stack(members, final, new_rows="fold-mean")


def nested_ridge(
    features: pd.DataFrame, target: Array | None = None, trees: int = 100, one_hot: bool = False
) -> Stack:
    """Boosting and forests, on two scales of the target and two sets of features, under Ridge."""
    from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

    factors = len(factor_positions(features))
    feature_sets: dict[str, Factors] = {}
    if factors < features.shape[1]:
        feature_sets["numeric"] = "dropped"
    if factors:
        feature_sets["ordinal"] = "codes"
    if factors and one_hot:
        feature_sets["one-hot"] = "indicators"
    models = {"boosting": GradientBoostingRegressor(), "forest": RandomForestRegressor(trees)}
    members = [
        (
            f"{name}-{feature_set}-{curve}",
            as_numbers(coding, _on_scale(curve, model)),
        )
        for name, model in models.items()
        for feature_set, coding in feature_sets.items()
        for curve in _curves(target)
    ]
    return Stack(members, _ridge())


def boost_forest(features: pd.DataFrame, target: Array | None = None, trees: int = 100) -> Stack:
    """Boosting on two scales of the target, R's forest and R's lm, under Ridge."""
    from sklearn.ensemble import GradientBoostingRegressor

    from python_impl.exact.estimators import RForestRegressor, RGlm

    boosting = GradientBoostingRegressor(
        n_estimators=min(2 * trees, 150), max_depth=4, max_features=0.5
    )
    members = [
        (f"boosting-{curve}", as_numbers("codes", _on_scale(curve, boosting)))
        for curve in _curves(target)
    ]
    forest = RForestRegressor(trees, mtry=-(-features.shape[1] // 2))
    return Stack([*members, ("forest", forest), ("lm", RGlm(family="lm"))], _ridge(), cv=3)


def _curves(target: Array | None) -> list[Any]:
    """On two values, every curve is a straight line."""
    return ["log"] if target is not None and len(np.unique(target)) < 3 else ["log", "root"]


def _on_scale(curve: Any, model: Any) -> Any:
    from sklearn.compose import TransformedTargetRegressor

    from parity.checking.members import UnitFree

    return TransformedTargetRegressor(model, transformer=UnitFree(curve), check_inverse=False)


def _ridge() -> Any:
    """Scaled inputs keep the penalty from depending on the target's unit."""
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), Ridge())


_GLM_FOREST = Recipe(
    "glm-forest",
    glm_forest,
    None,
    final_name="forest",
    shows_in_sample=True,
    releases_gil=True,
)
_OOF_BOOST = Recipe("oof-boost", oof_boost, "classification")
_NESTED_RIDGE = Recipe("nested-ridge", nested_ridge, "regression")
_BOOST_FOREST = Recipe("boost-forest", boost_forest, "regression")
RECIPES = {
    recipe.name: recipe for recipe in (_GLM_FOREST, _BOOST_FOREST, _OOF_BOOST, _NESTED_RIDGE)
}


def default_recipe(classes: int) -> Recipe:
    return _GLM_FOREST if classes else _BOOST_FOREST
