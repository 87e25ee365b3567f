"""The outer folds: row numbers and one seed each, so that no result depends on the workers."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from parity.data.dataset import Dataset
from parity.data.target import class_counts
from parity.errors import InputError
from parity.options import FoldOptions
from parity.wording import counted
from python_impl.arrays import Integers
from python_impl.splits import ONLY_TRAINS, leaks, shuffled_folds, time_folds, train_and_test


class Split(NamedTuple):
    name: str
    repeat: int
    seed: int
    train: Integers
    test: Integers


@dataclass(frozen=True)
class Folds:
    fold_of: Integers  # by repeat and row
    seeds: Integers  # by repeat and fold
    in_time: bool
    scheme: str
    notes: list[str] = field(default_factory=list)

    @property
    def per_repeat(self) -> int:
        return int(self.seeds.shape[1])

    def __len__(self) -> int:
        return self.seeds.size

    def __getitem__(self, index: int) -> Split:
        repeat, fold = divmod(index, self.per_repeat)
        name = f"fold {fold + 1}" + (f" of repeat {repeat + 1}" if len(self.seeds) > 1 else "")
        train, test = train_and_test(self.fold_of[repeat], fold, self.in_time)
        return Split(name, repeat, int(self.seeds[repeat, fold]), train, test)

    def __iter__(self) -> Iterator[Split]:
        return (self[index] for index in range(len(self)))

    def fingerprint(self) -> str:
        return hashlib.sha256(self.fold_of.astype("<i8").tobytes()).hexdigest()[:16]


def fold_seeds(seed: int, repeats: int, folds: int) -> Integers:
    # NumPy promises that RandomState, unlike its newer generators, never changes its stream.
    return np.random.RandomState([seed, 1]).randint(1, 10**9, size=(repeats, folds))


def make_folds(dataset: Dataset, options: FoldOptions, repeats: int) -> Folds:
    if dataset.times is not None:
        fold_of, scheme = _in_time(dataset, options.folds)[None], "expanding windows in time"
    else:
        random = np.random.RandomState(options.seed)
        classes = dataset.y if dataset.classes else None
        fold_of = np.array(
            [
                shuffled_folds(len(dataset.y), options.folds, random, classes, dataset.groups)
                for _ in range(repeats)
            ]
        )
        scheme = "stratified" if dataset.classes else "shuffled"
        scheme += "" if dataset.groups is None else ", each group kept whole"
    count, notes = int(fold_of.max()) + 1, []
    if count < 2:
        what = "groups" if dataset.times is None else "different times"
        raise InputError(f"{dataset.name} has too few {what} to make two folds.")
    if count < options.folds:
        notes.append(f"The data allows {count} folds, not {options.folds}.")
    seeds = fold_seeds(options.seed, len(fold_of), count)
    return Folds(fold_of, seeds, dataset.times is not None, scheme, notes)


def _in_time(dataset: Dataset, folds: int) -> Integers:
    """The first block grows until a stack can train on it: two times, and two target values."""
    assert dataset.times is not None
    fold_of = time_folds(dataset.times, folds)
    while fold_of.max() > ONLY_TRAINS:
        first = fold_of == ONLY_TRAINS
        if all(len(np.unique(values[first])) > 1 for values in (dataset.times, dataset.y)):
            break
        fold_of = np.maximum(fold_of - 1, ONLY_TRAINS)
    return fold_of


def vet_folds(dataset: Dataset, folds: Folds, by_group: bool) -> list[str]:
    """Refuse folds that leak or cannot be trained on, and return notes on the others."""
    lacking = 0
    for split in folds:
        if by_group and leaks(split.train, split.test, dataset.groups, None):
            raise InputError(f"In {split.name}, a --group is both trained and tested on.")
        if leaks(split.train, split.test, None, dataset.times):
            raise InputError(
                f"In {split.name}, the training rows are not all earlier by --time. Number the "
                "folds in time order, and leave the fold of the earliest rows empty."
            )
        if len(np.unique(dataset.y[split.train])) < 2:
            counts = dataset.classes and class_counts(dataset.classes, dataset.y)
            raise InputError(
                f"In {split.name}, the target has only one value in the training rows."
                f"{f' Rows by class: {counts}.' if counts else ''} Use other folds, or more rows."
            )
        lacking += len(np.unique(dataset.y[split.test])) < len(dataset.classes)
    notes = list(folds.notes)
    if lacking:
        notes.append(
            f"A class is too rare to be tested in every fold: it is absent from {lacking} of "
            f"{len(folds)} (rows by class: {class_counts(dataset.classes, dataset.y)})."
        )
    if untested := int((folds.fold_of[0] == ONLY_TRAINS).sum()):
        which = "The earliest" if folds.in_time else "By the fold file,"
        notes.append(f"{which} {counted(untested, 'row')} only train, and are never tested.")
    return notes
