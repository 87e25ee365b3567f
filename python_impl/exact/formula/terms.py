"""From a formula to its terms, in R's order."""

from collections.abc import Iterable
from dataclasses import dataclass

from python_impl.exact.formula.syntax import Call, Constant, Expression, Name, names_in

Term = frozenset[int]  # places among the variables

_MOST_TERMS = 100_000


@dataclass(frozen=True)
class Terms:
    response: Expression | None
    variables: list[Expression]  # all that the right side mentions, offsets too
    terms: list[Term]  # main effects first
    offsets: list[int]
    has_intercept: bool


def expand(formula: Expression, columns: Iterable[str]) -> Terms:
    """`columns` are what `.` may stand for."""
    if not (isinstance(formula, Call) and formula.function == "~"):
        raise ValueError(f"{str(formula)!r} is no formula; expected one such as 'y ~ a + b'.")
    response = formula.arguments[0] if len(formula.arguments) == 2 else None
    taken = names_in(response) if response else []
    algebra = _Algebra([Name(column) for column in columns if column not in taken])
    terms = algebra.terms(formula.arguments[-1], is_added=True)
    variables = list(algebra.places)
    offsets = [
        at for at, v in enumerate(variables) if isinstance(v, Call) and v.function == "offset"
    ]
    itself = Term([algebra.places.get(response, -1)] if response else [])
    kept = [term for term in terms if term.isdisjoint(offsets) and term != itself]
    return Terms(response, variables, sorted(kept, key=len), offsets, algebra.has_intercept)


class _Algebra:
    def __init__(self, others: list[Name]) -> None:
        self.others = others
        self.places: dict[Expression, int] = {}
        self.has_intercept = True

    def terms(self, expression: Expression, is_added: bool) -> list[Term]:
        # A long sum is deep on its left side, so that is walked in a loop.
        steps = []
        while isinstance(expression, Call) and expression.function in ("+", "-"):
            steps.append((expression.function == "+", expression.arguments[-1]))
            if len(expression.arguments) == 1:
                found = {}
                break
            expression = expression.arguments[0]
        else:
            found = dict.fromkeys(self._product(expression, is_added))
        for adds, part in reversed(steps):
            for term in self.terms(part, is_added == adds):
                if adds:
                    found[term] = None
                else:
                    found.pop(term, None)
        return list(found)

    def _product(self, expression: Expression, is_added: bool) -> list[Term]:
        match expression:
            case Constant(0 | 1 as number):
                self.has_intercept = bool(number) == is_added
                return []
            case Constant():
                raise ValueError(f"{expression} is no term. Put arithmetic inside I().")
            case Name("."):
                return [self._variable(name) for name in self.others]
            case Call("(", (inner,)):
                return self.terms(inner, is_added)
            case Call("^", (base, Constant(float(power) | int(power)))) if power >= 1:
                found = left = self.terms(base, is_added)
                for _ in range(min(int(power), len(left)) - 1):
                    found = _crossed(left, found)
                return found
            case Call(":" | "*" | "/" | "%in%" as sign, (first, second)):
                left, right = self.terms(first, is_added), self.terms(second, is_added)
                if sign == "/":
                    return left + _crossed([Term().union(*left)], right)
                if sign == "%in%":
                    return _crossed(left, [Term().union(*right)])
                return (left + right if sign == "*" and left else []) + _crossed(left, right)
            case Call("^" | "|" | "~"):
                raise ValueError(f"{expression} is no term of a glm. Put arithmetic inside I().")
        return [self._variable(expression)]

    def _variable(self, expression: Expression) -> Term:
        return Term([self.places.setdefault(expression, len(self.places))])


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    if len(left) * len(right) > 50 * _MOST_TERMS:
        raise ValueError("The formula has too many terms.")
    return list(dict.fromkeys(one | other for one in left for other in right))
