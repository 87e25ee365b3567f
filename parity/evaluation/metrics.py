"""Every metric, with all that is known of it. scikit-learn's would take longer than the fits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from parity.evaluation.predictions import Predicted
from parity.wording import percent, significant
from python_impl.arrays import Array, Floats, Integers


@dataclass(frozen=True)
class Metric:
    title: str
    score: Callable[[Array, Predicted], float]  # NaN where these rows leave it undefined
    for_classes: bool = True
    is_loss: bool = False
    in_points: bool = False
    needs_probabilities: bool = False

    def text(self, value: float | None) -> str:
        return percent(value) if self.in_points else significant(value)

    def gain_text(self, gain: float, sign: bool = True, unit: bool = False) -> str:
        if not self.in_points:
            return significant(gain, 2, sign)
        decimals = 1 if abs(gain) >= 0.001 or not gain else 2
        return f"{100 * gain:{'+' if sign else ''}.{decimals}f}" + (" points" if unit else "")


def confusion_matrix(real: Integers, labels: Array, classes: int) -> Integers:
    """Real classes down and predicted ones across, without the rows that got no label."""
    cells = (real * classes + labels)[~np.isnan(labels)].astype(np.int64)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def _shares(made: Predicted) -> Floats:
    assert made.probabilities is not None
    return made.probabilities


def _truth(real: Integers, made: Predicted) -> Array:
    return np.asarray(real[:, None] == np.arange(_shares(made).shape[1]))


def _tallies(real: Integers, made: Predicted) -> tuple[Integers, Integers, Integers]:
    """By class: the rows that are right, that have it, and that are given it."""
    matrix = confusion_matrix(real, made.values, _shares(made).shape[1])
    return matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)


def _class_mean(scores: Floats, actual: Integers) -> float:
    """Of two classes, the positive one is scored; of more, the mean of those that occur."""
    first = int(len(actual) == 2)
    scored = scores[first:][actual[first:] > 0]
    return float(scored.mean()) if len(scored) else np.nan


def _macro_f1(real: Integers, made: Predicted) -> float:
    right, actual, called = _tallies(real, made)
    return float((2 * right / (actual + called).clip(1))[actual > 0].mean())


def _accuracy(real: Integers, made: Predicted) -> float:
    return float((real == made.values).mean())


def _precision(real: Integers, made: Predicted) -> float:
    right, actual, called = _tallies(real, made)
    return _class_mean(right / called.clip(1), actual)


def _recall(real: Integers, made: Predicted) -> float:
    right, actual, _ = _tallies(real, made)
    return _class_mean(right / actual.clip(1), actual)


def _auc(real: Integers, made: Predicted) -> float:
    def of_class(is_class: Array, scores: Floats) -> float:
        ones, others = scores[is_class], np.sort(scores[~is_class])
        beaten = np.searchsorted(others, ones, "left") + np.searchsorted(others, ones, "right")
        return beaten.mean() / 2 / len(others) if len(ones) and len(others) else np.nan

    truth = _truth(real, made)
    return _class_mean(np.array([*map(of_class, truth.T, _shares(made).T)]), truth.sum(axis=0))


def _log_loss(real: Integers, made: Predicted) -> float:
    return float(-np.log(_shares(made)[_truth(real, made)].clip(np.finfo(float).eps, 1)).mean())


def _brier(real: Integers, made: Predicted) -> float:
    squares = (_shares(made) - _truth(real, made)) ** 2
    return float(squares.sum(axis=1).mean() / (2 if squares.shape[1] == 2 else 1))


def _rmse(real: Floats, made: Predicted) -> float:
    return float(np.sqrt(np.mean((real - made.values) ** 2)))


def _mae(real: Floats, made: Predicted) -> float:
    return float(np.abs(real - made.values).mean())


def _r2(real: Floats, made: Predicted) -> float:
    return float(1 - _rmse(real, made) ** 2 / real.var()) if np.ptp(real) else np.nan


def _rmsle(real: Floats, made: Predicted) -> float:
    if real.min() < 0:
        return np.nan
    return _rmse(np.log1p(real), Predicted(np.log1p(made.values.clip(0))))


METRICS = {
    "macro-f1": Metric("macro-F1", _macro_f1, in_points=True),
    "accuracy": Metric("accuracy", _accuracy, in_points=True),
    "precision": Metric("precision", _precision, in_points=True),
    "recall": Metric("recall", _recall, in_points=True),
    "auc": Metric("AUC", _auc, in_points=True),
    "log-loss": Metric("log loss", _log_loss, is_loss=True, needs_probabilities=True),
    "brier": Metric("Brier score", _brier, is_loss=True, needs_probabilities=True),
    "rmse": Metric("RMSE", _rmse, for_classes=False, is_loss=True),
    "mae": Metric("MAE", _mae, for_classes=False, is_loss=True),
    "r2": Metric("R²", _r2, for_classes=False),
    "rmsle": Metric("RMSLE", _rmsle, for_classes=False, is_loss=True),
}


def metrics_for(classes: bool) -> dict[str, Metric]:
    return {name: metric for name, metric in METRICS.items() if metric.for_classes == classes}
