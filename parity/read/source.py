"""The one way in for every table."""

import os
import warnings
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from parity.errors import InputError, ParityError
from parity.options import ReadOptions
from parity.read.delimited import read_delimited
from parity.read.table import Table, check_size, tidy

Source: TypeAlias = pd.DataFrame | str | os.PathLike[str]

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_table(source: Source, options: ReadOptions, known: str) -> Table:
    """`known` is the name of a column, by which the header, separator and sheet are found."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "the data frame")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The data is a {type(source).__name__}; expected a data frame or a path.")
    path = Path(source).expanduser()
    try:
        check_size(path.name, size=path.stat().st_size)
        return _read_file(path, options, known)
    except ParityError:
        raise
    except Exception as error:  # every format's library has errors of its own
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}.") from error


def _read_file(path: Path, options: ReadOptions, known: str) -> Table:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        from parity.read.workbook import read_workbook

        return read_workbook(path, options, known)
    if suffix in (".parquet", ".pq"):
        from pyarrow import parquet

        facts = parquet.read_metadata(path)
        check_size(path.name, facts.num_rows, facts.num_columns)
        return _from_frame(pd.read_parquet(path), path.name)
    if suffix == ".rds":
        import rdata

        # It warns of each class that it leaves as plain numbers, such as Date.
        with warnings.catch_warnings(action="ignore"):
            return _from_frame(rdata.read_rds(path, default_encoding="utf-8"), path.name)
    return read_delimited(path, options, known)


def _from_frame(frame: Any, name: str) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} holds a {type(frame).__name__}; expected a data frame.")
    check_size(name, *frame.shape)
    columns = [
        _typed(column.reset_index(drop=True)).rename(tidy(str(label)))
        for label, column in frame.items()
    ]
    cells = pd.concat(columns, axis=1) if columns else pd.DataFrame()
    return Table(name, cells, np.arange(1, len(cells) + 1), "row", is_typed=True)


def _typed(column: pd.Series) -> pd.Series:
    """A column of Python objects, as the type that they have in common."""
    if column.dtype != object:
        return column
    match pd.api.types.infer_dtype(column):
        case "string":
            return column
        case "boolean":
            return column.astype("boolean" if column.hasnans else bool)
        case "integer" | "floating" | "mixed-integer-float" | "decimal" | "empty":
            return pd.to_numeric(column)
        case "date" | "datetime":
            return pd.to_datetime(column, utc=True)
    return column.astype("str")
