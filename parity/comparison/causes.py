"""Well-known reasons why a port parts from R, named only where the evidence singles them out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parity.comparison.noise import NOISE_LEVEL, Runs
from parity.comparison.outputs import ForestFit, LinearFit
from parity.comparison.stages import LABELS, ROWS, SCORING, check_settings
from parity.comparison.trials import Trial
from parity.results.compare import Noise, Stage
from parity.wording import listed, quoted
from python_impl.arrays import Floats

_FLIPPED = (
    "The positive class is flipped: the port gives about 1 − p where R gives p. Model "
    "y = 1, which is R's second level, and return its probability in the last column."
)
_FIX_FOR_LOGISTIC = (
    "LogisticRegression(C=np.inf, solver='newton-cholesky', tol=1e-10), "
    "with alpha=0 in place of C from scikit-learn 1.10"
)


def likely_causes(first: Stage, trials: list[Trial], runs: Runs, noise: Noise | None) -> list[str]:
    """`trials` are those that differ. `noise` is None where the noise test has no say."""
    if first.name in (ROWS, SCORING):
        return []
    if first.name == LABELS and runs.measure == "probabilities":
        return [_label_rule(first)]
    if swapped := _swapped_classes(first, runs):
        return [swapped]
    trial = trials[0]
    causes: list[str] = []
    is_in_glm = first.name == "glm" or (not trial.r.is_bundled and not trial.r.forests)
    if is_in_glm and len(trial.r.linear_fits) == len(trial.linear_models) == 1:
        causes += _linear_causes(trials)
    has_forests = len(trial.r.forests) == len(trial.forests) == 1
    if has_forests:
        causes += _forest_causes(trial.r.forests[0], trial.forests[0])
    if not causes and _is_rescaled(runs):
        causes.append(
            f"The port's {runs.measure} rank the rows exactly as R's do, on another scale. Look "
            "for a transformation, a link or a calibration that only one side applies."
        )
    if not causes and has_forests and noise:
        causes += _chance_causes(trial.forests[0], noise)
    return causes


def _label_rule(stage: Stage) -> str:
    if stage.deterministic:
        return (
            "The probabilities are equal and the labels are not, so the two sides have another "
            "cut-off, or settle ties in another way."
        )
    return (
        "Only rows with tied probabilities differ. A forest of R's settles ties by lot, anew in "
        "each predict(), and ours draws as R's first one does. Ask R for the labels first."
    )


def _swapped_classes(first: Stage, runs: Runs) -> str | None:
    if not runs.classes:
        return None
    if first.name == "glm" and len(runs.classes) == 2:
        sums = [float(row.r) + float(row.port) for row in first.worst if row.port != "NA"]
        return _FLIPPED if len(sums) > 2 and np.allclose(sums, 1, atol=0.01) else None
    theirs, ours = (
        side.probabilities
        if runs.measure == "probabilities" and side.probabilities is not None
        else np.eye(len(runs.classes))[side.values.astype(int)]
        for side in (runs.r, runs.port)
    )
    apart = np.array([abs(column[:, None] - ours).mean(axis=0) for column in theirs.T])
    nearest = apart.argmin(axis=1)
    if len(set(nearest)) < len(nearest) or 3 * apart.min(axis=1).sum() >= apart.trace():
        return None
    if len(nearest) == 2:
        return _FLIPPED
    order = quoted(np.array(runs.classes)[np.argsort(nearest)])
    return f"The port has the classes in the order {order}; R's is {quoted(runs.classes)}."


def _linear_causes(trials: list[Trial]) -> Iterator[str]:
    theirs, ours = trials[0].r.linear_fits[0], trials[0].linear_models[0]
    has_other_columns = ours.columns not in (len(theirs.columns), (~theirs.aliased).sum())
    if has_other_columns:
        yield (
            f"R's model has {len(theirs.columns)} columns ({quoted(theirs.columns, 12)}) and the "
            f"port's has {ours.columns}. R gives a factor one column for each level but the first."
        )
    if ours.is_penalised:
        fix = f" Use {_FIX_FOR_LOGISTIC}." if theirs.kind == "logit" else ""
        kind = "an L2 penalty by default" if ours.name == "LogisticRegression" else "a penalty"
        yield f"The port's {ours.name} has {kind}, and R's model has none.{fix}"
        return
    if theirs.kind.removeprefix("quasi") not in (ours.kind.removeprefix("quasi"), "binomial"):
        yield f"R's model is a {theirs.kind} glm, and the port's {ours.name} a {ours.kind} one."
    # Only where both fit the training rows equally well can the solver be what parts them.
    fits = [fit for trial in trials for fit in trial.r.linear_fits]
    if has_other_columns or len(fits) != len(trials) or not all(map(_fits_as_well, trials, fits)):
        return
    if all(fit.aliased.any() for fit in fits):
        yield (
            "The design has aliased columns. R drops each one that earlier columns determine; "
            "other solvers spread the weight or diverge. Drop them, or use RGlmClassifier."
        )
    elif all(fit.separated for fit in fits):
        yield (
            "R's glm met separation: no fit is best, and each solver stops elsewhere. "
            "RGlmClassifier stops where R does."
        )
    elif ours.is_loose:
        yield f"The port's solver stops before R's does. Use {_FIX_FOR_LOGISTIC}."


def _fits_as_well(trial: Trial, theirs: LinearFit) -> bool:
    excess = trial.deviance - theirs.deviance
    return bool(-1e-4 < excess < 1e-4 * theirs.deviance + 0.1 * theirs.separated)


def _forest_causes(theirs: ForestFit, ours: ForestFit) -> Iterator[str]:
    for check in check_settings([replace(theirs, value_counts=None)], [ours]):
        yield f"{check.fault[0].upper()}{check.fault[1:]}. Set them alike."
    if not theirs.predictors or theirs.predictors == ours.predictors:
        return
    if not ours.predictors:
        if check_settings([theirs], [replace(theirs, value_counts=ours.value_counts)]):
            yield f"R's forest has other predictors: {quoted(theirs.predictors, 12)}."
    elif sorted(theirs.predictors) != sorted(ours.predictors):
        yield (
            f"R's forest has the predictors {quoted(theirs.predictors, 12)}, and the port's has "
            f"{quoted(ours.predictors, 12)}."
        )
    elif not ours.is_scikit_learns:
        yield (
            f"The order of the predictors differs: R's is {quoted(theirs.predictors, 12)}, and "
            f"the port's is {quoted(ours.predictors, 12)}. A forest draws them by position."
        )


def _chance_causes(ours: ForestFit, noise: Noise) -> Iterator[str]:
    if noise.p_value >= NOISE_LEVEL:
        yield (
            "Seed noise alone can explain this: R under other seeds is about as far from itself. "
            "More trees shrink the noise; only R's own random stream removes it."
        )
    elif ours.unusual:
        yield f"The port's forest has {listed(ours.unusual)}. See whether R's has the like."
    elif ours.is_scikit_learns and noise.measured_on == "values":
        yield (
            "scikit-learn's forest is not R's: by default it tries every feature and grows smaller "
            "leaves. parity.RForestRegressor grows R's trees."
        )
    elif ours.is_scikit_learns:
        yield (
            "scikit-learn's forest is not R's: it searches on past features that are constant in a "
            "node, where R stops, and it averages leaf shares where R counts votes. Both show most "
            "on features with few values. It also cannot split a factor by sets of levels. "
            "No setting changes this; parity.RForestClassifier grows R's trees."
        )


def _is_rescaled(runs: Runs) -> bool:
    def scores(shares: Floats | None, values: Floats) -> Floats:
        return values if shares is None else shares[:, -1]

    theirs, ours = (scores(side.probabilities, side.values) for side in (runs.r, runs.port))
    if runs.measure == "labels" or np.allclose(theirs, ours, rtol=1e-2):
        return False
    order = np.lexsort([ours, theirs, runs.folds])
    steps = np.diff(ours[order])[np.diff(runs.folds[order]) == 0]
    return bool((steps >= -1e-9 * abs(ours).max()).all() and (steps > 0).sum() > 20)
