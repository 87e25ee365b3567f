"""Work out a formula's variables on a table. Only the functions listed here exist."""

import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from python_impl.encoding import as_days
from python_impl.exact.formula import bases
from python_impl.exact.formula.levels import as_factor, label_of, named_as
from python_impl.exact.formula.syntax import Call, Constant, Expression, Name

NAMED_CONSTANTS = {"T": True, "F": False, "pi": np.pi}
_PACKAGES = ("base::", "stats::", "splines::")
_LONGEST_RANGE = 10**6


class UnknownFunction(ValueError):
    """The formula is R's, but uses something that is not ported."""


def _is_levelled(value: Any) -> bool:
    return isinstance(value, pd.Series) and value.dtype.kind not in "biuf"


def _numbers(value: Any) -> Any:
    if _is_levelled(value) or isinstance(value, str):
        raise ValueError("it does arithmetic on a factor or on text")
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
        value = value.iloc[:, 0]
    return value.astype(float) if hasattr(value, "astype") else np.float64(value)


def _factor(x: pd.Series, levels: Any = None, labels: Any = None, ordered: Any = None) -> Any:
    factor = as_factor(x).cat.remove_unused_categories()
    if levels is not None:
        known = [*map(label_of, np.atleast_1d(levels))]
        factor = named_as(known, factor).cat.set_categories(known)
    if labels is not None:
        places, names = pd.Index([*map(label_of, np.atleast_1d(labels))]).factorize()
        if len(places) != len(factor.cat.categories):
            raise ValueError("it needs one label for each level")
        codes = np.append(places, -1)[factor.cat.codes]
        factor = pd.Series(pd.Categorical.from_codes(codes, names, factor.cat.ordered), x.index)
    return factor if ordered is None else factor.cat.set_categories(factor.cat.categories, ordered)


def _relevel(x: pd.Series, ref: Any) -> pd.Series:
    levels = list((factor := as_factor(x)).cat.categories)
    is_known = ref in levels if isinstance(ref, str) else ref in range(1, len(levels) + 1)
    if factor.cat.ordered or not is_known:
        raise ValueError(f"relevel() needs an unordered factor with the level {ref!r}")
    first = ref if isinstance(ref, str) else levels[int(ref) - 1]
    return factor.cat.reorder_categories(sorted(levels, key=first.__ne__))


def _as_numeric(x: Any) -> Any:
    if isinstance(x, pd.Series) and x.dtype == "category":
        return (x.cat.codes + 1.0).where(x.notna())
    return pd.to_numeric(x, errors="coerce").astype(float)


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compared(left: Any, right: Any) -> Any:
        is_missing = pd.isna(left) | pd.isna(right)
        sides = [left, right]
        if any(_is_levelled(side) or isinstance(side, str) for side in sides):
            is_equality = compare in (operator.eq, operator.ne)
            if not (
                is_equality or any(getattr(getattr(s, "dtype", 0), "ordered", 0) for s in sides)
            ):
                raise ValueError("only numbers and ordered factors are greater or less")
            sides = [as_factor(s) if isinstance(s, pd.Series) else label_of(s) for s in sides]
            sides = [
                s.astype("str") if is_equality and isinstance(s, pd.Series) else s for s in sides
            ]
        else:
            sides = [*map(_numbers, sides)]
        answer = compare(*sides)
        return (
            answer.astype("boolean").mask(is_missing) if isinstance(answer, pd.Series) else answer
        )

    return compared


def _truth(value: Any) -> Any:
    return _comparison(operator.ne)(value, 0.0)


def _if_else(test: pd.Series, yes: Any, no: Any) -> pd.Series:
    yes, no = (_as_numeric(v) if getattr(v, "dtype", 0) == "category" else v for v in (yes, no))
    holds = _truth(test)
    return pd.Series(np.where(holds.fillna(False), yes, no), test.index).mask(holds.isna())


def _is_in(x: pd.Series, table: Any) -> pd.Series:
    known = np.atleast_1d(table)
    names = [*map(label_of, known)]
    return named_as(names, as_factor(x)).isin(names) | (x.isna() & pd.isna(known).any())


def _range(first: float, last: float) -> Any:
    if np.ndim(first) or not abs(last - first) < _LONGEST_RANGE:
        raise ValueError("inside a function, `:` takes two numbers")
    return first + np.sign(last - first) * np.arange(abs(last - first) + 1e-10)


def _arithmetic(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: function(*map(_numbers, values))


def _extreme(strict: Any, lenient: Any) -> Callable[..., Any]:
    return lambda *values, na_rm=False: reduce(lenient if na_rm else strict, map(_numbers, values))


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "*": np.multiply, "/": np.divide, "^": np.power, "%%": np.mod, "%/%": np.floor_divide,
    "sqrt": np.sqrt, "exp": np.exp, "abs": np.abs, "log1p": np.log1p, "log2": np.log2,
    "log10": np.log10, "sin": np.sin, "cos": np.cos, "floor": np.floor, "ceiling": np.ceil,
    "+": lambda a, b=0: a + b,
    "-": lambda a, b=None: -a if b is None else a - b,
}  # fmt: skip
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", ">": "gt", "<=": "le", ">=": "ge"}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["(", "I", "offset"], lambda x: x),
    **{name: _arithmetic(function) for name, function in _ARITHMETIC.items()},
    **{sign: _comparison(getattr(operator, name)) for sign, name in _COMPARISONS.items()},
    "log": lambda x, base=np.e: np.log(_numbers(x)) / np.log(base),
    "&": lambda a, b: _truth(a) & _truth(b),
    "|": lambda a, b: _truth(a) | _truth(b),
    "!": lambda x: ~_truth(x),
    "pmin": _extreme(np.minimum, np.fmin),
    "pmax": _extreme(np.maximum, np.fmax),
    "%in%": _is_in,
    ":": _range,
    "c": lambda *items, **named: np.hstack([*items, *named.values()]),
    "list": lambda **items: {name: np.atleast_1d(item) for name, item in items.items()},
    "cbind": lambda *items, **named: pd.concat([*map(_numbers, [*items, *named.values()])], axis=1),
    "is.na": lambda x: x.isna(),
    "ifelse": _if_else,
    "as.numeric": _as_numeric,
    "as.integer": lambda x: np.trunc(_as_numeric(x)),
    "as.factor": lambda x: x if x.dtype == "category" else _factor(x),
    "factor": _factor,
    "ordered": lambda x, levels=None, labels=None: _factor(x, levels, labels, ordered=True),
    "relevel": _relevel,
}
_LEARNING: dict[str, Any] = {
    "scale": bases.scale,
    "poly": bases.poly,
    "ns": bases.ns,
    "bs": bases.bs,
}


