"""Grow one tree from the cases in the workspace."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel, low_half, wide
from python_impl.exact.forest.classes.gini import squares_and_sum, sum_by_class
from python_impl.exact.forest.classes.layout import Split, Training, Workspace
from python_impl.exact.forest.classes.scan_as_r import made_exact, scan_as_r
from python_impl.exact.forest.classes.scan_factor import scan_factor
from python_impl.exact.forest.classes.scan_quickly import scan_quickly
from python_impl.exact.forest.sampling import next_feature
from python_impl.exact.forest.table import MAX_COUNTED_VALUES, NO_FEATURE, Table, value_count
from python_impl.exact.forest.votes import pick_class
from python_impl.exact.forest.walking import deal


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
    best = Split(0.0, NO_FEATURE, 0, True)  # real scores are positive
    weight = squares_and_sum(totals)[1]
    for class_ in range(len(totals)):
        work.draws[class_] = totals[class_] + 0.5  # the nearest whole number
    for tried in range(data.mtry):
        feature = next_feature(stream, work.pool, tried)
        if not data.table.levels[feature]:
            best, is_done = scan_quickly(stream, data, work, cases, weight, feature, best)
            if is_done:
                continue
        if not best.is_exact:
            best = made_exact(data, work, cases, totals, best)
        if data.table.levels[feature]:
            best = scan_factor(stream, data, work, cases, totals, feature, best)
        else:
            best = scan_as_r(stream, data, work, cases, totals, feature, best)
    return best if best.is_exact else made_exact(data, work, cases, totals, best)


@kernel
def _partition(
    data: Training, work: Workspace, cases: Integers, split: Split, children: Integers
) -> int:
    """Give the cases to the children, and return how many go left."""
    table, feature, low = data.table, split.feature, wide(low_half(split.cut))
    if table.levels[feature]:
        lefts = deal(table.bins[feature], split.cut, True, cases, children)
        for i in range(0 if data.whole_weights else (len(cases) - lefts) // 2):  # R's order counts
            one, other = np.uint32(lefts + i), np.uint32(len(cases) - 1 - i)
            children[one], children[other] = children[other], children[one]
        return lefts
    places, last_place = table.places[feature], (low + 1 << 32) - 1
    if not data.whole_weights:
        lefts = 0
        for i in range(len(cases)):
            children[i] = case = cases[work.best_order[i]]
            lefts += places[low_half(case)] <= last_place
        return lefts
    if value_count(table, feature) <= MAX_COUNTED_VALUES:  # less to fetch
        return deal(table.bins[feature], low, False, cases, children)
    return deal(places, last_place, False, cases, children)


@kernel
def _set_thresholds(table: Table, work: Workspace, tree: Array) -> None:
    """Afterwards, and all at once, since each waits for memory."""
    for split in range(len(tree) // 2):
        node, cut = tree[work.splits[split, 0]], work.splits[split, 1]
        if table.levels[node.feature]:
            node.threshold = cut
        else:
            values = table.values[table.value_starts[node.feature] :]
            node.threshold = (values[low_half(cut)] + values[cut >> 32]) / 2


@kernel
def grow_tree(stream: Array, data: Training, work: Workspace, tree: Array, gains: Floats) -> int:
    """Grow from the root's span, add each split's Gini gain to `gains`, and return the size."""
    node, size = 0, 1
    while node < size:
        start, stop, side = work.spans[node, 0], work.spans[node, 1], work.spans[node, 2]
        cases, totals = work.cases[side][start:stop], work.totals[node]
        tree[node].left, tree[node].threshold = 0, 0.0
        if node > 0:
            sum_by_class(data, work, cases, totals)
        if size < len(work.spans) and (node == 0 or not _is_leaf(cases, totals, data.nodesize)):
            split = _search(stream, data, work, cases, totals)
            if split.feature != NO_FEATURE:
                children, spans = work.cases[1 - side][start:stop], work.spans[size:]
                middle = start + _partition(data, work, cases, split, children)
                spans[0, 0], spans[0, 1], spans[0, 2] = start, middle, 1 - side
                spans[1, 0], spans[1, 1], spans[1, 2] = middle, stop, 1 - side
                work.splits[size // 2, 0], work.splits[size // 2, 1] = node, split.cut
                tree[node].feature, tree[node].left = split.feature, size
                squares, node_sum = squares_and_sum(totals)
                gains[split.feature] += max(0.0, split.score - squares / node_sum)
                size += 2
        node += 1
    _set_thresholds(data.table, work, tree[:size])
    for node in range(size):
        if tree[node].left == 0:
            tree[node].feature = pick_class(stream, work.totals[node], True)
    return size
