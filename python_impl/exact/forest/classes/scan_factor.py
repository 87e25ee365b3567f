"""Search a factor for a set of levels that beats the node's best split. Ties make no draw."""

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel, low_half
from python_impl.exact.forest.classes.gini import split_score, squares_and_sum
from python_impl.exact.forest.classes.layout import (
    MAX_ENUMERATED_LEVELS,
    Split,
    Training,
    Workspace,
    class_of,
    weight_of,
)
from python_impl.exact.quicksort import quicksort
from python_impl.exact.stream import draw

_RANDOM_SETS = 512


@kernel
def _sum_by_level(data: Training, cases: Integers, feature: int, level_totals: Floats) -> int:
    """Fill `level_totals`, and return one bit for each level that occurs."""
    bins = data.table.bins[feature]
    for level in range(len(level_totals)):
        for class_ in range(level_totals.shape[1]):
            level_totals[level, class_] = 0.0
    present = 0
    for i in range(len(cases)):
        level = bins[low_half(cases[i])]
        level_totals[level, class_of(cases[i])] += weight_of(cases[i], data.weights)
        present |= 1 << level
    return present


@kernel
def _try_every_set(work: Workspace, levels: int, present: int, totals: Floats) -> tuple[float, int]:
    """Absent levels stay out: a set with one scores the same as an earlier set without it."""
    node_sum = squares_and_sum(totals)[1]
    subsets = work.subset_totals
    best, best_set = -1.0, 0
    for level in range(levels - 1):
        if not present >> level & 1:
            continue
        lower_levels, lower = present & ((1 << level) - 1), 0
        while True:
            chosen = lower | 1 << level
            for class_ in range(len(totals)):
                subsets[chosen, class_] = subsets[lower, class_] + work.level_totals[level, class_]
            score = split_score(subsets[chosen], totals, node_sum)
            if score > best:
                best, best_set = score, chosen
            lower = (lower - lower_levels) & lower_levels  # the next subset, in rising order
            if lower == 0:
                break
    return best, best_set


@kernel
def _try_random_sets(
    stream: Array, work: Workspace, levels: int, present: int, totals: Floats
) -> tuple[float, int]:
    node_sum = squares_and_sum(totals)[1]
    left = work.left
    best, best_set = -1.0, 0
    for _ in range(_RANDOM_SETS):
        chosen = 0
        for class_ in range(len(totals)):
            left[class_] = 0.0
        for level in range(levels):
            goes_left = int(draw(stream) > 0.5)
            chosen |= goes_left << level
            if present >> level & 1:
                for class_ in range(len(totals)):
                    left[class_] += goes_left * work.level_totals[level, class_]
        score = split_score(left, totals, node_sum)
        if score > best:
            best, best_set = score, chosen
    return best, best_set


@kernel
def _try_by_share(work: Workspace, levels: int, to_sort: int, totals: Floats) -> tuple[float, int]:
    """With two classes, the best set is a run of the levels ordered by their class share."""
    by_level, shares, order = work.level_totals, work.shares, work.level_order
    count = 0
    for level in range(levels):
        if to_sort >> level & 1:
            weight = by_level[level, 0] + by_level[level, 1]
            shares[count], order[count] = by_level[level, 0] / weight if weight else 0.0, level
            count += 1
    quicksort(shares[:count], order[:count], work.sort_stack, count)

    left_first = left_second = left_sum = 0.0
    right_first, right_second, right_sum = totals[0], totals[1], totals[0] + totals[1]
    best, midpoint = -1.0, 0.0
    for i in range(count - 1):
        first, second = by_level[order[i], 0], by_level[order[i], 1]
        left_first, left_second = left_first + first, left_second + second
        right_first, right_second = right_first - first, right_second - second
        left_sum, right_sum = left_sum + (first + second), right_sum - (first + second)
        if shares[i] < shares[i + 1] and left_sum > 1e-5 and right_sum > 1e-5:
            score = (left_first * left_first + left_second * left_second) / left_sum
            score += (right_first * right_first + right_second * right_second) / right_sum
            if score > best:
                best, midpoint = score, (shares[i] + shares[i + 1]) / 2
    chosen = (1 << levels) - 1
    for i in range(count):
        chosen ^= int(shares[i] >= midpoint) << order[i]
    return best, chosen


@kernel
def scan_factor(
    stream: Array, data: Training, work: Workspace, cases: Integers, totals: Floats,
    feature: int, best: Split,
) -> Split:  # fmt: skip
    levels = data.table.levels[feature]
    present = _sum_by_level(data, cases, feature, work.level_totals[:levels])
    if present & (present - 1) == 0:
        return best
    if levels <= MAX_ENUMERATED_LEVELS:
        score, chosen = _try_every_set(work, levels, present, totals)
    elif len(totals) > 2:
        score, chosen = _try_random_sets(stream, work, levels, present, totals)
    else:
        # Absent levels only change the order of equal shares, which whole weights ignore.
        to_sort = present if data.whole_weights else (1 << levels) - 1
        score, chosen = _try_by_share(work, levels, to_sort, totals)
    return Split(score, feature, chosen, True) if score > best.score else best
