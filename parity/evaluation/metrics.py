"""Every metric, with all that is known of it. scikit-learn's would take longer than the fits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parity.evaluation.predictions import Predicted
from parity.wording import percent, significant
from python_impl.arrays import Array, Floats, Integers


class Scored(NamedTuple):
    real: Array
    made: Predicted
    weights: Floats

    @property
    def shares(self) -> Floats:
        assert self.made.probabilities is not None
        return self.made.probabilities

    @property
    def truth(self) -> Array:
        return np.asarray(self.real[:, None] == np.arange(self.shares.shape[1]))

    def mean(self, values: Array) -> float:
        return float(values @ self.weights / self.weights.sum())


@dataclass(frozen=True)
class Metric:
    """A mean over rows has `by_row`, and `finish` if more is done to it. Any other has `whole`."""

    title: str
    by_row: Callable[[Scored], Array] | None = None
    finish: Callable[[float, Scored], float] = lambda mean, _: mean
    whole: Callable[[Scored], float] | None = None
    for_classes: bool = True
    is_loss: bool = False
    in_points: bool = False
    needs_probabilities: bool = False
    is_squared_error: bool = False  # which a blend's weights minimise
    worst_row: float = 0  # a loss so large and so rare that a small table may show none
    one_row: Callable[[Scored], float] = lambda _: 0  # how far a ratio of few rows moves with one
    is_ranking: bool = False  # which rows that different fits have scored would spoil

    @np.errstate(invalid="ignore", divide="ignore")
    def score(self, real: Array, made: Predicted, weights: Floats | None = None) -> float:
        """NaN where these rows leave it undefined."""
        rows = Scored(real, made, np.ones(len(real)) if weights is None else weights)
        if self.by_row:
            return float(self.finish(rows.mean(self.by_row(rows)), rows))
        assert self.whole
        return self.whole(rows)

    def text(self, value: float | None) -> str:
        return percent(value) if self.in_points else significant(value)

    def gain_text(self, gain: float, sign: bool = True, unit: bool = False) -> str:
        if not self.in_points:
            return significant(gain, 2, sign)
        decimals = 1 if abs(gain) >= 0.001 or not gain else 2
        return f"{100 * gain:{'+' if sign else ''}.{decimals}f}" + (" points" if unit else "")


def confusion_matrix(
    real: Integers, labels: Array, classes: int, weights: Floats | None = None
) -> Array:
    """Real classes down and predicted ones across, without the rows that got no label."""
    known = ~np.isnan(labels)
    cells = (real * classes + labels)[known].astype(np.int64)
    counts = np.bincount(cells, None if weights is None else weights[known], classes**2)
    return counts.reshape(classes, classes)


def _tallies(rows: Scored) -> tuple[Floats, Floats, Floats]:
    """By class: the rows that are right, that have it, and that are given it."""
    matrix = confusion_matrix(rows.real, rows.made.values, rows.shares.shape[1], rows.weights)
    return matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)


def _class_mean(scores: Floats, actual: Floats) -> float:
    """Of two classes, the positive one is scored; of more, the mean of those that occur."""
    first = int(len(actual) == 2)
    scored = scores[first:][actual[first:] > 0]
    return float(scored.mean()) if len(scored) else np.nan


def _macro_f1(rows: Scored) -> float:
    right, actual, called = _tallies(rows)
    return float((2 * right / (actual + called))[actual > 0].mean()) if actual.any() else np.nan


def _precision(rows: Scored) -> float:
    right, actual, called = _tallies(rows)
    return _class_mean(np.nan_to_num(right / called), actual)


def _recall(rows: Scored) -> float:
    right, actual, _ = _tallies(rows)
    return _class_mean(right / actual, actual)


def _one_row_among(actual_share: float, both_of_two: bool = False) -> Callable[[Scored], float]:
    """For a ratio whose denominator takes this share from a class's rows, and the rest from those
    that are given the class. Uneven weights count as fewer rows, by Kish's formula."""

    def one_row(rows: Scored) -> float:
        weights = rows.weights / rows.weights.max()
        sums, squares = (np.array(_tallies(rows._replace(weights=weights**p))) for p in (1, 2))
        _, actual, called = sums**2 / np.where(squares > 0, squares, 1)
        counts = actual_share * actual + (1 - actual_share) * called
        scored = counts[1:] if len(counts) == 2 and not both_of_two else counts[actual > 0]
        return float(1 / (len(scored) * (1 + scored.min())))

    return one_row


