"""Where a port parts from R, and why."""

from parity.report.document import Table
from parity.results.compare import Gap, Judgement, RowGap, Stage
from parity.wording import counted, listed, shortened, significant

_DISTANCES = {
    "labels": "share of labels that differ",
    "probabilities": "mean gap in probabilities",
    "values": "mean gap in values",
    "worst row": "gap in the worst row",
    "seed noise": "its own seed noise",
}


def diagnosis(name: str, judgement: Judgement) -> list[str]:
    sentences = [f"{name} is {judgement.status}: {judgement.reason}."]
    for first in (stage for stage in judgement.stages if stage.name == judgement.first_difference):
        sentences.append(f"The first stage to differ is {first.name}: {first.detail}.")
        if first.differing_rows and first.compared_rows:
            total = counted(first.compared_rows, "row")
            sentences.append(f"In all, it differs in {first.differing_rows:,} of {total}.")
        sentences += filter(None, [first.shared])
    if judgement.equal_when_fed is not None:
        agree = "agree" if judgement.equal_when_fed else "still differ"
        sentences.append(f"Given R's input, the later stages {agree}.")
    if noise := judgement.noise:
        own, usual = (significant(gap, 2) for gap in (noise.port_against_r, noise.r_against_r))
        sentences.append(
            f"Its {noise.measured_on} are on average {own} from R's under other seeds, where R's "
            f"own seeds are {usual} apart (p = {noise.p_value:.2g})."
        )
    if outside := [f"{gap.name} ({_span(gap)})" for gap in judgement.gaps if not gap.is_within]:
        sentences.append(f"Not shown to be within the margin: {listed(outside, 3)}.")
    if judgement.not_compared:
        sentences.append(f"Not compared: {'; '.join(judgement.not_compared)}.")
    return [" ".join(sentences), *(f"Likely cause: {cause}" for cause in judgement.causes)]


def worst_rows(name: str, stage: Stage) -> Table:
    def cell(value: float | str) -> str:
        return shortened(value, 20) if isinstance(value, str) else f"{value:.7g}"

    def row(gap: RowGap) -> list[str]:
        line = f"{gap.line}, column {gap.column}" if gap.column else str(gap.line)
        features = ", ".join(f"{shortened(n, 30)}={value}" for n, value in gap.features.items())
        return [line, str(gap.fold), cell(gap.r), cell(gap.port), features]

    which = "Some rows" if stage.name in ("labels", "rows") else "The worst rows"
    header = ["line", "fold", "R", name, "features"]
    caption = f"{which} where {name} differs: {stage.name}"
    return Table(caption, header, [*map(row, stage.worst)], wordy=True)


def margins(name: str, judgement: Judgement) -> Table:
    rows = [
        [
            _DISTANCES.get(gap.quantity, gap.name),
            _span(gap),
            f"±{significant(gap.margin, 2)}",
            "yes" if gap.is_within else "no",
        ]
        for gap in judgement.gaps
    ]
    header = [f"{name} less R", "90% interval", "margin", "within"]
    return Table(f"{name} against the margin", header, rows, folded=True)


def _span(gap: Gap) -> str:
    if gap.interval is None:
        return "undefined on one side"
    return " to ".join(significant(end, 2, sign=True) for end in dict.fromkeys(gap.interval))
