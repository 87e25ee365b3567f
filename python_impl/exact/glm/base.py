"""What the glm's two estimators share."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar
from sklearn.utils.validation import _check_sample_weight, check_consistent_length, check_is_fitted

from python_impl.arrays import Array, Floats
from python_impl.exact.formula.design import Design, Rows
from python_impl.exact.formula.evaluation import Memory, evaluate
from python_impl.exact.formula.levels import as_factor
from python_impl.exact.formula.syntax import Call, Expression, Name, names_in, parse
from python_impl.exact.glm.families import EPSILON, FAMILIES, LINKS, checked_names
from python_impl.exact.glm.iteration import Problem, Solution, iterate
from python_impl.exact.glm.least_squares import linear_predictor
from python_impl.exact.glm.statistics import coefficient_table, statistics_of
from python_impl.exact.glm.summary import Summary, summarise
from python_impl.inputs import checked_frame


class Glm(BaseEstimator):  # type: ignore[misc]
    def design(self, X: Any) -> Floats:
        """R's `model.matrix` for these rows."""
        return self._rows(X).matrix

    def coefficient_table(self) -> pd.DataFrame:
        """R's `coef(summary(model))`, with a row of NaN for an aliased column."""
        check_is_fitted(self, "statistics_")
        freedom = self.statistics_.df_residual if FAMILIES[self.family_].has_dispersion else None
        return coefficient_table(self.coefficients_, self.standard_errors_, freedom)

    def summary(self) -> Summary:
        check_is_fitted(self, "statistics_")
        return summarise(self)

    def _solve(self, problem: Problem) -> Solution:
        return iterate(problem)

    def _by_formula(self, X: Any, y: Any, weights: Any, offset: Any) -> tuple[Rows, Any, Floats]:
        """Learn the design. Return the complete rows, their response and their weights."""
        if not isinstance(X, pd.DataFrame) or X.empty:
            raise ValueError("With a formula, X must be a pandas frame with some rows.")
        table = X.rename(columns=str).reset_index(drop=True)
        if not table.columns.is_unique:
            raise ValueError("With a formula, each column needs a name of its own.")
        weights, offset = (
            per_row(given, table, default) for given, default in [(weights, 1), (offset, 0)]
        )
        formula, table = _with_response(parse(self.formula), table, y)
        self.design_, rows, response, kept = Design.learn(
            formula, table, ~np.isnan(weights + offset)
        )
        self.n_dropped_ = int((~kept).sum())
        return Rows(rows.matrix, rows.offset + offset[kept]), response, weights[kept]

    def _fit_rows(
        self,
        rows: Rows,
        names: list[str],
        response: Any,
        weights: Any,
        family: str,
        has_intercept: bool,
    ) -> None:
        self.family_, self.link_ = checked_names(family, self.link)
        weights = _check_sample_weight(weights, rows.offset, dtype=float, ensure_non_negative=True)
        y, trials = _as_means(response, self.family_)
        if (is_infinite := ~np.isfinite(rows.matrix).all(axis=0)).any() or np.isinf(
            rows.offset
        ).any():
            what = names[is_infinite.argmax()] if is_infinite.any() else "The offset"
            raise ValueError(f"{what} has an infinite value.")
        weights = weights if trials is None else weights * trials
        used = slice(None) if weights.all() else weights > 0
        if not weights.any():
            raise ValueError("Every row has a weight of zero.")
        problem = Problem(
            design=rows.matrix[used],
            y=y[used],
            weights=weights[used],
            trials=None if trials is None else trials[used],
            offset=rows.offset[used],
            family=self.family_,
            link=self.link_,
            maxit=check_scalar(self.maxit, "maxit", Integral, min_val=1),
            epsilon=check_scalar(self.epsilon, "epsilon", Real, min_val=0),
        )
        solution = self._solve(problem)
        self.statistics_ = facts = statistics_of(problem, solution, has_intercept)
        names = distinct(names)
        errors = np.sqrt(facts.dispersion * solution.variances)
        self.coefficients_ = dict(zip(names, solution.coefficients.tolist(), strict=True))
        self.standard_errors_ = dict(zip(names, errors.tolist(), strict=True))
        self.aliased_ = [name for name, value in self.coefficients_.items() if np.isnan(value)]
        self.deviance_ = facts.deviance
        self.null_deviance_ = facts.null_deviance
        self.aic_ = facts.aic
        self.dispersion_, self.df_residual_ = facts.dispersion, facts.df_residual
        self.n_iter_, self.converged_ = solution.iterations, solution.converged
        mu = LINKS[self.link_].inverse(solution.eta)
        is_saturated = "binomial" in self.family_ and (np.minimum(mu, 1 - mu) < 10 * EPSILON).any()
        self.separated_ = bool(is_saturated or not solution.converged)

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self, "coefficients_")
        if self.formula is None:
            return self._plain_rows(checked_frame(self, X, fitting=False))
        if not isinstance(X, pd.DataFrame):
            raise ValueError("With a formula, X must be a pandas frame.")
        return self.design_.rows(X.rename(columns=str).reset_index(drop=True))

    def _plain_rows(self, frame: pd.DataFrame) -> Rows:
        raise NotImplementedError

    def _linear_predictor(self, X: Any, offset: Any = None) -> Floats:
        return self._eta_of(self._rows(X)) + (0 if offset is None else per_row(offset, X, 0))

    def _eta_of(self, rows: Rows) -> Floats:
        eta = linear_predictor(rows.matrix, np.array([*self.coefficients_.values()]))
        if self.aliased_:  # a gap in a column that was dropped leaves R without a prediction too
            eta[np.isnan(rows.matrix).any(axis=1)] = np.nan
        return eta + rows.offset

    def _means(self, eta: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return LINKS[self.link_].inverse(eta)


def distinct(names: list[str]) -> list[str]:
    """A column may be called (Intercept), or like another's level."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name = f"`{name}`"
        taken[name] = None
    return list(taken)


def per_row(given: Any, table: Any, default: float) -> Floats:
    """From numbers, or from an expression such as "log(t)"."""
    if isinstance(given, str):
        given = evaluate(Name(given) if given in table else parse(given), table, Memory())
    values = np.full(len(table), float(default)) if given is None else np.asarray(given, float)
    check_consistent_length(table, values)
    return values


def _with_response(
    formula: Expression, table: pd.DataFrame, y: Any
) -> tuple[Expression, pd.DataFrame]:
    """`y` stands for the response's column if the table lacks it, as it does in a pipeline."""
    if isinstance(formula, Call) and formula.function == "~" and len(formula.arguments) == 1:
        if y is None:
            raise ValueError("The formula has no response, and no y was given.")
        formula = Call("~", (Name(distinct([*table, "y"])[-1]), *formula.arguments))
    named = names_in(formula.arguments[0]) if isinstance(formula, Call) else []
    if y is not None and (lacking := [name for name in named if name not in table]):
        check_consistent_length(table, y)
        table = table.assign(**{lacking[0]: pd.Series(y).array})
    return formula, table


def _as_means(response: Any, family: str) -> tuple[Floats, Array | None]:
    """The response as numbers, and the trials if it counts successes and failures."""
    is_binomial, trials = "binomial" in family, None
    if isinstance(response, pd.Series) and response.dtype.kind not in "biuf":
        if not is_binomial:
            raise ValueError(f"The response holds levels, and {family} needs numbers.")
        response = as_factor(response).cat.remove_unused_categories().cat.codes > 0
    y = np.asarray(response, float).reshape(len(response), -1)
    if y.shape[1] == 2 and is_binomial and (y >= 0).all():
        trials = y.sum(axis=1)
        y = y[:, :1] / np.where(trials, trials, 1)[:, None]
    if y.shape[1] > 1 and not is_binomial:
        raise ValueError(f"The response has {y.shape[1]} columns, and {family} takes one.")
    if y.shape[1] > 1 or not FAMILIES[family].takes(y[:, 0]).all():
        counts = ", or two columns of counts" * is_binomial
        raise ValueError(
            f"For {family}, the response must be {FAMILIES[family].takes_in_words}{counts}."
        )
    return y[:, 0], trials
