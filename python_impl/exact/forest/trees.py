"""A forest's trees, which are all that it takes to predict."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import MAX_LEVELS
from python_impl.exact.forest.walking import NO_CLASS, NODE, add_up_leaves, make_walk

_ROWS_AT_ONCE = 4096  # so that they stay in the cache while the trees pass by


class Batch(NamedTuple):
    nodes: Array  # trees end to end
    ends: Integers
    values: Floats  # by node; empty for classes


@dataclass(frozen=True)
class Trees:
    batches: list[Batch]
    levels: Integers  # by feature; 0 for a numeric one
    classes: int  # 0 for numbers

    def __len__(self) -> int:
        return sum(len(batch.ends) for batch in self.batches)

    def __iter__(self) -> Iterator[Batch]:
        for nodes, ends, values in self.batches:
            for start, end in zip([0, *ends[:-1]], ends, strict=True):
                yield Batch(nodes[start:end], np.array([end - start]), values[start:end])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self)["batches"] = [Batch(*(_for_numba(a) for a in b)) for b in self.batches]
        vars(self)["levels"] = np.array(self.levels, np.int64)
        self.validate()

    def validate(self) -> None:
        """The kernels check no bounds, so trees from outside are checked before they are walked."""
        has_levels = (
            self.levels.ndim == 1 and ((self.levels >= 0) & (self.levels <= MAX_LEVELS)).all()
        )
        if not (self.batches and has_levels and all(map(self._holds_together, self.batches))):
            raise ValueError("The stored forest is damaged: its trees do not hold together.")

    def totals(self, x: Floats, threads: int = 1, rows_apart: bool = False) -> Array:
        """By row, the votes for each class or the sum of the values. `x` is rows × features."""
        if x.shape[1] != len(self.levels):
            raise ValueError(f"X has {x.shape[1]} features; expected {len(self.levels)}.")
        totals = np.zeros((len(x), self.classes + 1))

        def add_up(rows: slice) -> None:
            block = _for_numba(x[rows].T.astype(float, copy=False))
            walk = make_walk(block.shape[1])
            for batch in self.batches:
                add_up_leaves(*batch, block, self.levels, walk, totals[rows])

        size = min(_ROWS_AT_ONCE, max(256, -(-len(x) // threads)))
        blocks = [slice(start, start + size) for start in range(0, len(x), size)]
        if threads > 1 and len(blocks) > 1:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(add_up, blocks))
        else:
            list(map(add_up, blocks))
        if not self.classes:
            return totals[:, 0]
        if not rows_apart:
            totals[:-1, -1] += totals[1:, 0]  # R counts an empty leaf's vote one cell too early
        return totals[:, 1:].astype(np.int32)

    def _holds_together(self, batch: Batch) -> bool:
        nodes, ends, values = batch
        sizes = np.diff(ends, prepend=0)
        if nodes.dtype != NODE or not len(ends) or (sizes < 1).any() or nodes.shape != (ends[-1],):
            return False
        place = np.arange(len(nodes)) - np.repeat(ends - sizes, sizes)
        size = np.repeat(sizes, sizes)
        left, number = nodes["left"].astype(np.int64), nodes["feature"]
        splits = (place < left) & (left + 1 < size) & (number >= 0) & (number < len(self.levels))
        leaves = (left == 0) & (number >= NO_CLASS) & (number < max(1, self.classes))
        return bool((splits | leaves).all()) and values.shape == (
            0 if self.classes else len(nodes),
        )


def _for_numba(array: Array) -> Array:
    """Any other layout, or a read-only array, would be a new type and a second compilation."""
    return np.require(array, requirements=["C", "W"])


def node_table(batch: Batch) -> Floats:
    """Left daughter, split var, split point and prediction, counted from 1 as in `getTree`."""
    nodes = batch.nodes
    is_split, number = nodes["left"] > 0, nodes["feature"] + 1
    prediction = batch.values if len(batch.values) else number * ~is_split
    return np.array([nodes["left"] + is_split, number * is_split, nodes["threshold"], prediction]).T
