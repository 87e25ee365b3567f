"""`check`, from the data to the result."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from parity.checking import evidence
from parity.checking.evaluate import FoldScores, evaluate_fold
from parity.checking.metrics import Predictions, confusion_matrix
from parity.checking.plan import GUESS, STACK, Plan, make_plan
from parity.checking.ruling import in_words, rule
from parity.data.findings import describe
from parity.data.folds import Folds
from parity.data.folds_file import choose_folds, folds_table
from parity.errors import InputError
from parity.options import (
    CLASS_METRICS,
    LOSSES,
    NUMBER_METRICS,
    CheckOptions,
    refuse_margin_in_points,
)
from parity.read.source import Source
from parity.report.facts import common_facts, fold_facts
from parity.report.results import CheckResult, Model
from parity.runtime import parallel
from parity.wording import listed, quoted
from python_impl.arrays import Array, Floats

_MOST_ROWS_TO_REPEAT = 10_000


def run_check(source: Source, options: CheckOptions) -> tuple[CheckResult, dict[str, pd.DataFrame]]:
    """The result, and the tables that are saved beside it."""
    plan = make_plan(source, options)
    data = plan.dataset
    metric, metric_notes = _deciding_metric(plan, options.metric)
    if options.margin and metric not in LOSSES:
        refuse_margin_in_points(options.margin)
    repeats = options.repeats or (3 if len(data.y) <= _MOST_ROWS_TO_REPEAT else 1)
    folds, fold_notes = choose_folds(data, options, repeats)
    outcomes = _evaluate(plan, folds, options)

    table = {
        name: {m: np.array([outcome.scores[name][m] for outcome in outcomes]) for m in scores}
        for name, scores in outcomes[0].scores.items()
    }
    real, predictions = _first_repeat(plan, folds, outcomes)
    models = {
        name: _model(plan, name, table[name], metric, real, predictions[name]) for name in table
    }
    one_class_only = all(outcome.one_class_only for outcome in outcomes)
    ruling = rule(table, plan.singles, folds, metric, options.margin, one_class_only)
    singles = {name: predictions[name] for name in plan.singles}
    shown = {name: predictions[name] for name in (STACK, ruling.against)}
    findings = describe(outcome.findings for outcome in outcomes)
    result = CheckResult(
        answer=in_words(ruling, metric, len(data.y)),
        notes=[*data.notes, *metric_notes, *fold_notes, *findings, *ruling.caveats],
        verdict=ruling.verdict,
        against=ruling.against,
        use=ruling.use,
        margin=ruling.margin,
        differences=ruling.differences,
        command=options.command("check", source),
        recipe=plan.recipe,
        metric=metric,
        folds=fold_facts(folds),
        constant_guess=models.pop(GUESS),
        models=models,
        error_correlations=evidence.error_correlations(real, singles),
        importances=evidence.mean_importances([outcome.importances for outcome in outcomes]),
        curves=evidence.curves(real, shown),
        fit_seconds={name: float(np.mean([o.seconds[name] for o in outcomes])) for name in models},
        **common_facts(data, options, ["scikit-learn", "numba"], {}),
    )
    return result, {"folds.csv": folds_table(data, folds)}


def _evaluate(plan: Plan, folds: Folds, options: CheckOptions) -> list[FoldScores]:
    task: Callable[[int], FoldScores] = partial(evaluate_fold, plan, folds)
    if options.scheduler or parallel.has_dask_client():
        from parity.runtime import cluster

        workers, task = cluster.on_cluster(options.scheduler), cluster.sealed(task)
    else:
        workers = plan.local_workers(parallel.job_count(options))
    with workers:
        label = f"Fitting {plan.recipe} on {len(folds)} folds"
        return parallel.run_all(task, len(folds), label, options.progress)


def _deciding_metric(plan: Plan, asked: str | None) -> tuple[str, list[str]]:
    """Chosen before any fit, so that no result can pick its own judge."""
    y, classes = plan.dataset.y, plan.dataset.classes
    if asked is None:
        if classes and (share := np.bincount(y).max() / len(y)) > 0.8:
            return "auc", [f"AUC decides, because one class holds {share:.0%} of the rows."]
        return "macro-f1" if classes else "rmse", []
    fitting = CLASS_METRICS if classes else NUMBER_METRICS
    if asked not in fitting:
        kind = "classes" if classes else "numbers"
        raise InputError(f"--metric {asked} does not score {kind}. Choose from {listed(fitting)}.")
    if asked == "rmsle" and y.min() < 0:
        raise InputError(
            f"--metric rmsle needs a target of 0 or more, and the least is {y.min():g}."
        )
    models = [*plan.stack.members, ("final", plan.stack.final)]
    lacking = [name for name, model in models if not hasattr(model, "predict_proba")]
    if asked in ("log-loss", "brier") and lacking:
        raise InputError(
            f"--metric {asked} needs probabilities, and gets none from {quoted(lacking)}."
        )
    return asked, []


def _first_repeat(
    plan: Plan, folds: Folds, outcomes: list[FoldScores]
) -> tuple[Array, dict[str, Predictions]]:
    """The real values and every model's predictions, with each tested row once."""
    first = [outcome.predictions for outcome in outcomes if outcome.predictions]
    real = plan.dataset.y[np.concatenate([folds[index].test for index in range(len(first))])]
    pooled = {}
    for name in first[0]:
        values, probabilities = zip(*(fold[name] for fold in first), strict=True)
        stacked = np.concatenate(probabilities) if plan.dataset.classes else None
        pooled[name] = Predictions(np.concatenate(values), stacked)
    return real, pooled


def _model(
    plan: Plan, name: str, by_metric: dict[str, Floats], metric: str, real: Array, made: Predictions
) -> Model:
    means = {m: None if np.isnan(v).all() else float(np.nanmean(v)) for m, v in by_metric.items()}
    if plan.dataset.y.min() < 0:
        means["rmsle"] = None  # some folds may have one, but not the table
    classes = len(plan.dataset.classes)
    role: Literal["single", "extra"] = "single" if name in plan.singles else "extra"
    return Model(
        role="judged" if name == STACK else role,
        score=means[metric],
        folds=[None if np.isnan(score) else score for score in by_metric[metric].tolist()],
        scores=means,
        confusion=confusion_matrix(real, made.values, classes).tolist() if classes else None,
    )
