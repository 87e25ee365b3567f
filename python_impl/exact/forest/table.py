"""The training table, indexed once for all trees."""

from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel, wide
from python_impl.exact.quicksort import make_stack, quicksort

NO_FEATURE = -1
MAX_COUNTED_VALUES = 1024  # a longer table of counts falls out of the fastest cache


class Table(NamedTuple):
    """Matrices are features × rows."""

    x: Floats
    levels: Integers  # 0 for a numeric feature
    codes: Integers  # the level, or the value's place among the feature's distinct values
    ranks: Integers  # the row's place in the sorted feature
    values: Floats  # every feature's distinct values, end to end
    value_starts: Integers
    is_sparse: Array  # by feature: most rows have its lowest value, as in a column of mostly 0


def index_table(x: Floats, levels: Integers, ties_as_r: bool) -> Table:
    codes, ranks = np.empty((2, *x.shape), dtype=np.uint32)
    distinct = []
    for feature, column in enumerate(x):
        order = np.argsort(column)
        ordered = column[order]
        is_new = np.concatenate([[True], ordered[1:] > ordered[:-1]])
        if ties_as_r and not is_new.all():
            order = np.arange(len(column))
            quicksort(column.copy(), order, make_stack(len(column)))
        ranks[feature, order] = np.arange(len(column))
        codes[feature, order] = ordered if levels[feature] else is_new.cumsum() - 1
        distinct.append(ordered[is_new])
    starts = np.cumsum([0, *map(len, distinct)])
    return Table(
        x, levels, codes, ranks, np.concatenate(distinct), starts, (codes == 0).mean(axis=1) > 0.5
    )


@kernel
def value_count(table: Table, feature: int) -> int:
    return wide(table.value_starts[feature + 1] - table.value_starts[feature])


@kernel
def is_worth_counting(table: Table, feature: int, cases: int, classes: int) -> bool:
    """Whether adding the cases up by value is quicker than putting them in order."""
    values = value_count(table, feature)
    return values <= MAX_COUNTED_VALUES and (values - 2) * (classes + 6) <= 4 * cases
