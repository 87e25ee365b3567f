"""Find rows that belong together although nobody said so: copies, and rows of one subject.

A model that is tested on such a row, having trained on its fellow, is tested on its memory.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from python_impl.arrays import Array, Integers

_FEWEST_GROUPS = 20
_SAMPLED_CELLS = 30_000_000  # of all pairs of rows together
_TIMES_CHANCE = 3


def joined(groups: Integers | None, more: Integers) -> Integers | None:
    """Groups that keep both kinds whole, unless one would then hold a quarter of the rows."""
    if groups is not None:
        size = groups.max() + more.max() + 2
        links = coo_array((np.ones(len(more)), (groups, more + groups.max() + 1)), (size, size))
        more = pd.factorize(connected_components(links, directed=False)[1][groups])[0]
    return more if np.bincount(more).max() <= len(more) / 4 else groups


def by_value(column: pd.Series) -> Integers:
    """A row with a gap is on its own."""
    codes: Integers = column.factorize()[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def names_subjects(column: pd.Series, y: Array) -> bool:
    """Whether its many values repeat, and each fixes the target without any order to that."""
    groups = by_value(column)
    sizes = np.bincount(groups)
    if (sizes > 1).sum() < _FEWEST_GROUPS or sizes[sizes > 1].sum() < len(y) / 4:
        return False
    order = np.argsort(groups, kind="stable")
    is_fellow = np.diff(groups[order]) == 0
    disagree = (np.diff(y[order]) != 0)[is_fellow]
    by_chance = 1 - (pd.Series(y).value_counts(normalize=True) ** 2).sum()
    if disagree.mean() > 0.1 * by_chance or by_chance * len(disagree) < 10:
        return False
    if column.dtype == "category":
        return len(sizes) > len(y) / 25
    # The target of an ordinary feature's neighbouring values is alike too.
    in_order = y[np.unique(groups, return_index=True)[1]][column.groupby(groups).first().argsort()]
    ranks = pd.Series(in_order).rank().to_numpy()
    return bool(np.corrcoef(ranks[1:], ranks[:-1])[0, 1] < 0.5)


def copies(features: pd.DataFrame, y: Array, is_classes: bool) -> Integers | None:
    """A group for each distinct row of features, if rows repeat more than chance would have it,
    in the table or in one class."""
    groups: Integers = pd.factorize(pd.util.hash_pandas_object(features, index=False))[0]
    if groups.max() + 1 < _FEWEST_GROUPS or groups.max() + 1 == len(y):
        return None
    codes = np.column_stack([column.factorize()[0] for _, column in features.items()])
    codes = codes[:, np.ptp(codes, axis=0) > 0]
    if is_classes:
        parts = [(codes[y == label], groups[y == label]) for label in np.unique(y)]
    else:
        whole_rows = pd.factorize(pd.util.hash_array(groups) + 3 * pd.util.hash_array(y))[0]
        parts = [(np.column_stack([codes, pd.factorize(y)[0]]), whole_rows)]
    return groups if any(_has_copies(*part) for part in parts) else None


def _has_copies(codes: Integers, groups: Integers) -> bool:
    _, firsts, counts = np.unique(groups, return_index=True, return_counts=True)
    repeats = len(groups) - len(counts)
    if repeats < max(5, 0.05 * len(groups)) or len(counts) < 5:
        return False
    if len(counts) >= 10 and np.gcd.reduce(counts) > 1:
        return True
    pairs = (counts * (counts - 1.0)).sum() / 2
    return bool(pairs > _TIMES_CHANCE * _equal_pairs_by_chance(codes[firsts], counts) + 3)


def _equal_pairs_by_chance(rows: Integers, counts: Integers) -> float:
    """Where chance makes rows equal, it also makes rows that are nearly so. Copying does not."""
    shares = (np.bincount(column + 1, counts) / counts.sum() for column in rows.T)
    if_independent = counts.sum() ** 2 / 2 * np.prod([(own**2).sum() for own in shares])

    size = min(len(rows), int(np.sqrt(_SAMPLED_CELLS / rows.shape[1])))
    sample = np.random.RandomState(0).permutation(len(rows))[:size]
    apart = sum((column[:, None] != column).astype(np.int16) for column in rows[sample].T)
    weights = np.outer(counts[sample], counts[sample]) * (len(rows) / size) ** 2 / 2
    pairs = np.bincount(np.ravel(apart), weights.ravel())  # by the number of columns that differ
    nearest = np.flatnonzero(pairs[1:])[:2] + 1
    if len(nearest) < 2:
        return float(if_independent)
    near, far = nearest
    extrapolated = pairs[near] * min(1, pairs[near] / pairs[far]) ** (near / (far - near))
    return float(max(if_independent, extrapolated))
