"""Rows to predict, read the way that the training table was."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from parity.data import screening
from parity.data.dataset import Dataset
from parity.errors import InputError
from parity.options import NEW_FILE_OPTIONS, PredictOptions, ReadOptions, flag
from parity.read.columns import ColumnReader, Spellings
from parity.read.kinds import Kind, as_levels, kind_of
from parity.read.numerals import GAPS
from parity.read.source import Source, read_table
from parity.read.table import Table, is_number, key, tidy
from parity.wording import counted, quoted
from python_impl.arrays import Array
from python_impl.encoding import without_midnight

_TRUTHS = {"true": 1.0, "t": 1.0, "false": 0.0, "f": 0.0}


@dataclass(frozen=True)
class RowReader:
    """What reading needs of the training table. A fitted model is pickled with it."""

    examples: dict[str, pd.Series]  # by feature: one of each level, and no numbers
    other_columns: list[str]  # all but the target
    spellings: Spellings
    options: ReadOptions

    @classmethod
    def learn(cls, train: Dataset, options: ReadOptions) -> Self:
        examples = {
            str(name): column.iloc[:0].copy()
            if kind_of(column) in ("number", "date")
            else column.dropna().drop_duplicates()
            for name, column in train.features.items()
        }
        others = [name for name in train.table_columns if name != train.target]
        return cls(examples, others, train.spellings, options.style())

    def open(self, source: Source) -> ColumnReader:
        table = read_table(source, self.options, next(iter(self.examples))).with_empty_rows()
        if (
            self.options.no_header
            and not table.is_typed
            and table.cells.shape[1] == len(self.other_columns)
        ):
            table = replace(table, cells=table.cells.set_axis(self.other_columns, axis=1))
        return ColumnReader(table, self.options, list(table.notes), deepcopy(self.spellings))

    def features(self, reader: ColumnReader) -> pd.DataFrame:
        return pd.DataFrame({name: read_like(own, reader) for name, own in self.examples.items()})


def read_new_rows(
    source: Source, train: Dataset, options: PredictOptions
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """A whole table's features, ids and notes."""
    rows = RowReader.learn(train, options)
    with as_new_flags():
        reader = replace(rows, options=options.for_new_rows()).open(source)
        features = rows.features(reader)
    for name, known in rows.examples.items():
        is_unseen = (features[name].notna() & ~features[name].isin(known)).to_numpy()
        if len(known) and is_unseen.sum() > max(1, len(features) / 2):
            raise _spelt_otherwise(features[name], is_unseen, known, reader.table)
    if gaps := int(features.isna().sum().sum()):
        reader.notes.append(f"{counted(gaps, 'missing cell')}, treated as in the training table.")
    notes = [f"{reader.table.name}: {note}" for note in reader.notes]
    likely = [name for name, reason in train.left_out.items() if reason in screening.IDENTIFIERS]
    return features, row_ids(reader.table, options.id, likely, train.target), notes


@contextmanager
def as_new_flags() -> Iterator[None]:
    """Advice on reading must name the options that are for the new rows."""
    try:
        yield
    except InputError as error:
        flags = "|".join(flag(name)[2:] for name in NEW_FILE_OPTIONS)
        raise InputError(re.sub(f"--({flags})", r"--new-\1", str(error))) from None


def _spelt_otherwise(given: pd.Series, is_unseen: Array, known: Any, table: Table) -> InputError:
    return InputError(
        f"In {table.name}, column {given.name!r} holds {quoted(given[is_unseen].unique(), 3)} "
        f"in {counted(is_unseen.sum(), 'row')} of {len(given):,}, and the training table has "
        f"only {quoted(map(str, known), 5)}. Spell them alike, or leave the column out with --drop."
    )


