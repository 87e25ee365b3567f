"""R's mean, variance and quantiles. It sums in 80 bits, as NumPy's `longdouble` does on x86-64."""

import numpy as np

from python_impl.arrays import Array, Floats


def r_mean(values: Array) -> float:
    long = values.astype(np.longdouble)
    mean = long.cumsum()[-1] / len(long)  # `sum` would add in pairs
    if values.dtype.kind == "f":
        mean += (long - mean).cumsum()[-1] / len(long)
    return float(mean)


def r_variance(values: Array) -> float:
    apart = values.astype(np.longdouble) - r_mean(values)
    return float((apart * apart).cumsum()[-1] / max(1, len(values) - 1))


def r_quantiles(values: Floats, steps: Floats) -> Floats:
    """R's default kind, with its rounding."""
    ordered, places = np.sort(values), 1 + (len(values) - 1) * steps
    low, high = (ordered[end(places).astype(int) - 1] for end in (np.floor, np.ceil))
    part = places % 1
    return np.asarray(np.where(low == high, low, (1 - part) * low + part * high))
