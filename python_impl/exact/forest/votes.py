"""Pick classes from votes, and keep the out-of-bag votes of a growing forest."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.forest.walking import NO_CLASS, Walk
from python_impl.exact.stream import contest, skip

_TIED = -2


class Ballot(NamedTuple):
    votes: Integers  # by row and class
    voters: Integers  # by row: the trees that were asked
    cutoff: Floats  # empty if it is the same for all classes
    scores: Floats  # scratch
    leaders: Integers  # by row: the class, or `_TIED`
    draws: Integers  # by row: how many R makes to pick
    picked: Integers


def make_ballot(votes: Integers, voters: int, cutoff: Floats) -> Ballot:
    rows, classes = votes.shape
    leaders, picked = np.full((2, rows), NO_CLASS, np.int32)
    asked, draws = np.full(rows, voters, np.int32), np.zeros(rows, np.int32)
    return Ballot(votes, asked, np.array(cutoff, float), np.zeros(classes), leaders, draws, picked)


@kernel
def pick_class(stream: Array, scores: Floats, is_leaf: bool) -> int:
    """The class with the highest score, with ties settled as R settles them."""
    best, chosen, ties = 0.0, NO_CLASS, 1
    for class_ in range(len(scores)):
        if scores[class_] >= best:
            wins, ties = contest(stream, scores[class_], best, ties, is_leaf)
            best = scores[class_]
            chosen = class_ if wins else chosen
    return chosen


@kernel
def _score(ballot: Ballot, row: int, class_: int) -> float:
    votes = float(ballot.votes[row, class_])
    return votes / ballot.voters[row] / ballot.cutoff[class_] if len(ballot.cutoff) else votes


@kernel
def _tally(ballot: Ballot, row: int) -> None:
    """Find the leader, so that picking need not look at the votes unless there is none."""
    best, first, last, draws = 0.0, _TIED, 0, 0
    for class_ in range(len(ballot.scores)):
        score = _score(ballot, row, class_)
        draws += score >= best
        # The first and the last class at the top, found without a branch.
        first = max(first, (class_ - _TIED) * (score > best) + _TIED)
        last = max(last, class_ * (score >= best))
        best = score if score > best else best
    ballot.leaders[row], ballot.draws[row] = first if first == last else _TIED, draws


@kernel
def pick_classes(stream: Array, ballot: Ballot) -> None:
    """For every row that has been voted on. The draws that decide nothing are skipped."""
    unread = 0
    for row in range(len(ballot.picked)):
        ballot.picked[row] = ballot.leaders[row]
        if ballot.leaders[row] != _TIED:
            unread += ballot.draws[row]
            continue
        skip(stream, unread)
        for class_ in range(len(ballot.scores)):
            ballot.scores[class_] = _score(ballot, row, class_)
        ballot.picked[row], unread = pick_class(stream, ballot.scores, False), 0
    skip(stream, unread)


@entry
def tally_and_pick(stream: Array, ballot: Ballot) -> None:
    for row in range(len(ballot.picked)):
        _tally(ballot, row)
    pick_classes(stream, ballot)


@kernel
def cast_votes(tree: Array, walk: Walk, rows: Integers, ballot: Ballot) -> None:
    for i in range(len(rows)):
        row = rows[i]
        ballot.voters[row] += 1
        class_ = tree[walk.leaves[row]].feature
        if class_ != NO_CLASS:
            ballot.votes[row, np.uint32(class_)] += 1
        elif row > 0:  # R counts an empty leaf's vote one cell too early
            ballot.votes[row - 1, -1] += 1
            if ballot.voters[row - 1]:
                _tally(ballot, row - 1)
        _tally(ballot, row)
