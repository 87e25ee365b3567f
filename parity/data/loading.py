"""From a table and the options to a Dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from parity.data import grouping, screening
from parity.data.dataset import Dataset
from parity.data.target import read_target, refuse_unusable_classes
from parity.errors import InputError
from parity.options import Options, PreparedOptions
from parity.read.columns import ColumnReader
from parity.read.dates import look_like_dates
from parity.read.kinds import as_plain, kind_of, plain_table
from parity.read.source import Source, read_table
from parity.read.table import Table
from parity.wording import counted, listed, quoted
from python_impl.arrays import Array, Floats, Integers

_LARGEST = 1e30  # scikit-learn's trees hold features in single precision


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
    id_column: str | None = None,
    every_column: bool = False,
    weights_column: str | None = None,
) -> Dataset:
    """Unless `every_column` is wanted, those that are no features are left out."""
    if options.group and options.time:
        raise InputError("--group and --time cut the rows in different ways; choose one.")
    table = read_table(source, options, options.target)
    reader = ColumnReader(table, options)
    target = _target(reader, options, task)
    known = target.notna().to_numpy()
    unusable = {"no target": ~known}
    weights = _weights(reader, weights_column, known) if weights_column else None
    if weights is not None:
        unusable["a weight of 0"] = known & (weights == 0)
    for reason, rows in unusable.items():
        if rows.any():
            lines = f"{table.unit} {listed(table.lines[rows], 5)}"
            reader.notes.append(f"Left out: {counted(rows.sum(), 'row')} with {reason} ({lines}).")
            known = known & ~rows
    if not known.all():
        reader = replace(reader, table=table.only(known))

    keep = {table.column(name, "--keep") for name in options.keep}
    roles = {"--group": options.group, "--time": options.time, "--weights": weights_column}
    named = {flag: table.column(name, flag) for flag, name in roles.items() if name}
    if id_column and (found := table.find(id_column)):  # only the new rows need to have it
        named["--id"] = found
    reserved = {name: f"is given as {flag}" for flag, name in named.items() if name not in keep}
    rows = np.flatnonzero(known) + 1
    dataset = _assemble(
        reader, options, target[known], rows, reserved, None if every_column else keep
    )
    if dataset.classes:
        refuse_unusable_classes(dataset.target, dataset.classes, dataset.y, only_two=False)
    dataset = replace(
        dataset, table_rows=len(known), weights=None if weights is None else weights[known]
    )
    if options.group:
        dataset = replace(dataset, groups=_groups(reader, options, named["--group"]))
    elif options.time:
        dataset = replace(dataset, times=_times(reader, named["--time"]))
    elif not every_column:
        dataset = _with_hidden_groups(dataset, reader, keep | _categorical(table, options))
    return replace(dataset, notes=[*dataset.notes, *_feature_notes(dataset)])


def _with_hidden_groups(dataset: Dataset, reader: ColumnReader, kept: set[str]) -> Dataset:
    features, notes = plain_table(dataset.features), list(dataset.notes)
    groups = grouping.copies(features, dataset.y, bool(dataset.classes))
    if groups is not None:
        copies = counted(len(groups) - groups.max() - 1, "row")
        notes.append(f"Copies of other rows: {copies}. The folds made here keep them together.")
    ids = [name for name, why in dataset.left_out.items() if why == screening.IS_IDENTIFIER]
    suspects = {name: as_plain(reader.read(name)) for name in ids}
    if groups is None:  # among copies, every fine column would seem to name subjects
        suspects |= {name: column for name, column in features.items() if name not in kept}
    y, is_classes = dataset.y, bool(dataset.classes)
    found = [
        name
        for name, column in suspects.items()
        if grouping.names_subjects(column, y, is_classes)
        or (
            name in ids
            and screening.is_named_like_an_id(name)
            and column.dropna().duplicated().any()
        )
    ]
    # Two identifiers may cross, and then the one that says most about the target counts.
    for name in sorted(found, key=lambda name: grouping.unlikeness(suspects[name], y, is_classes)):
        both = grouping.joined(groups, grouping.by_value(suspects[name]))
        if both is None:
            notes.append(
                f"Warning: {name!r} repeats too, but only --group can keep its rows together."
            )
        elif groups is None or both.max() < groups.max():
            groups = both
            notes.append(
                f"Rows with the same {name!r} seem to be one subject's, so the folds made here "
                f"keep them together. --keep {name!r} makes it an ordinary feature."
            )
    return replace(dataset, groups=groups, notes=notes)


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
    is_classes = target.dtype == "category"
    y = target.cat.codes.to_numpy(np.int64) if is_classes else target.to_numpy()
    columns, plain, left_out = {}, [as_plain(target)], dict(reserved)
    for name in table.cells:
        if name == target.name or name in dropped or name in reserved:
            continue
        column = reader.read(name, "factor" if name in categorical else None)
        values, reason = as_plain(column), None
        if screen_unless is not None:
            reason = screening.why_unusable(values)
            if name not in screen_unless | categorical:
                reason = reason or screening.why_not_a_feature(
                    values, kind_of(column), y, is_classes
                )
        if reason:
            left_out[name] = reason
            if table.is_typed and kind_of(column) == "text" and look_like_dates(column.dropna()):
                reader.notes.append(
                    f"{name!r} seems to hold dates as text. To use them, convert it first, as "
                    "with pd.to_datetime."
                )
            continue
        if kind_of(column) == "factor" and name not in categorical:
            reader.refuse_case_twins(column)
        columns[name] = column
        plain.append(values)
    for column in plain:
        _refuse_huge_numbers(table, column)
    screening.refuse_totals_row(table, plain)

    notes = [*table.notes, *reader.notes, *_left_out_notes(left_out)]
    if table.empty_lines:
        notes.append(
            f"Left out: {counted(len(table.empty_lines), 'row')} with nothing in any cell."
        )
    if not any(column.nunique(dropna=False) > 1 for column in columns.values()):
        raise InputError(
            " ".join(["No feature varies, so there is nothing to learn from.", *notes])
        )
    return Dataset(
        name=table.name,
        target=str(target.name),
        features=pd.DataFrame(columns).set_axis(rows),
        y=y,
        classes=list(target.cat.categories) if is_classes else [],
        lines=table.lines,
        unit=table.unit,
        table_rows=len(rows),
        notes=notes,
        left_out=left_out,
        table_columns=list(table.cells),
        spellings=reader.spellings,
        is_ordered=is_classes and target.cat.ordered,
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
        is_a_guess = reason in screening.IDENTIFIERS
        undo = " (--keep uses it)" if is_a_guess else ""
        notes.append(f"Left out of the features because it {reason}{undo}: {names}.")
    return notes


def _feature_notes(dataset: Dataset) -> list[str]:
    notes = []
    for name, column in dataset.features.items():
        if screening.gives_target_away(as_plain(column), dataset.y, bool(dataset.classes)):
            notes.append(
                f"Warning: {name!r} alone gives the target away. If it is not known before the "
                "outcome is, leave it out with --drop; if it names subjects, use --group."
            )
    return notes


def _complete(reader: ColumnReader, column: pd.Series, flag: str) -> None:
    if column.isna().any():
        where = reader.table.where(column.isna().to_numpy())
        raise InputError(f"On {where}, the {flag} column {column.name!r} is empty. Fill it in.")


def _weights(reader: ColumnReader, asked: str, needed: Array) -> Floats:
    name = reader.table.column(asked, "--weights")
    weights = reader.read(name, "number").to_numpy(float, na_value=np.nan)
    if (wrong := needed & ~((weights >= 0) & (weights < _LARGEST))).any():
        raise InputError(
            f"On {reader.table.where(wrong)}, the --weights column {name!r} holds "
            f"{str(reader.table.cells[name].iloc[wrong.argmax()])!r}; expected 0 or more, and "
            f"under {_LARGEST:g}."
        )
    if not weights[needed].any():
        raise InputError(f"The --weights column {name!r} is always 0.")
    return np.asarray(weights)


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
