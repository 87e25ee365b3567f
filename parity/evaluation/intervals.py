"""How uncertain the gain of one model over another is. docs/judgements.md has the reasons."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from parity.evaluation.gain import Gain
from parity.evaluation.metrics import Metric, Scored
from parity.evaluation.predictions import Predicted, Predictions
from parity.evaluation.unsteadiness import shared_shift, without_noise
from python_impl.arrays import Array, Floats, Integers

# Both were chosen by simulation, so that under 5% of the verdicts are wrong.
_TABLE_TO_FOLD = 3  # how much more a gain varies from table to table than from fold to fold
_MISSED_STEPS = 1.5  # times what it costs a blend to learn its weights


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
        return self._scores_on(self.table.by_fold())

    @cached_property
    def pooled(self) -> dict[str, float]:
        """Over all the rows of a repeat. A ratio or a root is biased on the few rows of a fold."""
        parts = self.scores if self.metric.is_ranking else self._repeat_scores
        return {name: float(pd.Series(own).mean()) for name, own in parts.items()}

    @cached_property
    def _repeat_scores(self) -> dict[str, Floats]:
        return self._scores_on(self.table.by_repeat())

    @cached_property
    def _fold_shares(self) -> dict[str, Floats]:
        """What each fold adds to the pooled score, by the jackknife, as if it were its own."""
        if self.metric.is_ranking:
            return self.scores
        repeats, whole = list(self.table.by_repeat()), self._repeat_scores
        without = self._scores_on(
            own.take(own.folds != fold) for own in repeats for fold in np.unique(own.folds)
        )
        folds = (self.table.folds[-1] + 1) // len(repeats)
        return {n: folds * whole[n].repeat(folds) - (folds - 1) * without[n] for n in whole}

    def _scores_on(self, parts: Iterable[Predictions]) -> dict[str, Floats]:
        scores = [
            [self.metric.score(part.real, made, part.weights) for made in part.models.values()]
            for part in parts
        ]
        return dict(zip(self.table.models, np.transpose(scores), strict=True))

    @cached_property
    def unit_count(self) -> float:
        """Kish's: uneven weights or groups count as fewer even ones."""
        units = self.table.rows if self.units is None else self.units
        totals = np.bincount(units, self.table.weights)
        return max(2, 1 / float(((totals / totals.sum()) ** 2).sum()))

    @property
    def is_quadratic(self) -> bool:
        """Whether a blend's score is one parabola in its weights. In time order, each fold has its
        own."""
        return self.metric.is_squared_error and self.units is not None

    def gain(self, ours: str, theirs: str, is_blend: bool = False) -> Gain | None:
        """By how much `ours` is better, with Nadeau and Bengio's correction for shared rows."""
        mean = (self.pooled[ours] - self.pooled[theirs]) * (-1 if self.metric.is_loss else 1)
        own, other = self.table.models[ours], self.table.models[theirs]
        if np.isnan(mean):
            return None
        gain = Gain(mean, 0, self.unit_count - 1, floor=self._floor(ours, theirs))
        if not self.metric.by_row or self.units is None:
            gains = self._fold_shares[ours] - self._fold_shares[theirs]
            gains = gains[~np.isnan(gains)]
            # Repeats reuse the rows, so they add no degrees of freedom; nor do unscored folds.
            if (freedom := len(gains) // (self.table.repeats[-1] + 1) - 1) < 1:
                return None
            variance = (1 / len(gains) + self.test_to_train) * gains.var(ddof=1)
            return gain._replace(error=float(np.sqrt(variance)), freedom=int(freedom))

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

    def _floor(self, *names: str) -> float:
        first, guess = next(self.table.by_repeat()), self.pooled[self.guess]
        worst = max(abs(guess if self.metric.is_loss else 1 - guess), self.metric.worst_row)
        scored = [
            Scored(first.real, first.models[n], first.weights) for n in {*names} - {self.guess}
        ]
        return max([worst / self.unit_count, *map(self.metric.one_row, scored)])

    def _unsteadiness(self, own: Predicted, other: Predicted) -> float:
        """From fold to fold. Among the real targets' noise, only a gross one would show."""

        def under(real: Array) -> Floats:
            return self.by_row(own, real) - self.by_row(other, real)

        assert self.units is not None
        return shared_shift(without_noise(under, self.table, [own, other]), self.table, self.units)
