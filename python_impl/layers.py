"""Fit several models on the same rows, and find what they give for rows that they never saw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils.parallel import Parallel, delayed

from python_impl.arrays import Array, Floats, Integers
from python_impl.fitting import Fitted, fit_clone

Splits = list[tuple[Integers, Integers]]


@dataclass(frozen=True)
class Layer:
    """Models fitted on one training set, with the preparation that they share."""

    preparation: Any
    models: dict[str, Fitted]

    def prepared(self, X: Any) -> Any:
        return X if self.preparation is None else self.preparation.transform(X)


@dataclass(frozen=True)
class TrainingRows:
    X: Any
    y: Array  # numbers, or places among `labels`
    labels: Any  # sorted, as an array or a categorical; empty for numbers
    weights: Floats | None = None

    def take(self, rows: Integers) -> "TrainingRows":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, X=take_rows(self.X, rows), y=self.y[rows], weights=weights)

    def fit(self, estimator: Any, X: Any) -> Fitted:
        return fit_clone(estimator, X, self.y, self.labels, self.weights)

    def prepared_by(self, prepare: Any) -> tuple[Any, Any]:
        """The fitted preparation, and what models train on. As in a pipeline, that is what
        `fit_transform` gives, where a target encoder holds each row's own target back."""
        if prepare is None:
            return None, self.X
        fitted, y = clone(prepare), self.labels[self.y] if len(self.labels) else self.y
        if hasattr(fitted, "fit_transform"):
            return fitted, fitted.fit_transform(self.X, y)
        return fitted, fitted.fit(self.X, y).transform(self.X)

    def fit_layer(self, models: list[tuple[str, Any]], prepare: Any) -> Layer:
        preparation, X = self.prepared_by(prepare)
        return Layer(preparation, {name: self.fit(model, X) for name, model in models})


def cross_fit(
    rows: TrainingRows,
    splits: Splits,
    fit: Callable[[TrainingRows], Layer],
    read: Callable[[Layer, Any], list[Floats]],
    n_jobs: int | None = None,
    keep_layers: bool = False,
) -> tuple[list[Floats], list[Layer]]:
    """Each table that `read` gives, for every row from models that never saw it. That is NaN for a
    row that only ever trains, and a mean for one that is tested more than once. The layer of a
    split that tests nothing is always kept."""
    if not (splits and len(splits[0][1]) and all(len(train) for train, _ in splits)):
        raise ValueError("Inner folds need more than one sample, group or time.")

    def hold_out(train: Integers, test: Integers) -> tuple[list[Floats], Layer | None]:
        layer = fit(rows.take(train))
        if not len(test):
            return [], layer
        return read(layer, take_rows(rows.X, test)), layer if keep_layers else None

    folds = Parallel(n_jobs)(delayed(hold_out)(*split) for split in splits)
    sums = [np.zeros((len(rows.y), table.shape[1])) for table in folds[0][0]]
    times_tested = np.zeros((len(rows.y), 1))
    for (_, test), (tables, _) in zip(splits, folds, strict=True):
        times_tested[test] += 1
        for total, table in zip(sums, tables, strict=False):
            total[test] += table
    times_tested[times_tested == 0] = np.nan
    return [total / times_tested for total in sums], [layer for _, layer in folds if layer]


def read_predictions(layer: Layer, X: Any) -> list[Floats]:
    """By model, a column of numbers or one for each class."""
    X = layer.prepared(X)
    return [model.stacking_output(X) for model in layer.models.values()]
