"""Delimited text. The csv module tells each row's line and width, which pandas does not."""

import csv
import gzip
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from parity.errors import InputError
from parity.options import ReadOptions
from parity.read.grid import HEAD, Record, filled, has_name, to_table
from parity.read.table import Table, check_size

_SEPARATORS = "\t;|, "  # the less likely to occur inside a cell, the earlier
_BLOCK = 2**20


def read_delimited(path: Path, options: ReadOptions, known: str) -> Table:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=options.encoding or "utf-8", newline="") as file:
            head = [line.removeprefix("\ufeff") for line in islice(file, HEAD)]
            if head and head[0].count("\0") > len(head[0]) // 4:
                raise UnicodeError("every other byte is zero, as in UTF-16")
            separator = _separator(head, options, known)
            if path.is_file():  # a pipe can be read only once
                with opener(path, "rb") as raw:
                    width = max((len(row) for row in _sample(head, separator)), default=1)
                    _refuse_if_too_large(path.name, iter(lambda: raw.read(_BLOCK), b""), width)
            records = _records(chain(head, file), separator, path.name)
            return to_table(records, path.name, options, known, "line", separator)
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {options.encoding or 'UTF-8'} text ({error}). Name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16, or save it as UTF-8."
        ) from None
    except LookupError:
        raise InputError(f"--encoding {options.encoding} is not a known text encoding.") from None


def _refuse_if_too_large(name: str, blocks: Iterable[bytes | str], width: int) -> None:
    lines = size = 0
    for block in blocks:
        assert isinstance(block, bytes)
        lines, size = lines + block.count(b"\n"), size + len(block)
        check_size(name, lines - 1, width, size)


def _sample(head: list[str], separator: str) -> list[list[str]]:
    rows = csv.reader(head, delimiter=separator, skipinitialspace=True)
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
    one_column = not fit(best)[0] and any(has_name([line], known) for line in head[:1])
    return "\t" if one_column else best


def _records(lines: Iterator[str], separator: str, name: str) -> Iterator[Record]:
    pending: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            pending.append(line)
            yield line

    start = 1
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(pending) > 1:
                # Spaces may follow a closing quote, but a stray quote must not swallow rows.
                list(csv.reader(pending, delimiter=separator, skipinitialspace=True, strict=True))
            yield start, cells
            start += len(pending)
            pending.clear()
    except csv.Error as error:
        raise InputError(
            f"In {name}, line {start} cannot be read ({error}). If it opens a quote, close that."
        ) from None
