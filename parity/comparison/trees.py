"""Where two forests first differ."""

from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from python_impl.arrays import Floats, Integers

_POINT, _EXACT = 2, [0, 1, 3]  # columns of the nodes


class Trees(NamedTuple):
    sizes: Integers
    nodes: Floats  # trees end to end: left daughter, split var, split point, prediction
    marks: Floats | None = None  # by tree, where `nodes` holds only the first

    def abridged(self) -> "Trees":
        """Each tree as a digest of what must be equal, and a sum of its split points, which may
        differ by rounding. Most ports that differ do so in the first tree, so that stays whole."""
        starts = np.append(0, self.sizes.cumsum()).astype(int)
        exact = np.ascontiguousarray(self.nodes[:, _EXACT] + 0.0, "<f8")
        digests = [
            int.from_bytes(blake2b(exact[start:end].tobytes(), digest_size=6).digest())
            for start, end in pairwise(starts)
        ]
        points = np.add.reduceat(np.arcsinh(self.nodes[:, _POINT]), starts[:-1])
        return Trees(self.sizes, self.nodes[: starts[1]], np.column_stack([digests, points]))


class Difference(NamedTuple):
    words: str
    tree: int | None = None  # from 1, as is the node
    node: int | None = None


def first_difference(r: Trees, port: Trees, tolerance: float) -> Difference | None:
    """`tolerance` is for split points in the stacking column, which has the glm's rounding."""
    shared = min(len(r.nodes), len(port.nodes))
    ours, theirs = port.nodes[:shared], r.nodes[:shared]
    differs = abs(ours[:, _POINT] - theirs[:, _POINT]) > tolerance * abs(theirs[:, _POINT]).clip(1)
    for column in _EXACT:
        differs |= ours[:, column] != theirs[:, column]
    if differs.any():
        first = int(differs.argmax())
        tree = int(np.searchsorted(r.sizes.cumsum(), first, side="right"))
        node = first - int(r.sizes[:tree].sum()) + 1
        return Difference(f"tree {tree + 1}, node {node}", tree + 1, node)
    if r.marks is not None:
        count = min(len(r.sizes), len(port.sizes))
        gaps = abs(np.asarray(port.abridged().marks)[:count] - r.marks[:count])
        differs = (gaps[:, 0] > 0) | (gaps[:, 1] > max(tolerance, 1e-12) * r.sizes[:count])
        if differs.any():
            return Difference(f"tree {differs.argmax() + 1}", int(differs.argmax()) + 1)
    if len(r.sizes) != len(port.sizes):
        return Difference(f"R has {len(r.sizes)} trees and the port {len(port.sizes)}")
    return None
