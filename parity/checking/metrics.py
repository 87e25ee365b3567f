"""Every score of one model on one fold. scikit-learn's would take longer than the fits do."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from python_impl.arrays import Array, Floats, Integers


class Predictions(NamedTuple):
    values: Array  # classes or numbers
    probabilities: Floats | None


def all_scores(real: Array, predictions: Predictions) -> dict[str, float]:
    """NaN where this fold leaves a score undefined."""
    if predictions.probabilities is None:
        return _number_scores(real, predictions.values)
    return _class_scores(real, predictions.values, predictions.probabilities)


def confusion_matrix(real: Integers, labels: Integers, classes: int) -> Integers:
    return np.bincount(real * classes + labels, minlength=classes**2).reshape(classes, classes)


def _class_scores(real: Integers, labels: Integers, probabilities: Floats) -> dict[str, float]:
    """Of two classes, the positive one is scored; of more, the mean of those in the fold."""
    classes = probabilities.shape[1]
    matrix = confusion_matrix(real, labels, classes)
    right, actual, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    present = actual > 0
    scored = present & (np.arange(classes) > 0) if classes == 2 else present
    truth = real[:, None] == np.arange(classes)
    return {
        "macro-f1": _mean(2 * right[present] / (actual + called)[present]),
        "accuracy": right.sum() / len(real),
        "precision": _mean(right[scored] / called[scored].clip(1)),
        "recall": _mean(right[scored] / actual[scored]),
        "auc": _mean([_auc(truth[:, c], probabilities[:, c]) for c in np.flatnonzero(scored)]),
        "log-loss": -np.log(probabilities[truth].clip(np.finfo(float).eps, 1)).mean(),
        "brier": ((probabilities - truth) ** 2).sum(axis=1).mean() / (2 if classes == 2 else 1),
    }


def _auc(is_class: Array, scores: Floats) -> float:
    ones, zeros = is_class.sum(), (~is_class).sum()
    return (
        (rankdata(scores)[is_class].sum() - ones * (ones + 1) / 2) / (ones * zeros)
        if zeros
        else np.nan
    )


def _number_scores(real: Floats, predicted: Floats) -> dict[str, float]:
    squared = np.mean((real - predicted) ** 2)
    logs = np.log1p(real) - np.log1p(predicted.clip(0)) if real.min() >= 0 else np.nan
    return {
        "rmse": np.sqrt(squared),
        "mae": np.abs(real - predicted).mean(),
        "r2": 1 - squared / real.var() if np.ptp(real) else np.nan,
        "rmsle": np.sqrt(np.mean(logs**2)),
    }


def _mean(values: Floats | list[float]) -> float:
    return float(np.mean(values)) if len(values) else np.nan
