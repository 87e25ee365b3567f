"""R's `glm(family = binomial)`: its start, its clamps, its stopping rule, its aliased columns."""

import numpy as np
from scipy.linalg import cho_solve, lapack, solve_triangular

from python_impl.arrays import Floats, Integers
from python_impl.logistic import BinomialGlm
from python_impl.logit import (
    MAX_ITERATIONS,
    TOLERANCE,
    Glm,
    deviance,
    inverse_link,
    link_slope,
    triangle_without_aliased,
)

# Above this, the normal equations lose at most 6 of 16 digits of a step, and the next step
# wins them back. Below it, only QR is accurate enough to see what R sees.
_WELL_CONDITIONED = 1e-6


def fit_glm(design: Floats, y: Integers) -> Glm:
    """Fit 0/1 outcomes by iteratively reweighted least squares."""
    mu = (y + 0.5) / 2
    eta = np.log(mu / (1 - mu))
    previous = deviance(y, mu)
    coefficients = np.full(design.shape[1], np.nan)
    for iteration in range(1, MAX_ITERATIONS + 1):  # noqa: B007
        slope = link_slope(eta)
        weights = np.sqrt(slope**2 / (mu * (1 - mu)))
        response = (eta + (y - mu) / slope) * weights
        coefficients = _least_squares(design * weights[:, None], response, coefficients)
        eta = design @ np.nan_to_num(coefficients)
        mu = inverse_link(eta)
        current = deviance(y, mu)
        converged = abs(current - previous) / (abs(current) + 0.1) < TOLERANCE
        if converged:
            break
        previous = current
    return Glm(coefficients, current, iteration, converged)


def _least_squares(a: Floats, b: Floats, guess: Floats) -> Floats:
    """The solution, by a cheap correction of the guess where that is safe, and else by QR."""
    gram = a.T @ a
    norms = np.sqrt(gram.diagonal())
    if norms.all() and np.isfinite(norms).all():
        scaled = gram / norms / norms[:, None]
        factor, failed = lapack.dpotrf(scaled)
        if not failed and lapack.dpocon(factor, np.abs(scaled).sum(0).max())[0] > _WELL_CONDITIONED:
            start = np.nan_to_num(guess)
            step = cho_solve((factor, False), a.T @ (b - a @ start) / norms, check_finite=False)
            return np.asarray(start + step / norms)
    triangle, kept = triangle_without_aliased(a, b)
    solution = np.full(a.shape[1], np.nan)
    solution[kept] = solve_triangular(triangle[:, :-1], triangle[:, -1], check_finite=False)
    return solution


class RGlmClassifier(BinomialGlm):
    """R's `glm(y ~ ., family = binomial)`, for numbers, categoricals and text.

    Fitted: `coefficients_` (by name, NaN if aliased), `aliased_`, `deviance_`, `n_iter_`,
    `converged_` and `separated_`. The coefficients model `levels_[1]`, R's second class.
    """

    def _solve(self, design: Floats, y: Integers) -> Glm:
        return fit_glm(design, y)
