"""Find a node's split. Quick scans decide what they can, and R's own order the rest."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.forest.leads import NO_WINNER, Lead, has_near_tie, offer, settle
from python_impl.exact.forest.numbers.layout import Training, Workspace
from python_impl.exact.forest.numbers.lining_up import line_up_as_r, line_up_quickly
from python_impl.exact.forest.sampling import next_feature
from python_impl.exact.forest.table import NO_FEATURE
from python_impl.exact.stream import contest

_ROUNDING = 2.0**-53


class Choice(NamedTuple):
    feature: int
    threshold: float
    last_tried: int


@kernel
def _gain(left: float, lefts: float, right: float, rights: float, whole: float) -> float:
    return (left * left / lefts + right * right / rights) - whole


@kernel
def _scan(work: Workspace, entries: int, cases: int, total: float, slack: float) -> Lead:
    """Cut after each entry that is lined up. Afterwards `counts` holds running totals."""
    whole, lead = total * total / cases, Lead(0.0, 0)
    left, right, lefts = 0.0, total, 0.0
    for i in range(entries - 1):
        left, right, lefts = left + work.sums[i], right - work.sums[i], lefts + work.counts[i]
        work.counts[i] = lefts
        no_cut = 0.0 if work.keys[i] < work.keys[i + 1] else np.nan
        gain = _gain(left, lefts, right, cases - lefts, whole + no_cut)
        lead = offer(work.leads, lead, gain, i, slack)
    return lead


@entry
def _scan_as_r(
    data: Training, work: Workspace, cases: Integers, feature: int, total: float
) -> Lead:
    line_up_as_r(data, work, cases, feature, len(cases))
    return _scan(work, len(cases), len(cases), total, 0.0)


@entry
def _gain_as_r(
    data: Training, work: Workspace, cases: Integers, feature: int, total: float, lefts: int
) -> float:
    line_up_as_r(data, work, cases, feature, lefts)
    left, right = 0.0, total
    for i in range(lefts):
        left, right = left + work.sums[i], right - work.sums[i]
    return _gain(left, lefts, right, len(cases) - lefts, total * total / len(cases))


@kernel
def _doubt(cases: int, lefts: int, largest: float) -> float:
    """The most by which the order of the cases can change the gain of a cut."""
    return _ROUNDING * largest * largest * cases * (4 * lefts + 16) + 1e-300


@kernel
def search(
    stream: Array, data: Training, work: Workspace, cases: Integers, mean: float, largest: float,
    gains: Floats,
) -> Choice:  # fmt: skip
    """Also add its gain to `gains`. R keeps the threshold of an earlier feature if no cut gains."""
    total, slack = len(cases) * mean, 4 * _doubt(len(cases), len(cases), largest)
    chosen, chosen_threshold, best, best_lefts, is_best_exact = NO_FEATURE, 0.0, 0.0, 0, True
    feature, threshold, ties = NO_FEATURE, 0.0, 1
    for tried in range(data.mtry):
        feature = next_feature(stream, work.pool, tried)
        entries, is_exact = line_up_quickly(data, work, cases, feature)
        if work.keys[0] == work.keys[entries - 1]:
            continue
        lead = _scan(work, entries, len(cases), total, 0.0 if is_exact else slack)
        is_near = abs(lead.score - best) <= slack
        if not is_exact and (is_near or has_near_tie(work.leads, lead, 0.0, slack)):
            lead, is_exact = _scan_as_r(data, work, cases, feature, total), True
        cut, lefts = settle(stream, work.leads, lead, 0.0, False), 0
        if cut != NO_WINNER:
            threshold, lefts = (work.keys[cut] + work.keys[cut + 1]) / 2, int(work.counts[cut])
        if is_near and not is_best_exact:
            best, is_best_exact = _gain_as_r(data, work, cases, chosen, total, best_lefts), True
        if lead.score >= best:
            wins, ties = contest(stream, lead.score, best, ties, False)
            best, best_lefts, is_best_exact = lead.score, lefts, is_exact
            if wins:
                chosen, chosen_threshold = feature, threshold
    if not is_best_exact:
        # Added to the gains of all trees so far, the last bits are mostly rounded away.
        doubt = _doubt(len(cases), best_lefts, largest)
        if gains[chosen] + (best - doubt) != gains[chosen] + (best + doubt):
            best = _gain_as_r(data, work, cases, chosen, total, best_lefts)
    if chosen != NO_FEATURE:
        gains[chosen] += best
    return Choice(chosen, chosen_threshold, feature)
