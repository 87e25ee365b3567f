"""Fit the stack and every single model on one outer fold, and score them."""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline

from parity.checking.metrics import Predictions, all_scores
from parity.checking.plan import AVERAGE, GUESS, IN_SAMPLE, STACK, Plan
from parity.data.findings import Finding, Findings, glm_findings
from parity.data.folds import Folds
from parity.data.prepare import Preparation
from parity.runtime import user_code
from python_impl.arrays import Array, Integers
from python_impl.fitting import Fitted, fit_clone, seeded
from python_impl.logistic import BinomialGlm
from python_impl.numeric import AsNumbers
from python_impl.stack import Layer, Stack


@dataclass
class FoldScores:
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # by model and metric
    seconds: dict[str, float] = field(default_factory=dict)
    importances: dict[str, dict[str, float]] = field(default_factory=dict)
    predictions: dict[str, Predictions] = field(default_factory=dict)  # first repeat only
    findings: Findings = field(default_factory=Findings)  # likewise
    one_class_only: bool = False


def fit_stack(plan: Plan, rows: Integers, seed: int) -> Stack:
    data = plan.dataset
    groups, times = (
        None if values is None else values[rows] for values in (data.groups, data.times)
    )
    stack: Stack = seeded(plan.stack, seed)
    return stack.fit(data.features.iloc[rows], data.y[rows], groups=groups, times=times)


def predictions_of(model: Fitted, table: Any) -> Predictions:
    values = model.predict(table)
    if not np.isfinite(values).all():
        raise ValueError(f"{type(model.estimator).__name__} predicted a value that is not a number")
    return Predictions(values, model.probabilities(table) if model.class_count else None)


def findings_of(layer: Layer, test: pd.DataFrame, train_rows: int) -> Findings:
    preparation = layer.preparation
    findings = (preparation if isinstance(preparation, Preparation) else preparation[0]).findings(
        test
    )
    for glm in (model.estimator for model in layer.models.values()):
        if isinstance(glm, BinomialGlm):
            findings += glm_findings(
                glm.aliased_, glm.separated_, len(glm.coefficients_) > train_rows
            )
    return findings


def evaluate_fold(plan: Plan, folds: Folds, index: int) -> FoldScores:
    split = folds[index]
    # Checking settings again for every tree of an ensemble can take longer than growing it.
    trusting = config_context(
        skip_parameter_validation=plan.is_built_in, assume_finite=plan.is_built_in
    )
    # Threads cannot each keep their own record of warnings; the recipe that uses them raises none.
    listening: Any = nullcontext([]) if plan.uses_threads else warnings.catch_warnings(record=True)
    with (
        trusting,
        listening as heard,
        user_code.explained(f"In {split.name}, the recipe {plan.recipe}"),
    ):
        outcome = _fit_and_predict(plan, split.train, split.test, split.seed)
    for text in {f"{w.category.__name__}: {w.message}".splitlines()[0] for w in heard}:
        outcome.findings[Finding.WARNING, text] = 1
    real = plan.dataset.y[split.test]
    outcome.scores = {name: all_scores(real, made) for name, made in outcome.predictions.items()}
    if plan.dataset.classes:
        labels = [outcome.predictions[name].values for name in [STACK, *plan.singles]]
        outcome.one_class_only = bool(np.ptp(labels) == 0)
    if split.repeat:
        outcome.predictions, outcome.findings = {}, Findings()
    return outcome


def _fit_and_predict(
    plan: Plan, train_rows: Integers, test_rows: Integers, seed: int
) -> FoldScores:
    data, outcome = plan.dataset, FoldScores()
    train, test, y = (
        data.features.iloc[train_rows],
        data.features.iloc[test_rows],
        data.y[train_rows],
    )
    classes = len(data.classes)

    def record(name: str, model: Fitted, table: Any, seconds: float) -> None:
        made = predictions_of(model, table)
        outcome.predictions[name] = _over_all_classes(made, stack, classes)
        outcome.seconds[name] = seconds
        if name in plan.singles and (importances := _importances(model.estimator, table)):
            outcome.importances[name] = importances

    started = perf_counter()
    stack = fit_stack(plan, train_rows, seed)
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
        model = fit_clone(stack.final, table, codes, stack.class_count_)
        record(name, model, new_table, earlier_seconds + model.seconds)

    if plan.final_alone:
        refit_final(plan.final_alone, layer.prepared(train), prepared_test, 0)
    if plan.recipe == "glm-forest":
        refit_final(IN_SAMPLE, stack.final_input(train), stacked_test, outcome.seconds["glm"])

    outcome.predictions[AVERAGE] = _average([outcome.predictions[name] for name in plan.singles])
    outcome.seconds[AVERAGE] = sum(outcome.seconds[name] for name in plan.singles)
    outcome.predictions[GUESS] = _constant_guess(y, classes, len(test))
    outcome.findings = findings_of(layer, test, len(train))
    return outcome


def _over_all_classes(made: Predictions, stack: Stack, classes: int) -> Predictions:
    """The training rows may lack a class that the test rows have."""
    if made.probabilities is None:
        return made
    probabilities = np.zeros((len(made.values), classes))
    probabilities[:, stack.classes_] = made.probabilities
    return Predictions(stack.classes_[made.values], probabilities)


def _average(singles: list[Predictions]) -> Predictions:
    if singles[0].probabilities is None:
        return Predictions(np.mean([made.values for made in singles], axis=0), None)
    probabilities = np.mean([np.asarray(made.probabilities) for made in singles], axis=0)
    return Predictions(probabilities.argmax(axis=1), probabilities)


def _constant_guess(y: Array, classes: int, rows: int) -> Predictions:
    if not classes:
        return Predictions(np.full(rows, y.mean()), None)
    shares = np.bincount(y, minlength=classes) / len(y)
    return Predictions(np.full(rows, shares.argmax()), np.tile(shares, (rows, 1)))


def _importances(model: Any, table: Any) -> dict[str, float]:
    """Only where each of the model's inputs is known to be one of the table's columns."""
    if isinstance(model, Pipeline) and len(model) == 2 and isinstance(model[0], AsNumbers):
        model = model[1]
    model = getattr(model, "regressor_", model)
    with np.errstate(invalid="ignore"):
        values = np.nan_to_num(getattr(model, "feature_importances_", []))
    names = list(getattr(table, "columns", []))
    return dict(zip(names, values.tolist(), strict=True)) if len(values) == len(names) else {}
