"""Apply the verdict rule to a run's scores, and put the outcome in words."""

from dataclasses import dataclass

import numpy as np

from parity.checking.plan import GUESS, STACK
from parity.checking.verdict import Design, decide, default_margin, rows_to_settle
from parity.data.folds import Folds
from parity.errors import InputError
from parity.options import LOSSES
from parity.report.figures import METRIC_NAMES, gain_text
from parity.report.results import Difference, Verdict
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
    design = Design(folds.seeds.shape[1], float(ratio))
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


def _beats_guessing(table: FoldTable, name: str, design: Design, metric: str) -> bool:
    # Random labels beat a constant one in macro-F1, so a model must also rank the rows.
    metrics = [metric, "auc"] if "auc" in table[name] and metric not in LOSSES else [metric]
    leads = [design.gain(each, table[name][each], table[GUESS][each]) for each in metrics]
    return all(lead.low > 0 for lead in leads if lead)


def in_words(ruling: Ruling, metric: str, rows: int) -> str:
    def amount(value: float) -> str:
        return gain_text(metric, value, sign=False, unit=True)

    verdict, gain = ruling.verdict, ruling.differences[ruling.against]
    sentences = [
        f"{_OPENINGS[verdict]}: in {METRIC_NAMES[metric]}, the stack is {amount(abs(gain.mean))} "
        f"{'ahead of' if gain.mean >= 0 else 'behind'} {ruling.against} (95% interval "
        f"{gain_text(metric, gain.low)} to {gain_text(metric, gain.high)})."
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
