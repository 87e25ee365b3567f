"""Ports as users write them. None that is wrong may pass, and each one's right twin must."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder

import parity
from parity import RForestClassifier
from tests.support import make_table

pytestmark = pytest.mark.usefixtures("r")

TREES = 40
TWO, THREE, NUMBERS = (
    make_table(300, classes=classes).astype({"kind": "category"})
    for classes in [("no", "yes"), ("low", "mid", "high"), ()]
)
GAPS = NUMBERS.assign(a=NUMBERS["a"].mask(NUMBERS.index % 40 == 0))
PROBABILITIES = "list(labels = levels(train$y)[1 + (p > 0.5)], probabilities = p)"
FOREST = f"""f <- randomForest(y ~ ., train, ntree = {TREES})
    list(labels = predict(f, test), probabilities = predict(f, test, type = "prob"))"""
LM = "predict(lm(y ~ ., train), test)"


def logistic(**settings):
    return LogisticRegression(**{"C": np.inf, "solver": "newton-cholesky", "tol": 1e-10} | settings)


def forest(trees=TREES, **settings):
    return RForestClassifier(trees, **settings)


def coding(encoder, model, numbers="passthrough"):
    return make_pipeline(make_column_transformer((encoder, ["kind"]), remainder=numbers), model)


def filling(**imputer):
    return coding(OneHotEncoder(drop="first"), LinearRegression(), SimpleImputer(**imputer))


class Altered(BaseEstimator):
    """A model with a slip after it."""

    def __init__(self, model, made=None, shares=None):
        self.model, self.made, self.shares = model, made, shares

    def fit(self, X, y):
        self.model.fit(X, y)
        return self

    def predict(self, X):
        made = self.model.predict(X)
        return self.made(made) if self.made else made

    def predict_proba(self, X):
        shares = self.model.predict_proba(X)
        return self.shares(shares) if self.shares else shares


class LabelsOnly(BaseEstimator):
    def fit(self, X, y):
        self.model_ = parity.RGlmClassifier().fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


class CompleteCases(BaseEstimator):
    def fit(self, X, y):
        complete = X.notna().all(axis=1).to_numpy()
        self.model_ = filling().fit(X[complete], y[complete])
        return self

    def predict(self, X):
        return np.where(X.notna().all(axis=1), self.model_.predict(X), np.nan)


class EchoesR(Altered):
    """Right only when it is handed R's answer."""

    def stages(self, X):
        return {"votes": self.predict_proba(X)}

    def given(self, stages):
        votes = stages["votes"]
        return Altered(DummyClassifier(), lambda _: votes.argmax(axis=1), lambda _: votes)


class FillsNewRows(Altered):
    def predict(self, X):
        return self.model.predict(X.fillna({"a": self.made}))

    def fit(self, X, y):
        known = X["a"].notna().to_numpy()
        return super().fit(X[known], y[known])

    def predict_proba(self, X):
        return self.model.predict_proba(X.fillna({"a": self.made}))


LONG = make_table(3000, classes=()).drop(columns="kind").round(0)
LONG.loc[::1000, "a"] = np.nan
FILLS_NEW_ROWS = "train <- na.omit(train); test$a[is.na(test$a)] <- 0\n"
OLS = coding(OneHotEncoder(drop="first"), LinearRegression())
WITHOUT_B = FunctionTransformer(lambda X: X.drop(columns="b"))

