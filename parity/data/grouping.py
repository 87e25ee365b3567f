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
    """Groups that keep both kinds whole. None if one would then hold over a third of the rows."""
    if groups is not None:
        size = groups.max() + more.max() + 2
        links = coo_array((np.ones(len(more)), (groups, more + groups.max() + 1)), (size, size))
        more = pd.factorize(connected_components(links, directed=False)[1][groups])[0]
    return more if np.bincount(more).max() <= len(more) / 3 else None


def by_value(column: pd.Series) -> Integers:
    """A row with a gap is on its own."""
    codes: Integers = column.factorize()[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def unlikeness(column: pd.Series, y: Array, is_classes: bool) -> float:
    """How much the target differs between rows with the same value, as a share of chance's."""
    groups = by_value(column)
    order = np.argsort(groups, kind="stable")
    steps = np.diff(y[order])[np.diff(groups[order]) == 0]
    if not len(steps):
        return 1.0
    if is_classes:
        return float((steps != 0).mean() / (1 - ((np.bincount(y) / len(y)) ** 2).sum()))
    return float((steps**2.0).mean() / (2 * y.var()))


def names_subjects(column: pd.Series, y: Array, is_classes: bool) -> bool:
    """Whether its many values repeat, and each all but fixes the target, with no order to that."""
    groups = by_value(column)
    sizes = np.bincount(groups)
    if (sizes > 1).sum() < _FEWEST_GROUPS or sizes[sizes > 1].sum() < len(y) / 4:
        return False
    is_mostly_one = (y != pd.Series(y).mode()[0]).sum() < _FEWEST_GROUPS
    # Alike houses have alike areas, so a measurement must fix the target almost exactly.
    is_label = column.dtype == "category" or not (column % 1).any()
    is_label = is_label and sizes[sizes > 1].sum() > 0.8 * len(y)
    if is_mostly_one or unlikeness(column, y, is_classes) > (0.35 if is_label else 0.05):
        return False
    if column.dtype == "category":
        return len(sizes) > len(y) / 25
    # The target of an ordinary feature's neighbouring values is alike too.
    in_order = pd.Series(y, column.index).groupby(column).mean()
    return bool(in_order.nunique() > 1 and in_order.rank().autocorr() < 0.5)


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
    if repeats < max(5, 0.05 * len(groups)) or len(counts) < 2:
        return False
    if len(counts) >= 10 and np.gcd.reduce(counts) > 1:
        return True
    rows = codes[firsts]
    size = min(len(rows), int(np.sqrt(_SAMPLED_CELLS / rows.shape[1])))
    sample = np.random.RandomState(0).permutation(len(rows))[:size]
    apart: Array = np.zeros((size, size), np.int16)  # in how many columns
    for column in rows[sample].T:
        apart += column[:, None] != column
    # Where chance makes rows equal, it also makes rows that are nearly so. Copying does not.
    is_lonely = (apart == apart[apart > 0].min()).sum(axis=1) == 0
    lonely = counts[sample][is_lonely]
    if size == len(rows) and len(lonely) >= 10 and (lonely > 1).mean() > 0.7:
        return True
    weights = np.outer(counts[sample], counts[sample]) * (len(rows) / size) ** 2 / 2
    by_chance = max(
        _equal_pairs_if_independent(rows, counts),
        _equal_pairs_extrapolated(np.bincount(apart.ravel(), weights.ravel())),
    )
    return bool((counts * (counts - 1.0)).sum() / 2 > _TIMES_CHANCE * by_chance + 3)


def _equal_pairs_if_independent(rows: Integers, counts: Integers) -> float:
    shares = (np.bincount(column + 1, counts) / counts.sum() for column in rows.T)
    return float(counts.sum() ** 2 / 2 * np.prod([(own**2).sum() for own in shares]))


def _equal_pairs_extrapolated(pairs: Array) -> float:
    """From the pairs of rows by the number of columns in which they differ."""
    nearest = np.flatnonzero(pairs[1:])[:2] + 1
    if len(nearest) < 2:
        return 0
    near, far = nearest
    return float(pairs[near] * min(1, pairs[near] / pairs[far]) ** (near / (far - near)))
