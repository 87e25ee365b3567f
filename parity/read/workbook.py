"""Spreadsheets. Cells become text, so that they are read by the same rules as a CSV file's."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from parity.errors import InputError
from parity.options import ReadOptions
from parity.read.grid import HEAD, Record, filled, has_name, to_table
from parity.read.table import Table, check_size, key
from parity.wording import quoted, suggestion


def read_workbook(path: Path, options: ReadOptions, known: str) -> Table:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path.name, size=sum(part.file_size for part in archive.infolist()))
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheet = _sheet(book, _sheet_name(book, path.name, options, known))
        check_size(path.name, sheet.height, sheet.width)
        return to_table(_records(sheet), path.name, options, known, "row")


def _sheet(book: CalamineWorkbook, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_name(book: CalamineWorkbook, name: str, options: ReadOptions, known: str) -> str:
    sheets = book.sheet_names
    if options.sheet:
        for sheet in sheets:
            if key(sheet) == key(options.sheet):
                return sheet
        raise InputError(
            f"{name} has no sheet {options.sheet!r}. {suggestion(options.sheet, sheets)}"
        )
    if len(sheets) == 1:
        return sheets[0]
    with_target = [
        sheet
        for sheet in sheets
        if any(
            filled(cells) > 1 and has_name(cells, known)
            for _, cells in _records(_sheet(book, sheet), HEAD)
        )
    ]
    if len(with_target) != 1:
        raise InputError(
            f"{name} has {len(with_target) or 'no'} sheets with a column {known!r}. "
            f"Choose one of {quoted(with_target or sheets)} with --sheet."
        )
    return with_target[0]


def _records(sheet: Any, most: int | None = None) -> Iterator[Record]:
    first_row = sheet.start[0] + 1 if sheet.start else 1
    for row, cells in enumerate(sheet.to_python(nrows=most), first_row):
        yield row, [_as_text(cell) for cell in cells]


def _as_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 is beyond doubt; as text it could pass for a thousand and more.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
