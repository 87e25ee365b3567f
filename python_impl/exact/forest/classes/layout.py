"""The arrays that the kernels for classes share."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import MAX_LEVELS
from python_impl.exact.compiled import kernel, wide
from python_impl.exact.forest.growing import Settings
from python_impl.exact.forest.leads import Leads, make_leads
from python_impl.exact.forest.ordering import Ordering, make_ordering
from python_impl.exact.forest.sampling import most_draws_of_a_row
from python_impl.exact.forest.table import COARSE_BINS, MAX_COUNTED_VALUES, Table, index_table
from python_impl.exact.quicksort import make_stack

MAX_ENUMERATED_LEVELS = 10  # up to here, R tries every set of levels
_COUNT_BITS = 20
_MAX_CLASSES = 2 ** (32 - _COUNT_BITS)


class Split(NamedTuple):
    score: float
    feature: int
    cut: int  # see `between`; for a factor, a bit for each level that goes left
    is_exact: bool  # else the score is R's only to rounding


class Training(NamedTuple):
    table: Table
    classes: Integers
    weights: Floats  # by class and times drawn
    whole_weights: bool  # then every sum is exact, and the order of rows has no effect
    nearly_whole_weights: bool  # to rounding, as they are without `classwt`
    mtry: int
    nodesize: int


class Workspace(NamedTuple):
    """Scratch space for one tree at a time."""

    cases: Integers  # each node's lie together, in one row of two, and its children's in the other
    other_cases: Integers
    best_order: Integers  # by the best split's feature, unless the weights are whole
    spans: Integers  # by node: where its cases start and stop, and in which row
    splits: Integers  # a node and its cut
    totals: Floats  # by node and class
    pool: Integers
    ordering: Ordering
    coded_cases: Integers  # with a feature's code in place of the row
    leads: Leads
    counts: Integers  # by bin and class
    is_open: Array  # by bin
    run_starts: Integers
    run_lefts: Integers  # by run and class
    draws: Integers  # the node's, by class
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
    return (class_ << _COUNT_BITS | times_drawn) << 32 | row


@kernel
def class_of(case: int) -> np.uint32:
    return np.uint32(np.uint64(case) >> 32 + _COUNT_BITS)


@kernel
def count_of(case: int) -> int:
    return case >> 32 & ((1 << _COUNT_BITS) - 1)


@kernel
def between(low: int, high: int) -> int:
    """The cut between two codes."""
    return wide(high) << 32 | wide(low)


@kernel
def weight_of(case: int, weights: Floats) -> float:
    return float(weights[class_of(case), np.uint32(count_of(case))])


def make_training(
    x: Floats, levels: Integers, y: Integers, classwt: Floats | None, settings: Settings
) -> Training:
    sizes, most_draws = np.bincount(y), most_draws_of_a_row(settings.sampling)
    if len(sizes) > _MAX_CLASSES or most_draws >= 2**_COUNT_BITS:
        raise ValueError(
            f"The limits are {_MAX_CLASSES:,} classes, and weights that draw no row half a million "
            "times for one tree."
        )
    priors = sizes if classwt is None else classwt
    # By default these are 1, give or take a rounding error that matters.
    class_weights = priors / priors.cumsum()[-1] * len(y) / sizes
    whole_weights = bool((class_weights == 1).all())
    weights = np.zeros((len(sizes), most_draws + 1))
    weights[:, 1:] = class_weights[:, None]
    return Training(
        table=index_table(x, levels, ties_as_r=not whole_weights),
        classes=y.astype(np.uint32),
        weights=weights.cumsum(axis=1),  # R adds the weight once per draw
        whole_weights=whole_weights,
        nearly_whole_weights=bool((abs(class_weights - 1) < 5e-16).all()),
        mtry=settings.mtry,
        nodesize=settings.nodesize,
    )


def make_workspace(features: int, rows: int, classes: int, nodes: int) -> Workspace:
    return Workspace(
        cases=np.zeros((2, rows + 1), np.int64),
        other_cases=np.zeros(rows + 1, np.int64),
        best_order=np.zeros(rows, np.uint32),
        spans=np.zeros((nodes, 3), np.uint32),
        splits=np.zeros((nodes // 2, 2), np.int64),
        totals=np.zeros((nodes, classes)),
        pool=np.zeros(features, np.uint32),
        ordering=make_ordering(rows),
        coded_cases=np.zeros(rows, np.int64),
        leads=make_leads(rows),
        counts=np.zeros((MAX_COUNTED_VALUES, classes), np.int64),
        is_open=np.zeros(COARSE_BINS, np.uint8),
        run_starts=np.zeros(COARSE_BINS, np.int64),
        run_lefts=np.zeros((COARSE_BINS, classes), np.int64),
        draws=np.zeros(classes, np.int64),
        left=np.zeros(classes),
        right=np.zeros(classes),
        level_totals=np.zeros((MAX_LEVELS, classes)),
        subset_totals=np.zeros((2 ** (MAX_ENUMERATED_LEVELS - 1), classes)),
        level_order=np.zeros(MAX_LEVELS, np.int64),
        shares=np.zeros(MAX_LEVELS),
        sort_stack=make_stack(MAX_LEVELS),
    )
