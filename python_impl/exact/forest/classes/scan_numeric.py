"""Search a numeric feature for a split that matches or beats the node's best."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel, wide
from python_impl.exact.forest.classes.gini import split_score, squares_and_sum, sum_by_class
from python_impl.exact.forest.classes.layout import (
    Split,
    Training,
    Workspace,
    class_of,
    count_of,
    weight_of,
)
from python_impl.exact.forest.ordering import order_by_rank, row_of
from python_impl.exact.forest.table import is_worth_counting, value_count
from python_impl.exact.stream import contest

_NEARLY = 1 - 1e-6  # more slack than sums over ten million rows can lose to rounding
_TOO_CLOSE = -2
_LEAST_WEIGHT = float(np.float32(1e-5))  # on each side


@kernel
def _set_lowest_aside(codes: Integers, cases: Integers, others: Integers) -> int:
    """Copy the cases that do not have the lowest value, and return their number. The entry after
    them is the row of one that does, with no weight."""
    count, lowest = 0, 0
    for i in range(len(cases)):
        is_other = codes[row_of(cases[i])] > 0
        others[np.uint32(count)] = cases[i]
        lowest = lowest if is_other else cases[i]
        count += is_other
    others[np.uint32(count)] = lowest >> 32 << 32
    return count


@kernel
def _scan_sorted(
    stream: Array, data: Training, work: Workspace, cases: Integers, totals: Floats,
    feature: int, best: Split, skips_lowest: bool,
) -> Split:  # fmt: skip
    """R's own scan: move the cases left one by one, with its arithmetic in its order.

    With `skips_lowest`, those with the lowest value start on the left. As with a table of counts,
    that gives the same only if the weights are whole.
    """
    codes, left, right = data.table.codes[feature], work.left, work.right
    for class_ in range(len(totals)):
        left[class_], right[class_] = 0.0, totals[class_]
    left_squares = left_sum = 0.0
    start, unordered, before = 0, cases, best
    if skips_lowest:
        count = _set_lowest_aside(codes, cases, work.other_cases)
        if count == 0:
            return best
        if count < len(cases):
            start, unordered, work.spare_cases[0] = (
                1,
                work.other_cases[:count],
                work.other_cases[count],
            )
            sum_by_class(unordered, data.weights, right)
            for class_ in range(len(totals)):
                left[class_] = totals[class_] - right[class_]
            left_squares, left_sum = squares_and_sum(left)
    ordered = work.spare_cases[: start + len(unordered)]
    order_by_rank(unordered, data.table.ranks[feature], work.ordering, ordered[start:])
    right_squares, right_sum = squares_and_sum(right)
    ties, has_two = 1, len(totals) == 2
    left_first, left_second, right_first, right_second = left[0], left[1], right[0], right[1]
    for i in range(len(ordered) - 1):
        moved, weight = class_of(ordered[i]), weight_of(ordered[i], data.weights)
        if has_two:  # in registers, as in `sum_by_class`
            was_left, was_right = (
                (left_second, right_second) if moved else (left_first, right_first)
            )
            of_second = weight * moved
            left_first, left_second = left_first + (weight - of_second), left_second + of_second
            right_first, right_second = right_first - (weight - of_second), right_second - of_second
        else:
            was_left, was_right = left[moved], right[moved]
            left[moved], right[moved] = was_left + weight, was_right - weight
        left_squares += weight * (2 * was_left + weight)
        right_squares += weight * (-2 * was_right + weight)
        left_sum += weight
        right_sum -= weight
        # Most cuts are clearly worse than the best, which shows without dividing.
        floor = _NEARLY * best.score * left_sum * right_sum
        if left_squares * right_sum + right_squares * left_sum < floor:
            continue
        low, high = wide(codes[row_of(ordered[i])]), wide(codes[row_of(ordered[i + 1])])
        score = left_squares / left_sum + right_squares / right_sum
        if start and low < high and not data.whole_weights:
            return Split(best.score, _TOO_CLOSE, low, high)
        if low < high and score >= best.score and min(left_sum, right_sum) > _LEAST_WEIGHT:
            wins, ties = contest(stream, score, best.score, ties, True)
            if wins:
                best = Split(score, feature, low, high)
    if best.feature != before.feature and not data.whole_weights:
        for i in range(len(ordered)):
            work.best_cases[i] = ordered[i]
    return best


@kernel
def _count(cases: Integers, codes: Integers, values: int, counts: Integers) -> None:
    """Add up the draws by value and class."""
    if values == 2 and counts.shape[1] == 2:  # four counts fit in the halves of two registers
        everywhere = upper = 0
        for i in range(len(cases)):
            draws = count_of(cases[i]) << 32 * wide(class_of(cases[i]))
            everywhere += draws
            upper += draws * wide(codes[row_of(cases[i])])
        counts[0, 0], counts[0, 1] = everywhere - upper, (everywhere - upper) >> 32
        counts[1, 0], counts[1, 1] = upper, upper >> 32
        return
    for i in range(len(cases)):
        counts[codes[row_of(cases[i])], class_of(cases[i])] += count_of(cases[i])


@kernel
def _scan_counted(
    stream: Array, data: Training, work: Workspace, cases: Integers, totals: Floats,
    feature: int, best: Split,
) -> Split:  # fmt: skip
    """The same scores and draws from a table of counts, if the weights are whole.

    If not, the scores are right only to rounding. That is still enough to pass over a feature
    that cannot win; one that might gets `_TOO_CLOSE`, with no draw made.
    """
    counts, left = work.counts, work.left
    _count(cases, data.table.codes[feature], value_count(data.table, feature), counts)
    for class_ in range(len(totals)):
        left[class_] = 0.0
    node_sum = squares_and_sum(totals)[1]
    low, ties = -1, 1
    for high in range(value_count(data.table, feature)):
        present = 0
        for class_ in range(len(totals)):
            present += counts[high, class_]
        if not present:
            continue
        if low >= 0:
            score = split_score(left, totals, node_sum)
            if not data.whole_weights:
                if score >= _NEARLY * best.score:
                    best = Split(best.score, _TOO_CLOSE, low, high)
            elif score >= best.score:
                wins, ties = contest(stream, score, best.score, ties, True)
                if wins:
                    best = Split(score, feature, low, high)
        for class_ in range(len(totals)):
            left[class_] += counts[high, class_] * data.weights[class_, 1]
            counts[high, class_] = 0  # ready for the next scan
        low = high
    return best


@kernel
def scan_numeric(
    stream: Array, data: Training, work: Workspace, cases: Integers, totals: Floats,
    feature: int, best: Split,
) -> Split:  # fmt: skip
    skips_lowest = data.table.is_sparse[feature]
    if is_worth_counting(data.table, feature, len(cases) // (1 + 2 * skips_lowest), len(totals)):
        found = _scan_counted(stream, data, work, cases, totals, feature, best)
        if found.feature != _TOO_CLOSE:
            return found
        skips_lowest = False
    while True:  # a loop, so that the scan is compiled once
        found = _scan_sorted(stream, data, work, cases, totals, feature, best, skips_lowest)
        if found.feature != _TOO_CLOSE:
            return found
        skips_lowest = False
