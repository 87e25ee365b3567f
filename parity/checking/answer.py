"""A ruling in words."""

from parity.checking.plan import BLEND, STACK
from parity.checking.verdict import Ruling, growth_to_settle, spoken
from parity.evaluation.metrics import Metric

_OPENINGS = {
    "helps": "{} helps",
    "hurts": "{} hurts",
    "no-gain": "{} brings no gain",
    "inconclusive": "Whether {} helps is inconclusive",
}
_DOINGS = {STACK: "stacking", BLEND: "blending"}


def in_words(ruling: Ruling, metric: Metric, size: int, unit: str) -> str:
    """`size` counts the rows, or the groups."""
    sentences = [_finding(ruling, name, metric, size, unit) for name in ruling.findings]
    use, best = spoken(ruling.use), spoken(ruling.best)
    reason = "it scores best, and no cheaper model is within half a margin"
    if ruling.use != ruling.best:
        behind = metric.gain_text(ruling.shortfall, sign=False, unit=True)
        reason = (
            f"it is the cheapest model within half a margin of the best ({behind} behind {best})"
        )
    elif ruling.use not in _DOINGS:
        reason = "it scores best"
    return " ".join([*sentences, f"Use {use}: {reason}.", *ruling.caveats])


def _finding(ruling: Ruling, name: str, metric: Metric, size: int, unit: str) -> str:
    def amount(value: float) -> str:
        return metric.gain_text(value, sign=False, unit=True)

    finding, margin = ruling.findings[name], amount(ruling.margin)
    gain, opening = finding.differences[finding.against], _OPENINGS[finding.verdict]
    opening = opening.format(_DOINGS[name])
    bound = f"95% interval {metric.gain_text(gain.low)} to {metric.gain_text(gain.high)}"
    if finding.verdict in ("hurts", "no-gain"):
        bound = f"its gain is at most {metric.gain_text(gain.adjusted_high)}"
        bound += f", under the margin of {margin}" * (finding.verdict == "no-gain")
    elif finding.verdict == "helps":
        bound += f"; less than the margin of {margin}" * (gain.mean < ruling.margin)
    elif gain.adjusted_high >= ruling.margin and (
        growth := growth_to_settle(finding, ruling.margin)
    ):
        needed = float(f"{size * growth:.2g}")
        bound += f"; about {needed:,.0f} {unit}s would settle it at least four times in five"
    scale = f"in {metric.title}, " * (name == STACK)
    standing = f"{amount(abs(gain.mean))} {'ahead of' if gain.mean > 0 else 'behind'}"
    return (
        f"{opening[0].upper()}{opening[1:]}: {scale}the {name} is "
        f"{standing if gain.mean else 'level with'} {finding.against} ({bound})."
    )
