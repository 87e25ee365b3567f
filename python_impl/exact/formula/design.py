"""R's model matrix, learnt from the training rows and replayed on new ones."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from python_impl.arrays import Array, Floats
from python_impl.encoding import levels_of
from python_impl.exact.formula.contrasts import polynomial
from python_impl.exact.formula.evaluation import Memory, evaluate
from python_impl.exact.formula.levels import as_factor
from python_impl.exact.formula.syntax import Expression
from python_impl.exact.formula.terms import Term, Terms, expand


class Rows(NamedTuple):
    matrix: Floats  # NaN in an incomplete row
    offset: Floats


@dataclass(frozen=True)
class Coding:
    """How a variable becomes columns."""

    levels: list[str] | None  # None for numbers
    suffixes: list[str]  # of its columns, or of its contrasts
    contrasts: Floats | None = None  # by level and column

    @classmethod
    def of_levels(cls, levels: list[str], is_ordered: bool) -> Self:
        count = len(levels)
        if not is_ordered:
            return cls(levels, levels[1:], np.eye(count)[:, 1:])
        suffixes = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))][: count - 1]
        return cls(levels, suffixes, polynomial(count))


@dataclass(frozen=True)
class Design:
    terms: Terms
    codings: dict[int, Coding]  # for the variables that are in a term
    memory: Memory

    @classmethod
    def learn(
        cls, formula: Expression, table: pd.DataFrame, usable: Array
    ) -> tuple[Self, Rows, Any, Array]:
        """With the complete ones among the `usable` rows: their matrix, response and mask.

        As in R, variables are worked out before any row is dropped, and levels counted after.
        """
        terms, memory = expand(formula, table.columns), Memory()
        values = [_variable(variable, table, memory) for variable in terms.variables]
        response = _variable(terms.response, table, memory) if terms.response else None
        kept = usable.copy()
        for value in values if response is None else [response, *values]:
            kept &= ~np.asarray(value.isna()).reshape(len(table), -1).any(axis=1)
        if not kept.any():
            raise ValueError("No row is complete.")
        if not kept.all():
            values = [v[kept] for v in values]
            response = None if response is None else response[kept]
        used = sorted(Term().union(*terms.terms))
        values = [as_factor(v) if getattr(v, "dtype", None) == "str" else v for v in values]  # once
        design = cls(terms, {at: _coding(terms.variables[at], values[at]) for at in used}, memory)
        return design, design._rows(dict(enumerate(values)), kept.sum()), response, kept

    def rows(self, table: pd.DataFrame) -> Rows:
        memory = Memory(*map(dict, vars(self.memory).values()))
        wanted = [*self.codings, *self.terms.offsets]
        values = {at: _variable(self.terms.variables[at], table, memory) for at in wanted}
        return self._rows(values, len(table))

    def names(self) -> list[str]:
        names = ["(Intercept)"] * self.terms.has_intercept
        for parts in self._parts():
            labels = [
                [f"{self.terms.variables[at]}{suffix}" for suffix in self._suffixes(at, is_full)]
                for at, is_full in parts
            ]
            names += reduce(lambda ones, others: [f"{a}:{b}" for b in others for a in ones], labels)
        return names

    def _suffixes(self, at: int, is_full: bool) -> list[str]:
        coding = self.codings[at]
        return coding.levels if is_full and coding.levels else coding.suffixes

    def _parts(self) -> list[list[tuple[int, bool]]]:
        """By term, its variables and whether each gets a column for every level. A factor does
        unless the term without it lies within an earlier one."""
        terms, parts = self.terms.terms, []
        lacks_constant = not self.terms.has_intercept
        for number, term in enumerate(terms):
            own = []
            for at in sorted(term):
                is_factor, rest = self.codings[at].levels is not None, term - {at}
                is_covered = not (is_factor and rest) or any(rest <= t for t in terms[:number])
                own.append((at, is_factor and (lacks_constant or not is_covered)))
                lacks_constant &= not is_factor
            parts.append(own)
        return parts

    def _rows(self, values: dict[int, Any], count: int) -> Rows:
        blocks = [np.ones((int(self.terms.has_intercept), count))]
        for parts in self._parts():
            columns = (self._columns(at, values[at], is_full) for at, is_full in parts)
            blocks.append(
                reduce(lambda ones, others: (others[:, None] * ones).reshape(-1, count), columns)
            )
        offsets = (np.ravel(values[at].astype(float)) for at in self.terms.offsets)
        return Rows(np.concatenate(blocks).T, sum(offsets, np.zeros(count)))

    def _columns(self, at: int, value: Any, is_full: bool) -> Floats:
        """Columns × rows."""
        coding, variable = self.codings[at], self.terms.variables[at]
        if coding.levels is None or coding.contrasts is None:
            if isinstance(value, pd.Series) and value.dtype.kind not in "biuf" and value.count():
                raise ValueError(f"{variable} held numbers in training, and now holds text.")
            return np.atleast_2d(value.to_numpy(float, na_value=np.nan).T)
        if coding.levels == ["FALSE", "TRUE"] and value.dtype.kind in "iuf":
            value = value.astype("boolean")
        factor = as_factor(value).array
        place_of = {level: at for at, level in enumerate(coding.levels)}
        places = np.array([place_of.get(level, -1) for level in factor.categories.tolist()], int)
        if (is_unseen := np.append(places < 0, False)[factor.codes]).any():
            level = factor[is_unseen.argmax()]
            raise ValueError(f"{variable} has the level {level!r}, unseen in training.")
        by_level = np.eye(len(coding.levels)) if is_full else coding.contrasts
        with_gap = np.vstack([by_level[places], np.full(by_level.shape[1], np.nan)])
        return np.asarray(with_gap.T[:, factor.codes])


def _variable(expression: Expression, table: pd.DataFrame, memory: Memory) -> Any:
    value = evaluate(expression, table, memory)
    if not isinstance(value, pd.Series | pd.DataFrame):
        raise ValueError(f"{expression} does not have a value for each row.")
    return value


def _coding(variable: Expression, value: Any) -> Coding:
    if isinstance(value, pd.DataFrame):
        count = value.shape[1]
        return Coding(None, [str(n + 1) for n in range(count)] if count > 1 else [""])
    if value.dtype.kind in "iuf":
        return Coding(None, [""])
    factor = as_factor(value)
    levels = levels_of(factor, only_present=value.dtype.kind != "b")
    if len(levels) < 2:
        raise ValueError(f"{variable} has only one level in the complete rows, and R needs two.")
    return Coding.of_levels(levels, factor.dtype.ordered)
