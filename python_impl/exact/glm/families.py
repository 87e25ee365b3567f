"""R's families and links, with the limits that R puts on each."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from python_impl.arrays import Array, Floats

EPSILON = float(np.finfo(float).eps)
_LOGIT_LIMIT = 30
_PROBIT_LIMIT = -special.ndtri(EPSILON)
_CAUCHIT_LIMIT = 1 / np.tan(np.pi * EPSILON)

Function = Callable[[Floats], Array]
OfFit = Callable[[Floats, Floats, Floats], Array]  # of y, mu and the weights


@dataclass(frozen=True)
class Link:
    of_mean: Function
    inverse: Function
    slope: Function  # of the inverse
    is_valid: Function = np.isfinite


@dataclass(frozen=True)
class Family:
    links: tuple[str, ...]  # the default first
    variance: Function
    deviances: OfFit
    start: Callable[[Floats, Floats], Array]  # of y, and the weights or trials
    takes: Function  # which y
    takes_in_words: str
    is_valid: Function  # which mu
    minus_twice_log_likelihood: Callable[[Floats, Floats, Floats, Floats], Array] | None
    has_dispersion: bool = True


def _odds(eta: Floats) -> Floats:
    return np.asarray(np.exp(np.minimum(eta, _LOGIT_LIMIT)))


def _inverse_logit(eta: Floats) -> Floats:
    odds = _odds(eta)
    odds[eta < -_LOGIT_LIMIT] = EPSILON
    odds[eta > _LOGIT_LIMIT] = 1 / EPSILON
    return np.asarray(odds / (1 + odds))


def _logit_slope(eta: Floats) -> Floats:
    odds = _odds(eta)
    return np.where(np.abs(eta) > _LOGIT_LIMIT, EPSILON, odds / (1 + odds) ** 2)


def _positive(values: Floats) -> Array:
    return np.isfinite(values) & (values > 0)


LINKS = {
    "identity": Link(np.positive, np.positive, np.ones_like),
    "log": Link(np.log, lambda e: np.exp(e).clip(EPSILON), lambda e: np.exp(e).clip(EPSILON)),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda e: -1 / e**2, lambda e: _positive(abs(e))),
    "sqrt": Link(np.sqrt, np.square, lambda e: 2 * e, _positive),
    "1/mu^2": Link(
        lambda m: 1 / m**2, lambda e: 1 / np.sqrt(e), lambda e: -0.5 / e**1.5, _positive
    ),
    "logit": Link(lambda m: np.log(m / (1 - m)), _inverse_logit, _logit_slope),
    "probit": Link(
        special.ndtri,
        lambda e: special.ndtr(e.clip(-_PROBIT_LIMIT, _PROBIT_LIMIT)),
        lambda e: (np.exp(-(e**2) / 2) / np.sqrt(2 * np.pi)).clip(EPSILON),
    ),
    "cauchit": Link(
        lambda m: np.tan(np.pi * (m - 0.5)),
        lambda e: np.arctan2(1, -e.clip(-_CAUCHIT_LIMIT, _CAUCHIT_LIMIT)) / np.pi,
        lambda e: (1 / (np.pi * (1 + e**2))).clip(EPSILON),
    ),
    "cloglog": Link(
        lambda m: np.log(-np.log(1 - m)),
        lambda e: (-np.expm1(-np.exp(e))).clip(EPSILON, 1 - EPSILON),
        lambda e: (np.exp(e.clip(max=700)) * np.exp(-np.exp(e.clip(max=700)))).clip(EPSILON),
    ),
}


def _binomial_deviances(y: Floats, mu: Floats, weights: Floats) -> Array:
    if ((y == 0) | (y == 1)).all():
        return np.asarray(-2 * weights * np.log(np.where(y == 1, mu, 1 - mu)))
    parts = special.rel_entr(y, mu) + special.rel_entr(1 - y, 1 - mu)
    return np.asarray(2 * weights * parts)


def _gamma_deviances(y: Floats, mu: Floats, weights: Floats) -> Array:
    return np.asarray(-2 * weights * (np.log(y / mu) - (y - mu) / mu))


def _inverse_gaussian_deviances(y: Floats, mu: Floats, weights: Floats) -> Array:
    return weights * (y - mu) ** 2 / (y * mu**2)


def _gaussian_fit(y: Floats, mu: Floats, weights: Floats, _trials: Floats) -> Array:
    variance = (weights * (y - mu) ** 2).mean()
    return np.asarray(np.log(2 * np.pi * variance / weights) + 1)


def _binomial_fit(y: Floats, mu: Floats, weights: Floats, trials: Floats) -> Array:
    trials = trials if (trials > 1).any() else weights
    wins, n = np.round(trials * y), np.round(trials)
    ways = special.gammaln(n + 1) - special.gammaln(wins + 1) - special.gammaln(n - wins + 1)
    return np.asarray(
        -2 * weights / trials * (ways + wins * np.log(mu) + (n - wins) * np.log1p(-mu))
    )


def _poisson_fit(y: Floats, mu: Floats, weights: Floats, _trials: Floats) -> Array:
    logs = special.xlogy(y, mu) - mu - special.gammaln(y + 1)
    return np.where(abs(y - y.round()) > 1e-7 * y.clip(1), np.inf, -2 * weights * logs)


def _gamma_fit(y: Floats, mu: Floats, weights: Floats, _trials: Floats) -> Array:
    shape = weights.sum() / _gamma_deviances(y, mu, weights).sum()
    logs = shape * np.log(shape * y / mu) - shape * y / mu - np.log(y) - special.gammaln(shape)
    return np.asarray(-2 * weights * logs)


def _inverse_gaussian_fit(y: Floats, mu: Floats, weights: Floats, _trials: Floats) -> Array:
    dispersion = _inverse_gaussian_deviances(y, mu, weights).sum() / weights.sum()
    return np.asarray(weights * (np.log(2 * np.pi * dispersion * y**3) + 1))


_GAUSSIAN = Family(
    ("identity", "log", "inverse"), np.ones_like, lambda y, mu, w: w * (y - mu) ** 2,
    lambda y, _: y, np.isfinite, "finite", np.isfinite, _gaussian_fit,
)  # fmt: skip
_BINOMIAL = Family(
    ("logit", "probit", "cloglog", "cauchit", "log"), lambda mu: mu * (1 - mu), _binomial_deviances,
    lambda y, n: (n * y + 0.5) / (n + 1), lambda y: (y >= 0) & (y <= 1), "from 0 to 1",
    lambda mu: (mu > 0) & (mu < 1), _binomial_fit, has_dispersion=False,
)  # fmt: skip
_POISSON = Family(
    ("log", "identity", "sqrt"), np.positive,
    lambda y, mu, w: 2 * w * (special.rel_entr(y, mu) - (y - mu)),
    lambda y, _: y + 0.1, lambda y: np.isfinite(y) & (y >= 0), "0 or more", _positive, _poisson_fit,
    has_dispersion=False,
)  # fmt: skip
_GAMMA = Family(
    ("inverse", "log", "identity"), np.square, _gamma_deviances, lambda y, _: y, _positive,
    "above 0", _positive, _gamma_fit,
)  # fmt: skip
_INVERSE_GAUSSIAN = Family(
    ("1/mu^2", "inverse", "log", "identity"), lambda mu: mu**3, _inverse_gaussian_deviances,
    lambda y, _: y, _positive, "above 0", np.isfinite, _inverse_gaussian_fit,
)  # fmt: skip


def _quasi(family: Family) -> Family:
    return replace(family, minus_twice_log_likelihood=None, has_dispersion=True)


FAMILIES = {
    "gaussian": _GAUSSIAN,
    "lm": replace(_GAUSSIAN, links=("identity",)),
    "binomial": _BINOMIAL,
    "quasibinomial": _quasi(_BINOMIAL),
    "poisson": _POISSON,
    "quasipoisson": _quasi(_POISSON),
    "Gamma": _GAMMA,
    "inverse.gaussian": _INVERSE_GAUSSIAN,
}


def checked_names(family: str, link: str | None) -> tuple[str, str]:
    known = {name.lower(): name for name in FAMILIES}
    if not isinstance(family, str) or family.lower() not in known:
        raise ValueError(
            f"family is {family!r}; choose from {[*FAMILIES]}, and give any link apart."
        )
    links = FAMILIES[known[family.lower()]].links
    if link not in (None, *links):
        raise ValueError(f"link is {link!r}; for {family}, choose from {[*links]}.")
    return known[family.lower()], link or links[0]
