"""Two ways to weigh a difference: against a margin, and against R's own seed noise."""

from itertools import combinations

import numpy as np
from scipy.special import stdtr

from parity.comparison.outputs import Output
from parity.results.compare import Noise
from python_impl.arrays import Array, Floats, Integers

EXTRA_SEEDS = 2
NOISE_LEVEL = 0.025  # for each of the two arms
_RESAMPLES = 4000

Interval = tuple[float, float] | None


def other_seed(seed: int, extra: int) -> int:
    return int(np.random.RandomState([seed, 2, extra]).randint(1, 10**9))


def gap_intervals(real: Integers, r: Integers, port: Integers) -> tuple[Interval, Interval]:
    """Paired 90% intervals for the port's precision less R's, and likewise for recall.

    Rows come in eight kinds, so resampling rows is drawing eight counts.
    """
    kinds = np.bincount(4 * real + 2 * r + port, minlength=8)
    draws = np.random.RandomState(0).multinomial(len(real), kinds / len(real), _RESAMPLES)
    counts = draws.reshape(-1, 2, 2, 2)  # by real class, R's label and the port's label
    by_r, by_port = counts.sum(axis=3), counts.sum(axis=2)
    with np.errstate(invalid="ignore"):
        precision = [c[:, 1, 1] / c[:, :, 1].sum(axis=1) for c in (by_r, by_port)]
        recall = [c[:, 1, 1] / c[:, 1, :].sum(axis=1) for c in (by_r, by_port)]
    return _interval(*precision), _interval(*recall)


def _interval(r: Floats, port: Floats) -> Interval:
    gaps = port - r
    if np.isnan(gaps).mean() > 0.05:  # too few positives to say
        return None
    low, high = np.nanquantile(gaps, [0.05, 0.95])
    return float(low), float(high)


def noise_test(r_runs: list[list[Output]], port: list[Output]) -> Noise:
    """Is the port further from R than R is from itself? `r_runs` is by fold, then by seed."""
    on_probabilities = all(run.probabilities is not None for run in [*port, *r_runs[0]])

    def apart(one: Output, other: Output) -> float:
        values: list[Array] = [
            run.probabilities if on_probabilities and run.probabilities is not None else run.labels
            for run in (one, other)
        ]
        return float(abs(values[0] - values[1]).mean())

    across = np.array(
        [np.mean([apart(run, own) for run in runs]) for runs, own in zip(r_runs, port, strict=True)]
    )
    within = np.array(
        [np.mean([apart(*pair) for pair in combinations(runs, 2)]) for runs in r_runs]
    )
    excess = across - within
    error = excess.std(ddof=1) / np.sqrt(len(excess))
    p_value = stdtr(len(excess) - 1, -excess.mean() / error) if error else excess.mean() <= 0
    return Noise(
        port_against_r=float(across.mean()),
        r_against_r=float(within.mean()),
        p_value=float(p_value),
        measured_on="probabilities" if on_probabilities else "labels",
    )
