"""The exact forest against live R, to the last bit."""

import os
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from python_impl.exact.estimators import RForestClassifier, RForestRegressor
from python_impl.exact.quicksort import make_stack, quicksort
from python_impl.exact.random import RRandom
from r_reference.values import to_frame

FORESTS = int(os.environ.get("PARITY_FORESTS", "200"))


@pytest.mark.parametrize("n", [2, 3, 11, 12, 13, 100, 5000])
def test_sort_leaves_ties_in_rs_order(oracle, n):
    values = np.random.default_rng(n).integers(0, 2 + n // 20, n).astype(float)
    order = np.arange(n)
    quicksort(values.copy(), order, make_stack(n), n)
    assert_array_equal(order + 1, oracle.call("quick_order", values))


def make_column(random, kind, rows):
    if kind == "continuous":
        return random.normal(size=rows)
    if kind == "neighbouring doubles":
        return 1 + random.integers(0, 4, rows) * np.finfo(float).eps
    if kind in ("binary", "ties"):
        return random.integers(0, 2 if kind == "binary" else 7, rows).astype(float)
    if kind == "logical":
        return random.random(rows) < 0.3
    if kind == "many ties":
        return random.integers(0, 40, rows) / 10
    if kind == "mostly zero":
        return random.normal(-0.5, 1, rows).clip(0).round(2)
    if kind == "text":
        return np.resize(["b", "A", "é", "a b", "C"], rows)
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
    "logical",
    "many ties",
    "mostly zero",
    "text",
]


