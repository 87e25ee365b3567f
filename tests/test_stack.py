import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from parity import Stack
from tests.support import make_table

TABLE = make_table()
X, y = TABLE[["a", "b"]], (TABLE["y"] == "yes").to_numpy(int)
FOLDS = KFold(4, shuffle=True, random_state=0)
LOGISTIC = [("logistic", LogisticRegression())]


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_it_agrees_with_scikit_learns_where_that_can_do_the_same(classes):
    labels = make_table(classes=classes)["y"]
    members = [*LOGISTIC, ("forest", RandomForestClassifier(5, random_state=0))]
    ours = Stack(members, LogisticRegression(), cv=FOLDS).fit(X, labels)
    theirs = StackingClassifier(members, LogisticRegression(), cv=FOLDS).fit(X, labels)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_fold_mean_averages_the_fold_models_labels():
    stack = Stack(LOGISTIC, LogisticRegression(), new_rows="fold-mean", output="label", cv=FOLDS)
    by_fold = [
        LogisticRegression().fit(X.iloc[rows], y[rows]).predict(X) for rows, _ in FOLDS.split(X)
    ]
    assert_allclose(stack.fit(X, y).member_outputs(X)[:, 0], np.mean(by_fold, axis=0))


def test_the_new_column_comes_last_and_overwrites_nothing():
    named = X.rename(columns={"a": "stacking"})
    stack = Stack(LOGISTIC, LogisticRegression(), passthrough=True, train_on="in-sample").fit(
        named, y
    )
    table = stack.final_input(named)
    assert_allclose(table.iloc[:, :2], named)
    assert_allclose(table.iloc[:, 2], LogisticRegression().fit(named, y).predict_proba(named)[:, 1])


def test_own_scale_skips_the_inverse_transform():
    members = [("log", TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp))]
    one, own = (Stack(members, Ridge(), output=o).fit(X, y + 1.0) for o in ("auto", "own-scale"))
    assert_allclose(np.log(one.member_outputs(X)), own.member_outputs(X))


def test_the_first_block_in_time_does_not_train_the_final_model():
    stack = Stack(LOGISTIC, LogisticRegression(), cv=3).fit(X, y, times=np.arange(120))
    assert np.isnan(stack.training_outputs_[:, 0]).tolist() == [True] * 30 + [False] * 90


def test_a_class_missing_from_an_inner_fold_and_a_member_without_probabilities():
    rare = np.where(np.arange(120) == 0, 0, y + 1)
    stack = Stack([("svc", LinearSVC())], LogisticRegression(), random_state=0).fit(X, rare)
    assert stack.training_outputs_[0, 0] == 0
    assert stack.score(X, rare) > 0.7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train_on": "out_of_fold"}, "choose from"),
        ({"members": LOGISTIC * 2}, "different names"),
        ({"members": [("ridge", Ridge())]}, "both be classifiers"),
        ({"logistic__see": 1}, "Invalid parameter 'see'"),
    ],
)
def test_a_wrong_setting_is_an_error(settings, message):
    with pytest.raises(ValueError, match=message):
        Stack(LOGISTIC, LogisticRegression()).set_params(**settings).fit(X, y)
