"""Intervals for the gain of one model over another. docs/judgements.md has the reasons."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from parity.evaluation.metrics import Metric, Scored
from parity.evaluation.predictions import Predicted, Predictions
from parity.evaluation.unsteadiness import shared_shift, without_noise
from parity.results.check import Difference
from python_impl.arrays import Array, Floats, Integers

# Both were chosen by simulation, so that under 5% of the verdicts are wrong.
_TABLE_TO_FOLD = 3  # how much more a gain varies from table to table than from fold to fold
_MISSED_STEPS = 1.5  # times what it costs a blend to learn its weights


class Gain(NamedTuple):
    mean: float
    error: float
    freedom: int
    step: float = 0.0  # for a blend under squared error: its mean squared distance from the rival
    floor: float = 0.0  # for the error: equal predictions on a few rows must settle nothing
    missed: float = 0.0  # what such a blend may forgo by a step that chance made too short
    ceiling: float = np.inf  # what no weights could gain over the best single model

    def reach(self, tail: float, growth: Any = 1) -> Any:
        """On `growth` times the data."""
        error = np.maximum(self.error / np.sqrt(growth), self.floor / growth)
        return error * stdtrit(self.freedom, 1 - tail)

    def difference(self, rivals: int = 1) -> Difference:
        reach, picked = float(self.reach(0.025)), float(self.reach(0.05 / rivals))
        most = self.mean + self.missed
        ceiling = max(self.ceiling, self.mean + self._replace(error=0).reach(0.05 / rivals))
        adjusted = float(min(most + picked, ceiling))
        return Difference(self.mean, self._lowest(reach), most + reach, adjusted)

    def _lowest(self, reach: float) -> float:
        """A blend with less to gain would take a shorter step, and so vary less. Its gain is a
        square of the slope, so the interval is taken for the slope."""
        slope = self.mean + self.step
        if not self.step or slope <= reach:
            return self.mean - reach
        return self.mean - min(reach, (slope**2 - (slope - reach) ** 2) / (4 * self.step))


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

    @cached_property
    def unit_count(self) -> int:
        return len(np.unique(self.table.rows if self.units is None else self.units))

    @property
    def is_quadratic(self) -> bool:
        """Whether a blend's score is one parabola in its weights. In time order, each fold has its
        own."""
        return self.metric.is_squared_error and self.units is not None

    def gain(self, ours: str, theirs: str, is_blend: bool = False) -> Gain | None:
        """By how much `ours` is better, with Nadeau and Bengio's correction for shared rows."""
        gains = (self.scores[ours] - self.scores[theirs]) * (-1 if self.metric.is_loss else 1)
        gains = gains[~np.isnan(gains)]
        own, other = self.table.models[ours], self.table.models[theirs]
        by_rows = self.metric.by_row and self.units is not None
        # Repeats reuse the rows, so they add no degrees of freedom; nor do unscored folds.
        freedom = (self.unit_count if by_rows else len(gains) // (self.table.repeats[-1] + 1)) - 1
        if freedom < 1 or not len(gains):
            return None
        guess = np.nanmean(self.scores[self.guess])
        worst = max(abs(guess if self.metric.is_loss else 1 - guess), self.metric.worst_row)
        gain = Gain(float(gains.mean()), 0, int(freedom), floor=float(worst / self.unit_count))
        if not by_rows:
            variance = (1 / len(gains) + self.test_to_train) * gains.var(ddof=1)
            return gain._replace(error=float(np.sqrt(variance)))

        rate = self.rate(own, other)
        variance = rate**2 * self.variance(self.by_row(own) - self.by_row(other))
        unsteadiness = rate**2 * self._unsteadiness(own, other)
        # A blend's folds differ mostly by its weights, which `Gain` allows for.
        unsteadiness *= 1 if is_blend else _TABLE_TO_FOLD
        gain = gain._replace(error=float(np.sqrt(variance + unsteadiness)))
        if is_blend and self.is_quadratic and (step := self.mean(rate * self.distance(own, other))):
            return gain._replace(step=abs(step), missed=_MISSED_STEPS * variance / abs(4 * step))
        return gain

    def by_row(self, made: Predicted, real: Array | None = None) -> Floats:
        assert self.metric.by_row
        real = self.table.real if real is None else real
        return self.metric.by_row(Scored(real, made, self.table.weights))

    def rate(self, *near: Predicted) -> float:
        """The loss, in the metric's own units, for each unit of `by_row`: a root's slope, say."""
        rows, finish = Scored(self.table.real, near[0], self.table.weights), self.metric.finish
        middle = float(np.mean([self.mean(self.by_row(made)) for made in near]))
        step = 1e-6 * abs(middle) or 1e-300
        slope = (finish(middle + step, rows) - finish(middle, rows)) / step
        return slope if self.metric.is_loss else -slope

    def distance(self, own: Predicted, other: Predicted) -> Floats:
        """Squared, by entry. Midway between two predictions, the squared error is under their mean
        by a quarter of it."""
        shares = own.probabilities
        if shares is not None and other.probabilities is not None:
            shares = (shares + other.probabilities) / 2
        midway = Predicted((own.values + other.values) / 2, shares)
        return 2 * (self.by_row(own) + self.by_row(other) - 2 * self.by_row(midway))

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.table.weights))

    def variance(self, values: Floats) -> float:
        """Of their mean, in which each row counts with its own mean over the repeats."""
        assert self.units is not None
        shares, units = self.table.weights / self.table.weights.sum(), self.unit_count
        by_unit = np.bincount(self.units, shares * (values - shares @ values))
        repeats, folds = self.table.repeats[-1] + 1, self.table.folds[-1] + 1
        correction = (1 + folds * self.test_to_train) / repeats
        return float(correction * (by_unit**2).sum() * units / (units - 1))

    def _unsteadiness(self, own: Predicted, other: Predicted) -> float:
        """From fold to fold. Among the real targets' noise, only a gross one would show."""

        def under(real: Array) -> Floats:
            return self.by_row(own, real) - self.by_row(other, real)

        assert self.units is not None
        return shared_shift(without_noise(under, self.table, [own, other]), self.table, self.units)
