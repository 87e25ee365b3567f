"""The kinds of column that a table can have, and each as plain numbers or levels."""

from typing import Literal

import pandas as pd

from python_impl.encoding import as_days, as_text_levels, without_midnight

Kind = Literal["number", "date", "logical", "text", "factor"]

_BY_DTYPE: dict[str, Kind] = {
    "i": "number", "u": "number", "f": "number", "M": "date", "m": "date", "b": "logical"
}  # fmt: skip


def kind_of(column: pd.Series) -> Kind:
    return "factor" if column.dtype == "category" else _BY_DTYPE.get(column.dtype.kind, "text")


def as_plain(column: pd.Series) -> pd.Series:
    """Doubles, with dates as days, or else levels."""
    match kind_of(column):
        case "number":
            return column.astype(float)
        case "date":
            return pd.Series(as_days(column), column.index, name=column.name)
    return as_levels(column)


def plain_table(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: as_plain(column) for name, column in table.items()})


def as_levels(column: pd.Series) -> pd.Series:
    """The values that occur, named as R would. A categorical keeps its order."""
    return as_text_levels(column, _names, only_present=True)


def _names(values: pd.Index) -> list[str]:
    """Each from its own value alone, so that a level is the same among any others."""
    if values.dtype.kind == "f":
        return [str(value).removesuffix(".0") for value in values.to_numpy()]
    if values.dtype.kind in "Mm":
        return [without_midnight(str(value)) for value in values]
    return list(values.astype("str").tolist())
