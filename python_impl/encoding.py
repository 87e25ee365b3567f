"""Turn a frame of numbers, categoricals and text into the matrices that R would build."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from python_impl.arrays import Floats, Integers
from python_impl.collation import in_level_order

MAX_LEVELS = 53  # R's forest stores a set of levels as the bits of one double


def as_days(moments: pd.Series) -> Floats:
    """Since 1970, as R holds a date."""
    if moments.dtype.kind == "M":
        moments = pd.to_datetime(moments, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return np.array(moments / pd.Timedelta(days=1), dtype=float)


def without_midnight(moment: str) -> str:
    return moment.removesuffix(" 00:00:00")


def levels_of(column: pd.Series, only_present: bool) -> list[Any]:
    if column.dtype != "category":
        return in_level_order(column.dropna().unique())
    levels, codes = column.cat.categories, column.array.codes
    return list((levels[np.unique(codes[codes >= 0])] if only_present else levels).tolist())


def as_text_levels(
    column: pd.Series, name: Callable[[pd.Index], Iterable[str]], only_present: bool
) -> pd.Series:
    """A categorical of the values' names, in R's order or its own. Equal names are one level."""
    if column.dtype == "category":
        codes, values, is_ordered = (
            column.array.codes,
            column.dtype.categories,
            column.dtype.ordered,
        )
        counts = np.bincount(codes[codes >= 0], minlength=len(values))
        order = np.flatnonzero(counts >= only_present).tolist()
    else:
        (codes, values), is_ordered = column.factorize(), False
        place = {value: at for at, value in enumerate(values.tolist())}
        order = [place[value] for value in in_level_order(place)]
    names, levels, new_codes = list(name(values)), dict[str, int](), np.full(len(values) + 1, -1)
    new_codes[order] = [levels.setdefault(names[at], len(levels)) for at in order]
    dtype = pd.CategoricalDtype(pd.Index(list(levels), dtype="str"), is_ordered)
    levelled = pd.Categorical.from_codes(new_codes[codes], dtype=dtype, validate=False)
    return pd.Series(levelled, column.index, name=column.name)


def factor_positions(frame: pd.DataFrame) -> list[int]:
    return [i for i, dtype in enumerate(frame.dtypes) if dtype.kind not in "biufMm"]


@dataclass(frozen=True)
class Encoding:
    """What the training frame looked like, to be replayed on new rows."""

    names: list[str]
    levels: dict[int, list[Any]]  # by the position of each factor
    ordered: frozenset[int]

    @classmethod
    def learn(cls, frame: pd.DataFrame, only_present: bool, text_is_ordered: bool = False) -> Self:
        """R's glm forgets the levels that no training row has; its forest keeps them, and takes
        text as its rank among the training rows' values."""
        factors = {at: frame.iloc[:, at] for at in factor_positions(frame)}
        return cls(
            [str(name) for name in frame.columns],
            {at: levels_of(column, only_present) for at, column in factors.items()},
            frozenset(
                at for at, c in factors.items() if getattr(c.dtype, "ordered", text_is_ordered)
            ),
        )

    def level_counts(self) -> Integers:
        """The number of levels of each feature that the forest splits as a set, or else 0."""
        counts = np.zeros(len(self.names), np.int64)
        for at, levels in self.levels.items():
            counts[at] = len(levels) if len(levels) > 1 and at not in self.ordered else 0
        return counts

    def matrix(self, frame: pd.DataFrame) -> Floats:
        """One column per feature. Levels count from 0, and from 1 where they act as numbers."""
        if frame.shape[1] != len(self.names):
            raise ValueError(f"X has {frame.shape[1]} features; expected {len(self.names)}.")
        if not self.levels and all(dtype.kind in "biuf" for dtype in frame.dtypes):
            x: Floats = frame.to_numpy(dtype=float, na_value=np.nan)
        else:
            x = np.empty(frame.shape, order="F")
            for at, (_, column) in enumerate(frame.items()):
                if at in self.levels:
                    x[:, at] = self._codes(at, column)
                else:
                    x[:, at] = (
                        as_days(column)
                        if column.dtype.kind in "Mm"
                        else column.to_numpy(float, na_value=np.nan)
                    )
        if not np.isfinite(x).all():
            row, at = np.argwhere(~np.isfinite(x))[0]
            what = "a missing value (NaN)" if np.isnan(x[row, at]) else "an infinite value"
            raise ValueError(f"Column {self.names[at]!r} has {what} in row {row}. Fill it first.")
        return x

    def design(self, frame: pd.DataFrame) -> Floats:
        """R's model matrix: an intercept, and an indicator for each level but the first."""
        columns = [np.ones(len(frame))]
        for at, column in enumerate(self.matrix(frame).T):
            if at in self.levels:
                codes = column - (at in self.ordered)
                columns += [codes == code for code in range(1, len(self.levels[at]))]
            else:
                columns.append(column)
        return np.array(columns, dtype=float).T

    def design_names(self) -> list[str]:
        names = ["(Intercept)"]
        for at, name in enumerate(self.names):
            names += [f"{name}={v}" for v in self.levels[at][1:]] if at in self.levels else [name]
        return names

    def _codes(self, at: int, column: pd.Series) -> Floats:
        given = column.array if column.dtype == "category" else pd.Categorical(column)
        known = {level: code + (at in self.ordered) for code, level in enumerate(self.levels[at])}
        by_given_code = [known.get(level, -1) for level in given.categories.tolist()]
        codes: Floats = np.array([*by_given_code, np.nan])[given.codes]
        if (codes < 0).any():
            level = given[np.argmax(codes < 0)]
            raise ValueError(
                f"Column {self.names[at]!r} has the level {level!r}, unseen in training."
            )
        return codes
