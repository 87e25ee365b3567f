"""Send rows down a tree."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel, low_half, wide

NO_CLASS = -1

# The right child follows the left. A leaf has `left` 0, and any class in `feature`.
# For a factor, `threshold` has a bit for each level that goes left.
NODE = np.dtype([("feature", np.int32), ("left", np.uint32), ("threshold", np.float64)])
_LEAST_ROWS_TO_DEAL = 24


class Walk(NamedTuple):
    rows: Integers
    piles: Integers  # two sides; a node's rows lie together on one, and its children's on the other
    waiting: Integers  # by side: a level's nodes, each with where its rows start and stop
    walkers: Integers  # a row in the high half, the node that it has reached in the low half
    leaves: Integers  # by row


def make_walk(rows: int) -> Walk:
    return Walk(
        rows=np.arange(rows, dtype=np.uint32),
        piles=np.empty((2, rows), np.uint32),
        waiting=np.empty((2, rows + 1, 3), np.uint32),
        walkers=np.empty(rows, np.int64),
        leaves=np.zeros(rows, np.uint32),
    )


@kernel
def _goes_right(value: float, threshold: float, is_factor: bool) -> bool:
    return (int(threshold) >> (int(value) & 63)) & 1 == 0 if is_factor else value > threshold


@kernel
def deal(column: Array, threshold: float, is_factor: bool, rows: Integers, dealt: Integers) -> int:
    """Put the rows that go left at the front, and the others backwards from the end. Return how
    many go left. Above its low half, a row may carry more."""
    front, back = 0, len(rows) - 1
    for i in range(len(rows)):
        # Writing to both ends is cheaper than a branch that cannot be predicted.
        dealt[np.uint64(front)] = dealt[np.uint64(back)] = row = rows[i]
        goes_right = _goes_right(column[low_half(row)], threshold, is_factor)
        front, back = front + (not goes_right), back - goes_right
    return front


@kernel
def _step_together(tree: Array, x: Floats, levels: Integers, walk: Walk, walking: int) -> None:
    """Level by level, so that the processor never waits on one row's next node."""
    walkers, has_factors = walk.walkers, False
    for feature in range(len(levels) if walking else 0):
        has_factors |= levels[feature] > 0
    while walking:
        for i in range(walking):
            row, node = low_half(walkers[i] >> 32), tree[low_half(walkers[i])]
            is_factor = has_factors and levels[low_half(node.feature)] > 0
            child = node.left + _goes_right(
                x[low_half(node.feature), row], node.threshold, is_factor
            )
            walkers[i] = wide(row) << 32 | wide(child)
        kept = 0
        for i in range(walking):
            walkers[np.uint32(kept)] = walker = walkers[i]
            walk.leaves[low_half(walker >> 32)] = walker
            kept += tree[low_half(walker)].left != 0
        walking = kept


@kernel
def _put(level: Integers, nodes: int, node: int, start: int, stop: int) -> int:
    """List the node if it has rows, and return how many are listed."""
    level[nodes, 0], level[nodes, 1], level[nodes, 2] = node, start, stop
    return nodes + (start < stop)


@entry
def find_leaves(tree: Array, x: Floats, levels: Integers, walk: Walk, rows: Integers) -> None:
    """A node deals its rows to its children for as long as it has many."""
    for i in range(len(rows)):
        walk.piles[0, i] = rows[i]
    side, walking = 0, 0
    nodes = _put(walk.waiting[0], 0, 0, 0, len(rows))
    while nodes:
        level, next_level, children = walk.waiting[side], walk.waiting[1 - side], 0
        for place in range(nodes):
            at, start, stop = level[place, 0], level[place, 1], level[place, 2]
            node, own = tree[at], walk.piles[side][start:stop]
            if not node.left:
                for i in range(len(own)):
                    walk.leaves[own[i]] = at
            elif len(own) < _LEAST_ROWS_TO_DEAL:
                for i in range(len(own)):
                    walk.walkers[np.uint32(walking + i)] = wide(own[i]) << 32 | at
                walking += len(own)
            else:
                column, dealt = x[node.feature], walk.piles[1 - side][start:stop]
                if levels[node.feature]:  # spelt out, so that each kind gets a loop of its own
                    middle = start + deal(column, node.threshold, True, own, dealt)
                else:
                    middle = start + deal(column, node.threshold, False, own, dealt)
                children = _put(next_level, children, node.left, start, middle)
                children = _put(next_level, children, node.left + 1, middle, stop)
        side, nodes = 1 - side, children
    _step_together(tree, x, levels, walk, walking)


@entry
def add_up_leaves(
    nodes: Array, ends: Integers, values: Floats, x: Floats, levels: Integers, walk: Walk,
    totals: Floats,
) -> None:  # fmt: skip
    """Add each tree's value to column 0, or its vote to the column after its class's number."""
    start = 0
    for end in ends:
        tree = nodes[start:end]
        find_leaves(tree, x, levels, walk, walk.rows)
        for row in range(len(totals)):
            if len(values):
                totals[row, 0] += values[start + walk.leaves[row]]
            else:
                totals[row, np.uint32(tree[walk.leaves[row]].feature + 1)] += 1
        start = end
