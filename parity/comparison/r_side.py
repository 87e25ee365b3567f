"""R's side of a comparison, whether R runs or a recording stands for it."""

from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from parity.comparison.outputs import ForestFit, LinearFit, ROutput
from parity.comparison.trees import Trees
from parity.evaluation.loop import Fold
from parity.evaluation.predictions import Predicted
from r_reference.values import Frame, to_frame

DEFAULT_TREES = 500

Reply = dict[str, Any]  # what `run_fold` gives for one arm


class RSide(ABC):
    trees: int
    versions: dict[str, str]
    defined: list[str]  # by the user's script

    @property
    def arms(self) -> tuple[str, ...]:
        return ("model",) if "fit_predict" in self.defined else ("forest", "stack")

    @abstractmethod
    def replies(self, fold: Fold, arms: tuple[str, ...], hint: str) -> dict[str, Reply]: ...

    @abstractmethod
    def notes(self) -> list[str]:
        """What the script did, once the run is over."""

    def run(self, fold: Fold, arms: tuple[str, ...], hint: str = "") -> dict[str, ROutput]:
        replies = self.replies(fold, arms, hint)
        return {arm: output_of(replies[arm], len(fold.train.y)) for arm in arms}


def table_for_r(fold: Fold) -> Frame:
    return to_frame(pd.concat([fold.train.labelled(), fold.test.labelled()]))


def output_of(arm: Reply, train_rows: int) -> ROutput:
    linear = [linear_fit(fit) for fit in arm["fits"] if fit["kind"] != ["forest"]]
    is_bundled = "trees" in arm
    return ROutput(
        predicted=Predicted(arm["values"], arm.get("probabilities")),
        stages=arm["stages"] or {},
        trees=Trees(**arm["trees"]) if arm.get("trees") else None,
        forests=[_forest_fit(fit) for fit in arm["fits"] if fit["kind"] == ["forest"]],
        is_bundled=is_bundled,
        draws=bool(arm["draws"][0]),
        stream=float(arm["stream"][0]),
        tolerance=max(
            (tolerance_for(fit, train_rows) for fit in linear if is_bundled), default=1e-5
        ),
        linear_fits=linear,
        counts=arm.get("counts"),
    )


def linear_fit(fit: dict[str, Any]) -> LinearFit:
    return LinearFit(
        kind=fit["kind"][0],
        columns=fit["columns"] or [],
        aliased=fit["aliased"].astype(bool),
        deviance=float(fit["deviance"][0]),
        separated=bool(fit["separated"][0]),
        condition=float(fit["condition"][0]),
    )


def _forest_fit(fit: dict[str, Any]) -> ForestFit:
    trees, mtry = int(fit["trees"][0]), int(fit["mtry"][0])
    if "nodesize" not in fit:
        return ForestFit(trees, mtry)
    return ForestFit(trees, mtry, int(fit["nodesize"][0]), fit["predictors"], fit["value_counts"])


def tolerance_for(glm: LinearFit, train_rows: int) -> float:
    """Set by how far R moves from itself when its rows are reversed."""
    if len(glm.columns) > train_rows:
        return 1e-4
    return 1e-5 if glm.is_shaky else 1e-9