@dataclass
class Memory:
    """What the training rows taught, to be replayed on new ones."""

    arguments: dict[Call, dict[str, Any]] = field(default_factory=dict)
    levels: dict[Expression, pd.CategoricalDtype] = field(default_factory=dict)
    in_seconds: dict[str, bool] = field(default_factory=dict)  # a POSIXct, and not a Date


def evaluate(expression: Expression, table: pd.DataFrame, memory: Memory) -> Any:
    """A Series, a frame for a matrix, or a constant. What `memory` lacks is learnt into it."""
    if isinstance(expression, Constant):
        return (
            np.array(expression.value) if isinstance(expression.value, tuple) else expression.value
        )
    if isinstance(expression, Name):
        value = _column(expression.text, table, memory)
    else:
        value = _called(expression, table, memory)
    if expression in memory.levels and isinstance(value, pd.Series):
        learnt = memory.levels[expression]
        factor = named_as(learnt.categories.tolist(), as_factor(value))
        unseen = factor.cat.categories.difference(learnt.categories, sort=False)
        return factor.cat.set_categories(learnt.categories.append(unseen), learnt.ordered)
    if getattr(value, "dtype", None) == "category":
        memory.levels[expression] = as_factor(value).dtype
    return value


def _column(name: str, table: pd.DataFrame, memory: Memory) -> Any:
    if name not in table:
        if name in NAMED_CONSTANTS:
            return NAMED_CONSTANTS[name]
        raise ValueError(f"The formula names {name!r}, which is no column of the table.")
    column = table[name].infer_objects()
    if column.dtype == object and pd.api.types.infer_dtype(column) == "boolean":
        return column.astype("boolean")
    if column.dtype.kind not in "Mm":
        return column
    days = pd.Series(as_days(column), column.index)
    has_times = column.dtype.kind == "M" and bool(column.dt.tz or (days % 1).any())
    return days * 86_400 if memory.in_seconds.setdefault(name, has_times) else days


def function_name(call: Call) -> str:
    """Without its package. Raises unless the function is one of ours."""
    name = (
        call.function.partition("::")[2] if call.function.startswith(_PACKAGES) else call.function
    )
    if name == "$":
        raise UnknownFunction("The formula uses $. Write only the column's name, as in y ~ x.")
    if name not in _FUNCTIONS and name not in _LEARNING:
        known = ", ".join(sorted(n for n in [*_FUNCTIONS, *_LEARNING] if n[0].isalpha()))
        raise UnknownFunction(
            f"The formula uses {name}(), which is not supported. These are: {known}."
        )
    return name


def _called(call: Call, table: pd.DataFrame, memory: Memory) -> Any:
    name = function_name(call)
    function = _FUNCTIONS.get(name) or _LEARNING[name]
    values = [evaluate(argument, table, memory) for argument in call.arguments]
    try:
        given, named = _matched(function, call.keywords or [""] * len(values), values)
        with np.errstate(all="ignore"):
            if "labels" in named and "levels" not in named:  # new rows may lack some
                learnt = {"levels": [*_factor(named["x"]).cat.categories]}
                named |= memory.arguments.setdefault(call, learnt)
            if name not in _LEARNING:
                return function(*given, **named)
            named["x"] = _numbers(named["x"])
            if (
                not isinstance(named["x"], pd.Series)
                or sum(isinstance(v, pd.Series) for v in values) > 1
            ):
                raise UnknownFunction(f"{name}() is supported for one column only")
            columns, memory.arguments[call] = function(**named | memory.arguments.get(call, {}))
            return pd.DataFrame(columns, table.index)
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        kind = UnknownFunction if isinstance(error, UnknownFunction) else ValueError
        raise kind(f"{call} cannot be worked out: {error}") from None


def _matched(function: Any, keywords: Any, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    """As R matches arguments: by the start of their names, and the rest in order."""
    given = [value for keyword, value in zip(keywords, values, strict=True) if not keyword]
    named = {k.replace(".", "_"): v for k, v in zip(keywords, values, strict=True) if k}
    parameters = inspect.signature(function).parameters
    if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters.values()):
        return given, named
    matched = {}
    for keyword, value in named.items():
        fitting = (
            [keyword] if keyword in parameters else [p for p in parameters if p.startswith(keyword)]
        )
        if len(fitting) != 1:
            raise UnknownFunction(f"the argument {keyword!r} is not supported")
        matched[fitting[0]] = value
    free = [name for name in parameters if name not in matched]
    if len(given) > len(free):
        raise UnknownFunction("it has too many arguments")
    return [], matched | dict(zip(free, given, strict=False))
