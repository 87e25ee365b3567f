"""The one way in for every table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from parity.errors import InputError, ParityError
from parity.options import ReadOptions
from parity.read import typed
from parity.read.delimited import read_delimited
from parity.read.limits import check_size
from parity.read.table import Table

Source: TypeAlias = pd.DataFrame | str | os.PathLike[str]

R_SUFFIXES = (".rds", ".rda", ".rdata")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NOT_READ = {
    ".arff": "ARFF", ".json": "JSON", ".jsonl": "JSON", ".xml": "XML", ".html": "HTML",
    ".feather": "Feather", ".arrow": "Arrow", ".orc": "ORC", ".fst": "fst", ".qs": "qs",
    ".pkl": "pickle", ".pickle": "pickle", ".npy": "NumPy", ".npz": "NumPy", ".mat": "MATLAB",
    ".h5": "HDF5", ".hdf5": "HDF5", ".db": "database", ".sqlite": "SQLite", ".pdf": "PDF",
    ".docx": "Word", ".numbers": "Numbers", ".zip": "zip", ".7z": "7z",
    ".bz2": "bzip2", ".xz": "xz",
}  # fmt: skip


def read_table(source: Source, options: ReadOptions, known: str) -> Table:
    """`known` is the name of a column, by which the header, separator and sheet are found."""
    if isinstance(source, pd.DataFrame):
        table = typed.from_frame(source, "the data frame")
    elif isinstance(source, str | os.PathLike):
        table = _read_file(Path(source).expanduser(), options, known)
    else:
        raise InputError(f"The data is a {type(source).__name__}; expected a data frame or a path.")
    if table.is_typed and options.skip_line:
        table = table.only(~np.isin(table.lines, options.skip_line))
    return _without_codes(table, list(options.na)) if options.na else table


def _read_file(path: Path, options: ReadOptions, known: str) -> Table:
    suffix = path.suffix.lower()
    try:
        check_size(path.name, size=path.stat().st_size)
        if suffix in _NOT_READ:
            raise InputError(
                f"{path.name} is in a format that is not read ({_NOT_READ[suffix]}). Save it as "
                "CSV or Parquet; Excel, R, Stata, SPSS and SAS files are read too."
            )
        if suffix in _WORKBOOKS:
            from parity.read.workbook import read_workbook

            return read_workbook(path, options, known)
        if suffix in R_SUFFIXES:
            from parity.read.r_table import read_r_table

            return read_r_table(path, options, known)
        if suffix in (".parquet", ".pq"):
            return typed.read_parquet(path)
        if suffix in typed.STATISTICS_PACKAGES:
            return typed.read_statistics_file(path, options)
        return read_delimited(path, options, known)
    except ParityError:
        raise
    except MemoryError:
        raise InputError(f"{path} is over the limit of this machine's memory.") from None
    except Exception as error:  # every format's library has errors of its own
        reason = getattr(error, "strerror", None) or str(error) or "it is damaged"
        raise InputError(f"{path} cannot be read: {reason}.") from error


def _without_codes(table: Table, codes: list[str]) -> Table:
    """As they are written. Codes that are numbers are looked for again once a column is read."""
    cells = table.cells.copy(deep=False)
    for name, column in table.cells.items():
        if (is_code := column.astype("str").isin(codes)).any():
            cells[name] = column.mask(is_code) if table.is_typed else column.mask(is_code, "")
    return replace(table, cells=cells)
