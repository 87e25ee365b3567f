"""New rows for a saved model, matched by the names of columns and levels."""

import re

import pandas as pd

from parity.data.new_rows import read_like
from parity.errors import InputError
from parity.read.columns import ColumnReader
from parity.read.kinds import kind_of
from parity.read.table import Table, tidy
from parity.saved.forest import ASK_FOR_LEVELS
from parity.saved.variables import UNSTATED, Variable, calls_in
from parity.wording import quoted
from python_impl.exact.formula.evaluation import NAMED_CONSTANTS
from python_impl.exact.formula.syntax import Name, names_in


def columns_needed(variables: list[Variable]) -> list[str]:
    plain = {v.expression.text for v in variables if isinstance(v.expression, Name)}
    names = (name for variable in variables for name in names_in(variable.expression))
    return [name for name in dict.fromkeys(names) if name in plain or name not in NAMED_CONSTANTS]


def read_columns(
    reader: ColumnReader, variables: list[Variable], dated: dict[str, bool]
) -> pd.DataFrame:
    """`dated` has the columns of which the model knows whether they count days or seconds."""
    plain = {v.expression.text: v for v in variables if isinstance(v.expression, Name)}
    needed, table = columns_needed(variables), reader.table
    is_unnamed = (
        needed == [str(at + 1) for at in range(table.cells.shape[1])] and "1" not in table.cells
    )
    columns = {}
    for at, name in enumerate(needed):
        found = table.cells.columns[at] if is_unnamed else _column(table, name)
        column = _read(reader, found, plain.get(name))
        if kind_of(column) == "date" and name not in dated:
            raise InputError(
                f"The model does not say in which unit it took {name!r}. Give it as R's numbers: "
                "days since 1970 for a Date, seconds for a POSIXct."
            )
        is_unordered = kind_of(column) in ("text", "factor") and not getattr(
            column.dtype, "ordered", False
        )
        if name not in plain and is_unordered and _is_counted(name, variables):
            raise InputError(
                f"The model takes the codes of {name!r}, and lacks their order. Give an ordered "
                "categorical, or the codes."
            )
        columns[name] = column
    return pd.DataFrame(columns)


def _column(table: Table, name: str) -> str:
    """`read.csv` may have turned the file's "bill length" into bill.length."""

    def as_r_names_it(text: str) -> str:
        return re.sub(r"[^\w.]", ".", text if re.match(r"[^\W\d_]|\.(?!\d)", text) else f"X{text}")

    alike = [column for column in table.cells if as_r_names_it(column) == name]
    if name not in table.cells and len(alike) == 1:
        return str(alike[0])
    return table.column(name, "a variable of the model")


def _read(reader: ColumnReader, name: str, variable: Variable | None) -> pd.Series:
    if variable and variable.levels is not None:
        example = pd.Series(pd.Categorical(variable.levels, variable.levels), name=name)
        column, table = read_like(example, reader), reader.table
        if not table.is_typed:
            tidied = pd.Index([*map(tidy, variable.levels)])
            if len(twins := example[tidied.duplicated(keep=False)]):
                raise InputError(
                    f"The model tells {quoted(twins)} apart in {name!r}, and spaces around a "
                    "file's cells are not kept. Give the rows as a frame, or as Parquet or RDS."
                )
            if "" in variable.levels:  # which is what read.csv makes of an empty cell
                column = column.mask(table.cells[name] == "", "")
        if (is_unseen := (column.cat.codes >= len(example)).to_numpy()).any():
            raise InputError(
                f"On {reader.table.where(is_unseen)}, column {name!r} holds "
                f"{column[is_unseen].iloc[0]!r}, and the model knows only {quoted(example)}."
            )
        return column
    if variable and variable.r_class == "logical":
        return read_like(pd.Series([False, True], name=name), reader)
    if variable and variable.r_class == "numeric":
        return reader.read(name, "number")
    column = reader.read(name)
    if variable and variable.r_class == UNSTATED and kind_of(column) in ("text", "factor"):
        if column.notna().any() and (
            reader.table.is_typed
            or pd.to_numeric(column.astype("str"), errors="coerce").isna().all()
        ):
            raise InputError(
                f"Column {name!r} holds text. If it did in training too, the forest took its "
                "ranks, and the file lacks the training values. "
                + ASK_FOR_LEVELS.format(variable.name)
            )
        return reader.read(name, "number")
    return column if column.notna().any() else reader.read(name, "number")


def _is_counted(name: str, variables: list[Variable]) -> bool:
    calls = (call for variable in variables for call in calls_in(variable.expression))
    return any(
        c.function in ("as.numeric", "as.integer") and Name(name) in c.arguments for c in calls
    )
