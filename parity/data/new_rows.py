"""Rows to predict, read the way that the training table was."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from parity.data import screening
from parity.data.dataset import Dataset
from parity.errors import InputError
from parity.options import PredictOptions, flag
from parity.read.columns import ColumnReader
from parity.read.kinds import as_levels, as_plain, kind_of
from parity.read.source import Source, read_table
from parity.read.table import Table
from parity.wording import counted

_OWN_OPTIONS = ("sheet", "header_line", "skip_line")  # which say where in a file the table is


def read_new_rows(
    source: Source, train: Dataset, options: PredictOptions
) -> tuple[Dataset, pd.DataFrame, pd.Series]:
    """The training set, declaring any new levels too; the new features; and the new rows' ids."""
    own = {name: getattr(options, f"new_{name}") for name in _OWN_OPTIONS}
    options = replace(options, **own)
    try:
        table = read_table(source, options, train.features.columns[0])
        reader = ColumnReader(table, options, list(table.notes), dict(train.spellings))
        old, features = _read_like(train, reader)
        screening.refuse_totals_row(table, [as_plain(column) for _, column in features.items()])
    except InputError as error:
        flags = "|".join(flag(name)[2:] for name in _OWN_OPTIONS)
        raise InputError(re.sub(f"--({flags})", r"--new-\1", str(error))) from None

    ids = _id_column(table, train, options.id)
    if ids is None:
        # Position is then all that names a row, so one with every cell empty must keep its place.
        between = [line for line in table.empty_lines if line < table.lines[-1]]
        features = features.set_axis(table.lines).reindex(np.union1d(table.lines, between))
        ids = pd.Series(np.arange(len(features)) + 1, name="id" if train.target == "row" else "row")
    if passed_over := len(table.lines) + len(table.empty_lines) - len(features):
        reader.notes.append(f"Passed over: {counted(passed_over, 'row')} with nothing in any cell.")
    if gaps := int(features.isna().sum().sum()):
        reader.notes.append(f"Filled from the training table: {counted(gaps, 'missing cell')}.")
    notes = [*train.notes, *(f"{table.name}: {note}" for note in reader.notes)]
    return replace(train, features=old, notes=notes), features, ids


def _read_like(train: Dataset, reader: ColumnReader) -> tuple[pd.DataFrame, pd.DataFrame]:
    old, new = train.features.copy(deep=False), {}
    for name, trained in train.features.items():
        kind = kind_of(trained)
        column = reader.read(reader.table.column(name, "a feature of the training table"), kind)
        if kind in ("factor", "text", "logical"):
            names = as_levels(trained.drop_duplicates()).dropna()
            values = dict(zip(names, trained[names.index], strict=True))
            column = _spelt_as(pd.Index(values), as_levels(column), reader.table)
            column = column.astype(object).map(lambda text, known=values: known.get(text, text))
        if kind == "factor":
            unseen = pd.Index(column.dropna()).difference(trained.cat.categories, sort=False)
            old[name] = trained.cat.add_categories(unseen)
            column = column.astype(old[name].dtype)
        new[name] = column.infer_objects()
    return old, pd.DataFrame(new)


def _spelt_as(known: pd.Index, column: pd.Series, table: Table) -> pd.Series:
    """Programs differ on TRUE and True. Any other difference in case may or may not be meant."""
    by_case = {level.casefold(): level for level in known}
    texts = column.astype("str")
    for level in column.cat.categories.difference(known):
        twin = by_case.get(level.casefold())
        if twin and twin.casefold() not in ("true", "false"):
            raise InputError(
                f"On {table.where((column == level).to_numpy())}, column {column.name!r} holds "
                f"{level!r}, which the training table spells {twin!r}. Spell them alike."
            )
        if twin:
            texts = texts.replace(level, twin)
    return texts


def _id_column(table: Table, train: Dataset, asked: str | None) -> pd.Series | None:
    """As written. By default, a column that was left out as an identifier."""
    if asked:
        return table.cells[table.column(asked, "--id")]
    for name, reason in train.left_out.items():
        found = table.find(name)
        is_id = reason in (screening.IS_COUNTER, screening.IS_IDENTIFIER)
        if is_id and found and table.cells[found].is_unique:
            return table.cells[found]
    return None
