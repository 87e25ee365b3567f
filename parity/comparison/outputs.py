"""What an engine is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from python_impl.arrays import Array, Floats, Integers


@dataclass(frozen=True)
class PreparedFold:
    number: int
    seed: int
    train: pd.DataFrame
    test: pd.DataFrame
    y_train: Integers
    y_test: Integers
    train_lines: Integers
    test_lines: Integers


class Trees(NamedTuple):
    sizes: Integers
    nodes: Floats  # all trees end to end: left daughter, split var, split point, prediction


@dataclass(frozen=True)
class Output:
    """One arm of one fold."""

    rows: Array
    labels: Integers
    probabilities: Floats | None
    stages: dict[str, Array] = field(default_factory=dict)
    trees: Trees | None = None
    mtry: int | None = None


@dataclass(frozen=True, kw_only=True)
class ROutput(Output):
    counts: Array  # TP, FP, FN, TN
    rates: tuple[float, float]  # precision and recall
    random: bool
    tolerance: float  # for what is computed by iteration
    aliased: Array | None  # by column of the glm's design
    separated: bool
    wobble: float = 0  # how far an unconverged glm moves when its rows are reversed


@dataclass(frozen=True)
class PortOutput(Output):
    traits: frozenset[str] = frozenset()
    # Runs the later stages again on R's stages, if the port has a way to take them.
    feed: Callable[[dict[str, Array]], Output] | None = None
