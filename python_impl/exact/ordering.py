"""Put a node's cases in a feature's order.

Ranks are distinct, so a case's place is the number of lower ranks in the node. Counting those
takes no branches, which makes it several times faster than a comparison sort.
"""

import numpy as np

from python_impl.arrays import Integers
from python_impl.exact.compiled import count_bits, kernel
from python_impl.exact.layout import Workspace, row_of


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
def _place_by_bitmap(cases: Integers, work: Workspace, ordered: Integers) -> None:
    keys, bitmap, bits_before = work.keys, work.bitmap, work.bits_before
    one = np.uint64(1)
    for word in range(len(bitmap)):
        bitmap[word] = 0
    for i in range(len(cases)):
        bitmap[keys[i] >> 6] |= one << (keys[i] & 63)
    seen = np.uint64(0)
    for word in range(len(bitmap)):
        bits_before[word] = seen
        seen += count_bits(bitmap[word])
    for i in range(len(cases)):
        word, below = keys[i] >> 6, (one << (keys[i] & 63)) - one
        ordered[bits_before[word] + count_bits(bitmap[word] & below)] = cases[i]


@kernel
def order_by_rank(cases: Integers, ranks: Integers, work: Workspace, ordered: Integers) -> None:
    for i in range(len(cases)):
        work.keys[i] = ranks[row_of(cases[i])]
    if len(cases) ** 2 < 256 + 8 * len(work.bitmap):
        _place_by_pairs(cases, work.keys, ordered)
    else:
        _place_by_bitmap(cases, work, ordered)
