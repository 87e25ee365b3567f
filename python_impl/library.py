"""The usual port: statsmodels and scikit-learn, set as close to R as they allow."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.families.links import Logit
from statsmodels.genmod.generalized_linear_model import GLM

from python_impl import logit
from python_impl.arrays import Floats, Integers
from python_impl.logistic import BinomialGlm
from python_impl.numeric import as_numbers


class _ClampedLogit(Logit):  # type: ignore[misc]
    def inverse(self, z: Floats) -> Floats:
        return logit.inverse_link(z)


class _ClampedBinomial(Binomial):  # type: ignore[misc]
    def deviance(self, endog: Floats, mu: Floats, *_weights: Any, **_more: Any) -> float:
        return logit.deviance(endog, mu)


class StatsmodelsGlm(BinomialGlm):
    """With its defaults, statsmodels is up to 0.95 off R's probabilities on aliased columns."""

    def _solve(self, design: Floats, y: Integers) -> logit.Glm:
        triangle, kept = logit.triangle_without_aliased(design, y)
        # The same fit on orthonormal columns: statsmodels raises on nearly collinear ones.
        orthonormal = solve_triangular(triangle[:, :-1], design[:, kept].T, trans="T").T
        model = GLM(y.astype(float), orthonormal, family=_ClampedBinomial(_ClampedLogit()))
        with warnings.catch_warnings(action="ignore"):  # separation shows in `converged_`
            fit = model.fit(
                maxiter=logit.MAX_ITERATIONS,
                atol=0.1 * logit.TOLERANCE,
                rtol=logit.TOLERANCE,
                wls_method="qr",
            )
        coefficients = np.full(design.shape[1], np.nan)
        coefficients[kept] = solve_triangular(triangle[:, :-1], fit.params)
        return logit.Glm(coefficients, fit.deviance, fit.fit_history["iteration"], fit.converged)


def sklearn_forest(trees: int) -> Pipeline:
    """Categoricals become codes, not indicators, so that a node tries as many features as R's."""
    forest = RandomForestClassifier(trees, max_features="sqrt", min_samples_leaf=1)
    return as_numbers("codes", forest)
