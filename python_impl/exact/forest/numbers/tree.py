"""Grow one tree from a sample."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel, low_half, wide
from python_impl.exact.forest.numbers.layout import ALWAYS_COUNTED, Training, Workspace
from python_impl.exact.forest.numbers.lining_up import fill_keys, line_up_as_r
from python_impl.exact.forest.numbers.search import Choice, search
from python_impl.exact.forest.sampling import Sampling
from python_impl.exact.forest.table import NO_FEATURE, value_count


@kernel
def _case(sampling: Sampling, draw: int) -> int:
    return draw << 32 | wide(sampling.drawn[draw])


@kernel
def _rank_draws(data: Training, work: Workspace, sampling: Sampling, feature: int) -> None:
    places, starts, total = data.table.places[feature], work.rank_starts, 0
    for row in range(len(places)):
        starts[low_half(places[row])] = sampling.times_drawn[row]
    for rank in range(len(places)):
        starts[rank], total = total, total + wide(starts[rank])
    for draw in range(len(sampling.drawn)):
        at = low_half(places[sampling.drawn[draw]])
        work.ranks[feature, draw] = starts[at]
        starts[at] += 1


@kernel
def _means(one: Integers, other: Integers, z: Floats, means: Floats, largest: Floats) -> None:
    """R's running means. Each step waits for a division, so two go as fast as one."""
    first = second = first_size = second_size = 0.0
    for i in range(max(len(one), len(other))):
        if i < len(one):
            value = z[low_half(one[i])]
            first, first_size = (i * first + value) / (i + 1), max(first_size, abs(value))
        if i < len(other):
            value = z[low_half(other[i])]
            second, second_size = (i * second + value) / (i + 1), max(second_size, abs(value))
    means[0], means[1], largest[0], largest[1] = first, second, first_size, second_size


@kernel
def _partition(work: Workspace, cases: Integers, threshold: float) -> int:
    """Move the left child's cases to the front, keeping both orders, and return their number."""
    lefts = 0
    for i in range(len(cases)):
        # Writing to both sides is cheaper than a branch that cannot be predicted.
        cases[np.uint32(lefts)] = work.spare_cases[np.uint32(i - lefts)] = cases[i]
        lefts += work.keys[i] <= threshold
    for i in range(len(cases) - lefts):
        cases[lefts + i] = work.spare_cases[i]
    return lefts


@kernel
def _split(
    data: Training, work: Workspace, sampling: Sampling, start: int, stop: int, choice: Choice
) -> tuple[int, float]:
    """Return where the right child starts, and the threshold or set of levels to store."""
    cases, levels = work.cases[start:stop], data.table.levels[choice.feature]
    fill_keys(data, work, cases, choice.feature)
    going_left = 0
    for level in range(levels):
        going_left |= int(work.means[level] < choice.threshold) << level
    lefts = _partition(work, cases, choice.threshold)
    if lefts == 0:
        # A threshold left over from another feature. R loses a case, and takes a stray one.
        line_up_as_r(data, work, cases, choice.last_tried, 1)
        for i in range(len(cases) - 1, 0, -1):
            cases[i] = cases[i - 1]
        cases[0] = _case(sampling, start + work.tags[0])
    return start + min(max(lefts, 1), len(cases) - 1), float(
        going_left
    ) if levels else choice.threshold


@kernel
def grow_tree(
    stream: Array, data: Training, work: Workspace, sampling: Sampling, tree: Array,
    values: Floats, gains: Floats,
) -> int:  # fmt: skip
    """Add each split's gain to `gains`, and return the size."""
    draws = len(sampling.drawn)
    for draw in range(draws):
        work.cases[draw] = _case(sampling, draw)
    for feature in range(len(gains)):
        if value_count(data.table, feature) > ALWAYS_COUNTED and not data.table.levels[feature]:
            _rank_draws(data, work, sampling, feature)
    work.spans[0, 0], work.spans[0, 1] = 0, draws
    _means(work.cases[:draws], work.cases[:0], data.z, values, work.largest)
    node, size = 0, 1
    while node < size:
        start, stop = wide(work.spans[node, 0]), wide(work.spans[node, 1])
        tree[node].feature, tree[node].left, tree[node].threshold = 0, 0, 0.0
        if size < len(work.spans) and (node == 0 or stop - start > data.nodesize):
            choice = search(
                stream, data, work, work.cases[start:stop], values[node], work.largest[node], gains
            )
            if choice.feature != NO_FEATURE:
                middle, tree[node].threshold = _split(data, work, sampling, start, stop, choice)
                tree[node].feature, tree[node].left = choice.feature, size
                work.spans[size, 0], work.spans[size, 1] = start, middle
                work.spans[size + 1, 0], work.spans[size + 1, 1] = middle, stop
                children = work.cases[start:middle], work.cases[middle:stop]
                _means(*children, data.z, values[size:], work.largest[size:])
                size += 2
        node += 1
    return size
