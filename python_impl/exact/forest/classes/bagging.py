"""Grow the trees, each on its own sample, and collect out-of-bag votes."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel, wide
from python_impl.exact.forest.classes.layout import (
    Training,
    Workspace,
    make_training,
    make_workspace,
    pack_case,
)
from python_impl.exact.forest.classes.tree import grow_tree
from python_impl.exact.forest.growing import Bagging, Grown, Settings, in_batches
from python_impl.exact.forest.importance import add_importance, make_importance, means_and_errors
from python_impl.exact.forest.sampling import Sampling, draw_sample
from python_impl.exact.forest.trees import Batch
from python_impl.exact.forest.votes import Ballot, cast_votes, make_ballot, pick_classes
from python_impl.exact.forest.walking import find_leaves, make_walk

_SAMPLE_TRIES = 31
_ONE_CLASS_DRAWN = -1


def grow_for_classes(
    stream: Array, x: Floats, levels: Integers, y: Integers, settings: Settings,
    classwt: Floats | None, cutoff: Floats,
) -> Grown:  # fmt: skip
    """`x` is features × rows, and `y` is 0, 1, …, with each present."""
    (features, rows), classes = x.shape, int(y.max()) + 1
    if (x == x[:, :1]).all():
        raise ValueError("No feature varies in the training rows, so no tree can be grown.")
    data = make_training(x, levels, y, classwt, settings)
    work = make_workspace(features, rows, classes, settings.node_limit)
    found = make_importance(settings.importance, y, features, classes, settings.node_limit)
    bag = Bagging(settings.sampling, make_walk(rows), found, np.zeros(features))
    ballot = make_ballot(np.zeros((rows, classes), np.int32), 0, cutoff)
    counts, in_vain = [], 0

    def grow(batch: Batch, _done: int) -> int:
        nonlocal in_vain
        tallies = np.zeros((len(batch.ends), classes, 2), np.int64)
        kept = _grow_batch(stream, data, work, bag, ballot, batch.nodes, batch.ends, tallies)
        if kept == _ONE_CLASS_DRAWN:
            raise ValueError(f"{_SAMPLE_TRIES} samples in a row held only one class.")
        in_vain = 0 if kept else in_vain + len(batch.ends)
        if in_vain > 2000 + 50 * features // settings.mtry:
            raise ValueError(
                f"{in_vain:,} samples in a row could not be split, and R would try for ever. "
                "Use a larger sampsize, or less extreme weights."
            )
        counts.append(tallies[:kept])
        return kept

    batches = in_batches(grow, settings, has_values=False)
    by_class = np.concatenate(counts)
    tallies = np.concatenate([by_class.sum(axis=1, keepdims=True), by_class], axis=1)
    with np.errstate(invalid="ignore"):
        curve = tallies[..., 1] / tallies.sum(axis=2)
    means, errors = means_and_errors(found, settings.trees)
    importance = np.column_stack([means, bag.gains / settings.trees])
    values = np.diff(data.table.value_starts)
    return Grown(
        batches, importance, errors, values, ballot.voters, ballot.picked, curve, ballot.votes
    )


@kernel
def _deal_rows(data: Training, work: Workspace, sampling: Sampling) -> int:
    """Make the drawn rows the root's cases, sum its totals, and return the classes drawn."""
    totals, counts, cases = work.totals[0], work.counts[0], 0
    for row in range(len(data.classes)):
        times = min(wide(sampling.times_drawn[row]), data.weights.shape[1] - 1)
        work.cases[0, np.uint32(cases)] = pack_case(row, wide(data.classes[row]), times)
        counts[data.classes[row]] += times
        cases += times > 0
    work.spans[0, 0], work.spans[0, 1] = 0, cases
    classes_drawn = 0
    for class_ in range(len(totals)):
        total = float(counts[class_]) if data.whole_weights else 0.0
        for _ in range(0 if data.whole_weights else counts[class_]):
            total += data.weights[class_, 1]  # a product would round differently
        totals[class_], counts[class_] = total, 0
        classes_drawn += total > 0
    return classes_drawn


@kernel
def _count_errors(ballot: Ballot, classes: Integers, tallies: Integers) -> None:
    """By class, the rows that are right and those that are wrong."""
    if len(tallies) > 2:
        for row in range(len(classes)):
            tallies[classes[row], np.uint32(ballot.picked[row] != classes[row])] += (
                ballot.voters[row] > 0
            )
        return
    for class_ in range(2):  # spelt out so that it compiles to vector instructions
        right = voted = 0
        for row in range(len(classes)):
            voted += (classes[row] == class_) & (ballot.voters[row] > 0)
            right += (classes[row] == class_) & (ballot.picked[row] == class_)
        tallies[class_, 0], tallies[class_, 1] = right, voted - right


@entry
def _grow_batch(
    stream: Array, data: Training, work: Workspace, bag: Bagging, ballot: Ballot, nodes: Array,
    ends: Integers, tallies: Integers,
) -> int:  # fmt: skip
    x, levels, kept, start = data.table.x, data.table.levels, 0, 0
    for _ in range(len(ends)):
        for attempt in range(_SAMPLE_TRIES + 1):
            if attempt == _SAMPLE_TRIES:
                return _ONE_CLASS_DRAWN
            left_out = bag.walk.rows[: draw_sample(stream, bag.sampling, bag.walk.rows)]
            if _deal_rows(data, work, bag.sampling) > 1 or bag.sampling.is_stratified:
                break
        tree = nodes[start : start + grow_tree(stream, data, work, nodes[start:], bag.gains)]
        if len(tree) == 1:
            continue
        find_leaves(tree, x, levels, bag.walk, left_out)
        cast_votes(tree, bag.walk, left_out, ballot)
        pick_classes(stream, ballot)
        _count_errors(ballot, data.classes, tallies[kept])
        if len(bag.importance.sums):
            add_importance(
                stream, tree, bag.gains[:0], x, levels, bag.walk, left_out, bag.importance
            )
        start += len(tree)
        ends[kept] = start
        kept += 1
    return kept
