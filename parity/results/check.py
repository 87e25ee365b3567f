"""The results of `check` and `predict`."""

from dataclasses import dataclass, field
from typing import Literal

from parity.results.common import FoldFacts, Points, Result

Verdict = Literal["helps", "hurts", "no-gain", "inconclusive"]


@dataclass(frozen=True)
class Model:
    role: Literal["judged", "single", "extra"]
    score: float | None  # the deciding metric's mean over the folds
    folds: list[float | None]
    scores: dict[str, float | None]
    confusion: list[list[int]] | None  # real by predicted, in the first repeat


@dataclass(frozen=True)
class Difference:
    """Signed so that positive favours the stack. The interval is at 95%."""

    mean: float
    low: float
    high: float
    adjusted_high: float  # for having picked this model among several


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckResult(Result):
    kind: str = "check"
    verdict: Verdict
    against: str
    use: str
    recipe: str
    metric: str
    margin: float
    folds: FoldFacts
    models: dict[str, Model]
    constant_guess: Model
    differences: dict[str, Difference]
    error_correlations: dict[str, dict[str, float | None]]
    importances: dict[str, dict[str, float]]  # by model and feature
    curves: dict[str, dict[str, Points]]  # by kind and model
    fit_seconds: dict[str, float] = field(compare=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class PredictResult(Result):
    kind: str = "predict"
    recipe: str
    model: str
    rows_predicted: int
