"""Line a node's cases up by one feature, for a scan.

R's order of cases with equal keys changes how its sums round. Only its own slow sort gives that
order, so there are also quick ways, whose sums may be right only to rounding.
"""

import numpy as np

from python_impl.arrays import Integers
from python_impl.exact.compiled import entry, kernel, low_half
from python_impl.exact.forest.numbers.layout import ALWAYS_COUNTED, Training, Workspace
from python_impl.exact.forest.ordering import order_by_rank
from python_impl.exact.forest.table import is_worth_counting, value_count
from python_impl.exact.quicksort import quicksort


@kernel
def _by_value(data: Training, work: Workspace, cases: Integers, feature: int) -> int:
    """A group for each value or level that occurs. A level's key is its mean."""
    table, levels = data.table, data.table.levels[feature]
    for i in range(len(cases)):
        row = low_half(cases[i])
        work.value_sums[table.bins[feature, row]] += data.z[row]
        work.value_counts[table.bins[feature, row]] += 1
    groups = 0
    for code in range(levels if levels else value_count(table, feature)):
        count = work.value_counts[code]
        if levels:
            work.keys[groups] = work.means[code] = work.value_sums[code] / count if count else 0.0
        else:
            work.keys[groups] = table.values[table.value_starts[feature] + code]
        work.tags[groups] = code
        groups += count > 0
    if levels:
        quicksort(work.keys[:groups], work.tags[:groups], work.sort_stack, groups)
    for group in range(groups):
        code = work.tags[group]
        work.sums[group], work.counts[group] = work.value_sums[code], work.value_counts[code]
        work.value_sums[code] = work.value_counts[code] = 0
    return groups


@kernel
def _by_rank(data: Training, work: Workspace, cases: Integers, feature: int) -> bool:
    """Return whether the sums will be R's: equal keys do no harm if their targets are equal."""
    for i in range(len(cases)):
        work.ordering.ranks[i] = work.ranks[feature, low_half(cases[i] >> 32)]
    order_by_rank(len(cases), work.ordering)
    is_exact, key, z = True, np.nan, 0.0
    for i in range(len(cases)):
        row = low_half(cases[work.ordering.order[i]])
        is_exact &= (data.table.x[feature, row] != key) | (data.z[row] == z)
        key, z = data.table.x[feature, row], data.z[row]
        work.keys[i], work.sums[i], work.counts[i] = key, z, 1
    return is_exact


@kernel
def line_up_quickly(
    data: Training, work: Workspace, cases: Integers, feature: int
) -> tuple[int, bool]:
    """Return the number of entries, and whether their sums will be R's."""
    has_few_values = (
        data.table.levels[feature] or value_count(data.table, feature) <= ALWAYS_COUNTED
    )
    if has_few_values or is_worth_counting(data.table, feature, len(cases), 2):
        return _by_value(data, work, cases, feature), False
    return len(cases), _by_rank(data, work, cases, feature)


@entry
def fill_keys(data: Training, work: Workspace, cases: Integers, feature: int) -> None:
    """In the order of the cases. For a factor, also `means`."""
    if data.table.levels[feature]:
        _by_value(data, work, cases, feature)
    for i in range(len(cases)):
        value = data.table.x[feature, low_half(cases[i])]
        work.keys[i] = work.means[np.uint32(value)] if data.table.levels[feature] else value


@kernel
def line_up_as_r(
    data: Training, work: Workspace, cases: Integers, feature: int, needed: int
) -> None:
    """The first `needed` entries. Afterwards `tags` holds their places among the cases."""
    fill_keys(data, work, cases, feature)
    for i in range(len(cases)):
        work.tags[i] = i
    quicksort(work.keys[: len(cases)], work.tags[: len(cases)], work.sort_stack, needed)
    for i in range(needed):
        work.sums[i], work.counts[i] = data.z[low_half(cases[work.tags[i]])], 1
