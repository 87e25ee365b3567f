"""A Dataset fixes, once for all engines, the column kinds, level order and positive class."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from parity.data import screening
from parity.data.target import read_target, refuse_unusable_classes
from parity.errors import InputError
from parity.options import Options, PreparedOptions
from parity.read.columns import ColumnReader
from parity.read.kinds import as_plain, kind_of, plain_table
from parity.read.source import Source, read_table
from parity.read.table import Table
from parity.wording import counted, listed, quoted
from python_impl.arrays import Array, Integers

_LARGEST = 1e30  # scikit-learn's trees hold features in single precision


@dataclass(frozen=True)
class Dataset:
    name: str
    target: str
    features: pd.DataFrame  # as they were read, indexed by the table's row numbers from 1
    y: Array  # numbers, or places in `classes`
    classes: list[str]  # empty for numbers; of two, the second is positive
    lines: Integers
    unit: str
    table_rows: int  # with those that have no target
    notes: list[str]
    left_out: dict[str, str]  # why, by column
    spellings: dict[str, str]
    groups: Array | None = None
    times: Array | None = None

    def take(self, rows: Integers) -> Self:
        return replace(
            self,
            features=self.features.iloc[rows],
            y=self.y[rows],
            lines=self.lines[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )

    def plain(self) -> Self:
        """With only doubles and categoricals, as the bundled models take them."""
        dates = [name for name, column in self.features.items() if kind_of(column) == "date"]
        notes = [f"Dates are used as numbers of days: {quoted(dates)}."] if dates else []
        return replace(self, features=plain_table(self.features), notes=[*self.notes, *notes])

    def labelled(self) -> pd.DataFrame:
        """The features with the target as a last column, as R takes them."""
        levels = ["FALSE", "TRUE"] if self.classes == ["False", "True"] else self.classes
        y = pd.Categorical.from_codes(self.y, levels) if levels else self.y
        return pd.concat(
            [self.features, pd.Series(y, self.features.index, name=self.target)], axis=1
        )

    def gap_notes(self, fate: str) -> list[str]:
        missing = self.features.isna().sum()
        where = listed((f"{name!r}: {count:,}" for name, count in missing.items() if count), 20)
        return [f"{counted(missing.sum(), 'missing cell')} ({where}): {fate}."] if where else []

    def fingerprint(self) -> str:
        """Of the values, so it is the same for every format that they are saved in."""
        digest = hashlib.sha256(repr([*self.features, *self.classes]).encode())
        digest.update(
            pd.util.hash_pandas_object(plain_table(self.features), index=False).to_numpy()
        )
        digest.update(self.y.astype(float).tobytes())
        return digest.hexdigest()[:16]


def load_as_it_is(source: Source, options: Options) -> Dataset:
    """Two classes and every column, as the original script takes them. `y` is -1 if missing."""
    table = read_table(source, options, options.target)
    reader = ColumnReader(table, options)
    target = _target(reader, options, "classification")
    dataset = _assemble(
        reader, options, target, np.arange(1, len(target) + 1), {}, set(table.cells)
    )
    refuse_unusable_classes(dataset.target, dataset.classes, dataset.y, only_two=True)
    return dataset.plain()


def load_dataset(
    source: Source,
    options: PreparedOptions,
    task: str | None,
    only_two: bool = False,
    id_column: str | None = None,
    every_column: bool = False,
) -> Dataset:
    """Unless `every_column` is wanted, those that are no features are left out."""
    if options.group and options.time:
        raise InputError("--group and --time cut the rows in different ways; choose one.")
    table = read_table(source, options, options.target)
    reader = ColumnReader(table, options)
    target = _target(reader, options, task)
    known = target.notna().to_numpy()
    if not known.all():
        lines = f"{table.unit} {listed(table.lines[~known], 5)}"
        reader.notes.append(f"Left out: {counted((~known).sum(), 'row')} with no target ({lines}).")
        reader = ColumnReader(table.only(known), options, reader.notes)

    keep = {table.column(name, "--keep") for name in options.keep}
    roles = {"--group": options.group, "--time": options.time}
    named = {flag: table.column(name, flag) for flag, name in roles.items() if name}
    if id_column and (found := table.find(id_column)):  # only the new rows need to have it
        named["--id"] = found
    reserved = {name: f"is given as {flag}" for flag, name in named.items() if name not in keep}
    rows = np.flatnonzero(known) + 1
    dataset = _assemble(
        reader, options, target[known], rows, reserved, None if every_column else keep
    )
    if dataset.classes:
        refuse_unusable_classes(dataset.target, dataset.classes, dataset.y, only_two)
    notes = [*dataset.notes, *_feature_notes(dataset)]
    groups = _groups(reader, options, named["--group"]) if options.group else None
    times = _times(reader, named["--time"]) if options.time else None
    if groups is None and times is None:
        groups = screening.copied_rows(dataset.features, dataset.y)
        if groups is not None:
            copies = counted(len(groups) - groups.max() - 1, "row")
            notes.append(f"Copies of other rows: {copies}. The folds made here keep them together.")
    return replace(dataset, table_rows=len(known), notes=notes, groups=groups, times=times)


def _categorical(table: Table, options: Options) -> set[str]:
    return {table.column(name, "--categorical") for name in options.categorical}


def _target(reader: ColumnReader, options: Options, task: str | None) -> pd.Series:
    name = reader.table.column(options.target, "--target")
    return read_target(
        reader, name, task, name in _categorical(reader.table, options), options.positive
    )


def _assemble(
    reader: ColumnReader,
    options: Options,
    target: pd.Series,
    rows: Integers,
    reserved: dict[str, str],
    screen_unless: set[str] | None,
) -> Dataset:
    table = reader.table
    dropped = {table.column(name, "--drop") for name in options.drop}
    categorical = _categorical(table, options)
    columns, plain, left_out = {}, [as_plain(target)], dict(reserved)
    for name in table.cells:
        if name == target.name or name in dropped or name in reserved:
            continue
        column = reader.read(name, "factor" if name in categorical else None)
        values, reason = as_plain(column), None
        if screen_unless is not None:
            reason = screening.why_unusable(values)
            if name not in screen_unless | categorical:
                reason = reason or screening.why_not_a_feature(values, kind_of(column), rows)
        if reason:
            left_out[name] = reason
            continue
        if kind_of(column) == "factor" and name not in categorical and not table.is_typed:
            reader.refuse_case_twins(column)
        columns[name] = column
        plain.append(values)
    for column in plain:
        _refuse_huge_numbers(table, column)
    screening.refuse_totals_row(table, plain)

    notes = [*table.notes, *reader.notes, *_left_out_notes(left_out)]
    if not any(column.nunique(dropna=False) > 1 for column in columns.values()):
        raise InputError(
            " ".join(["No feature varies, so there is nothing to learn from.", *notes])
        )
    is_classes = target.dtype == "category"
    return Dataset(
        name=table.name,
        target=str(target.name),
        features=pd.DataFrame(columns).set_axis(rows),
        y=target.cat.codes.to_numpy(np.int64) if is_classes else target.to_numpy(),
        classes=list(target.cat.categories) if is_classes else [],
        lines=table.lines,
        unit=table.unit,
        table_rows=len(rows),
        notes=notes,
        left_out=left_out,
        spellings=reader.spellings,
    )


def _refuse_huge_numbers(table: Table, column: pd.Series) -> None:
    if column.dtype.kind == "f" and (huge := np.abs(column.to_numpy()) > _LARGEST).any():
        raise InputError(
            f"On {table.where(huge)}, column {column.name!r} holds {column.iloc[huge.argmax()]:g}, "
            f"and the limit is ±{_LARGEST:g}. Rescale the column, or empty the cell."
        )


def _left_out_notes(left_out: dict[str, str]) -> list[str]:
    notes = []
    for reason in dict.fromkeys(left_out.values()):
        names = quoted((name for name in left_out if left_out[name] == reason), 20)
        is_a_guess = reason in (screening.IS_COUNTER, screening.IS_IDENTIFIER)
        undo = " (--keep uses it)" if is_a_guess else ""
        notes.append(f"Left out of the features because it {reason}{undo}: {names}.")
    return notes


def _feature_notes(dataset: Dataset) -> list[str]:
    notes = []
    for name, column in dataset.features.items():
        if screening.gives_target_away(as_plain(column), dataset.y, bool(dataset.classes)):
            notes.append(
                f"Warning: {name!r} alone gives the target away. If it is not known before the "
                "outcome is, leave it out with --drop."
            )
    return notes


def _complete(reader: ColumnReader, column: pd.Series, flag: str) -> None:
    if column.isna().any():
        where = reader.table.where(column.isna().to_numpy())
        raise InputError(f"On {where}, the {flag} column {column.name!r} is empty. Fill it in.")


def _groups(reader: ColumnReader, options: Options, name: str) -> Array:
    column = reader.read(name, "factor")
    _complete(reader, column, "--group")
    if name not in _categorical(reader.table, options):
        reader.refuse_case_twins(column)
    return np.asarray(column.cat.codes)


def _times(reader: ColumnReader, name: str) -> Array:
    column = reader.read(name)
    if kind_of(column) == "text":
        column = reader.read(name, "date")
    column = as_plain(column)
    kind = kind_of(column)
    _complete(reader, column, "--time")
    if kind == "factor" and not column.cat.ordered:
        raise InputError(
            f"The --time column {name!r} holds text such as {column.iloc[0]!r}; expected numbers "
            "or dates. For dates in an unusual form, use --date-format."
        )
    return np.asarray(column.cat.codes if kind == "factor" else column, dtype=float)
