"""Users' own code gets the table as it is, in R and in Python."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import parity
from tests.support import PORTS, ROOT, make_table, run_r, script

pytestmark = pytest.mark.usefixtures("r")

ROW = np.arange(120)
FRAME = make_table().assign(
    a=lambda table: table["a"].mask(ROW % 11 == 0),
    size=pd.Categorical.from_codes(ROW % 3, ["small", "medium", "large", "unused"], ordered=True),
    flag=ROW % 5 < 2,
    maybe=pd.array(ROW % 2 == 0).copy(),
    count=ROW % 7,
    day=pd.Timestamp("2024-01-01") + pd.to_timedelta(ROW % 30, "D"),
    same=1.5,
    id=ROW + 1,
)
FRAME.loc[::13, ["maybe", "kind"]] = None
FROM_FILE = (
    'd <- read.csv("t.csv", stringsAsFactors = TRUE, na.strings = ""); d$day <- as.Date(d$day)'
)
AS_FRAME = f"""{FROM_FILE}; d$kind <- as.character(d$kind)
    d$size <- ordered(d$size, c("small", "medium", "large", "unused"))"""
EVERYTHING = """
fit_predict <- function(train, test) {
  saveRDS(list(train, test, options("contrasts", "matprod", "na.action")), tempfile("seen", "."))
  forest <- randomForest(y ~ ., train[sample(nrow(train), 70), ], ntree = 9, na.action = na.omit)
  linear <- glm(y ~ a + size + kind + I(b * flag), binomial, train)
  p <- predict(forest, test, type = "prob")[, 2] * plogis(coef(linear)[[3]] + runif(1))
  list(labels = predict(forest, test), probabilities = p)
}
"""


class Records(BaseEstimator):
    seen = None

    def fit(self, X, y):
        Records.seen = X
        return self

    def predict(self, X):
        return np.zeros(len(X))


@pytest.mark.parametrize(
    ("source", "reading"),
    [(FRAME, AS_FRAME), ("t.csv", FROM_FILE), ("t.rds", f"{AS_FRAME}; d$day <- NULL")],
    ids=["frame", "CSV", "RDS"],
)
def test_a_script_gives_what_it_gives_under_rscript(r, source, reading):
    FRAME.to_csv("t.csv", index=False)
    reading += '; d <- d[c(setdiff(names(d), "y"), "y")]; d$maybe <- as.logical(d$maybe)'
    reading += "; d$flag <- as.logical(d$flag)"
    run_r(r, f'{reading}; saveRDS(d, "t.rds")')
    parity.compare(source, "y", r_script=script(EVERYTHING), port=Records, folds=3, out="out")
    (folder,) = Path("out").iterdir()
    run_r(
        r,
        f"""suppressMessages(library(randomForest)); source("own.R"); d <- readRDS("t.rds")
        under_us <- lapply(dir(pattern = "^seen"), readRDS)
        folds <- read.csv("{folder}/folds.csv")
        for (fold in 1:3) {{
          tested <- folds$fold == fold
          plain <- list(d[!tested, ], d[tested, ], options("contrasts", "matprod", "na.action"))
          stopifnot(any(sapply(under_us, identical, plain)))
          set.seed(folds$seed[tested][1])
          made <- fit_predict(d[!tested, ], d[tested, ])
          folds$label[tested] <- as.character(made$labels); folds$p[tested] <- made$probabilities
        }}
        write.csv(folds, "plain.csv")""",
    )
    ours, plain = pd.read_csv(folder / "predictions.csv"), pd.read_csv("plain.csv")
    assert ours["r_model_label"].fillna("").tolist() == plain["label"].fillna("").tolist()
    assert_allclose(ours["r_model_probability"], plain["p"], rtol=1e-13)
    assert 10 < plain["p"].isna().sum() < 30


def test_a_port_gets_the_frames_own_columns_or_the_prepared_ones():
    own = script('fit_predict <- function(train, test) rep("no", nrow(test))')
    assert parity.compare(FRAME, "y", r_script=own, port=Records).status == "identical"
    rows = FRAME.drop(columns="y").set_axis(ROW + 1).loc[Records.seen.index]
    pd.testing.assert_frame_equal(Records.seen, rows)
    parity.compare(FRAME, "y", r_script=own, port=Records, prepare=True)
    assert Records.seen.notna().all(axis=None)
    assert ({*map(str, Records.seen.dtypes)}, "id" in Records.seen) == (
        {"float64", "category"},
        False,
    )


def test_an_error_on_gaps_suggests_prepare_on_either_side():
    options = {"r_script": ROOT / "examples" / "logistic" / "model.R", "folds": 3}
    table, port = FRAME[["a", "kind", "y"]], parity.RGlmClassifier()
    with pytest.raises(parity.InputError, match=r"(?s)your port failed.*with gaps.*--prepare"):
        parity.compare(table, "y", port=port, **options)
    with pytest.raises(parity.InputError, match=r"(?s)R stopped.*with gaps.*--prepare"):
        parity.compare(table, "y", port=port, r_script=PORTS / "forest.R")
    assert parity.compare(table, "y", port=port, prepare=True, **options).status == "identical"


def test_a_logical_column_is_a_logical_in_r():
    for name, port in [("forest", parity.RForestClassifier(20)), ("uses_logical", Records)]:
        result = parity.compare(PORTS / "logical.rds", "y", r_script=PORTS / f"{name}.R", port=port)
        assert result.status == ("identical" if name == "forest" else "different")


def test_our_contrasts_do_not_reach_a_script():
    as_indicators = make_pipeline(
        make_column_transformer(
            ("passthrough", make_column_selector(dtype_include="number")),
            (OneHotEncoder(drop="first"), make_column_selector(dtype_include="category")),
        ),
        parity.RForestClassifier(20),
    )
    options = {"r_script": PORTS / "dummies_forest.R", "port": as_indicators}
    assert parity.compare(PORTS / "ordered.rds", "y", **options).status == "different"


def test_members_of_a_users_recipe_score_as_in_scikit_learn():
    table = FRAME[["a", "b", "kind", "y"]]
    X, folds = table.drop(columns="y"), ROW % 4
    coding = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(), make_column_selector(dtype_include="str")),
    )
    pipeline = make_pipeline(coding, LogisticRegression())
    boosting = HistGradientBoostingClassifier(max_iter=5, min_samples_leaf=5)
    pd.DataFrame({"fold": folds}).to_csv("folds.csv")
    for model, columns in [(pipeline, [*X]), (boosting, ["a", "b"])]:
        stack = parity.Stack([("own", model)], LogisticRegression(), cv=2)
        options = {"recipe": stack, "metric": "auc", "folds_file": "folds.csv", "jobs": 1}
        ours = parity.check(table[[*columns, "y"]], "y", **options).models["own"].folds
        split = PredefinedSplit(folds)
        assert_allclose(
            ours, cross_val_score(model, X[columns], table["y"], cv=split, scoring="roc_auc")
        )
