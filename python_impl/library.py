"""The usual port: statsmodels and scikit-learn, set as close to R as they allow."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import Pipeline
from statsmodels.genmod.families import Binomial, Gaussian
from statsmodels.genmod.families.links import Logit
from statsmodels.genmod.generalized_linear_model import GLM

from python_impl.arrays import Floats
from python_impl.exact.glm.classifier import RGlmClassifier
from python_impl.exact.glm.families import FAMILIES, LINKS
from python_impl.exact.glm.iteration import Problem, Solution
from python_impl.exact.glm.least_squares import without_aliased
from python_impl.exact.glm.regressor import RGlm
from python_impl.numeric import as_numbers


class _ClampedLogit(Logit):  # type: ignore[misc]
    def inverse(self, z: Floats) -> Floats:
        return LINKS["logit"].inverse(z)


class _ClampedBinomial(Binomial):  # type: ignore[misc]
    def deviance(
        self, endog: Floats, mu: Floats, var_weights: Any = 1, *_: Any, **__: Any
    ) -> float:
        return float(FAMILIES["binomial"].deviances(endog, mu, var_weights).sum())


def _by_statsmodels(problem: Problem, family: Any) -> Solution:
    """With its defaults, statsmodels is up to 0.95 off R's probabilities on aliased columns."""
    triangle, kept, _ = without_aliased(problem.design, problem.y)
    # The same fit on orthonormal columns: statsmodels raises on nearly collinear ones.
    orthonormal = solve_triangular(triangle[:, :-1], problem.design[:, kept].T, trans="T").T
    model = GLM(problem.y, orthonormal, family, var_weights=problem.weights)
    with warnings.catch_warnings(action="ignore"):  # separation shows in `converged_`
        stopping = {
            "maxiter": problem.maxit,
            "atol": 0.1 * problem.epsilon,
            "rtol": problem.epsilon,
        }
        fit = model.fit(wls_method="qr", scale=1.0, **stopping)
    coefficients, unknown = np.full((2, problem.design.shape[1]), np.nan)
    coefficients[kept] = solve_triangular(triangle[:, :-1], fit.params)
    eta, iterations = orthonormal @ fit.params, fit.fit_history["iteration"]
    return Solution(coefficients, unknown, eta, model.weights, iterations, fit.converged)


class StatsmodelsGlm(RGlmClassifier):
    def _solve(self, problem: Problem) -> Solution:
        return _by_statsmodels(problem, _ClampedBinomial(_ClampedLogit()))


class StatsmodelsGaussian(RGlm):
    def _solve(self, problem: Problem) -> Solution:
        return _by_statsmodels(problem, Gaussian())


def sklearn_forest(trees: int, for_classes: bool) -> Pipeline:
    """Categoricals become codes, not indicators, so that a node tries as many features as R's."""
    if for_classes:
        return as_numbers("codes", RandomForestClassifier(trees, max_features="sqrt"))
    a_third = 0.3333334
    return as_numbers(
        "codes", RandomForestRegressor(trees, max_features=a_third, min_samples_split=6)
    )
