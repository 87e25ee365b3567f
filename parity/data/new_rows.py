"""Rows to predict, read the way that the training table was."""

from dataclasses import replace

import numpy as np
import pandas as pd

from parity.data import screening
from parity.data.columns import ColumnReader
from parity.data.dataset import Dataset
from parity.data.read import Source, read_table
from parity.data.table import Table
from parity.errors import InputError, counted
from parity.options import PredictOptions


def read_new_rows(
    source: Source, train: Dataset, options: PredictOptions
) -> tuple[Dataset, pd.DataFrame, pd.Series]:
    """The training set, declaring any new levels too; the new features; and the new rows' ids."""
    # Lines are the training file's, and the header is known by a feature: it has no target.
    options = replace(options, target=train.features.columns[0], header_line=None, skip_line=())
    table = read_table(source, options)
    reader = ColumnReader(table, options, list(table.notes), dict(train.spellings))
    old, new = train.features.copy(deep=False), {}
    for name, kind in train.kinds.items():
        column = reader.read(table.column(name, "a feature of the training table"), kind)[1]
        if kind == "factor":
            _refuse_other_case(table, column, old[name].cat.categories)
            old[name] = old[name].cat.add_categories(
                column.cat.categories.difference(old[name].cat.categories)
            )
            column = column.cat.set_categories(
                old[name].cat.categories, ordered=old[name].cat.ordered
            )
        new[name] = column
    screening.refuse_totals_row(table, list(new.values()))
    features = pd.DataFrame(new)
    if gaps := int(features.isna().sum().sum()):
        reader.notes.append(f"Filled from the training table: {counted(gaps, 'missing cell')}.")
    if table.empty_rows:
        reader.notes.append(
            f"Not predicted: {counted(table.empty_rows, 'row')} with nothing in any cell."
        )
    notes = [*train.notes, *(f"{table.name}: {note}" for note in reader.notes)]
    return replace(train, features=old, notes=notes), features, _ids(table, train, options.id)


def _refuse_other_case(table: Table, column: pd.Series, known: pd.Index) -> None:
    by_case = {level.casefold(): level for level in known}
    for level in column.cat.categories.difference(known):
        if level.casefold() in by_case:
            raise InputError(
                f"On {table.where((column == level).to_numpy())}, column {column.name!r} holds "
                f"{level!r}, which the training table spells {by_case[level.casefold()]!r}. "
                "Spell them alike."
            )


def _ids(table: Table, train: Dataset, asked: str | None) -> pd.Series:
    """As written. By default a column that was left out as an identifier, or else row numbers."""
    if asked:
        return table.cells[table.column(asked, "--id")]
    for name, reason in train.left_out.items():
        found = table.find(name)
        is_id = reason in (screening.IS_COUNTER, screening.IS_IDENTIFIER)
        if is_id and found and table.cells[found].is_unique:
            return table.cells[found]
    return pd.Series(
        np.arange(1, len(table.cells) + 1), name="row" if train.target != "row" else "id"
    )
