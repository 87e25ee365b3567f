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
from benchmarks.verdicts import NO_GAIN, bend, checked
from parity.checking.verdict import Finding, decide, growth_to_settle
from parity.evaluation.intervals import Gain, Pairing
from parity.evaluation.metrics import METRICS, mean_cost, metrics_for
from parity.evaluation.predictions import Predicted, Predictions
from tests.support import MIXED, QUICK, make_table, real_table, run_parity

ONCE = {"repeats": 1, "jobs": 1, **QUICK}


WEIGHTS = np.random.default_rng(1).exponential(size=200)


def all_scores(real, values, probabilities=None):
    made, metrics = Predicted(values, probabilities), metrics_for(probabilities is not None)
    return {name: metric.score(real, made, WEIGHTS) for name, metric in metrics.items()}


def weighted(score, *given, **more):
    return score(*given, sample_weight=WEIGHTS, **more)


@pytest.mark.parametrize("classes", [2, 4])
def test_class_scores_are_scikit_learns(classes):
    random = np.random.default_rng(0)
    real, counts = random.integers(0, classes, 200), random.integers(1, 5, (200, classes))
    p = counts / counts.sum(axis=1, keepdims=True)
    labels, given = p.argmax(axis=1), p[:, 1] if classes == 2 else p
    average = "binary" if classes == 2 else "macro"
    assert all_scores(real, labels, p) == pytest.approx(
        {
            "macro-f1": weighted(metrics.f1_score, real, labels, average="macro"),
            "accuracy": weighted(metrics.accuracy_score, real, labels),
            "precision": weighted(metrics.precision_score, real, labels, average=average),
            "recall": weighted(metrics.recall_score, real, labels, average=average),
            "auc": weighted(metrics.roc_auc_score, real, given, multi_class="ovr"),
            "average-precision": weighted(metrics.average_precision_score, real, given),
            "log-loss": weighted(metrics.log_loss, real, p),
            "brier": weighted(metrics.brier_score_loss, real, given),
        }
    )


def test_number_scores_are_scikit_learns():
    real, predicted = np.random.default_rng(0).exponential(size=(2, 200))
    assert all_scores(real, predicted) == pytest.approx(
        {
            "rmse": weighted(metrics.root_mean_squared_error, real, predicted),
            "mae": weighted(metrics.mean_absolute_error, real, predicted),
            "r2": weighted(metrics.r2_score, real, predicted),
            "rmsle": weighted(metrics.root_mean_squared_log_error, real, predicted),
        }
    )


