"""The repairs that are learnt from a training set, the same for R and for Python."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from parity.data.findings import Finding, Findings
from python_impl.arrays import Array, Integers
from python_impl.encoding import MAX_LEVELS, factor_positions


class _Recoding(NamedTuple):
    dtype: pd.CategoricalDtype
    new_codes: Integers  # by the dataset's code, with missing cells last
    seen: Array


class Preparation(BaseEstimator):  # type: ignore[misc]
    """Fills missing cells and fixes the levels. It takes rows of a Dataset's features."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        factors = X.columns[factor_positions(X)]
        self.recodings_ = {name: _learn_levels(X[name].array) for name in factors}
        self.left_out_ = [n for n, new in self.recodings_.items() if len(new.dtype.categories) < 2]
        numbers = X.drop(columns=factors) if len(factors) else X
        ordered = np.sort(numbers.to_numpy(float).T)  # NaN sorts last
        known, each = (~np.isnan(ordered)).sum(axis=1), np.arange(len(ordered))
        middles = ordered[each, (known - 1) // 2] + ordered[each, known // 2]
        self.medians_ = dict(zip(numbers.columns.tolist(), np.nan_to_num(middles / 2), strict=True))
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        numbers = X[list(self.medians_)] if self.recodings_ else X
        gaps = numbers.columns[np.isnan(numbers.to_numpy(float)).any(axis=0)]
        if not self.recodings_ and not len(gaps):
            return X
        repaired = X.copy(deep=False)
        for name in gaps:
            repaired[name] = X[name].fillna(self.medians_[name])
        for name, new in self.recodings_.items():
            codes = new.new_codes[X[name].array.codes]
            repaired[name] = pd.Categorical.from_codes(codes, dtype=new.dtype, validate=False)
        if len(self.left_out_) == X.shape[1]:  # a model needs some column, if only a constant
            return pd.DataFrame({self.left_out_[0]: 0.0}, X.index)
        return repaired.drop(columns=self.left_out_) if self.left_out_ else repaired

    def findings(self, test: pd.DataFrame) -> Findings:
        found = Findings((Finding.ONE_LEVEL, name) for name in self.left_out_)
        for name, new in self.recodings_.items():
            found[Finding.POOLED, name] += int(new.seen.sum() > len(new.dtype.categories))
            found[Finding.UNSEEN, name] += int((~new.seen[test[name].array.codes]).sum())
        return found


def _learn_levels(column: pd.Categorical) -> _Recoding:
    names = column.categories.tolist()
    names.append(_unused("(missing)", names))
    counts = np.bincount(column.codes.astype(int) % len(names), minlength=len(names))
    seen = counts > 0
    own = seen.copy()
    if seen.sum() > MAX_LEVELS and not column.ordered:
        own[np.argsort(-counts, kind="stable")[MAX_LEVELS - 1 :]] = False
    levels = [name for name, has_own in zip(names, own, strict=True) if has_own]
    new_codes = np.where(own, own.cumsum() - 1, len(levels))
    if (own != seen).any():
        levels.append(_unused("(other)", levels))
    new_codes[~seen] = new_codes[counts.argmax()]
    return _Recoding(pd.CategoricalDtype(levels, column.ordered), new_codes, seen)


def _unused(name: str, taken: list[str]) -> str:
    return _unused(f"({name})", taken) if name in taken else name
