"""From rows of text, out of a file or a sheet, to a Table: find the header, check the widths."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.errors import InputError
from parity.options import ReadOptions
from parity.read.limits import check_size
from parity.read.table import SUMMARY_WORDS, Table, is_number, key, tidy
from parity.wording import counted, listed

Record = tuple[int, list[str]]  # the line on which a row starts, and its cells

HEAD = 100
_CELLS_AT_ONCE = 200_000


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def has_name(cells: list[str], target: str) -> bool:
    return key(target) in map(key, cells)


def to_table(
    records: Iterable[Record],
    name: str,
    options: ReadOptions,
    known: str,
    unit: str,
    separator: str = "",
) -> Table:
    bare_lines: list[int] = []  # of separators only
    blank_lines: list[int] = []

    def with_content() -> Iterator[Record]:
        for line, cells in records:
            if line < (options.header_line or 0) or line in options.skip_line:
                continue
            if "".join(cells).strip():
                yield line, cells
            else:
                (bare_lines if len(cells) > 1 or cells == [""] else blank_lines).append(line)

    rest = with_content()
    head = list(islice(rest, HEAD))
    if not head:
        raise InputError(f"{name} is empty.")
    if options.no_header:
        head.insert(0, (0, [f"V{at + 1}" for at in range(len(head[0][1]))]))
    is_given = options.header_line or options.no_header
    at = 0 if is_given else _header_position(head, name, known, unit)
    header_line, header = head[at][0], [tidy(cell) for cell in head[at][1]]
    check_size(name, columns=len(header))
    if _lacks_row_name_header(header, [cells for _, cells in head[at + 1 :]], separator):
        header = ["", *header]
    repeated: list[Record] = []
    body = _apart_from(head[at][1], chain(head[at + 1 :], rest), repeated, head[at + 1 :])
    lines, columns = _read_body(body, header, name, unit)
    cells, notes = _named(header, columns)
    if at:
        above = counted(at, unit)
        notes.append(f"The column names are on {unit} {header_line}; {above} above went unread.")
    if repeated:
        where = f"{unit} {listed((line for line, _ in repeated), 5)}"
        notes.append(f"Left out: {counted(len(repeated), 'row')} repeating the header ({where}).")
    if len(header) == 1:  # a blank line is then an empty cell
        bare_lines += [line for line in blank_lines if line < max(lines, default=0)]
    empty_lines = sorted(line for line in bare_lines if line > header_line)
    return Table(name, cells, np.array(lines), unit, separator, empty_lines, notes)


def _apart_from(
    header: list[str], body: Iterator[Record], repeated: list[Record], sample: list[Record]
) -> Iterator[Record]:
    """Files that were joined end to end repeat their header. But such a row may be data, unless
    it puts a word among numbers, or has nothing in common with any other row."""
    others = [cells for _, cells in sample if cells != header]
    among_numbers = any(
        name and not is_number(name) and any(map(is_number, column)) and name not in column
        for name, *column in zip(header, *others[:20], strict=False)
    )
    is_foreign = len(others) > 20 and len(header) > 1 and {*header}.isdisjoint(chain(*others))
    for record in body:
        if record[1] == header and (among_numbers or is_foreign):
            repeated.append(record)
        else:
            yield record


def _header_position(head: list[Record], name: str, target: str, unit: str) -> int:
    """Titles and export details fill fewer cells than the header does."""
    counts = [filled(cells) for _, cells in head]
    wide = [at for at, count in enumerate(counts) if 2 * count >= np.median(counts)]
    naming = [at for at in wide if has_name(head[at][1], target)]
    widest_so_far = [at for at in naming if counts[at] > max(counts[:at], default=0)]
    if widest_so_far:
        # A wider row further down may be data that happens to hold the target's name.
        return next((at for at in widest_so_far if counts[at] >= max(counts) - 1), widest_so_far[0])
    if len(naming) == 1:
        line = head[naming[0]][0]
        raise InputError(
            f"In {name}, {target!r} is not on {unit} {head[wide[0]][0]} but on {unit} {line}. "
            f"If that one holds the column names, use --header-line {line}."
        )
    return wide[0]


def _lacks_row_name_header(header: list[str], rows: list[list[str]], separator: str) -> bool:
    """R's `write.table` puts no name over the row names. A decimal comma can look alike."""
    return (
        (separator != "," or len(rows) >= 5)
        and all(len(cells) == len(header) + 1 for cells in rows)
        and any(cells[-1].strip() for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
    )


def _read_body(
    records: Iterator[Record], header: list[str], name: str, unit: str
) -> tuple[list[int], list[pd.Series]]:
    width = len(header)
    named_width = max(at + 1 for at, text in enumerate(header) if text or not at)
    lines, chunks = [], []
    while batch := list(islice(records, 1 + _CELLS_AT_ONCE // width)):
        flat: list[str] = []
        for line, cells in batch:
            if len(cells) != width:
                if len(cells) < named_width or filled(cells[width:]):
                    raise InputError(
                        f"In {name}, {unit} {line} has {counted(len(cells), 'cell')} but the "
                        f"header has {width}. Quote cells that hold the separator, name it with "
                        f"--separator, or leave the {unit} out with --skip-line {line}."
                    )
                cells = (cells + [""] * width)[:width]
            lines.append(line)
            flat += cells
        check_size(name, len(lines), width)
        # Arrow holds a cell in a fraction of the memory of a Python string.
        text = pc.utf8_trim_whitespace(pa.array(flat, pa.large_string()))
        chunks.append([text.take(np.arange(at, len(text), width)) for at in range(width)])
    columns = [pa.chunked_array(parts) for parts in zip(*chunks, strict=True)]
    return lines, [pd.Series(column, dtype="str") for column in columns]


def _named(header: list[str], columns: list[pd.Series]) -> tuple[pd.DataFrame, list[str]]:
    kept: list[pd.Series] = []
    notes = []
    for at, column in enumerate(columns):
        if header[at]:
            kept.append(column.rename(header[at]))
        elif at == 0 and column.is_unique and key(column.iloc[-1]) not in SUMMARY_WORDS:
            notes.append("The first column has no name; it was taken for row names and left out.")
        elif (column != "").any():
            kept.append(column.rename(f"column {at + 1}"))
            notes.append(f"Column {at + 1} has no name, and is called 'column {at + 1}'.")
    return pd.concat(kept, axis=1) if kept else pd.DataFrame(), notes
