"""A saved `randomForest`."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.read.r_file import RValue
from parity.saved.variables import UNSTATED, Variable, levels_of, memory_of, variables_of
from python_impl.arrays import Array, Floats
from python_impl.exact.forest.trees import Batch, Trees
from python_impl.exact.forest.walking import NO_CLASS, NODE
from python_impl.exact.formula.evaluation import UnknownFunction, evaluate
from python_impl.exact.formula.syntax import Name

ASK_FOR_LEVELS = "Give them as levels={{{0!r}: [...]}}, or with --levels '{0}=a,b,c'."


@dataclass(frozen=True)
class Forest:
    variables: list[Variable]
    trees: Trees
    cutoff: Floats | None
    line: Floats | None  # the intercept and slope of `corr.bias`

    @classmethod
    def read(cls, model: RValue) -> Self:
        kind, forest = model["type"].texts()[0], model.get("forest")
        if kind == "unsupervised" or forest is None:
            how = "without a target" if kind == "unsupervised" else "with keep.forest = FALSE"
            raise UnknownFunction(f"the forest was grown {how}, so it cannot predict")
        counts = forest["ncat"].numbers().astype(np.int64)
        classes = len(model["classes"].texts()) if kind == "classification" else 0
        trees = Trees([_batch(forest, classes)], counts * (counts > 1), classes)
        trees.validate()
        variables = _variables(model)
        cutoff = forest["cutoff"].numbers() if classes else None
        fitting = zip(variables, counts, strict=True)
        if any(n > 1 and n != len(v.levels or []) for v, n in fitting) or not (
            cutoff is None or (len(cutoff) == classes and (cutoff > 0).all())
        ):
            raise ValueError("its levels or classes do not fit its trees")
        memory_of(variables)
        line = model.get("coefs")
        return cls(variables, trees, cutoff, line.numbers()[[0, 1]] if line else None)

    def output(self, table: pd.DataFrame, threads: int = 1) -> Floats:
        """Values, or the votes for each class. NaN for an incomplete row."""
        memory = memory_of(self.variables)
        columns = (evaluate(variable.expression, table, memory) for variable in self.variables)
        x = np.array([self._coded(at, column) for at, column in enumerate(columns)]).T
        complete = ~np.isnan(x).any(axis=1)
        totals = self.trees.totals(x if complete.all() else x[complete], threads)
        output = np.full((len(x), *totals.shape[1:]), np.nan)
        output[complete] = totals if self.trees.classes else totals / len(self.trees)
        return output if self.line is None else self.line[0] + self.line[1] * output

    def _coded(self, at: int, column: Any) -> Array:
        variable = self.variables[at]
        if variable.levels is None and variable.r_class not in ("ordered", "character"):
            return np.ravel(column.to_numpy(float, na_value=np.nan))
        if variable.levels is None and not (
            variable.r_class == "ordered" and getattr(column.dtype, "ordered", False)
        ):
            what = "levels, in their order" if variable.r_class == "ordered" else "training values"
            raise InputError(
                f"The forest took {variable.name!r} as ranks, and the file lacks its {what}. "
                + ASK_FOR_LEVELS.format(variable.name)
            )
        count, codes = len(variable.levels or column.cat.categories), column.cat.codes.to_numpy()
        if (codes >= count).any():
            raise InputError(
                f"{variable.name} has the level {column.iloc[codes.argmax()]!r}, unseen "
                "in training."
            )
        if not self.trees.levels[at]:
            nodes = self.trees.batches[0].nodes
            if (nodes["threshold"][(nodes["feature"] == at) & (nodes["left"] > 0)] > count).any():
                raise InputError(
                    f"In training, {variable.name!r} had more levels than these {count}. "
                    + ASK_FOR_LEVELS.format(variable.name)
                )
        return np.where(codes < 0, np.nan, codes + float(not self.trees.levels[at]))


def _variables(model: RValue) -> list[Variable]:
    importance = model["importance"]
    names = importance.texts_of("names") or importance.attributes["dimnames"].items()[0].texts()
    terms = model.get("terms")
    stated = {v.name: v for v in variables_of(terms, None)} if terms else {}
    return [
        replace(stated.get(name) or Variable(name, Name(name), UNSTATED), levels=levels_of(levels))
        for name, levels in zip(names, model["forest"]["xlevels"].items(), strict=True)
    ]


def _batch(forest: RValue, classes: int) -> Batch:
    sizes = forest["ndbigtree"].numbers().astype(np.int64)
    if len(sizes) != forest["ntree"].numbers()[0]:
        raise ValueError("its trees are not as many as it says")
    status = forest["nodestatus"].numbers().reshape(len(sizes), -1)
    used = np.arange(status.shape[1]) < sizes[:, None]

    def of_nodes(name: str) -> Floats:
        return np.asarray(forest[name].numbers().reshape(used.shape)[used])

    if classes:
        left, right = (
            side[used]
            for side in forest["treemap"].numbers().reshape(len(sizes), 2, -1).swapaxes(0, 1)
        )
    else:
        left, right = of_nodes("leftDaughter"), of_nodes("rightDaughter")
    splits, values = status[used] != -1, of_nodes("nodepred")
    if ((right != left + 1) | ~((left > 1) & (left < 2**31)))[splits].any():
        raise ValueError("its trees do not hold together")
    nodes = np.zeros(len(splits), NODE)
    nodes["left"], nodes["threshold"] = np.where(splits, left - 1, 0), of_nodes("xbestsplit")
    numbers = np.where(splits, of_nodes("bestvar") - 1, values - 1 if classes else NO_CLASS)
    nodes["feature"] = np.nan_to_num(numbers, nan=-2).clip(-2, 2**31 - 1)
    return Batch(nodes, sizes.cumsum(), np.empty(0) if classes else values)
