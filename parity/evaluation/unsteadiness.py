"""How far a gain hangs on the training rows, which the spread of the test rows cannot show."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from parity.evaluation.predictions import Predicted, Predictions
from python_impl.arrays import Array, Floats, Integers

_DEVIATIONS = 2  # by which steady models' folds may differ by chance


def without_noise(
    score: Callable[[Array], Floats], table: Predictions, models: list[Predicted]
) -> Floats:
    """What `score` gives each entry if its target is what the models, recalibrated, expect."""
    if models[0].probabilities is None:
        return score(_expected(table, table.real, [made.values for made in models]))
    shares = [np.asarray(made.probabilities) for made in models]
    chances = _expected(table, np.eye(shares[0].shape[1])[table.real], shares)
    by_class = (own * score(np.full(len(own), at)) for at, own in enumerate(chances.T))
    return np.asarray(sum(by_class))


def _expected(table: Predictions, truth: Array, outputs: list[Floats]) -> Floats:
    """The least-squares fit of the truth on each model's mean output over the repeats."""
    usual = truth.mean(axis=0)
    leads = [_over_repeats(table, own - own.mean(axis=0)).ravel() for own in outputs]
    design = np.column_stack(leads)
    fit = design @ np.linalg.lstsq(design, (truth - usual).ravel(), rcond=None)[0]
    return np.asarray((usual + fit.reshape(truth.shape)).clip(truth.min(), truth.max()))


def shared_shift(apart: Floats, table: Predictions, units: Integers) -> float:
    """The variance of a shift that all the units of a fold share, beyond what chance explains."""
    repeats, folds = table.repeats[-1] + 1, table.folds[-1] + 1
    # Repeats take out what is each row's own, which would drown the shift.
    usual = _over_repeats(table, apart) if repeats > 1 else np.average(apart, weights=table.weights)
    shifts = table.weights / np.bincount(table.folds, table.weights)[table.folds] * (apart - usual)
    together, alone = (
        (np.bincount(parts, shifts) ** 2).sum() / folds * (repeats / max(1, repeats - 1)) ** 2
        for parts in (table.folds, units * repeats + table.repeats)
    )
    chance = alone * (1 + _DEVIATIONS * np.sqrt(2 / max(1, folds - repeats)))
    return float(max(0, together - chance))


def _over_repeats(table: Predictions, values: Floats) -> Floats:
    """For each entry, the mean of its row's."""
    means = pd.DataFrame(values).groupby(table.rows).transform("mean")
    return np.asarray(means).reshape(values.shape)
