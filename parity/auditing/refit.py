"""From what R was given to the same fit in Python, and to the code that makes it."""

from dataclasses import dataclass
from math import ceil, isqrt
from typing import Any

import numpy as np
import pandas as pd

from python_impl.arrays import Array
from python_impl.exact import estimators
from python_impl.exact.glm.base import distinct
from python_impl.exact.random import RRandom

_ARGUMENTS = {"y": "y", "weights": "sample_weight", "strata": "strata", "offset": "offset"}


@dataclass(frozen=True)
class Refit:
    estimator: str
    settings: dict[str, Any]
    table: pd.DataFrame
    arguments: dict[str, str]  # of `fit`, each a column of the table
    state: Array | None = None  # R's .Random.seed, for a forest

    def run(self) -> Any:
        stream = {} if self.state is None else {"random_state": RRandom.from_state(self.state)}
        model = getattr(estimators, self.estimator)(**self.settings, **stream)
        features = self.table.drop(columns=list(self.arguments.values()))
        return model.fit(
            features, **{key: self.table[name] for key, name in self.arguments.items()}
        )

    def code(self) -> str:
        """What `run` does, given `table` and `state`. R's text enters it only through `repr`."""
        settings = [f"{name}={value!r}" for name, value in self.settings.items()]
        settings += ["random_state=parity.RRandom.from_state(state)"] * (self.state is not None)
        features = (
            f"table.drop(columns={[*self.arguments.values()]!r})" if self.arguments else "table"
        )
        arguments = [features, *(f"{key}=table[{name!r}]" for key, name in self.arguments.items())]
        making = f"model = parity.{self.estimator}({', '.join(settings)})"
        return f"{making}\nmodel.fit({', '.join(arguments)})"


def refit_of(fit: dict[str, Any]) -> Refit:
    given = [*fit["columns"], *fit["more"]]
    names = distinct([column["name"][0] for column in given])
    table = pd.DataFrame(dict(zip(names, map(_column, given), strict=True)))
    arguments = {
        _ARGUMENTS[c["name"][0]]: n
        for c, n in zip(fit["more"], names[len(fit["columns"]) :], strict=True)
    }
    settings = {
        name: _plain(values) for name, values in dict(fit["settings"]).items() if len(values)
    }
    if "formula" in fit:
        family, link = fit["family"]
        usual = {"maxit": 25, "epsilon": 1e-8}
        own = {"formula": fit["formula"][0], "family": family} | (
            {} if family == "lm" else {"link": link}
        )
        return Refit("RGlm", own | _unusual(settings, usual), table, arguments)
    for switch in ("replace", "importance"):
        settings[switch] = bool(settings[switch])
    is_classes, features = table[arguments["y"]].dtype == "category", len(fit["columns"])
    usual = {
        "mtry": isqrt(features) if is_classes else max(features // 3, 1),
        "nodesize": 1 if is_classes else 5,
        "sampsize": len(table) if settings["replace"] else ceil(0.632 * len(table)),
        "replace": True,
        "importance": False,
    }
    own = {"n_estimators": settings.pop("ntree")} | _unusual(settings, usual)
    kind = "RForestClassifier" if is_classes else "RForestRegressor"
    return Refit(kind, own, table, arguments, fit["state"].astype(np.int64))


def _unusual(settings: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value != usual.get(name)}


def _plain(values: Array) -> Any:
    numbers = [int(value) if value.is_integer() else value for value in values.tolist()]
    return numbers[0] if len(numbers) == 1 else numbers


def _column(column: dict[str, Any]) -> pd.Series:
    values, (kind,) = pd.Series(column["values"]), column["class"]
    if kind in ("factor", "ordered", "character"):
        codes = values.fillna(0).astype(int) - 1
        levelled = pd.Series(pd.Categorical.from_codes(codes, column["labels"], kind == "ordered"))
        return levelled.astype("str") if kind == "character" else levelled
    if kind == "logical":
        return values.astype("boolean" if values.hasnans else bool)
    return values.astype(int) if kind == "integer" and not values.hasnans else values
