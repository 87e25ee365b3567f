"""What the reports show below the verdict, cut to a size that does not grow with the rows."""

import numpy as np
import pandas as pd

from parity.evaluation.predictions import Predictions
from parity.results.common import Points
from python_impl.arrays import Array, Floats

_CURVE_POINTS = 100
_RESIDUALS_DRAWN = 600
_CALIBRATION_BINS = 10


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


def mean_importances(by_fold: list[dict[str, dict[str, float]]]) -> dict[str, dict[str, float]]:
    models = dict.fromkeys(name for fold in by_fold for name in fold)
    return {
        name: pd.DataFrame([fold.get(name, {}) for fold in by_fold])
        .fillna(0)
        .mean()
        .round(6)
        .to_dict()
        for name in models
    }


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
            kinds = {
                "precision-recall": _precision_recall(truth, scores),
                "calibration": _calibration(truth, scores),
            }
        for kind, points in kinds.items():
            drawn.setdefault(kind, {})[name] = points
    return drawn


def _precision_recall(truth: Array, scores: Floats) -> Points:
    order = np.argsort(-scores, kind="stable")
    cuts = np.flatnonzero(np.diff(scores[order], append=-1))
    found = truth[order].cumsum()[cuts]
    steps = np.unique(np.searchsorted(found, np.linspace(0, found[-1], _CURVE_POINTS)))
    return _points(found[steps] / max(found[-1], 1), found[steps] / (cuts[steps] + 1))


def _calibration(truth: Array, scores: Floats) -> Points:
    bins = (scores * _CALIBRATION_BINS).astype(int).clip(0, _CALIBRATION_BINS - 1)
    sizes = np.bincount(bins)
    claimed, seen = (np.bincount(bins, w)[sizes > 0] / sizes[sizes > 0] for w in (scores, truth))
    return _points(claimed, seen)


def _points(xs: Floats, ys: Floats) -> Points:
    return [(float(f"{x:.5g}"), float(f"{y:.5g}")) for x, y in zip(xs, ys, strict=True)]
