"""`parity.fit` gives the model that `check` judged."""

import pickle
import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import parity
from tests.support import MIXED, make_table, saved_csv

FEW = {"trees": 4, "progress": False, "jobs": 1}


@pytest.mark.parametrize("model", ["stack", "blend", "glm", "forest"])
def test_on_a_folds_training_rows_it_gives_that_folds_predictions(tmp_path, model):
    table = make_table(150)
    result = parity.check(table, "y", folds=3, repeats=1, cost_ratio=2, out=tmp_path, **FEW)
    made = pd.read_csv(next(tmp_path.glob("*/predictions.csv")))
    test, seed = made["fold"] == 1, result.folds.seeds[0]
    fitted = parity.fit(table[~test], "y", model=model, cost_ratio=2, seed=seed, **FEW)
    assert_allclose(fitted.predict_proba(table[test])[:, 1], made[f"{model}_probability"][test])
    assert_array_equal(fitted.predict(table[test]), made[f"{model}_label"][test])


@pytest.mark.parametrize("classes", ["ab", "abc", ""])
@pytest.mark.parametrize("model", ["stack", "blend"])
def test_a_row_gets_the_same_alone_in_any_column_order_and_after_pickling(classes, model):
    table = make_table(classes=[*classes])
    fitted = parity.fit(table, "y", model=model, recipe="glm-forest", **FEW)
    new = make_table(30, seed=1).astype({"kind": object}).drop(columns="y")
    new.loc[:19, "kind"], new.loc[15:22, "a"] = "unheard of", np.nan
    stored = pickle.loads(pickle.dumps(fitted))
    alone = [stored.predict(new.iloc[[at], ::-1])[0] for at in range(len(new))]
    assert alone == fitted.predict(new).tolist()


def test_it_is_a_scikit_learn_estimator_with_the_users_own_labels():
    table = make_table(200).assign(y=lambda table: (table["a"] > -1.2).astype(int))
    table.to_csv("table.csv", index=False)
    fitted, X = parity.fit("table.csv", "y", model="forest", **FEW), table.drop(columns="y")
    assert fitted.classes_.tolist() == [0, 1]
    assert fitted.score(X, table["y"]) > 0.9
    assert cross_val_score(fitted, X, table["y"], cv=2, scoring="roc_auc").min() > 0.8


def test_the_command_that_check_gives_runs(cli):
    result = parity.check(MIXED, "y", folds=3, repeats=1, **FEW)
    words = [MIXED if word == "NEW.csv" else word for word in shlex.split(result.use_command)]
    code, printed, _ = cli(*words[1:])
    assert (code, f"with {result.use}" in printed) == (0, True)
    assert len(pd.read_csv("predicted.csv")) == result.data.rows


def test_a_clone_keeps_the_positive_class():
    table = make_table(200).assign(y=lambda table: np.where(table["a"] > 1, "fraud", "ok"))
    fitted = parity.fit(table, "y", model="glm", cost_ratio=5, **FEW)
    half = table[table["a"] > 0.5]
    again = clone(fitted).fit(half.drop(columns="y"), half["y"], np.ones(len(half)))
    assert all("A missed 'fraud' costs 5" in " ".join(own.notes_) for own in (fitted, again))


@pytest.mark.parametrize(
    ("column", "plain", "odd"), [("day", "02/11/2020", "12/25/2020"), ("a", "1.500", "2,5")]
)
def test_one_rows_text_does_not_change_how_anothers_is_read(column, plain, odd):
    days = pd.date_range("2020-01-01", periods=60, freq="3D").repeat(2).strftime("%d/%m/%Y")
    table = make_table(classes=()).assign(day=days)
    fitted = parity.fit(saved_csv(table), "y", model="glm", recipe="glm-forest", keep="day", **FEW)
    assert np.isfinite(fitted.predict(table[:2].assign(**{column: plain}))).all()
    with pytest.raises(parity.InputError, match=odd):
        fitted.predict(table[:2].assign(**{column: [plain, odd]}))


def test_iso_dates_as_text_are_read_for_a_model_that_trained_on_dates():
    table = make_table(classes=()).assign(day=pd.date_range("2020-01-01", periods=60).repeat(2))
    fitted = parity.fit(table, "y", model="glm", recipe="glm-forest", keep="day", **FEW)
    assert_array_equal(fitted.predict(table.astype({"day": str})), fitted.predict(table))


@pytest.mark.parametrize(
    ("levels", "written_otherwise"),
    [
        (pd.to_datetime(["2020-01-01 08:00", "2020-01-02 00:00"]), ["2020-01-02 00:00:00"]),
        (
            pd.to_datetime(["2020-01-01", "2020-01-02"]),
            pd.to_datetime(["2020-01-02T00", "2020-01-03T09"]),
        ),
        (pd.to_timedelta(["1h", "1D"]), pd.to_timedelta(["1D"])),
        ([2**53, 2**53 + 1], np.array([2**53 + 1, None], object)),
        ([0.1, 0.2], np.float32([0.2])),
    ],
)
def test_a_level_is_known_in_any_type_and_among_any_rows(levels, written_otherwise):
    second = np.arange(90) % 3 // 2
    table = pd.DataFrame({"g": pd.Series(levels).array[second], "y": 10.0 * second})
    options = {"task": "regression", "categorical": ["g"], "trees": 3, "progress": False}
    model = parity.fit(table, "y", model="lm", jobs=1, **options)
    assert model.predict(table[2:3]) == pytest.approx([10])
    assert model.predict(pd.DataFrame({"g": written_otherwise}))[0] == pytest.approx(10)
