"""Functions that turn a column into several, from what they learn of the training rows.

Each returns its columns, and the arguments that give the same ones for new rows.
"""

from typing import Any

import numpy as np
import pandas as pd

from python_impl.arrays import Floats
from python_impl.exact.moments import r_quantiles

Learnt = tuple[Floats, dict[str, Any]]


def scale(x: pd.Series, center: Any = True, scale: Any = True) -> Learnt:
    values = x.astype(float)
    center = values.mean() if center is True else float(np.squeeze(center))
    spread = np.sqrt(((values - center) ** 2).sum() / max(1, values.count() - 1))
    scale = spread if scale is True else 1.0 if scale is False else float(np.squeeze(scale))
    return ((values - center) / scale).to_numpy()[:, None], {"center": center, "scale": scale}


def poly(x: pd.Series, degree: float = 1, coefs: Any = None, raw: bool = False) -> Learnt:
    from formulaic.transforms import poly as polynomials

    values = x.to_numpy(float, na_value=np.nan)
    if np.ndim(degree) or not 1 <= degree <= 100:
        raise ValueError("poly() takes one variable, and a degree from 1 to 100.")
    if raw:
        return values[:, None] ** np.arange(1, int(degree) + 1), {}
    state = {}
    if coefs:
        state = {
            "alpha": dict(enumerate(coefs["alpha"])),
            "norms2": dict(enumerate(coefs["norm2"][1:])),
        }
    elif np.isnan(values).any():
        raise ValueError("poly() takes no missing values, as in R. Leave those rows out first.")
    elif degree >= x.nunique():
        raise ValueError("poly() needs more different values than its degree.")
    columns = np.asarray(polynomials(values, int(degree), _state=state))
    alpha, norms = ([state[name][k] for k in sorted(state[name])] for name in ("alpha", "norms2"))
    return columns, {"coefs": {"alpha": alpha, "norm2": [1, *norms]}}


def bs(
    x: pd.Series, df: float | None = None, knots: Any = None, degree: float = 3,
    intercept: bool = False, Boundary_knots: Any = None,
) -> Learnt:  # fmt: skip
    values = x.to_numpy(float, na_value=np.nan)
    if not 1 <= degree <= 100:
        raise ValueError("bs() takes a degree from 1 to 100.")
    count = 0 if df is None else df - degree - intercept
    inner, ends = _knots(values, count, knots, Boundary_knots)
    columns = _basis(inner, ends, int(degree))(values)
    return columns[:, 1 - intercept :], {"knots": inner, "Boundary_knots": ends}


def ns(
    x: pd.Series, df: float | None = None, knots: Any = None, intercept: bool = False,
    Boundary_knots: Any = None,
) -> Learnt:  # fmt: skip
    """Cubic splines that go straight beyond the ends."""
    values = x.to_numpy(float, na_value=np.nan)
    inner, ends = _knots(values, 0 if df is None else df - 1 - intercept, knots, Boundary_knots)
    basis, inside = _basis(inner, ends, 3), values.clip(*ends)
    columns = basis(inside) + (values - inside)[:, None] * basis(inside, 1)
    unbent = np.linalg.qr(basis(ends, 2)[:, 1 - intercept :].T, "complete")[0][:, 2:]
    return columns[:, 1 - intercept :] @ unbent, {"knots": inner, "Boundary_knots": ends}


def _knots(values: Floats, count: float, given: Any, ends: Any) -> tuple[Floats, Floats]:
    ends = np.sort([np.nanmin(values), np.nanmax(values)] if ends is None else ends).astype(float)
    if ends.shape != (2,) or not -np.inf < ends[0] < ends[1] < np.inf:
        raise ValueError("A spline needs two different, finite ends.")
    if given is not None:
        if np.max(given, initial=-np.inf) > ends[1]:
            raise ValueError(f"A knot lies above {ends[1]:g}. Lower it, or give Boundary.knots.")
        return np.sort(np.atleast_1d(given)).astype(float), ends
    if count > len(values) or count % 1:
        raise ValueError("A spline needs a whole df, and more rows than knots.")
    inside = values[(values >= ends[0]) & (values <= ends[1])]
    inner = r_quantiles(inside, np.linspace(0, 1, max(int(count), 0) + 2)[1:-1])
    for end in ends:  # R moves a knot that lies on an end a little inwards
        if (on_it := inner == end).any():
            if on_it.all():
                raise ValueError("All of a spline's knots lie on one end. Use a smaller df.")
            nearest = inner[~on_it][abs(inner[~on_it] - end).argmin()]
            inner[on_it] += (nearest - end) / 8
    return inner, ends


def _basis(inner: Floats, ends: Floats, degree: int) -> Any:
    from scipy.interpolate import BSpline

    knots = np.sort(np.concatenate([np.repeat(ends, degree + 1), inner]))
    return BSpline(knots, np.eye(len(knots) - degree - 1), degree)
