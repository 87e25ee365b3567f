"""Results on disk. Nothing is overwritten, and nothing is ever seen half-written."""

import itertools
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from parity.errors import InputError
from parity.report.results import FORMAT, CheckResult, CompareResult, ReplayResult, Result

if TYPE_CHECKING:
    import pandas as pd

_KINDS = {"compare": CompareResult, "replay": ReplayResult, "check": CheckResult}
_FORMULA = re.compile(r"(?![-+]?[\d.]*$)[-+=@\t\r]")


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text))


def spreadsheet_text(text: str) -> str:
    """With the apostrophe that stops a spreadsheet from running it, if it needs one."""
    return f"'{text}" if looks_like_formula(text) else text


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
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".rds", ".json"):
        raise InputError(f"Predictions are written as text; end {path} in .csv or .tsv.")
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and is never overwritten. Remove it or name another.")
    check_writable(path.parent)


def save_table(table: "pd.DataFrame", path: Path) -> None:
    with _staging(path.parent) as staging:
        separator = "\t" if ".tsv" in path.name.lower() else ","
        table.to_csv(staging / path.name, sep=separator, index=False)
        check_new_file(path)
        (staging / path.name).rename(path)


def save(result: Result, out: Path, tables: "dict[str, pd.DataFrame]") -> Path:
    texts = {
        "result.json": result.to_json(),
        "report.html": result.to_html(),
        "report.md": result.to_markdown(),
    }
    stem = f"{result.kind}-{datetime.now():%Y%m%d-%H%M%S}"
    with _staging(out) as staging:
        finished = staging / stem
        finished.mkdir()
        for name, text in texts.items():
            (finished / name).write_text(text, encoding="utf-8", errors="replace")
        for name, table in tables.items():
            table.to_csv(finished / name, index=False)
        for attempt in itertools.count(1):
            folder = out / (stem if attempt == 1 else f"{stem}-{attempt}")
            try:
                finished.rename(folder)  # fails if another run has filled that name
                break
            except OSError:
                if not folder.exists():
                    raise
    return folder


def load(path: Path) -> Result:
    path = path / "result.json" if path.is_dir() else path
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"it has format {stored['format']}; upgrade stack-parity to read it")
        result: Result = msgspec.convert(stored, _KINDS[stored["kind"]])
    except (OSError, ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a result that can be read: {reason}.") from None
    return result
