"""How often R is called `different` from R under other seeds."""

import tempfile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator

from benchmarks.measure import header, row
from benchmarks.tables import synthetic
from parity.comparison.run import run_comparison
from parity.options import CompareOptions
from r_reference.session import RSession
from r_reference.values import to_frame
from r_reference.workers import RWorkers

RUNS = 200
FOREST = """
fit_predict <- function(train, test) {
  forest <- randomForest(y ~ ., train, ntree = 25)
  made <- predict(forest, test)
  if (is.numeric(made)) return(made)
  list(labels = made, probabilities = predict(forest, test, type = "prob"))
}
"""
LABELS = "fit_predict <- function(train, test) predict(randomForest(y ~ ., train, ntree=25), test)"
SUBSAMPLED = """
fit_predict <- function(train, test) predict(lm(y ~ n0, train[sample(nrow(train), 60), ]), test)
"""


class RAgain(BaseEstimator):
    """A port that is the R script itself, under another seed."""

    session: ClassVar[RSession]

    def __init__(self, classes: int, seed: int = 0) -> None:
        self.classes, self.seed = classes, seed

    def fit(self, X: pd.DataFrame, y: Any) -> "RAgain":
        self.train_ = X.assign(y=y)
        return self

    def predict(self, X: pd.DataFrame) -> Any:
        table = pd.concat([self.train_, X.assign(y=0)])
        if self.classes:
            table["y"] = pd.Categorical(table["y"], range(self.classes))
        arguments = to_frame(table), len(self.train_), "y", self.seed + 1, 1, ("model",)
        self.made_ = self.session.call("run_fold", *arguments)["model"]
        return self.made_["values"]

    def predict_proba(self, X: pd.DataFrame) -> Any:
        given = self.made_["probabilities"]
        return np.eye(self.classes)[self.made_["values"].astype(int)] if given is None else given


def statuses(table: pd.DataFrame, script: str, runs: int, folds: int) -> list[str]:
    """Each run has its own folds and seeds. One fold is a split of 70 to 30."""
    port = RAgain(0 if table["y"].dtype.kind == "f" else table["y"].nunique())
    with tempfile.TemporaryDirectory() as folder, RWorkers(1) as workers:
        (path := Path(folder) / "model.R").write_text(script)
        settings: dict[str, Any] = {"folds": folds}
        if folds == 1:
            settings = {"folds_file": Path(folder) / "split.csv"}
            split = np.where(np.arange(len(table)) % 10 < 7, "train", "test")
            pd.DataFrame({"fold": split}).to_csv(settings["folds_file"])
        workers.ready()
        RAgain.session = workers.sessions[0]
        settings |= {"r_script": path, "port": port, "jobs": 1, "progress": False}
        options = [CompareOptions("y", seed=seed, **settings) for seed in range(runs)]
        return [run_comparison(table, chosen, workers)[0].status for chosen in options]


def main() -> None:
    two, three, numbers = (synthetic(200, numbers=3, factors=2, classes=k) for k in (2, 3, 0))
    cases = {
        "Forest, two classes": (two, FOREST, 10),
        "Forest, three classes": (three, FOREST, 10),
        "Forest, numbers": (numbers, FOREST, 10),
        "Forest, two classes, labels only": (two, LABELS, 3),
        "Forest, three classes, one split": (three, FOREST, 1),
        "`lm` on a random subsample, one split": (numbers, SUBSAMPLED, 1),
    }
    found = Parallel(-1)(delayed(statuses)(t, s, RUNS, folds) for t, s, folds in cases.values())
    header("R's model", "Folds", "Runs", "Called `different`")
    for (name, (*_, folds)), own in zip(cases.items(), found, strict=True):
        row(name, folds, RUNS, own.count("different"))