def test_the_error_is_nadeau_and_bengios_from_rows_groups_or_folds_and_has_a_floor():
    errors, rows = np.random.default_rng(0).exponential(size=60), np.arange(60)
    models = {"none": 0 * errors, "some": errors, "guess": 0 * errors + 0.6}
    made = {name: Predicted(values) for name, values in models.items()}
    table = Predictions(rows, rows * 0, rows // 20, np.zeros(60), np.ones(60), made)
    for units, count in [(rows, 60), (rows // 4, 15), (None, 3)]:
        paired = Pairing(table, METRICS["mae"], "guess", 0.5, units)
        variance = errors.reshape(count, -1).mean(axis=1).var(ddof=1) * 3 / count
        expected = (errors.mean(), np.sqrt((1 / 3 + 0.5) * variance), count - 1)
        assert paired.gain("none", "some")[:3] == pytest.approx(expected)
    assert paired.gain("some", "some").reach(0.025) == pytest.approx(4.30265 * 0.6 / 60)


def test_models_that_hang_on_their_training_rows_widen_the_error():
    random, rows = np.random.default_rng(0), np.arange(300)
    order = np.concatenate([random.permutation(rows) for _ in range(3)])
    folds, own = np.arange(900) // 30, 9 + random.normal(size=300)[order]
    shifts = random.normal(0, 0.2, 30)  # no larger than what 30 rows make by chance

    def error(losses):
        made = {"none": Predicted(0 * own), "some": Predicted(losses)}
        table = Predictions(order, folds // 10, folds, 0 * own, 0 * own + 1, made)
        return Pairing(table, METRICS["mae"], "none", 1 / 9, order).gain("none", "some").error

    from_rows = (1 / 30 + 1 / 9) * 10 * own.var() / 300
    assert error(own) ** 2 == pytest.approx(from_rows, rel=0.01)
    assert error(own + shifts[folds]) ** 2 == pytest.approx(from_rows + shifts.var(), rel=0.15)


@pytest.mark.parametrize(("signal", "least", "most"), [(1, 0, 0.025), (5, 0.8, 1)])
def test_a_blend_is_seldom_said_to_help_where_learning_its_weight_costs_all_its_gain(
    signal, least, most
):
    """The second model adds a direction whose true weight is `signal` standard errors."""
    random, folds, helps = np.random.default_rng(0), np.arange(900) // 30, []
    for _ in range(200):
        rows = np.concatenate([random.permutation(300) for _ in range(3)])
        added, noise = random.normal(size=(2, 300))[:, rows]
        real = noise + signal / np.sqrt(270) * added
        sums = [np.bincount(folds, added * other) for other in (real, added)]
        weights = np.divide(*(own[:10].sum() - own for own in sums)).clip(0, 1)
        made = {"one": Predicted(0 * real), "blend": Predicted(weights[folds] * added)}
        table = Predictions(rows, folds // 10, folds, real, np.ones(900), made)
        gain = Pairing(table, METRICS["rmse"], "one", 1 / 9, rows).gain("blend", "one", True)
        helps.append(gain.difference().low > 0)
        assert gain.difference().low < gain.mean
    assert least <= np.mean(helps) <= most


@pytest.mark.parametrize(
    ("mean", "verdict"),
    [(0.021, "helps"), (-0.021, "hurts"), (-0.019, "no-gain"), (0.001, "inconclusive")],
)
def test_the_verdict_rule(mean, verdict):
    found = decide({"first": Gain(0.1, 0.01, 999), "second": Gain(mean, 0.01, 999)}, 0.02)
    assert (found.verdict, found.against) == (verdict, "second")


def test_an_open_verdict_quotes_the_comparison_that_is_open():
    found = decide({"clear": Gain(0.05, 0.01, 999), "open": Gain(0.1, 0.1, 999)}, 0.02)
    assert (found.verdict, found.against) == ("inconclusive", "open")


def test_no_size_is_promised_where_the_margin_is_only_rounding():
    level = Gain(-1e-16, 1e-17, 199, floor=0.01)
    assert growth_to_settle(Finding("inconclusive", "lm", {"lm": level}), 1e-17) is None


def test_fewer_false_alarms_settle_nothing_while_one_miss_would_cost_more():
    rows, real = np.arange(200), np.arange(200) % 2
    labels = {"bold": real, "wary": real | (rows % 17 == 0) | (rows % 17 == 1), "guess": real | 1}
    made = {name: Predicted(own * 1.0) for name, own in labels.items()}
    table = Predictions(rows, 0 * rows, rows // 20, real, np.ones(200), made)
    gain = Pairing(table, mean_cost(20), "guess", 1 / 9, rows).gain("bold", "wary")
    assert gain.mean == pytest.approx(0.06)
    assert gain.difference().low < -0.1


def test_the_size_that_would_settle_it_does_so_four_times_in_five():
    random, now = np.random.default_rng(0), Gain(0.012, 0.015, 999)
    growth = growth_to_settle(Finding("inconclusive", "one", {"one": now}), 0.02)
    error = now.error / np.sqrt(growth)
    later = random.normal(random.normal(now.mean, now.error, 2000), error)
    verdicts = [decide({"one": Gain(mean, error, 999)}, 0.02).verdict for mean in later]
    assert verdicts.count("inconclusive") / 2000 == pytest.approx(0.2, abs=0.03)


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


@pytest.mark.parametrize("kind", NO_GAIN)
def test_it_rarely_says_helps_where_there_is_no_gain(kind):
    results = [
        checked(NO_GAIN[kind], 200, seed, trees=25, repeats=1, folds=5) for seed in range(10)
    ]
    assert [verdict for result in results for verdict in result.verdicts.values()].count(
        "helps"
    ) <= 1


def test_it_says_helps_where_there_is_a_gain():
    results = [checked(bend, 2000, seed, repeats=1, folds=5) for seed in range(3)]
    assert {(result.verdict, result.use) for result in results} == {("helps", "stack")}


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
