"""Send rows down trees, count the votes and pick classes from them."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.layout import NO_CLASS, wide
from python_impl.exact.stream import contest


class Ballot(NamedTuple):
    """Votes by row and class, with scratch space for collecting them."""

    votes: Integers
    has_voted: Array
    rows: Integers
    walkers: Integers  # a row in the high half, the node that it has reached in the low half
    leaves: Integers


def make_ballot(rows: int, classes: int) -> Ballot:
    return Ballot(
        votes=np.zeros((rows, classes), np.int32),
        has_voted=np.zeros(rows, np.bool_),
        rows=np.arange(rows, dtype=np.uint32),
        walkers=np.zeros(rows, np.int64),
        leaves=np.zeros(rows, np.uint32),
    )


@entry
def _find_leaves(tree: Array, x: Floats, levels: Integers, ballot: Ballot, rows: Integers) -> None:
    """All rows step down together, so the processor never waits on one row's next node."""
    walkers, walking = ballot.walkers, len(rows)
    has_factors = False
    for feature in range(len(levels)):
        has_factors |= levels[feature] > 0
    for i in range(walking):
        walkers[i] = wide(rows[i]) << 32
    while walking:
        kept = 0
        for i in range(walking):
            row, node = np.uint32(walkers[i] >> 32), tree[np.uint32(walkers[i])]
            value = x[np.uint32(node.feature), row]
            goes_right = value > node.threshold
            if has_factors:
                outside = (int(node.threshold) >> (int(value) & 63)) & 1 == 0
                goes_right = outside if levels[np.uint32(node.feature)] else goes_right
            child = np.uint32(node.left + goes_right)
            ballot.leaves[row] = child
            walkers[np.uint32(kept)] = wide(row) << 32 | wide(child)
            kept += tree[child].left != 0
        walking = kept


@kernel
def cast_votes(tree: Array, x: Floats, levels: Integers, ballot: Ballot, rows: Integers) -> None:
    _find_leaves(tree, x, levels, ballot, rows)
    for i in range(len(rows)):
        row = rows[i]
        ballot.has_voted[row] = True
        class_ = tree[ballot.leaves[row]].feature
        if class_ != NO_CLASS:
            ballot.votes[row, np.uint32(class_)] += 1
        elif row > 0:  # R counts an empty leaf's vote one cell too early
            ballot.votes[row - 1, -1] += 1


@entry
def cast_all_votes(
    nodes: Array, ends: Integers, x: Floats, levels: Integers, ballot: Ballot
) -> None:
    start = 0
    for end in ends:
        cast_votes(nodes[start:end], x, levels, ballot, ballot.rows)
        start = end


@kernel
def pick_class(stream: Array, scores: Array) -> int:
    """The class with the highest score, with ties settled as R settles them."""
    best, chosen, ties = 0.0, NO_CLASS, 1
    for class_ in range(len(scores)):
        if scores[class_] >= best:
            wins, ties = contest(stream, float(scores[class_]), best, ties)
            best = float(scores[class_])
            chosen = class_ if wins else chosen
    return chosen


@entry
def pick_classes(stream: Array, ballot: Ballot, picked: Integers) -> None:
    for row in range(len(picked)):
        picked[row] = pick_class(stream, ballot.votes[row]) if ballot.has_voted[row] else NO_CLASS


@kernel
def draws_to_pick(ballot: Ballot) -> int:
    """How many draws `pick_classes` would make."""
    votes, draws = ballot.votes, 0
    if votes.shape[1] == 2:  # spelt out so that it compiles to vector instructions
        for row in range(len(votes)):
            draws += ballot.has_voted[row] * (1 + (votes[row, 1] >= votes[row, 0]))
        return draws
    for row in range(len(votes)):
        best = leaders = 0
        for class_ in range(votes.shape[1]):
            leaders += votes[row, class_] >= best
            best = max(best, votes[row, class_])
        draws += leaders * ballot.has_voted[row]
    return draws
