"""Permutation importance: how much worse a tree does out of bag once a feature is shuffled."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.forest.walking import Walk, find_leaves
from python_impl.exact.stream import draw


class Importance(NamedTuple):
    """Its columns are the classes, if there are any, and then the whole."""

    sums: Floats  # by feature and column; empty if importance is not wanted
    squares: Floats
    y: Floats
    errors: Floats  # before shuffling, after it, and the rows counted; by column
    is_used: Array  # by feature
    paths: Integers  # by node: a bit for each feature on the way there, modulo 64
    unshuffled: Floats  # beside the out-of-bag rows, as are the next two
    first_leaves: Integers
    moved: Integers


def make_importance(wanted: bool, y: Array, features: int, classes: int, nodes: int) -> Importance:
    rows, (sums, squares) = len(y) * wanted, np.zeros((2, features * wanted, classes + 1))
    first_leaves, moved = np.zeros((2, rows), np.uint32)
    errors, is_used = np.zeros((3, classes + 1)), np.zeros(features, np.bool_)
    paths = np.zeros(nodes * wanted, np.int64)
    return Importance(
        sums, squares, y.astype(float), errors, is_used, paths, np.zeros(rows), first_leaves, moved
    )


def means_and_errors(found: Importance, trees: int) -> tuple[Floats, Floats]:
    """By feature and column; no columns if importance was not wanted."""
    if not len(found.sums):
        return np.empty((len(found.is_used), 0)), np.empty((len(found.is_used), 0))
    means = found.sums / trees
    with np.errstate(invalid="ignore"):
        return means, np.sqrt((found.squares / trees - means * means) / trees)


@kernel
def _trace_paths(tree: Array, found: Importance) -> None:
    for feature in range(len(found.is_used)):
        found.is_used[feature] = False
    for node in range(len(tree)):
        left, feature = tree[node].left, tree[node].feature
        if left:
            found.is_used[feature] = True
            found.paths[left] = found.paths[left + 1] = found.paths[node] | 1 << (feature & 63)


@kernel
def _add_errors(
    tree: Array, values: Floats, walk: Walk, rows: Integers, y: Floats, errors: Floats
) -> None:
    for column in range(len(errors)):
        errors[column] = 0
    total = 0.0
    for i in range(len(rows)):
        leaf, real = walk.leaves[rows[i]], y[rows[i]]
        if len(values):
            total += (values[leaf] - real) * (values[leaf] - real)
        elif tree[leaf].feature != real:
            errors[np.uint32(real)] += 1
            total += 1
    errors[-1] = total


@kernel
def _shuffle(stream: Array, column: Floats, rows: Integers, bit: int, found: Importance) -> int:
    """List the rows that may now reach another leaf, and return how many those are."""
    for i in range(len(rows)):
        found.unshuffled[i] = column[rows[i]]
    for left in range(len(rows), 0, -1):
        one, other = rows[np.uint32(left * draw(stream))], rows[left - 1]
        column[one], column[other] = column[other], column[one]
    count = 0
    for i in range(len(rows)):
        found.moved[np.uint32(count)] = rows[i]
        meets_it = found.paths[found.first_leaves[i]] >> bit & 1
        count += meets_it & (column[rows[i]] != found.unshuffled[i])
    return count


@entry
def add_importance(
    stream: Array, tree: Array, values: Floats, x: Floats, levels: Integers, walk: Walk,
    rows: Integers, found: Importance,
) -> None:  # fmt: skip
    """`walk` holds the leaves of the out-of-bag `rows`. `values` is empty for classes."""
    before, after, counted = found.errors[0], found.errors[1], found.errors[2]
    _trace_paths(tree, found)
    _add_errors(tree, values, walk, rows, found.y, before)
    for column in range(len(counted)):
        counted[column] = 0
    for i in range(len(rows)):
        found.first_leaves[i] = walk.leaves[rows[i]]
        counted[0 if len(values) else np.uint32(found.y[rows[i]])] += 1
    counted[-1] = len(rows)
    for feature in range(len(found.is_used)):
        if not found.is_used[feature]:
            continue
        moved = found.moved[: _shuffle(stream, x[feature], rows, feature & 63, found)]
        find_leaves(tree, x, levels, walk, moved)
        _add_errors(tree, values, walk, rows, found.y, after)
        for i in range(len(rows)):
            x[feature, rows[i]], walk.leaves[rows[i]] = found.unshuffled[i], found.first_leaves[i]
        for column in range(len(counted)):
            if counted[column] or len(values):
                loss = (after[column] - before[column]) / counted[column]
                found.sums[feature, column] += loss
                found.squares[feature, column] += loss * loss
