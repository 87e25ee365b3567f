"""Numbers as people write them: with either decimal mark, grouped digits and currency signs."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.read.table import Table
from python_impl.arrays import Floats

# In a column of numbers only. In a column of text, these are levels like any other.
MISSING_WORDS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", "."]

_CURRENCY = "[$€£¥₩₹₽₺₪₫₱฿]"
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
    has_fraction = (numbers != np.floor(numbers))[~np.isnan(numbers)].any()
    if has_fraction and all(
        pc.all(pc.match_substring_regex(part, f"^{_THOUSANDS}$")).as_py() is not False
        for part in (text[:_SAMPLE], text)
    ):
        return None
    return numbers


def parse(texts: pd.Series, decimal: str) -> Floats:
    """NaN where a text is no number in this style."""
    mark, grouping = _STYLES[decimal]
    texts = texts.str.normalize("NFKC").str.replace("−", "-")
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


def styles_shown(table: Table) -> set[str]:
    """The styles that some column of the table can only be read in."""
    shown = set()
    for _, column in table.cells.head(_SAMPLE).select_dtypes("str").items():
        texts = column[~column.str.lower().isin(MISSING_WORDS)]
        fitting = [style for style in _STYLES if not np.isnan(parse(texts, style)).any()]
        if len(fitting) == 1:
            shown.add(fitting[0])
    return shown
