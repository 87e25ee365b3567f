"""The rule that turns paired scores into verdicts and advice. See docs/judgements.md."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtri

from parity.checking.plan import BLEND, GUESS, STACK
from parity.errors import InputError
from parity.evaluation.ceiling import blend_ceiling
from parity.evaluation.gain import Gain
from parity.evaluation.intervals import Pairing
from parity.results.check import Difference, Verdict

_POWER = 0.8


@dataclass(frozen=True)
class Finding:
    """On the stack or on the blend."""

    verdict: Verdict
    against: str
    gains: dict[str, Gain]  # over each single model

    @property
    def differences(self) -> dict[str, Difference]:
        return {name: gain.difference(len(self.gains)) for name, gain in self.gains.items()}


@dataclass(frozen=True)
class Ruling:
    findings: dict[str, Finding]
    margin: float
    use: str
    best: str
    shortfall: float  # of `use` behind `best`
    caveats: list[str]


def rule(paired: Pairing, singles: list[str], margin: float | None, usual_margin: float) -> Ruling:
    """`usual_margin` is absolute for a score, and a share of the best single model's loss."""
    gains = {
        judged: {
            name: gain for name in singles if (gain := paired.gain(judged, name, judged == BLEND))
        }
        for judged in (STACK, BLEND)
    }
    if not all(gains.values()):
        raise InputError(
            f"Fewer than two folds have test rows that {paired.metric.title} can be computed on. "
            "Use other folds, or another --metric."
        )
    sign = -1 if paired.metric.is_loss else 1
    merits = {n: sign * paired.pooled[n] for n in [*gains[STACK], BLEND, STACK]}
    by_cost = [*sorted(gains[STACK], key=lambda name: -merits[name]), BLEND, STACK]
    if margin is None:
        margin = usual_margin * (-merits[by_cost[0]] if paired.metric.is_loss else 1)
    best = max(by_cost, key=merits.__getitem__)
    use = next(name for name in by_cost if merits[name] >= merits[best] - margin / 2)

    closest = gains[BLEND][by_cost[0]]._replace(ceiling=blend_ceiling(paired, by_cost[:-2]))
    gains[BLEND][by_cost[0]] = closest
    findings, caveats = {name: decide(own, margin) for name, own in gains.items()}, []
    if _say_one_class_only(paired, by_cost):
        findings = {n: Finding("inconclusive", by_cost[0], own) for n, own in gains.items()}
        caveats.append("Every model predicts the same one class for all rows.")
    if len(singles) == 1:  # the blend is that model, on any rows
        findings[BLEND] = Finding("no-gain", singles[0], {singles[0]: Gain(0.0, 0.0, 1)})
    if merits[use] < sign * paired.pooled[GUESS]:
        caveats.append(
            f"Warning: even {spoken(use)} scores worse than always guessing the same answer."
        )
    elif not any((lead := paired.gain(n, GUESS)) and lead.difference().low > 0 for n in by_cost):
        caveats.append("No model clearly beats always guessing the same answer.")
    return Ruling(findings, margin, use, best, merits[best] - merits[use], caveats)


def spoken(model: str) -> str:
    return f"the {model}" if model in (STACK, BLEND) else model


def decide(gains: dict[str, Gain], margin: float) -> Finding:
    differences = Finding("inconclusive", "", gains).differences
    ranked = sorted(gains, key=lambda name: gains[name].mean)
    if all(difference.low > 0 for difference in differences.values()):
        return Finding("helps", ranked[0], gains)
    limits: list[tuple[Verdict, float]] = [("hurts", 0), ("no-gain", margin)]
    for verdict, limit in limits:
        if below := [name for name in ranked if differences[name].adjusted_high < limit]:
            return Finding(verdict, below[0], gains)
    unsettled = next(name for name in ranked if not differences[name].low > 0)
    return Finding("inconclusive", unsettled, gains)


def _say_one_class_only(paired: Pairing, names: list[str]) -> bool:
    """Then a score of the labels can tell no model from another."""
    scores = np.nan_to_num([paired.scores[name] for name in names])
    is_constant = not np.ptp([paired.table.models[name].values for name in names])
    return bool(is_constant and paired.metric.for_classes and not np.ptp(scores, axis=0).any())


def growth_to_settle(finding: Finding, margin: float) -> float | None:
    """How many times the data it takes to get an answer four times in five, even if the true gain
    lies where that is hardest: midway between what shows as `helps` and as `no-gain`."""
    gain, growths = finding.gains[finding.against], np.geomspace(1.5, 1e4, 200)
    # The error is an estimate too, and from a few folds a rough one.
    gain = gain._replace(error=gain.error * np.sqrt(gain.freedom / chdtri(gain.freedom, _POWER)))
    above = gain.reach(0.025, growths)
    above = np.where(2 * gain.step > above, above / 2, above)  # where its lower bound is 0
    below = margin - gain.reach(0.05 / len(finding.gains), growths) - gain.missed / growths
    is_enough = above - below < 2 * ndtri(1 - _POWER / 2) * gain.error_at(growths)
    return float(growths[is_enough.argmax()]) if is_enough.any() else None
