import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from parity import RForestClassifier, RForestRegressor, RGlm, RGlmClassifier, Stack
from python_impl.library import StatsmodelsGlm
from tests.support import ROOT, make_table

TABLE = make_table()
X, y = TABLE.drop(columns="y"), TABLE["y"]
WEIGHTS_ONLY_SAMPLE = {
    "check_sample_weight_equivalence_on_dense_data": "as in R, weights set the chance of a draw"
}


@parametrize_with_checks(
    [
        RForestClassifier(25),
        RForestRegressor(25),
        RGlm(),
        RGlmClassifier(),
        StatsmodelsGlm(),
        Stack([("member", LogisticRegression())], LogisticRegression(), cv=2, passthrough=True),
        Stack([("member", Ridge())], Ridge(), cv=2, new_rows="fold-mean"),
    ],
    expected_failed_checks=lambda model: WEIGHTS_ONLY_SAMPLE if hasattr(model, "mtry") else {},
)
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_a_stack_of_both_works_in_a_pipeline_and_a_search_and_pickles():
    stack = Stack(
        [("glm", RGlmClassifier())], RForestClassifier(15, random_state=1), passthrough=True
    )
    search = GridSearchCV(
        make_pipeline(FunctionTransformer(), stack), {"stack__final__mtry": [1, 3]}
    )
    search.fit(X, y)
    assert search.best_score_ > 0.7
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))


@pytest.mark.parametrize("model", [RForestClassifier(15, random_state=1), RGlmClassifier()])
def test_rs_class_order_drives_the_fit_and_scikit_learns_orders_the_columns(model):
    by_code = model.fit(X, (y == "yes").astype(int)).predict_proba(X)
    model.fit(X, y.replace("yes", "Yes"))
    assert (list(model.levels_), list(model.classes_)) == (["no", "Yes"], ["Yes", "no"])
    assert_array_equal(model.predict_proba(X), by_code[:, ::-1])


def test_new_rows_are_matched_by_level_not_by_code():
    forest = RForestClassifier(15, random_state=1).fit(X, y)
    recoded = X.assign(kind=pd.Categorical(X["kind"], ["red", "unused", "green", "blue"]))
    assert_array_equal(forest.votes(recoded), forest.votes(X))


def test_out_of_bag_results():
    forest = RForestClassifier(2, random_state=1).fit(X, y)
    was_out = forest.oob_votes_.sum(axis=1) > 0
    assert_array_equal(pd.notna(forest.oob_prediction_), was_out)
    assert forest.oob_score_ == (forest.oob_prediction_ == y)[was_out].mean()


@pytest.mark.parametrize("model", [RForestClassifier(5), RGlmClassifier()])
def test_unseen_levels_and_missing_values_are_clear_errors(model):
    with pytest.raises(ValueError, match="'kind' has the level 'pink'"):
        model.fit(X, y).predict(X.replace("red", "pink"))
    for column in ("a", "kind"):
        with pytest.raises(ValueError, match=f"'{column}' has a missing value .* row 3"):
            model.fit(X.assign(**{column: X[column].mask(X.index == 3)}), y)


def test_tables_that_r_refuses_or_hangs_on_are_clear_errors():
    with pytest.raises(ValueError, match="'kind' has 54 levels"):
        RForestClassifier().fit(X.assign(kind=pd.Categorical(X.index % 54)), y)
    with pytest.raises(ValueError, match="No feature varies"):
        RForestClassifier().fit(np.ones((len(y), 2)), y)


@pytest.mark.parametrize(
    "model",
    [RForestClassifier(5), RGlmClassifier(), Stack([("glm", RGlmClassifier())], RGlmClassifier())],
)
def test_a_failed_fit_leaves_the_old_model_or_none(model):
    refused = X[["a"]].mask(X["a"] > 0)
    with pytest.raises(ValueError, match="missing value"):
        model.fit(refused, y)
    with pytest.raises(NotFittedError):
        model.predict(X)
    before = model.fit(X, y).predict_proba(X)
    with pytest.raises(ValueError, match="missing value"):
        model.fit(refused, y)
    assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize(
    ("field", "node", "value"),
    [("left", 0, 10**9), ("left", 2, 1), ("feature", 0, 3), ("feature", -1, 2)],
)
def test_damaged_trees_in_a_pickle_are_refused(field, node, value):
    forest = RForestClassifier(2, random_state=1).fit(X, y)
    forest.trees_.batches[0].nodes[field][node] = value
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(pickle.dumps(forest))


@pytest.mark.parametrize("disabled", ["0", "1"])
def test_other_peoples_numba_is_left_alone(disabled, tmp_path):
    program = """
import numba, parity
from numba.experimental import jitclass
parity.RForestClassifier
@jitclass([("n", numba.int64)])
class Counter:
    def __init__(self):
        self.n = 3
forest = parity.RForestClassifier(9, random_state=1).fit([[0], [1]] * 9, [0, 1] * 9)
print(Counter().n, forest.oob_score_, numba.config.DISABLE_JIT)"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": disabled}
    if disabled == "1":  # with nothing compiled yet
        environment["NUMBA_CACHE_DIR"] = str(tmp_path)
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, env=environment)
    assert printed.split() == ["3", "1.0", disabled]


def test_a_fit_can_be_interrupted():
    program = (
        "import _thread, threading, numpy as np, parity\n"
        "X = np.random.default_rng(0).normal(size=(3000, 4)); y = X[:, 0] > 0\n"
        "parity.RForestClassifier(1).fit(X, y)\n"
        "threading.Timer(0.2, _thread.interrupt_main).start()\n"
        "parity.RForestClassifier(10**8).fit(X, y)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120
    )
    assert done.stderr.endswith("KeyboardInterrupt\n")


def test_an_install_that_cannot_be_written_to_compiles_once_into_the_users_cache(tmp_path):
    shutil.copytree(
        ROOT / "python_impl", "python_impl", ignore=shutil.ignore_patterns("__pycache__")
    )
    (tmp_path / "python_impl" / "exact" / "__pycache__").touch()  # blocks root too
    program = "from python_impl.exact.random import *; print(RRandom(1).sample(5) + 1)"
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    first, second = (
        subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, env=environment
        )
        for _ in range(2)
    )
    assert first.stdout == second.stdout == "[1 4 3 5 2]\n"
    assert ("Compiling" in first.stderr, second.stderr) == (True, "")
