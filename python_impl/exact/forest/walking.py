"""Send rows down a tree."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, wide

NO_CLASS = -1

# The right child follows the left. A leaf has `left` 0, and any class in `feature`.
# For a factor, `threshold` has a bit for each level that goes left.
NODE = np.dtype([("feature", np.int32), ("left", np.uint32), ("threshold", np.float64)])


class Walk(NamedTuple):
    rows: Integers
    walkers: Integers  # a row in the high half, the node that it has reached in the low half
    leaves: Integers  # by row


def make_walk(rows: int) -> Walk:
    return Walk(
        np.arange(rows, dtype=np.uint32), np.zeros(rows, np.int64), np.zeros(rows, np.uint32)
    )


@entry
def find_leaves(tree: Array, x: Floats, levels: Integers, walk: Walk, rows: Integers) -> None:
    """All rows step down together, so the processor never waits on one row's next node."""
    walkers, walking = walk.walkers, len(rows)
    has_factors = False
    for feature in range(len(levels)):
        has_factors |= levels[feature] > 0
    for i in range(walking):
        walkers[i], walk.leaves[rows[i]] = wide(rows[i]) << 32, 0
    while walking and tree[0].left:
        kept = 0
        for i in range(walking):
            row, node = np.uint32(walkers[i] >> 32), tree[np.uint32(walkers[i])]
            value = x[np.uint32(node.feature), row]
            goes_right = value > node.threshold
            if has_factors:
                outside = (int(node.threshold) >> (int(value) & 63)) & 1 == 0
                goes_right = outside if levels[np.uint32(node.feature)] else goes_right
            child = np.uint32(node.left + goes_right)
            walk.leaves[row] = child
            walkers[np.uint32(kept)] = wide(row) << 32 | wide(child)
            kept += tree[child].left != 0
        walking = kept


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
