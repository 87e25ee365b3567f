"""The Python engines: `exact`, `sklearn` and the user's own are all estimators, one per arm."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from parity.comparison.causes import traits_of
from parity.comparison.outputs import Output, PortOutput, PreparedFold, Trees
from parity.comparison.scores import count, scores_of
from parity.data.coding import with_indicators
from parity.errors import InputError
from parity.results.compare import Scores
from parity.runtime import user_code
from parity.wording import quoted
from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import Encoding, factor_positions
from python_impl.exact.estimators import RForestClassifier, RGlmClassifier
from python_impl.exact.forest import node_table
from python_impl.fitting import seeded
from python_impl.stack import Stack


@dataclass(frozen=True)
class Port:
    name: str
    arms: dict[str, Callable[[int], Any]]  # from a seed to an unfitted estimator
    guard: AbstractContextManager[Any] = field(default_factory=nullcontext)

    def run(self, fold: PreparedFold, arm: str, seed: int) -> PortOutput:
        with self.guard, user_code.explained(f"In fold {fold.number}, the engine {self.name!r}"):
            model = self.arms[arm](seed)
            model.fit(fold.train.copy(deep=False), fold.y_train.copy())
            stages = _stages(model, fold, arm)
            feed = None
            if hasattr(model, "given"):
                feed = partial(self._refit_given, model, fold)
            elif isinstance(model, Stack) and "stacking" in stages:
                feed = partial(self._refit_final, model, fold)
            output = replace(_predictions(model, fold.test, fold), stages=stages)
            return PortOutput(**vars(output), traits=traits_of(model), feed=feed)

    def score(self, labels: Integers, real: Integers) -> Scores:
        return scores_of(count(labels, real))

    def _refit_final(self, stack: Stack, fold: PreparedFold, stages: dict[str, Array]) -> Output:
        train = stack.final_input(fold.train, stages["stacking"][:, -1:])
        test = stack.final_input(fold.test, stages["glm"][:, None])
        with self.guard:
            return _predictions(clone(stack.final).fit(train, fold.y_train), test, fold)

    def _refit_given(self, model: Any, fold: PreparedFold, stages: dict[str, Array]) -> Output:
        with self.guard, user_code.explained(f"In fold {fold.number}, the port's given()"):
            return _predictions(model.given(stages).fit(fold.train, fold.y_train), fold.test, fold)


def built_in_port(name: str, trees: int, arms: tuple[str, ...]) -> Port:
    glm: Any = RGlmClassifier()
    forest = RForestClassifier(trees)
    if name == "sklearn":
        from python_impl.library import StatsmodelsGlm, sklearn_forest

        glm, forest = StatsmodelsGlm(), sklearn_forest(trees)
    stack = Stack([("glm", glm)], forest, train_on="in-sample", passthrough=True)
    return Port(name, {arm: partial(seeded, forest if arm == "forest" else stack) for arm in arms})


def users_port(reference: Any, arm: str, trees: int, has_factors: bool) -> Port:
    source = user_code.load(reference, "--port")

    def make(seed: int) -> Any:
        model = user_code.build(source, seed=seed, random_state=seed, trees=trees)
        if not (
            hasattr(model, "fit") and hasattr(model, "predict") and hasattr(model, "get_params")
        ):
            raise InputError(
                f"--port gave a {type(model).__name__}; expected a scikit-learn estimator, with "
                "fit, predict and get_params (which BaseEstimator provides)."
            )
        model = seeded(model, seed, overrule=True)
        return with_indicators(model) if has_factors else model

    with user_code.explained("Building the port"):
        make(1)
    # Users' code may keep global state, such as NumPy's generator, so one fold runs at a time.
    return Port("port", {arm: make}, Lock())


def _predictions(model: Any, table: Any, fold: PreparedFold) -> Output:
    labels = np.ravel(model.predict(table))
    if len(labels) != len(fold.test) or not np.isin(labels, [0, 1]).all():
        raise ValueError(
            f"predict() gave {len(labels)} values ({quoted(labels, 3)}); "
            f"expected {len(fold.test)}, each 0 or 1 like the y given to fit()"
        )
    probabilities = None
    if hasattr(model, "predict_proba"):
        probabilities = np.asarray(model.predict_proba(table), float).reshape(len(labels), -1)[
            :, -1
        ]
        if not np.isfinite(probabilities).all():
            raise ValueError("predict_proba() gave a value that is not a number")
    forest = _last_step(model)
    is_exact = isinstance(forest, RForestClassifier)
    return Output(
        rows=fold.test.index.to_numpy(),
        labels=labels.astype(np.int64),
        probabilities=probabilities,
        trees=_trees(forest) if is_exact else None,
        mtry=forest.mtry_ if is_exact else None,
    )


def _last_step(model: Any) -> Any:
    if isinstance(model, Stack):
        return _last_step(model.final_.estimator)
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _trees(forest: RForestClassifier) -> Trees:
    batches = forest.forest_.batches
    return Trees(
        np.concatenate([np.diff(ends, prepend=0) for _, ends in batches]),
        np.concatenate([node_table(nodes).T for nodes, _ in batches], axis=1).T,  # by column, as R
    )


def _stages(model: Any, fold: PreparedFold, arm: str) -> dict[str, Array]:
    if hasattr(model, "stages"):
        return {name: np.asarray(value, float) for name, value in model.stages(fold.test).items()}
    if isinstance(model, Pipeline) and hasattr(model[-1], "stages"):
        given = model[-1].stages(model[:-1].transform(fold.test))
        return {name: np.asarray(value, float) for name, value in given.items()}
    if not isinstance(model, Stack) or len(model.members) > 1:
        return {}
    stages = {"glm": model.member_outputs(fold.test)[:, 0]}
    if arm == "stack" and model.passthrough:
        stages["stacking"] = _data_matrix(model.final_input(fold.train, model.training_outputs_))
        for member in model.layer_.models.values():
            if hasattr(member.estimator, "design"):
                stages["design"] = member.estimator.design(fold.test)
    return stages


def _data_matrix(table: Any) -> Floats:
    """As R's `data.matrix`, which counts every factor's levels from 1."""
    factors = factor_positions(table)
    names = [str(name) for name in table]
    levels = Encoding.learn(table, only_present=False).levels
    return Encoding(names, levels, frozenset(factors)).matrix(table)
