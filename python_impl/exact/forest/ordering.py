"""Put a node's cases in a feature's order. A case is a word with its row in the high half.

Ranks are distinct, so a case's place is the number of lower ranks in the node. Counting those
takes no branches, which makes it several times faster than a comparison sort.
"""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Integers
from python_impl.exact.compiled import count_bits, kernel


class Ordering(NamedTuple):
    keys: Integers
    bitmap: Integers  # a bit for each rank in the node; clear between uses
    summary: Integers  # a bit for each word of that which has any, so that small nodes stay cheap
    bits_before: Integers  # by word


def make_ordering(rows: int) -> Ordering:
    words = rows // 64 + 1
    return Ordering(
        keys=np.zeros(rows + 16, np.uint32),
        bitmap=np.zeros(words, np.uint64),
        summary=np.zeros(words // 64 + 1, np.uint64),
        bits_before=np.zeros(words, np.uint32),
    )


@kernel
def row_of(case: int) -> np.uint32:
    return np.uint32(case >> 32)


@kernel
def _place_by_pairs(cases: Integers, keys: Integers, ordered: Integers) -> None:
    padded = (len(cases) + 15) // 16 * 16  # whole vectors only
    for i in range(16):
        keys[np.uint32(len(cases) + i)] = 2**32 - 1
    for i in range(len(cases)):
        lower = np.uint32(0)
        for block in range(padded // 16):
            for j in range(16):
                lower = np.uint32(lower + (keys[np.uint32(16 * block + j)] < keys[i]))
        ordered[lower] = cases[i]


@kernel
def _count_bits_before(count: int, work: Ordering) -> None:
    one, seen = np.uint64(1), np.uint64(0)
    if 2 * count > len(work.bitmap):
        for word in range(len(work.bitmap)):
            work.bits_before[word] = seen
            seen += count_bits(work.bitmap[word])
        return
    for i in range(count):
        work.summary[work.keys[i] >> 12] |= one << (work.keys[i] >> 6 & 63)
    for group in range(len(work.summary)):
        used, work.summary[group] = work.summary[group], 0
        while used:
            lowest = np.uint32(64 * group + np.int64(count_bits((used - one) & ~used)))
            work.bits_before[lowest] = seen
            seen += count_bits(work.bitmap[lowest])
            used &= used - one


@kernel
def _place_by_bitmap(cases: Integers, work: Ordering, ordered: Integers) -> None:
    keys, bitmap, one = work.keys, work.bitmap, np.uint64(1)
    for i in range(len(cases)):
        bitmap[keys[i] >> 6] |= one << (keys[i] & 63)
    _count_bits_before(len(cases), work)
    for i in range(len(cases)):
        word, below = keys[i] >> 6, (one << (keys[i] & 63)) - one
        ordered[work.bits_before[word] + count_bits(bitmap[word] & below)] = cases[i]
    if 8 * len(cases) > len(bitmap):
        for word in range(len(bitmap)):
            bitmap[word] = 0
    else:
        for i in range(len(cases)):
            bitmap[keys[i] >> 6] = 0


@kernel
def order_by_rank(cases: Integers, ranks: Integers, work: Ordering, ordered: Integers) -> None:
    for i in range(len(cases)):
        work.keys[i] = ranks[row_of(cases[i])]
    if len(cases) ** 2 < min(256 + 8 * len(work.bitmap), 2304 + 16 * len(work.summary)):
        _place_by_pairs(cases, work.keys, ordered)
    else:
        _place_by_bitmap(cases, work, ordered)
