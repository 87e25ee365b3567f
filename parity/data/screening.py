"""Spot rows that are not cases, and columns that are not features."""

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.read.kinds import Kind
from parity.read.table import Table, key
from python_impl.arrays import Array

IS_COUNTER = "counts the rows"
IS_IDENTIFIER = "looks like an identifier or free text"

_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}
_FEWEST_ROWS_TO_TELL = 10
_SAMPLE = 5000


def refuse_totals_row(table: Table, columns: list[pd.Series]) -> None:
    last = len(table.cells) - 1
    numbers = [column.to_numpy() for column in columns if column.dtype.kind == "f"]
    for row in sorted({0, max(last - 2, 0), max(last - 1, 0), last}):
        if _is_labelled_as_summary(table.cells, row) or _is_sum_of_the_others(numbers, row):
            raise InputError(
                f"The row on {table.where(row)} looks like a totals row and not like a case. "
                f"Remove it, or use --skip-line {table.lines[row]}."
            )


def _is_labelled_as_summary(cells: pd.DataFrame, row: int) -> bool:
    name, label = next(((n, cell) for n, cell in cells.iloc[row].items() if str(cell)), ("", ""))
    return key(str(label)) in _SUMMARY_WORDS and (cells[name] == label).sum() == 1


def _is_sum_of_the_others(numbers: list[Array], row: int) -> bool:
    filled = [values for values in numbers if not np.isnan(values[row])]
    sums = [v for v in filled if np.isclose(2 * v[row], np.nansum(v), rtol=5e-5, atol=0)]
    # A few small numbers can add up to another by chance.
    telling = any(np.count_nonzero(np.nan_to_num(v)) > 5 and v[row] > 10 for v in sums)
    return telling and 2 * len(sums) >= len(filled)


def why_unusable(column: pd.Series) -> str | None:
    if column.isna().all():
        return "has no values"
    if column.dtype == "category" and column.nunique(dropna=False) == 1:
        return "has only one level"
    return None


def why_not_a_feature(column: pd.Series, kind: Kind, rows: Array) -> str | None:
    """`rows` are the row numbers, which have gaps where a row had no target."""
    if len(column) < _FEWEST_ROWS_TO_TELL or kind == "date":
        return None
    if kind == "number":
        values = column.to_numpy()
        is_whole = (values == np.floor(values)).all()
        counts = is_whole and np.ptp(values) <= np.ptp(rows) and column.is_unique
        return IS_COUNTER if counts else None
    levels = column.cat.categories
    is_mostly_unique = len(levels) >= _FEWEST_ROWS_TO_TELL and 2 * len(levels) > column.count()
    is_prose = len(levels) > 50 and np.median(levels[:_SAMPLE].str.count(" ")) >= 5
    return IS_IDENTIFIER if is_mostly_unique or is_prose else None


def copied_rows(features: pd.DataFrame, y: Array) -> Array | None:
    """A group for each distinct row, if many rows repeat although a feature is too fine for that
    to be chance. A model would otherwise be tested on rows that it has learnt by heart."""
    rows = pd.util.hash_pandas_object(features, index=False).to_numpy() + pd.util.hash_array(y)
    groups, distinct = pd.factorize(rows)
    if len(distinct) > 0.95 * len(y) or len(distinct) < 2 * _FEWEST_ROWS_TO_TELL:
        return None
    is_fine = any(2 * column.nunique() > len(distinct) for _, column in features.items())
    return groups if is_fine else None


def gives_target_away(column: pd.Series, y: Array, is_classes: bool) -> bool:
    """Whether this column alone predicts the target all but perfectly."""
    step = 1 + len(y) // _SAMPLE
    column, y = column.iloc[::step], y[::step]
    if len(y) < 2 * _FEWEST_ROWS_TO_TELL or np.ptp(y) == 0:
        return False
    is_factor = column.dtype == "category"
    values = column.cat.codes.to_numpy() if is_factor else column.to_numpy()
    distinct, value_of_row, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return False
    if not is_classes:
        ranks = (counts.cumsum() - counts / 2)[value_of_row]
        return not is_factor and abs(np.corrcoef(ranks, pd.Series(y).rank())[0, 1]) > 0.995
    by_value = np.zeros((len(distinct), y.max() + 1), int)
    np.add.at(by_value, (value_of_row, y), 1)
    mistakes = len(y) - by_value.max(axis=1).sum()
    if 5 * len(distinct) > len(y):  # so many values would fit anything; count the cuts needed
        cuts = np.count_nonzero(np.diff(by_value.argmax(axis=1)))
        mistakes += max(0, cuts - (by_value.shape[1] - 1))
    return bool(mistakes <= 0.02 * (len(y) - by_value.sum(axis=0).max()))
