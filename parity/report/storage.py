"""Results on disk. Nothing is overwritten, and nothing is ever seen half-written."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from parity.errors import InputError
from parity.report.markdown import to_markdown
from parity.report.page import to_html
from parity.results.common import Result
from parity.wording import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as staging:
            yield Path(staging)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another place with --out."
        ) from None


def check_writable(folder: Path) -> None:
    with _staging(folder):
        pass


def check_new_file(path: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".rds", ".json"):
        raise InputError(f"Predictions cannot be written so; end {path} in .csv, .tsv or .parquet.")
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and is never overwritten. Remove it or name another.")
    check_writable(path.parent)


def _write_text(table: "pd.DataFrame", path: Path) -> None:
    """So that a spreadsheet runs nothing in it."""
    table = table.copy(deep=False)
    for at, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biufmM":
            texts = table.iloc[:, at].astype("str")
            table.isetitem(at, texts.map(spreadsheet_text, na_action="ignore"))
    separator = "\t" if ".tsv" in path.name.lower() else ","
    table.to_csv(path, sep=separator, index=False, header=[*map(spreadsheet_text, table.columns)])


def _write(content: "pd.DataFrame | bytes", path: Path) -> None:
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif path.suffix.lower() in (".parquet", ".pq"):
        content.to_parquet(path, index=False)
    else:
        _write_text(content, path)


def save_table(table: "pd.DataFrame", path: Path) -> None:
    with _staging(path.parent) as staging:
        _write(table, staging / path.name)
        check_new_file(path)
        (staging / path.name).rename(path)


def save(result: Result, out: Path, tables: "dict[str, pd.DataFrame | bytes]") -> Path:
    texts = {
        "result.json": result.to_json(),
        "report.html": to_html(result),
        "report.md": to_markdown(result),
    }
    stem = f"{result.kind}-{datetime.now():%Y%m%d-%H%M%S}"
    with _staging(out) as staging:
        finished = staging / stem
        finished.mkdir()
        for name, text in texts.items():
            (finished / name).write_text(text, encoding="utf-8", errors="replace")
        for name, table in tables.items():
            _write(table, finished / name)
        for attempt in itertools.count(1):
            folder = out / (stem if attempt == 1 else f"{stem}-{attempt}")
            try:
                finished.rename(folder)  # fails if another run has filled that name
                break
            except OSError:
                if not folder.exists():
                    raise
    return folder
