"""A table as it was read: named columns of cells, and the line that each row came from."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from parity.errors import InputError
from parity.wording import suggestion
from python_impl.arrays import Array, Integers

MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
MAX_BYTES = 4 * 2**30


def check_size(name: str, rows: int = 0, columns: int = 1, size: int = 0) -> None:
    for count, limit, what in [
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
        (size, MAX_BYTES, "bytes"),
    ]:
        if count > limit:
            raise InputError(
                f"{name} has at least {count:,} {what}, and the limit is {limit:,}. "
                "Use a sample of the rows, or fewer columns."
            )


def tidy(text: str) -> str:
    """One spelling for text that looks the same."""
    plain = text.replace("\xa0", " ").replace("\0", "").replace("\r\n", "\n")
    return unicodedata.normalize("NFC", plain).strip()


def key(text: str) -> str:
    return tidy(text).casefold()


@dataclass(frozen=True)
class Table:
    name: str
    cells: pd.DataFrame  # text, unless the format has types
    lines: Integers
    unit: str = "line"  # what `lines` counts: a file's lines, or the rows of a sheet or a frame
    separator: str = ""
    empty_lines: list[int] = field(default_factory=list)  # rows of bare separators, passed over
    notes: list[str] = field(default_factory=list)
    is_typed: bool = False

    def __post_init__(self) -> None:
        if self.cells.empty:
            raise InputError(f"{self.name} has no data rows.")
        for name, count in Counter(self.cells.columns).items():
            if count > 1:
                raise InputError(
                    f"{self.name} has {count} columns named {name!r}. Give each its own name or, "
                    "if the names are on another line, use --header-line."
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
            )
        return found

    def where(self, row: int | Array) -> str:
        """Where a row is, given its position or a mask whose first True it is."""
        position = row if isinstance(row, int) else row.argmax()
        return f"{self.unit} {self.lines[position]} of {self.name}"

    def only(self, rows: Array) -> Self:
        return replace(self, cells=self.cells[rows].reset_index(drop=True), lines=self.lines[rows])