def _by_ranking(of_steps: Callable[[Array, Array], float]) -> Callable[[Scored], float]:
    """`of_steps` gets the weight of the class, and of the others, at each score from the top."""

    def whole(rows: Scored) -> float:
        truth, scores = rows.truth, np.zeros(rows.shares.shape[1])
        for at in range(len(scores) == 2, len(scores)):
            step = np.unique(-rows.shares[:, at], return_inverse=True)[1]
            found, wrong = (
                np.bincount(step, rows.weights * own) for own in (truth[:, at], ~truth[:, at])
            )
            scores[at] = of_steps(found, wrong)
        return _class_mean(scores, rows.weights @ truth)

    return whole


def _auc(found: Floats, wrong: Floats) -> float:
    return float(wrong @ (found.cumsum() - found / 2) / (found.sum() * wrong.sum()))


def _average_precision(found: Floats, wrong: Floats) -> float:
    return float(found @ np.nan_to_num(found.cumsum() / (found + wrong).cumsum()) / found.sum())


def _log_losses(rows: Scored) -> Array:
    return np.asarray(-np.log(rows.shares[rows.truth].clip(np.finfo(float).eps, 1)))


def _brier_scores(rows: Scored) -> Array:
    return np.asarray(
        ((rows.shares - rows.truth) ** 2).sum(axis=1) / (1 + (rows.shares.shape[1] == 2))
    )


def _squared_errors(rows: Scored) -> Array:
    return np.asarray((rows.real - rows.made.values) ** 2)


def _squared_log_errors(rows: Scored) -> Array:
    logs = np.log1p(np.where(rows.real < 0, np.nan, rows.real))
    return np.asarray((logs - np.log1p(rows.made.values.clip(0))) ** 2)


def _root(mean: float, _: Scored) -> float:
    return float(np.sqrt(mean))


def _explained(mean: float, rows: Scored) -> float:
    spread = rows.mean((rows.real - rows.mean(rows.real)) ** 2)
    return 1 - mean / spread if np.ptp(rows.real) and spread else np.nan


METRICS = {
    "brier": Metric(
        "Brier score", _brier_scores, is_loss=True, needs_probabilities=True, is_squared_error=True
    ),
    "macro-f1": Metric(
        "macro-F1", whole=_macro_f1, one_row=_one_row_among(0.5, both_of_two=True), in_points=True
    ),
    "accuracy": Metric(
        "accuracy", lambda rows: 1.0 * (rows.real == rows.made.values), in_points=True
    ),
    "precision": Metric("precision", whole=_precision, one_row=_one_row_among(0), in_points=True),
    "recall": Metric("recall", whole=_recall, one_row=_one_row_among(1), in_points=True),
    "auc": Metric(
        "AUC",
        whole=_by_ranking(_auc),
        one_row=_one_row_among(1, both_of_two=True),
        is_ranking=True,
        in_points=True,
    ),
    "average-precision": Metric(
        "average precision",
        whole=_by_ranking(_average_precision),
        one_row=_one_row_among(1),
        is_ranking=True,
        in_points=True,
    ),
    "log-loss": Metric("log loss", _log_losses, is_loss=True, needs_probabilities=True),
    "rmse": Metric(
        "RMSE", _squared_errors, _root, for_classes=False, is_loss=True, is_squared_error=True
    ),
    "mae": Metric(
        "MAE", lambda rows: abs(rows.real - rows.made.values), for_classes=False, is_loss=True
    ),
    "r2": Metric("R²", _squared_errors, _explained, for_classes=False, is_squared_error=True),
    "rmsle": Metric("RMSLE", _squared_log_errors, _root, for_classes=False, is_loss=True),
}
# These two need more than the rows, and get it from the functions below.
SKILL, COST = "brier-skill", "cost"
METRICS[SKILL] = Metric(
    "Brier skill", in_points=True, needs_probabilities=True, is_squared_error=True
)
METRICS[COST] = Metric("mean cost", is_loss=True, needs_probabilities=True)


def metrics_for(classes: bool) -> dict[str, Metric]:
    return {
        name: metric
        for name, metric in METRICS.items()
        if metric.for_classes == classes and name not in (SKILL, COST)
    }


def brier_skill(of_constant_guess: float) -> Metric:
    """The share of the constant guess's Brier score that a model removes."""
    return replace(METRICS[SKILL], by_row=lambda rows: 1 - _brier_scores(rows) / of_constant_guess)


def mean_cost(ratio: float) -> Metric:
    """In false alarms a row, where a missed positive costs `ratio` of them."""

    def costs(rows: Scored) -> Array:
        return np.where(rows.real == rows.made.values, 0, np.where(rows.real == 1, ratio, 1.0))

    return replace(METRICS[COST], by_row=costs, worst_row=max(ratio, 1))
