"""The rules of R's binomial glm that both ports must share."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr, qr_delete

from python_impl.arrays import Array, Floats

MAX_ITERATIONS = 25
TOLERANCE = 1e-8
_ALIASED = 1e-11
_CLAMP = 30
_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Glm:
    coefficients: Floats  # NaN for an aliased column, as in R
    deviance: float
    iterations: int
    converged: bool


def inverse_link(eta: Floats) -> Floats:
    odds = np.exp(eta.clip(-_CLAMP, _CLAMP))
    odds[eta < -_CLAMP] = _EPSILON
    odds[eta > _CLAMP] = 1 / _EPSILON
    return np.asarray(odds / (1 + odds))


def link_slope(eta: Floats) -> Floats:
    odds = np.exp(eta.clip(-_CLAMP, _CLAMP))
    return np.where(np.abs(eta) > _CLAMP, _EPSILON, odds / (1 + odds) ** 2)


def is_saturated(mu: Floats) -> bool:
    """Whether R would warn of "fitted probabilities numerically 0 or 1"."""
    return bool((np.minimum(mu, 1 - mu) < 10 * _EPSILON).any())


def deviance(y: Array, mu: Floats) -> float:
    return float(-2 * np.log(np.where(y == 1, mu, 1 - mu)).sum())


def probabilities(design: Floats, coefficients: Floats) -> Floats:
    """Summed column by column: a BLAS product may round equal rows differently, and a forest
    would then split between them."""
    eta = np.zeros(len(design))
    for column, coefficient in zip(design.T, np.nan_to_num(coefficients), strict=True):
        eta += column * coefficient
    return inverse_link(eta)


def triangle_without_aliased(a: Floats, b: Array) -> tuple[Floats, list[int]]:
    """The R of a QR of `[a[:, kept], b]`, and `kept`.

    Going left to right, a column is dropped if the kept ones leave next to nothing of it.
    Pivoting by the largest norm, as LAPACK offers, would drop other columns than R does.
    """
    triangle = qr(np.column_stack([a, b]), mode="raw", overwrite_a=True, check_finite=False)[1]
    norms = np.hypot.reduce(triangle, axis=0)  # squares could overflow
    unused_q = np.eye(len(triangle), order="F")
    kept: list[int] = []
    for column in range(a.shape[1]):
        at = len(kept)
        if at == len(triangle):
            break
        if norms[column] > 0 and abs(triangle[at, at]) >= _ALIASED * norms[column]:
            kept.append(column)
        else:
            triangle = qr_delete(unused_q, triangle, at, which="col", check_finite=False)[1]
    return triangle[: len(kept), [*range(len(kept)), -1]], kept
