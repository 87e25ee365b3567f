"""The ways in which R's `sample` picks positions. With `rounds`, as before R 3.6."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.stream import draw

_IN_PLACE_OF_ZERO = 0.5 / (2**32 - 1)
_MOST_SEARCHED = 200  # likely entries; with more, R builds an alias table


@entry
def fill_uniform(stream: Array, values: Floats) -> None:
    for i in range(len(values)):
        values[i] = max(draw(stream), _IN_PLACE_OF_ZERO)


@kernel
def _below(stream: Array, limit: int, rounds: bool) -> int:
    if rounds:
        return int(limit * draw(stream))
    bits = 0
    while 1 << bits < limit:
        bits += 1
    while True:
        position = 0
        for _ in range(bits // 16 + 1):
            position = 65536 * position + int(65536 * draw(stream))
        position &= (1 << bits) - 1
        if position < limit:
            return position


@entry
def evenly(stream: Array, n: int, pool: Integers, rounds: bool, chosen: Integers) -> None:
    """Out of the pool or, if that is empty, with replacement."""
    for i in range(len(chosen)):
        if len(pool):
            position = _below(stream, n - i, rounds)
            chosen[i], pool[position] = pool[position], pool[n - i - 1]
        else:
            chosen[i] = _below(stream, n, rounds)


def until_distinct(stream: Array, n: int, rounds: bool, chosen: Integers) -> None:
    found: dict[int, None] = {}
    while lacking := len(chosen) - len(found):
        evenly(stream, n, chosen[:0], rounds, chosen[:lacking])
        found |= dict.fromkeys(chosen[:lacking].tolist())
    chosen[:] = list(found)


def by_probability(
    stream: Array, shares: Floats, replace: bool, rounds: bool, chosen: Integers
) -> None:
    order = np.arange(len(shares))
    if replace and (len(shares) * shares > 0.1).sum() > _MOST_SEARCHED:
        heights = shares * len(shares)
        waiting = np.concatenate([order[heights < 1], order[heights >= 1][::-1]])
        _fill_aliases(heights, waiting, int((heights < 1).sum()), order)
        _by_alias(stream, heights + np.arange(len(shares)), order, rounds, chosen)
    else:
        _sort_downwards(shares, order)
        _by_search(stream, shares, order, bool(replace), chosen)


@kernel
def _sift(shares: Floats, order: Integers, at: int, end: int) -> None:
    share, entry_ = shares[at], order[at]
    while 2 * at + 1 < end:
        child = 2 * at + 1
        if child + 1 < end and shares[child + 1] < shares[child]:
            child += 1
        if not shares[child] < share:
            break
        shares[at], order[at], at = shares[child], order[child], child
    shares[at], order[at] = share, entry_


@entry
def _sort_downwards(shares: Floats, order: Integers) -> None:
    """R's heapsort, which sets the order of equal shares."""
    for parent in range(len(shares) // 2 - 1, -1, -1):
        _sift(shares, order, parent, len(shares))
    for end in range(len(shares) - 1, 0, -1):
        shares[0], shares[end] = shares[end], shares[0]
        order[0], order[end] = order[end], order[0]
        _sift(shares, order, 0, end)


@entry
def _by_search(
    stream: Array, shares: Floats, order: Integers, replace: bool, chosen: Integers
) -> None:
    mass, left = 1.0, len(shares)
    for i in range(len(chosen)):
        wanted, at, passed = mass * draw(stream), 0, shares[0]
        while at < left - 1 and passed < wanted:
            at += 1
            passed += shares[at]
        chosen[i] = order[at]
        if not replace:
            mass, left = mass - shares[at], left - 1
            for later in range(at, left):
                shares[later], order[later] = shares[later + 1], order[later + 1]


@entry
def _fill_aliases(heights: Floats, waiting: Integers, low: int, aliases: Integers) -> None:
    """Walker's table: each of the `low` entries under 1 is topped up from the next tall one."""
    tall = low
    for at in range(len(waiting) - 1 if low else 0):
        if tall == len(waiting):
            break
        aliases[waiting[at]] = waiting[tall]
        heights[waiting[tall]] += heights[waiting[at]] - 1
        tall += heights[waiting[tall]] < 1


@entry
def _by_alias(
    stream: Array, tops: Floats, aliases: Integers, rounds: bool, chosen: Integers
) -> None:
    for i in range(len(chosen)):
        if rounds:
            spot = len(tops) * draw(stream)
            at, is_own = int(spot), spot < tops[int(spot)]
        else:
            at = _below(stream, len(tops), rounds)
            is_own = draw(stream) < tops[at] - at
        chosen[i] = at if is_own else aliases[at]
