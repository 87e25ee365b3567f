"""R's unstable quicksort (Singleton's Algorithm 347, with Peto's pivot).

The order in which it leaves equal values sets the order of sums, and so can change a tree.
"""

from python_impl.arrays import Floats, Integers
from python_impl.exact.compiled import entry, kernel

STACK_SIZE = 128  # two ends for each waiting range; the smaller part always goes first


@kernel
def _swap(values: Floats, tags: Integers, i: int, j: int) -> None:
    values[i], values[j] = values[j], values[i]
    tags[i], tags[j] = tags[j], tags[i]


@kernel
def _insertion_sort(values: Floats, tags: Integers, low: int, high: int) -> None:
    for i in range(low + 1, high + 1):
        while i > low and values[i - 1] > values[i]:
            _swap(values, tags, i - 1, i)
            i -= 1


@kernel
def _partition(values: Floats, tags: Integers, low: int, high: int, at: int) -> tuple[int, int]:
    """Return where the left part ends and the right part starts."""
    if values[low] > values[at]:
        _swap(values, tags, low, at)
    if values[high] < values[at]:
        _swap(values, tags, high, at)
        if values[low] > values[at]:
            _swap(values, tags, low, at)
    pivot = values[at]
    up, down = low, high
    while True:
        down -= 1
        while values[down] > pivot:
            down -= 1
        up += 1
        while values[up] < pivot:
            up += 1
        if up > down:
            return down, up
        _swap(values, tags, up, down)


@entry
def quicksort(values: Floats, tags: Integers, stack: Integers) -> None:
    """Sort `values` in place, moving `tags` along."""
    low, high, waiting = 0, len(values) - 1, 0
    fraction, first = 0.375, True
    while True:
        short = high - low < 11
        if short and (low > 0 or high <= low):
            _insertion_sort(values, tags, low, high)
            if waiting == 0:
                return
            waiting -= 2
            low, high = stack[waiting], stack[waiting + 1]
            continue
        if first or short:
            fraction += 0.0390625 if fraction < 0.5898437 else -0.21875
            first = False
        end, start = _partition(values, tags, low, high, low + int((high - low) * fraction))
        if end - low <= high - start:
            stack[waiting], stack[waiting + 1], high = start, high, end
        else:
            stack[waiting], stack[waiting + 1], low = low, end, start
        waiting += 2
