"""Dates, as days since 1970."""

import numpy as np
import pandas as pd

from parity.errors import InputError
from python_impl.arrays import Floats
from python_impl.encoding import as_days

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_LOOKS_LIKE_A_DATE = (
    rf"\d{{1,4}}[-/.]\d\d?[-/.]\d|\d{{4}}-\d\d|\d\d?/\d{{4}}|(\d\d?[ -]?)?{_MONTH}[ -]?\d"
)
_DAYS = [
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d.%m.%y",
    "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y",
]  # fmt: skip
_MONTHS = ["%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%b-%y"]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", ":%H:%M:%S"]
_SAMPLE = 200


def from_days(days: pd.Series) -> pd.Series:
    return (days * 86_400e6).round().astype("datetime64[us]")


def look_like_dates(texts: pd.Series) -> bool:
    return bool(_sample(texts).str.match(_LOOKS_LIKE_A_DATE).mean() >= 0.5)


def _sample(texts: pd.Series) -> pd.Series:
    return texts.iloc[:: 1 + len(texts) // _SAMPLE]


def readings(texts: pd.Series, given_format: str | None) -> dict[str, Floats]:
    """By format, each different way to read the most texts as dates; NaN where it fails."""
    texts = texts.str.removesuffix(" UTC").replace(["now", "today"], "")  # pandas reads the clock
    sample = _sample(texts)
    if given_format and not np.isnan(_parse(sample, given_format)).all():
        return {given_format: _parse(texts, given_format)}
    if not look_like_dates(texts):
        return {}
    formats = ["ISO8601", *_MONTHS, *(day + time for day in _DAYS for time in _TIMES)]
    plausible = [form for form in formats if np.isnan(_parse(sample, form)).mean() < 0.5]
    parsed = {form: _parse(texts, form) for form in plausible}
    fewest = min((np.isnan(days).sum() for days in parsed.values()), default=0)
    best: dict[str, Floats] = {}
    for form, days in parsed.items():
        is_new = not any(np.array_equal(days, other, equal_nan=True) for other in best.values())
        if np.isnan(days).sum() == fewest and is_new:
            best[form] = days
    return best


def century_in_doubt(form: str, days: Floats) -> bool:
    """Two digits are read as 1969 to 2068, so a birth in '55 would lie far in the future."""
    return "%y" in form and bool(np.nanmax(days) > min(np.nanmin(days) + 50 * 365, 70 * 365))


def _parse(texts: pd.Series, form: str) -> Floats:
    try:
        return as_days(pd.to_datetime(texts, format=form, errors="coerce", utc=True))
    except ValueError as error:
        raise InputError(f"--date-format {form} cannot be used: {error}") from None