def make_target(random, kind, rows):
    if kind == "classes":
        classes, whole, y = random.integers(2, 6), random.random() < 0.5, None
        while y is None or has_whole_weights(y) != whole:
            rows = max(classes + 2, rows + random.integers(-1, 2) * (1 + rows // 20))
            y = random.permutation([*range(classes), *random.integers(0, classes, rows - classes)])
        return y
    return [
        random.normal(size=rows) * 10.0 ** random.integers(-3, 6) + random.choice([0, 1000]),
        random.integers(0, 4, rows),
        random.integers(0, 30, rows) / 10,
    ][random.integers(3)]


def make_settings(random, kind, y, features):
    """Each setting is there or not on its own, so they come alone and mixed."""
    rows, classes = len(y), np.bincount(y) if kind == "classes" else None
    offered = {
        "mtry": random.integers(1, features + 1),
        "nodesize": random.choice([1, 2, 5, 9]),
        "maxnodes": random.integers(2, 12),
        "replace": False,
        "importance": True,
        "sampsize": random.integers(max(4, rows // 2), rows + 1),
        "weights": random.random(rows) ** random.choice([1, 6]) + 1e-3,
    }
    if kind == "classes":
        offered["classwt"] = random.random(len(classes)) ** random.choice([1, 8]) + 1e-7
        offered["cutoff"] = random.integers(1, 4, len(classes)) / (3.5 * len(classes))
        offered["strata"] = random.permutation(np.arange(rows) % 2)
    share = random.choice([0.15, 0.5])
    chosen = {name: value for name, value in offered.items() if random.random() < share}
    if kind == "classes" and random.random() < share:
        held = np.bincount(chosen.get("strata", y))
        chosen["sampsize"] = random.integers((held + 1) // 2, held + 1)
    return chosen | {"ntree": random.integers(1, 10)}


def assert_same_forest(oracle, kind, train, y, test, seed, chosen):
    random, own = RRandom(seed), dict(chosen)
    given = {"sample_weight": own.pop("weights", None)}
    if kind == "classes":
        given["strata"] = own.pop("strata", None)
    estimator = RForestClassifier if kind == "classes" else RForestRegressor
    try:
        ours = estimator(own.pop("ntree"), random_state=random, **own).fit(train, y, **given)
    except ValueError as error:  # where R would stop or hang
        assume(not re.search("in a row|No feature varies", str(error)))
        raise
    labelled = to_frame(train.assign(y=pd.Categorical(y) if kind == "classes" else y))
    values = [v if isinstance(v, bool) else np.atleast_1d(v) * 1.0 for v in chosen.values()]
    theirs = oracle.call("forest_with", labelled, to_frame(test), seed, tuple(chosen), values)
    for index, tree in enumerate(theirs["trees"]):
        assert_array_equal(ours.get_tree(index), tree)
    assert_array_equal(random.state, theirs["stream"])
    assert_array_equal(ours.oob_times_, theirs["oob_times"])
    assert_array_equal(ours.importance_table(scale=False), theirs["raw"])
    assert_array_equal(ours.importance_table(), theirs["scaled"])
    assert [*map(str, ours.importance_table())] == theirs["columns"]
    first_class = int(kind == "classes")
    assert_array_equal(ours.predict(test) + first_class, theirs["first"])
    assert_array_equal(ours.oob_prediction_.astype(float) + first_class, theirs["oob"])
    if kind == "classes":
        assert_array_equal(ours.votes(test), theirs["votes"])
        assert_array_equal(ours.error_rate_, theirs["curve"])
        assert_array_equal(ours.confusion_, theirs["confusion"])
    else:
        assert_array_equal(np.column_stack([ours.mse_, ours.rsq_]), theirs["curve"])
    assert_array_equal(ours.predict(test) + first_class, theirs["third"])
    return ours


@pytest.mark.parametrize("kind", ["classes", "numbers"])
@settings(max_examples=FORESTS)
@given(st.integers(1 - 2**31, 2**31 - 1))
def test_every_tree_prediction_error_importance_and_final_state(oracle, kind, seed):
    random = np.random.default_rng(abs(seed))
    y = make_target(random, kind, random.integers(8, random.choice([30, 60, 400])))
    columns = random.choice(KINDS, random.integers(1, 8))
    frame = pd.DataFrame(
        {f"x{i}": make_column(random, k, len(y) + 20) for i, k in enumerate(columns)}
    )
    chosen = make_settings(random, kind, y, len(columns))
    assert_same_forest(oracle, kind, frame[: len(y)], y, frame[len(y) :], seed, chosen)


@pytest.mark.parametrize("kind", ["whole weights", "classes", "numbers"])
def test_a_large_table_grown_in_several_batches(oracle, kind):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({f"x{i}": make_column(random, k, 35_000) for i, k in enumerate(KINDS)})
    frame["z"] = random.integers(0, 900, len(frame)).astype(float)
    y = (frame["x0"] + random.normal(size=len(frame))).to_numpy().round(2)
    rows, is_whole = 29_000, kind == "whole weights"
    if kind != "numbers":
        kind, y = "classes", (y > 0.3) * 1
        rows = next(n for n in range(rows, 0, -1) if has_whole_weights(y[:n]) == is_whole)
    chosen = {"ntree": 7, "mtry": 3, "importance": True}
    forest = assert_same_forest(oracle, kind, frame[:rows], y[:rows], frame[rows:], 1, chosen)
    assert len(forest.trees_.batches) > 1
    on_one = forest.set_params(random_state=1).predict(frame)
    assert_array_equal(forest.set_params(n_jobs=2).predict(frame), on_one)


@pytest.mark.parametrize("kind", ["classes", "numbers"])
@settings(max_examples=FORESTS // 8)
@given(st.integers(1, 2**31 - 1))
def test_nodes_so_large_that_most_cuts_are_passed_over(oracle, kind, seed):
    random = np.random.default_rng(seed)
    y = make_target(random, kind, random.integers(1500, 5000))
    pulls = random.choice([0, 0.1, 1, 5], 5) * np.append(y, y[:20])[:, None] / y.std()
    x = random.normal(size=pulls.shape) + pulls - pulls.mean(axis=0)
    columns = [x[:, 0], x[:, 1].round(3), x[:, 2].clip(0.3), x[:, 3].clip(-1, 1), x[:, 4].round(1)]
    frame = pd.DataFrame({f"x{i}": column for i, column in enumerate(columns)})
    chosen = make_settings(random, kind, y, 5) | {"ntree": 3}
    assert_same_forest(oracle, kind, frame[: len(y)], y, frame[len(y) :], seed, chosen)


def test_node_purity_after_so_many_trees_that_small_gains_are_rounded(oracle):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{i}": make_column(random, k, 300) for i, k in enumerate(KINDS)})
    assert_same_forest(oracle, "numbers", frame, random.normal(size=300), frame, 1, {"ntree": 500})


@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_a_row_that_is_drawn_hundreds_of_times(oracle, kind):
    random = np.random.default_rng(0)
    frame, y = pd.DataFrame({"a": random.normal(size=2000)}), random.integers(0, 2, 2000)
    chosen = {"ntree": 3, "weights": np.where(np.arange(2000) < 3, 1000.0, 1.0)}
    assert_same_forest(oracle, kind, frame, y, frame, 1, chosen)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"maxnodes": 1}, "maxnodes == 1, must be >= 2"),
        ({"sampsize": 99}, "asks for 99 rows where there are 40"),
        ({"sampsize": [5, 30]}, "asks for 30 rows where there are 20"),
        ({"sampsize": [5, 5, 5]}, r"a number above 0 for each of \['p', 'q'\]"),
        ({"classwt": {"p": 1, "z": 2}}, "expected each of"),
        ({"classwt": [1, 1e-12]}, None),
        ({"cutoff": [0.7, 0.7]}, "at most 1"),
    ],
)
def test_settings_on_which_r_stops_or_hangs(settings, message):
    X, y = np.arange(40)[:, None] % 2, ["p", "q"] * 20
    with pytest.raises(ValueError, match=message or "R would try for ever"):
        RForestClassifier(**settings).fit(X, y)


def test_new_text_is_coded_as_the_training_rows_were():
    table = pd.DataFrame({"g": ["p", "q", "r"] * 20})
    forest = RForestRegressor(5, random_state=1).fit(table, np.arange(60) % 3)
    assert forest.predict(table[2:3]) == pytest.approx([2])


def test_settings_and_columns_as_r_users_write_them():
    days = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(30) ** 2, "D"))
    X, y = pd.DataFrame({"day": days, "a": 1, "b": 2}), pd.cut(np.arange(30) * 7 % 11, 2)
    forest = RForestClassifier(9, mtry=8 / 3, sampsize=0.7 * 29, random_state=1).fit(X, y)
    again = RForestClassifier(9, mtry=3, sampsize=20, random_state=1)
    assert_array_equal(again.fit(X.assign(day=days.dt.date), y.codes).votes(X), forest.votes(X))
    is_second = forest.set_params(cutoff=[0.85, 0.15]).predict(X) == y.categories[1]
    assert_array_equal(is_second, forest.predict_proba(X)[:, 1] > 0.15)
    with pytest.raises(TypeError, match="replace"):
        RForestClassifier(replace="FALSE").fit(X, y)
