"""`check`, from the data to the result."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from parity.checking import evidence
from parity.checking.evaluate import evaluate_fold
from parity.checking.plan import GUESS, STACK, Plan, make_plan
from parity.checking.verdict import in_words, rule
from parity.data.dataset import Dataset
from parity.data.findings import describe
from parity.data.folds_file import choose_folds, folds_table
from parity.errors import InputError
from parity.evaluation.facts import common_facts, fold_facts
from parity.evaluation.loop import FoldLoop
from parity.evaluation.metrics import METRICS, confusion_matrix, metrics_for
from parity.evaluation.predictions import Predictions
from parity.options import CheckOptions, refuse_margin_in_points
from parity.read.source import Source
from parity.results.check import CheckResult, Model
from parity.runtime import cluster
from parity.runtime.parallel import Cores, Runner, job_count
from parity.wording import listed, quoted, suggestion
from python_impl.arrays import Floats

_MOST_ROWS_TO_REPEAT = 10_000


def run_check(source: Source, options: CheckOptions) -> tuple[CheckResult, dict[str, pd.DataFrame]]:
    """The result, and the tables that are saved beside it."""
    data, plan = make_plan(source, options)
    data = data.plain() if plan.prepares else data  # once, and not in every inner fold
    metric, metric_notes = _deciding_metric(data, plan, options.metric)
    if options.margin and not METRICS[metric].is_loss:
        refuse_margin_in_points(options.margin)
    repeats = options.repeats or (3 if len(data.y) <= _MOST_ROWS_TO_REPEAT else 1)
    folds, fold_notes = choose_folds(data, options, repeats)
    if folds.per_repeat == 1:
        raise InputError(
            "One split cannot show how much of a gain is the luck of its training rows, so check "
            "needs two folds or more. compare takes a single split."
        )
    run = FoldLoop(data, folds, _runner(plan, options), options.progress).run(
        partial(evaluate_fold, plan), f"Fitting {plan.recipe.name} on {len(folds)} folds"
    )

    by_fold = list(run.predictions.by_fold())
    table = {
        model: {
            name: np.array([each.score(fold.real, fold.models[model]) for fold in by_fold])
            for name, each in metrics_for(bool(data.classes)).items()
        }
        for model in run.predictions.models
    }
    first = run.predictions.take(run.predictions.repeats == 0)
    models = {name: _model(data, plan, name, table[name], metric, first) for name in table}
    one_class_only = bool(data.classes) and not any(
        np.ptp([fold.models[name].values for name in [STACK, *plan.singles]]) for fold in by_fold
    )
    ruling = rule(table, plan.singles, folds, metric, options.margin, one_class_only)
    result = CheckResult(
        answer=in_words(ruling, metric, len(data.y)),
        notes=[*data.notes, *metric_notes, *fold_notes, *describe(run.findings), *ruling.caveats],
        verdict=ruling.verdict,
        against=ruling.against,
        use=ruling.use,
        margin=ruling.margin,
        differences=ruling.differences,
        command=options.command("check", source),
        recipe=plan.recipe.name,
        metric=metric,
        folds=fold_facts(folds),
        constant_guess=models.pop(GUESS),
        models=models,
        error_correlations=evidence.error_correlations(first, plan.singles),
        importances=evidence.mean_importances([fits.importances for fits in run.details]),
        curves=evidence.curves(first, [STACK, ruling.against]),
        fit_seconds={n: float(np.mean([fits.seconds[n] for fits in run.details])) for n in models},
        **common_facts(data, options, ["scikit-learn", "numba"], {}),
    )
    return result, {"folds.csv": folds_table(data, folds)}


def _runner(plan: Plan, options: CheckOptions) -> Runner:
    if options.scheduler or cluster.has_active_client():
        return partial(cluster.on_cluster, options.scheduler)
    return Cores(job_count(options), plan.recipe.releases_gil)


def _deciding_metric(data: Dataset, plan: Plan, asked: str | None) -> tuple[str, list[str]]:
    """Chosen before any fit, so that no result can pick its own judge."""
    y, classes = data.y, data.classes
    if asked is None:
        if classes and (share := np.bincount(y).max() / len(y)) > 0.8:
            return "auc", [f"AUC decides, because one class holds {share:.0%} of the rows."]
        return "macro-f1" if classes else "rmse", []
    asked, fitting = asked.lower().replace("_", "-"), metrics_for(bool(classes))
    if asked not in METRICS:
        raise InputError(f"--metric cannot be {asked!r}. {suggestion(asked, fitting)}")
    if asked not in fitting:
        kind = "classes" if classes else "numbers"
        raise InputError(f"--metric {asked} does not score {kind}. Choose from {listed(fitting)}.")
    if asked == "rmsle" and y.min() < 0:
        raise InputError(
            f"--metric rmsle needs a target of 0 or more, and the least is {y.min():g}."
        )
    models = [*plan.stack.members, ("final", plan.stack.final)]
    lacking = [name for name, model in models if not hasattr(model, "predict_proba")]
    if METRICS[asked].needs_probabilities and lacking:
        raise InputError(
            f"--metric {asked} needs probabilities, and gets none from {quoted(lacking)}."
        )
    return asked, []


def _model(
    data: Dataset, plan: Plan, name: str, scores: dict[str, Floats], metric: str, first: Predictions
) -> Model:
    means = {m: None if np.isnan(v).all() else float(np.nanmean(v)) for m, v in scores.items()}
    if data.y.min() < 0:
        means["rmsle"] = None  # some folds may have one, but not the table
    classes, labels = len(data.classes), first.models[name].values
    role: Literal["single", "extra"] = "single" if name in plan.singles else "extra"
    return Model(
        role="judged" if name == STACK else role,
        score=means[metric],
        folds=[None if np.isnan(score) else score for score in scores[metric].tolist()],
        scores=means,
        confusion=confusion_matrix(first.real, labels, classes).tolist() if classes else None,
    )
