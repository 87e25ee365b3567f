"""The status of a user's own model for each kind of target, and the way to the fault."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder

import parity
from benchmarks import noise
from parity import RForestClassifier
from tests.support import INPUTS, PORTS, ROOT, make_table, real_table, script
from tests.test_wrong_ports import Altered, CompleteCases, LabelsOnly, logistic

pytestmark = pytest.mark.usefixtures("r")

GLM = ROOT / "examples" / "logistic" / "model.R"
LM = "fit_predict <- function(train, test) list(values = predict(lm(y ~ ., train), test))"


def judged(table, r_script, port, **options):
    result = parity.compare(table, "y", r_script=r_script, port=port, **{"folds": 5} | options)
    return result.engines["port"].arms["model"].parity, " ".join(str(result).split())


def test_a_constant_guess_is_no_port_of_the_bundled_stack():
    result = parity.compare(PORTS / "common_positive.csv", "y", port=DummyClassifier(), trees=15)
    assert result.status == "different"


def test_drawing_random_numbers_excuses_nothing_that_does_not_move():
    port = LogisticRegression(C=0.001, class_weight="balanced")
    judgement, _ = judged(PORTS / "balanced.csv", PORTS / "glm_shuffled.R", port)
    assert judgement.reason == "the probabilities stage is out of tolerance"


def test_nothing_passes_on_what_was_not_compared():
    judgement, _ = judged(PORTS / "balanced.csv", GLM, LabelsOnly())
    assert (judgement.status, judgement.not_compared) == ("inconclusive", ["R's probabilities"])
    nothing = script("fit_predict <- function(train, test) rep(NA, nrow(test))")
    port = Altered(DummyClassifier(), made=lambda labels: labels * np.nan)
    assert "nothing was compared" in judged(PORTS / "balanced.csv", nothing, port)[0].reason


def test_the_same_forest_under_another_seed_is_equivalent_given_rows_enough():
    port = RForestClassifier(150)
    own = script("""fit_predict <- function(train, test) {
      runif(1)
      f <- randomForest(y ~ ., train, ntree = 150)
      list(labels = predict(f, test), probabilities = predict(f, test, type = "prob"))
    }""")
    table = pd.read_csv(parity.demo_table(), sep="\t").iloc[:, [0, 1, 2, 3, 4, -1]]
    assert judged(table, own, port)[0].status == "equivalent"
    few, _ = judged(table[:100], own, port)
    assert few.status == "inconclusive"
    assert "Seed noise alone" in few.causes[0]


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c"), ()])
def test_r_under_other_seeds_is_rarely_called_different(classes):
    table = make_table(60, classes=classes).astype({"kind": "category"})
    assert noise.statuses(table, noise.FOREST, runs=20, folds=5).count("different") <= 1


def test_the_way_that_gaps_are_filled_is_tested():
    def port(imputer):
        columns = make_column_transformer(
            (imputer, ["Income", "Seniority", "Amount"]), (OneHotEncoder(drop="first"), ["Records"])
        )
        return make_pipeline(columns, parity.RGlmClassifier())

    table, own = real_table("credit.csv"), PORTS / "mean_imputation.R"
    assert judged(table, own, port(SimpleImputer()))[0].status == "identical"
    wrong, said = judged(table, own, port(SimpleImputer(strategy="constant", fill_value=-9999)))
    assert (wrong.status, wrong.causes, "Income=" in said) == ("different", [], True)


def test_the_rows_that_differ_are_counted_and_shown_with_what_they_share():
    table = make_table(200, classes=())
    table.loc[::20, "b"] = np.nan
    unpredicted, said = judged(table, script(LM), Altered(CompleteCases(), made=np.nan_to_num))
    stage = unpredicted.stages[0]
    assert (stage.name, stage.differing_rows, stage.compared_rows) == ("rows", 10, 200)
    assert "Every row that differs has a gap in 'b'" in said
    assert {gap.line for gap in stage.worst} == set(range(1, 200, 20))
    assert {gap.features["b"] for gap in stage.worst} == {"NA"}

    class Slips(CompleteCases):
        def predict(self, X):
            return super().predict(X) + (X["kind"] == "red")

    assert "Every row that differs has 'kind' = 'red'" in judged(table, "own.R", Slips())[1]


@pytest.mark.parametrize(
    ("r_script", "port", "cause"),
    [
        ("reordered.R", RForestClassifier(20), "order of the predictors differs: R's is 'g', 'b'"),
        ("forest.R", RForestClassifier(20, mtry=3), "mtry is 3 and R's is 1"),
        ("forest.R", RForestClassifier(50), "number of trees is 50 and R's is 20"),
        (
            "forest.R",
            make_pipeline(FunctionTransformer(lambda X: X[["a", "g"]]), RForestClassifier(20)),
            "has the predictors 'a', 'b', 'g', and the port's has 'a', 'g'",
        ),
    ],
)
def test_the_forest_that_a_script_fitted_is_seen(r_script, port, cause):
    (found,) = judged(PORTS / "base.csv", PORTS / r_script, port)[0].causes
    assert cause in found


def test_separation_is_blamed_only_where_it_is_the_cause():
    table = pd.read_csv(INPUTS / "separation_complete.csv")
    table["g"] = np.resize(["p", "q", "r"], len(table))
    ordinal = make_column_transformer((OrdinalEncoder(), ["g"]), remainder="passthrough")
    (cause,) = judged(table, GLM, make_pipeline(ordinal, logistic()))[0].causes
    assert "one column for each level" in cause
    (cause,) = judged(table, GLM, logistic(tol=1e-6))[0].causes
    assert "separation" in cause


def test_a_forest_of_three_classes_on_penguins():
    class Forest(BaseEstimator):
        def __init__(self, seed=None):
            self.seed = seed

        def fit(self, X, y):
            complete = X.notna().all(axis=1).to_numpy()
            self.forest_ = RForestClassifier(25, random_state=self.seed)
            self.forest_.fit(X[complete], y[complete])
            return self

        def predict(self, X):
            return pd.Series(self.forest_.predict(X.dropna()), X.dropna().index).reindex(X.index)

        def predict_proba(self, X):
            shares = self.forest_.predict_proba(X.dropna())
            return pd.DataFrame(shares, X.dropna().index).reindex(X.index)

    own = script(noise.FOREST.replace("ntree", "na.action = na.omit, ntree"))
    result = parity.testing.assert_parity(
        real_table("penguins.csv"), "y", r_script=own, port=Forest, status="identical", out="out"
    )
    arm = result.engines["r"].arms["model"]
    rows = pd.read_csv(next(Path("out").glob("*/predictions.csv")))
    assert arm.matrix == pd.crosstab(rows["real"], rows["r_model_label"]).to_numpy().tolist()
    called = rows[rows["r_model_label"] == "Chinstrap"]
    assert arm.by_class["Chinstrap"].precision == (called["real"] == "Chinstrap").mean()
    assert rows.filter(like="port_model_probability_").shape == (344, 3)
    assert arm.unpredicted == rows["port_model_label"].isna().sum() == 11


def test_an_lm_on_concrete():
    options = {"r_script": script(LM), "port": LinearRegression(), "out": "out"}
    result = parity.compare(real_table("concrete.csv"), "y", **options)
    rows = pd.read_csv(next(Path("out").glob("*/predictions.csv")))
    errors, arm = rows["real"] - rows["r_model_value"], result.engines["port"].arms["model"]
    assert result.status == "identical"
    assert (arm.rmse, arm.mae) == pytest.approx(((errors**2).mean() ** 0.5, errors.abs().mean()))
    assert parity.load(next(Path("out").iterdir())) == result


@pytest.mark.parametrize("trains", ["", "NA", "train", "-1"])
def test_one_fixed_split(trains):
    marks = [trains if row % 10 < 7 else "1" for row in range(200)]
    pd.DataFrame({"row": range(1, 201), "fold": marks}).to_csv("split.csv", index=False)
    table, options = make_table(200), {"r_script": GLM, "folds_file": "split.csv"}
    result = parity.compare(table, "y", port=logistic(), out="out", **options)
    assert (result.status, np.sum(result.engines["r"].arms["model"].matrix)) == ("identical", 60)
    assert "One split can show" in " ".join(result.notes)
    options["folds_file"] = next(Path("out").glob("*/folds.csv"))
    assert parity.compare(table, "y", port=LogisticRegression(), **options).status == "different"
    with pytest.raises(parity.InputError, match="needs two folds"):
        parity.check(table, "y", folds_file="split.csv")


def test_only_functions_that_were_called_are_listed_and_some_must_be():
    helpers = "cv <- function(d, k) stop()\nscore <- function(model) stop()\n"
    result = parity.compare(
        PORTS / "base.csv", "y", r_script=script(helpers + GLM.read_text()), port=logistic()
    )
    assert (result.status, result.notes) == ("identical", ["Called from own.R: fit_predict."])
    with pytest.raises(parity.InputError, match="played no part"):
        parity.compare(PORTS / "base.csv", "y", r_script=script("cv <- function(d, k) 1"), trees=2)


def test_each_file_gives_its_own_port_with_its_own_helpers_as_they_are_now():
    def status(folder, strength):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "settings.py").write_text(f"C = {strength}")
        Path(folder, "port.py").write_text(
            "from settings import C\nfrom sklearn.linear_model import LogisticRegression\n"
            "model = LogisticRegression(C=C, solver='newton-cholesky', tol=1e-10)"
        )
        return judged(PORTS / "base.csv", GLM, f"{folder}/port.py:model", folds=2)[0].status

    found = [status("a", "1e12"), status("b", "1e00"), status("a", "1e00"), status("a", "1e12")]
    assert found == ["identical", "different", "different", "identical"]