def read_like(trained: pd.Series, reader: ColumnReader) -> pd.Series:
    kind, table = kind_of(trained), reader.table
    name = table.column(trained.name, "a feature of the training table")
    if kind in ("number", "date"):
        return _read_in_one_style(reader, name, kind) if table.is_typed else reader.read(name, kind)
    column = reader.read(name, kind)
    known = dict(zip(as_levels(trained).tolist(), trained.tolist(), strict=True))
    given = as_levels(column)
    if "NA" in known and not table.is_typed:  # a frame's level, and a file's gap
        given = as_levels(given.astype("str").mask(table.cells[column.name] == "NA", "NA"))
    if gaps := ({*GAPS} - {*known}).intersection(given.cat.categories.tolist()):
        given = given.cat.remove_categories(list(gaps))
    meant, texts = _matched(list(known), given, table), given.cat.categories.tolist()
    if kind == "logical" and {*texts} - {*meant}:
        raise _spelt_otherwise(
            given, (given.notna() & ~given.isin([*meant])).to_numpy(), known, table
        )
    values = [known[meant[text]] if text in meant else text for text in texts]
    spelt = pd.Series(values + [np.nan] * given.hasnans, dtype=object)
    return _typed_like(trained, spelt).take(given.array.codes).reset_index(drop=True)


def _typed_like(trained: pd.Series, spelt: pd.Series) -> pd.Series:
    kind = kind_of(trained)
    if kind != "factor":
        return spelt.astype("boolean" if kind == "logical" and spelt.hasnans else trained.dtype)
    unseen = pd.Index(spelt.dropna()).difference(trained.cat.categories, sort=False)
    return spelt.astype(trained.cat.add_categories(unseen).dtype if len(unseen) else trained.dtype)


def _read_in_one_style(reader: ColumnReader, name: str, kind: Kind) -> pd.Series:
    """A frame has no style of its own, so one row's text must not say how another's is read."""
    options, forms = reader.options, reader.spellings.forms
    if kind == "number":
        decimal = options.decimal or forms.get(name, "point")
        return replace(reader, options=replace(options, decimal=decimal)).read(name, kind)
    form = options.date_format or forms.get(name, "ISO8601")
    if kind_of(reader.table.cells[name]) == "text":  # and not 20240131, which ISO allows
        reader = replace(reader, options=replace(options, date_format=form))
    column = reader.read(name, kind)
    if kind_of(reader.table.cells[name]) != "date" and forms.get(name, form) != form:
        raise InputError(f"The dates in {name!r} are not written as {form}. Use pd.to_datetime.")
    return column


def _matched(known: list[str], given: pd.Series, table: Table) -> dict[str, str]:
    """The training level for each given one. Programs write 02134 as 2134, and TRUE as 1."""

    def spelling(text: str) -> str:
        return without_midnight(tidy(text))

    def value(text: str) -> str | float:
        return float(text) if is_number(text) else _TRUTHS.get(key(text), key(spelling(text)))

    others = sorted({*given.cat.categories.tolist()} - {*known})
    alike: dict[str | float, list[str]] = {}
    for level in known if others else []:
        alike.setdefault(value(level), []).append(level)
    meant = {level: level for level in known}
    for text in others:
        twins = alike.get(value(text), [])
        if len(twins) == 1 and (
            isinstance(value(text), float) or spelling(text) == spelling(twins[0])
        ):
            meant[text] = twins[0]
        elif twins:
            raise InputError(
                f"On {table.where((given == text).to_numpy())}, column {given.name!r} holds "
                f"{text!r}, which the training table spells {quoted(twins)}. Spell them alike."
            )
    return meant


def row_ids(table: Table, asked: str | None, likely: list[str], target: str) -> pd.Series:
    """As written. By default, the first `likely` column that is unique, or else row numbers."""
    if asked:
        return table.cells[table.column(asked, "--id")]
    for found in filter(None, map(table.find, likely)):
        if table.cells[found].is_unique:
            return table.cells[found]
    return pd.Series(np.arange(len(table.cells)) + 1, name="id" if target == "row" else "row")
