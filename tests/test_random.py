"""RRandom against live R: the values, and the state that they leave."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from parity import RRandom

SEEDS = st.integers(1 - 2**31, 2**31 - 1)
KINDS = st.sampled_from(["Rejection", "Rounding"])
# caret's createDataPartition, from its description.
PARTITION = """
if (is.numeric(y)) {
  y <- cut(y, unique(quantile(y, seq(0, 1, length = min(5, length(y))))), include.lowest = TRUE)
}
sort(unlist(lapply(split(seq_along(y), y, drop = TRUE), function(rows) {
  if (length(rows) == 1) rows else sample(rows, ceiling(length(rows) * 0.7))
})))
"""


def vector(values):
    return "c(" + ",\n".join(float(value).hex() for value in values) + ")"


def assert_as_in_r(oracle, seed, kind, code, call):
    theirs = oracle.call("run_code", f'set.seed({seed}, sample.kind = "{kind}"); {code}')
    random = RRandom(seed, kind)
    assert_array_equal(call(random), theirs["value"])
    assert_array_equal(random.state, theirs["state"])
    assert_array_equal(RRandom.from_state(theirs["state"]).sample(99), random.sample(99))


@settings(max_examples=150)
@given(SEEDS, KINDS, st.sampled_from([1, 2, 17, 150, 600, 70_000]), st.booleans(), st.booleans())
def test_sample(oracle, seed, kind, n, replace, is_weighted):
    random = np.random.default_rng(abs(seed))
    size = int(random.integers(0, n + 1))
    prob = random.integers(1, random.choice([2, 4, 99]), n) / 7 if is_weighted and n < 999 else None
    shares = "NULL" if prob is None else vector(prob)
    code = f"sample.int({n}, {size}, {str(replace).upper()}, {shares})"
    assert_as_in_r(oracle, seed, kind, code, lambda own: own.sample(n, size, replace, prob) + 1)


def test_a_sample_of_a_huge_range_and_a_size_that_is_not_whole(oracle):
    code = "c(sample(2e7, 20000), sample(9, 0.7 * 9))"

    def both(own):
        return np.append(own.sample(2 * 10**7, 20_000), own.sample(9, 0.7 * 9)) + 1

    assert_as_in_r(oracle, 1, "Rejection", code, both)


def test_runif(oracle):
    assert_as_in_r(
        oracle, -5, "Rejection", "runif(2000, -1, 7)", lambda own: own.runif(2000, -1, 7)
    )


@settings(max_examples=60)
@given(SEEDS, st.integers(4, 60), st.booleans())
def test_create_data_partition(oracle, seed, rows, is_classes):
    y = np.append([0, 1], np.random.default_rng(abs(seed)).integers(0, 9, rows)) / 10
    code = f"y <- {'factor' if is_classes else 'c'}({vector(y)})\n{PARTITION}"
    given = y.astype(str) if is_classes else y
    assert_as_in_r(
        oracle, seed, "Rejection", code, lambda own: own.create_data_partition(given, 0.7) + 1
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda own: own.sample(3, 4), "without replace"),
        (lambda own: own.sample(3, 2, prob=[1, 0, 0]), "too few"),
        (lambda own: own.sample(3, prob=[1, 1]), "3 numbers"),
        (lambda own: own.from_state([10407, 1, 2]), "Mersenne"),
    ],
)
def test_what_r_refuses(call, message):
    with pytest.raises(ValueError, match=message):
        call(RRandom(1))
