"""The results of `compare` and `replay`."""

from dataclasses import dataclass, field
from typing import Literal

from parity.results.common import FoldFacts, Points, Result

Status = Literal["identical", "equivalent", "inconclusive", "different"]
STATUSES: tuple[Status, ...] = ("identical", "equivalent", "inconclusive", "different")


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
