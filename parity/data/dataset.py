"""A Dataset fixes, once for all engines, the features, the level order and the positive class."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from parity.read.columns import Spellings
from parity.read.kinds import kind_of, plain_table
from parity.wording import counted, listed, quoted
from python_impl.arrays import Array, Floats, Integers
from python_impl.collation import in_level_order


@dataclass(frozen=True)
class Dataset:
    name: str
    target: str
    features: pd.DataFrame  # as they were read, indexed by the table's row numbers from 1
    y: Array  # numbers, or places in `classes`
    classes: list[str]  # empty for numbers; of two, the second is positive
    lines: Integers
    unit: str
    table_rows: int  # with those that have no target
    notes: list[str]
    left_out: dict[str, str]  # why, by column
    table_columns: list[str]
    spellings: Spellings
    is_ordered: bool  # the classes
    groups: Array | None = None
    times: Array | None = None
    weights: Floats | None = None  # all above 0

    def take(self, rows: Integers) -> Self:
        return replace(
            self,
            features=self.features.iloc[rows],
            y=self.y[rows],
            lines=self.lines[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def plain(self) -> Self:
        """With only doubles and categoricals, as the bundled models take them."""
        dates = [name for name, column in self.features.items() if kind_of(column) == "date"]
        notes = [f"Dates are used as numbers of days: {quoted(dates)}."] if dates else []
        return replace(self, features=plain_table(self.features), notes=[*self.notes, *notes])

    def labelled(self) -> pd.DataFrame:
        """The features with the target as a last column, as R takes them."""
        levels = ["FALSE", "TRUE"] if self.classes == ["False", "True"] else self.classes
        y = pd.Categorical.from_codes(self.y, levels, self.is_ordered) if levels else self.y
        return pd.concat(
            [self.features, pd.Series(y, self.features.index, name=self.target)], axis=1
        )

    def gap_notes(self, fate: str) -> list[str]:
        missing = self.features.isna().sum()
        where = listed((f"{name!r}: {count:,}" for name, count in missing.items() if count), 20)
        return [f"{counted(missing.sum(), 'missing cell')} ({where}): {fate}."] if where else []

    def fingerprint(self) -> str:
        """Of the values, so it is the same for every format that they are saved in."""
        digest = hashlib.sha256(repr([*self.features, *self.classes]).encode())
        digest.update(
            pd.util.hash_pandas_object(plain_table(self.features), index=False).to_numpy()
        )
        digest.update(self.y.astype(float).tobytes())
        digest.update(b"" if self.weights is None else self.weights.tobytes())
        for column in (own for _, own in self.labelled().items() if own.dtype == "category"):
            levels = list(column.cat.categories)
            if column.cat.ordered or (
                column.name != self.target and levels != in_level_order(levels)
            ):
                digest.update(repr((levels, column.cat.ordered)).encode())
        return digest.hexdigest()[:16]
