"""The gain of one model over another, and its bounds. docs/judgements.md has the reasons."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from parity.results.check import Difference


class Gain(NamedTuple):
    mean: float
    error: float
    freedom: float
    step: float = 0.0  # for a blend under squared error: its mean squared distance from the rival
    floor: float = 0.0  # for the error: equal predictions on a few rows must settle nothing
    missed: float = 0.0  # what such a blend may forgo by a step that chance made too short
    ceiling: float = np.inf  # what no weights could gain over the best single model

    def error_at(self, growth: Any) -> Any:
        """On `growth` times the data."""
        return np.maximum(self.error / np.sqrt(growth), self.floor / growth)

    def reach(self, tail: float, growth: Any = 1) -> Any:
        return self.error_at(growth) * stdtrit(self.freedom, 1 - tail)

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
