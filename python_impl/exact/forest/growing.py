"""What growing a forest of either kind has in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.forest.importance import Importance
from python_impl.exact.forest.sampling import Sampling
from python_impl.exact.forest.trees import Batch
from python_impl.exact.forest.walking import NODE, Walk

# Python gets control back, and so sees Ctrl-C, after about this many rows × features tried.
_BATCH_WORK = 500_000


@dataclass(frozen=True)
class Settings:
    trees: int
    mtry: int
    nodesize: int
    maxnodes: int | None
    importance: bool
    sampling: Sampling

    @property
    def node_limit(self) -> int:
        cases = len(self.sampling.drawn)
        return 2 * min(cases + 1, self.maxnodes or cases + 1) - 1


class Bagging(NamedTuple):
    """What the kernels keep from tree to tree."""

    sampling: Sampling
    walk: Walk
    importance: Importance
    gains: Floats  # by feature


@dataclass(frozen=True)
class Grown:
    batches: list[Batch]
    importance: Floats  # R's columns: by permutation if asked for, then by the splits' gains
    importance_sd: Floats
    value_counts: Integers  # by feature
    oob_times: Integers
    oob_predictions: Array  # NaN, or no class, for a row that every tree drew
    curve: Floats  # the out-of-bag error after each tree; for classes, then that of each
    oob_votes: Integers | None = None


def in_batches(
    grow: Callable[[Batch, int], int], settings: Settings, has_values: bool
) -> list[Batch]:
    """`grow` tries a tree for each end of a batch, given how many there are, and says how many
    it kept."""
    sampling, features = settings.sampling, settings.mtry
    size = min(settings.trees, 1 + _BATCH_WORK // (len(sampling.rows) * features))
    nodes = np.empty(size * settings.node_limit, NODE)
    values, ends = np.empty(len(nodes) * has_values), np.empty(size, np.int64)
    batches: list[Batch] = []
    done = 0
    while done < settings.trees:
        kept = grow(Batch(nodes, ends[: settings.trees - done], values), done)
        if kept:
            # Copying raw bytes is many times faster than copying field by field.
            used = nodes[: ends[kept - 1]].view(np.uint8).copy().view(NODE)
            batches.append(Batch(used, ends[:kept].copy(), values[: len(used)].copy()))
        done += kept
    return batches
