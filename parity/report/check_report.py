"""The sections of a `check` report."""

from itertools import chain

from parity.evaluation.metrics import METRICS
from parity.report.document import (
    MOST_CLASSES_DRAWN,
    MOST_CLASSES_IN_TERMINAL,
    Axis,
    Block,
    Code,
    Intervals,
    Plot,
    Section,
    Series,
    SideBySide,
    Table,
    Text,
    confusion_table,
    fold_axis,
    unit_axis,
)
from parity.results.check import CheckResult, Difference
from parity.results.common import Points
from parity.wording import UNDEFINED, percent

_MAIN_SCORES = 7  # as many as a terminal has room for
_TOP_FEATURES = 12
_MOST_FEATURES = 500


def check_sections(result: CheckResult) -> list[Section]:
    sections = [
        Section("To use it", [Code(result.use_command)] if result.use_command else []),
        _gains(result, "stack", result.differences),
        _gains(result, "blend", result.blend_differences),
        _scores(result),
        _makeup(result),
        _thresholds(result),
        _errors(result),
        _likeness(result),
        _features(result),
    ]
    return [section for section in sections if section.summary or section.evidence]


def _gains(result: CheckResult, judged: str, gains: dict[str, Difference]) -> Section:
    if not gains:
        return Section("", [])
    metric = result.gains_in
    scale, unit = (100, " in points") if METRICS[metric].in_points else (1, "")
    label = f"gain in {METRICS[metric].title}{unit}"
    rows = [
        [
            name,
            METRICS[metric].gain_text(d.mean),
            f"{METRICS[metric].gain_text(d.low)} to {METRICS[metric].gain_text(d.high)}",
        ]
        for name, d in gains.items()
    ]
    drawn = [(name, scale * d.low, scale * d.mean, scale * d.high) for name, d in gains.items()]
    ends = [0, scale * result.margin, *(end for row in drawn for end in row[1:])]
    chart = Intervals(
        f"Right of zero favours the {judged}",
        Axis.around(label, ends),
        scale * result.margin,
        drawn,
    )
    table = Table("", ["against", label, "95% interval"], rows)
    return Section(f"The {judged} against each single model", [chart, table])


def _scores(result: CheckResult) -> Section:
    metric, models = result.metric, result.models | {"constant guess": result.constant_guess}
    metrics = [*dict.fromkeys([metric, result.gains_in, *result.constant_guess.scores])]

    def table(caption: str, shown: list[str]) -> Table:
        rows = [
            [
                name + " *" * (model.role == "extra"),
                *(METRICS[m].text(model.scores[m]) for m in shown),
            ]
            for name, model in models.items()
        ]
        return Table(
            caption, ["model", *(METRICS[m].title.removesuffix(" score") for m in shown)], rows
        )

    main, rest = metrics[:_MAIN_SCORES], metrics[_MAIN_SCORES:]
    costs = ", ".join(f"{name} {seconds:.2g}" for name, seconds in result.fit_seconds.items())
    legend = Text(f"* Shown, but not judged. Seconds to fit once: {costs}.")
    series = [
        Series(
            name, [(i, s) for i, s in enumerate(models[name].folds, 1) if s is not None], "joined"
        )
        for name in ("stack", result.against)
    ]
    folds = len(result.constant_guess.folds)
    y = Axis.around(
        METRICS[metric].title,
        [s for one in series for _, s in one.points],
        METRICS[metric].in_points,
    )
    better = "lower" if METRICS[metric].is_loss else "higher"
    by_fold = [
        [str(i + 1), *(METRICS[metric].text(m.folds[i]) for m in models.values())]
        for i in range(folds)
    ]
    evidence: list[Block] = [
        SideBySide([Plot(f"Score by fold ({better} is better)", fold_axis(folds), y, series)]),
        Table(
            f"Every model's {METRICS[metric].title} in every fold",
            ["fold", *models],
            by_fold,
            folded=True,
        ),
    ]
    more = [table("Further scores", rest)] if rest else []
    summary = [table("Means over the folds", main), legend, *_pooled(result)]
    return Section("Scores", summary, [*more, *evidence])


def _pooled(result: CheckResult) -> list[Block]:
    """Where it shows that the gains are not differences between means over the folds."""
    metric = METRICS[result.metric]
    models = {n: m for n, m in result.models.items() if m.role != "extra" and m.pooled is not None}
    if all(metric.text(model.pooled) == metric.text(model.score) for model in models.values()):
        return []
    scores = ", ".join(f"{name} {metric.text(model.pooled)}" for name, model in models.items())
    return [Text(f"The gains compare {metric.title} over all the rows: {scores}.")]


def _makeup(result: CheckResult) -> Section:
    columns = {"weight in the blend": result.weights, "the stack leans on it": result.leans_on}
    columns = {title: shares for title, shares in columns.items() if shares}
    rows = [
        [name, *(f"{shares[name]:.0%}" if name in shares else "" for shares in columns.values())]
        for name in dict.fromkeys(chain(*columns.values()))
    ]
    table = Table("Means over the folds", ["", *columns], rows)
    return Section("What the blend and the stack are made of", [table] if rows else [])


