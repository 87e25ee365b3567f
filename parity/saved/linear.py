"""A saved `lm` or `glm`, and the model matrix that it shares with caret's formulas."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from parity.read.r_file import RValue
from parity.saved.variables import Variable, expression_of, memory_of, variables_of
from python_impl.arrays import Floats
from python_impl.exact.formula.contrasts import CONTRASTS
from python_impl.exact.formula.design import Coding, Design
from python_impl.exact.formula.evaluation import UnknownFunction
from python_impl.exact.formula.terms import Term, Terms
from python_impl.exact.glm.families import LINKS
from python_impl.exact.glm.least_squares import linear_predictor


@dataclass(frozen=True)
class Linear:
    variables: list[Variable]
    design: Design
    coefficients: dict[str, float]
    link: str

    @classmethod
    def read(cls, model: RValue) -> Self:
        family, call, stored = model.get("family"), model.get("call"), model["coefficients"]
        link = family["link"].texts()[0] if family else "identity"
        if link not in LINKS:
            raise UnknownFunction(f"the link {link!r} is not supported")
        offsets = [
            Variable("(offset)", expression_of(given), "numeric")
            for name, given in (call.pairs() if call else [])
            if name == "offset" and not given.is_null
        ]
        variables, design = read_design(model, offsets)
        coefficients = dict(zip(stored.texts_of("names"), stored.numbers().tolist(), strict=True))
        if len(design.names()) != len(coefficients):
            raise ValueError("its coefficients do not fit its terms")
        return cls(variables, design, coefficients, link)

    @np.errstate(all="ignore")
    def output(self, table: pd.DataFrame) -> Floats:
        matrix, offset = self.design.rows(table)
        eta = linear_predictor(matrix, np.array([*self.coefficients.values()])) + offset
        return LINKS[self.link].inverse(np.where(np.isnan(matrix).any(axis=1), np.nan, eta))


def read_design(model: RValue, offsets: list[Variable]) -> tuple[list[Variable], Design]:
    """With the variables that it uses."""
    stated = model["terms"].attributes
    variables = variables_of(model["terms"], model.get("xlevels"))
    crossed = stated["factors"].numbers().reshape(-1, len(variables))
    terms = [Term(np.flatnonzero(row).tolist()) for row in crossed]
    places = [int(at) - 1 for at in stated["offset"].numbers()] if "offset" in stated else []
    places += range(len(variables), len(variables) + len(offsets))
    variables += offsets
    codings = {
        at: _coding(variables[at], model.get("contrasts")) for at in sorted(Term().union(*terms))
    }
    used = [variables[at] for at in [*codings, *places]]
    expressions = [v.expression for v in variables]
    has_intercept = bool(stated["intercept"].numbers()[0])
    memory = memory_of(used)
    # Only the stored rows tell days from seconds.
    for name, column in (model.get("model") or model["terms"]).fields.items():
        if {"Date", "POSIXct"} & {*column.classes}:
            memory.in_seconds[name] = "POSIXct" in column.classes
    return used, Design(Terms(None, expressions, terms, places, has_intercept), codings, memory)


def _coding(variable: Variable, contrasts: RValue | None) -> Coding:
    levels = ["FALSE", "TRUE"] if variable.r_class == "logical" else variable.levels
    if levels is None:
        kind, _, columns = variable.r_class.partition(".")
        if kind == "nmatrix" and not hasattr(variable.expression, "function") and columns != "1":
            raise UnknownFunction(f"{variable.name!r} is a matrix, and a table has none")
        return Coding(None, [""] * min(int(columns or 1), 10_000))
    stated = contrasts[variable.name] if contrasts else None
    if stated and stated.type != "STR":
        matrix = stated.numbers().reshape(-1, len(levels)).T
    elif (name := stated.texts()[0] if stated else "contr.treatment") in CONTRASTS:
        matrix = CONTRASTS[name](len(levels))
    else:
        raise UnknownFunction(f"the contrasts {name!r} are not supported")
    return Coding(levels, [""] * matrix.shape[1], matrix)
