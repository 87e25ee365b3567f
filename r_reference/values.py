"""Tables as they travel to a worker: plain arrays, so that a worker need not import pandas."""

from typing import Any, NamedTuple

import numpy as np

_LARGEST_INTEGER = 2**31 - 1
_DAY = 86_400


class Column(NamedTuple):
    values: Any  # doubles, with NaN for a gap; for levels, their places from 1
    r_class: str
    labels: tuple[str, ...] = ()  # the levels, or the time zone


class Frame(NamedTuple):
    columns: dict[str, Column]
    row_names: Any


def to_frame(table: Any) -> Frame:
    """From a pandas frame. rpy2's own converter would turn large integers and integer categories
    into text, and a gap among booleans into TRUE."""
    columns = {str(name): _to_column(column) for name, column in table.items()}
    return Frame(columns, table.index.to_numpy(dtype=float))


def _to_column(column: Any) -> Column:
    kind = column.dtype.kind
    if kind in "biuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
        is_integer = kind in "iu" and not (abs(values) > _LARGEST_INTEGER).any()
        return Column(values, "logical" if kind == "b" else "integer" if is_integer else "numeric")
    if kind == "m":
        return Column(column.dt.total_seconds().to_numpy() / _DAY, "difftime")
    if kind == "M":
        zone = column.dt.tz
        moments = column.dt.tz_convert(None) if zone else column
        seconds = (moments.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        if zone or np.nan_to_num(seconds % _DAY).any():
            return Column(seconds, "POSIXct", (getattr(zone, "key", "UTC"),))
        return Column(seconds / _DAY, "Date")
    given = column.astype("category").array
    r_class = (
        "ordered" if given.ordered else "factor" if column.dtype == "category" else "character"
    )
    places = np.where(given.codes < 0, np.nan, given.codes + 1.0)
    return Column(places, r_class, tuple(map(str, given.categories)))
