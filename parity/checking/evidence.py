"""What the reports show below the verdict, cut to a size that does not grow with the rows."""

import numpy as np
import pandas as pd

from parity.evaluation.predictions import Predictions
from parity.results.check import Cut
from parity.results.common import Points
from python_impl.arrays import Array, Floats

_CURVE_POINTS = 100
_RESIDUALS_DRAWN = 600
_CALIBRATION_BINS = 10
_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def error_correlations(table: Predictions, names: list[str]) -> dict[str, dict[str, float | None]]:
    """For classes, a row's error is the probability that went to other classes than its own."""
    real, singles = table.real, {name: table.models[name] for name in names}
    errors = {
        name: made.values - real
        if made.probabilities is None
        else 1 - made.probabilities[np.arange(len(real)), real]
        for name, made in singles.items()
    }
    pairs = pd.DataFrame(errors).corr().round(6)
    return dict(pairs.astype(object).where(pairs.notna(), None).to_dict())


def mean_shares(by_fold: list[dict[str, float]]) -> dict[str, float]:
    return dict(pd.DataFrame(by_fold).fillna(0).mean().round(6).to_dict())


def mean_importances(by_fold: list[dict[str, dict[str, float]]]) -> dict[str, dict[str, float]]:
    models = dict.fromkeys(name for fold in by_fold for name in fold)
    return {name: mean_shares([fold.get(name, {}) for fold in by_fold]) for name in models}


def by_threshold(table: Predictions, names: list[str], own: float | None) -> dict[str, list[Cut]]:
    """For two classes."""

    def cut(name: str, threshold: float) -> Cut:
        called = np.asarray(table.models[name].probabilities)[:, 1] > threshold
        found, alarms = table.weights @ (called * table.real), table.weights @ called
        recall = found / (table.weights @ table.real or 1)
        return Cut(threshold, float(found / alarms) if alarms else None, float(recall))

    thresholds = sorted({*_THRESHOLDS, own or 0.5})
    return {name: [cut(name, threshold) for threshold in thresholds] for name in names}


def curves(table: Predictions, names: list[str]) -> dict[str, dict[str, Points]]:
    drawn: dict[str, dict[str, Points]] = {}
    for name in names:
        real, made = table.real, table.models[name]
        if made.probabilities is None:
            sample = slice(None, None, 1 + len(real) // _RESIDUALS_DRAWN)
            kinds = {"residuals": _points(made.values[sample], (real - made.values)[sample])}
        else:
            # With more than two classes, every pair of a row and a class counts as a case.
            scored = slice(1, None) if made.probabilities.shape[1] == 2 else slice(None)
            truth = (real[:, None] == np.arange(made.probabilities.shape[1]))[:, scored].ravel()
            scores = made.probabilities[:, scored].ravel()
            weights = table.weights.repeat(len(scores) // len(real))
            kinds = {
                "precision-recall": _precision_recall(truth, scores, weights),
                "calibration": _calibration(truth, scores, weights),
            }
        for kind, points in kinds.items():
            drawn.setdefault(kind, {})[name] = points
    return drawn


def _precision_recall(truth: Array, scores: Floats, weights: Floats) -> Points:
    order = np.argsort(-scores, kind="stable")
    cuts = np.flatnonzero(np.diff(scores[order], append=-1))
    found, called = ((weights * own)[order].cumsum()[cuts] for own in (truth, 1))
    steps = np.unique(np.searchsorted(found, np.linspace(0, found[-1], _CURVE_POINTS)))
    return _points(found[steps] / (found[-1] or 1), found[steps] / called[steps])


def _calibration(truth: Array, scores: Floats, weights: Floats) -> Points:
    bins = (scores * _CALIBRATION_BINS).astype(int).clip(0, _CALIBRATION_BINS - 1)
    sizes = np.bincount(bins, weights)
    claimed, seen = (
        np.bincount(bins, w * weights)[sizes > 0] / sizes[sizes > 0] for w in (scores, truth)
    )
    return _points(claimed, seen)


def _points(xs: Floats, ys: Floats) -> Points:
    return [(float(f"{x:.5g}"), float(f"{y:.5g}")) for x, y in zip(xs, ys, strict=True)]
