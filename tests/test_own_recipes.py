"""A user's scikit-learn stack is judged as scikit-learn itself would score it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

import parity
from python_impl.from_sklearn import as_stack
from tests.support import make_table

ONCE = {"repeats": 1, "folds": 3, "jobs": 1, "progress": False}


def saved(tmp_path, name):
    return pd.read_csv(next(tmp_path.glob(f"*/{name}")))


def by_kind(last):
    columns = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")), (SimpleImputer(), ["a"])
    )
    return make_pipeline(columns, last)


@pytest.mark.parametrize("classes", ["ab", "abc", ""])
def test_each_member_and_the_stack_score_as_in_cross_val_score(tmp_path, classes):
    table = make_table(150, classes=[*classes])[["a", "b", "kind", "y"]].astype({"kind": str})
    table["a"] = table["a"].mask(table.index % 7 == 0)
    if classes:
        members = [("linear", by_kind(LogisticRegression())), ("svc", by_kind(LinearSVC()))]
        stack, metric, scoring = ensemble.StackingClassifier(members), "accuracy", "accuracy"
    else:
        tree = DecisionTreeRegressor(max_depth=3, random_state=0)
        members = [("linear", by_kind(Ridge())), ("tree", by_kind(tree))]
        stack, metric, scoring = ensemble.StackingRegressor(members), "r2", "r2"
    result = parity.check(table, "y", recipe=stack, metric=metric, out=tmp_path, **ONCE)
    folds = PredefinedSplit(saved(tmp_path, "folds.csv")["fold"])
    for name, model in [*members, ("stack", stack)]:
        expected = cross_val_score(
            model, table.drop(columns="y"), table["y"], cv=folds, scoring=scoring
        )
        assert_allclose(result.models[name].folds, expected)
    assert any("never uses" in note and "linear: b" in note for note in result.notes)
    assert sum(result.weights.values()) == pytest.approx(1, abs=1e-5)


def test_a_stack_at_the_end_of_a_pipeline_predicts_as_it_does_alone():
    table = make_table(150)[["a", "b", "y"]]
    members = [("near", KNeighborsClassifier()), ("none", "drop"), ("svc", LinearSVC())]
    theirs = make_pipeline(StandardScaler(), ensemble.StackingClassifier(members, passthrough=True))
    ours = parity.fit(table, "y", recipe=theirs, progress=False)
    X = table[["a", "b"]]
    assert_allclose(ours.predict_proba(X), theirs.fit(X, table["y"]).predict_proba(X), atol=1e-9)


def test_weights_enter_fits_and_scores_and_are_no_feature(tmp_path):
    table = make_table(150, classes=(0, 1))[["a", "b", "y"]].astype({"y": int})
    X, weights = table[["a", "b"]], np.random.default_rng(0).exponential(size=150)
    stack = ensemble.StackingClassifier([("linear", make_pipeline(LogisticRegression()))])
    options = {"recipe": stack, "weights": "w", **ONCE}
    result = parity.check(table.assign(w=weights), "y", out=tmp_path, **options)
    made = saved(tmp_path, "predictions.csv")
    test = (made["fold"] == 1).to_numpy()
    model = LogisticRegression().fit(X[~test], table["y"][~test], weights[~test])
    expected = model.predict_proba(X[test])[:, 1]
    assert_allclose(made["linear_probability"][test], expected)
    score = brier_score_loss(table["y"][test], expected, sample_weight=weights[test])
    assert (result.models["linear"].folds[0], result.data.features) == (
        pytest.approx(score),
        ["a", "b"],
    )
    stack.estimators.append(("near", KNeighborsClassifier()))
    with pytest.raises(parity.InputError, match="cannot reach 'near'"):
        parity.check(table.assign(w=weights), "y", **options)


@pytest.mark.parametrize("recipe", ["glm-forest", "oof-boost"])
def test_our_recipes_do_not_hang_on_the_weights_unit(recipe):
    table = make_table().assign(w=lambda table: table.index % 4)
    small, large = (
        parity.check(
            table.assign(w=table["w"] * unit), "y", recipe=recipe, weights="w", trees=5, **ONCE
        )
        for unit in (1, 1024)
    )
    assert (small.models, small.data.rows) == (large.models, len(table) * 3 // 4)


def test_a_cost_ratio_sets_the_threshold_and_the_mean_cost_decides(tmp_path):
    result = parity.check(make_table(150), "y", cost_ratio=4, trees=20, out=tmp_path, **ONCE)
    made = saved(tmp_path, "predictions.csv")
    real, called = (made[name] == result.data.positive for name in ("real", "stack_label"))
    assert called.equals(made["stack_probability"] > 0.2)
    costs = (4 * (real & ~called) + (called & ~real)).groupby(made["fold"]).mean()
    assert (result.metric, result.models["stack"].folds) == ("cost", pytest.approx(costs.tolist()))
    (used,) = [cut for cut in result.by_threshold["stack"] if cut.threshold == 0.2]
    assert (used.precision, used.recall) == pytest.approx(
        (real[called].mean(), called[real].mean())
    )


def test_members_see_scikit_learns_order_of_the_classes_whichever_is_positive():
    table = make_table(200)[["a", "b"]].assign(y=lambda table: np.where(table["a"] > -1, 10, 9))
    X, member = table[["a", "b"]], GaussianNB(priors=[0.1, 0.9])
    theirs = ensemble.StackingClassifier([("bayes", member)])
    for name, model in [("bayes", member), ("stack", theirs)]:
        ours = parity.fit(table, "y", recipe=theirs, model=name, progress=False, jobs=1)
        assert_allclose(ours.predict_proba(X), model.fit(X, table["y"]).predict_proba(X), atol=1e-9)
    theirs = ensemble.StackingClassifier(
        [("linear", LogisticRegression())], stack_method="decision_function"
    )
    ours = parity.fit(table, "y", recipe=theirs, progress=False, jobs=1)
    assert_allclose(ours.predict_proba(X), theirs.fit(X, table["y"]).predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("first", [["b", "c", "d"], ["a", "d"], ["c"]])
def test_margins_keep_their_columns_where_an_inner_fold_lacks_classes(first):
    y = np.array([*first * 20, *"abcd" * 20])
    X, early = np.eye(4)[np.searchsorted([*"abcd"], y)], 20 * len(first)
    cv = [(np.arange(early), np.arange(early, early + 40))]
    cv.append((np.arange(early + 40), np.arange(early + 40, len(y))))
    stack = as_stack(ensemble.StackingClassifier([("ridge", RidgeClassifier())], cv=cv)).fit(X, y)
    known = np.isin(y, first) & (np.arange(len(y)) >= early)
    assert (stack.classes_[stack.training_outputs_[known].argmax(axis=1)] == y[known]).all()
