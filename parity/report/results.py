"""Results: frozen, and whole in JSON. Every output format is drawn from these.

Users keep these files. A change that an older file would not load through needs a new `FORMAT`
and a migration in `storage.load`.
"""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

FORMAT = 1

Status = Literal["identical", "equivalent", "inconclusive", "different"]
Verdict = Literal["helps", "hurts", "no-gain", "inconclusive"]
Points = list[tuple[float, float]]

STATUSES: tuple[Status, ...] = ("identical", "equivalent", "inconclusive", "different")


@dataclass(frozen=True)
class DataFacts:
    name: str
    target: str
    rows: int
    features: list[str]
    classes: list[str]
    positive: str | None
    fingerprint: str


@dataclass(frozen=True)
class FoldFacts:
    scheme: str
    count: int
    repeats: int
    seeds: list[int]
    fingerprint: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    format: int = FORMAT
    kind: str
    answer: str
    notes: list[str]
    data: DataFacts
    seed: int
    command: str
    versions: dict[str, str]

    def to_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self), indent=1, allow_nan=False) + "\n"

    def to_markdown(self) -> str:
        from parity.report.markdown import to_markdown

        return to_markdown(self)

    def to_html(self) -> str:
        from parity.report.page import to_html

        return to_html(self)

    def save(self, out: str | os.PathLike[str] = "reports") -> Path:
        """Write the result and its reports to a new folder under `out`, and return that."""
        from parity.report.storage import save

        return save(self, Path(out), {})

    def __repr__(self) -> str:
        from parity.report.console import to_text

        return to_text(self, with_notes=True)

    def _repr_html_(self) -> str:
        from parity.report.page import to_html

        return to_html(self, whole_page=False)


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int


@dataclass(frozen=True)
class Scores:
    """A ratio with nothing to divide by is None."""

    confusion: Confusion
    precision: float | None
    recall: float | None
    negative_precision: float | None
    negative_recall: float | None
    accuracy: float | None
    f1: float | None


@dataclass(frozen=True)
class RowGap:
    line: int
    fold: int
    r: float | str
    port: float | str
    column: int | None = None  # from 1, in a stage that is a matrix


@dataclass(frozen=True)
class Stage:
    name: str
    equal: bool
    deterministic: bool  # then no seed can explain a difference
    detail: str
    fold: int | None = None  # with `tree` and `node`, the first that differs; all from 1
    tree: int | None = None
    node: int | None = None
    worst: list[RowGap] = field(default_factory=list)


@dataclass(frozen=True)
class Noise:
    port_against_r: float
    r_against_r: float
    p_value: float
    measured_on: Literal["probabilities", "labels"]


@dataclass(frozen=True)
class Judgement:
    status: Status
    reason: str
    first_difference: str | None
    stages: list[Stage]
    equal_when_fed: bool | None  # None if there was no need, or no way, to feed R's input
    precision_gap: tuple[float, float] | None  # 90% interval of the port's less R's
    recall_gap: tuple[float, float] | None
    noise: Noise | None
    causes: list[str]
    probabilities: Points  # R's and the port's, for a sample of the rows


@dataclass(frozen=True)
class Arm(Scores):
    folds: list[Scores]
    other_seeds: list[list[Scores]] = field(default_factory=list)  # R's, by seed and fold
    parity: Judgement | None = None  # a port's


@dataclass(frozen=True)
class Engine:
    arms: dict[str, Arm]
    status: Status | None = None
    first_difference: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class CompareResult(Result):
    kind: str = "compare"
    status: Status  # the worst among the ports that decide
    deciding: list[str]
    margin: float
    folds: FoldFacts
    engines: dict[str, Engine]


@dataclass(frozen=True, kw_only=True, repr=False)
class ReplayResult(Result):
    kind: str = "replay"
    engine: str
    stacking: bool
    rounds: list[list[int]]  # TP, FP, FN, TN
    total: Scores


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
