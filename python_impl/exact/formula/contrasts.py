"""R's contrasts: by level, the numbers that stand for it in a model matrix."""

from collections.abc import Callable

import numpy as np

from python_impl.arrays import Floats

_MOST_ORDERED_LEVELS = 95


def polynomial(count: int) -> Floats:
    """To the last bit, since a forest splits between two entries that only rounding parts. So the
    powers go through Householder's QR in plain arithmetic, and not through LAPACK's."""
    if count > _MOST_ORDERED_LEVELS:
        raise ValueError(f"An ordered factor has {count} levels; R takes {_MOST_ORDERED_LEVELS}.")
    powers = (np.arange(count) - (count - 1) / 2)[:, None] ** np.arange(count)
    mirrors = []
    for at in range(count - 1):
        column = powers[at:, at]
        length = np.copysign(
            float(np.sqrt((column.astype(np.longdouble) ** 2).sum())), column[0] or 1
        )
        mirrors.append(column * (1 / length))
        mirrors[-1][0] += 1
        _reflect(powers[at:], mirrors[-1])
        powers[at, at] = -length
    columns = np.diag(powers.diagonal())
    for at in reversed(range(count - 1)):
        _reflect(columns[at:], mirrors[at])
    lengths = np.sqrt((columns * columns).astype(np.longdouble).sum(axis=0).astype(float))
    return np.asarray((columns / lengths)[:, 1:])


def _reflect(block: Floats, mirror: Floats) -> None:
    block -= np.outer(mirror, (mirror[:, None] * block).cumsum(axis=0)[-1] / mirror[0])


CONTRASTS: dict[str, Callable[[int], Floats]] = {
    "contr.treatment": lambda count: np.eye(count)[:, 1:],
    "contr.SAS": lambda count: np.eye(count)[:, :-1],
    "contr.sum": lambda count: np.vstack([np.eye(count - 1), -np.ones(count - 1)]),
    "contr.helmert": lambda count: (np.diag(np.arange(count)) - np.tri(count, k=-1).T)[:, 1:],
    "contr.poly": polynomial,
}
