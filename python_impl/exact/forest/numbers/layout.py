"""The arrays that the kernels for numbers share.

A row that is drawn twice is two cases. A case has its draw's number in the high half, and its
row in the low half.
"""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Floats, Integers
from python_impl.encoding import MAX_LEVELS
from python_impl.exact.forest.leads import Leads, make_leads
from python_impl.exact.forest.ordering import Ordering, make_ordering
from python_impl.exact.forest.table import MAX_COUNTED_VALUES, Table
from python_impl.exact.quicksort import make_stack

ALWAYS_COUNTED = 16  # values


class Training(NamedTuple):
    table: Table
    z: Floats  # the centred target
    mtry: int
    nodesize: int


class Workspace(NamedTuple):
    """Scratch space for one tree at a time."""

    cases: Integers  # each node's lie together, in the order of their draws
    spare_cases: Integers
    spans: Integers  # by node: where its cases start and stop
    largest: Floats  # by node: the size of its largest target
    pool: Integers
    ranks: Integers  # by feature and draw
    rank_starts: Integers
    ordering: Ordering
    leads: Leads
    keys: Floats  # with the next two, what a scan reads: cases, or groups of them, in order
    sums: Floats
    counts: Floats
    value_sums: Floats  # by value or level; clear between uses
    value_counts: Floats
    means: Floats  # by level
    tags: Integers
    sort_stack: Integers


def make_workspace(features: int, rows: int, draws: int, nodes: int) -> Workspace:
    room = max(draws, MAX_COUNTED_VALUES) + 1
    return Workspace(
        cases=np.zeros(draws + 1, np.int64),
        spare_cases=np.zeros(draws + 1, np.int64),
        spans=np.zeros((nodes, 2), np.uint32),
        largest=np.zeros(nodes),
        pool=np.zeros(features, np.uint32),
        ranks=np.zeros((features, draws), np.uint32),
        rank_starts=np.zeros(rows, np.uint32),
        ordering=make_ordering(draws),
        leads=make_leads(room),
        keys=np.zeros(room),
        sums=np.zeros(room),
        counts=np.zeros(room),
        value_sums=np.zeros(MAX_COUNTED_VALUES),
        value_counts=np.zeros(MAX_COUNTED_VALUES),
        means=np.zeros(MAX_LEVELS),
        tags=np.zeros(room, np.int64),
        sort_stack=make_stack(room),
    )
