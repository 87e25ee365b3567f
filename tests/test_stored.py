"""What users stored with a released version opens whole."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import parity
from tests.support import MIXED, ROOT

STORED = ROOT / "tests" / "data" / "format-1"


def assert_holds(opened, stored):
    """Later formats add keys, and change none."""
    if isinstance(stored, dict):
        for key in stored:
            assert_holds(opened[key], stored[key])
    elif isinstance(stored, list):
        for item, stored_item in zip(opened, stored, strict=True):
            assert_holds(item, stored_item)
    else:
        assert opened == stored


def unpickled(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("kind", ["compare", "check", "replay"])
def test_a_result_opens_whole_and_draws_again(cli, kind):
    stored = json.loads((STORED / f"{kind}.json").read_text())
    code, printed, _ = cli("report", STORED / f"{kind}.json", "--json")
    assert code == 0
    assert_holds(json.loads(printed), stored | {"format": 2})
    (folder,) = Path("reports").iterdir()
    assert stored["data"]["fingerprint"] in (folder / "report.html").read_text("utf-8")
    assert stored["command"] in (folder / "report.md").read_text("utf-8")


def test_a_comparison_of_format_1_gains_the_scores_that_a_new_one_has(r):
    stored = parity.load(STORED / "compare.json")
    again = parity.compare(MIXED, "y", trees=15, folds=stored.folds.count, engine="exact")
    old, new = (result.engines["r"].arms["stack"] for result in (stored, again))
    assert (old.matrix, old.by_class, old.folds) == (new.matrix, new.by_class, new.folds)


def test_folds_still_give_the_stored_scores():
    stored = parity.load(STORED / "check.json")
    again = parity.check(MIXED, "y", trees=15, metric="macro-f1", folds_file=STORED / "folds.csv")
    assert (again.folds.fingerprint, again.data.fingerprint) == (
        stored.folds.fingerprint,
        stored.data.fingerprint,
    )
    assert again.models["forest"].folds == stored.models["forest"].folds


@pytest.mark.parametrize("name", ["forest", "glm", "stack", "fold-mean-stack"])
def test_a_pickle_predicts_what_it_did_and_can_be_stored_and_fitted_again(name):
    stored, model = pd.read_csv(STORED / "pickled-predictions.csv"), unpickled(name)
    X, labels = stored[model.feature_names_in_], stored[f"{name} label"]
    for loaded in (model, pickle.loads(pickle.dumps(model))):
        assert loaded.predict(X).tolist() == labels.tolist()
        assert_allclose(loaded.predict_proba(X)[:, 1], stored[f"{name} probability"], atol=1e-14)
    assert clone(model).fit(X, labels).score(X, labels) > 0.8


def test_pickles_keep_what_was_fitted():
    forest, glm = unpickled("forest"), unpickled("glm")
    assert (forest.mtry_, forest.oob_votes_.shape) == (2, (100, 2))
    assert forest.get_tree(8)["left daughter"][1] == 2
    assert forest.feature_importances_.sum() == pytest.approx(1)
    assert (glm.converged_, next(iter(glm.coefficients_))) == (True, "(Intercept)")
