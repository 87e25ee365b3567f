"""Intervals for the gain of one model over another. docs/judgements.md has the reasons."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from parity.evaluation.metrics import Metric, Scored
from parity.evaluation.predictions import Predictions
from parity.results.check import Difference
from python_impl.arrays import Floats, Integers


class Gain(NamedTuple):
    mean: float
    error: float
    freedom: int

    def reach(self, tail: float) -> float:
        return float(self.error * stdtrit(self.freedom, 1 - tail))

    def difference(self, rivals: int = 1) -> Difference:
        reach, picked = self.reach(0.025), self.reach(0.05 / rivals)
        return Difference(self.mean, self.mean - reach, self.mean + reach, self.mean + picked)


@dataclass(frozen=True)
class Pairing:
    """The models' predictions on shared folds, under one metric."""

    table: Predictions
    metric: Metric
    guess: str  # the constant guess's name
    test_to_train: float
    units: Integers | None  # by entry: its row or group; None where only folds are independent

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """By model and fold."""
        folds = list(self.table.by_fold())
        return {
            name: np.array([self.metric.score(f.real, f.models[name], f.weights) for f in folds])
            for name in self.table.models
        }

    def gain(self, ours: str, theirs: str) -> Gain | None:
        """By how much `ours` is better, with Nadeau and Bengio's correction for shared rows."""
        gains = (self.scores[ours] - self.scores[theirs]) * (-1 if self.metric.is_loss else 1)
        repeats, per_repeat = self.table.repeats[-1] + 1, len(gains) // (self.table.repeats[-1] + 1)
        gains = gains[~np.isnan(gains)]
        units = len(np.unique(self.table.rows if self.units is None else self.units))
        if self.metric.by_row and self.units is not None:
            freedom, variance = units - 1, per_repeat * self._variance_of_the_mean(ours, theirs)
            if (spare := len(gains) - repeats) > 0:
                # Folds that differ by more than their rows explain show models that hang on the
                # training rows. Another table would move those far more than another fold does.
                excess = gains.var(ddof=1) - variance * (1 + np.sqrt(2 / spare))
                variance += max(0, excess) * (per_repeat - 1)  # as in the jackknife
        else:
            # Repeats reuse the rows, so they add no degrees of freedom; nor do unscored folds.
            freedom, variance = (
                len(gains) // repeats - 1,
                gains.var(ddof=1) if len(gains) > 1 else 0,
            )
        if freedom < 1 or not len(gains):
            return None
        error = np.sqrt((1 / len(gains) + self.test_to_train) * variance)
        # Equal predictions on a few rows must not give an interval of width 0.
        guess = np.nanmean(self.scores[self.guess])
        floor = abs(guess if self.metric.is_loss else 1 - guess) / units
        return Gain(float(gains.mean()), float(max(error, floor)), int(freedom))

    def _variance_of_the_mean(self, ours: str, theirs: str) -> float:
        """Within one repeat, from the rows, in the metric's own units."""
        table, metric = self.table, self.metric
        assert metric.by_row
        assert self.units is not None
        sides = [Scored(table.real, table.models[name], table.weights) for name in (ours, theirs)]
        own, other = map(metric.by_row, sides)
        # A root, say, scales small differences by its slope.
        middle = sides[0].mean(own + other) / 2
        step = 1e-6 * abs(middle) or 1e-300
        slope = (metric.finish(middle + step, sides[0]) - metric.finish(middle, sides[0])) / step
        variances = []
        for repeat in np.unique(table.repeats):
            at = table.repeats == repeat
            apart, shares = (own - other)[at], table.weights[at] / table.weights[at].sum()
            unit = np.unique(self.units[at], return_inverse=True)[1]
            by_unit = np.bincount(unit, shares * (apart - shares @ apart))
            variances.append((by_unit**2).sum() * len(by_unit) / max(1, len(by_unit) - 1))
        return float(slope**2 * np.mean(variances))
