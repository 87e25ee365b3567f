"""Decide what each column of a table is: numbers, dates or levels."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.options import ReadOptions
from parity.read import dates, numerals
from parity.read.kinds import Kind, as_levels, kind_of
from parity.read.table import Table, tidy
from parity.wording import quoted, shortened
from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import in_level_order

_TRUE, _FALSE = ("TRUE", "True", "true"), ("FALSE", "False", "false")
_LARGEST_INTEGER = 2**31 - 1  # in R


@dataclass
class ColumnReader:
    table: Table
    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    # The decimal mark or date format of each column read. Given those of a training table, they
    # settle what a few new rows would leave in doubt.
    spellings: dict[str, str] = field(default_factory=dict)

    def read(self, name: str, kind: Kind | None = None) -> pd.Series:
        """The column as its source typed it or its text shows it, or else as the given kind."""
        cells = self.table.cells[name]
        if self.table.is_typed and kind in (None, kind_of(cells)):
            return self._finite(cells)
        if kind in ("factor", "text", "logical"):
            return as_levels(cells) if self.table.is_typed else self._levels(cells)
        cells = cells.astype("str").fillna("")
        plain = None if self.options.decimal == "comma" else numerals.parse_plain(cells)
        if plain is None or kind == "date":
            return self._read_text(cells, kind)
        is_whole = (plain == np.floor(plain)).all() and abs(plain).max() <= _LARGEST_INTEGER
        is_integer = is_whole and not cells.str.contains(".", regex=False).any()
        return self._finite(pd.Series(plain, name=name, dtype=int if is_integer else float))

    def _read_text(self, cells: pd.Series, kind: Kind | None) -> pd.Series:
        codes, distinct = cells.factorize()
        texts = pd.Series(distinct, name=cells.name)
        given = ~texts.str.lower().isin(numerals.MISSING_WORDS).to_numpy()
        values = np.full(len(texts), np.nan)
        for candidate in [kind] if kind else ["number", "date"]:
            if given.any():
                read = self._numbers if candidate == "number" else self._dates
                values[given] = read(texts[given], cells)
            unread = given & np.isnan(values)
            if kind or _is_meant(values, unread, codes):
                if unread.any():
                    raise self._stray(cells, unread[codes], candidate)
                if words := [text for text in texts[~given] if text not in ("", "NA")]:
                    self.notes.append(f"In {cells.name!r}, {quoted(words)} counts as missing.")
                column = self._finite(pd.Series(values[codes], name=cells.name))
                return column if candidate == "number" else dates.from_days(column)
            if candidate == "number" and (~np.isnan(values))[codes].mean() > 0.5:
                self.notes.append(
                    f"{cells.name!r} mixes numbers with text ({quoted(texts[unread], 3)}), and is "
                    "read as text."
                )
        if given.any() and texts.isin([*_TRUE, *_FALSE, "", "NA"]).all():
            flags = cells.isin(_TRUE)
            return flags if given.all() else flags.astype("boolean").where(given[codes])
        return self._levels(cells)

    def _numbers(self, texts: pd.Series, cells: pd.Series) -> Floats:
        if self.options.decimal:
            return numerals.parse(texts, self.options.decimal)
        point, comma = numerals.parse(texts, "point"), numerals.parse(texts, "comma")
        lead = np.isnan(comma).sum() - np.isnan(point).sum()
        in_doubt = (point != comma) & ~np.isnan(point + comma)
        if lead:
            self.spellings[cells.name] = "comma" if lead < 0 else "point"
        elif in_doubt.any():
            self.spellings[cells.name] = self._settle_mark(texts.iloc[in_doubt.argmax()], cells)
        return comma if self.spellings.get(cells.name) == "comma" else point

    def _settle_mark(self, text: str, cells: pd.Series) -> str:
        shown = self._styles_shown or {self.spellings.get(cells.name, "")} - {""}
        if len(shown) == 1:
            return min(shown)
        if not shown and "." in text and self.table.separator != ";":
            return "point"
        raise InputError(
            f"{self._cell(cells, (cells == text).to_numpy())}, which may be a decimal number or "
            "over a thousand. Say which with --decimal point or --decimal comma."
        )

    def _dates(self, texts: pd.Series, cells: pd.Series) -> Floats:
        readings = dates.readings(texts, self.options.date_format)
        if not readings:
            return np.full(len(texts), np.nan)
        if len(readings) == 1:
            self.spellings[cells.name] = min(readings)
        form = self.spellings.get(cells.name, "")
        if form not in readings:
            first, second, *_ = readings.values()
            text = texts.iloc[np.argmax(np.nan_to_num(first) != np.nan_to_num(second))]
            raise InputError(
                f"{self._cell(cells, (cells == text).to_numpy())}, which can be read as more than "
                f"one date. Say which with --date-format and one of {quoted(readings)}."
            )
        if dates.century_in_doubt(form, readings[form]):
            text = texts.iloc[np.nanargmax(readings[form])]
            raise InputError(
                f"{self._cell(cells, (cells == text).to_numpy())}, whose century is in doubt. "
                "Write the years with four digits."
            )
        return readings[form]

    @cached_property
    def _styles_shown(self) -> set[str]:
        return numerals.styles_shown(self.table)

    def _levels(self, cells: pd.Series) -> pd.Series:
        """Numbers go by value and text by the alphabet."""
        given = cells.astype("category")
        spellings = [_spelling(level) for level in given.cat.categories]
        levels = [text for text in dict.fromkeys(spellings) if text not in ("", "NA")]
        numbers = pd.to_numeric(pd.Series(levels, dtype="str"), errors="coerce")
        by_value = numbers.notna().all()
        levels = [levels[i] for i in numbers.argsort()] if by_value else in_level_order(levels)
        code_of = {level: code for code, level in enumerate(levels)}
        codes = np.array([*(code_of.get(text, -1) for text in spellings), -1])[given.cat.codes]
        values = pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str"))
        return pd.Series(values, name=cells.name)

    def _finite(self, column: pd.Series) -> pd.Series:
        if (
            column.dtype.kind == "f"
            and (infinite := np.isinf(column.astype(float).to_numpy())).any()
        ):
            raise InputError(
                f"{self._cell(self.table.cells[column.name], infinite)}, and no model can use an "
                "infinite value. Put a number in that row, or empty the cell."
            )
        return column

    def _cell(self, cells: pd.Series, rows: Array) -> str:
        text = shortened(str(cells.iloc[rows.argmax()]))
        return f"On {self.table.where(rows)}, column {cells.name!r} holds {text!r}"

    def _stray(self, cells: pd.Series, rows: Array, kind: str) -> InputError:
        first = int(rows.argmax())
        guess = {0: "a row of units", len(rows) - 1: "a totals row"}.get(first, "not data")
        return InputError(
            f"{self._cell(cells, rows)} among {kind}s. Correct or empty the cell. If the "
            f"{self.table.unit} is {guess}, use --skip-line {self.table.lines[first]}; if the "
            f"column holds levels, use --categorical {cells.name!r}."
        )

    def refuse_case_twins(self, column: pd.Series) -> None:
        """'Yes' and 'yes' may be one label or two, and either guess could be wrong."""
        first_spelling: dict[str, str] = {}
        for level in column.cat.categories:
            twin = first_spelling.setdefault(level.casefold(), level)
            if twin != level:
                rare, usual = sorted([twin, level], key=lambda text: (column == text).sum())
                raise InputError(
                    f"{self._cell(column, (column == rare).to_numpy())}, which differs from "
                    f"{usual!r} only in letter case. Spell them alike or, if they do differ, use "
                    f"--categorical {column.name!r}."
                )


def _is_meant(values: Floats, unread: Array, codes: Integers) -> bool:
    """Whether the column is meant to hold such values, so that any other text is a slip."""
    read = ~np.isnan(values)
    good, bad = read[codes].sum(), unread[codes].sum()
    if not unread.any():
        return bool(good)
    if read.sum() <= 10:  # a few codes and a word that recurs, as in 0, 1, 2, 3+, are levels
        return bool(good > bad and bad <= max(2, 0.02 * good))
    return bool(bad <= 0.1 * good or unread.sum() <= 3)


def _spelling(level: object) -> str:
    text = tidy(str(level))
    is_whole = text.endswith(".0") and text[:-2].lstrip("-").isdigit()
    return text[:-2] if is_whole else text