# The table, R's function, the right port, and the wrong ones.
CASES = {
    "glm": (
        TWO,
        f'p <- predict(glm(y ~ ., binomial, train), test, type = "response"); {PROBABILITIES}',
        logistic(),
        {
            "default penalty": LogisticRegression(),
            "class weights": logistic(class_weight={0: 1, 1: 1.05}),
            "ordinal coding": coding(OrdinalEncoder(), logistic()),
            "another cut-off": FixedThresholdClassifier(logistic(), threshold=0.52),
            "no probabilities": LabelsOnly(),
            "discriminant analysis": LinearDiscriminantAnalysis(),
        },
    ),
    "glm that draws": (
        TWO,
        "train <- train[sample(nrow(train)), ]\n"
        f'p <- predict(glm(y ~ ., binomial, train), test, type = "response"); {PROBABILITIES}',
        parity.RGlmClassifier(),
        {"slight penalty": logistic(C=100)},
    ),
    "forest": (
        TWO,
        FOREST,
        forest(),
        {
            "constant guess": DummyClassifier(),
            "1 - p": Altered(forest(), shares=lambda p: 1 - p),
            "squashed": Altered(forest(), shares=lambda p: 0.4 + 0.2 * p),
            "barely squashed": Altered(forest(), shares=lambda p: 0.01 + 0.98 * p),
            "another mtry": forest(mtry=2),
            "a few more trees": forest(TREES + 1),
            "a glm": parity.RGlmClassifier(),
        },
    ),
    "forest with a stage": (
        TWO,
        f"""f <- randomForest(y ~ ., train, ntree = {TREES}); p <- predict(f, test, type = "prob")
        list(labels = colnames(p)[max.col(p, "first")], probabilities = p, votes = p)""",
        FixedThresholdClassifier(forest(), threshold=0.501),
        {"echoes R": EchoesR(DummyClassifier())},
    ),
    "forest with a rare gap": (
        LONG.assign(y=LONG["y"] > 10),
        FILLS_NEW_ROWS + FOREST,
        FillsNewRows(forest(), 0),
        {"fills it wrongly": FillsNewRows(forest(), -9)},
    ),
    "forest with a rare class": (
        LONG.dropna().assign(y=LONG["y"] > 14),
        FOREST,
        forest(),
        {"constant guess": DummyClassifier()},
    ),
    "three classes": (
        THREE,
        FOREST,
        forest(),
        {
            "constant guess": DummyClassifier(),
            "two classes swapped": Altered(forest(), shares=lambda p: p[:, [0, 2, 1]]),
            "a class merged": Altered(forest(), made=lambda labels: labels.clip(max=1)),
            "a column lost": make_pipeline(WITHOUT_B, forest()),
            "large leaves": forest(nodesize=20),
            "extra trees": ExtraTreesClassifier(TREES),
        },
    ),
    "lm": (
        NUMBERS,
        LM,
        LinearRegression(),
        {
            "ridge": Ridge(0.1),
            "no intercept": LinearRegression(fit_intercept=False),
            "on the log scale": TransformedTargetRegressor(OLS, func=np.log, inverse_func=np.exp),
            "rounded": Altered(OLS, made=lambda values: values.round(2)),
        },
    ),
    "lm on sorted rows": (
        NUMBERS,
        f"test <- test[order(test$a), ]; {LM}",
        LinearRegression(),
        {"ridge": Ridge(0.1)},
    ),
    "lm in tiny units": (
        NUMBERS.assign(y=NUMBERS["y"] * 1e-9),
        LM,
        LinearRegression(),
        {"the mean": DummyRegressor()},
    ),
    "lm far from zero": (
        NUMBERS.assign(y=NUMBERS["y"] + 1e7),
        LM,
        LinearRegression(),
        {"the mean": DummyRegressor()},
    ),
    "lm that fills gaps": (
        GAPS,
        "mu <- mean(train$a, na.rm = TRUE)\n"
        f"train$a[is.na(train$a)] <- mu; test$a[is.na(test$a)] <- mu; {LM}",
        filling(),
        {"the median": filling(strategy="median"), "drops those rows": CompleteCases()},
    ),
    "lm that skips gaps": (GAPS, LM, CompleteCases(), {"fills them": filling()}),
    "regression forest with a rare gap": (
        LONG,
        FILLS_NEW_ROWS + "predict(randomForest(y ~ ., train, ntree = 60, mtry = 2), test)",
        FillsNewRows(RandomForestRegressor(60), 0),
        {"fills it wrongly": FillsNewRows(RandomForestRegressor(60), -999)},
    ),
    "poisson": (
        NUMBERS.assign(y=(NUMBERS["y"] * 3).round()),
        'predict(glm(y ~ ., poisson, train), test, type = "response")',
        PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-10),
        {"least squares": LinearRegression()},
    ),
    "regression forest": (
        pd.DataFrame(
            {"x": np.arange(3000) % 4, "y": np.arange(3000) % 4 + NUMBERS["a"].tolist() * 10}
        ),
        "predict(randomForest(y ~ ., train, ntree = 60), test)",
        RandomForestRegressor(60),
        {"shrunk": Altered(RandomForestRegressor(60), made=lambda values: 0.95 * values)},
    ),
}


def compared(case, port):
    table, body, *_ = CASES[case]
    Path("model.R").write_text(f"fit_predict <- function(train, test) {{\n{body}\n}}")
    return parity.compare(table, "y", r_script="model.R", port=port, folds=5, jobs=1)


@pytest.mark.parametrize("case", CASES)
def test_a_right_port_passes(case):
    expected = "equivalent" if case.startswith("regression forest") else "identical"
    assert compared(case, CASES[case][2]).status == expected


@pytest.mark.parametrize(("case", "slip"), [(c, slip) for c in CASES for slip in CASES[c][3]])
def test_a_wrong_port_does_not(case, slip):
    is_unclear = slip == "no probabilities" or case == "regression forest with a rare gap"
    status = compared(case, CASES[case][3][slip]).status
    assert status == "different" or (is_unclear and status == "inconclusive")
