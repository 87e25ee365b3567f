"""The rule that turns fold scores into a verdict, and its words. See docs/judgements.md."""

from dataclasses import dataclass

import numpy as np

from parity.checking.plan import GUESS, STACK
from parity.data.folds import Folds
from parity.errors import InputError
from parity.evaluation.intervals import Design
from parity.evaluation.metrics import METRICS
from parity.results.check import Difference, Verdict
from python_impl.arrays import Floats

FoldTable = dict[str, dict[str, Floats]]  # each fold's score, by model and metric

_OPENINGS = {
    "helps": "Stacking helps",
    "hurts": "Stacking hurts",
    "no-gain": "Stacking brings no gain",
    "inconclusive": "Whether stacking helps is inconclusive",
}


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    against: str
    use: str
    margin: float
    differences: dict[str, Difference]
    caveats: list[str]


def rule(
    table: FoldTable,
    singles: list[str],
    folds: Folds,
    metric: str,
    margin: float | None,
    one_class_only: bool,
) -> Ruling:
    ratio = np.mean([len(split.test) / len(split.train) for split in folds])
    design = Design(folds.per_repeat, float(ratio))
    gains = {
        name: design.gain(metric, table[STACK][metric], table[name][metric], len(singles))
        for name in singles
    }
    differences = {name: gain for name, gain in gains.items() if gain}
    if not differences:
        raise InputError(
            f"Fewer than two folds have test rows that {metric} can be computed on. "
            "Use fewer --folds, or another --metric."
        )
    best = min(differences, key=lambda name: differences[name].mean)
    if margin is None:
        margin = default_margin(metric, float(np.nanmean(table[best][metric])))
    verdict, against = decide(differences, margin)
    caveats = []
    if one_class_only:
        verdict, against = "inconclusive", best
        caveats.append("Every model predicts the same one class for all rows.")
    if not any(_beats_guessing(table, name, design, metric) for name in [STACK, *singles]):
        caveats.append("No model clearly beats always guessing the same answer.")
    use = STACK if verdict == "helps" else best
    return Ruling(verdict, against, use, margin, differences, caveats)


def default_margin(metric: str, best_single: float) -> float:
    return 0.01 * best_single if METRICS[metric].is_loss else 0.01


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


def _beats_guessing(table: FoldTable, name: str, design: Design, metric: str) -> bool:
    # Random labels beat a constant one in macro-F1, so a model must also rank the rows.
    metrics = [metric, "auc"] if "auc" in table[name] and not METRICS[metric].is_loss else [metric]
    leads = [design.gain(each, table[name][each], table[GUESS][each]) for each in metrics]
    return all(lead.low > 0 for lead in leads if lead)


def in_words(ruling: Ruling, metric: str, rows: int) -> str:
    def amount(value: float) -> str:
        return METRICS[metric].gain_text(value, sign=False, unit=True)

    verdict, gain = ruling.verdict, ruling.differences[ruling.against]
    sentences = [
        f"{_OPENINGS[verdict]}: in {METRICS[metric].title}, the stack is {amount(abs(gain.mean))} "
        f"{'ahead of' if gain.mean >= 0 else 'behind'} {ruling.against} (95% interval "
        f"{METRICS[metric].gain_text(gain.low)} to {METRICS[metric].gain_text(gain.high)})."
    ]
    if verdict == "helps" and gain.mean < ruling.margin:
        sentences.append(f"The gain is smaller than the margin of {amount(ruling.margin)}.")
    if verdict == "no-gain":
        sentences.append(f"Any gain is smaller than the margin of {amount(ruling.margin)}.")
    if verdict == "inconclusive" and gain.adjusted_high > max(ruling.margin, gain.mean):
        sentences.append(
            f"A gain of up to {amount(max(gain.high, ruling.margin))} is still possible; about "
            f"{rows_to_settle(gain, ruling.margin, rows):,} rows would settle it."
        )
    sentences.append("Use the stack." if verdict == "helps" else f"Use {ruling.use}.")
    return " ".join([*sentences, *ruling.caveats])
