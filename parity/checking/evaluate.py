"""Fit the stack and every single model on one outer fold."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline

from parity.checking.plan import AVERAGE, GUESS, IN_SAMPLE, STACK, Plan
from parity.data.coding import Indicators
from parity.data.dataset import Dataset
from parity.data.findings import Finding, Findings, glm_findings
from parity.data.prepare import Preparation
from parity.evaluation.loop import Fold, Outcome
from parity.evaluation.predictions import Predicted
from parity.runtime import user_code
from python_impl.arrays import Array
from python_impl.exact.glm.base import Glm
from python_impl.fitting import Fitted, fit_clone, seeded
from python_impl.numeric import AsNumbers
from python_impl.stack import Layer, Stack


@dataclass(frozen=True)
class Fits:
    """What the fitted models of a fold showed, by model."""

    seconds: dict[str, float] = field(default_factory=dict)
    importances: dict[str, dict[str, float]] = field(default_factory=dict)


def fit_stack(plan: Plan, train: Dataset, seed: int) -> Stack:
    stack: Stack = seeded(plan.stack, seed)
    return stack.fit(train.features, train.y, groups=train.groups, times=train.times)


def predictions_of(model: Fitted, table: Any) -> Predicted:
    values = model.predict(table).astype(float)
    if not np.isfinite(values).all():
        raise ValueError(f"{type(model.estimator).__name__} predicted a value that is not a number")
    return Predicted(values, model.probabilities(table) if model.class_count else None)


def findings_of(layer: Layer, test: pd.DataFrame, train_rows: int) -> Findings:
    findings = Findings()
    for step in _steps([layer.preparation, *(model.estimator for model in layer.models.values())]):
        if isinstance(step, Preparation) and {*step.recodings_} <= {*test}:
            findings |= step.findings(test)
        for glm in getattr(step, "glms_", [step] if isinstance(step, Glm) else []):
            is_wide = len(glm.coefficients_) > train_rows
            findings |= glm_findings(glm.aliased_, glm.separated_, is_wide)
    return findings


def _steps(models: Iterable[Any]) -> Iterator[Any]:
    for model in models:
        yield from _steps(dict(model.steps).values()) if isinstance(model, Pipeline) else [model]


def evaluate_fold(plan: Plan, fold: Fold) -> Outcome[Fits]:
    recipe = plan.recipe
    # Checking settings again for every tree of an ensemble can take longer than growing it.
    trusting = config_context(
        skip_parameter_validation=recipe.is_ours, assume_finite=recipe.is_ours
    )
    # Threads cannot each keep their own record of warnings; the recipe that uses them raises none.
    listening: Any = (
        nullcontext([]) if recipe.releases_gil else warnings.catch_warnings(record=True)
    )
    with (
        trusting,
        listening as heard,
        user_code.explained(f"In {fold.name}, the recipe {recipe.name}", plan.hint),
    ):
        outcome = _fit_and_predict(plan, fold)
    for text in {f"{w.category.__name__}: {w.message}".splitlines()[0] for w in heard}:
        outcome.findings[Finding.WARNING, text] = 1
    return outcome


def _fit_and_predict(plan: Plan, fold: Fold) -> Outcome[Fits]:
    train, test, y = fold.train.features, fold.test.features, fold.train.y
    classes, fits = len(fold.train.classes), Fits()
    made: dict[str, Predicted] = {}

    def record(name: str, model: Fitted, table: Any, seconds: float) -> None:
        made[name] = _over_all_classes(predictions_of(model, table), stack, classes)
        fits.seconds[name] = seconds
        if name in plan.singles and (importances := _importances(model.estimator, table)):
            fits.importances[name] = importances

    started = perf_counter()
    stack = fit_stack(plan, fold.train, fold.seed)
    seconds = perf_counter() - started
    stacked_test = stack.final_input(test)
    record(STACK, stack.final_, stacked_test, seconds)
    del stack.final_  # a forest can take hundreds of megabytes

    codes = np.searchsorted(stack.classes_, y) if classes else y
    layer = stack.layer_ if stack.layer_.models else stack.fit_layer(train, codes)
    prepared_test = layer.prepared(test)
    for name, model in layer.models.items():
        record(name, model, prepared_test, model.seconds)

    def refit_final(name: str, table: Any, new_table: Any, earlier_seconds: float) -> None:
        model = fit_clone(stack.final, table, codes, stack.labels_)
        record(name, model, new_table, earlier_seconds + model.seconds)

    if plan.final_alone:
        refit_final(plan.final_alone, layer.prepared(train), prepared_test, 0)
    if plan.recipe.shows_in_sample:
        members = sum(model.seconds for model in layer.models.values())
        refit_final(IN_SAMPLE, stack.final_input(train), stacked_test, members)

    made[AVERAGE] = _average([made[name] for name in plan.singles])
    fits.seconds[AVERAGE] = sum(fits.seconds[name] for name in plan.singles)
    made[GUESS] = _constant_guess(y, classes, len(test))
    return Outcome(made, fits, findings_of(layer, test, len(train)))


def _over_all_classes(made: Predicted, stack: Stack, classes: int) -> Predicted:
    """The training rows may lack a class that the test rows have."""
    if made.probabilities is None:
        return made
    probabilities = np.zeros((len(made.values), classes))
    probabilities[:, stack.classes_] = made.probabilities
    return Predicted(stack.classes_[made.values.astype(int)].astype(float), probabilities)


def _average(singles: list[Predicted]) -> Predicted:
    if singles[0].probabilities is None:
        return Predicted(np.mean([made.values for made in singles], axis=0))
    return _likeliest(np.mean([np.asarray(made.probabilities) for made in singles], axis=0))


def _constant_guess(y: Array, classes: int, rows: int) -> Predicted:
    if not classes:
        return Predicted(np.full(rows, y.mean()))
    return _likeliest(np.tile(np.bincount(y, minlength=classes) / len(y), (rows, 1)))


def _likeliest(probabilities: Array) -> Predicted:
    return Predicted(probabilities.argmax(axis=1).astype(float), probabilities)


def _importances(model: Any, table: Any) -> dict[str, float]:
    """Only where each of the model's inputs is known to be one of the table's columns."""
    *before, model = _steps([model])
    if not all(isinstance(step, AsNumbers | Indicators | Preparation) for step in before):
        return {}
    model = getattr(model, "regressor_", model)
    with np.errstate(invalid="ignore"):
        values = np.nan_to_num(getattr(model, "feature_importances_", []))
    names = list(getattr(table, "columns", []))
    return dict(zip(names, values.tolist(), strict=True)) if len(values) == len(names) else {}
