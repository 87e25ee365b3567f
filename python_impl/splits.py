"""Ways to cut rows into folds, for the outer folds and a stack's inner ones alike."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_consistent_length, check_scalar

from python_impl.arrays import Array, Integers

ONLY_TRAINS = -1


def shuffled_folds(
    rows: int,
    folds: int,
    random: np.random.RandomState,
    classes: Integers | None = None,
    groups: Array | None = None,
) -> Integers:
    """Each row's fold. With neither classes nor groups, those of scikit-learn's `KFold`."""
    if groups is not None:
        return _grouped_folds(np.unique(groups, return_inverse=True)[1], folds, random, classes)
    order = random.permutation(rows)
    dealt = np.arange(rows) % folds
    if classes is None:
        dealt.sort()
    else:
        rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
        order = order[np.argsort(rarity[classes][order], kind="stable")]
    fold_of_row = np.empty_like(dealt)
    fold_of_row[order] = dealt
    return fold_of_row


def _grouped_folds(
    groups: Integers, folds: int, random: np.random.RandomState, classes: Integers | None
) -> Integers:
    """Large groups first, each to the fold that most lacks its rows and its classes.

    `StratifiedGroupKFold` does about this, but takes minutes where most rows are groups of one.
    """
    classes = np.zeros_like(groups) if classes is None else classes
    counts = np.zeros((groups.max() + 1, classes.max() + 2))
    np.add.at(counts, (groups, classes), 1)
    counts[:, -1] = counts.sum(axis=1)
    shares = counts / counts.sum(axis=0).clip(1)
    loads, fold_of_group = np.zeros((folds, counts.shape[1])), np.empty(len(counts), np.int64)
    # A little noise in the sizes lets repeats differ.
    for group in np.argsort(-counts[:, -1] * random.uniform(0.8, 1.2, len(counts))):
        fold_of_group[group] = fold = (loads @ shares[group]).argmin()
        loads[fold] += counts[group]
    return fold_of_group[groups]


def time_folds(times: Array, folds: int) -> Integers:
    """Up to `folds` blocks of about equal size, after a first one that only trains."""
    earlier_rows = np.searchsorted(np.sort(times), times)  # so equal times stay together
    blocks = earlier_rows * (folds + 1) // len(times)
    if not blocks.any():  # the last time holds nearly all rows
        blocks = times == times.max()
    return np.unique(blocks, return_inverse=True)[1] + ONLY_TRAINS


def train_and_test(fold_of_row: Integers, fold: int, in_time: bool) -> tuple[Integers, Integers]:
    trains = fold_of_row < fold if in_time else fold_of_row != fold
    return np.flatnonzero(trains), np.flatnonzero(fold_of_row == fold)


def inner_splits(
    cv: Any,
    X: Any,
    y: Array,
    classes: Integers | None,
    groups: Any,
    times: Any,
    random: np.random.RandomState,
) -> list[tuple[Integers, Integers]]:
    """Those of `cv`, if it has any and they respect the groups or times."""
    if groups is not None and times is not None:
        raise ValueError("Give groups or times, not both.")
    groups, times = (None if given is None else np.asarray(given) for given in (groups, times))
    check_consistent_length(y, groups, times)
    folds: Any = 5 if cv is None else cv
    if np.isscalar(folds):
        check_scalar(folds, "cv", Integral, min_val=2)
    else:
        with warnings.catch_warnings(action="ignore"):  # that this splitter ignores the groups
            splits = list(check_cv(cv).split(X, y, groups))
        if not any(leaks(train, test, groups, times) for train, test in splits):
            return splits
        folds = max(2, len(splits))
    if times is None:
        fold_of = shuffled_folds(len(y), folds, random, classes, groups)
    else:
        fold_of = time_folds(times, folds)
    return [train_and_test(fold_of, fold, times is not None) for fold in range(fold_of.max() + 1)]


def leaks(train: Integers, test: Integers, groups: Array | None, times: Array | None) -> bool:
    if groups is not None and np.isin(groups[test], groups[train]).any():
        return True
    return times is not None and not (len(train) and times[train].max() < times[test].min())
