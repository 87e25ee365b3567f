"""R's expressions as trees, from text and back to the text that R names its columns by."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:\#.*|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?)|(?P<name>{_NAME}|`[^`]+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?P<sign>%[^%]*%|::|\*\*|[<>=!]=|\S))""",
    re.VERBOSE,
)
_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None, "NA": np.nan, "Inf": np.inf}
_BINDING = {
    "~": 1, "|": 2, "&": 3, "==": 5, "!=": 5, "<": 5, ">": 5, "<=": 5, ">=": 5, "+": 6, "-": 6,
    "*": 7, "/": 7, "%%": 8, "%/%": 8, "%in%": 8, ":": 9, "^": 11, "$": 12,
}  # fmt: skip
_PREFIX_BINDING = {"~": 1, "!": 4, "+": 10, "-": 10}
_UNSPACED = ("/", "^", ":", "%%", "%/%", "$")


@dataclass(frozen=True)
class Name:
    text: str

    def __str__(self) -> str:
        is_plain = re.fullmatch(_NAME, self.text) and self.text not in _CONSTANTS
        return self.text if is_plain else f"`{self.text}`"


@dataclass(frozen=True)
class Constant:
    value: Any  # a tuple stands for a vector

    def __str__(self) -> str:
        match self.value:
            case str(text):
                return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
            case bool() | None:
                return {True: "TRUE", False: "FALSE", None: "NULL"}[self.value]
            case int(number):
                return f"{number}L"
            case tuple(items):
                return f"c({', '.join(str(Constant(item)) for item in items)})"
        return as_character(self.value) or "NA"


@dataclass(frozen=True)
class Call:
    """Of a function, an operator, or "(" for brackets."""

    function: str
    arguments: "tuple[Expression, ...]"
    keywords: tuple[str, ...] = ()  # for each argument, or "" if it has none

    def __str__(self) -> str:
        sign, parts = self.function, [*map(str, self.arguments)]
        if sign in _BINDING and len(parts) == 2:
            return (sign if sign in _UNSPACED else f" {sign} ").join(parts)
        if sign in _PREFIX_BINDING:
            return sign + parts[0]
        for at, keyword in enumerate(self.keywords):
            parts[at] = f"{Name(keyword)} = {parts[at]}" if keyword else parts[at]
        return f"{sign.strip('(')}({', '.join(parts)})"


Expression = Name | Constant | Call


def as_character(number: float) -> str | None:
    """With 15 digits, in the shorter notation."""
    if not np.isfinite(number):
        return None if np.isnan(number) else "Inf" if number > 0 else "-Inf"
    rounded = float(f"{number:.15g}") + 0.0
    fixed = np.format_float_positional(rounded, trim="-")
    return min(fixed, np.format_float_scientific(rounded, trim="-"), key=len)


def names_in(expression: Expression) -> list[str]:
    if isinstance(expression, Call):
        return [name for argument in expression.arguments for name in names_in(argument)]
    return [expression.text] if isinstance(expression, Name) else []


def parse(text: str) -> Expression:
    parser = _Parser(text)
    try:
        expression = parser.expression(0)
    except RecursionError:
        raise ValueError("The formula is nested too deeply.") from None
    parser.take("")
    return expression


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        found = [(m.lastgroup, m[m.lastgroup]) for m in _TOKEN.finditer(text) if m.lastgroup]
        self.waiting = [("end", ""), *((kind, "^" if t == "**" else t) for kind, t in found[::-1])]

    @property
    def next(self) -> str:
        return self.waiting[-1][1] if self.waiting else ""

    def take(self, wanted: str) -> None:
        if self.next != wanted:
            raise self._unexpected(self.next)
        self.waiting.pop()

    def expression(self, binding: int) -> Expression:
        left = self._operand()
        while _BINDING.get(sign := self.next, 0) > binding:
            self.take(sign)
            left = Call(sign, (left, self.expression(_BINDING[sign] - (sign == "^"))))
        return left

    def _operand(self) -> Expression:
        kind, text = self.waiting.pop()
        if kind == "number":
            return Constant(int(float(text[:-1])) if text.endswith("L") else float(text))
        if kind == "text":
            return Constant(re.sub(r"\\(.)", r"\1", text[1:-1]))
        if kind == "name":
            if self.next == "::":
                self.take("::")
                text += "::" + self.waiting.pop()[1]
            if self.next == "(":
                return self._call(text.strip("`"))
            return Constant(_CONSTANTS[text]) if text in _CONSTANTS else Name(text.strip("`"))
        if text in _PREFIX_BINDING:
            return Call(text, (self.expression(_PREFIX_BINDING[text]),))
        if text != "(":
            raise self._unexpected(text)
        inner = self.expression(0)
        self.take(")")
        return Call("(", (inner,))

    def _call(self, function: str) -> Call:
        self.take("(")
        arguments: list[Expression] = []
        keywords = []
        while self.next != ")":
            if arguments:
                self.take(",")
            is_named = len(self.waiting) > 1 and self.waiting[-2][1] == "="
            keywords.append(self.waiting.pop()[1].strip("`\"'") if is_named else "")
            if is_named:
                self.take("=")
            arguments.append(self.expression(0))
        self.take(")")
        return Call(function, tuple(arguments), tuple(keywords))

    def _unexpected(self, text: str) -> ValueError:
        what = f"an unexpected {text!r}" if text else "no end"
        return ValueError(f"The formula {self.text!r} has {what}.")
