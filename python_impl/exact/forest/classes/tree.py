"""Grow one tree from the cases in the workspace."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel, wide
from python_impl.exact.forest.classes.gini import squares_and_sum, sum_by_class
from python_impl.exact.forest.classes.layout import Split, Training, Workspace
from python_impl.exact.forest.classes.scan_factor import scan_factor
from python_impl.exact.forest.classes.scan_numeric import scan_numeric
from python_impl.exact.forest.ordering import row_of
from python_impl.exact.forest.sampling import next_feature
from python_impl.exact.forest.table import NO_FEATURE
from python_impl.exact.forest.votes import pick_class


@kernel
def _is_leaf(cases: Integers, totals: Floats, nodesize: int) -> bool:
    node_sum = squares_and_sum(totals)[1]
    leaf = len(cases) <= nodesize
    for class_ in range(len(totals)):
        leaf |= totals[class_] == node_sum
    return leaf


@kernel
def _search(
    stream: Array, data: Training, work: Workspace, cases: Integers, totals: Floats
) -> Split:
    best = Split(0.0, NO_FEATURE, 0, 0)  # real scores are positive
    for tried in range(data.mtry):
        feature = next_feature(stream, work.pool, tried)
        if data.table.levels[feature]:
            best = scan_factor(stream, data, work, cases, totals, feature, best)
        else:
            best = scan_numeric(stream, data, work, cases, totals, feature, best)
    return best


@kernel
def _partition(data: Training, work: Workspace, cases: Integers, split: Split) -> int:
    """Move the left child's cases to the front, in R's order, and return their number."""
    codes, is_factor = data.table.codes[split.feature], data.table.levels[split.feature] > 0
    source = cases if is_factor or data.whole_weights else work.best_cases
    waiting = work.spare_cases
    lefts = 0
    for i in range(len(cases)):
        case = source[i]
        code = wide(codes[row_of(case)])
        # Writing to both sides is cheaper than a branch that cannot be predicted.
        cases[np.uint32(lefts)] = waiting[np.uint32(i - lefts)] = case
        lefts += split.low >> code & 1 if is_factor else int(code <= split.low)
    rights = cases[lefts:]
    for i in range(len(rights)):
        rights[i] = waiting[i]
    return lefts


@kernel
def _threshold(data: Training, split: Split) -> float:
    if data.table.levels[split.feature]:
        return float(split.low)
    start = data.table.value_starts[split.feature]
    return float(data.table.values[start + split.low] + data.table.values[start + split.high]) / 2


@kernel
def grow_tree(stream: Array, data: Training, work: Workspace, tree: Array, gains: Floats) -> int:
    """Grow from the root's span, add each split's Gini gain to `gains`, and return the size."""
    node, size = 0, 1
    while node < size:
        start, stop = work.spans[node, 0], work.spans[node, 1]
        cases, totals = work.cases[start:stop], work.totals[node]
        tree[node].left, tree[node].threshold = 0, 0.0
        if node > 0:
            sum_by_class(cases, data.weights, totals)
        if size < len(work.spans) and (node == 0 or not _is_leaf(cases, totals, data.nodesize)):
            split = _search(stream, data, work, cases, totals)
            if split.feature != NO_FEATURE:
                middle = start + _partition(data, work, cases, split)
                work.spans[size, 0], work.spans[size, 1] = start, middle
                work.spans[size + 1, 0], work.spans[size + 1, 1] = middle, stop
                tree[node].feature, tree[node].left = split.feature, size
                tree[node].threshold = _threshold(data, split)
                squares, node_sum = squares_and_sum(totals)
                gains[split.feature] += max(0.0, split.score - squares / node_sum)
                size += 2
        node += 1
    for node in range(size):
        if tree[node].left == 0:
            tree[node].feature = pick_class(stream, work.totals[node], True)
    return size
