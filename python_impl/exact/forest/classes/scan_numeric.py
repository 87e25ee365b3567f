"""Search a numeric feature for a split that matches or beats the node's best."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel, wide
from python_impl.exact.forest.classes.gini import split_score, squares_and_sum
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
def _scan_sorted(
    stream: Array, data: Training, work: Workspace, cases: Integers, totals: Floats,
    feature: int, best: Split,
) -> Split:  # fmt: skip
    """R's own scan: move the cases left one by one, with its arithmetic in its order."""
    codes, left, right = data.table.codes[feature], work.left, work.right
    ordered = work.spare_cases[: len(cases)]
    order_by_rank(cases, data.table.ranks[feature], work.ordering, ordered)
    for class_ in range(len(totals)):
        left[class_], right[class_] = 0.0, totals[class_]
    left_squares = left_sum = 0.0
    right_squares, right_sum = squares_and_sum(totals)
    ties = 1
    for i in range(len(ordered) - 1):
        moved, weight = class_of(ordered[i]), weight_of(ordered[i], data.weights)
        left_squares += weight * (2 * left[moved] + weight)
        right_squares += weight * (-2 * right[moved] + weight)
        left_sum += weight
        right_sum -= weight
        left[moved] += weight
        right[moved] -= weight
        # Most cuts are clearly worse than the best, which shows without dividing.
        floor = _NEARLY * best.score * left_sum * right_sum
        if left_squares * right_sum + right_squares * left_sum < floor:
            continue
        low, high = wide(codes[row_of(ordered[i])]), wide(codes[row_of(ordered[i + 1])])
        score = left_squares / left_sum + right_squares / right_sum
        if low < high and score >= best.score and min(left_sum, right_sum) > _LEAST_WEIGHT:
            wins, ties = contest(stream, score, best.score, ties, True)
            if wins:
                best = Split(score, feature, low, high)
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
    if is_worth_counting(data.table, feature, len(cases)):
        counted = _scan_counted(stream, data, work, cases, totals, feature, best)
        if counted.feature != _TOO_CLOSE:
            return counted
    return _scan_sorted(stream, data, work, cases, totals, feature, best)
