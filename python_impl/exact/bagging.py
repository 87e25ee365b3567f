"""Grow a batch of trees, each on its own bootstrap sample, and collect out-of-bag votes."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.layout import Training, Workspace, pack_case, wide
from python_impl.exact.stream import draw, skip
from python_impl.exact.tree import grow_tree
from python_impl.exact.votes import Ballot, cast_votes, draws_to_pick

BOOTSTRAP_TRIES = 31
ONE_CLASS_DRAWN = -1


@kernel
def _bootstrap(stream: Array, data: Training, work: Workspace) -> bool:
    """Draw the rows and sum the root's totals. False if R would give up on getting two classes."""
    rows, totals, class_counts = len(data.classes), work.totals[0], work.counts[0]
    for _ in range(BOOTSTRAP_TRIES):
        for row in range(rows):
            work.times_drawn[row] = 0
        for _ in range(rows):
            drawn = np.uint32(rows * draw(stream))
            work.times_drawn[drawn] += 1
            class_counts[data.classes[drawn]] += 1
        classes_drawn = 0
        for class_ in range(len(totals)):
            total, weight = 0.0, data.weights[pack_case(0, class_, 1)]
            for _ in range(class_counts[class_]):  # a product would round differently
                total += weight
            totals[class_], class_counts[class_] = total, 0
            classes_drawn += total > 0
        if classes_drawn > 1:
            return True
    return False


@kernel
def _deal_rows(data: Training, work: Workspace, left_out: Integers) -> int:
    """Make the drawn rows the root's cases, list the others, and return how many those are."""
    drawn = 0
    for row in range(len(data.classes)):
        times = wide(work.times_drawn[row])
        work.cases[np.uint32(drawn)] = pack_case(row, wide(data.classes[row]), times)
        left_out[np.uint32(row - drawn)] = row
        drawn += times > 0
    work.spans[0, 0], work.spans[0, 1] = 0, drawn
    return len(data.classes) - drawn


@entry
def grow_batch(
    stream: Array, data: Training, work: Workspace, ballot: Ballot, gains: Floats,
    nodes: Array, ends: Integers, wanted: int,
) -> int:  # fmt: skip
    """Try `len(ends)` trees, end to end in `nodes`, and return how many were kept.

    The forest lacks `wanted` trees. R picks out-of-bag classes after every tree, but only the
    last picks are ever read: those are left to the caller, and the others' draws are skipped.
    """
    kept = start = 0
    for _ in range(len(ends)):
        if not _bootstrap(stream, data, work):
            return ONE_CLASS_DRAWN
        left_out = ballot.rows[: _deal_rows(data, work, ballot.rows)]
        size = grow_tree(stream, data, work, nodes[start:], gains)
        if size == 1:
            continue
        cast_votes(nodes[start : start + size], data.x, data.levels, ballot, left_out)
        start += size
        ends[kept] = start
        kept += 1
        if kept == wanted:
            break
        skip(stream, draws_to_pick(ballot))
    return kept
