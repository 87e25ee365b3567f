"""Grow the trees, each on its own sample, and average their values out of bag."""

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.forest.growing import Bagging, Grown, Settings, in_batches
from python_impl.exact.forest.importance import add_importance, make_importance, means_and_errors
from python_impl.exact.forest.numbers.layout import Training, Workspace, make_workspace
from python_impl.exact.forest.numbers.tree import grow_tree
from python_impl.exact.forest.sampling import draw_sample
from python_impl.exact.forest.table import index_table
from python_impl.exact.forest.trees import Batch
from python_impl.exact.forest.walking import find_leaves, make_walk
from python_impl.exact.moments import r_mean


def grow_for_numbers(
    stream: Array, x: Floats, levels: Integers, y: Array, settings: Settings
) -> Grown:
    """`x` is features × rows."""
    (features, rows), centre, nodes = x.shape, r_mean(y), settings.node_limit
    z, table = y - centre, index_table(x, levels, ties_as_r=False)
    data = Training(table, z, settings.mtry, settings.nodesize)
    work = make_workspace(features, rows, len(settings.sampling.drawn), nodes)
    found = make_importance(settings.importance, z, features, 0, nodes)
    bag = Bagging(settings.sampling, make_walk(rows), found, np.zeros(features))
    averages, times, curve = np.zeros(rows), np.zeros(rows, np.int32), np.zeros(settings.trees)

    def grow(batch: Batch, done: int) -> int:
        _grow_batch(stream, data, work, bag, *batch, averages, times, curve[done:])
        batch.values[: batch.ends[-1]] += centre
        return len(batch.ends)

    batches = in_batches(grow, settings, has_values=True)
    means, errors = means_and_errors(found, settings.trees)
    importance = np.column_stack([means, bag.gains / settings.trees])
    predictions = np.where(times, averages + centre, np.nan)
    return Grown(
        batches, importance, errors, np.diff(table.value_starts), times, predictions, curve
    )


@kernel
def _squared_error(z: Floats, averages: Floats, times: Integers) -> float:
    total, rows = 0.0, 0
    for row in range(len(z)):
        total += (z[row] - averages[row]) * (z[row] - averages[row]) if times[row] else 0.0
        rows += times[row] > 0
    return total / rows


@entry
def _grow_batch(
    stream: Array, data: Training, work: Workspace, bag: Bagging, nodes: Array, ends: Integers,
    node_values: Floats, averages: Floats, times: Integers, curve: Floats,
) -> None:  # fmt: skip
    x, levels, start = data.table.x, data.table.levels, 0
    for number in range(len(ends)):
        left_out = bag.walk.rows[: draw_sample(stream, bag.sampling, bag.walk.rows)]
        values = node_values[start:]
        size = grow_tree(stream, data, work, bag.sampling, nodes[start:], values, bag.gains)
        tree = nodes[start : start + size]
        find_leaves(tree, x, levels, bag.walk, left_out)
        for row in left_out:
            times[row] += 1
            value = values[bag.walk.leaves[row]]
            averages[row] = ((times[row] - 1) * averages[row] + value) / times[row]
        curve[number] = _squared_error(data.z, averages, times)
        if len(bag.importance.sums):
            add_importance(stream, tree, values, x, levels, bag.walk, left_out, bag.importance)
        start += size
        ends[number] = start
