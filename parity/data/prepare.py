"""The repairs that are learnt from a training set, the same for R and for Python."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from parity.data.findings import Finding, Findings
from parity.read.kinds import as_levels, as_plain, kind_of
from python_impl.arrays import Integers
from python_impl.encoding import MAX_LEVELS, factor_positions

FILLED = (
    "filled from each training set, text with a level of its own and numbers with the median, "
    "beside a column that marks the gaps if there are many"
)
_GAPS_WORTH_MARKING = 10


class _Recoding(NamedTuple):
    known: pd.Index  # the levels that the training rows declare
    dtype: pd.CategoricalDtype
    new_codes: Integers  # by place in `known`; then for any other level, and for a gap
    counts: Integers  # likewise, of the training rows

    def places(self, column: pd.Series) -> Integers:
        given = column.array
        if not (column.dtype == "category" and given.categories.equals(self.known)):
            given = as_levels(column).array
        found = self.known.get_indexer(given.categories)
        places: Integers = np.append(np.where(found < 0, len(self.known), found), -1)[given.codes]
        return places


class Preparation(BaseEstimator):  # type: ignore[misc]
    """Gives doubles and categoricals, with gaps filled and the levels fixed."""

    def __init__(self, fill_numbers: bool = True) -> None:
        self.fill_numbers = fill_numbers

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        X = _plain(X)
        factors = X.columns[factor_positions(X)]
        self.recodings_ = {name: _learn_levels(X[name]) for name in factors}
        self.left_out_ = [n for n, new in self.recodings_.items() if len(new.dtype.categories) < 2]
        numbers = X.drop(columns=factors) if len(factors) else X
        ordered = np.sort(numbers.to_numpy(float).T)  # NaN sorts last
        known, each = (~np.isnan(ordered)).sum(axis=1), np.arange(len(ordered))
        middles = ordered[each, (known - 1) // 2] + ordered[each, known // 2]
        # A column of ones and blanks would be constant, and a median can hide other gaps too.
        is_flag = (ordered[:, :1] == ordered[each, known - 1, None]).all(axis=1)
        medians = np.nan_to_num(middles / 2)
        fills = np.where(is_flag & (known < len(X)), medians == 0, medians)
        self.fills_ = dict(zip(numbers.columns.tolist(), fills, strict=True))
        is_marked = (np.minimum(known, len(X) - known) >= _GAPS_WORTH_MARKING) & ~is_flag
        marked = numbers.columns[is_marked] if self.fill_numbers else []
        self.marks_ = {name: _unused(f"{name} (missing)", list(X)) for name in marked}
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        repaired, changed = _plain(X), dict[str, Any]()
        numbers = repaired[list(self.fills_)] if self.recodings_ else repaired
        if self.fill_numbers:
            values = numbers.to_numpy(float)
            for at in np.flatnonzero(np.isnan(values).any(axis=0)):
                name = numbers.columns[at]
                changed[name] = np.where(np.isnan(values[:, at]), self.fills_[name], values[:, at])
        for name, mark in self.marks_.items():
            changed[mark] = np.isnan(repaired[name].to_numpy()).astype(float)
        for name, new in self.recodings_.items():
            codes = new.new_codes[new.places(repaired[name])]
            changed[name] = pd.Categorical.from_codes(codes, dtype=new.dtype, validate=False)
        if changed:  # all at once, since pandas pays for every column that it replaces
            kept = {name: own.array for name, own in repaired.items() if name not in changed}
            order = [*repaired.columns.tolist(), *self.marks_.values()]
            repaired = pd.DataFrame(
                {name: changed[name] if name in changed else kept[name] for name in order},
                repaired.index,
                copy=False,
            )
        if len(self.left_out_) == X.shape[1]:  # a model needs some column, if only a constant
            return pd.DataFrame({self.left_out_[0]: 0.0}, X.index)
        return repaired.drop(columns=self.left_out_) if self.left_out_ else repaired

    def findings(self, test: pd.DataFrame) -> Findings:
        found = Findings((Finding.ONE_LEVEL, name) for name in self.left_out_)
        for name, new in self.recodings_.items():
            found[Finding.POOLED, name] += int((new.counts > 0).sum() > len(new.dtype.categories))
            found[Finding.UNSEEN, name] += int((new.counts[new.places(test[name])] == 0).sum())
        return found


def prepare_hint(features: pd.DataFrame) -> str:
    """What to add to an error from a user's own code, which got this table as it is."""
    has_levels = any(kind_of(column) != "number" for _, column in features.items())
    has_gaps = features.isna().any(axis=None)
    trouble = " and ".join(["gaps"] * int(has_gaps) + ["columns that are not numbers"] * has_levels)
    return trouble and (
        f"\nYour code gets the table as it is, with {trouble}. If it is not written for those, "
        "--prepare fills the gaps and fixes the levels first."
    )


def _plain(X: Any) -> pd.DataFrame:
    """A new frame. Most columns are plain already, and wide tables would pay for each."""
    table = pd.DataFrame(X).copy(deep=False)
    for name, dtype in table.dtypes.items():
        if dtype != np.float64 and not (dtype == "category" and dtype.categories.dtype == "str"):
            table[name] = as_plain(table[name])
    return table


def _learn_levels(column: pd.Series) -> _Recoding:
    known, ordered = column.cat.categories, column.cat.ordered
    names = [*known, "", _unused("(missing)", list(known))]
    counts = np.bincount(column.array.codes.astype(int) % len(names), minlength=len(names))
    seen = counts > 0
    own = seen.copy()
    if seen.sum() > MAX_LEVELS and not ordered:
        own[np.argsort(-counts, kind="stable")[MAX_LEVELS - 1 :]] = False
    levels = [name for name, has_own in zip(names, own, strict=True) if has_own]
    new_codes = np.where(own, own.cumsum() - 1, len(levels))
    if (own != seen).any():
        levels.append(_unused("(other)", levels))
    new_codes[~seen] = new_codes[counts.argmax()]
    return _Recoding(known, pd.CategoricalDtype(levels, ordered), new_codes, counts)


def _unused(name: str, taken: list[str]) -> str:
    return _unused(f"({name})", taken) if name in taken else name
