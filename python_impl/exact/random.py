"""R's generator as a script uses it."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import levels_of
from python_impl.exact import picks
from python_impl.exact.moments import r_quantiles
from python_impl.exact.stream import WORDS, set_seed

_KIND_CODES = {"Rejection": 10403, "Rounding": 403}  # with Mersenne Twister and Inversion
_MOST_FOR_A_POOL = 10**7


class RRandom:
    """`set.seed(seed)`: one stream for `sample`, `runif` and the forests that are given it as
    `random_state`. Each draws on from where the last one stopped.

    `sample_kind="Rounding"` samples as R did before 3.6.
    """

    def __init__(
        self, seed: int, sample_kind: Literal["Rejection", "Rounding"] = "Rejection"
    ) -> None:
        if sample_kind not in _KIND_CODES:
            raise ValueError(f"sample_kind is {sample_kind!r}; choose from {[*_KIND_CODES]}.")
        self.sample_kind = sample_kind
        self.move_to(set_seed(int(check_scalar(seed, "seed", Integral))))

    @classmethod
    def from_state(cls, random_seed: Sequence[int] | Array) -> Self:
        """From R's `.Random.seed`."""
        state = np.asarray(random_seed).astype(np.int64)
        if state.shape != (WORDS + 2,) or state[0] % 100 != 3 or not 0 < state[1] <= WORDS:
            raise ValueError("Expected the 626 integers of .Random.seed for Mersenne-Twister.")
        random = cls(0, "Rejection" if state[0] // 10_000 else "Rounding")
        random.move_to(np.roll(state[1:], -1).astype(np.uint32))
        return random

    @property
    def state(self) -> Integers:
        """R's `.Random.seed`."""
        words = np.roll(self.stream, 1).view(np.int32)
        return np.append(_KIND_CODES[self.sample_kind], words)

    def move_to(self, stream: Array) -> None:
        self.stream = stream
        # R's `predict` draws on, but whatever draws next starts as if it had not.
        self.unsaved_stream = stream.copy()

    def runif(self, n: int, min: float = 0, max: float = 1) -> Floats:
        if not -np.inf < min <= max < np.inf:
            raise ValueError(f"Expected finite limits with min ≤ max, not {min} and {max}.")
        values = np.zeros(check_scalar(n, "n", Integral, min_val=0))
        if min < max:
            picks.fill_uniform(self.stream, values)
            self.move_to(self.stream)
        return min + (max - min) * values

    def sample(
        self, n: int, size: float | None = None, replace: bool = False, prob: Any = None
    ) -> Integers:
        """R's `sample(n, size, replace, prob)`, as positions from 0. R rounds `size` down."""
        n = int(check_scalar(n, "n", Real, min_val=1))
        chosen = np.empty(int(n if size is None else size), np.int64)
        rounds = self.sample_kind == "Rounding"
        if len(chosen) > n and not replace:
            raise ValueError(f"Cannot take {len(chosen)} of {n} without replace=True.")
        if prob is not None:
            picks.by_probability(
                self.stream, _shares(prob, n, chosen, replace), replace, rounds, chosen
            )
        elif n > _MOST_FOR_A_POOL and not replace and 2 * len(chosen) <= n:
            picks.until_distinct(self.stream, n, rounds, chosen)
        else:
            pool = np.arange(0 if replace else n)
            picks.evenly(self.stream, n, pool, rounds, chosen)
        self.move_to(self.stream)
        return chosen

    def create_data_partition(self, y: Any, p: float = 0.5) -> Integers:
        """caret's `createDataPartition(y, p = p)`: sorted positions, about `p` of each class.
        Numbers are cut into four ranges; pass classes that are numbers as a categorical."""
        column = pd.Series(y)
        if column.hasnans or len(column) < 2 or not 0 <= p <= 1:
            raise ValueError("Expected two or more values with none missing, and p from 0 to 1.")
        if column.dtype.kind in "iuf":
            steps = np.linspace(0, 1, min(5, len(column)))
            cuts = np.unique(r_quantiles(column.to_numpy(float), steps))
            column = pd.Series(np.searchsorted(cuts, column).clip(1))
        parts = []
        for level in levels_of(column, only_present=True):
            rows = np.flatnonzero(column == level)
            parts.append(
                rows[self.sample(len(rows), np.ceil(len(rows) * p))] if len(rows) > 1 else rows
            )
        return np.sort(np.concatenate(parts))

    def __repr__(self) -> str:
        return f"<RRandom at {self.stream[WORDS]} of {self.stream[0]:08x}>"


def _shares(prob: Any, n: int, chosen: Integers, replace: bool) -> Floats:
    given = np.asarray(prob, float)
    if given.shape != (n,) or not (np.isfinite(given) & (given >= 0)).all():
        raise ValueError(f"prob must hold {n} numbers of 0 or more.")
    if np.count_nonzero(given) < (1 if replace else max(1, len(chosen))):
        raise ValueError("prob has too few numbers above 0.")
    return np.asarray(given / given.cumsum()[-1])
