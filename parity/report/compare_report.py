"""The sections of a `compare` or `replay` report."""

from dataclasses import replace

from parity.evaluation.metrics import METRICS
from parity.report.diagnosis import diagnosis, margins, worst_rows
from parity.report.document import (
    MOST_CLASSES_DRAWN,
    MOST_CLASSES_IN_TERMINAL,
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
    Scores,
)
from parity.wording import percent, shortened, significant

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
            if stage.worst and is_first and (stage.deterministic or name == "port"):
                summary.append(worst_rows(name, stage))
            elif stage.worst and (is_first or stage.name == "labels"):
                rows.append(worst_rows(name, stage))
    classes = result.data.classes
    plots = [
        _by_fold(arms, score) for score in (("precision", "recall") if classes else ("rmse", "mae"))
    ]
    plots += [_against_r(name, j) for name, j in judgements.items() if j.probabilities or j.values]
    stages = [
        [f"{name}: {stage.name}", f"{'' if stage.equal else 'differs '}{stage.detail}"]
        for name, judgement in judgements.items()
        for stage in judgement.stages
    ]
    evidence: list[Block] = [
        SideBySide(plots),
        *rows,
        *(margins(name, judgement) for name, judgement in judgements.items() if judgement.gaps),
        Table("Every stage in detail", ["stage", "finding"], stages, wordy=True, folded=True),
        _fold_table(arms, classes),
    ]
    matrices, scores = _totals(dict(arms), classes)
    if len(classes) > MOST_CLASSES_IN_TERMINAL:
        return Section(_ARM_TITLES[arm], [*summary, scores], [matrices, *evidence])
    return Section(_ARM_TITLES[arm], [*summary, matrices, scores], evidence)


def _score_cells(scores: Scores, classes: list[str], by_class: bool) -> dict[str, str]:
    if not classes:
        return {"RMSE": significant(scores.rmse), "MAE": significant(scores.mae)}
    names = [repr(shortened(label, 20)) for label in classes]
    pairs = [("mean", scores.precision, scores.recall)]
    if len(classes) == 2:
        pairs = [
            (f"{names[1]} (positive)", scores.precision, scores.recall),
            (names[0], scores.negative_precision, scores.negative_recall),
        ]
    elif by_class:
        each = enumerate(zip(names, scores.by_class.values(), strict=True), 1)
        pairs += [(f"{n} {name}", own.precision, own.recall) for n, (name, own) in each]
    cells: dict[str, str] = {}
    for name, precision, recall in pairs:
        cells |= {f"precision, {name}": percent(precision), f"recall, {name}": percent(recall)}
    return cells | {"accuracy": percent(scores.accuracy), "F1": percent(scores.f1)}


def _totals(engines: dict[str, Scores], classes: list[str]) -> tuple[Block, Block]:
    step = -1 if len(classes) == 2 else 1  # the positive class first
    matrices = [
        confusion_table(name, classes[::step], [row[::step] for row in scores.matrix[::step]])
        for name, scores in engines.items()
        if scores.matrix and len(classes) <= MOST_CLASSES_DRAWN
    ]
    cells = [_score_cells(scores, classes, by_class=True) for scores in engines.values()]
    rows = [[score, *(column[score] for column in cells)] for score in cells[0]]
    if any(scores.unpredicted for scores in engines.values()):
        rows.append(["rows unpredicted", *(f"{own.unpredicted:,}" for own in engines.values())])
    return SideBySide(matrices), Table("", ["score", *engines], rows)


def _fold_table(arms: dict[str, Arm], classes: list[str]) -> Table:
    def cells(scores: Scores) -> dict[str, str]:
        counts = vars(scores.confusion) if scores.confusion else {}
        named = {name.upper(): str(count) for name, count in counts.items()}
        return named | _score_cells(scores, classes, by_class=False)

    rows = [
        [f"{fold + 1}: {name}", *cells(arm.folds[fold]).values()]
        for fold in range(len(arms["R"].folds))
        for name, arm in arms.items()
    ]
    return Table("Every score in every fold", ["fold", *cells(arms["R"])], rows, folded=True)


def _by_fold(arms: dict[str, Arm], score: str) -> Plot:
    def points(folds: list[Scores]) -> Points:
        values = [getattr(scores, score) for scores in folds]
        return [(fold, value) for fold, value in enumerate(values, 1) if value is not None]

    r, title = arms["R"], METRICS[score].title
    series = [Series(name, points(arm.folds), "joined") for name, arm in arms.items()]
    if r.other_seeds:
        runs = sorted(point for folds in [r.folds, *r.other_seeds] for point in points(folds))
        highs, lows = dict(runs), dict(reversed(runs))
        name = f"R under {len(r.other_seeds) + 1} seeds"
        series.insert(0, Series(name, [*highs.items(), *lows.items()], "band"))
    y = Axis.around(
        title, [value for one in series for _, value in one.points], METRICS[score].in_points
    )
    return Plot(f"{title[0].upper()}{title[1:]} by fold", fold_axis(len(r.folds)), y, series)


def _against_r(name: str, judgement: Judgement) -> Plot:
    points, what = judgement.probabilities, "Probabilities"
    x = unit_axis("R")
    if judgement.values:
        points, what = judgement.values, "Values"
        x = Axis.around("R", [value for point in points for value in point])
    series = [
        Series("equal", [(end, end) for end in (x.ticks[0], x.ticks[-1])], "guide"),
        Series("a sample of rows", points, "dots"),
    ]
    return Plot(f"{what}: {name} against R", x, replace(x, label=name), series)
