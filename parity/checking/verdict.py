"""The rule that turns paired fold scores into a verdict. See docs/judgements.md."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from parity.options import LOSSES
from parity.report.results import Difference, Verdict
from python_impl.arrays import Floats


@dataclass(frozen=True)
class Design:
    """What the intervals need to know about the folds."""

    folds: int  # in one repeat
    test_to_train: float

    def gain(self, metric: str, ours: Floats, theirs: Floats, rivals: int = 1) -> Difference | None:
        """By how much `ours` is better, with Nadeau and Bengio's correction for shared rows."""
        gains = theirs - ours if metric in LOSSES else ours - theirs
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


def default_margin(metric: str, best_single: float) -> float:
    return 0.01 * best_single if metric in LOSSES else 0.01


def decide(differences: dict[str, Difference], margin: float) -> tuple[Verdict, str]:
    """The verdict, and the single model that it rests on."""
    best = min(differences, key=lambda name: differences[name].mean)
    if all(difference.low > 0 for difference in differences.values()):
        return "helps", best
    limits: list[tuple[Verdict, float]] = [("hurts", 0), ("no-gain", margin)]
    for verdict, limit in limits:
        if below := [name for name in differences if differences[name].adjusted_high < limit]:
            return verdict, min(below, key=lambda name: differences[name].mean)
    return "inconclusive", best


def rows_to_settle(difference: Difference, margin: float, rows: int) -> int:
    """Roughly when the interval would clear 0 or the margin, if the mean stayed where it is."""
    shrinks = [
        reach / room
        for reach, room in [
            (difference.mean - difference.low, difference.mean),
            (difference.adjusted_high - difference.mean, margin - difference.mean),
        ]
        if room > 0
    ]
    return int(float(f"{rows * max(1.5, min(shrinks, default=10) ** 2):.2g}"))
