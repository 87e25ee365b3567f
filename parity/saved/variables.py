"""What a saved model takes: its variables, from R's `terms`, and how each is worked out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.read.r_file import RValue
from python_impl.exact.formula.evaluation import Memory, UnknownFunction, function_name
from python_impl.exact.formula.syntax import Call, Constant, Expression, Name

UNSTATED = "unstated"  # the class of a forest's column that held numbers, logicals or text
_LEVELLING = {"factor", "as.factor", "ordered", "relevel"}


@dataclass(frozen=True)
class Variable:
    name: str
    expression: Expression
    r_class: str  # as `dataClasses` has it
    levels: list[str] | None = None


def expression_of(value: RValue) -> Expression:
    if value.type == "SYM":
        return Name(value.symbol())
    if value.type == "LANG":
        (_, head), *arguments = value.pairs()
        function = expression_of(head)
        name = (
            "::".join(map(str, function.arguments)) if isinstance(function, Call) else head.symbol()
        )
        return Call(
            name, tuple(expression_of(a) for _, a in arguments), tuple(k for k, _ in arguments)
        )
    if value.type == "VEC":
        return Call(
            "list", tuple(map(expression_of, value.items())), tuple(value.texts_of("names"))
        )
    if value.is_null:
        return Constant(None)
    items = value.texts() if value.type == "STR" else value.numbers().tolist()
    if value.type in ("LGL", "INT"):
        items = [i if np.isnan(i) else bool(i) if value.type == "LGL" else int(i) for i in items]
    return Constant(items[0] if len(items) == 1 else tuple(items))


def variables_of(terms: RValue, levels: RValue | None) -> list[Variable]:
    """In the order of the terms' own list, and so with any response first."""
    listed = expression_of(terms.attributes["predvars"])
    assert isinstance(listed, Call)
    scope = terms.attributes.get(".Environment")
    if own := {call.function for call in calls_in(listed)} & (
        scope.local_functions() if scope else set()
    ):
        raise UnknownFunction(f"its formula uses {min(own)}(), a function of the script's own")
    classes, known = terms.attributes["dataClasses"], levels.fields if levels else {}
    return [
        Variable(name, expression, r_class, levels_of(known[name]) if name in known else None)
        for expression, name, r_class in zip(
            listed.arguments, classes.texts_of("names"), classes.texts(), strict=False
        )
    ]


def levels_of(value: RValue) -> list[str] | None:
    if value.type != "STR":
        return None
    if None in value.texts():
        raise UnknownFunction("a factor has NA as a level, which is not supported")
    return value.texts()


def memory_of(variables: list[Variable]) -> Memory:
    """What the training rows taught. Raises where R would learn it again from the new rows."""
    memory = Memory()
    for variable in variables:
        for call in calls_in(variable.expression):
            _refuse_unless_stored(call)
        if variable.levels is not None:
            inner = variable.expression
            dtype = pd.CategoricalDtype(variable.levels, variable.r_class == "ordered")
            memory.levels[inner] = dtype
            if isinstance(inner, Call) and inner.function == "relevel":
                memory.levels.setdefault(inner.arguments[0], dtype)
    return memory


def calls_in(expression: Expression) -> Iterator[Call]:
    if isinstance(expression, Call):
        yield expression
        for argument in expression.arguments:
            yield from calls_in(argument)


def _refuse_unless_stored(call: Call) -> None:
    if not _is_stored(call):
        raise UnknownFunction(f"it does not hold what {call} learnt from the training rows")


def _is_stored(call: Call) -> bool:
    named: dict[str, Any] = dict(zip(call.keywords, call.arguments, strict=True))
    unnamed = [given for given, name in zip(call.arguments, call.keywords, strict=True) if not name]
    match function_name(call):
        case "scale":
            figures = [named.get("center"), named.get("scale")]
            return all(isinstance(own, Constant) and own.value is not True for own in figures)
        case "poly" if not all(isinstance(given, Constant) for given in unnamed[1:]):
            raise UnknownFunction("poly() is supported for one column, with a number as its degree")
        case "poly":
            return "coefs" in named or named.get("raw") in (Constant(True), Name("T"))
        case "ns" | "bs":
            return "Boundary.knots" in named and "df" not in named
        case "factor" | "ordered":
            return "labels" not in named or "levels" in named or len(unnamed) > 1
        case "as.numeric" | "as.integer":
            return not {inner.function for inner in calls_in(call)} & _LEVELLING
    return True
