"""`compare`, from the data to the result."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np

from parity.comparison.judge import judge
from parity.comparison.noise import Runs, extra_seeds
from parity.comparison.ports import Port, built_in_port, users_port
from parity.comparison.r_engine import DEFAULT_TREES, REngine
from parity.comparison.scores import scores_of
from parity.comparison.trials import Contest, Reseeded, Trials, model_name
from parity.data.dataset import Dataset
from parity.data.findings import describe
from parity.data.folds import Folds
from parity.data.folds_file import choose_folds
from parity.data.loading import load_dataset
from parity.data.prepare import FILLED, prepare_hint
from parity.evaluation.facts import common_facts, fold_facts
from parity.evaluation.loop import FoldLoop
from parity.evaluation.predictions import Predictions
from parity.evaluation.predictions_file import Tables, tables_of
from parity.options import CompareOptions
from parity.read.source import Source
from parity.results.compare import STATUSES, Arm, CompareResult, Engine, Judgement
from parity.runtime.parallel import Cores, job_count
from r_reference.workers import RWorkers

_ONE_SPLIT = (
    "One split can show that the port equals R, or where it does not, for these training rows and "
    "these test rows. It cannot show what either does when trained on others, and it tests fewer "
    "rows than folds would, so `equivalent` is harder to reach."
)


def run_comparison(
    source: Source, options: CompareOptions, workers: RWorkers
) -> tuple[CompareResult, Tables]:
    """The result, and the tables that are saved beside it."""
    data, contest = _set_up(source, options, workers)
    folds, fold_notes = _folds(data, options)
    loop = FoldLoop(data, folds, Cores(job_count(options), use_threads=True), options.progress)
    # Libraries warn of what the notes tell, and filters cannot safely be set thread by thread.
    with warnings.catch_warnings(action="ignore"):
        run = loop.run(contest.run, f"Running {len(folds)} folds in R and in Python")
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

    is_named = options.engine or options.port is not None
    deciding = [port.name for port in contest.ports] if is_named else ["exact"]
    notes = [*data.notes, *fold_notes, *describe(run.findings), *contest.r.notes()]
    if "model" in contest.arms and options.port is None:
        notes.append("With no --port, fit_predict is compared with the bundled ports of the stack.")
    result = CompareResult(
        answer=" ".join(_sentence(port.name, engines[port.name]) for port in contest.ports),
        notes=notes,
        command=options.command("compare", source),
        status=max((engines[name].status or "identical" for name in deciding), key=STATUSES.index),
        deciding=deciding,
        margin=options.margin,
        folds=fold_facts(folds),
        engines=engines,
        **common_facts(data, options, ["scikit-learn", "statsmodels", "numba"], workers.versions),
    )
    return result, partial(tables_of, run.predictions, data, folds)


def _set_up(source: Source, options: CompareOptions, workers: RWorkers) -> tuple[Dataset, Contest]:
    """Both sides always get the same table, which is prepared only if neither is the user's."""
    prepares = options.prepare or (options.port is None and not options.r_script)
    data = load_dataset(source, options, options.task, every_column=not prepares)
    data = data.plain() if prepares else data
    gaps = data.gap_notes(FILLED if prepares else "left for R and the port to deal with")
    data = replace(data, notes=[*data.notes, *gaps])
    r = REngine(workers, options.trees or DEFAULT_TREES, options.r_script)
    has_model = "fit_predict" in r.defined
    if not has_model:
        r.make_room_for_forests(len(data.y))
    names = options.engine or (() if options.port is not None else ("exact", "sklearn"))
    hint = "" if prepares else prepare_hint(data.features)
    arms = ("model",) if has_model else ("forest", "stack")
    ports = [built_in_port(name, r.trees, len(data.classes), arms, hint) for name in names]
    if options.port is not None:
        ports.append(users_port(options.port, arms[-1], r.trees, data, hint))
    return data, Contest(r, ports, prepares, hint)


def _folds(data: Dataset, options: CompareOptions) -> tuple[Folds, list[str]]:
    folds, notes = choose_folds(data, options, repeats=1)
    if len(folds) > folds.per_repeat:
        folds = replace(folds, fold_of=folds.fold_of[:1], seeds=folds.seeds[:1])
        notes.append("compare tests each row once, so it uses only the file's first repeat.")
    return folds, notes + [_ONE_SPLIT] * (len(folds) == 1)


def _with_other_seeds(
    contest: Contest, loop: FoldLoop, table: Predictions, trials: list[Trials]
) -> tuple[Predictions, list[dict[str, Reseeded]]]:
    """Only for the arms in which R draws, and some port differs."""
    differing = {key for fold in trials for key, trial in fold.items() if not trial.is_identical}
    drawing = {arm for fold in trials for (_, arm), trial in fold.items() if trial.r.draws}
    arms = [arm for arm in contest.arms if arm in drawing & {arm for _, arm in differing}]
    if not arms:
        return table, []
    proved: list[Port] = [
        port
        for port in contest.ports
        if port.name == "exact" and "exact" not in dict(differing) and not contest.r.script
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
