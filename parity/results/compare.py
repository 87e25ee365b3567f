"""The results of `compare` and `replay`."""

from dataclasses import dataclass, field
from typing import Literal

from parity.results.common import FoldFacts, Points, SignOff, TableResult

Status = Literal["identical", "equivalent", "inconclusive", "different"]
STATUSES: tuple[Status, ...] = ("identical", "equivalent", "inconclusive", "different")


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int


@dataclass(frozen=True)
class ClassScores:
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True, kw_only=True)
class Scores:
    """None for a score that does not fit the target, or that has nothing to divide by."""

    confusion: Confusion | None = None  # of two classes
    precision: float | None = None  # of the positive class; with more, the mean over the classes
    recall: float | None = None
    negative_precision: float | None = None
    negative_recall: float | None = None
    accuracy: float | None = None
    f1: float | None = None
    matrix: list[list[int]] | None = None  # real by predicted; not for a single fold
    by_class: dict[str, ClassScores] = field(default_factory=dict)  # likewise
    rmse: float | None = None
    mae: float | None = None
    unpredicted: int = 0  # rows, which no score counts


@dataclass(frozen=True)
class RowGap:
    line: int
    fold: int
    r: float | str
    port: float | str
    column: int | None = None  # from 1, in a stage that is a matrix
    features: dict[str, str] = field(default_factory=dict)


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
    differing_rows: int | None = None
    compared_rows: int | None = None
    shared: str | None = None  # what those rows have in common


@dataclass(frozen=True)
class Noise:
    port_against_r: float
    r_against_r: float
    p_value: float
    measured_on: Literal["probabilities", "labels", "values"]


@dataclass(frozen=True)
class Gap:
    """The port's quantity less R's. For distances, R's is that between its own seeds."""

    quantity: str
    label: str | None  # of the class
    interval: tuple[float, float] | None  # at 90%; None if only one side has the quantity
    margin: float

    @property
    def name(self) -> str:
        return self.quantity if self.label is None else f"{self.quantity} of {self.label!r}"

    @property
    def is_within(self) -> bool:
        return self.interval is not None and max(map(abs, self.interval)) <= self.margin

    @property
    def is_beyond(self) -> bool:
        """Whether more rows would be of no help."""
        return self.interval is None or abs(sum(self.interval) / 2) > self.margin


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
    values: Points = field(default_factory=list)  # likewise, for numbers
    gaps: list[Gap] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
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
class CompareResult(TableResult):
    kind: str = "compare"
    status: Status | None  # the worst among the ports that decide; None if R was only recorded
    deciding: list[str]
    margin: float
    folds: FoldFacts
    engines: dict[str, Engine]
    sign_off: SignOff | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class ReplayResult(TableResult):
    kind: str = "replay"
    engine: str
    stacking: bool
    rounds: list[list[int]]  # TP, FP, FN, TN
    total: Scores
