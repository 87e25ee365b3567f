"""How large a table may be. A small file can expand, so each reader asks before it does."""

from pathlib import Path

from parity.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
MAX_BYTES = 4 * 2**30
MAX_LINE = 4_000_000  # characters

_ALWAYS_ALLOWED = 2**28  # bytes
_MOST_GROWTH = 200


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


def room_for(path: Path) -> int:
    """The bytes that this file may expand to."""
    return min(MAX_BYTES, max(_ALWAYS_ALLOWED, _MOST_GROWTH * path.stat().st_size))


def check_growth(path: Path, size: int) -> None:
    if size > room_for(path):
        raise InputError(
            f"{path.name} expands to at least {size:,} bytes, and the limit for a file of its "
            f"size is {room_for(path):,}. Use a sample of the rows, or save it as plain CSV."
        )
