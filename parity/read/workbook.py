"""Spreadsheets. Cells become text, so that they are read by the same rules as a CSV file's."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from parity.errors import InputError
from parity.options import ReadOptions
from parity.read.grid import HEAD, Record, filled, has_name, to_table
from parity.read.limits import check_growth, check_size
from parity.read.table import Table, key
from parity.wording import quoted, suggestion

_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_MOST_EMPTY_CELLS = 2_000_000
_BLOCK = 2**22


def read_workbook(path: Path, options: ReadOptions, known: str) -> Table:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_growth(path, sum(part.file_size for part in archive.infolist()))
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheet = _sheet(book, path, _sheet_name(book, path, options, known))
        check_size(path.name, sheet.height, sheet.width)
        return to_table(
            _records(sheet, mark="," if options.decimal == "comma" else "."),
            path.name,
            options,
            known,
            "row",
        )


def _sheet(book: CalamineWorkbook, path: Path, name: str) -> Any:
    if path.suffix.lower() in (".xlsx", ".xlsm") and zipfile.is_zipfile(path):
        _refuse_stray_cell(path, name)
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _refuse_stray_cell(path: Path, sheet: str) -> None:
    """A sheet is loaded as a full grid, so one cell in a far corner can take gigabytes."""
    filled, last_row, last_column = 0, 0, b"A"
    with zipfile.ZipFile(path) as archive, archive.open(_part_of(sheet, archive)) as part:
        while block := part.read(_BLOCK):
            cells = _CELL.findall(block)
            filled += len(cells)
            last_row = max([last_row, *(int(row) for _, row in cells[-1:])])
            last_column = max({last_column, *(c for c, _ in cells)}, key=lambda c: (len(c), c))
    columns = sum(26**at * (letter - 64) for at, letter in enumerate(last_column[::-1]))
    if last_row * columns > _MOST_EMPTY_CELLS + 20 * filled:
        raise InputError(
            f"In {path.name}, the sheet {sheet!r} reaches row {last_row:,} and column "
            f"{last_column.decode()} with only {filled:,} cells filled, which is over the limit "
            "for empty cells. Delete the stray cells beyond the table."
        )


def _part_of(sheet: str, archive: zipfile.ZipFile) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{part}"))
        for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    entry = next(found for found in book.iterfind(".//{*}sheet") if found.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(found.get("Target", "") for found in links if found.get("Id") == link)
    return posixpath.join("/xl", target).lstrip("/")


def _sheet_name(book: CalamineWorkbook, path: Path, options: ReadOptions, known: str) -> str:
    name, sheets = path.name, book.sheet_names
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
            for _, cells in _records(_sheet(book, path, sheet), HEAD)
        )
    ]
    if len(with_target) != 1:
        raise InputError(
            f"{name} has {len(with_target) or 'no'} sheets with a column {known!r}. "
            f"Choose one of {quoted(with_target or sheets)} with --sheet."
        )
    return with_target[0]


def _records(sheet: Any, most: int | None = None, mark: str = ".") -> Iterator[Record]:
    first_row = sheet.start[0] + 1 if sheet.start else 1
    for row, cells in enumerate(sheet.to_python(nrows=most), first_row):
        yield row, [_as_text(cell, mark) for cell in cells]


def _as_text(cell: Any, mark: str) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 is beyond doubt; as text it could pass for a thousand and more.
    return (text + "0" * (text[-4:-3] == "." and "e" not in text)).replace(".", mark)
