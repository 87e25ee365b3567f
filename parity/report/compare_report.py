"""The sections of a `compare` or `replay` report."""

from parity.evaluation.metrics import METRICS
from parity.report.document import (
    Axis,
    Block,
    Plot,
    Section,
    Series,
    SideBySide,
    Steps,
    Table,
    Text,
    confusion_table,
    fold_axis,
    unit_axis,
)
from parity.results.common import Points
from parity.results.compare import (
    Arm,
    CompareResult,
    Judgement,
    ReplayResult,
    RowGap,
    Scores,
    Stage,
)
from parity.wording import percent, shortened

_ARM_TITLES = {"forest": "The forest alone", "stack": "The stack", "model": "Your model"}


def compare_sections(result: CompareResult) -> list[Section]:
    return [_arm_section(result, arm) for arm in result.engines["r"].arms]


def replay_sections(result: ReplayResult) -> list[Section]:
    rounds = [[str(n), *map(str, counts)] for n, counts in enumerate(result.rounds, 1)]
    engine = {"R" if result.engine == "r" else result.engine: result.total}
    blocks: list[Block] = [
        Table("Counts by round", ["round", "TP", "FP", "FN", "TN"], rounds),
        *_totals(engine, result.data.classes),
    ]
    return [Section(_ARM_TITLES["stack" if result.stacking else "forest"], blocks)]


def diagnosis(name: str, judgement: Judgement) -> list[str]:
    """Where a port parts from R, and why, in sentences."""
    sentences = [f"{name} is {judgement.status}: {judgement.reason}."]
    if first := _first_difference(judgement):
        sentences.append(f"The first stage to differ is {first.name}: {first.detail}.")
    if judgement.equal_when_fed is not None:
        agree = "agree" if judgement.equal_when_fed else "still differ"
        sentences.append(f"Fed R's input, the later stages {agree}.")
    if judgement.precision_gap and judgement.recall_gap:
        precision, recall = (
            " to ".join(METRICS["recall"].gain_text(end) for end in gap)
            for gap in (judgement.precision_gap, judgement.recall_gap)
        )
        sentences.append(
            f"Against R, precision is {precision} points and recall {recall} (90% intervals)."
        )
    if noise := judgement.noise:
        sentences.append(
            f"Its {noise.measured_on} are on average {noise.port_against_r:.3f} from R's, where "
            f"R's own seeds are {noise.r_against_r:.3f} apart (p = {noise.p_value:.2g})."
        )
    return [" ".join(sentences), *(f"Likely cause: {cause}" for cause in judgement.causes)]


def worst_rows(name: str, stage: Stage) -> Table:
    def cell(value: float | str) -> str:
        return shortened(value, 20) if isinstance(value, str) else f"{value:.10g}"

    def line(gap: RowGap) -> str:
        return f"{gap.line}, column {gap.column}" if gap.column else str(gap.line)

    which = "Some rows" if stage.name == "labels" else "The worst rows"
    return Table(
        f"{which} where {name} differs: {stage.name}",
        ["line", "fold", "R", name],
        [[line(gap), str(gap.fold), cell(gap.r), cell(gap.port)] for gap in stage.worst],
    )


def _first_difference(judgement: Judgement) -> Stage | None:
    return next((s for s in judgement.stages if s.name == judgement.first_difference), None)


def _arm_section(result: CompareResult, arm: str) -> Section:
    arms = {
        "R" if name == "r" else name: e.arms[arm]
        for name, e in result.engines.items()
        if arm in e.arms
    }
    judgements = {name: run.parity for name, run in arms.items() if run.parity}
    summary: list[Block] = []
    rows: list[Table] = []
    for name, judgement in judgements.items():
        summary.append(Steps(name, [(stage.name, stage.equal) for stage in judgement.stages]))
        summary += map(Text, diagnosis(name, judgement))
        for stage in judgement.stages:
            is_first = stage.name == judgement.first_difference
            if stage.worst and is_first and stage.deterministic:
                summary.append(worst_rows(name, stage))
            elif stage.worst and (is_first or stage.name == "labels"):
                rows.append(worst_rows(name, stage))
    plots = [_by_fold(arms, "precision"), _by_fold(arms, "recall")]
    plots += [
        _against_r(name, j.probabilities) for name, j in judgements.items() if j.probabilities
    ]
    stages = [
        [f"{name}: {stage.name}", f"{'' if stage.equal else 'differs '}{stage.detail}"]
        for name, judgement in judgements.items()
        for stage in judgement.stages
    ]
    evidence: list[Block] = [
        SideBySide(plots),
        SideBySide(rows),
        Table("Every stage in detail", ["stage", "finding"], stages, wordy=True, folded=True),
        _fold_table(arms, result.data.classes),
    ]
    return Section(
        _ARM_TITLES[arm], [*summary, *_totals(dict(arms), result.data.classes)], evidence
    )


def _score_cells(scores: Scores, classes: list[str]) -> dict[str, str]:
    negative, positive = (repr(shortened(label, 20)) for label in classes)
    return {
        f"precision, {positive} (positive)": percent(scores.precision),
        f"recall, {positive} (positive)": percent(scores.recall),
        f"precision, {negative}": percent(scores.negative_precision),
        f"recall, {negative}": percent(scores.negative_recall),
        "accuracy": percent(scores.accuracy),
        "F1": percent(scores.f1),
    }


def _totals(engines: dict[str, Scores], classes: list[str]) -> list[Block]:
    matrices = [
        confusion_table(name, classes[::-1], [[c.tp, c.fn], [c.fp, c.tn]])
        for name, c in ((name, scores.confusion) for name, scores in engines.items())
    ]
    cells = [_score_cells(scores, classes) for scores in engines.values()]
    rows = [[score, *(column[score] for column in cells)] for score in cells[0]]
    return [SideBySide(matrices), Table("", ["score", *engines], rows)]


def _fold_table(arms: dict[str, Arm], classes: list[str]) -> Table:
    rows = [
        [
            f"{fold + 1}: {name}",
            *map(str, vars(scores.confusion).values()),
            *_score_cells(scores, classes).values(),
        ]
        for fold in range(len(arms["R"].folds))
        for name, scores in ((name, arm.folds[fold]) for name, arm in arms.items())
    ]
    header = ["fold", "TP", "FP", "FN", "TN", *_score_cells(arms["R"], classes)]
    return Table("Every score in every fold", header, rows, folded=True)


def _by_fold(arms: dict[str, Arm], score: str) -> Plot:
    def points(folds: list[Scores]) -> Points:
        values = [getattr(scores, score) for scores in folds]
        return [(fold, value) for fold, value in enumerate(values, 1) if value is not None]

    r = arms["R"]
    series = [Series(name, points(arm.folds), "joined") for name, arm in arms.items()]
    if r.other_seeds:
        runs = sorted(point for folds in [r.folds, *r.other_seeds] for point in points(folds))
        highs, lows = dict(runs), dict(reversed(runs))
        series.insert(0, Series("R under three seeds", [*highs.items(), *lows.items()], "band"))
    y = Axis.around(score, [value for one in series for _, value in one.points], in_percent=True)
    return Plot(f"{score.capitalize()} by fold", fold_axis(len(r.folds)), y, series)


def _against_r(name: str, points: Points) -> Plot:
    series = [
        Series("equal", [(0, 0), (1, 1)], "guide"),
        Series("a sample of rows", points, "dots"),
    ]
    return Plot(f"Probabilities: {name} against R", unit_axis("R"), unit_axis(name), series)
