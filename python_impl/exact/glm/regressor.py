"""R's `glm` and `lm`, as a scikit-learn regressor."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from python_impl.arrays import Floats
from python_impl.exact.formula.design import Design, Rows
from python_impl.exact.formula.syntax import names_in, parse
from python_impl.exact.glm.base import Glm, per_row
from python_impl.inputs import all_or_nothing, checked_frame, checked_numbers


class RGlm(RegressorMixin, Glm):  # type: ignore[misc]
    """`glm(formula, family(link), table)`. With no formula, `y ~ .` for `X` and `y`.

    `family="lm"` is gaussian with `lm`'s summary and its looser test for aliased columns.

    Fitted: `coefficients_` and `standard_errors_` (by R's names, NaN if aliased), `aliased_`,
    `deviance_`, `null_deviance_`, `df_residual_`, `dispersion_`, `aic_`, `n_dropped_`, `n_iter_`
    and `converged_`.
    """

    def __init__(
        self,
        formula: str | None = None,
        family: str = "gaussian",
        link: str | None = None,
        *,
        maxit: int = 25,
        epsilon: float = 1e-8,
    ) -> None:
        self.formula = formula
        self.family = family
        self.link = link
        self.maxit = maxit
        self.epsilon = epsilon

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, offset: Any = None) -> Self:
        """`sample_weight` is R's `weights`. With a formula, it and `offset` may name a column."""
        if self.formula is None:
            frame = checked_frame(self, X, fitting=True)
            response, self.n_dropped_ = checked_numbers(frame, y), 0
            self.design_, rows, *_ = Design.learn(
                parse("~ ."), _complete(frame), np.ones(len(frame), bool)
            )
            rows = rows if offset is None else rows._replace(offset=per_row(offset, frame, 0))
        else:
            rows, response, sample_weight = self._by_formula(X, y, sample_weight, offset)
        self.offset_ = offset if isinstance(offset, str) else offset is not None
        has_intercept = self.design_.terms.has_intercept
        self._fit_rows(
            rows, self.design_.names(), response, sample_weight, self.family, has_intercept
        )
        return self

    def predict(
        self, X: Any, offset: Any = None, type: Literal["response", "link"] = "response"
    ) -> Floats:
        """NaN for an incomplete row."""
        check_is_fitted(self, "coefficients_")
        if type not in ("response", "link"):
            raise ValueError(f"type is {type!r}; choose 'response' or 'link'.")
        if offset is None and self.offset_ is True:
            raise ValueError("The fit had an offset, so predict needs one too.")
        eta = self._linear_predictor(X, self.offset_ or None if offset is None else offset)
        return eta if type == "link" else self._means(eta)

    def _plain_rows(self, frame: pd.DataFrame) -> Rows:
        names = [names_in(variable)[0] for variable in self.design_.terms.variables]
        return self.design_.rows(_complete(frame).set_axis(names, axis=1))


def _complete(frame: pd.DataFrame) -> pd.DataFrame:
    if (gaps := np.argwhere(frame.isna().to_numpy())).size:
        row, name = gaps[0][0], frame.columns[gaps[0][1]]
        raise ValueError(f"Column {name!r} has a missing value (NaN) in row {row}. Fill it first.")
    return frame.rename(columns=lambda name: name if isinstance(name, str) else f"x{name}")
