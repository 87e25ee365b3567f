"""The training table, indexed once for all trees."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel, wide
from python_impl.exact.quicksort import make_stack, quicksort

NO_FEATURE = -1
MAX_COUNTED_VALUES = 1024  # a longer table of counts falls out of the fastest cache
COARSE_BINS = 256


class Table(NamedTuple):
    """Matrices are features × rows. A value's code is its place among the distinct ones."""

    x: Floats
    levels: Integers  # 0 for a numeric feature
    bins: Integers  # the level or the code; with too many values to count, a range of codes
    places: Integers  # the code in the high half, the row's rank in the low half
    values: Floats  # every feature's distinct values, end to end
    value_starts: Integers
    is_sparse: Array  # by feature: most rows have its lowest value, as in a column of mostly 0


def index_table(x: Floats, levels: Integers, ties_as_r: bool) -> Table:
    features, rows = x.shape
    bins, starts = np.empty(x.shape, np.uint16), np.zeros(features + 1, np.int64)
    is_sparse = np.empty(features, np.bool_)
    table = Table(x, levels, bins, x.argsort(axis=1), np.empty(x.size), starts, is_sparse)
    _index(table, ties_as_r, np.empty(rows), np.empty(rows, np.int64), make_stack(rows))
    return table


@entry
def _index(table: Table, ties_as_r: bool, column: Floats, order: Integers, stack: Integers) -> None:
    """At first, `places` holds each feature's rows in order."""
    rows = len(order)
    for feature in range(len(table.levels)):
        x, places, start = table.x[feature], table.places[feature], table.value_starts[feature]
        values, count, lowest = table.values[start:], 0, 0
        for rank in range(rows):
            order[rank], column[rank] = places[rank], x[np.uint32(places[rank])]
        for rank in range(rows):
            values[np.uint32(count)] = column[rank]
            count += rank == 0 or column[rank] > column[rank - 1]
            lowest += count == 1
        table.value_starts[feature + 1] = start + count
        table.is_sparse[feature] = 2 * lowest > rows
        if ties_as_r and count < rows and not table.levels[feature]:
            for row in range(rows):
                column[row], order[row] = x[row], row
            quicksort(column, order, stack, rows)
        code, first_rank = 0, 0
        for rank in range(rows):
            is_new = column[rank] > values[np.uint32(code)]
            code, first_rank = code + is_new, max(first_rank, rank * is_new)
            bin_ = code if count <= MAX_COUNTED_VALUES else int(first_rank * (COARSE_BINS / rows))
            at = np.uint32(order[rank])
            places[at] = code << 32 | rank
            table.bins[feature, at] = int(column[rank]) if table.levels[feature] else bin_


@kernel
def value_count(table: Table, feature: int) -> int:
    return wide(table.value_starts[feature + 1] - table.value_starts[feature])


@kernel
def is_worth_counting(table: Table, feature: int, cases: int, classes: int) -> bool:
    """Whether adding the cases up by value is quicker than putting them in order."""
    values = value_count(table, feature)
    return values <= MAX_COUNTED_VALUES and (values - 2) * (classes + 6) <= 4 * cases
