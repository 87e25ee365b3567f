import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import parity
from benchmarks.verdicts import NO_GAIN, gain_table, verdict_on
from parity.checking.verdict import decide
from parity.evaluation.intervals import Design
from parity.evaluation.metrics import metrics_for
from parity.evaluation.predictions import Predicted
from parity.results.check import Difference
from tests.support import MIXED, QUICK, make_table, real_table, run_parity

ONCE = {"repeats": 1, "jobs": 1, **QUICK}


def all_scores(real, values, probabilities=None):
    metrics = metrics_for(classes=probabilities is not None)
    return {name: m.score(real, Predicted(values, probabilities)) for name, m in metrics.items()}


@pytest.mark.parametrize("classes", [2, 4])
def test_class_scores_are_scikit_learns(classes):
    random = np.random.default_rng(0)
    real, counts = random.integers(0, classes, 200), random.integers(1, 5, (200, classes))
    p = counts / counts.sum(axis=1, keepdims=True)
    labels, given = p.argmax(axis=1), p[:, 1] if classes == 2 else p
    average = "binary" if classes == 2 else "macro"
    assert all_scores(real, labels, p) == pytest.approx(
        {
            "macro-f1": metrics.f1_score(real, labels, average="macro"),
            "accuracy": metrics.accuracy_score(real, labels),
            "precision": metrics.precision_score(real, labels, average=average),
            "recall": metrics.recall_score(real, labels, average=average),
            "auc": metrics.roc_auc_score(real, given, multi_class="ovr"),
            "log-loss": metrics.log_loss(real, p),
            "brier": metrics.brier_score_loss(real, given),
        }
    )


def test_number_scores_are_scikit_learns():
    real, predicted = np.random.default_rng(0).exponential(size=(2, 50))
    assert all_scores(real, predicted) == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(real, predicted),
            "mae": metrics.mean_absolute_error(real, predicted),
            "r2": metrics.r2_score(real, predicted),
            "rmsle": metrics.root_mean_squared_log_error(real, predicted),
        }
    )


def test_the_interval_is_nadeau_and_bengios_with_folds_less_one_degrees_of_freedom():
    # Variance 0.00012, and t(2 df) is 4.302653 at 97.5% and 6.205347 at 98.75%.
    gain = Design(3, 0.5).gain("rmse", np.zeros(6), np.array([0.01, 0.03] * 3), rivals=2)
    error = np.sqrt((1 / 6 + 0.5) * 0.00012)
    assert list(vars(gain).values()) == pytest.approx(
        0.02 + error * np.array([0, -4.302653, 4.302653, 6.205347])
    )


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ((0.02, 0.001, 0.04, 0.05), "helps"),
        ((-0.02, -0.03, -0.01, -0.001), "hurts"),
        ((-0.02, -0.03, -0.001, 0.001), "no-gain"),
        ((0.0, -0.009, 0.009, 0.011), "inconclusive"),
    ],
)
def test_the_verdict_rule(second, verdict):
    differences = {"first": Difference(0.1, 0.05, 0.15, 0.2), "second": Difference(*second)}
    assert decide(differences, 0.01) == (verdict, "second")


def test_the_command_gives_the_answer_first_and_the_same_result_with_any_jobs(cli):
    arguments = ["check", MIXED, "--target=y", "--trees=15", "--folds=4"]
    code, printed, _ = cli(*arguments)
    assert code == 0
    assert re.match(r"(?s)[^\n]*[Ss]tacking.*95%\s+interval.*Use\s", printed)
    one, two = (json.loads(cli(*arguments, "--json", f"--jobs={jobs}")[1]) for jobs in (1, 2))
    assert list(one["models"]) == ["stack", "glm", "forest", "stack-in-sample", "average"]
    assert (one["metric"], len(one["models"]["stack"]["folds"])) == ("macro-f1", 12)
    assert one | {"fit_seconds": None} == two | {"fit_seconds": None}


@pytest.mark.parametrize(("classes", "metric"), [("ab", "recall"), ("abc", "recall"), ("", "rmse")])
def test_check_and_compare_fit_the_same_forests_on_the_same_folds(r, classes, metric):
    table = make_table(classes=[*classes])
    in_r = parity.compare(table, "y", engine="exact", **QUICK).engines["r"].arms
    models = parity.check(table, "y", metric=metric, recipe="glm-forest", **ONCE).models
    for arm, model in [("forest", "forest"), ("stack", "stack-in-sample")]:
        assert models[model].folds == pytest.approx([getattr(f, metric) for f in in_r[arm].folds])


@pytest.mark.parametrize("kind", NO_GAIN)
def test_it_rarely_says_helps_where_there_is_no_gain(kind):
    verdicts = [
        verdict_on(*NO_GAIN[kind](np.random.default_rng(seed), 200), trees=15, repeats=1)
        for seed in range(20)
    ]
    assert verdicts.count("helps") <= 1


def test_it_says_helps_where_there_is_a_gain():
    verdicts = [
        verdict_on(*gain_table(np.random.default_rng(seed), 2000), trees=100) for seed in range(5)
    ]
    assert verdicts.count("helps") >= 4


def test_it_says_when_nothing_beats_guessing():
    noise = make_table(200).assign(y=make_table(200, seed=1)["y"])
    assert "always guessing" in parity.check(noise, "y", trees=15).answer
    assert "always guessing" not in parity.check(make_table(200), "y", trees=15).answer


