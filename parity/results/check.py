"""The results of `check` and `predict`."""

from dataclasses import dataclass, field
from typing import Literal

from parity.results.common import FoldFacts, Points, TableResult

Verdict = Literal["helps", "hurts", "no-gain", "inconclusive"]


@dataclass(frozen=True)
class Model:
    role: Literal["judged", "single", "extra"]
    score: float | None  # the deciding metric's mean over the folds
    folds: list[float | None]
    scores: dict[str, float | None]
    confusion: list[list[int]] | None  # real by predicted, in the first repeat
    pooled: float | None = None  # the deciding metric over all the rows, which gains compare


@dataclass(frozen=True)
class Difference:
    """Signed so that positive favours the stack, or the blend. The interval is at 95%."""

    mean: float
    low: float
    high: float
    adjusted_high: float  # for having picked this model among several


@dataclass(frozen=True)
class Cut:
    threshold: float
    precision: float | None
    recall: float


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckResult(TableResult):
    kind: str = "check"
    verdict: Verdict  # the stack's
    verdicts: dict[str, Verdict]
    against: str
    use: str
    recipe: str
    metric: str
    gains_in: str  # the metric of the margin and the differences
    margin: float
    folds: FoldFacts
    models: dict[str, Model]
    constant_guess: Model
    differences: dict[str, Difference]
    error_correlations: dict[str, dict[str, float | None]]
    importances: dict[str, dict[str, float]]  # by model and feature
    curves: dict[str, dict[str, Points]]  # by kind and model
    fit_seconds: dict[str, float] = field(compare=False)
    use_command: str = ""
    blend_differences: dict[str, Difference] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)  # the blend's, as a mean over the folds
    leans_on: dict[str, float] = field(default_factory=dict)
    threshold: float | None = None
    by_threshold: dict[str, list[Cut]] = field(default_factory=dict)  # by model


@dataclass(frozen=True, kw_only=True, repr=False)
class PredictResult(TableResult):
    kind: str = "predict"
    recipe: str
    model: str
    rows_predicted: int
