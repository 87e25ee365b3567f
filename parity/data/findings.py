"""What came up inside the folds, counted there and told once."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum

from parity.wording import counted, listed


class Finding(Enum):
    """Each value is what is counted, and the sentence."""

    UNSEEN = "row", "A level that the training rows lack was treated as their most frequent one"
    POOLED = "training set", "The rarest levels were pooled into one, to make the 53 that R allows"
    ONE_LEVEL = "training set", "Left out where the training rows have only one level"
    ALIASED = "training set", "The glm dropped aliased columns, which earlier ones determine"
    SEPARATION = (
        "training set",
        "The glm met separation, fitting rows with probability 0 or 1 or not converging",
    )
    WIDE = "training set", "The glm had more columns than training rows, and fits those perfectly"
    UNUSED = "training set", "A pipeline never uses some columns"
    WARNING = "training set", "A model warned"


Findings = Counter[tuple[Finding, str]]  # by finding and column


def glm_findings(aliased: Iterable[str], separated: bool, wide: bool) -> Findings:
    findings = Findings((Finding.ALIASED, name) for name in aliased)
    findings[Finding.SEPARATION, ""] += separated
    findings[Finding.WIDE, ""] += wide
    return findings


def describe(findings: Findings) -> list[str]:
    notes = []
    for finding in Finding:
        unit, sentence = finding.value
        places = [
            f"{column!r} in {counted(count, unit)}" if column else f"in {counted(count, unit)}"
            for (kind, column), count in findings.items()
            if kind is finding and count
        ]
        if places:
            notes.append(f"{sentence} ({listed(places)}).")
    return notes