def test_models_that_all_predict_one_class_are_inconclusive():
    table = pd.DataFrame({"x": [0, 1] * 100, "y": ["rare"] * 10 + ["usual"] * 190})
    result = parity.check(table, "y", metric="accuracy", **ONCE)
    assert (result.verdict, "same one class" in result.answer) == ("inconclusive", True)
    assert parity.check(table, "y", **ONCE).metric == "auc"


def test_the_target_picks_the_recipe_unless_the_task_is_given():
    table = make_table(classes=(1, 2, 3)).astype({"y": int})
    result = parity.check(table, "y", **ONCE)
    assert (result.recipe, "taken for classes" in result.notes[0]) == ("glm-forest", True)
    assert list(parity.check(table, "y", recipe="oof-boost", **ONCE).importances) == [
        "extra-trees",
        "random-forest",
        "adaboost",
        "gradient-boosting",
    ]
    assert (
        parity.check(table.drop(columns="kind"), "y", task="regression", **ONCE).recipe
        == "nested-ridge"
    )


@pytest.mark.parametrize("shift", [0, -10])
def test_nested_ridge_does_not_depend_on_the_targets_unit(shift):
    table = make_table(classes=())[["a", "b", "y"]]
    given, scaled = (
        parity.check(table.assign(y=(table["y"] + shift) / unit), "y", **ONCE)
        for unit in (1, 10_000)
    )
    assert scaled.models["stack"].score * 10_000 == pytest.approx(
        given.models["stack"].score, rel=0.01
    )
    assert (given.models["stack"].scores["rmsle"] is None) == (shift < 0)


def test_concrete_in_other_units():
    table = pd.read_csv(real_table("concrete.csv"))
    given, scaled = (
        parity.check(table.assign(y=table["y"] / unit), "y", **ONCE) for unit in (1, 10_000)
    )
    assert scaled.models["stack"].score * 10_000 == pytest.approx(
        given.models["stack"].score, rel=0.05
    )


@pytest.mark.parametrize(
    ("columns", "one_hot", "members"),
    [(["a", "kind"], False, 8), (["a", "kind"], True, 12), (["a"], True, 4), (["kind"], False, 4)],
)
def test_nested_ridge_leaves_out_duplicate_members(columns, one_hot, members):
    assert (
        len(parity.recipes.nested_ridge(make_table()[columns], one_hot=one_hot).members) == members
    )


BY_NAME = make_column_transformer((OneHotEncoder(), ["g"]), remainder="passthrough")


@pytest.mark.parametrize(
    "settings",
    [
        {
            "members": [
                ("m", VotingClassifier([("p", make_pipeline(BY_NAME, LogisticRegression()))]))
            ]
        },
        {
            "members": [
                ("m", HistGradientBoostingClassifier(max_iter=3, categorical_features=["g"]))
            ]
        },
        {"members": [("m", HistGradientBoostingClassifier(max_iter=3))]},
        {"members": [("m", parity.RForestClassifier(3))]},
        {"prepare": StandardScaler()},
        {"cv": KFold(3, shuffle=True)},
    ],
)
def test_ordinary_scikit_learn_recipes_meet_a_factor_and_give_the_same_result_twice(settings):
    plain = {"members": [("m", LogisticRegression())], "final": LogisticRegression()}
    stack = parity.Stack(**plain | settings)
    first, second = (parity.check(MIXED, "y", recipe=stack, **ONCE) for _ in range(2))
    assert first == second


def test_without_xgboost_its_recipe_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(parity.InputError, match="pip install xgboost"):
        parity.check(MIXED, "y", recipe="oof-boost")


def test_a_models_warnings_become_one_note():
    stack = parity.Stack([("hasty", LogisticRegression(max_iter=1))], LogisticRegression())
    (note,) = [n for n in parity.check(MIXED, "y", recipe=stack, **ONCE).notes if "warn" in n]
    assert re.match(r"A model warned .*ConvergenceWarning.* in 3 training sets", note)


def test_a_users_recipe_from_the_working_folder_runs_in_worker_processes():
    Path("mine.py").write_text(
        "from sklearn.linear_model import LogisticRegression\n"
        "import parity\n"
        "class Own(parity.RGlmClassifier):\n"
        "    pass\n"
        "def recipe():\n"
        "    print('noise')\n"
        "    return parity.Stack([('own', Own())], LogisticRegression(), passthrough=True)\n"
    )
    done = run_parity("check", MIXED, "--target=y", "--recipe=mine:recipe", "--jobs=2", "--json")
    assert list(json.loads(done.stdout)["differences"]) == ["own", "final-alone"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "rmse"}, "does not score classes"),
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"recipe": "glm-forrest"}, "Did you mean 'glm-forest'"),
        ({"recipe": LogisticRegression()}, "expected a parity.Stack"),
        ({"recipe": "nested-ridge"}, "holds 'yes' among numbers"),
        ({"tress": 5}, "Did you mean 'trees'"),
        ({"margin": 2}, "whole range"),
        ({"group": pd.Series([1])}, "expected a name"),
        ({"folds": 1}, "--folds cannot be 1"),
        ({"group": "g", "time": "x1"}, "choose one"),
        (
            {
                "metric": "brier",
                "recipe": parity.Stack([("svc", LinearSVC())], DecisionTreeClassifier()),
            },
            "needs probabilities",
        ),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(parity.InputError, match=message):
        parity.check(MIXED, "y", **options)
