"""What a reader must know before signing a comparison."""

import inspect
from pathlib import Path
from typing import Any

import pandas as pd

import r_reference
from parity.comparison.ports import Port
from parity.comparison.r_side import RSide
from parity.comparison.recording import RecordedR
from parity.comparison.setting import Setting
from parity.data.folds import Folds
from parity.evaluation.facts import now, source_file
from parity.options import CompareOptions
from parity.read.source import Source
from parity.results.common import SignOff, SourceFile
from parity.results.compare import Engine, Status
from parity.wording import counted, listed, shortened

_RULES: dict[Status | None, str] = {
    "identical": (
        "A port is identical if, on the same rows and seeds, every stage that both sides have and"
        " every prediction equal R's, but for rounding."
    ),
    "equivalent": (
        "A port is equivalent if only rounding before its last model parts it from R, or if no "
        "deterministic stage differs and its predictions, precision and recall are shown at 90% "
        "to lie within the margin of {margin:g} of R's."
    ),
    "inconclusive": (
        "A port is inconclusive if it is shown neither to differ from R nor to lie within the "
        "margin of {margin:g}, or if some of R's output could not be compared."
    ),
    "different": (
        "A port is different if a stage that no seed moves is out of tolerance, or if its "
        "predictions lie further from R's than R's own seeds can explain."
    ),
    None: "No port was compared, so there is no status.",
}


def sign_off(
    source: Source, options: CompareOptions, setting: Setting, folds: Folds, r: RSide,
    ports: list[Port], engines: dict[str, Engine], status: Status | None,
) -> SignOff:  # fmt: skip
    tested, not_tested = _scope(setting, folds, r, engines)
    recorded = None
    if isinstance(r, RecordedR):
        recorded = f"a recording of {r.recording.date}, made with R {r.versions['R']}"
    return SignOff(
        ran_at=now(),
        recorded=recorded,
        files=_files(source, options, r, ports),
        settings={name: text for port in ports for name, text in _settings(port, folds).items()},
        rule=_RULES[status].format(margin=options.margin),
        tested=tested,
        not_tested=not_tested,
    )


def _files(
    source: Source, options: CompareOptions, r: RSide, ports: list[Port]
) -> list[SourceFile]:
    is_frame = isinstance(source, pd.DataFrame)
    files = [
        SourceFile("data", "a frame; see its fingerprint", None)
        if is_frame
        else source_file("data", source)
    ]
    if isinstance(r, RecordedR):
        files.append(source_file("recording", r.path))
        if script := r.recording.script:
            files.append(SourceFile("R script", Path(script.path).name, script.sha256))
        else:
            files.append(SourceFile("R script", "the bundled experiment, as it was recorded", None))
    else:
        files.append(
            source_file(
                "R script", options.r_script or Path(r_reference.__file__).with_name("experiment.R")
            )
        )
    files += [source_file("folds", options.folds_file)] if options.folds_file else []
    for port in (port for port in ports if port.name == "port"):
        own = [source_file("port", path) for path in port.files()]
        files += own or [
            SourceFile("port", "an object with no file of your own; see its settings", None)
        ]
    return files


def _settings(port: Port, folds: Folds) -> dict[str, str]:
    """By arm, as the first fold has them."""
    seed, settings = int(folds.seeds[0, 0]), {}
    for arm, make in port.arms.items():
        model = make(seed)
        given = {
            n: v
            for n, v in model.get_params().items()
            if not (hasattr(v, "fit") or n.endswith(("steps", "members")))
        }
        seeded = [name for name, value in given.items() if isinstance(value, int) and value == seed]
        usual = [f"{name}={_shown(value)}" for name, value in given.items() if name not in seeded]
        parts = [model, *(value for value in model.get_params().values() if hasattr(value, "fit"))]
        settings[f"{port.name}, {arm}"] = (
            f"{listed((type(p).__name__ for p in parts), 20)}: "
            f"{listed(usual, 200) or 'no settings'}"
        )
        changes = [f"{name} is each fold's seed" for name in seeded] + port.changes
        settings[f"{port.name}, {arm}: set by us"] = "; ".join(changes) or "nothing"
    return settings


def _shown(value: Any) -> str:
    return str(value.__name__) if inspect.isroutine(value) else shortened(repr(value), 200)


def _scope(
    setting: Setting, folds: Folds, r: RSide, engines: dict[str, Engine]
) -> tuple[list[str], list[str]]:
    data, rows = setting.data, sum(len(split.test) for split in folds)
    judged = {
        f"{name}, {arm}": own.parity
        for name, engine in engines.items()
        for arm, own in engine.arms.items()
        if own.parity
    }
    tested = [
        f"{counted(rows, 'row')} in {counted(len(folds), 'fold')}, each predicted by models that "
        "did not train on it."
    ]
    tested += [
        f"{name}: {listed((stage.name for stage in own.stages), 30)}."
        for name, own in judged.items()
    ]
    not_tested = [
        f"{name}: {listed(own.not_compared, 30)}."
        for name, own in judged.items()
        if own.not_compared
    ]
    if data.classes and not any(own.probabilities or own.not_compared for own in judged.values()):
        not_tested.append("Probabilities: only labels were compared.")
    gaps = int(data.features.isna().sum().sum())
    if gaps and not setting.prepares:
        tested.append(f"Gaps: both sides met the table's {counted(gaps, 'missing cell')}.")
    else:
        not_tested.append(
            "Gaps: "
            f"{'they were filled before either side saw them' if gaps else 'the table has none'}."
        )
    not_tested.append("How the file is read: R got our reading of it, and not that of read.csv.")
    not_tested.append("Rows unlike this table's, such as those with new levels or larger values.")
    if isinstance(r, RecordedR):
        not_tested += r.unchecked
    if r.defined:
        not_tested.append("Files that the R script sources or reads have no digest here.")
    return tested, not_tested
