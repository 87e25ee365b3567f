"""Numbers as people write them: with either decimal mark, grouped digits and currency signs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.read.table import is_number
from python_impl.arrays import Floats

_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
GAPS = ["", "NA", *_SPREADSHEET_ERRORS]
# In a column of numbers only. In a column of text, these are levels like any other.
MISSING_WORDS = [*map(str.lower, GAPS), "n/a", "nan", "null", "none", "?", "-", "--", "."]

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₩₹₽₺₪₫₱฿])"
_SAMPLE = 200
_THOUSANDS = r"[-+]?([1-9]\d{0,2}([.,]\d{3})?|0)"


def _pattern(decimal: str, grouping: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{grouping} ']\d{{3}})+)"
    return rf"(?i)[-+]?(({whole}(\{decimal}\d*)?|\{decimal}\d+)(e[-+]?\d+)?|inf|infinity)"


_STYLES = {"point": (".", ","), "comma": (",", ".")}


def parse_plain(cells: pd.Series) -> Floats | None:
    """The quick way, for a column that holds only plain numbers and leaves no doubt."""
    text = pa.array(cells)
    text = pc.if_else(pc.is_in(text, pa.array(["", "NA"])), None, text)
    try:
        numbers: Floats = pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    is_padded = pc.any(pc.match_substring_regex(text, r"^0\d|^\d{16,}$")).as_py()
    has_fraction = (numbers != np.floor(numbers))[~np.isnan(numbers)].any()
    if is_padded or (
        has_fraction
        and all(
            pc.all(pc.match_substring_regex(part, f"^{_THOUSANDS}$")).as_py() is not False
            for part in (text[:_SAMPLE], text)
        )
    ):
        return None
    return numbers


def parse(texts: pd.Series, decimal: str) -> Floats:
    """NaN where a text is no number in this style."""
    mark, grouping = _STYLES[decimal]
    texts = (
        texts.str.replace("[⁰¹²³⁴-⁹]", "^", regex=True).str.normalize("NFKC").str.replace("−", "-")
    )
    texts = texts.str.replace(f"^{_CURRENCY} ?\\(", "(", regex=True)
    texts = texts.str.replace(r"^\((.+)\)$|^(.*\d)-$", r"-\1\2", regex=True)
    texts = texts.str.replace(f"^(-?){_CURRENCY} ?| ?{_CURRENCY}$", r"\1", regex=True)
    is_percent = texts.str.endswith("%").to_numpy()
    texts = texts.str.rstrip("% ")
    texts = texts.where(texts.str.fullmatch(_pattern(mark, grouping)))
    digits = texts.str.replace(f"[{grouping} ']", "", regex=True).str.replace(mark, ".")
    numbers = np.array(pc.cast(pa.array(digits), pa.float64()), dtype=float)
    # As a spreadsheet stores them. Among percentages, a bare 12 could be either 12% or 1200%.
    mostly_percent = 2 * is_percent.sum() > len(numbers)
    numbers[(is_percent != mostly_percent) & (numbers != 0)] = np.nan
    return numbers / 100 if mostly_percent else numbers


def marks_by_column(cells: pd.DataFrame) -> dict[str, set[str]]:
    """For each column of numbers with a point or a comma, the marks that it can be read with."""
    marks: dict[str, set[str]] = {}
    for name, column in cells.select_dtypes("str").items():
        texts = column[~column.str.lower().isin(MISSING_WORDS)].drop_duplicates()
        if texts.str.contains("[.,]").any():
            parts = (texts[:_SAMPLE], texts)
            own = {s for s in _STYLES if not any(np.isnan(parse(part, s)).any() for part in parts)}
            marks |= {name: own} if own else {}
    return marks


def among(texts: Iterable[str]) -> list[float]:
    return [float(text) for text in texts if is_number(text)]
