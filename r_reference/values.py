"""Tables as they travel to a worker: plain arrays, so that a worker need not import pandas."""

from typing import Any, NamedTuple


class Factor(NamedTuple):
    codes: Any  # from 0, and -1 for a missing cell
    levels: list[str]
    ordered: bool


class Frame(NamedTuple):
    columns: dict[str, Any]
    row_names: Any


def to_frame(table: Any) -> Frame:
    """From a pandas frame of numbers and categoricals.

    rpy2's own converter would turn large integers and integer categories into text.
    """
    columns = {
        str(name): Factor(
            column.array.codes, [str(level) for level in column.cat.categories], column.cat.ordered
        )
        if column.dtype == "category"
        else column.to_numpy(dtype=float)
        for name, column in table.items()
    }
    return Frame(columns, table.index.to_numpy(dtype=float))
