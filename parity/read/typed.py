"""Sources that know their columns' types: frames, Parquet, Stata, SPSS and SAS."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.options import ReadOptions
from parity.read import numerals
from parity.read.kinds import as_levels, kind_of
from parity.read.limits import check_growth, check_size
from parity.read.table import Table, tidy
from parity.wording import quoted

STATISTICS_PACKAGES = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def from_frame(frame: pd.DataFrame, name: str, unreadable: dict[str, str] | None = None) -> Table:
    check_size(name, *frame.shape)
    columns, unreadable = [], dict(unreadable or {})
    for label, given in frame.items():
        column = _typed(given.reset_index(drop=True)).rename(tidy(str(label)))
        if kind_of(column) == "text" and pd.api.types.infer_dtype(column) not in (
            "string",
            "empty",
        ):
            unreadable[column.name] = f"values of the type {type(column.dropna().iloc[0]).__name__}"
        columns.append(column)
    cells = pd.concat(columns, axis=1) if columns else pd.DataFrame()
    lines = np.arange(1, len(cells) + 1)
    return Table(name, cells, lines, "row", is_typed=True, unreadable=unreadable)


def _typed(column: pd.Series) -> pd.Series:
    """A column of Python objects, as the type that they have in common."""
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas(date_as_object=False)
    if column.dtype != object:
        return column
    match pd.api.types.infer_dtype(column):
        case "boolean":
            return column.astype("boolean" if column.hasnans else bool)
        case "integer" if column.hasnans and 2**53 <= column.dropna().abs().max() < 2**63:
            return column.astype("Int64")  # doubles would merge such ids
        case "integer" | "floating" | "mixed-integer-float" | "decimal" | "integer-na" | "empty":
            return pd.to_numeric(column)
        case "date" | "datetime":
            return pd.to_datetime(column, utc=True).dt.tz_localize(None)
        case "time":
            return pd.to_timedelta(column.astype("str"))
        case "mixed" | "mixed-integer" if column.map(pd.api.types.is_scalar).all():
            return column.astype("str")
    return column


def read_parquet(path: Path) -> Table:
    from pyarrow import parquet

    facts, schema = parquet.read_metadata(path), parquet.read_schema(path)
    check_size(path.name, facts.num_rows, facts.num_columns)
    check_growth(path, sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups)))
    flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
    # As dictionaries, texts take no more room than in the file, and can be measured.
    compact = parquet.read_table(path, columns=flat, read_dictionary=flat)
    texts = [f.name for f in compact.schema if f.type != schema.field(f.name).type]
    chunks = [chunk for name in texts for chunk in compact[name].chunks]
    check_growth(path, sum(_expanded_size(chunk) for chunk in chunks))
    saved = pa.schema([schema.field(name) for name in flat], schema.metadata)
    frame = compact.cast(saved).to_pandas(date_as_object=False)

    columns = (schema.pandas_metadata or {}).get("columns", [])
    lost = {
        column["name"]: column["metadata"]["ordered"]
        for column in columns
        if column["pandas_type"] == "categorical" and column["name"] in frame
        if frame[column["name"]].dtype != "category"
    }
    for name, ordered in lost.items():
        frame[name] = pd.Categorical(frame[name].convert_dtypes(), ordered=ordered)
    nested = {name: "lists or records" for name in schema.names if name not in flat}
    table = from_frame(frame.assign(**dict.fromkeys(nested, np.nan)), path.name, nested)
    note = (
        f"Parquet does not store the order of categories that are not text, so those of "
        f"{quoted(lost)} go by value. Of two classes, --positive chooses the positive one."
    )
    return replace(table, notes=[note] if lost else [])


def _expanded_size(chunk: Any) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return 0
    return int(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0)


def read_statistics_file(path: Path, options: ReadOptions) -> Table:
    """Text becomes a factor, and so do codes that all have labels. Missing codes become gaps."""
    import pyreadstat

    read = getattr(pyreadstat, STATISTICS_PACKAGES[path.suffix.lower()])
    _, facts = read(str(path), metadataonly=True, encoding=options.encoding)
    check_size(path.name, facts.number_rows or 0, facts.number_columns)
    check_growth(path, (facts.number_rows or 0) * sum(facts.variable_storage_width.values()))
    frame, facts = read(str(path), encoding=options.encoding)
    for name, column in frame.items():
        column, labels = _typed(column), facts.variable_value_labels.get(name, {})
        if kind_of(column) == "text":
            column = column.mask(column == "")
        column = column.mask(column.isin(numerals.among(options.na)))
        if labels and column.dropna().isin(list(labels)).all():
            levels = dict.fromkeys(labels[code] for code in sorted(column.dropna().unique()))
            column = pd.Categorical(column.map(labels), list(levels))
        frame[name] = as_levels(column) if kind_of(column) == "text" else column
    return from_frame(frame, path.name)
