"""The most that any blend could gain. Models that predict alike leave it little."""

from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import stdtrit

from parity.evaluation.intervals import Pairing
from python_impl.arrays import Floats


def blend_ceiling(paired: Pairing, singles: list[str]) -> float:
    """An upper bound over the best of the `singles`, which is given first.

    Under weights w, a blend's squared error is the weighted mean of the models', less w·D·w/2 for
    their squared distances D. So distances are taken at their most, and lags at their least.
    """
    if not paired.is_quadratic or len(singles) < 2:
        return np.inf
    models = [paired.table.models[name] for name in singles]
    rate = paired.rate(models[0])
    errors = stdtrit(paired.unit_count - 1, 1 - 0.05 / (len(models) - 1))

    def at_most(values: Floats) -> float:
        return float(paired.mean(rate * values) + errors * np.sqrt(paired.variance(rate * values)))

    lags = [max(0, -at_most(paired.by_row(models[0]) - paired.by_row(own))) for own in models]
    distances = np.zeros((len(models), len(models)))
    for i, j in combinations(range(len(models)), 2):
        distances[i, j] = distances[j, i] = at_most(paired.distance(models[i], models[j]))
    return _peak(distances, np.array(lags))


def _peak(distances: Floats, lags: Floats) -> float:
    """Of w·D·w/2 - w·lags, over weights that are at least 0 and sum to 1."""
    unit = distances[0].clip(0).mean()
    if not unit > 0:
        return 0.0 if unit == 0 else np.inf
    found = minimize(
        lambda w: (w @ lags - w @ distances @ w / 2) / unit,
        np.full(len(lags), 1 / len(lags)),
        bounds=[(0, 1)] * len(lags),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    return float(-found.fun * unit) if found.success else np.inf
