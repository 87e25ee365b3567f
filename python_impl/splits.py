"""Ways to cut rows into folds, for the outer folds and a stack's inner ones alike."""

import numpy as np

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
    unit = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
    order = random.permutation(unit.max() + 1)
    dealt = np.arange(len(order)) % folds
    if classes is None:
        dealt.sort()
    else:
        # A group counts as its rarest class, which is the one most in need of spreading.
        rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
        stratum = np.full(len(order), len(rarity))
        np.minimum.at(stratum, unit, rarity[classes])
        order = order[np.argsort(stratum[order], kind="stable")]
    fold_of_unit = np.empty_like(dealt)
    fold_of_unit[order] = dealt
    return fold_of_unit[unit]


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
