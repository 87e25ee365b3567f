"""The Python engines: `exact`, `sklearn` and the user's own are all estimators, one per arm."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from parity.comparison import inspection
from parity.comparison.outputs import Output
from parity.data.coding import Indicators, coded, with_class_codes
from parity.data.dataset import Dataset
from parity.errors import InputError
from parity.evaluation.loop import Fold
from parity.evaluation.predictions import Predicted
from parity.runtime import user_code
from parity.wording import quoted
from python_impl.arrays import Array, Floats
from python_impl.encoding import Encoding, factor_positions
from python_impl.experiment import glm_and_forest
from python_impl.fitting import seeded
from python_impl.stack import Stack


@dataclass(frozen=True)
class Port:
    name: str
    arms: dict[str, Callable[[int], Any]]  # from a seed to an unfitted estimator
    hint: str = ""  # for an error
    guard: AbstractContextManager[Any] = field(default_factory=nullcontext)
    files: Callable[[], list[Path]] = list  # of the user's source; whole only once it has run
    changes: list[str] = field(default_factory=list)  # that we make to it, besides its seeds

    def fit(self, fold: Fold, arm: str) -> "FittedPort":
        with self.running(fold):
            model = self.arms[arm](fold.seed)
            model.fit(_features(fold.train), fold.train.y.copy())
        return FittedPort(self, fold, model)

    @contextmanager
    def running(self, fold: Fold) -> Iterator[None]:
        who = "your port" if self.name == "port" else f"the {self.name} port"
        with self.guard, user_code.explained(f"In {fold.name}, {who}", self.hint):
            yield


@dataclass(frozen=True)
class FittedPort:
    port: Port
    fold: Fold
    model: Any

    def predicted(self) -> Predicted:
        with self.port.running(self.fold):
            return _predicted(self.model, _features(self.fold.test), self.fold.test.classes)

    def output(self, r: Output) -> Output:
        """With its stages and trees, where R has any to hold them against."""
        predicted = self.predicted()
        with self.port.running(self.fold):
            stages = _stages(self.model, self.fold) if r.stages else {}
            trees = inspection.trees_in(self.model) if r.trees else None
            forests = inspection.forests_in(self.model)
        return Output(predicted=predicted, stages=stages, forests=forests, trees=trees)

    def fed(self, stages: dict[str, Array]) -> Output | None:
        """The later stages again, on the given earlier ones, if the port has a way to take them."""
        model, fold = self.model, self.fold
        train, test = _features(fold.train), _features(fold.test)
        with self.port.running(fold):
            if hasattr(model, "given"):
                last = model.given(stages)
            elif (
                isinstance(model, Stack) and model.passthrough and {"glm", "stacking"} <= {*stages}
            ):
                last = clone(model.final)
                outputs = stages["glm"].reshape(len(test), -1)
                train = model.final_input(train, stages["stacking"][:, -outputs.shape[1] :])
                test = model.final_input(test, outputs)
            else:
                return None
            last.fit(train, fold.train.y.copy())
            return Output(predicted=_predicted(last, test, fold.test.classes))

    def deviance(self) -> float:
        """Of its glm on the training rows. NaN where that cannot be told."""
        train = self.fold.train
        try:
            if isinstance(self.model, Stack):
                made = self.model.member_outputs(_features(train))[:, 0]
            else:
                values, shares = _predicted(self.model, _features(train), train.classes)
                made = values if shares is None else shares[:, 1]
        except Exception:  # it need not be able to predict its training rows
            return np.nan
        if not train.classes:
            return float(((train.y - made) ** 2).sum())
        return float(-2 * np.log(np.where(train.y == 1, made, 1 - made).clip(1e-300)).sum())


def built_in_port(name: str, trees: int, classes: int, arms: tuple[str, ...], hint: str) -> Port:
    glm, forest = glm_and_forest(classes, trees, from_libraries=name == "sklearn")
    stack = Stack([("glm", glm)], forest, train_on="in-sample", passthrough=True)
    models = {arm: partial(seeded, forest if arm == "forest" else stack) for arm in arms}
    return Port(name, dict(models), hint)


def users_port(reference: Any, arm: str, trees: int, data: Dataset, hint: str) -> Port:
    source = user_code.load(reference, "--port")

    def as_given(seed: int) -> Any:
        model = user_code.build(source, seed=seed, random_state=seed, trees=trees)
        if not all(hasattr(model, method) for method in ("fit", "predict", "get_params")):
            raise InputError(
                f"--port gave a {type(model).__name__}; expected a scikit-learn estimator, with "
                "fit, predict and get_params (which BaseEstimator provides)."
            )
        return seeded(model, seed, overrule=True)

    def make(seed: int) -> Any:
        return coded(with_class_codes(as_given(seed), data.classes), data.features, repair=False)

    with user_code.explained("Building the port"):
        model, changes = as_given(1), []
        if with_class_codes(model, data.classes) is not model:
            changes.append("class_weight names the classes by their codes")
        if any(isinstance(part, Indicators) for part in make(1).get_params().values()):
            changes.append("indicator columns are put in front")
    offered = {"trees": str(trees), "seed": "each fold's seed", "random_state": "each fold's seed"}
    changes += [
        f"the argument {n} is {offered[n]}"
        for n in sorted(user_code.arguments_of(source) & {*offered})
    ]
    files = partial(user_code.files_of, reference, [source, model, *model.get_params().values()])
    # Users' code may keep global state, such as NumPy's generator, so one fold runs at a time.
    return Port("port", {arm: make}, hint, Lock(), files, changes)


def _features(rows: Dataset) -> pd.DataFrame:
    """A frame that the port may change."""
    return rows.features.copy(deep=False)


def _predicted(model: Any, table: Any, classes: list[str]) -> Predicted:
    given = pd.Series(np.ravel(model.predict(table.copy())))
    values = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
    is_valid = np.isin(values, range(len(classes))) if classes else ~np.isnan(values)
    if len(values) != len(table) or not (is_valid | given.isna()).all():
        each = (
            f"a class from 0 to {len(classes) - 1}, like the y of fit()," if classes else "a number"
        )
        raise InputError(
            f"The port's predict() gave {len(values)} values ({quoted(given, 3)}); "
            f"expected {len(table)}, each {each} or NaN for a row that it leaves unpredicted."
        )
    if not (classes and hasattr(model, "predict_proba")):
        return Predicted(values)
    given = np.asarray(model.predict_proba(table.copy()), float).reshape(len(values), -1)
    return Predicted(values, _for_every_class(given, len(classes), getattr(model, "classes_", [])))


def _for_every_class(given: Floats, classes: int, seen: Any) -> Floats:
    if given.shape[1] == classes:
        return given
    if given.shape[1] == 1 and classes == 2:
        return np.column_stack([1 - given, given])
    if given.shape[1] != len(seen):
        raise InputError(
            f"The port's predict_proba() gave {given.shape[1]} columns; expected {classes}."
        )
    every = np.zeros((len(given), classes))
    every[:, np.asarray(seen, int)] = given  # the training rows lack a class
    return every


def _stages(model: Any, fold: Fold) -> dict[str, Array]:
    test = _features(fold.test)
    if isinstance(model, Pipeline) and hasattr(model[-1], "stages"):
        model, test = model[-1], model[:-1].transform(test) if len(model) > 1 else test
    if hasattr(model, "stages"):
        return {name: np.asarray(value, float) for name, value in model.stages(test).items()}
    if not isinstance(model, Stack) or len(model.members) > 1:
        return {}
    stages = {"glm": model.member_outputs(test)}
    if model.passthrough:
        trained_on = model.final_input(_features(fold.train), model.training_outputs_)
        stages["stacking"] = _data_matrix(pd.DataFrame(trained_on))
        for member in model.layer_.models.values():
            if hasattr(member.estimator, "design"):
                stages["design"] = member.estimator.design(model.layer_.prepared(test))
    return stages


def _data_matrix(table: pd.DataFrame) -> Floats:
    """As R's `data.matrix`, which counts every factor's levels from 1."""
    learnt = Encoding.learn(table, only_present=False)
    return Encoding(learnt.names, learnt.levels, frozenset(factor_positions(table))).matrix(table)
