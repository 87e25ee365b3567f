"""`check`, from the data to the result."""

from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from parity import parallel
from parity.checking import evidence
from parity.checking.answer import answer
from parity.checking.evaluate import FoldScores, evaluate_fold
from parity.checking.metrics import Predictions, confusion_matrix
from parity.checking.plan import GUESS, STACK, Plan, make_plan
from parity.checking.verdict import Design, decide, default_margin
from parity.data.findings import describe
from parity.data.folds import Folds
from parity.data.folds_file import choose_folds, folds_table
from parity.data.read import Source
from parity.errors import InputError, listed, quoted
from parity.options import CLASS_METRICS, LOSSES, NUMBER_METRICS, CheckOptions
from parity.report.facts import common_facts, fold_facts
from parity.report.results import CheckResult, Model
from python_impl.arrays import Array, Floats

_MOST_ROWS_TO_REPEAT = 10_000

FoldTable = dict[str, dict[str, Floats]]  # each fold's score, by model and metric


def run_check(source: Source, options: CheckOptions) -> tuple[CheckResult, dict[str, pd.DataFrame]]:
    """The result, and the tables that are saved beside it."""
    plan = make_plan(source, options)
    data = plan.dataset
    metric, metric_notes = _deciding_metric(plan, options.metric)
    repeats = options.repeats or (3 if len(data.y) <= _MOST_ROWS_TO_REPEAT else 1)
    folds, fold_notes = choose_folds(data, options, repeats)
    with _workers(plan, options):
        label = f"Fitting {plan.recipe} on {len(folds)} folds"
        task = partial(evaluate_fold, plan, folds)
        outcomes = parallel.run_all(task, len(folds), label, options.progress)

    table = {
        name: {m: np.array([outcome.scores[name][m] for outcome in outcomes]) for m in scores}
        for name, scores in outcomes[0].scores.items()
    }
    real, predictions = _first_repeat(plan, folds, outcomes)
    models = {
        name: _model(plan, name, table[name], metric, real, predictions[name]) for name in table
    }
    judged = _judge(
        plan, folds, table, metric, options.margin, all(o.one_class_only for o in outcomes)
    )
    singles = {name: predictions[name] for name in plan.singles}
    shown = {name: predictions[name] for name in (STACK, judged["against"])}
    result = CheckResult(
        notes=[
            *data.notes,
            *metric_notes,
            *fold_notes,
            *describe(o.findings for o in outcomes),
            *judged.pop("notes"),
        ],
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
        **judged,
        **common_facts(data, options, ["scikit-learn", "numba"], {}),
    )
    return result, {"folds.csv": folds_table(data, folds)}


def _workers(plan: Plan, options: CheckOptions) -> Any:
    if options.scheduler or parallel.has_dask_client():
        return parallel.on_cluster(options.scheduler)
    return plan.local_workers(parallel.job_count(options))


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
        raise InputError(f"--metric {asked} needs probabilities, which {quoted(lacking)} lacks.")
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


def _judge(
    plan: Plan, folds: Folds, table: FoldTable, metric: str, margin: float | None, one_class: bool
) -> dict[str, Any]:
    ratios = [
        len(split.test) / len(split.train) for split in map(folds.__getitem__, range(len(folds)))
    ]
    design = partial(Design, folds=folds.seeds.shape[1], test_to_train=float(np.mean(ratios)))
    scores = {name: by_metric[metric] for name, by_metric in table.items()}
    gains = {
        n: design(metric).gain(scores[STACK], scores[n], len(plan.singles)) for n in plan.singles
    }
    differences = {name: gain for name, gain in gains.items() if gain}
    if not differences:
        raise InputError(
            f"Fewer than two folds have test rows that {metric} can be computed on. "
            "Use fewer --folds, or another --metric."
        )
    best = min(differences, key=lambda name: differences[name].mean)
    margin = default_margin(metric, float(np.nanmean(scores[best]))) if margin is None else margin
    verdict, against = ("inconclusive", best) if one_class else decide(differences, margin)
    rows = None if one_class else len(plan.dataset.y)
    words = answer(verdict, against, best, differences[against], metric, margin, rows)

    def beats_guessing(name: str) -> bool:
        # Random labels beat a constant one in macro-F1, so a model must also rank the rows.
        metrics = [metric, "auc"] if plan.dataset.classes and metric not in LOSSES else [metric]
        leads = [design(m).gain(table[name][m], table[GUESS][m]) for m in metrics]
        return all(lead.low > 0 for lead in leads if lead)

    notes = []
    if one_class:
        notes.append("Every model predicts the same one class for all rows.")
    if not any(map(beats_guessing, [STACK, *plan.singles])):
        notes.append("No model clearly beats always guessing the same answer.")
    return {
        "answer": " ".join([words, *notes]),
        "notes": notes,
        "verdict": verdict,
        "against": against,
        "use": STACK if verdict == "helps" else best,
        "margin": margin,
        "differences": differences,
    }
