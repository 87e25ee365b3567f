"""Weigh a port's distance from R against R's own seed noise."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np

from parity.evaluation.predictions import Predicted
from parity.results.compare import Noise
from python_impl.arrays import Array, Floats, Integers

NOISE_LEVEL = 0.025  # for each arm

Measure = Literal["probabilities", "labels", "values"]

_RARE = 100  # one chance in this many
_MANY_ROWS = 20
_MOST_EXTRA_SEEDS = 40
_PERMUTATIONS = 20_000


def extra_seeds(folds: int) -> int:
    """Enough that a port can be the odd one out in every fold, and not by chance."""
    return next(n for n in count(2) if (n + 1) ** folds >= _RARE or n == _MOST_EXTRA_SEEDS)


def other_seed(seed: int, extra: int) -> int:
    return int(np.random.RandomState([seed, 2, extra]).randint(1, 10**9))


def distances(one: Predicted, other: Predicted, measure: Measure) -> Floats:
    """By row. For probabilities it is the share that would have to move to another class."""
    if measure == "probabilities":
        assert one.probabilities is not None
        assert other.probabilities is not None
        return np.asarray(abs(one.probabilities - other.probabilities).sum(axis=1) / 2)
    gaps = abs(one.values - other.values)
    return np.asarray(np.sign(gaps) if measure == "labels" else gaps)


@dataclass(frozen=True)
class Runs:
    """One arm's predictions, for the rows that every run predicts."""

    folds: Integers
    real: Array
    classes: list[str]
    r: Predicted
    port: Predicted
    r_reseeded: list[Predicted]  # empty if R does not move with its seed
    port_reseeded: Predicted | None

    @cached_property
    def measure(self) -> Measure:
        """The finest that both sides give."""
        if not self.classes:
            return "values"
        lacking = any(run.probabilities is None for run in [self.r, self.port, *self.r_reseeded])
        return "labels" if lacking else "probabilities"

    def from_r(self, run: Predicted, measure: Measure) -> Floats:
        """By row, from R under its other seeds: a port may share the first seed's luck."""
        others = self.r_reseeded or [self.r]
        return np.asarray(np.mean([distances(run, other, measure) for other in others], axis=0))

    def by_fold(self, one: Predicted, other: Predicted) -> Floats:
        sums = np.bincount(self.folds, distances(one, other, self.measure))
        return np.asarray(sums[np.unique(self.folds)])


def noise_test(runs: Runs) -> Noise:
    """If the port is R under another seed, it is no likelier than R's runs to be the odd one out.

    The test permutes whole runs within each fold, so rows need not be independent.
    """
    every = [runs.port, *runs.r_reseeded]
    apart = np.array([sum(runs.by_fold(run, other) for other in every) for run in every])
    folds = np.arange(apart.shape[1])
    picks = np.random.RandomState(0).randint(len(every), size=(_PERMUTATIONS, len(folds)))
    if len(folds) == 1:
        picks = np.arange(1, len(every))[:, None]
    as_far = apart[picks, folds].sum(axis=1) >= apart[0].sum() * (1 - 1e-9)
    return Noise(
        port_against_r=float(runs.from_r(runs.port, runs.measure).mean()),
        r_against_r=float(runs.from_r(runs.r, runs.measure).mean()),
        p_value=float((as_far.sum() + 1) / (len(as_far) + 1)),
        measured_on=runs.measure,
    )


def follows_rs_stream(runs: Runs) -> bool:
    """Whether the port draws what R draws, so that chance is no excuse for what parts them.

    It does if it equals R in whole folds where other seeds do not, or is in every fold much nearer
    to R under the same seed than under any other.
    """
    same = runs.by_fold(runs.port, runs.r)
    others = [distances(runs.port, run, runs.measure) for run in runs.r_reseeded]
    nearest_other = np.min([runs.by_fold(runs.port, run) for run in runs.r_reseeded], axis=0)
    is_equal = same <= 1e-6 * nearest_other
    in_equal_fold = np.isin(runs.folds, np.unique(runs.folds)[is_equal])
    if min(np.count_nonzero(gaps[in_equal_fold]) for gaps in others) >= _MANY_ROWS:
        return not is_equal.all()
    is_telling = (len(others) + 1) ** len(same) >= _RARE and runs.measure != "labels"
    return bool(is_telling and not is_equal.all() and (same < 0.75 * nearest_other).all())
