"""`folds.csv`: written with every result, and read back by --folds-file."""

import re

import numpy as np
import pandas as pd

from parity.data.dataset import Dataset
from parity.data.folds import Folds, fold_seeds, make_folds, vet_folds
from parity.errors import InputError
from parity.options import FoldOptions, Location, ReadOptions
from parity.read.columns import ColumnReader
from parity.read.source import read_table
from parity.read.table import key
from parity.wording import listed, quoted
from python_impl.arrays import Integers
from python_impl.splits import ONLY_TRAINS

_TRAINS_ONLY = ("train", "training", "-1")  # besides an empty cell


def choose_folds(dataset: Dataset, options: FoldOptions, repeats: int) -> tuple[Folds, list[str]]:
    if options.folds_file:
        folds = _read_folds(options.folds_file, dataset, options.seed)
    else:
        folds = make_folds(dataset, options, repeats)
    return folds, vet_folds(dataset, folds, by_group=bool(options.group))


def folds_table(dataset: Dataset, folds: Folds) -> pd.DataFrame:
    repeats, rows = folds.fold_of.shape
    repeat, fold = np.repeat(np.arange(repeats), rows), folds.fold_of.ravel()
    tested = pd.DataFrame({"fold": fold + 1, "seed": folds.seeds[repeat, fold]}, dtype="Int64")
    every = pd.DataFrame({"row": np.tile(dataset.features.index, repeats), "repeat": repeat + 1})
    return every.join(tested[fold != ONLY_TRAINS])


def _read_folds(path: Location, dataset: Dataset, seed: int) -> Folds:
    table = read_table(path, ReadOptions(), "fold")
    table = table if table.find("row") else table.with_empty_rows()
    reader = ColumnReader(table, ReadOptions())
    # R calls the one column of a saved vector "x".
    only = table.cells.columns[0] if table.cells.shape[1] == 1 else "fold"
    labels = reader.read(table.column(only, "--folds-file"), "factor")
    trains_only = [name for name in labels.cat.categories if key(name) in _TRAINS_ONLY]
    labels = labels.cat.remove_categories(trains_only)
    names = sorted(labels.cat.categories, key=_by_number_within)
    entries = pd.DataFrame({"fold": labels.cat.reorder_categories(names).cat.codes, "repeat": 1})
    for name in ("row", "seed"):
        if found := table.find(name):
            entries[name] = reader.read(found, "number")
    if found := table.find("repeat"):
        entries["repeat"] = reader.read(found, "factor").cat.codes

    repeats = [_in_row_order(part, dataset, table.name) for _, part in entries.groupby("repeat")]
    fold_of = np.array([part["fold"] for part in repeats], dtype=np.int64)
    is_whole = all(len(np.unique(part[part >= 0])) == len(names) for part in fold_of)
    if not (names and is_whole and np.ptp(fold_of, axis=1).all()):
        raise InputError(
            f"{table.name} must have at least two folds, or one and some rows that only train, "
            f"each with rows in every repeat. It names {quoted(names) or 'none'}."
        )
    if "seed" in entries:
        seeds = np.array([_seeds(part, table.name) for part in repeats])
    else:
        seeds = fold_seeds(seed, len(repeats), len(names))
    return Folds(fold_of, seeds, dataset.times is not None, f"from {table.name}")


def _by_number_within(label: str) -> str:
    """So that Fold2 comes before Fold10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label)


def _in_row_order(entries: pd.DataFrame, dataset: Dataset, name: str) -> pd.DataFrame:
    used, every = dataset.features.index, pd.RangeIndex(1, dataset.table_rows + 1)
    if "row" not in entries:
        if len(entries) not in (len(used), len(every)):
            raise InputError(f"{name} has {len(entries):,} rows, and the data has {len(every):,}.")
        entries = entries.assign(row=used if len(entries) == len(used) else every)
    rows = entries["row"]
    for wrong, fault in [
        (rows[~rows.isin(every)], "names rows that the data lacks"),
        (rows[rows.duplicated()], "names rows twice"),
        (used.difference(rows), "has no fold for rows"),
    ]:
        if len(wrong):
            raise InputError(
                f"{name} {fault}: {listed(f'{row:.12g}' for row in wrong)}. Expected each data row "
                f"once, counted from 1 to {len(every):,}."
            )
    return entries.set_index("row").loc[used]


def _seeds(entries: pd.DataFrame, name: str) -> Integers:
    pairs = entries.loc[entries["fold"] != ONLY_TRAINS, ["fold", "seed"]].drop_duplicates()
    seeds = pairs.sort_values("fold")["seed"]
    if not pairs["fold"].is_unique or not (seeds.between(0, 2**31 - 1) & (seeds % 1 == 0)).all():
        raise InputError(f"In {name}, each fold must have one seed, a whole number under 2³¹.")
    return np.array(seeds, dtype=np.int64)
