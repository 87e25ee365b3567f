"""Users' own R scripts and ports."""

import json
import sys

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

import parity
from tests.support import INPUTS, MIXED, QUICK, ROOT, make_table, run_parity, script

pytestmark = pytest.mark.usefixtures("r")

EXAMPLE = ROOT / "examples" / "logistic"
TWO_STAGES = """
fit_predict <- function(train, test) {
  cat("talking on standard output\\n")
  centred <- test$`body mass` - mean(train$`body mass`)
  labels <- ifelse(centred > 0, "yes", "no")
  list(labels = labels, probabilities = plogis(centred), centred = centred)
}
"""


class Centring(BaseEstimator):
    def __init__(self, centre=np.mean, fed=None):
        self.centre, self.fed = centre, fed

    def fit(self, X, y):
        self.centre_ = self.centre(X["body mass"])
        return self

    def stages(self, X):
        return self.fed or {"centred": X["body mass"] - self.centre_}

    def given(self, stages):
        return Centring(fed=stages)

    def predict_proba(self, X):
        p = 1 / (1 + np.exp(-self.stages(X)["centred"]))
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


@pytest.mark.parametrize(
    ("name", "code", "status"), [("first_try", 1, "different"), ("fixed", 0, "identical")]
)
def test_the_worked_example(tmp_path, name, code, status):
    options = ["--r-script=model.R", f"--port=port:{name}", f"--out={tmp_path}", "--json"]
    done = run_parity("compare", MIXED, "--target=y", *options, cwd=EXAMPLE)
    port = json.loads(done.stdout)["engines"]["port"]
    assert (done.returncode, port["status"]) == (code, status)
    assert ("L2 penalty" in str(port["arms"]["model"]["parity"]["causes"])) == (name == "first_try")


def test_assert_parity_fails_with_the_diagnosis():
    options = {"r_script": EXAMPLE / "model.R", "folds": 3}
    with pytest.raises(
        AssertionError, match=r"(?s)Required equivalent, but found different.*penalty.*line"
    ):
        parity.testing.assert_parity(MIXED, "y", port=LogisticRegression(), **options)
    fixed = f"{EXAMPLE / 'port.py'}:fixed"
    assert parity.testing.assert_parity(
        MIXED, "y", port=fixed, status="identical", **options
    ).deciding == ["port"]


def test_named_stages_place_the_fault_and_the_frames_keep_the_users_names(capfd):
    table, options = INPUTS / "names_nonsyntactic.csv", {"r_script": script(TWO_STAGES), **QUICK}
    assert parity.compare(table, "y", port=Centring, **options).status == "identical"
    judgement = (
        parity.compare(table, "y", port=Centring(np.median), **options)
        .engines["port"]
        .arms["model"]
        .parity
    )
    assert (judgement.status, judgement.first_difference) == ("different", "centred")
    assert judgement.equal_when_fed is True
    assert capfd.readouterr().out == ""


def test_the_port_gets_each_folds_seed():
    own = script("""fit_predict <- function(train, test) {
      forest <- randomForest(y ~ ., train, ntree = 9, mtry = 3)
      list(labels = predict(forest, test), probabilities = predict(forest, test, type = "prob"))
    }""")
    forest = parity.RForestClassifier(9, mtry=3, random_state=123)
    for port in (forest, lambda seed: parity.RForestClassifier(9, mtry=3, random_state=seed)):
        assert parity.compare(MIXED, "y", r_script=own, port=port, folds=3).status == "identical"


def test_a_script_can_replace_a_helper_in_compare():
    own = script("score <- function(p, r) rev(as.vector(table(p, r)))[c(1, 2, 3, 4)]")
    result = parity.compare(MIXED, "y", r_script=own, engine="exact", **QUICK)
    assert result.engines["exact"].first_difference == "scoring"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'fit_predict <- function(train, test) stop("größer")',
            "in fold 1 with own.R: größer .in fit_predict",
        ),
        ("fit_predict <- function(train, test) 1:3", "for each of the 15 test rows"),
        ("fit_predict <- function(train, test) test$x1", 'one of the labels "no", "yes"'),
        ("fit.predict <- function(train, test) 1", "defines neither fit_predict nor"),
        ("score <- function(p, r) table(p, r)", "four counts"),
        ("stacking <- function(d, m) d", "must add one column"),
        ("fit_predict <- function(", "own.R: .*unexpected end of input"),
    ],
)
def test_an_r_error_shows_rs_message_with_the_file_and_the_fold(text, message):
    with pytest.raises(parity.InputError, match=message):
        parity.compare(MIXED, "y", r_script=script(text), port=LogisticRegression(), jobs=1)


@pytest.mark.parametrize(
    ("port", "message"),
    [
        ("nowhere:model", "No module named 'nowhere'"),
        ("math:pi", "gave a float"),
        ("math", "MODULE:NAME"),
    ],
)
def test_a_port_that_cannot_be_loaded(port, message):
    with pytest.raises(parity.InputError, match=message):
        parity.compare(MIXED, "y", port=port, jobs=1)


def test_an_old_fashioned_script_neither_clears_nor_collides_with_ours():
    own = script("""
        rm(list = ls(all.names = TRUE))
        scored <- function(d, m) predict(m, d, type = "response")
        stacking <- function(d, m) cbind(d, glm = scored(d, m))
        score <- function(p, r) {
          t <- table(p, r)
          data.frame(tp = t[2, 2], tn = t[1, 1], fp = t[2, 1], fn = t[1, 2])
        }
    """)
    assert parity.compare(MIXED, "y", r_script=own, engine="exact", **QUICK).status == "identical"
    assert (
        parity.replay(MIXED, "y", r_script=own, **QUICK).rounds
        == parity.replay(MIXED, "y", **QUICK).rounds
    )


def test_a_script_that_sets_its_own_seed_is_told_so():
    own = script("""fit_predict <- function(train, test) {
      set.seed(42)
      forest <- randomForest(y ~ ., train, ntree = 9)
      list(labels = predict(forest, test), probabilities = predict(forest, test, type = "prob"))
    }""")
    result = parity.compare(MIXED, "y", r_script=own, port=parity.RForestClassifier(9), folds=3)
    assert "set.seed" in result.engines["port"].arms["model"].parity.causes[0]


def test_nothing_but_parity_exits_with_0():
    with pytest.raises(parity.InputError, match="SystemExit"):
        parity.compare(MIXED, "y", port=lambda: sys.exit(), jobs=1)
    with pytest.raises(parity.InputError, match=r"For 2 points, give 0\.02"):
        parity.compare(MIXED, "y", margin=2)


def test_names_and_labels_stay_text_in_r(tmp_path):
    attack = '`); file.create("ran"); ("\\'
    table = make_table(classes=(attack, "日本")).rename(
        columns={"a": attack, "b": "y", "y": "stacking"}
    )
    table["kind"] = table["kind"].replace({"red": attack})
    assert parity.compare(table, "stacking", engine="exact", **QUICK).status == "identical"
    assert not list(tmp_path.iterdir())
