"""What R calls the levels of a factor."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from python_impl.encoding import as_text_levels, without_midnight
from python_impl.exact.formula.syntax import as_character


def label_of(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, pd.Timestamp):
        return without_midnight(str(value))
    # R holds whole numbers past its integers as doubles.
    is_double = isinstance(value, float | np.floating) or (
        isinstance(value, Integral) and 2**31 <= abs(int(value)) < 10**15
    )
    return str(as_character(float(value)) if is_double else value)


def as_factor(column: pd.Series) -> pd.Series:
    """With levels that are text, in R's order."""
    if column.dtype.kind == "b":
        column = column.astype(pd.CategoricalDtype([False, True]))
    elif column.dtype == "category" and column.dtype.categories.dtype == "str":
        return column
    return as_text_levels(column, lambda values: map(label_of, values.tolist()), only_present=False)


def named_as(known: Iterable[str], factor: pd.Series) -> pd.Series:
    """The integer 100000 is "100000" and the double "1e+05". Give either its `known` name."""
    known, given = {*known}, {*factor.cat.categories.tolist()}
    lacking = {_as_double(level): level for level in known - given}
    names = {own: lacking[_as_double(own)] for own in given - known if _as_double(own) in lacking}
    return factor.cat.rename_categories(names) if names else factor


def _as_double(level: str) -> str:
    return label_of(float(level)) if re.fullmatch(r"-?[1-9]\d{0,10}0000", level) else level
