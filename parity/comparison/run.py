"""`compare`, from the data to the result."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.comparison.judge import judge
from parity.comparison.outputs import Output
from parity.comparison.ports import Port, built_in_port, users_port
from parity.comparison.r_engine import DEFAULT_TREES, REngine
from parity.comparison.scores import count, scores_of
from parity.comparison.trials import Bench, FoldOutcome
from parity.data.dataset import Dataset, load_dataset
from parity.data.findings import Finding, describe
from parity.data.folds import Folds
from parity.data.folds_file import choose_folds, folds_table
from parity.evaluation.facts import common_facts, fold_facts
from parity.evaluation.loop import FoldLoop
from parity.options import CompareOptions
from parity.read.source import Source
from parity.results.compare import STATUSES, Arm, CompareResult, Engine, Judgement
from parity.runtime.parallel import Cores, job_count
from parity.wording import quoted, spreadsheet_text
from r_reference.workers import RWorkers

OtherSeeds = list[dict[str, list[Output]]]  # by fold, arm and seed


def run_comparison(
    source: Source, options: CompareOptions, workers: RWorkers, ports: list[Port] | None = None
) -> tuple[CompareResult, dict[str, pd.DataFrame]]:
    """The result, and the tables that are saved beside it."""
    dataset = load_dataset(source, options, "classification", only_two=True)
    folds, fold_notes = choose_folds(dataset, options, repeats=1)
    if len(folds.seeds) > 1:
        folds = Folds(folds.fold_of[:1], folds.seeds[:1], folds.in_time, folds.scheme)
        fold_notes.append("compare tests each row once, so it uses only the file's first repeat.")
    r = REngine(workers, dataset, options.trees or DEFAULT_TREES, options.r_script)
    bench = Bench(dataset, folds, r, ports or _ports(dataset, options, r))

    # Libraries warn of what the notes tell, and filters cannot safely be set thread by thread.
    loop = FoldLoop(dataset, folds, Cores(job_count(options), use_threads=True), options.progress)
    with warnings.catch_warnings(action="ignore"):
        run = loop.run(bench.run, f"Running {len(folds)} folds in R and in Python")
        outcomes = run.details
        other_seeds = _other_seeds(bench, outcomes, loop)

    engines = {"r": _r_engine(bench, outcomes, other_seeds)}
    for port in bench.ports:
        engines[port.name] = _port_engine(bench, port, outcomes, other_seeds, options.margin)
    named = options.engine or options.port is not None or ports
    deciding = [port.name for port in bench.ports] if named else ["exact"]
    notes = [*dataset.notes, *fold_notes, *describe(run.findings), *r.notes()]
    if "model" in bench.arms and options.port is None:
        notes.append("With no --port, fit_predict is compared with the bundled ports of the stack.")
    if unmatched := sorted(outcomes[0].unmatched_stages):
        notes.append(
            f"No port exposes these stages of R's, so they went unchecked: {quoted(unmatched)}."
        )
    result = CompareResult(
        answer=" ".join(_sentence(port.name, engines[port.name]) for port in bench.ports),
        notes=notes,
        command=options.command("compare", source),
        status=max((engines[name].status or "identical" for name in deciding), key=STATUSES.index),
        deciding=deciding,
        margin=options.margin,
        folds=fold_facts(folds),
        engines=engines,
        **common_facts(
            dataset, options, ["scikit-learn", "statsmodels", "numba"], workers.versions
        ),
    )
    tables = {"folds.csv": folds_table(dataset, folds), "predictions.csv": _rows(bench, outcomes)}
    return result, tables


def _ports(dataset: Dataset, options: CompareOptions, r: REngine) -> list[Port]:
    has_model = "fit_predict" in r.replaced
    names = options.engine or (() if options.port is not None else ("exact", "sklearn"))
    arms = ("model",) if has_model else ("forest", "stack")
    ports = [built_in_port(name, r.trees, arms) for name in names]
    if options.port is not None:
        has_factors = "factor" in dataset.kinds.values()
        ports.append(users_port(options.port, arms[-1], r.trees, has_factors))
    return ports


def _other_seeds(bench: Bench, outcomes: list[FoldOutcome], loop: FoldLoop) -> OtherSeeds:
    differing = {key for o in outcomes for key, trial in o.trials.items() if not trial.is_identical}
    arms = tuple(
        arm
        for arm in bench.arms
        if any(arm == key[1] for key in differing) and any(o.r[arm].random for o in outcomes)
    )
    if not arms:
        return [{} for _ in outcomes]
    proved = [p for p in bench.ports if p.name == "exact" and "exact" not in dict(differing)]
    task = partial(bench.run_other_seeds, arms, next(iter(proved), None))
    return loop.run(task, "Measuring R's seed noise").details


def _arm(counts: Sequence[ArrayLike]) -> Arm:
    total = scores_of(np.sum(np.array(counts), axis=0))
    return Arm(**vars(total), folds=[scores_of(fold) for fold in np.array(counts)])


def _r_engine(bench: Bench, outcomes: list[FoldOutcome], other_seeds: OtherSeeds) -> Engine:
    arms, real = {}, [bench.dataset.y[split.test] for split in bench.folds]
    for arm in bench.arms:
        by_seed = [
            [scores_of(count(run.labels, y)) for run, y in zip(runs, real, strict=True)]
            for runs in zip(*(fold.get(arm, []) for fold in other_seeds), strict=True)
        ]
        arms[arm] = replace(_arm([o.r[arm].counts for o in outcomes]), other_seeds=by_seed)
    return Engine(arms)


def _port_engine(
    bench: Bench, port: Port, outcomes: list[FoldOutcome], other_seeds: OtherSeeds, margin: float
) -> Engine:
    arms, judgements = {}, []
    for arm in port.arms:
        trials = [outcome.trials[port.name, arm] for outcome in outcomes]
        if arm == "model":
            aliased = not all(t.is_identical for t in trials) and bench.has_aliased_columns()
        else:
            aliased = any(kind is Finding.ALIASED for o in outcomes for kind, _ in o.findings)
        judgements.append(judge(trials, [r[arm] for r in other_seeds if arm in r], margin, aliased))
        counts = [count(trial.port.labels, trial.real) for trial in trials]
        arms[arm] = replace(_arm(counts), parity=judgements[-1])
    worst = max(judgements, key=lambda judgement: STATUSES.index(judgement.status))
    return Engine(arms, worst.status, worst.first_difference)


def _sentence(name: str, engine: Engine) -> str:
    judged: dict[str, Judgement] = {arm: a.parity for arm, a in engine.arms.items() if a.parity}
    arm, worst = next((arm, j) for arm, j in judged.items() if j.status == engine.status)
    who = "Your port" if name == "port" else f"The {name} port"
    relation = {"different": "different from", "inconclusive": "inconclusive against"}
    place = "" if worst.status == "identical" or len(judged) == 1 else f"in the {arm} arm, "
    return f"{who} is {relation.get(worst.status, f'{worst.status} to')} R: {place}{worst.reason}."


def _rows(bench: Bench, outcomes: list[FoldOutcome]) -> pd.DataFrame:
    dataset = bench.dataset
    labels = np.array([spreadsheet_text(label) for label in dataset.classes], dtype=object)
    parts = []
    for index, outcome in enumerate(outcomes):
        test = bench.folds[index].test
        columns = {
            "row": dataset.features.index[test],
            "line": dataset.lines[test],
            "fold": index + 1,
            "real": labels[dataset.y[test]],
        }
        runs: dict[tuple[str, str], Output] = {("r", arm): run for arm, run in outcome.r.items()}
        runs |= {key: trial.port for key, trial in outcome.trials.items()}
        for (engine, arm), run in runs.items():
            columns[f"{engine}_{arm}_label"] = labels[run.labels]
            columns[f"{engine}_{arm}_probability"] = run.probabilities
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts).sort_values("row")
