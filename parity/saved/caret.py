"""What caret's `train` does to new rows before its final model sees them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from parity.read.r_file import RValue
from parity.saved.linear import read_design
from parity.saved.variables import Variable
from parity.wording import quoted
from python_impl.exact.formula.design import Design
from python_impl.exact.formula.evaluation import UnknownFunction

_METHODS = ("rf", "parRF", "glm", "lm", "glmStepAIC", "lmStepAIC")


@dataclass(frozen=True)
class Caret:
    variables: list[Variable]  # of its formula
    design: Design | None
    columns: list[str]  # of the design, without the intercept
    centres: dict[str, float]
    scales: dict[str, float]

    @classmethod
    def read(cls, model: RValue) -> Self:
        method, bounds = model["method"].texts()[0], model["control"].get("predictionBounds")
        if "train.recipe" in model.classes:
            raise UnknownFunction("caret's recipes are not supported")
        if method not in _METHODS:
            raise UnknownFunction(
                f"caret's method {method!r} is not supported; {quoted(_METHODS)} are"
            )
        if (
            bounds
            and (
                bounds.numbers() == 1 if bounds.type == "LGL" else ~np.isnan(bounds.numbers())
            ).any()
        ):
            raise UnknownFunction("caret's predictionBounds are not supported")
        preparation = model.get("preProcess")
        steps = preparation["method"].fields if preparation else {}
        if others := [
            s
            for s, names in steps.items()
            if s not in ("center", "scale", "ignore") and names.texts()
        ]:
            raise UnknownFunction(
                f"the preprocessing {quoted(others)} is not supported; centring and scaling are"
            )

        def figures(step: str, field: str) -> dict[str, float]:
            if not (preparation and step in steps):
                return {}
            known = dict(
                zip(preparation[field].texts_of("names"), preparation[field].numbers(), strict=True)
            )
            return {name: known[name] for name in steps[step].texts()}

        variables, design = read_design(model, []) if model.get("terms") else ([], None)
        columns = model["coefnames"].texts() if design else []
        return cls(variables, design, columns, figures("center", "mean"), figures("scale", "std"))

    def prepared(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.design:
            matrix = self.design.rows(table).matrix[:, int(self.design.terms.has_intercept) :]
            table = pd.DataFrame(matrix, columns=self.columns)
        for name in {*self.centres, *self.scales} & {*table}:
            table[name] = (table[name] - self.centres.get(name, 0)) / self.scales.get(name, 1)
        return table
