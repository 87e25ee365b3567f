import json
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import parity
from benchmarks.kinds import SIMULATED, bend
from benchmarks.verdicts import checked
from parity.wording import significant
from tests.support import MIXED, QUICK, make_table, real_table, run_parity

ONCE = {"repeats": 1, "jobs": 1, **QUICK}


def test_the_command_gives_the_answer_first_and_the_same_result_with_any_jobs(cli):
    arguments = ["check", MIXED, "--target=y", "--trees=15", "--folds=4"]
    code, printed, _ = cli(*arguments)
    assert code == 0
    assert re.match(r"(?s)[^\n]*[Ss]tacking.*[Bb]lending.*Use\s.*\nparity predict ", printed)
    one, two = (json.loads(cli(*arguments, "--json", f"--jobs={jobs}")[1]) for jobs in (1, 2))
    assert list(one["models"]) == ["stack", "blend", "glm", "forest", "stack-in-sample"]
    assert (one["metric"], len(one["models"]["stack"]["folds"])) == ("brier", 12)
    assert one | {"fit_seconds": None} == two | {"fit_seconds": None}


@pytest.mark.parametrize(("classes", "metric"), [("ab", "recall"), ("", "rmse")])
def test_check_and_compare_fit_the_same_forests_on_the_same_folds(r, classes, metric):
    table = make_table(classes=[*classes])
    in_r = parity.compare(table, "y", engine="exact", **QUICK).engines["r"].arms
    models = parity.check(table, "y", metric=metric, recipe="glm-forest", **ONCE).models
    for arm, model in [("forest", "forest"), ("stack", "stack-in-sample")]:
        assert models[model].folds == pytest.approx([getattr(f, metric) for f in in_r[arm].folds])


@pytest.mark.parametrize(
    "kind", ["pure noise", "linear", "rare positives", "groups", "time order", "interaction"]
)
def test_it_rarely_says_helps_where_there_is_no_gain(kind):
    results = [
        checked(SIMULATED[kind], 200, seed, trees=25, repeats=1, folds=5) for seed in range(10)
    ]
    assert [verdict for result in results for verdict in result.verdicts.values()].count(
        "helps"
    ) <= 1


def test_it_says_helps_where_there_is_a_gain():
    results = [checked(bend, 2000, seed, repeats=1, folds=5) for seed in range(3)]
    assert {(result.verdict, result.use) for result in results} == {("helps", "stack")}


def test_the_report_gives_the_scores_that_the_gains_compare_and_one_model_needs_no_blend():
    recipe = parity.Stack([("lm", parity.RGlm(family="lm"))], parity.RGlm(family="lm"))
    result = parity.check(make_table(60, classes=()), "y", recipe=recipe, metric="r2", jobs=1)
    pooled = {name: model.pooled for name, model in result.models.items()}
    assert result.differences["lm"].mean == pytest.approx(pooled["stack"] - pooled["lm"])
    assert f"over all the rows: stack {significant(pooled['stack'])}," in result.to_markdown()
    assert result.verdicts["blend"] == "no-gain"


def test_it_says_when_nothing_beats_guessing():
    noise = make_table(200).assign(y=make_table(200, seed=1)["y"])
    assert "always guessing" in parity.check(noise, "y", trees=15).answer
    assert "always guessing" not in parity.check(make_table(200), "y", trees=15).answer


def test_models_that_all_predict_one_class_are_inconclusive():
    table = pd.DataFrame({"x": [0, 1] * 100, "y": ["rare"] * 10 + ["usual"] * 190})
    result = parity.check(table, "y", metric="accuracy", **ONCE)
    assert (result.verdict, "same one class" in result.answer) == ("inconclusive", True)
    assert parity.check(table, "y", **ONCE).data.positive == "rare"
    assert parity.check(table, "y", positive="usual", **ONCE).data.positive == "usual"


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
        == "boost-forest"
    )


@pytest.mark.parametrize(("recipe", "shift"), [("nested-ridge", -10), ("boost-forest", 0)])
def test_no_recipe_depends_on_the_targets_unit(recipe, shift):
    table = make_table(classes=())[["a", "b", "y"]]
    given, scaled = (
        parity.check(table.assign(y=(table["y"] + shift) / unit), "y", recipe=recipe, **ONCE)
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
    first, second = (
        parity.check(MIXED, "y", recipe=stack, **ONCE | {"trees": None}) for _ in range(2)
    )
    assert first == second


def test_without_xgboost_its_recipe_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(parity.InputError, match="pip install xgboost"):
        parity.check(MIXED, "y", recipe="oof-boost")


def test_a_models_warnings_become_one_note():
    stack = parity.Stack([("hasty", LogisticRegression(max_iter=1))], LogisticRegression())
    (note,) = [
        n
        for n in parity.check(MIXED, "y", recipe=stack, **ONCE | {"trees": None}).notes
        if "warn" in n
    ]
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
        ({"recipe": parity.Stack([("m", LinearSVC())], LinearSVC()), "trees": 5}, "cannot reach"),
        (
            {"recipe": parity.Stack([("m", LinearSVC())], LinearSVC()), "cost_ratio": 2},
            "none from 'm'",
        ),
        ({"cost_ratio": 0}, "above 0"),
        ({"weights": "x1"}, "expected 0 or more"),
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
