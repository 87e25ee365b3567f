"""Put a node's cases in a feature's order.

Ranks are distinct, so a case's place is the number of lower ranks in the node. Counting those
takes no branches, which makes it several times faster than a comparison sort.
"""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Integers
from python_impl.exact.compiled import LANES, count_bits, find_lower, kernel


class Ordering(NamedTuple):
    ranks: Integers  # by case
    order: Integers  # the cases, as places in the node
    bitmap: Integers  # a bit for each rank in the node; clear between uses
    summary: Integers  # a bit for each word of that which has any, so that small nodes stay cheap
    bits_before: Integers  # by word


def make_ordering(rows: int) -> Ordering:
    words = rows // 64 + 1
    return Ordering(
        ranks=np.zeros(rows + LANES, np.uint32),
        order=np.zeros(rows, np.uint32),
        bitmap=np.zeros(words, np.uint64),
        summary=np.zeros(words // 64 + 1, np.uint64),
        bits_before=np.zeros(words, np.uint32),
    )


@kernel
def _place_by_pairs(count: int, ranks: Integers, order: Integers) -> None:
    last = (count - 1) // LANES * LANES
    in_last = np.uint64((1 << count - last) - 1)
    for i in range(count):
        lower = count_bits(find_lower(ranks, last, ranks[i]) & in_last)
        for start in range(0, last, LANES):
            lower += count_bits(find_lower(ranks, start, ranks[i]))
        order[lower] = i


@kernel
def _count_bits_before(count: int, work: Ordering) -> None:
    one, seen = np.uint64(1), np.uint64(0)
    if 4 * count > len(work.bitmap):
        for word in range(len(work.bitmap)):
            work.bits_before[word] = seen
            seen += count_bits(work.bitmap[word])
        return
    for i in range(count):
        work.summary[work.ranks[i] >> 12] |= one << (work.ranks[i] >> 6 & 63)
    for group in range(len(work.summary)):
        used, work.summary[group] = work.summary[group], 0
        while used:
            lowest = np.uint32(64 * group + np.int64(count_bits((used - one) & ~used)))
            work.bits_before[lowest] = seen
            seen += count_bits(work.bitmap[lowest])
            used &= used - one


@kernel
def _place_by_bitmap(count: int, work: Ordering) -> None:
    ranks, bitmap, one = work.ranks, work.bitmap, np.uint64(1)
    for i in range(count):
        bitmap[ranks[i] >> 6] |= one << (ranks[i] & 63)
    _count_bits_before(count, work)
    for i in range(count):
        word, below = ranks[i] >> 6, (one << (ranks[i] & 63)) - one
        work.order[work.bits_before[word] + count_bits(bitmap[word] & below)] = i
    if 8 * count > len(bitmap):
        for word in range(len(bitmap)):
            bitmap[word] = 0
    else:
        for i in range(count):
            bitmap[ranks[i] >> 6] = 0


@kernel
def order_by_rank(count: int, work: Ordering) -> None:
    """Fill `order` from the first `count` ranks."""
    if count <= min(LANES + len(work.bitmap) // 4, 4 * LANES):
        _place_by_pairs(count, work.ranks, work.order)
    else:
        _place_by_bitmap(count, work)
