import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    cross_val_predict,
    cross_validate,
)
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from parity import RForestClassifier, Stack, check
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


def test_random_state_seeds_the_models_that_have_no_seed():
    members = [
        ("free", RandomForestClassifier(3)),
        ("set", RandomForestClassifier(3, random_state=9)),
    ]
    first, second = (
        Stack(members, RandomForestClassifier(3), random_state=1).fit(X, y) for _ in "12"
    )
    assert_allclose(first.predict_proba(X), second.predict_proba(X))
    assert [model.estimator.random_state for model in first.layer_.models.values()] == [1, 9]
    assert members[0][1].random_state is None


@pytest.mark.parametrize("cv", [None, list(FOLDS.split(X)), GroupKFold(3), LeaveOneGroupOut()])
def test_cv_is_anything_that_scikit_learn_takes(cv):
    groups = np.arange(120) % 6 if hasattr(cv, "split") else None
    outputs = Stack(LOGISTIC, LogisticRegression(), cv=cv).fit(X, y, groups).training_outputs_
    theirs = cross_val_predict(
        LogisticRegression(), X, y, groups=groups, cv=cv, method="predict_proba"
    )
    assert_allclose(outputs[:, 0], theirs[:, 1], atol=0.25 if cv is None else 0)


def test_groups_reach_the_inner_folds_in_cross_validate():
    groups = np.arange(120) % 6
    stack = Stack(LOGISTIC, LogisticRegression(), new_rows="fold-mean", cv=LeaveOneGroupOut())
    fitted = cross_validate(
        stack,
        X,
        y,
        groups=groups,
        cv=GroupKFold(3),
        params={"groups": groups},
        return_estimator=True,
    )
    assert [len(stack.fold_layers_) for stack in fitted["estimator"]] == [4, 4, 4]


def test_a_member_is_replaced_by_its_name():
    stack = Stack(LOGISTIC, LogisticRegression()).set_params(logistic=LinearSVC(), logistic__C=3)
    assert (type(stack.get_params()["logistic"]), stack.members[0][1].C) == (LinearSVC, 3)
    assert type(LOGISTIC[0][1]) is LogisticRegression


def test_members_see_the_labels_and_their_order_as_given():
    labels = pd.Series(pd.Categorical(TABLE["y"], ["yes", "no"]))
    members = [
        ("weighted", LogisticRegression(class_weight={"yes": 9})),
        ("forest", RForestClassifier(5, random_state=1)),
        ("boosting", XGBClassifier(n_estimators=2)),
    ]
    stack = Stack(members, XGBClassifier(n_estimators=2), random_state=0).fit(X, labels)
    for column, (_, member) in zip(stack.member_outputs(X).T, members[:2], strict=False):
        assert_allclose(column, clone(member).fit(X, labels).predict_proba(X)[:, 0])
    assert stack.score(X, labels) > 0.7


def test_class_weights_by_label_work_in_check_too():
    def recall(weights):
        stack = Stack([("m", LogisticRegression(class_weight=weights))], LogisticRegression(), cv=2)
        options = {"metric": "recall", "folds": 2, "repeats": 1, "jobs": 1}
        return check(TABLE, "y", recipe=stack, **options).models["m"].score

    assert recall({"yes": 9}) == recall({1: 9}) > recall(None)
