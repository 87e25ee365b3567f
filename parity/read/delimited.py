"""Delimited text. The csv module tells each row's line and width, which pandas does not."""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from parity.errors import InputError
from parity.options import ReadOptions
from parity.read.grid import HEAD, Record, filled, has_name, to_table
from parity.read.limits import MAX_LINE, check_growth, check_size
from parity.read.table import Table

_SEPARATORS = "\t;|, "  # the less likely to occur inside a cell, the earlier
_BLOCK = 2**20


def read_delimited(path: Path, options: ReadOptions, known: str) -> Table:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    field_limit = csv.field_size_limit(MAX_LINE)
    try:
        with opener(path, "rt", encoding=options.encoding or "utf-8", newline="") as file:
            lines = _lines(file, path.name)
            head = _head(lines)
            if head and head[0].count("\0") > len(head[0]) // 4:
                raise UnicodeError("every other byte is zero, as in UTF-16")
            separator = _separator(head, options, known)
            if path.is_file():  # a pipe can be read only once
                with opener(path, "rb") as raw:
                    width = max((len(row) for row in _sample(head, separator)), default=1)
                    _refuse_if_too_large(path, raw, width)
            records = _records(chain(head, lines), separator, path.name)
            return to_table(records, path.name, options, known, "line", separator)
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {options.encoding or 'UTF-8'} text ({error}). Name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16, or save it as UTF-8."
        ) from None
    except LookupError:
        raise InputError(f"--encoding {options.encoding} is not a known text encoding.") from None
    finally:
        csv.field_size_limit(field_limit)


def _lines(file: IO[str], name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise InputError(
                f"Line {number} of {name} is over the limit of {MAX_LINE:,} characters."
            )
        yield line.removeprefix("\ufeff")


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in islice(lines, HEAD):
        head.append(line)
        if (size := size + len(line)) > MAX_LINE:
            break
    return head


def _refuse_if_too_large(path: Path, file: IO[bytes], width: int) -> None:
    lines = size = 0
    while block := file.read(_BLOCK):
        lines, size = lines + block.count(b"\n"), size + len(block)
        check_size(path.name, lines - 1, width)
        check_growth(path, size)


def _with_doubled_quotes(line: str, separator: str) -> str:
    """R's `write.table` puts a backslash before a quote, where CSV doubles it."""
    if '\\"' not in line:
        return line
    mark, pad = re.escape(separator), "" if separator == " " else " *+"
    cell = f'(?>{pad}"(?:[^"]|"")*+"{pad}|[^"{mark}]*+)'
    row = re.compile(f"{cell}(?:{mark}{cell})*+[\r\n]*")
    doubled = line.replace('\\"', '""')
    return doubled if row.fullmatch(doubled) and not row.fullmatch(line) else line


def _sample(head: list[str], separator: str) -> list[list[str]]:
    lines = (_with_doubled_quotes(line, separator) for line in head)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return [cells for cells in rows if filled(cells)]
    except csv.Error:  # with the wrong separator, a whole line is one oversized cell
        return []


def _separator(head: list[str], options: ReadOptions, known: str) -> str:
    """The one under which a row names the target and the most rows are equally wide."""
    if options.separator:
        given = {"tab": "\t", "\\t": "\t"}.get(options.separator, options.separator)
        if len(given) != 1 or given in '"\r\n':
            raise InputError(f"--separator is {given!r}; expected one character, or 'tab'.")
        return given

    def fit(separator: str) -> tuple[bool, int]:
        rows = [cells for cells in _sample(head, separator) if len(cells) > 1]
        widths = Counter(map(len, rows))
        alike = max(
            (count + min(1, widths[width - 1]) for width, count in widths.items()), default=0
        )
        if separator == " ":  # a title has spaces too, so spaces must clearly do better
            alike -= 2
        return alike > 0 and any(has_name(cells, known) for cells in rows), alike

    best = max(_SEPARATORS, key=fit)
    one_column = not fit(best)[0] and any(
        has_name([line.strip('"\r\n')], known) for line in head[:1]
    )
    return "\t" if one_column else best


def _records(lines: Iterator[str], separator: str, name: str) -> Iterator[Record]:
    pending: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            pending.append(line if pending else _with_doubled_quotes(line, separator))
            yield pending[-1]

    start, width = 1, 0
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(pending) > 1:
                # Spaces may follow a closing quote, but a stray quote must not swallow rows.
                list(csv.reader(pending, delimiter=separator, skipinitialspace=True, strict=True))
                if width > 1 and all(line.count(separator) == width - 1 for line in pending):
                    raise csv.Error(f"its quoted cell would swallow {len(pending) - 1} whole rows")
            width = len(cells) or width
            yield start, cells
            start += len(pending)
            pending.clear()
    except csv.Error as error:
        raise InputError(
            f"In {name}, line {start} cannot be read ({error}). If it opens a quote, close that."
        ) from None
