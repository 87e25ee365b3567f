"""A data frame that R saved, with each column as R means it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.options import ReadOptions
from parity.read.r_file import RValue, read_r_objects
from parity.read.table import Table, key, tidy
from parity.read.typed import from_frame
from parity.wording import quoted, suggestion

_PLAIN_CLASSES = {
    "AsIs", "numeric", "integer", "double", "character", "logical", "matrix", "array", "ts",
    "units", "labelled", "haven_labelled", "haven_labelled_spss", "vctrs_vctr", "glue",
}  # fmt: skip
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_NA_INTEGER64 = -(2**63)


def read_r_table(path: Path, options: ReadOptions, known: str) -> Table:
    objects = read_r_objects(path, options.encoding)
    try:
        frame = _chosen(objects, path.name, options.sheet, known)
        names = [tidy(name or "") for name in frame.texts_of("names")]
        found = [_column(item) for item in frame.items()]
    except UnicodeError as error:
        raise InputError(
            f"{path.name} holds text of no stated encoding ({error}). Name it, as in "
            "--encoding latin1."
        ) from None
    unreadable = {n: what for n, what in zip(names, found, strict=True) if isinstance(what, str)}
    columns = [
        pd.Series(np.nan if isinstance(c, str) else c, name=n)
        for n, c in zip(names, found, strict=True)
    ]
    return from_frame(
        pd.concat(columns, axis=1) if columns else pd.DataFrame(), path.name, unreadable
    )


def _chosen(objects: dict[str, RValue], file: str, asked: str | None, known: str) -> RValue:
    frames = {name: value for name, value in objects.items() if "data.frame" in value.classes}
    if not frames:
        kinds = [value.kind for value in objects.values()]
        raise InputError(f"{file} holds no data frame, but {quoted(kinds) or 'nothing'}.")
    if asked and "" not in frames:
        if asked not in frames:
            raise InputError(f"{file} has no data frame {asked!r}. {suggestion(asked, frames)}")
        return frames[asked]
    fitting = [
        n for n, f in frames.items() if key(known) in map(key, map(str, f.texts_of("names")))
    ]
    if len(frames) > 1 and len(fitting) != 1:
        raise InputError(
            f"{file} has {len(fitting) or 'no'} data frames with a column {known!r}. "
            f"Choose one of {quoted(fitting or frames)} with --sheet."
        )
    return frames[(fitting or list(frames))[0]]


def _column(value: RValue) -> Any:
    """Its values, or else what it holds in words."""
    classes, attributes = set(value.classes), value.attributes
    if value.type not in ("REAL", "INT", "LGL", "STR"):
        return f"R's {value.kind}"
    if "dim" in attributes and attributes["dim"].numbers()[1:].prod() != 1:
        return "a matrix"
    if "factor" in classes:
        levels = ["<NA>" if level is None else level for level in value.texts_of("levels")]
        places, distinct = pd.Index(levels, dtype="str").factorize()
        codes = np.append(-1, places)[np.nan_to_num(value.numbers()).astype(int)]
        return pd.Categorical.from_codes(codes, distinct, "ordered" in classes)
    if value.type == "STR":
        texts = pd.Series(value.texts(), dtype="str")
        return texts.mask(texts.isin(value.texts_of("na_values")))
    numbers = pd.Series(value.numbers())
    if "integer64" in classes:
        whole = pd.Series(value.raw.value.view(np.int64))
        return whole.mask(whole == _NA_INTEGER64)
    if "Date" in classes:
        return _microseconds(numbers * _SECONDS["days"], "datetime64[us]")
    if "POSIXct" in classes:
        zone = next(iter(value.texts_of("tzone")), "") or "UTC"
        return _microseconds(numbers, "datetime64[us]").dt.tz_localize("UTC").dt.tz_convert(zone)
    if "difftime" in classes:
        return _microseconds(numbers * _SECONDS[value.texts_of("units")[0]], "timedelta64[us]")
    if unknown := classes - _PLAIN_CLASSES:
        return f"R's class {min(unknown)}"
    if "na_values" in attributes:
        numbers = numbers.mask(numbers.isin(attributes["na_values"].numbers()))
    if "na_range" in attributes:
        numbers = numbers.mask(numbers.between(*attributes["na_range"].numbers()))
    if value.type == "LGL":
        return numbers.astype("boolean" if numbers.hasnans else bool)
    return numbers.astype(int) if value.type == "INT" and not numbers.hasnans else numbers


def _microseconds(seconds: pd.Series, dtype: str) -> pd.Series:
    return (seconds.where(np.isfinite(seconds)) * 1e6).round().astype(dtype)
