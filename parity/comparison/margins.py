"""The quantities that must all lie within the margin, each with a paired 90% interval."""

import numpy as np

from parity.comparison.noise import Measure, Runs, distances
from parity.evaluation.predictions import Predicted
from parity.results.compare import Gap
from python_impl.arrays import Floats

_RESAMPLES = 4000
_Z = 1.645
_TIMES_RS_WORST_ROW = 4
_USUAL_SPREAD = 0.2

Interval = tuple[float, float] | None


def gaps_to_r(runs: Runs, margin: float) -> list[Gap]:
    if not runs.classes:
        measures: list[Measure] = ["values"]
        gaps, margin = [], margin * float(runs.r.values.std())
    else:
        measures = list(dict.fromkeys(["labels", runs.measure]))
        gaps = _class_gaps(runs, margin)
    for measure in measures:
        excess = runs.from_r(runs.port, measure) - runs.from_r(runs.r, measure)
        interval = _mean_interval(excess, runs, measure)
        gaps.append(Gap(measure, None, interval, margin * _room(runs, measure)))
    if runs.r_reseeded and runs.measure != "labels":
        # A mean would hide a few rows that are far off.
        worst, usual = (float(runs.from_r(run, runs.measure).max()) for run in (runs.port, runs.r))
        gaps.append(Gap("worst row", None, (worst, worst), _TIMES_RS_WORST_ROW * usual + margin))
    if runs.port_reseeded and runs.r_reseeded:
        # A port that is steadier than R could spend R's noise on a bias of its own.
        own = distances(runs.port, runs.port_reseeded, runs.measure)
        lack = min(0.0, float((own - runs.from_r(runs.r, runs.measure)).mean()))
        gaps.append(Gap("seed noise", None, (lack, lack), 2 * margin))
    return gaps


def _room(runs: Runs, measure: Measure) -> float:
    """Where a class is rare, a constant guess is itself within 0.02 of R's probabilities."""
    if runs.r.probabilities is None or measure != "probabilities":
        return 1
    guess = Predicted(runs.r.values, runs.r.probabilities.mean(axis=0, keepdims=True))
    return min(1, float(distances(runs.r, guess, measure).mean()) / _USUAL_SPREAD)


def _mean_interval(excess: Floats, runs: Runs, measure: Measure) -> Interval:
    rows, mean = len(excess), excess.mean()
    if rows < 2:
        return None
    # Rows of one fold share a fitted model, and so may err together.
    by_fold = np.bincount(runs.folds, excess - mean)
    error = max(excess.std(ddof=1) / np.sqrt(rows), np.sqrt((by_fold**2).sum()) / rows)
    # To see no label differ in n rows leaves room for a share of 3/n.
    reach = max(_Z * error, 3 / rows if measure == "labels" else 0)
    return float(mean - reach), float(mean + reach)


def _class_gaps(runs: Runs, margin: float) -> list[Gap]:
    """Rows come in few kinds, by their real class and two labels, so resampling draws counts."""
    triples = np.column_stack([runs.real, runs.r.values, runs.port.values]).astype(np.int64)
    kinds, counts = np.unique(triples, axis=0, return_counts=True)
    draws = np.random.RandomState(0).multinomial(len(triples), counts / len(triples), _RESAMPLES)
    gaps = []
    for place, label in enumerate(runs.classes):
        real, *called = (kinds == place).T
        for quantity, wholes in [("precision", called), ("recall", [real, real])]:
            if not any(whole.any() for whole in wholes):
                continue  # undefined on both sides
            with np.errstate(invalid="ignore"):
                r, port = (
                    draws[:, real & own].sum(axis=1) / draws[:, whole].sum(axis=1)
                    for own, whole in zip(called, wholes, strict=True)
                )
            gaps.append(Gap(quantity, label, _bootstrap_interval(r, port), margin))
    return gaps


def _bootstrap_interval(r: Floats, port: Floats) -> Interval:
    if (np.isnan(r) != np.isnan(port)).mean() > 0.05:
        return None
    low, high = np.nanquantile(port - r, [0.05, 0.95])
    return float(low), float(high)
