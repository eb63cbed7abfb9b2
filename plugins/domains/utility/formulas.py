"""A utility function of `x`, read from text. The text is parsed, and never run as Python."""

from __future__ import annotations

import ast
import math
import operator
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from plyforge import PlyforgeError
from plyforge.plugins.domains.utility.lotteries import as_fraction

Number: TypeAlias = float | Fraction
Formula: TypeAlias = Callable[[Any], Number]
MOST_LETTERS = 200
_MOST_BITS = 10_000


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1:
        if abs(exponent) * max(base.numerator.bit_length(), base.denominator.bit_length()) > (
            _MOST_BITS
        ):
            raise OverflowError
        return base**exponent.numerator
    return math.pow(base, exponent)


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("sqrt", 1): math.sqrt,
    ("log", 1): math.log,
    ("ln", 1): math.log,
    ("log", 2): math.log,
    ("exp", 1): math.exp,
    ("abs", 1): abs,
    ("min", 2): min,
    ("max", 2): max,
}
_ALLOWED = (
    "use x, numbers, + - * / **, sqrt(a), log(a), exp(a), abs(a), min(a, b), max(a, b)"
    " and 'a if x < b else c'"
)


def read_formula(text: str, exact: bool) -> Formula:
    """With `exact`, its numbers are fractions."""
    if len(text) > MOST_LETTERS:
        raise PlyforgeError(f"this is past the limit of {MOST_LETTERS} characters in a formula")
    if not text.isascii():
        raise PlyforgeError(f"in the formula '{text}', type plain digits, letters and minus signs")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(text.lower().replace("^", "**").split()), mode="eval")
    except (SyntaxError, ValueError, MemoryError):
        raise PlyforgeError(f"cannot read the formula '{text}'; {_ALLOWED}") from None

    def call(function: Callable[..., Any], *nodes: ast.expr) -> Formula:
        parts = [build(node) for node in nodes]
        return lambda x: function(*[part(x) for part in parts])

    def build(node: ast.expr) -> Formula:
        match node:
            case ast.Name("x"):
                return lambda x: x
            case ast.Constant(int() | float() as value) if abs(value) < math.inf:
                number = as_fraction(value) if exact else float(value)
                return lambda _x: number
            case ast.UnaryOp(sign, inner) if type(sign) in _OPERATORS:
                return call(_OPERATORS[type(sign)], inner)
            case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in _OPERATORS:
                return call(_OPERATORS[type(sign)], a, b)
            case ast.Call(ast.Name(name), given, []) if (name, len(given)) in _FUNCTIONS:
                return call(_FUNCTIONS[name, len(given)], *given)
            case ast.IfExp(test, body, orelse):
                holds, then, otherwise = build(test), build(body), build(orelse)
                return lambda x: then(x) if holds(x) else otherwise(x)
        advice = "write a decimal point, not a comma" if isinstance(node, ast.Tuple) else _ALLOWED
        raise PlyforgeError(f"the formula '{text}' cannot hold '{ast.unparse(node)}'; {advice}")

    return build(tree.body)
