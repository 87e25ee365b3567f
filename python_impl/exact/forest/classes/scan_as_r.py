"""Search a numeric feature with R's arithmetic, in R's order."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel, low_half, wide
from python_impl.exact.forest.classes.gini import squares_and_sum
from python_impl.exact.forest.classes.layout import (
    Split,
    Training,
    Workspace,
    between,
    class_of,
    weight_of,
)
from python_impl.exact.forest.leads import NO_WINNER, Lead, offer, settle
from python_impl.exact.forest.ordering import order_by_rank

_LEAST_WEIGHT = float(np.float32(1e-5))  # on each side


@kernel
def line_up(data: Training, work: Workspace, cases: Integers, feature: int) -> None:
    """Fill `coded_cases`, and find their order."""
    places = data.table.places[feature]
    for i in range(len(cases)):
        work.ordering.ranks[i] = place = places[low_half(cases[i])]
        work.coded_cases[i] = cases[i] >> 32 << 32 | place >> 32
    order_by_rank(len(cases), work.ordering)


@entry
def _move_left(
    data: Training, work: Workspace, count: int, totals: Floats, to_beat: float, only_code: int
) -> Lead:
    """Move the lined-up cases one by one. With `only_code`, score only the cut before that."""
    left, right, lead = work.left, work.right, Lead(to_beat, 0)
    for class_ in range(len(totals)):
        left[class_], right[class_] = 0.0, totals[class_]
    (right_squares, right_sum), left_squares, left_sum = squares_and_sum(totals), 0.0, 0.0
    code = 0
    for i in range(count):
        case, previous = work.coded_cases[work.ordering.order[i]], code
        code = wide(low_half(case))
        if code >= only_code:
            is_cut = (code != previous) & (min(left_sum, right_sum) > _LEAST_WEIGHT)
            score = left_squares / left_sum + right_squares / right_sum
            lead = offer(
                work.leads, lead, score + (0.0 if is_cut else np.nan), between(previous, code), 0.0
            )
            if only_code:
                break
        moved, weight = class_of(case), weight_of(case, data.weights)
        was_left, was_right = left[moved], right[moved]
        left[moved], right[moved] = was_left + weight, was_right - weight
        left_squares += weight * (2 * was_left + weight)
        right_squares += weight * (-2 * was_right + weight)
        left_sum += weight
        right_sum -= weight
    return lead


@kernel
def scan_as_r(
    stream: Array, data: Training, work: Workspace, cases: Integers, totals: Floats,
    feature: int, best: Split,
) -> Split:  # fmt: skip
    line_up(data, work, cases, feature)
    lead = _move_left(data, work, len(cases), totals, best.score, wide(0))
    cut = settle(stream, work.leads, lead, best.score, True)
    if cut == NO_WINNER:
        return best
    _keep_order(work, len(cases))
    return Split(lead.score, feature, cut, True)


@kernel
def _keep_order(work: Workspace, count: int) -> None:
    for i in range(count):
        work.best_order[i] = work.ordering.order[i]


@kernel
def made_exact(
    data: Training, work: Workspace, cases: Integers, totals: Floats, split: Split
) -> Split:
    """A quick scan's split, with R's score and order."""
    line_up(data, work, cases, split.feature)
    _keep_order(work, len(cases))
    score = _move_left(data, work, len(cases), totals, 0.0, split.cut >> 32).score
    return Split(score, split.feature, split.cut, True)
