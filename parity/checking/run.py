"""`check`, from the data to the result."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from parity.checking import evidence
from parity.checking.answer import in_words
from parity.checking.evaluate import evaluate_fold
from parity.checking.plan import BLEND, GUESS, STACK, Plan, make_plan
from parity.checking.verdict import rule
from parity.data.dataset import Dataset
from parity.data.findings import describe
from parity.data.folds import Folds
from parity.data.folds_file import choose_folds
from parity.errors import InputError
from parity.evaluation.facts import common_facts, fold_facts
from parity.evaluation.intervals import Pairing
from parity.evaluation.loop import FoldLoop
from parity.evaluation.metrics import (
    COST,
    METRICS,
    SKILL,
    brier_skill,
    confusion_matrix,
    mean_cost,
    metrics_for,
)
from parity.evaluation.predictions import Predictions
from parity.evaluation.predictions_file import Tables, tables_of
from parity.options import CheckOptions, refuse_margin_in_points
from parity.read.source import Source
from parity.results.check import CheckResult, Model
from parity.runtime import cluster
from parity.runtime.parallel import Cores, Runner, job_count
from parity.wording import listed, quoted, suggestion

_MOST_ROWS_TO_REPEAT = 10_000


def run_check(source: Source, options: CheckOptions) -> tuple[CheckResult, Tables]:
    """The result, and the tables that are saved beside it."""
    data, plan = make_plan(source, options)
    data = data.plain() if plan.prepares else data  # once, and not in every inner fold
    metric = _deciding_metric(data, plan, options)
    scale = SKILL if metric == "brier" else metric
    if options.margin and not METRICS[scale].is_loss:
        refuse_margin_in_points(options.margin)
    repeats = options.repeats or (3 if len(data.y) <= _MOST_ROWS_TO_REPEAT else 1)
    folds, fold_notes = choose_folds(data, options, repeats)
    if folds.per_repeat < 2:
        raise InputError("check needs two folds or more: one split cannot show how models vary.")
    run = FoldLoop(data, folds, _runner(plan, options), options.progress).run(
        partial(evaluate_fold, plan), f"Fitting {plan.recipe.name} on {len(folds)} folds"
    )

    table, paired = run.predictions, _pairings(run.predictions, data, folds, options)
    ruling = rule(paired[scale], plan.singles, options.margin, 0.02 if scale == SKILL else 0.01)
    stack, blend = ruling.findings[STACK], ruling.findings[BLEND]
    first = table.take(table.repeats == 0)
    order = dict.fromkeys([STACK, BLEND, *plan.singles, *table.models])
    models = {name: _model(data, plan, name, paired, metric, first) for name in order}
    size = (len(data.y), "row") if data.groups is None else (len(np.unique(data.groups)), "group")
    shown = list(dict.fromkeys([STACK, stack.against, ruling.use]))
    result = CheckResult(
        answer=in_words(ruling, METRICS[scale], *size),
        notes=[*data.notes, *fold_notes, *describe(run.findings), *ruling.caveats],
        verdict=stack.verdict,
        verdicts={STACK: stack.verdict, BLEND: blend.verdict},
        against=stack.against,
        use=ruling.use,
        use_command=options.command_to_use(ruling.use, source),
        margin=ruling.margin,
        differences=stack.differences,
        blend_differences=blend.differences,
        weights=evidence.mean_shares([fits.weights for fits in run.details]),
        leans_on=evidence.mean_shares([fits.leans_on for fits in run.details]),
        command=options.command("check", source),
        recipe=plan.recipe.name,
        metric=metric,
        gains_in=scale,
        threshold=plan.threshold,
        folds=fold_facts(folds),
        constant_guess=models.pop(GUESS),
        models=models,
        error_correlations=evidence.error_correlations(first, plan.singles),
        importances=evidence.mean_importances([fits.importances for fits in run.details]),
        curves=evidence.curves(first, shown),
        by_threshold=evidence.by_threshold(first, shown, plan.threshold)
        if len(data.classes) == 2
        else {},
        fit_seconds={n: float(np.mean([fits.seconds[n] for fits in run.details])) for n in models},
        **common_facts(data, options, ["scikit-learn", "numba"], {}),
    )
    return result, partial(tables_of, table, data, folds, with_repeats=True)


def _runner(plan: Plan, options: CheckOptions) -> Runner:
    if options.scheduler or cluster.has_active_client():
        return partial(cluster.on_cluster, options.scheduler)
    return Cores(job_count(options), plan.in_threads)


def _deciding_metric(data: Dataset, plan: Plan, options: CheckOptions) -> str:
    """Chosen before any fit, so that no result can pick its own judge."""
    lacking = plan.without_probabilities
    if options.metric is None:
        if options.cost_ratio:
            return COST
        return "rmse" if not data.classes else "macro-f1" if lacking else "brier"
    asked, fitting = options.metric.lower().replace("_", "-"), metrics_for(bool(data.classes))
    if asked not in metrics_for(True) | metrics_for(False):
        raise InputError(f"--metric cannot be {asked!r}. {suggestion(asked, fitting)}")
    if asked not in fitting:
        kind = "classes" if data.classes else "numbers"
        raise InputError(f"--metric {asked} does not score {kind}. Choose from {listed(fitting)}.")
    if asked == "rmsle" and data.y.min() < 0:
        raise InputError(
            f"--metric rmsle needs a target of 0 or more, and the least is {data.y.min():g}."
        )
    if METRICS[asked].needs_probabilities and lacking:
        raise InputError(
            f"--metric {asked} needs probabilities, and gets none from {quoted(lacking)}."
        )
    return asked


def _pairings(
    table: Predictions, data: Dataset, folds: Folds, options: CheckOptions
) -> dict[str, Pairing]:
    """One for each metric that fits the target."""
    ratios = [len(split.test) / len(split.train) for split in folds]
    # A fold in time order is tested on rows that no earlier one has seen, so it shares little.
    ratio = ratios[-1] if folds.in_time else float(np.mean(ratios))
    units = table.rows if data.groups is None else data.groups[table.rows]
    paired = {
        name: Pairing(table, metric, GUESS, ratio, None if folds.in_time else units)
        for name, metric in metrics_for(bool(data.classes)).items()
    }
    if brier := paired.get("brier"):
        paired[SKILL] = replace(brier, metric=brier_skill(brier.pooled[GUESS]))
        if options.cost_ratio:
            paired[COST] = replace(brier, metric=mean_cost(options.cost_ratio))
    return paired


def _model(
    data: Dataset,
    plan: Plan,
    name: str,
    paired: dict[str, Pairing],
    metric: str,
    first: Predictions,
) -> Model:
    scores = {each: pairing.scores[name] for each, pairing in paired.items()}
    means = {m: None if np.isnan(v).all() else float(np.nanmean(v)) for m, v in scores.items()}
    if data.y.min() < 0:
        means["rmsle"] = None  # some folds may have one, but not the table
    classes, labels = len(data.classes), first.models[name].values
    role: Literal["single", "extra"] = "single" if name in plan.singles else "extra"
    return Model(
        role="judged" if name in (STACK, BLEND) else role,
        score=means[metric],
        folds=[None if np.isnan(score) else score for score in scores[metric].tolist()],
        scores=means,
        pooled=paired[metric].pooled[name],
        confusion=confusion_matrix(first.real, labels, classes).tolist() if classes else None,
    )
