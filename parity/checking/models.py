"""The models that `check` judges and `fit` ships, fitted on one training set."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from scipy.optimize import nnls
from sklearn.base import clone
from sklearn.utils import check_random_state

from parity.checking.plan import BLEND, IN_SAMPLE, STACK, Plan
from parity.data.dataset import Dataset
from parity.evaluation.predictions import Predicted
from python_impl.arrays import Floats, Integers
from python_impl.fitting import Fitted, seeded
from python_impl.layers import Layer, TrainingRows, cross_fit, read_predictions
from python_impl.splits import inner_splits
from python_impl.stack import Stack

_TREES_FOR_WEIGHTS = 100  # more would not move a blend's weights


@dataclass(frozen=True)
class Labelling:
    """From a model's output, over the classes that it trained on, to the dataset's classes."""

    classes: int
    seen: Integers
    threshold: float | None

    def __call__(self, model: Fitted, table: Any) -> Predicted:
        values, shares = model.predict_both(table)
        if not np.isfinite(values).all():
            name = type(model.estimator).__name__
            raise ValueError(f"{name} predicted a value that is not a number")
        if shares is None:
            return Predicted(values.astype(float))
        every = np.zeros((len(values), self.classes))
        every[:, self.seen] = shares
        return (
            self.of_shares(every)
            if self.threshold
            else Predicted(self.seen[values].astype(float), every)
        )

    def of_shares(self, shares: Floats) -> Predicted:
        labels = shares[:, 1] > self.threshold if self.threshold else shares.argmax(axis=1)
        return Predicted(labels.astype(float), shares)


@dataclass(frozen=True)
class Single:
    layer: Layer
    fitted: Fitted
    labelling: Labelling
    seconds: float

    def predict(self, X: Any) -> Predicted:
        return self.labelling(self.fitted, self.layer.prepared(X))


@dataclass(frozen=True)
class Stacked:
    stack: Stack
    labelling: Labelling
    seconds: float

    def predict(self, X: Any) -> Predicted:
        return self.labelling(self.stack.final_, self.stack.final_input(X))


@dataclass(frozen=True)
class Blend:
    singles: dict[str, Single]
    weights: dict[str, float]
    labelling: Labelling
    seconds: float

    def predict(self, X: Any) -> Predicted:
        return self.mix(
            {name: self.singles[name].predict(X) for name, w in self.weights.items() if w}
        )

    def mix(self, made: dict[str, Predicted]) -> Predicted:
        parts = [(weight, *made[name]) for name, weight in self.weights.items() if weight]
        if not self.labelling.classes:
            return Predicted(np.sum([weight * values for weight, values, _ in parts], axis=0))
        return self.labelling.of_shares(np.sum([w * np.asarray(p) for w, _, p in parts], axis=0))


Model = Single | Stacked | Blend


def fit_models(
    plan: Plan, train: Dataset, seed: int, only: str | None = None
) -> Iterator[tuple[str, Model]]:
    """One at a time, since a forest can take hundreds of megabytes."""
    stack: Stack = seeded(plan.stack, seed)
    y = np.argsort(plan.class_order)[train.y] if train.classes else train.y
    seen, codes = np.unique(y, return_inverse=True) if train.classes else (np.empty(0, int), y)
    rows = TrainingRows(train.features, codes, seen, train.weights)
    labelling = Labelling(len(train.classes), np.array(plan.class_order, int)[seen], plan.threshold)
    singles = dict(stack.members) | dict.fromkeys(filter(None, [plan.final_alone]), stack.final)
    if only and only in singles:
        layer = rows.fit_layer([(only, singles[only])], stack.prepare)
        yield only, Single(layer, layer.models[only], labelling, 0)
        return

    started = perf_counter()
    stack.fit(train.features, y, train.groups, train.times, train.weights)
    if only != BLEND:
        yield STACK, Stacked(copy(stack), labelling, perf_counter() - started)
    if only == STACK:
        return
    layer = stack.layer_ if stack.layer_.models else rows.fit_layer(stack.members, stack.prepare)
    fitted = dict(layer.models)
    if plan.recipe.shows_in_sample and not only:
        stack.final_ = rows.fit(stack.final, stack.final_input(train.features))
        seconds = sum(model.seconds for model in [stack.final_, *fitted.values()])
        yield IN_SAMPLE, Stacked(copy(stack), labelling, seconds)
    del stack.final_

    if plan.final_alone:
        fitted[plan.final_alone] = rows.fit(stack.final, layer.prepared(train.features))
    models = {name: Single(layer, own, labelling, own.seconds) for name, own in fitted.items()}
    if not only:
        yield from models.items()
    held_out = _held_out(stack, singles, fitted, rows, train)
    weights = dict(
        zip(held_out, blend_weights(list(held_out.values()), rows).tolist(), strict=True)
    )
    yield BLEND, Blend(models, weights, labelling, sum(model.seconds for model in models.values()))


def _held_out(
    stack: Stack,
    singles: dict[str, Any],
    fitted: dict[str, Fitted],
    rows: TrainingRows,
    train: Dataset,
) -> dict[str, Floats]:
    """Each single model's predictions for training rows that it did not see."""
    found = dict(stack.held_out_)
    # Out of bag, a row's fellows or its future would have been seen.
    if train.groups is None and train.times is None:
        free = {name: model.out_of_bag() for name, model in fitted.items() if name not in found}
        found |= {name: table for name, table in free.items() if table is not None}
    if lacking := [(name, _lighter(model)) for name, model in singles.items() if name not in found]:
        classes, random = rows.y if train.classes else None, check_random_state(stack.seed_)
        splits = inner_splits(stack.cv, rows.X, rows.y, classes, train.groups, train.times, random)
        tables, _ = cross_fit(
            rows, splits, lambda own: own.fit_layer(lacking, stack.prepare), read_predictions
        )
        found |= dict(zip(dict(lacking), tables, strict=True))
    return {name: found[name] for name in singles}


def _lighter(model: Any) -> Any:
    if not hasattr(model, "mtry"):
        return model
    return clone(model).set_params(n_estimators=min(model.n_estimators, _TREES_FOR_WEIGHTS))


def blend_weights(held_out: list[Floats], rows: TrainingRows) -> Floats:
    """The weights, at least 0 and summing to 1, under which the squared error is least."""
    tables, truth = np.array(held_out), rows.y[:, None]
    if len(rows.labels):
        tables = tables / tables.sum(axis=2, keepdims=True)
        truth = truth == np.arange(len(rows.labels))
    errors = (tables - truth) * np.sqrt(1 if rows.weights is None else rows.weights[:, None])
    errors = errors[:, np.isfinite(errors).all(axis=(0, 2))].reshape(len(tables), -1).T
    if not errors.any():
        return np.full(len(tables), 1 / len(tables))
    # Scaled to sum to 1, the least-squares answer to [errors; 1] w = [0; 1] is that minimum.
    system = np.vstack([np.linalg.qr(errors / np.linalg.norm(errors), "r"), np.ones(len(tables))])
    weights = nnls(system, np.eye(len(system))[-1])[0]
    return np.asarray(weights / weights.sum())
