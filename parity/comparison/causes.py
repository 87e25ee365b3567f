"""Well-known reasons why a port parts from R, named only where the evidence shows them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import logit

from parity.comparison.outputs import Output, PortOutput, ROutput
from parity.results.compare import Stage
from python_impl.arrays import Floats

_FIX_FOR_LOGISTIC = (
    "LogisticRegression(C=np.inf, solver='newton-cholesky', tol=1e-10), "
    "with alpha=0 in place of C from scikit-learn 1.10"
)
FIXED_SEED = (
    "R gives the same result under every seed. If its script calls set.seed, remove that: each "
    "fold's seed is set for R and for the port alike."
)


def traits_of(model: Any) -> frozenset[str]:
    """The kinds of estimator inside a fitted port, however it wraps them."""
    traits = set()
    for part in _parts(model, depth=6):
        kinds = {base.__name__ for base in type(part).__mro__}
        if "LogisticRegression" in kinds:
            if _is_penalised(part):
                traits.add("penalty")
            elif getattr(part, "tol", 0) > 1e-9:
                traits.add("loose solver")
        if "RandomForestClassifier" in kinds:
            traits.add("sklearn forest")
    return frozenset(traits)


def _is_penalised(logistic: Any) -> bool:
    """scikit-learn has had three names for it, and marks the unused ones with text."""
    C, alpha = getattr(logistic, "C", None), getattr(logistic, "alpha", 1)
    strength = 1 / C if isinstance(C, int | float) else alpha
    return getattr(logistic, "penalty", "l2") is not None and strength > 1e-6


def _parts(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    elif hasattr(value, "fit") and hasattr(value, "__dict__"):
        yield value
        value = list(vars(value).values())
    if depth and isinstance(value, list | tuple):
        for item in value[:50]:
            yield from _parts(item, depth - 1)


def likely_causes(
    first: Stage, r: list[ROutput], port: list[PortOutput], beyond_noise: bool | None, aliased: bool
) -> list[str]:
    """`beyond_noise` is None if the noise test had no say."""
    traits = port[0].traits
    theirs, ours = _pooled(first.name, r), _pooled(first.name, port)
    if theirs is None or ours is None or theirs.shape != ours.shape:
        theirs, ours = (np.concatenate([run.labels for run in runs]) * 1.0 for runs in (r, port))
    if abs(1 - theirs - ours).mean() < abs(theirs - ours).mean() / 3:
        return [
            "The positive class is flipped: the port gives about 1 − p where R gives p. Model "
            "y = 1, which is R's second level, and return its probability in the last column."
        ]
    causes = []
    if "penalty" in traits and (first.deterministic or beyond_noise) and _is_shrunk(theirs, ours):
        causes.append(
            "scikit-learn's LogisticRegression has an L2 penalty by default and R's glm has none; "
            f"the port's log-odds are shrunk towards 0. Use {_FIX_FOR_LOGISTIC}."
        )
    elif first.deterministic and first.name in ("glm", "probabilities"):
        wobble = max(run.wobble for run in r)
        if abs(theirs - ours).max() < 30 * wobble:
            causes.append(
                f"R's glm did not converge, and R itself moves by {wobble:.1g} when its rows are "
                "reversed, so rounding can explain this. Use more folds, or fewer features."
            )
        elif aliased:
            causes.append(
                "The design has aliased columns. R drops each one that earlier columns determine; "
                "other solvers spread the weight or diverge. Drop them, or use RGlmClassifier."
            )
        elif "loose solver" in traits and abs(theirs - ours).mean() < 0.01:
            causes.append(f"The port's solver stops before R's does. Use {_FIX_FOR_LOGISTIC}.")
        elif not wobble and (np.minimum(theirs, 1 - theirs) < 1e-6).any():
            causes.append(
                "Some of R's probabilities are all but 0 or 1. In a glm that is separation: no "
                "fit is best, and each solver stops elsewhere. RGlmClassifier stops where R does."
            )
    if r[0].mtry and port[0].mtry and r[0].mtry != port[0].mtry:
        causes.append(f"The port's mtry is {port[0].mtry} and R's is {r[0].mtry}. Set them alike.")
    if "sklearn forest" in traits and beyond_noise and not causes:
        causes.append(
            "scikit-learn's forest is not R's: it searches on past features that are constant in a "
            "node, where R stops, and it averages leaf shares where R counts votes. Both show most "
            "on features with few values. It also cannot split a factor by sets of levels. "
            "No setting changes this; parity.RForestClassifier grows R's trees."
        )
    if beyond_noise is False and not causes:
        causes.append(
            "Seed noise alone can explain this: R under other seeds is about as far from itself. "
            "More trees shrink the noise; only R's own random stream removes it."
        )
    return causes


def _pooled(stage: str, runs: list[ROutput] | list[PortOutput]) -> Floats | None:
    def values(run: Output) -> Floats | None:
        return run.probabilities if stage in ("forest", "probabilities") else run.stages.get(stage)

    found = [np.ravel(part) for run in runs if (part := values(run)) is not None]
    return np.concatenate(found) if found else None


def _is_shrunk(theirs: Floats, ours: Floats) -> bool:
    def spread(values: Floats) -> float:
        are_probabilities = ((theirs >= 0) & (theirs <= 1)).all()
        return float(np.std(logit(values.clip(1e-9, 1 - 1e-9)) if are_probabilities else values))

    return spread(ours) < spread(theirs)
