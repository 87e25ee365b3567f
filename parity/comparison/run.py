"""`compare`, from the data to the result."""

import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from parity.comparison.judge import judge
from parity.comparison.noise import Runs, extra_seeds
from parity.comparison.ports import Port, built_in_port, users_port
from parity.comparison.r_engine import REngine
from parity.comparison.r_side import DEFAULT_TREES, RSide
from parity.comparison.recording import RecordedR, record
from parity.comparison.recording_file import check_replaceable, read_recording
from parity.comparison.scores import scores_of
from parity.comparison.setting import Setting
from parity.comparison.sign_off import sign_off
from parity.comparison.trials import Contest, Reseeded, Trials, model_name
from parity.data.dataset import Dataset
from parity.data.findings import describe
from parity.evaluation.facts import common_facts, fold_facts
from parity.evaluation.loop import FoldLoop
from parity.evaluation.predictions import Predictions
from parity.evaluation.predictions_file import Tables, tables_of
from parity.options import CompareOptions
from parity.read.source import Source
from parity.results.compare import STATUSES, Arm, CompareResult, Engine, Judgement
from parity.runtime.parallel import Cores, job_count
from r_reference.workers import RWorkers


def run_comparison(
    source: Source, options: CompareOptions, workers: RWorkers | None
) -> tuple[CompareResult, Tables]:
    """The result, and the tables that are saved beside it. A --reference needs no `workers`."""
    command = options.command("compare", source)
    options, setting, r = _set_up(source, options, workers)
    data, contest = setting.data, Contest(r, _ports(options, setting, r), setting)
    folds = r.folds(setting) if isinstance(r, RecordedR) else setting.folds(options)
    loop = FoldLoop(data, folds, Cores(job_count(options), use_threads=True), options.progress)
    # Libraries warn of what the notes tell, and filters cannot safely be set thread by thread.
    with warnings.catch_warnings(action="ignore"):
        run = loop.run(contest.run, f"Running {len(folds)} folds")
        table, reseeded = _with_other_seeds(contest, loop, run.predictions, run.details)

    engines = {"r": Engine({arm: _r_arm(table, arm, data) for arm in contest.arms})}
    for port in contest.ports:
        arms = {}
        for arm in port.arms:
            trials = [fold[port.name, arm] for fold in run.details]
            moves = [fold[arm] for fold in reseeded if arm in fold]
            runs = _runs(table, port.name, arm, data.classes)
            parity = judge(trials, moves, runs, data, options.margin)
            arms[arm] = replace(_arm(table, model_name(port.name, arm), data), parity=parity)
        worst = _worst(arms)[1]
        engines[port.name] = Engine(arms, worst.status, worst.first_difference)

    is_named = options.engine or options.port is not None or not contest.ports
    deciding = [port.name for port in contest.ports] if is_named else ["exact"]
    status = max(
        (engines[n].status or "identical" for n in deciding), key=STATUSES.index, default=None
    )
    notes = [*data.notes, *folds.notes, *describe(run.findings), *r.notes()]
    if "model" in contest.arms and options.port is None and contest.ports:
        notes.append("With no --port, fit_predict is compared with the bundled ports of the stack.")
    signed = sign_off(source, options, setting, folds, r, contest.ports, engines, status)
    sentences = [_sentence(port.name, engines[port.name]) for port in contest.ports]
    if options.record:
        sentences.append(f"R's side is recorded in {options.record}.")
    elif signed.recorded:
        sentences.append(f"R's side is {signed.recorded}.")
    result = CompareResult(
        answer=" ".join(sentences),
        notes=notes,
        command=command,
        status=status,
        deciding=deciding,
        margin=options.margin,
        folds=fold_facts(folds),
        engines=engines,
        sign_off=signed,
        **common_facts(data, options, ["scikit-learn", "statsmodels", "numba"], r.versions),
    )
    return result, partial(tables_of, run.predictions, data, folds)


