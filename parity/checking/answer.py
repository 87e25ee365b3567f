"""The verdict in words."""

from parity.checking.verdict import rows_to_settle
from parity.report.figures import METRIC_NAMES, gain_text
from parity.report.results import Difference, Verdict

_OPENINGS = {
    "helps": "Stacking helps",
    "hurts": "Stacking hurts",
    "no-gain": "Stacking brings no gain",
    "inconclusive": "Whether stacking helps is inconclusive",
}


def answer(
    verdict: Verdict,
    against: str,
    use: str,
    difference: Difference,
    metric: str,
    margin: float,
    rows: int | None,
) -> str:
    """`rows` is None where more rows are not what is lacking."""

    def amount(value: float, sign: bool = True, unit: bool = True) -> str:
        return gain_text(metric, value, sign, unit)

    side = "ahead of" if difference.mean >= 0 else "behind"
    sentences = [
        f"{_OPENINGS[verdict]}: in {METRIC_NAMES[metric]}, the stack is "
        f"{amount(abs(difference.mean), sign=False)} {side} {against} (95% interval "
        f"{amount(difference.low, unit=False)} to {amount(difference.high, unit=False)})."
    ]
    worth = f"the margin of {amount(margin, sign=False)}"
    if verdict == "helps" and difference.mean < margin:
        sentences.append(f"The gain is real, but smaller than {worth}.")
    if verdict == "no-gain":
        sentences.append(f"Any gain is smaller than {worth}.")
    if verdict == "inconclusive" and rows:
        needed = rows_to_settle(difference, margin, rows)
        sentences.append(
            f"A gain of up to {amount(difference.high, sign=False)} is still possible"
            + (f"; about {needed:,} rows would settle it." if needed else ".")
        )
    sentences.append("Use the stack." if verdict == "helps" else f"Use {use}.")
    return " ".join(sentences)
