"""Intervals for paired differences."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from parity.evaluation.metrics import METRICS
from parity.results.check import Difference
from python_impl.arrays import Floats


@dataclass(frozen=True)
class Design:
    """What the intervals need to know about the folds."""

    folds: int  # in one repeat
    test_to_train: float

    def gain(self, metric: str, ours: Floats, theirs: Floats, rivals: int = 1) -> Difference | None:
        """By how much `ours` is better, with Nadeau and Bengio's correction for shared rows."""
        gains = theirs - ours if METRICS[metric].is_loss else ours - theirs
        repeats = len(gains) // self.folds
        gains = gains[~np.isnan(gains)]
        # Repeats reuse the rows, so they add no degrees of freedom; nor do unscored folds.
        freedom = len(gains) // repeats - 1
        if freedom < 1:
            return None
        mean = gains.mean()
        error = np.sqrt((1 / len(gains) + self.test_to_train) * gains.var(ddof=1))
        reach, adjusted_reach = error * stdtrit(freedom, [0.975, 1 - 0.025 / rivals])
        return Difference(*map(float, [mean, mean - reach, mean + reach, mean + adjusted_reach]))
