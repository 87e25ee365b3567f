"""R's random stream: Mersenne Twister, seeded and consumed as R does it.

A stream is an array of 625 words: the generator's 624, then the position of the next draw.
"""

import numpy as np

from python_impl.arrays import Array
from python_impl.exact.compiled import entry, kernel

MAX_SEED = 2**31 - 1
WORDS = 624
_LAG = 397


def set_seed(seed: int) -> Array:
    """The stream that R has after `set.seed(seed)`."""
    if abs(seed) > MAX_SEED:
        raise ValueError(f"R takes seeds from {-MAX_SEED} to {MAX_SEED}, not {seed}.")
    words = []
    for _ in range(51 + WORDS):
        seed = (69069 * seed + 1) % 2**32
        words.append(seed)
    return np.array([*words[51:], WORDS], dtype=np.uint32)


@kernel
def _twist(word: int, following: int, lagged: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return lagged ^ (joined >> 1) ^ ((following & 1) * 0x9908B0DF)


@entry
def _regenerate(stream: Array) -> None:
    for i in range(WORDS - _LAG):
        stream[i] = _twist(stream[i], stream[i + 1], stream[i + _LAG])
    for i in range(WORDS - _LAG, WORDS - 1):
        stream[i] = _twist(stream[i], stream[i + 1], stream[i + _LAG - WORDS])
    stream[WORDS - 1] = _twist(stream[WORDS - 1], stream[0], stream[_LAG - 1])


@kernel
def skip(stream: Array, draws: int) -> None:
    """Pass over draws whose values nobody reads."""
    position = stream[WORDS] + draws
    while position > WORDS:
        _regenerate(stream)
        position -= WORDS
    stream[WORDS] = position


@kernel
def draw(stream: Array) -> float:
    """The next uniform number. R turns a 0 into 1e-10, which only `runif` can tell apart."""
    skip(stream, 1)
    word = np.int64(stream[np.uint32(stream[WORDS] - 1)])
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    word ^= word >> 18
    return float(word) * 2.0**-32


@kernel
def contest(
    stream: Array, score: float, best: float, ties: int, is_single: bool
) -> tuple[bool, int]:
    """Whether a score of at least `best` takes the lead, and the new count of ties.

    R's Fortran parts hold the chance of a tie in single precision.
    """
    if score > best:
        skip(stream, 1)  # R lets a new leader tie with itself, and draws
        return True, 2
    chance = 1.0 / (ties + 1)
    return draw(stream) < (float(np.float32(chance)) if is_single else chance), ties + 1
