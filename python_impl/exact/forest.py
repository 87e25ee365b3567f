"""R's `randomForest` for classes, without the weight of scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
import pandas as pd

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import MAX_LEVELS, Encoding
from python_impl.exact.bagging import BOOTSTRAP_TRIES, ONE_CLASS_DRAWN, grow_batch
from python_impl.exact.layout import NO_CLASS, NODE, index_table, make_workspace
from python_impl.exact.stream import WORDS
from python_impl.exact.votes import Ballot, cast_all_votes, make_ballot, pick_classes

# Python gets control back, and so sees Ctrl-C, after about this many rows × features tried.
_BATCH_WORK = 500_000


@dataclass(frozen=True)
class Forest:
    batches: list[tuple[Array, Integers]]  # nodes end to end, and where each tree ends
    encoding: Encoding
    mtry: int
    oob_votes: Integers
    oob_classes: Integers  # -1 for a row that every tree drew
    gini_importance: Floats
    stream: Array  # as the fit left it
    value_counts: Integers  # by feature

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        features, classes = len(self.encoding.names), self.oob_votes.shape[1]
        is_whole = self.stream.shape == (WORDS + 1,) and self.stream[WORDS] <= WORDS and classes > 1
        if not (is_whole and all(_can_walk(*batch, features, classes) for batch in self.batches)):
            raise ValueError("The stored forest is damaged: its trees do not hold together.")

    def trees(self) -> Iterator[Array]:
        for nodes, ends in self.batches:
            yield from np.split(nodes, ends[:-1])

    def predict(self, frame: pd.DataFrame) -> tuple[Integers, Integers]:
        """Votes and classes. As in R, settling ties does not move the stream on."""
        x, levels = _by_feature(frame, self.encoding), self.encoding.level_counts()
        ballot = make_ballot(len(frame), self.oob_votes.shape[1])
        for nodes, ends in self.batches:
            cast_all_votes(nodes, ends, x, levels, ballot)
        return ballot.votes, _picked(self.stream.copy(), ballot)


def grow_forest(
    stream: Array,
    frame: pd.DataFrame,
    encoding: Encoding,
    classes: Integers,
    trees: int = 500,
    mtry: int | None = None,
    nodesize: int = 1,
) -> Forest:
    """Fit to `classes` (0, 1, …, each present), drawing from `stream`."""
    rows, features = frame.shape
    x, levels = _by_feature(frame, encoding), encoding.level_counts()
    if levels.max() > MAX_LEVELS:
        raise ValueError(
            f"Column {encoding.names[levels.argmax()]!r} has {levels.max()} levels, and R's forest "
            f"takes at most {MAX_LEVELS}. Pool the rare ones."
        )
    if (x == x[:, :1]).all():
        raise ValueError("No feature varies in the training rows, so no tree can be grown.")
    mtry = int(mtry or isqrt(features))
    data = index_table(x, levels, classes, mtry, int(nodesize))
    class_count = int(classes.max()) + 1
    work, ballot = make_workspace(features, rows, class_count), make_ballot(rows, class_count)
    gains = np.zeros(features)
    ends = np.empty(min(trees, 1 + _BATCH_WORK // (rows * mtry)), np.int64)
    nodes = np.empty(len(ends) * (2 * rows + 1), NODE)

    batches, wanted = [], int(trees)
    while wanted:
        kept = grow_batch(stream, data, work, ballot, gains, nodes, ends, wanted)
        if kept == ONE_CLASS_DRAWN:
            raise ValueError(f"{BOOTSTRAP_TRIES} bootstrap samples in a row held only one class.")
        if kept:
            # Copying raw bytes is many times faster than copying field by field.
            used = nodes[: ends[kept - 1]].view(np.uint8).copy().view(NODE)
            batches.append((used, ends[:kept].copy()))
        wanted -= kept
    oob_classes = _picked(stream, ballot)
    return Forest(
        batches,
        encoding,
        mtry,
        ballot.votes,
        oob_classes,
        gains / trees,
        stream.copy(),
        np.diff(data.value_starts),
    )


def _can_walk(nodes: Array, ends: Integers, features: int, classes: int) -> bool:
    """The kernels check no bounds. Every root splits, and children follow within their tree."""
    sizes = np.diff(ends, prepend=0)
    if nodes.dtype != NODE or not len(ends) or (sizes < 3).any() or (ends[-1],) != nodes.shape:
        return False
    place = np.arange(len(nodes)) - np.repeat(ends - sizes, sizes)
    left, number = nodes["left"].astype(np.int64), nodes["feature"]
    splits = (
        (place < left) & (left + 1 < np.repeat(sizes, sizes)) & (number >= 0) & (number < features)
    )
    leaves = (left == 0) & (place > 0) & (number >= NO_CLASS) & (number < classes)
    return bool((splits | leaves).all())


def node_table(nodes: Array) -> Floats:
    """Left daughter, split var, split point and prediction, counted from 1 as in `getTree`."""
    is_split, number = nodes["left"] > 0, nodes["feature"] + 1
    return np.array(
        [nodes["left"] + is_split, number * is_split, nodes["threshold"], number * ~is_split]
    ).T


def _by_feature(frame: pd.DataFrame, encoding: Encoding) -> Floats:
    # A read-only array would be a new type to Numba, and so a second compilation.
    return np.require(encoding.matrix(frame).T, np.float64, ["C_CONTIGUOUS", "WRITEABLE"])


def _picked(stream: Array, ballot: Ballot) -> Integers:
    picked = np.empty(len(ballot.votes), np.int64)
    pick_classes(stream, ballot, picked)
    return picked
