"""Intervals for the gain of one model over another. docs/judgements.md has the reasons."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from parity.evaluation.metrics import Metric, Scored
from parity.evaluation.predictions import Predicted, Predictions
from parity.results.check import Difference
from python_impl.arrays import Floats, Integers

_DEVIATIONS = 3  # by which steady models' folds may differ by chance


class Gain(NamedTuple):
    mean: float
    error: float
    freedom: int
    step: float = 0.0  # for a blend under squared error: its mean squared distance from the rival
    floor: float = 0.0  # for the error: equal predictions on a few rows must settle nothing

    def reach(self, tail: float, growth: Any = 1) -> Any:
        """On `growth` times the data."""
        error = np.maximum(self.error / np.sqrt(growth), self.floor / growth)
        return error * stdtrit(self.freedom, 1 - tail)

    def difference(self, rivals: int = 1) -> Difference:
        reach, picked = float(self.reach(0.025)), float(self.reach(0.05 / rivals))
        return Difference(self.mean, self._lowest(reach), self.mean + reach, self.mean + picked)

    def _lowest(self, reach: float) -> float:
        """A blend with less to gain would take a shorter step, and so vary less. Its gain is a
        square of the slope, so the interval is taken for the slope."""
        slope = self.mean + self.step
        if not self.step or slope <= reach:
            return self.mean - reach
        lost = (slope**2 - (slope - reach) ** 2 + max(self.error, self.floor) ** 2) / (
            4 * self.step
        )
        return self.mean - min(reach, lost)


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

    def gain(self, ours: str, theirs: str, is_blend: bool = False) -> Gain | None:
        """By how much `ours` is better, with Nadeau and Bengio's correction for shared rows."""
        gains = (self.scores[ours] - self.scores[theirs]) * (-1 if self.metric.is_loss else 1)
        repeats, per_repeat = self.table.repeats[-1] + 1, len(gains) // (self.table.repeats[-1] + 1)
        gains = gains[~np.isnan(gains)]
        units = len(np.unique(self.table.rows if self.units is None else self.units))
        own, other = self.table.models[ours], self.table.models[theirs]
        if self.metric.by_row and self.units is not None:
            apart = self._differences(own, other)
            freedom = units - 1
            variance = per_repeat * self._variance_from_rows(apart)
            # Another table would move the models at least as far as another fold does.
            unsteadiness = self._variance_from_fits(apart, variance)
        else:
            # Repeats reuse the rows, so they add no degrees of freedom; nor do unscored folds.
            freedom = len(gains) // repeats - 1
            variance, unsteadiness = gains.var(ddof=1) if len(gains) > 1 else 0, 0
        if freedom < 1 or not len(gains):
            return None
        error = np.sqrt((1 / len(gains) + self.test_to_train) * variance + unsteadiness)
        guess = np.nanmean(self.scores[self.guess])
        floor = max(abs(guess if self.metric.is_loss else 1 - guess), self.metric.worst_row) / units
        step = self._distance(own, other) if is_blend and self.metric.is_squared_error else 0.0
        return Gain(float(gains.mean()), float(error), int(freedom), step, float(floor))

    def _differences(self, own: Predicted, other: Predicted) -> Floats:
        """By entry, in the metric's own units."""
        table, metric = self.table, self.metric
        assert metric.by_row
        sides = [Scored(table.real, made, table.weights) for made in (own, other)]
        ours, theirs = map(metric.by_row, sides)
        # A root, say, scales small differences by its slope.
        middle = sides[0].mean(ours + theirs) / 2
        step = 1e-6 * abs(middle) or 1e-300
        slope = (metric.finish(middle + step, sides[0]) - metric.finish(middle, sides[0])) / step
        return np.asarray(slope * (ours - theirs))

    def _distance(self, own: Predicted, other: Predicted) -> float:
        """Midway between two predictions, the squared error is under their mean by a quarter of
        their squared distance."""
        shares = own.probabilities
        if shares is not None and other.probabilities is not None:
            shares = (shares + other.probabilities) / 2
        midway = Predicted((own.values + other.values) / 2, shares)
        dips = self._differences(own, midway) + self._differences(other, midway)
        return abs(2 * float(np.average(dips, weights=self.table.weights)))

    def _variance_from_rows(self, apart: Floats) -> float:
        """Of the mean, in which each row counts with its own mean over the repeats."""
        assert self.units is not None
        shares = self.table.weights / self.table.weights.sum()
        unit = np.unique(self.units, return_inverse=True)[1]
        by_unit = np.bincount(unit, shares * (apart - shares @ apart))
        return float((by_unit**2).sum() * len(by_unit) / max(1, len(by_unit) - 1))

    def _variance_from_fits(self, apart: Floats, from_rows: float) -> float:
        """How far the true gain varies from one fold's models to another's.

        It shows as a shift that all the units of a fold share. Repeats take out what is each row's
        own, which would drown it.
        """
        assert self.units is not None
        table, repeats, folds = self.table, self.table.repeats[-1] + 1, self.table.folds[-1] + 1
        usual = np.average(apart, weights=table.weights, keepdims=True)
        if repeats > 1:
            usual = np.bincount(table.rows, apart)[table.rows] / np.bincount(table.rows)[table.rows]
        shares = table.weights / np.bincount(table.folds, table.weights)[table.folds]
        shifts = shares * (apart - usual)
        together, alone = (
            (np.bincount(parts, shifts) ** 2).sum() / folds * (repeats / max(1, repeats - 1)) ** 2
            for parts in (table.folds, self.units * repeats + table.repeats)
        )
        # The steadier each row's own difference is, the likelier an excess is mere chance.
        in_one_repeat = from_rows + alone * (1 - 1 / repeats) ** 2
        steadiness = 1 - alone / in_one_repeat if in_one_repeat else 1
        chance = alone * (1 + _DEVIATIONS * steadiness * np.sqrt(2 / max(1, folds - repeats)))
        return float(max(0, together - max(0, chance)))
