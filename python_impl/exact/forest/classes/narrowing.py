"""Find the few cases of a node that are worth putting in order.

They go to `other_cases`. In the feature's order they fall into runs, each with the class totals of
all that lies to its left.
"""

import numpy as np

from python_impl.arrays import Integers
from python_impl.exact.compiled import kernel, low_half, wide
from python_impl.exact.forest.classes.gini import squares_and_sum
from python_impl.exact.forest.classes.layout import Training, Workspace, class_of, count_of
from python_impl.exact.forest.table import COARSE_BINS

_ONE_CASE = 1 << 32  # a count has the cases in its high half, and their draws in the low


@kernel
def draws_in(count: int) -> int:
    return count & (_ONE_CASE - 1)


@kernel
def count_by_bin(cases: Integers, bins: Integers, size: int, counts: Integers) -> None:
    """Add up by bin and class. Whoever reads `counts` clears it."""
    if size == 2 and counts.shape[1] == 2:  # the draws alone fit in the halves of two registers
        everywhere = upper = 0
        for i in range(len(cases)):
            draws = count_of(cases[i]) << 32 * wide(class_of(cases[i]))
            everywhere += draws
            upper += draws * wide(bins[low_half(cases[i])])
        counts[0, 0], counts[0, 1] = draws_in(everywhere - upper), (everywhere - upper) >> 32
        counts[1, 0], counts[1, 1] = draws_in(upper), upper >> 32
        return
    for i in range(len(cases)):
        counts[bins[low_half(cases[i])], class_of(cases[i])] += _ONE_CASE | count_of(cases[i])


@kernel
def all_but_lowest(data: Training, work: Workspace, cases: Integers, feature: int) -> int:
    """For a sparse feature, whose lowest value has a bin to itself. Return how many cases."""
    bins, left, count = data.table.bins[feature], work.run_lefts[0], 0
    for i in range(len(cases)):
        work.other_cases[np.uint32(count)] = cases[i]
        count += bins[low_half(cases[i])] > 0
    for class_ in range(len(left)):
        left[class_] = work.draws[class_]
    for i in range(count):
        left[class_of(work.other_cases[i])] -= count_of(work.other_cases[i])
    work.run_starts[1] = count
    return count


@kernel
def _mark_runs(work: Workspace, to_beat: float, slack: float) -> int:
    """Open each bin in which, or just before which, a cut might take the lead.

    Let d be how far the class totals on the left are from their fair shares. A cut scores the
    node's own score plus d² · N / (left · right), and a draw moves d by its class's step at most.
    A bin's bound covers both its ends, so no run starts with a lead.
    """
    counts, left, steps, totals = work.counts, work.left, work.right, work.draws
    squares, whole = squares_and_sum(totals)
    for class_ in range(len(totals)):
        left[class_] = 0.0
        steps[class_] = np.sqrt(max(0.0, 1 - 2 * totals[class_] / whole + squares / whole**2))
    room = slack + 1e-9 * whole  # for the bound's own rounding
    lead, before, apart = to_beat - squares / whole, 0.0, 0.0
    runs, listed, is_open = 0, 0, False
    for bin_ in range(COARSE_BINS):
        held, path = 0, 0.0
        for class_ in range(len(totals)):
            held += counts[bin_, class_]
            path += draws_in(counts[bin_, class_]) * steps[class_]
        if not held:
            continue
        after, squared = before + draws_in(held), 0.0
        for class_ in range(len(totals)):
            work.run_lefts[runs, class_] = left[class_]
            left[class_] += draws_in(counts[bin_, class_])
            squared += (left[class_] - totals[class_] * (after / whole)) ** 2
            counts[bin_, class_] = 0
        furthest = (apart + np.sqrt(squared) + path) / 2
        narrowest = min(before * (whole - before), after * (whole - after))
        was_open, is_open = is_open, furthest**2 * whole >= (lead - room) * narrowest
        if narrowest == 0:  # at an end, d is no more than its steps
            is_open = 2 * (after - before) * whole >= (lead - room) * (whole - after + before)
        if before:
            lead = max(lead, apart**2 * whole / (before * (whole - before)))
        runs += is_open & (not was_open)
        listed += (held >> 32) * is_open
        work.is_open[bin_], work.run_starts[runs] = is_open, listed
        before, apart = after, np.sqrt(squared)
    return runs


@kernel
def in_promising_bins(
    data: Training, work: Workspace, cases: Integers, feature: int, to_beat: float, slack: float
) -> int:
    """Return how many runs."""
    bins, count = data.table.bins[feature], 0
    count_by_bin(cases, bins, COARSE_BINS, work.counts)
    runs = _mark_runs(work, to_beat, slack)
    for i in range(len(cases) if runs else 0):
        work.other_cases[np.uint32(count)] = cases[i]
        count += work.is_open[bins[low_half(cases[i])]]
    return runs
