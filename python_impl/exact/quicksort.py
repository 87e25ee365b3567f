"""R's unstable quicksort (Singleton's Algorithm 347, with Peto's pivot).

The order in which it leaves equal values sets the order of sums, and so can change a tree.
"""

from typing import Any

import numpy as np

from python_impl.arrays import Floats, Integers
from python_impl.exact.compiled import entry, kernel, wide

_WAITING = 128  # two ends for each waiting range; the smaller part always goes first


def make_stack(values: int) -> Integers:
    """Scratch space for sorting that many."""
    return np.zeros(_WAITING + 2 * values + 2, np.uint32)


@kernel
def _swap(values: Floats, tags: Integers, i: Any, j: Any) -> None:
    values[i], values[j] = values[j], values[i]
    tags[i], tags[j] = tags[j], tags[i]


@kernel
def _insertion_sort(values: Floats, tags: Integers, low: int, high: int) -> None:
    for i in range(low + 1, high + 1):
        value, tag = values[np.uint32(i)], tags[np.uint32(i)]
        while i > low and values[np.uint32(i - 1)] > value:
            values[np.uint32(i)] = values[np.uint32(i - 1)]
            tags[np.uint32(i)] = tags[np.uint32(i - 1)]
            i -= 1
        values[np.uint32(i)], tags[np.uint32(i)] = value, tag


@kernel
def _partition(
    values: Floats, tags: Integers, low: int, high: int, at: int, stops: Integers
) -> tuple[int, int]:
    """Return where the left part ends and the right part starts."""
    if values[low] > values[at]:
        _swap(values, tags, low, at)
    if values[high] < values[at]:
        _swap(values, tags, high, at)
        if values[low] > values[at]:
            _swap(values, tags, low, at)
    pivot = values[at]
    # Hoare's scans would mispredict at every other step. Listing where each would stop does not,
    # and the swaps are the same.
    ups, downs = stops[: high - low + 1], stops[high - low + 1 :]
    up_count = down_count = 0
    for step in range(1, high - low + 1):
        ups[np.uint32(up_count)], downs[np.uint32(down_count)] = low + step, high - step
        up_count += values[np.uint32(low + step)] >= pivot
        down_count += values[np.uint32(high - step)] <= pivot
    last_up, last_down, pair = low, high, 0
    while True:
        up = min(wide(ups[np.uint32(pair)]), last_down) if pair < up_count else last_down
        down = max(wide(downs[np.uint32(pair)]), last_up) if pair < down_count else last_up
        if up > down:
            return down, up
        _swap(values, tags, np.uint32(up), np.uint32(down))
        if up == down:
            return down - 1, up + 1
        last_up, last_down, pair = up, down, pair + 1


@entry
def quicksort(values: Floats, tags: Integers, stack: Integers, needed: int) -> None:
    """Sort `values` in place, moving `tags` along, until the first `needed` are settled."""
    low, high, waiting = 0, len(values) - 1, 0
    fraction, first = 0.375, True
    while True:
        short = high - low < 11
        if low >= needed or (short and (low > 0 or high <= low)):
            if low < needed:
                _insertion_sort(values, tags, low, high)
            if waiting == 0:
                return
            waiting -= 2
            low, high = wide(stack[waiting]), wide(stack[waiting + 1])
            continue
        if first or short:
            fraction += 0.0390625 if fraction < 0.5898437 else -0.21875
            first = False
        end, start = _partition(
            values, tags, low, high, low + int((high - low) * fraction), stack[_WAITING:]
        )
        if end - low <= high - start:
            stack[waiting], stack[waiting + 1], high = start, high, end
        else:
            stack[waiting], stack[waiting + 1], low = low, end, start
        waiting += 2