def _set_up(
    source: Source, options: CompareOptions, workers: RWorkers | None
) -> tuple[CompareOptions, Setting, RSide]:
    """Both sides always get the same table, which is prepared only if neither is the user's."""

    def read(options: CompareOptions, has_script: bool) -> Setting:
        return Setting.read(
            source, options, options.prepare or (options.port is None and not has_script)
        )

    if options.reference:
        path = Path(options.reference)
        recorded = RecordedR(read_recording(path), path, source, options)
        return recorded.options, read(recorded.options, bool(recorded.defined)), recorded
    assert workers
    if options.record:
        check_replaceable(Path(options.record))
    setting = read(options, bool(options.r_script))
    r = REngine(workers, options.trees or DEFAULT_TREES, options.r_script)
    if r.arms != ("model",):
        r.make_room_for_forests(len(setting.data.y))
    if not options.record:
        return options, setting, r
    _ports(options, setting, r)  # so that one which cannot be built stops us before R runs
    return (
        options,
        setting,
        RecordedR(record(source, options, r, setting), Path(options.record), source, options),
    )


def _ports(options: CompareOptions, setting: Setting, r: RSide) -> list[Port]:
    needs_none = options.port is not None or (options.record and r.arms == ("model",))
    names = options.engine or (() if needs_none else ("exact", "sklearn"))
    classes = len(setting.data.classes)
    ports = [built_in_port(name, r.trees, classes, r.arms, setting.hint) for name in names]
    if options.port is not None:
        ports.append(users_port(options.port, r.arms[-1], r.trees, setting.data, setting.hint))
    return ports


def _with_other_seeds(
    contest: Contest, loop: FoldLoop, table: Predictions, trials: list[Trials]
) -> tuple[Predictions, list[dict[str, Reseeded]]]:
    """Only for the arms in which R draws, and some port differs."""
    differing = {key for fold in trials for key, trial in fold.items() if not trial.is_identical}
    drawing = {arm for fold in trials for (_, arm), trial in fold.items() if trial.r.draws}
    arms = [arm for arm in contest.arms if arm in drawing & {arm for _, arm in differing}]
    if not arms:
        return table, []
    is_ours_and_live = isinstance(contest.r, REngine) and not contest.r.defined
    proved: list[Port] = [
        port
        for port in contest.ports
        if port.name == "exact" and "exact" not in dict(differing) and is_ours_and_live
    ]
    seeds = extra_seeds(len(trials))
    task = partial(contest.run_reseeded, trials, arms, seeds, next(iter(proved), None))
    run = loop.run(task, "Measuring R's seed noise")
    return replace(table, models=table.models | run.predictions.models), run.details


def _r_reseeded(table: Predictions, arm: str) -> list[str]:
    return [name for name in table.models if name.startswith(model_name("r", arm) + "_")]


def _runs(table: Predictions, port: str, arm: str, classes: list[str]) -> Runs:
    names = [model_name("r", arm), model_name(port, arm), *_r_reseeded(table, arm)]
    parts = [part for name in names for part in table.models[name] if part is not None]
    table = table.take(np.isfinite(sum(np.column_stack(parts).T)))
    r, own, *others = (table.models[name] for name in names)
    again = table.models.get(model_name(port, arm, 0))
    return Runs(table.folds, table.real, classes, r, own, others, again)


def _arm(table: Predictions, model: str, data: Dataset) -> Arm:
    folds = [scores_of(f.real, f.models[model], data.classes, False) for f in table.by_fold()]
    return Arm(**vars(scores_of(table.real, table.models[model], data.classes)), folds=folds)


def _r_arm(table: Predictions, arm: str, data: Dataset) -> Arm:
    others = [_arm(table, name, data).folds for name in _r_reseeded(table, arm)]
    return replace(_arm(table, model_name("r", arm), data), other_seeds=others)


def _worst(arms: dict[str, Arm]) -> tuple[str, Judgement]:
    judged = [(name, arm.parity) for name, arm in arms.items() if arm.parity]
    return max(judged, key=lambda pair: STATUSES.index(pair[1].status))


def _sentence(name: str, engine: Engine) -> str:
    arm, worst = _worst(engine.arms)
    who = "Your port" if name == "port" else f"The {name} port"
    relation = {"different": "different from", "inconclusive": "inconclusive against"}
    place = "" if worst.status == "identical" or len(engine.arms) == 1 else f"in the {arm} arm, "
    return f"{who} is {relation.get(worst.status, f'{worst.status} to')} R: {place}{worst.reason}."
