"""Search a numeric feature for a split that matches or beats the node's best, by counting draws.

If the class weights are 1, that gives R's very scores. If they are 1 only to rounding, it still
gives R's draws unless two scores nearly tie, and `made_exact` finds the winner's score.
"""

import numpy as np

from python_impl.arrays import Array, Integers
from python_impl.exact.compiled import kernel, low_half, wide
from python_impl.exact.forest.classes.layout import (
    Split,
    Training,
    Workspace,
    between,
    class_of,
    count_of,
)
from python_impl.exact.forest.classes.narrowing import (
    all_but_lowest,
    count_by_bin,
    draws_in,
    in_promising_bins,
)
from python_impl.exact.forest.classes.scan_as_r import line_up
from python_impl.exact.forest.leads import NO_WINNER, Lead, has_near_tie, offer, settle
from python_impl.exact.forest.table import MAX_COUNTED_VALUES, is_worth_counting, value_count

_LEAST_CASES_TO_BIN = 800
_LEAST_CASES_IF_UNEVEN = 12  # fewer tie too often
_ROUNDING = 1e-13  # of a score, as a share of the node's squared weight; R's sums lose under 1e-14


@kernel
def _sides(left: Integers, draws: Integers) -> tuple[float, float, float, float]:
    """The sum of the squared class totals, and their sum, on the left and on the right."""
    left_squares = left_sum = right_squares = right_sum = 0
    for class_ in range(len(draws)):
        right = draws[class_] - left[class_]
        left_squares, left_sum = left_squares + left[class_] ** 2, left_sum + left[class_]
        right_squares, right_sum = right_squares + right * right, right_sum + right
    return float(left_squares), float(left_sum), float(right_squares), float(right_sum)


@kernel
def _scan_run(work: Workspace, order: Integers, left: Integers, lead: Lead, slack: float) -> Lead:
    left_squares, left_sum, right_squares, right_sum = _sides(left, work.draws)
    # The right side's squares are the left's and this.
    surplus, whole = right_squares - left_squares, left_sum + right_sum
    leeway, code = slack + _ROUNDING * whole * whole, 0
    floor = lead.score - leeway
    for i in range(len(order)):
        case, previous = work.coded_cases[order[i]], code
        code, right_sum = wide(low_half(case)), whole - left_sum
        # Most cuts are clearly worse than the best, which shows without dividing.
        if left_squares * whole > left_sum * (floor * right_sum - surplus):
            score = left_squares / left_sum + (left_squares + surplus) / right_sum
            no_cut = 0.0 if code != previous else np.nan
            lead = offer(work.leads, lead, score + no_cut, between(previous, code), slack)
            floor = lead.score - leeway
        moved, draws = class_of(case), count_of(case)
        left_squares += draws * (2 * left[moved] + draws)
        surplus -= 2 * draws * work.draws[moved]
        left[moved] += draws
        left_sum += draws
    return lead


@kernel
def _scan_counted(
    data: Training, work: Workspace, cases: Integers, feature: int, lead: Lead, slack: float
) -> Lead:
    counts, left, values = work.counts, work.run_lefts[0], value_count(data.table, feature)
    count_by_bin(cases, data.table.bins[feature], values, counts)
    for class_ in range(len(left)):
        left[class_], counts[0, class_] = draws_in(counts[0, class_]), 0
    previous = 0
    for code in range(1, values):
        present = 0
        for class_ in range(len(left)):
            present |= counts[code, class_]
        if present:
            left_squares, left_sum, right_squares, right_sum = _sides(left, work.draws)
            score = left_squares / left_sum + right_squares / right_sum
            lead, previous = offer(work.leads, lead, score, between(previous, code), slack), code
            for class_ in range(len(left)):
                left[class_] += draws_in(counts[code, class_])
                counts[code, class_] = 0
    return lead


@kernel
def scan_quickly(
    stream: Array, data: Training, work: Workspace, cases: Integers, weight: float,
    feature: int, best: Split,
) -> tuple[Split, bool]:  # fmt: skip
    """The new best, and whether a quick scan could tell. If not, no draw was made."""
    is_tried = data.nearly_whole_weights and len(cases) >= _LEAST_CASES_IF_UNEVEN
    if not (data.whole_weights or is_tried):
        return best, False
    table, is_sparse, lead = data.table, data.table.is_sparse[feature], Lead(best.score, 0)
    slack = 0.0 if data.whole_weights else _ROUNDING * weight * weight
    if is_worth_counting(table, feature, len(cases) >> 2 * is_sparse, len(work.draws)):
        lead = _scan_counted(data, work, cases, feature, lead, slack)
    else:
        few, runs = cases, 1
        if is_sparse:
            few = work.other_cases[: all_but_lowest(data, work, cases, feature)]
        elif len(cases) >= _LEAST_CASES_TO_BIN and value_count(table, feature) > MAX_COUNTED_VALUES:
            runs = in_promising_bins(data, work, cases, feature, best.score, slack)
            few = work.other_cases[: work.run_starts[runs]]
        else:
            work.run_starts[1] = len(cases)
            for class_ in range(len(work.draws)):
                work.run_lefts[0, class_] = 0
        if not len(few):
            return best, True
        line_up(data, work, few, feature)
        for run in range(runs):
            order = work.ordering.order[work.run_starts[run] : work.run_starts[run + 1]]
            lead = _scan_run(work, order, work.run_lefts[run], lead, slack)
    if slack and has_near_tie(work.leads, lead, best.score, slack):
        return best, False
    cut = settle(stream, work.leads, lead, best.score, True)
    return best if cut == NO_WINNER else Split(lead.score, feature, cut, data.whole_weights), True
