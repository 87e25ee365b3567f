"""Spot rows that are not cases, and columns that are not features."""

import re

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.read.kinds import Kind
from parity.read.table import SUMMARY_WORDS, Table, key
from python_impl.arrays import Array

IS_COUNTER = "counts the rows"
IS_IDENTIFIER = "looks like an identifier or free text"
IDENTIFIERS = (IS_COUNTER, IS_IDENTIFIER)

_WHO = "subject|subj|usubj|patient|participant|respondent|speaker|customer|cust|user|person|animal"
_WHO_NAME = re.compile(rf"({_WHO}) ?(id|no|nr|num|number|code)?")
_ID_NAME = re.compile(
    r"(.* )?(id|uid|uuid|guid|mrn|seqn|identifier)( \d+)?|id .*"
    r"|(p|pt|pat|e|s|hh|case|study|record|sample|visit|order|emp)id"
)
_COUNTER_NAME = re.compile(r"(.* )?(no|nr|number|key|index|idx|row|serial|case|obs)|unnamed 0")
_FEWEST_ROWS_TO_TELL = 10
_SAMPLE = 5000


def refuse_totals_row(table: Table, columns: list[pd.Series]) -> None:
    last = len(table.cells) - 1
    numbers = [column.to_numpy() for column in columns if column.dtype.kind == "f"]
    for row in sorted({0, max(last - 2, 0), max(last - 1, 0), last}):
        if _is_labelled_as_summary(table.cells, numbers, row) or _is_sum_of_the_others(
            numbers, row
        ):
            raise InputError(
                f"The row on {table.where(row)} looks like a totals row and not like a case. "
                f"Remove it, or use --skip-line {table.lines[row]}."
            )


def _is_labelled_as_summary(cells: pd.DataFrame, numbers: list[Array], row: int) -> bool:
    """A rare level may be called 'average' too, so the numbers must bear the label out."""
    name, label = next(((n, cell) for n, cell in cells.iloc[row].items() if str(cell)), ("", ""))
    if key(str(label)) not in SUMMARY_WORDS or (cells[name] == label).sum() > 1:
        return False
    filled = [v for v in numbers if not np.isnan(v[row]) and np.isfinite(v).sum() > 1]
    return "total" in key(label) or any(
        abs(v[row] - np.nanmean(v)) < 0.02 * np.nanstd(v) or np.isclose(2 * v[row], np.nansum(v))
        for v in filled
    )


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


def why_not_a_feature(column: pd.Series, kind: Kind, y: Array, is_classes: bool) -> str | None:
    distinct, known = column.nunique(), column.count()
    fewest = 4 if _WHO_NAME.fullmatch(_words(str(column.name))) else _FEWEST_ROWS_TO_TELL
    if distinct < fewest or kind == "date":
        return None
    if kind == "number" and (column.dropna() % 1).any():
        return None
    if is_named_like_an_id(str(column.name)):
        return IS_IDENTIFIER
    if kind == "number":
        is_counter = distinct > 0.98 * known and _counts(column, y, is_classes)
        return IS_COUNTER if is_counter else None
    is_prose = distinct > 50 and np.median(column.cat.categories[:_SAMPLE].str.count(" ")) >= 5
    return IS_IDENTIFIER if 2 * distinct > known or is_prose else None


def is_named_like_an_id(name: str) -> bool:
    return any(pattern.fullmatch(_words(name)) for pattern in (_WHO_NAME, _ID_NAME))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).lower()


def _counts(column: pd.Series, y: Array, is_classes: bool) -> bool:
    """For whole numbers that are all different. Years are such too, and may be all that matters."""
    low, span = column.min(), column.max() - column.min()
    is_dense = span < 2 * len(column)
    is_in_order = is_dense or column.dropna().is_monotonic_increasing
    if is_in_order and _COUNTER_NAME.fullmatch(_words(str(column.name))):
        return True
    if is_dense and (0 <= low <= 1 + len(column) / 50 or low >= 10_000):
        return True
    # Numbers that were handed out class by class.
    return (
        is_classes and is_in_order and not 1500 < low < 2100 and gives_target_away(column, y, True)
    )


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
