"""Give one arm of a port its status."""

from dataclasses import dataclass

import numpy as np

from parity.comparison.causes import FIXED_SEED, likely_causes
from parity.comparison.noise import NOISE_LEVEL, gap_intervals, noise_test
from parity.comparison.outputs import Output, PortOutput, ROutput
from parity.comparison.stages import StageCheck, merge
from parity.results.common import Points
from parity.results.compare import Judgement, Status
from python_impl.arrays import Integers

_POINTS_DRAWN = 600


@dataclass(frozen=True)
class Trial:
    """One arm of one port in one fold, without the trees and matrices that it was checked on."""

    r: ROutput
    port: PortOutput
    real: Integers
    checks: list[StageCheck]
    equal_when_fed: bool | None = None

    @property
    def is_identical(self) -> bool:
        """Trees that differ do not count, so long as every vote and label is equal."""
        return not any(
            check.fault and (check.tree is None or check.gap > check.tolerance)
            for check in self.checks
        )


def judge(
    trials: list[Trial], other_seeds: list[list[Output]], margin: float, aliased: bool
) -> Judgement:
    """`other_seeds` holds, for each fold, R's outputs under the extra seeds, if it has any."""
    r, port = [trial.r for trial in trials], [trial.port for trial in trials]
    stages = merge([trial.checks for trial in trials])
    differing = [trial for trial in trials if not trial.is_identical]
    if not differing:
        reason = (
            "every vote and label is equal"
            if r[0].trees or r[0].mtry
            else "every stage compared is equal"
        )
        return Judgement(
            "identical", reason, None, stages, None, None, None, None, [], _points(r, port)
        )

    first = next(stage for stage in stages if not stage.equal)
    fault = next((stage for stage in stages if stage.deterministic and not stage.equal), None)
    fed = [trial.equal_when_fed for trial in differing]
    equal_when_fed = None if None in fed else all(fed)
    real = np.concatenate([trial.real for trial in trials])
    gaps = gap_intervals(
        real, *(np.concatenate([run.labels for run in runs]) for runs in (r, port))
    )
    noise = None
    if other_seeds:
        noise = noise_test([[a, *b] for a, b in zip(r, other_seeds, strict=True)], list(port))
    beyond_noise = noise.p_value < NOISE_LEVEL if noise else None

    status: Status
    if fault:
        status, reason = "different", f"the {fault.name} stage is out of tolerance"
    elif equal_when_fed:
        status, reason = "equivalent", "only rounding before the last model parts it from R"
    elif all(gap and -margin <= gap[0] and gap[1] <= margin for gap in gaps):
        status = "equivalent"
        reason = f"precision and recall are within {100 * margin:g} points of R's"
    elif beyond_noise:
        status, reason = "different", f"the {first.name} stage is beyond R's own seed noise"
    else:
        status, reason = "inconclusive", "there are too few rows to tell its difference from noise"
    if fault or equal_when_fed:
        beyond_noise = None
    causes = likely_causes(first, r, port, beyond_noise, aliased)
    if noise and not noise.r_against_r and noise.measured_on == "probabilities" and not fault:
        causes.insert(0, FIXED_SEED)
    return Judgement(
        status, reason, first.name, stages, equal_when_fed, *gaps, noise, causes, _points(r, port)
    )


def _points(r: list[ROutput], port: list[PortOutput]) -> Points:
    """An even sample of the rows, from the furthest apart to the closest."""
    pairs = [
        np.column_stack([theirs.probabilities, ours.probabilities])
        for theirs, ours in zip(r, port, strict=True)
        if theirs.probabilities is not None and ours.probabilities is not None
    ]
    both = np.concatenate(pairs or [np.empty((0, 2))]).round(3)
    both = both[np.argsort(-abs(both[:, 0] - both[:, 1]), kind="stable")]
    return list(dict.fromkeys((x, y) for x, y in both[:: 1 + len(both) // _POINTS_DRAWN].tolist()))
