"""The arrays that the forest's kernels share."""

from typing import Any, NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import MAX_LEVELS
from python_impl.exact.compiled import kernel
from python_impl.exact.quicksort import STACK_SIZE, quicksort

MAX_ENUMERATED_LEVELS = 10  # up to here, R tries every set of levels
MAX_COUNTED_VALUES = 1024  # a longer table of counts falls out of the fastest cache
NO_CLASS = -1

# The right child follows the left. A leaf has `left` 0, and its class in `feature`.
NODE = np.dtype([("feature", np.int32), ("left", np.uint32), ("threshold", np.float64)])


class Split(NamedTuple):
    score: float
    feature: int
    low: int  # code of the last value that goes left; for a factor, one bit per level that does
    high: int  # code of the first value that goes right


class Training(NamedTuple):
    """The training table, indexed once for all trees. Matrices are features × rows."""

    x: Floats
    levels: Integers  # 0 for a numeric feature
    codes: Integers  # the level, or the value's place among the feature's distinct values
    ranks: Integers  # the row's place in the sorted feature
    values: Floats  # every feature's distinct values, end to end
    value_starts: Integers
    classes: Integers
    weights: Floats  # by the low half of a case
    whole_weights: bool  # then every sum is exact, and the order of rows has no effect
    mtry: int
    nodesize: int


class Workspace(NamedTuple):
    """Scratch space for one tree at a time."""

    times_drawn: Integers
    cases: Integers  # each node's cases lie together
    spare_cases: Integers
    spans: Integers  # by node: where its cases start and stop
    totals: Floats  # by node and class
    pool: Integers
    keys: Integers
    bitmap: Integers
    bits_before: Integers
    counts: Integers  # by value and class
    left: Floats  # by class
    right: Floats
    level_totals: Floats  # by level and class
    subset_totals: Floats  # by set of levels and class
    level_order: Integers
    shares: Floats
    sort_stack: Integers


@kernel
def pack_case(row: int, class_: int, times_drawn: int) -> int:
    """A case is a drawn row in one word, so that a scan reads nothing else from far away."""
    return (row << 32) | (class_ << 8) | times_drawn


@kernel
def wide(number: Any) -> int:
    """As a signed 64-bit number. Numba's own `int` keeps the width and sign that it is given."""
    return np.int64(number)  # type: ignore[return-value]


@kernel
def row_of(case: int) -> np.uint32:
    return np.uint32(case >> 32)


@kernel
def class_of(case: int) -> np.uint32:
    return np.uint32(np.uint32(case) >> 8)


@kernel
def count_of(case: int) -> int:
    return case & 255


@kernel
def weight_of(case: int, weights: Floats) -> float:
    return float(weights[np.uint32(case)])


def index_table(
    x: Floats, levels: Integers, classes: Integers, mtry: int, nodesize: int
) -> Training:
    rows = len(classes)
    sizes = np.bincount(classes)
    class_weights = sizes / rows * rows / sizes  # 1 give or take a rounding error, as in R
    whole_weights = bool((class_weights == 1).all())
    weights = np.zeros((len(sizes), 256))
    weights[:, 1:] = class_weights[:, None]

    codes, ranks = np.empty((2, *x.shape), dtype=np.uint32)
    distinct = []
    for feature, column in enumerate(x):
        order = np.argsort(column) if whole_weights else _order_as_r(column)
        ordered = column[order]
        is_new = np.concatenate([[True], ordered[1:] > ordered[:-1]])
        ranks[feature, order] = np.arange(rows)
        codes[feature, order] = ordered if levels[feature] else is_new.cumsum() - 1
        distinct.append(ordered[is_new])
    return Training(
        x=x,
        levels=levels,
        codes=codes,
        ranks=ranks,
        values=np.concatenate(distinct),
        value_starts=np.cumsum([0, *map(len, distinct)]),
        classes=classes.astype(np.uint32),
        weights=weights.cumsum(axis=1).ravel(),  # R adds the weight once per draw
        whole_weights=whole_weights,
        mtry=mtry,
        nodesize=nodesize,
    )


def _order_as_r(column: Floats) -> Array:
    order = np.arange(len(column))
    quicksort(column.copy(), order, np.empty(STACK_SIZE, np.int64))
    return order


def make_workspace(features: int, rows: int, classes: int) -> Workspace:
    return Workspace(
        times_drawn=np.zeros(rows, np.uint8),
        cases=np.zeros(rows + 1, np.int64),
        spare_cases=np.zeros(rows + 1, np.int64),
        spans=np.zeros((2 * rows + 1, 2), np.uint32),
        totals=np.zeros((2 * rows + 1, classes)),
        pool=np.zeros(features, np.uint32),
        keys=np.zeros(rows + 16, np.uint32),
        bitmap=np.zeros(rows // 64 + 1, np.uint64),
        bits_before=np.zeros(rows // 64 + 1, np.uint32),
        counts=np.zeros((MAX_COUNTED_VALUES, classes), np.uint32),
        left=np.zeros(classes),
        right=np.zeros(classes),
        level_totals=np.zeros((MAX_LEVELS, classes)),
        subset_totals=np.zeros((2 ** (MAX_ENUMERATED_LEVELS - 1), classes)),
        level_order=np.zeros(MAX_LEVELS, np.int64),
        shares=np.zeros(MAX_LEVELS),
        sort_stack=np.zeros(STACK_SIZE, np.int64),
    )
