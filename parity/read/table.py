"""A table as it was read: named columns of cells, and the line that each row came from."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.wording import suggestion
from python_impl.arrays import Array, Integers

SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}


def tidy(text: str) -> str:
    """One spelling for text that looks the same."""
    plain = text.replace("\xa0", " ").replace("\0", "").replace("\r\n", "\n")
    return unicodedata.normalize("NFC", plain).strip()


def key(text: str) -> str:
    return tidy(text).casefold()


def is_number(text: str) -> bool:
    return bool(np.isfinite(pd.to_numeric(text, errors="coerce")))


@dataclass(frozen=True)
class Table:
    name: str
    cells: pd.DataFrame  # text, unless `is_typed`
    lines: Integers
    unit: str = "line"  # what `lines` counts: a file's lines, or the rows of a sheet or a frame
    separator: str = ""
    empty_lines: list[int] = field(default_factory=list)  # rows in which every cell is empty
    notes: list[str] = field(default_factory=list)
    is_typed: bool = False
    unreadable: dict[str, str] = field(default_factory=dict)  # what such a column holds

    def __post_init__(self) -> None:
        if self.cells.empty:
            raise InputError(f"{self.name} has no data rows.")
        for name, count in Counter(self.cells.columns).items():
            if count > 1:
                other_line = " or, if the names are on another line, use --header-line"
                raise InputError(
                    f"{self.name} has {count} columns named {name!r}. Give each its own name"
                    f"{'' if self.is_typed else other_line}.{self._header_advice()}"
                )

    def find(self, name: str) -> str | None:
        """The column that `name` means, whatever its letter case."""
        if name in self.cells:
            return name
        alike = [column for column in self.cells if key(column) == key(name)]
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str, asked_by: str) -> str:
        found = self.find(name)
        if found is None:
            raise InputError(
                f"{self.name} has no column {name!r} ({asked_by}). {suggestion(name, self.cells)}"
                + self._header_advice()
            )
        return found

    def where(self, row: int | Array) -> str:
        """Where a row is, given its position or a mask whose first True it is."""
        position = row if isinstance(row, int) else row.argmax()
        return f"{self.unit} {self.lines[position]} of {self.name}"

    def only(self, rows: Array) -> Self:
        return replace(self, cells=self.cells[rows].reset_index(drop=True), lines=self.lines[rows])

    def with_empty_rows(self) -> Self:
        """For where a row's position is all that names it."""
        if not self.empty_lines:
            return self
        lines = np.union1d(self.lines, self.empty_lines)
        cells = self.cells.set_axis(self.lines).reindex(lines, fill_value="")
        return replace(self, cells=cells.reset_index(drop=True), lines=lines, empty_lines=[])

    def _header_advice(self) -> str:
        names = list(self.cells.items())[:20]
        if self.is_typed or not any(is_number(n) or (cells == n).any() for n, cells in names):
            return ""
        return " If the first row is data, use --no-header: the columns are then V1, V2 and so on."
