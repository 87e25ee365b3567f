"""Weighted least squares that drops the columns which R drops."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, qr, solve_triangular

from python_impl.arrays import Array, Floats, Integers

GLM_TOLERANCE, LM_TOLERANCE = 1e-11, 1e-7

# Of the normal equations. Above the first, they lose at most 6 of 16 digits of a step, which the
# next step wins back. Down to the second, two more corrections do. Below it, only QR will serve.
_WELL_CONDITIONED, _CORRECTABLE = 1e-6, 1e-11
_EXACTLY_ALIASED = 1e-13


class Reduced(NamedTuple):
    triangle: Floats  # the R of a QR of the kept columns, with b as one more
    kept: Integers
    is_clear_cut: bool  # no other weights would save a column that was dropped


class Solver:
    """For one design, under weights that change from step to step."""

    def __init__(self, design: Floats, tolerance: float) -> None:
        self.design, self.tolerance = design, tolerance
        self.kept: Integers = np.arange(design.shape[1])
        self._narrow = design if len(design) >= design.shape[1] else None
        self._factored: tuple[Floats, Floats, Floats, float] | None = None

    def solve(self, weights: Floats, response: Floats, guess: Floats) -> Floats:
        """NaN for an aliased column. `weights` multiply the rows."""
        solution = np.full(len(guess), np.nan)
        if self._narrow is not None and len(self.kept):
            corrected = self._corrected(self._narrow, weights, response, guess[self.kept])
            if corrected is not None:
                solution[self.kept] = corrected
                return solution
        self._factored, reduced = None, None
        if self._narrow is not None and len(self.kept) < len(guess):
            reduced = without_aliased(
                self._narrow * weights[:, None], response * weights, self.tolerance
            )
        if reduced is None or len(reduced.kept) < len(self.kept):
            reduced = without_aliased(
                self.design * weights[:, None], response * weights, self.tolerance
            )
            self.kept = reduced.kept
            self._narrow = self.design[:, self.kept] if reduced.is_clear_cut else None
        if len(self.kept):
            triangle = reduced.triangle
            solution[self.kept] = solve_triangular(
                triangle[:, :-1], triangle[:, -1], check_finite=False
            )
        return solution

    def unscaled_variances(self, weights: Floats) -> Floats:
        """Of the last solution, which had these weights."""
        variances = np.full(self.design.shape[1], np.nan)
        if self._factored and self._factored[3] > _WELL_CONDITIONED:
            triangle = self._factored[1] * self._factored[2]
        else:
            triangle = _triangle(self.design[:, self.kept] * weights[:, None])
        if len(self.kept):
            variances[self.kept] = (lapack.dtrtri(triangle)[0] ** 2).sum(axis=1)
        return variances

    def _corrected(self, a: Floats, weights: Floats, b: Floats, guess: Floats) -> Floats | None:
        """The guess, corrected through the normal equations, where those can be trusted."""
        if not (self._factored and np.array_equal(weights, self._factored[0])):
            weighted = a * weights[:, None]
            gram = weighted.T @ weighted
            norms = np.sqrt(gram.diagonal())
            if not (norms.all() and np.isfinite(norms).all()):
                return None
            scaled = gram / norms / norms[:, None]
            factor, failed = lapack.dpotrf(scaled.T)
            condition = 0 if failed else lapack.dpocon(factor, np.abs(scaled).sum(0).max())[0]
            self._factored = weights, factor, norms, condition
        _, factor, norms, condition = self._factored
        if not condition > _CORRECTABLE:
            return None
        solution = guess
        for _ in range(1 if condition > _WELL_CONDITIONED else 3):
            pull = a.T @ ((b - a @ solution) * weights * weights)
            solution = solution + lapack.dpotrs(factor, pull / norms)[0] / norms
        return solution


def without_aliased(a: Floats, b: Array, tolerance: float = GLM_TOLERANCE) -> Reduced:
    """Going left to right, a column is dropped if the kept ones leave next to nothing of it.

    Pivoting by the largest norm, as LAPACK offers, would drop other columns than R does.
    """
    triangle = _triangle(np.column_stack([a, b]))
    norms = np.hypot.reduce(triangle, axis=0)  # squares could overflow
    kept: list[int] = []
    is_clear_cut = True
    for column in range(a.shape[1]):
        if len(kept) == len(triangle):
            break
        block = triangle[len(kept) : column + 1, column:]
        left = np.hypot.reduce(block[:, 0], initial=0)
        if left < tolerance * norms[column] or not left:
            is_clear_cut &= left <= _EXACTLY_ALIASED * norms[column]
            continue
        if len(block) > 1:  # a dropped column has left a bulge, which a reflection takes out
            mirror = block[:, 0] / np.copysign(left, block[0, 0])
            mirror[0] += 1
            block -= np.outer(mirror, mirror @ block / mirror[0])
        kept.append(column)
    return Reduced(np.triu(triangle[: len(kept), [*kept, -1]]), np.array(kept, int), is_clear_cut)


def _triangle(a: Floats) -> Floats:
    return np.asarray(qr(a, mode="raw", overwrite_a=True, check_finite=False)[1])


def linear_predictor(design: Floats, coefficients: Floats) -> Floats:
    """Summed column by column: a BLAS product may round equal rows differently, and a forest
    would then split between them."""
    eta = np.zeros(len(design))
    for at in np.flatnonzero(~np.isnan(coefficients)):
        eta += design[:, at] * coefficients[at]
    return eta
