"""Fit and test every model on one outer fold."""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn import config_context

from parity.checking import inspection
from parity.checking.models import Blend, Labelling, Single, fit_models
from parity.checking.plan import GUESS, STACK, Plan
from parity.data.dataset import Dataset
from parity.data.findings import Finding, Findings
from parity.evaluation.loop import Fold, Outcome
from parity.evaluation.predictions import Predicted
from parity.runtime import user_code


@dataclass(frozen=True)
class Fits:
    """What the fitted models of a fold showed."""

    seconds: dict[str, float] = field(default_factory=dict)  # by model
    importances: dict[str, dict[str, float]] = field(default_factory=dict)  # by model and feature
    weights: dict[str, float] = field(default_factory=dict)  # the blend's
    leans_on: dict[str, float] = field(default_factory=dict)  # the stack


def evaluate_fold(plan: Plan, fold: Fold) -> Outcome[Fits]:
    recipe = plan.recipe
    # Checking settings again for every tree of an ensemble can take longer than growing it.
    trusting = config_context(
        skip_parameter_validation=recipe.is_ours, assume_finite=recipe.is_ours
    )
    # Threads cannot each keep their own record of warnings; the recipe that uses them raises none.
    listening: Any = nullcontext([]) if plan.in_threads else warnings.catch_warnings(record=True)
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
    test, fits, findings = fold.test.features, Fits(), Findings()
    made: dict[str, Predicted] = {}
    for name, model in fit_models(plan, fold.train, fold.seed):
        fits.seconds[name] = model.seconds
        if isinstance(model, Blend):
            made[name], made[GUESS] = model.mix(made), _constant_guess(fold, model.labelling)
            fits.weights.update(model.weights)
            findings = inspection.findings_of(model, test, len(fold.train.y))
        else:
            made[name] = model.predict(test)
        if isinstance(model, Single) and (shares := inspection.importances(model, test)):
            fits.importances[name] = shares
        if name == STACK:
            fits.leans_on.update(inspection.leanings(model))
        del model
    return Outcome(made, fits, findings)


def _constant_guess(fold: Fold, labelling: Labelling) -> Predicted:
    train: Dataset = fold.train
    if not train.classes:
        return Predicted(np.full(len(fold.test.y), np.average(train.y, weights=train.weights)))
    counts = np.bincount(train.y, train.weights, len(train.classes))
    return labelling.of_shares(np.tile(counts / counts.sum(), (len(fold.test.y), 1)))
