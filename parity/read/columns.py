"""Decide what each column of text is: numbers, dates, logicals or levels."""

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
from python_impl.collation import in_level_order

_TRUE, _FALSE = ("TRUE", "True", "true"), ("FALSE", "False", "false")
_LARGEST_INTEGER = 2**31 - 1  # in R
_FEW_CODES = 10


@dataclass
class Spellings:
    """How each column was written. Those of a training table hold for its new rows too."""

    forms: dict[str, str] = field(default_factory=dict)  # the decimal mark, or the date format
    examples: dict[str, str] = field(default_factory=dict)  # a number, with its % sign if any


@dataclass
class ColumnReader:
    table: Table
    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    spellings: Spellings = field(default_factory=Spellings)

    def read(self, name: str, kind: Kind | None = None) -> pd.Series:
        """The column as its source typed it or its text shows it, or else as the given kind."""
        cells = self.table.cells[name]
        if name in self.table.unreadable:
            raise InputError(
                f"In {self.table.name}, column {name!r} holds {self.table.unreadable[name]}, which "
                f"no model here takes. Convert it, or use --drop {name!r}."
            )
        if self.table.is_typed and kind in (None, kind_of(cells)):
            return self._checked(cells)
        if kind in ("factor", "text", "logical"):
            return as_levels(cells) if self.table.is_typed else _levels(cells)
        cells = cells.astype("str").fillna("")
        plain = None if self.options.decimal == "comma" else numerals.parse_plain(cells)
        if plain is None or kind == "date":
            return self._read_text(cells, kind)
        is_whole = (plain == np.floor(plain)).all() and abs(plain).max() <= _LARGEST_INTEGER
        is_integer = is_whole and not cells.str.contains(".", regex=False).any()
        return self._checked(pd.Series(plain, name=name, dtype=int if is_integer else float))

    def _read_text(self, cells: pd.Series, kind: Kind | None) -> pd.Series:
        codes, distinct = cells.factorize()
        texts = pd.Series(distinct, name=cells.name)
        if texts.isin([*_TRUE, *_FALSE, *numerals.GAPS]).all() and kind != "date":
            flags = cells.isin(_TRUE).astype("boolean").mask(cells.isin(numerals.GAPS))
            if flags.count():
                return flags.astype(float if kind else "boolean" if flags.hasnans else bool)
        given = ~texts.str.lower().isin(numerals.MISSING_WORDS).to_numpy()
        values = np.full(len(texts), np.nan)
        for candidate in [kind] if kind else ["number", "date"]:
            if given.any():
                read = self._numbers if candidate == "number" else self._dates
                values[given] = read(texts[given], cells)
            unread = given & np.isnan(values)
            if not kind and candidate == "number" and (why := self._why_codes(texts, values)):
                self.notes.append(f"{cells.name!r} is read as levels, since {why}.")
                break
            if kind or _is_meant(values, unread, codes):
                if unread.any():
                    raise self._stray(cells, unread[codes], candidate)
                if words := [text for text in texts[~given] if text not in ("", "NA")]:
                    self.notes.append(f"In {cells.name!r}, {quoted(words)} counts as missing.")
                column = pd.Series(values[codes], name=cells.name)
                return self._checked(column) if candidate == "number" else dates.from_days(column)
            if candidate == "number" and (~np.isnan(values))[codes].mean() > 0.5:
                self.notes.append(
                    f"{cells.name!r} mixes numbers with text ({quoted(texts[unread], 3)}), and is "
                    "read as text."
                )
        return _levels(cells)

    def _why_codes(self, texts: pd.Series, values: Floats) -> str | None:
        """Why texts that read as numbers are not meant as such."""
        is_digits = texts.str.fullmatch(r"\d+").to_numpy()
        twins = texts[is_digits][pd.Series(values[is_digits]).duplicated(keep=False).to_numpy()]
        if len(twins):
            return f"{quoted(twins, 3)} would be the same number"
        has_commas = self.spellings.forms.get(texts.name) == "comma" and len(texts) <= _FEW_CODES
        if (
            has_commas
            and self.table.separator != ";"
            and "comma" not in self._marks_but(texts.name)
        ):
            has_points = any(marks != {"comma"} for marks in self._marks.values())
            return "its few values have commas where others have points" if has_points else None
        return None

    def _numbers(self, texts: pd.Series, cells: pd.Series) -> Floats:
        if self.options.decimal:
            return numerals.parse(texts, self.options.decimal)
        point, comma = numerals.parse(texts, "point"), numerals.parse(texts, "comma")
        lead = np.isnan(comma).sum() - np.isnan(point).sum()
        in_doubt = (point != comma) & ~np.isnan(point + comma)
        forms = self.spellings.forms
        if lead:
            forms[cells.name] = "comma" if lead < 0 else "point"
        elif in_doubt.any():
            forms[cells.name] = self._settle_mark(texts, in_doubt, cells)
        return comma if forms.get(cells.name) == "comma" else point

    def _settle_mark(self, texts: pd.Series, in_doubt: Array, cells: pd.Series) -> str:
        """For a column such as 1.756, 578 and 3.880, which can be read either way."""
        shown, separator = self._marks_but(cells.name), self.table.separator
        padded = texts[in_doubt & texts.str.contains(r"0\D*$").to_numpy()]
        # Whoever pads 3.880 with a zero would also write 578.000.
        is_grouped = len(padded) > 0 and not in_doubt.all()
        text = (padded if is_grouped else texts[in_doubt]).iloc[0]
        is_plain = "." in text and not is_grouped and separator != ";"
        learnt = self.spellings.forms.get(cells.name)
        if learnt and shown <= {learnt} and (learnt, separator) != ("comma", ","):
            return learnt
        if shown == {"point"} or (is_plain and not learnt and (separator == "," or not shown)):
            return "point"
        if shown == {"comma"} and separator != "," and ("," in text or is_grouped):
            return "comma"
        raise InputError(
            f"{self._cell(cells, (cells == text).to_numpy())}, which may be a decimal number or "
            "over a thousand. Say which with --decimal point or --decimal comma."
        )

    @cached_property
    def _marks(self) -> dict[str, set[str]]:
        return numerals.marks_by_column(self.table.cells)

    def _marks_but(self, name: str) -> set[str]:
        """The decimal marks that other columns of numbers can only be read with."""
        return {min(own) for other, own in self._marks.items() if other != name and len(own) == 1}

    def _dates(self, texts: pd.Series, cells: pd.Series) -> Floats:
        readings = dates.readings(texts, self.options.date_format)
        if not readings:
            return np.full(len(texts), np.nan)
        if len(readings) == 1:
            self.spellings.forms[cells.name] = min(readings)
        form = self.spellings.forms.get(cells.name, "")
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

    def _checked(self, column: pd.Series) -> pd.Series:
        if kind_of(column) != "number":
            return column
        column = column.mask(column.isin(numerals.among(self.options.na)))
        cells, values = self.table.cells[column.name], column.to_numpy(float, na_value=np.nan)
        if np.isinf(values).any():
            raise InputError(
                f"{self._cell(cells, np.isinf(values))}, and no model can use an infinite value. "
                "Put a number in that row, or empty the cell."
            )
        if (telling := abs(values) > 0).any():
            text = str(cells.iloc[telling.argmax()])
            learnt = self.spellings.examples.setdefault(column.name, text)
            if ("%" in learnt) != ("%" in text):
                raise InputError(
                    f"{self._cell(cells, telling)}, where the training table has {learnt!r}. "
                    "Write both with the % sign, or both without."
                )
        return column

    def _cell(self, cells: pd.Series, rows: Array) -> str:
        text = shortened(str(cells.iloc[rows.argmax()]))
        return f"On {self.table.where(rows)}, column {cells.name!r} holds {text!r}"

    def _stray(self, cells: pd.Series, rows: Array, kind: str) -> InputError:
        first = int(rows.argmax())
        guess = {0: "a row of units", len(rows) - 1: "a totals row"}.get(first, "not data")
        return InputError(
            f"{self._cell(cells, rows)} among {kind}s. Correct the cell or, if it marks a missing "
            f"value, use --na {shortened(cells.iloc[first])!r}. If the {self.table.unit} is "
            f"{guess}, use --skip-line {self.table.lines[first]}; if the column holds levels, use "
            f"--categorical {cells.name!r}."
        )

    def refuse_case_twins(self, column: pd.Series) -> None:
        """In a text file, 'Yes' and 'yes' may be one label or two."""
        first_spelling: dict[str, str] = {}
        for level in [] if self.table.is_typed else column.cat.categories:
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
    if read.sum() <= _FEW_CODES:  # a few codes and a word that recurs, as in 0, 1, 2, 3+
        return bool(good > bad and bad <= max(2, 0.02 * good))
    return bool(bad <= 0.1 * good or unread.sum() <= 3)


def _levels(cells: pd.Series) -> pd.Series:
    """As written. Numbers go by value, and text in R's order."""
    given = cells.astype("category")
    written = [tidy(level) for level in given.cat.categories]
    levels = in_level_order({*written} - {*numerals.GAPS})
    numbers = pd.to_numeric(pd.Series(levels, dtype="str"), errors="coerce")
    if numbers.notna().all():
        written = [text.removesuffix(".0") for text in written]
        by_value = (levels[at].removesuffix(".0") for at in numbers.argsort(kind="stable"))
        levels = list(dict.fromkeys(by_value))
    index = pd.Index(levels, dtype="str")
    codes = index.get_indexer(written)[given.cat.codes]
    return pd.Series(pd.Categorical.from_codes(codes, index), name=cells.name)