def _thresholds(result: CheckResult) -> Section:
    by_model, used = result.by_threshold, result.threshold or 0.5
    rows = [
        [
            f"{cuts[0].threshold:.3g}" + " (used)" * (cuts[0].threshold == used),
            *(percent(score) for cut in cuts for score in (cut.precision, cut.recall)),
        ]
        for cuts in zip(*by_model.values(), strict=True)
    ]
    header = ["threshold", *(f"{n}: {s}" for n in by_model for s in ("precision", "recall"))]
    table = Table("A row is positive where its probability is above the threshold", header, rows)
    return Section("Precision and recall by threshold", [], [table] if rows else [])


def _errors(result: CheckResult) -> Section:
    classes = result.data.classes
    matrices = {
        name: confusion_table(name, classes, model.confusion)
        for name, model in result.models.items()
        if model.confusion and len(classes) <= MOST_CLASSES_DRAWN
    }
    main = SideBySide(
        [matrices.pop(name) for name in ("stack", result.against) if name in matrices]
    )
    plots = SideBySide([_curve(kind, by_model) for kind, by_model in result.curves.items()])
    others = [
        Table(f"Confusion matrix of {t.caption}", t.header, t.rows, t.shades, folded=True)
        for t in matrices.values()
        if len(classes) * len(matrices) <= 4 * MOST_CLASSES_DRAWN
    ]
    title = "Where the errors fall" + (", in the first repeat" if result.folds.repeats > 1 else "")
    if 0 < len(classes) <= MOST_CLASSES_IN_TERMINAL:
        return Section(title, [main], [plots, *others])
    return Section(title, [], [main, plots, *others])


def _curve(kind: str, by_model: dict[str, Points]) -> Plot:
    if kind == "residuals":
        points = [point for own in by_model.values() for point in own]
        x = Axis.around("predicted", [predicted for predicted, _ in points])
        y = Axis.around("real less predicted", [0, *(residual for _, residual in points)])
        guide = Series("no error", [(x.ticks[0], 0), (x.ticks[-1], 0)], "guide")
        dots = [Series(name, own, "dots") for name, own in by_model.items()]
        return Plot("Residuals of a sample of rows", x, y, [guide, *dots])
    if kind == "calibration":
        lines = [Series(name, own, "joined") for name, own in by_model.items()]
        guide = Series("perfect", [(0, 0), (1, 1)], "guide")
        return Plot(
            "Calibration", unit_axis("probability given"), unit_axis("share true"), [guide, *lines]
        )
    lines = [Series(name, own, "line") for name, own in by_model.items()]
    return Plot("Precision against recall", unit_axis("recall"), unit_axis("precision"), lines)


def _likeness(result: CheckResult) -> Section:
    table = result.error_correlations
    pairs = [r for a in table for b, r in table[a].items() if a < b and r is not None]
    if not pairs:
        return Section("", [])
    low, high = f"{min(pairs):.2f}", f"{max(pairs):.2f}"
    sentence = Text(
        f"The single models' errors correlate at {low if low == high else f'{low} to {high}'}. "
        "The nearer that is to 1, the less a stack can gain by combining them."
    )
    numbers = [str(number) for number in range(1, len(table) + 1)]
    rows = [
        [
            f"{number} {name}",
            *(UNDEFINED if r is None else f"{r:.2f}" for r in table[name].values()),
        ]
        for number, name in zip(numbers, table, strict=True)
    ]
    shades = [[max(r or 0, 0) ** 4 for r in row.values()] for row in table.values()]
    matrix = Table("Correlation of errors, row by row", ["model", *numbers], rows, shades)
    return Section("How alike the errors are", [sentence], [matrix])


def _features(result: CheckResult) -> Section:
    by_model = result.importances
    if not by_model:
        return Section("", [])
    shares = {
        name: [own.get(name, 0) for own in by_model.values()]
        for name in dict.fromkeys([*result.data.features, *chain(*by_model.values())])
    }
    ranked = sorted(shares, key=lambda name: -sum(shares[name]))
    largest = max(map(max, shares.values())) or 1

    def table(caption: str, names: list[str], folded: bool) -> Table:
        rows = [[name, *(f"{share:.1%}" for share in shares[name])] for name in names]
        shades = [[share / largest for share in shares[name]] for name in names]
        return Table(caption, ["feature", *by_model], rows, shades, folded=folded)

    blocks: list[Block] = [
        table("Share of each tree model's importance", ranked[:_TOP_FEATURES], False)
    ]
    if rest := ranked[_TOP_FEATURES:_MOST_FEATURES]:
        blocks.append(table(f"The next {len(rest)} features", rest, True))
    return Section("Feature importances", [], blocks)
