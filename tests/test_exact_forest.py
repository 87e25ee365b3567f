"""The exact forest against live R, to the last bit."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from python_impl.exact.estimators import RForestClassifier
from python_impl.exact.quicksort import STACK_SIZE, quicksort
from python_impl.exact.stream import sample, set_seed
from r_reference.values import to_frame

FORESTS = int(os.environ.get("PARITY_FORESTS", "200"))


@pytest.fixture(scope="module")
def oracle(r):
    r.call("source", str(Path(__file__).with_name("oracle.R")))
    return r


@pytest.mark.parametrize("seed", [1, 0, -5, 2**31 - 1])
@pytest.mark.parametrize("n", [1, 2, 17, 1024, 70_000])
def test_sample(oracle, seed, n):
    assert_array_equal(sample(set_seed(seed), n) + 1, oracle.call("seeded_sample", seed, n))


@pytest.mark.parametrize("n", [2, 3, 11, 12, 13, 100, 5000])
def test_sort_leaves_ties_in_rs_order(oracle, n):
    values = np.random.default_rng(n).integers(0, 2 + n // 20, n).astype(float)
    order = np.arange(n)
    quicksort(values.copy(), order, np.empty(STACK_SIZE, np.int64))
    assert_array_equal(order + 1, oracle.call("quick_order", values))


def make_column(random, kind, rows):
    if kind == "continuous":
        return random.normal(size=rows)
    if kind == "neighbouring doubles":
        return 1 + random.integers(0, 4, rows) * np.finfo(float).eps
    if kind in ("binary", "ties"):
        return random.integers(0, 2 if kind == "binary" else 7, rows).astype(float)
    low, high = {"small factor": (1, 10), "large factor": (11, 53), "ordered": (2, 60)}[kind]
    levels = int(random.integers(low, high + 1))
    codes = random.choice(levels, rows, p=random.dirichlet(np.ones(levels)))
    return pd.Categorical.from_codes(codes, [f"l{i}" for i in range(levels)], kind == "ordered")


def has_whole_weights(y):
    sizes = np.bincount(y)
    return (sizes / len(y) * len(y) / sizes == 1).all()


KINDS = [
    "continuous",
    "neighbouring doubles",
    "binary",
    "ties",
    "small factor",
    "large factor",
    "ordered",
]


@st.composite
def tables(draw):
    """Training and test rows, half of them with class weights that are not exactly 1."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    kinds = draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=6))
    classes, whole = draw(st.integers(2, 5)), draw(st.booleans())
    most = draw(st.sampled_from([30, 60, 400]))
    y = None
    while y is None or has_whole_weights(y) != whole:
        rows = random.integers(classes + 2, most)
        y = random.permutation([*range(classes), *random.integers(0, classes, rows - classes)])
    frame = pd.DataFrame({f"x{i}": make_column(random, k, rows + 20) for i, k in enumerate(kinds)})
    assume((frame[:rows].nunique() > 1).any())
    return frame[:rows], y, frame[rows:]


def assert_same_forest(oracle, train, y, test, seed, trees, mtry, nodesize):
    labelled = to_frame(train.assign(y=pd.Categorical(y)))
    theirs = oracle.call("whole_forest", labelled, to_frame(test), seed, trees, mtry, nodesize)
    ours = RForestClassifier(trees, mtry=mtry, nodesize=nodesize, random_state=seed).fit(train, y)
    for index, tree in enumerate(theirs["trees"]):
        assert_array_equal(ours.get_tree(index), tree)
    assert_array_equal(ours.votes(test), theirs["votes"])
    assert_array_equal(ours.predict(test) + 1, theirs["labels"])
    assert_array_equal(ours.forest_.oob_classes + 1, theirs["oob_classes"].clip(0))
    assert_array_equal(ours.gini_importance_, theirs["importance"])
    assert_array_equal(np.roll(ours.forest_.stream, 1), theirs["stream"].astype(np.uint32))
    return ours


@settings(max_examples=FORESTS)
@given(tables(), st.integers(1 - 2**31, 2**31 - 1), st.integers(1, 12), st.data())
def test_every_tree_vote_label_importance_and_final_state(oracle, table, seed, trees, data):
    train, y, test = table
    mtry = data.draw(st.integers(1, train.shape[1]))
    nodesize = data.draw(st.sampled_from([1, 1, 2, 5]))
    assert_same_forest(oracle, train, y, test, seed, trees, mtry, nodesize)


@pytest.mark.parametrize("whole", [True, False])
def test_a_large_table_grown_in_several_batches(oracle, whole):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({kind: make_column(random, kind, 30_000) for kind in KINDS})
    frame["many ties"] = random.integers(0, 900, len(frame)).astype(float)
    y = (frame["continuous"] + random.normal(size=len(frame)) > 0.3).to_numpy(int)
    rows = next(n for n in range(29_000, 0, -1) if has_whole_weights(y[:n]) == whole)
    forest = assert_same_forest(oracle, frame[:rows], y[:rows], frame[rows:], 1, 8, 3, 1)
    assert len(forest.forest_.batches) > 1
