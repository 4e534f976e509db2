"""Read a user's text as mathematics. Python's parser makes the tree, and nothing in it is ever run."""

import ast
import operator
import warnings
from collections.abc import Callable
from typing import Any

import sympy as sp

from .._contexts import flint_precision
from .._validate import exact
from .constants import largest, longest
from .enclosure import enclose
from .numbers import safe_power

MAX_LENGTH = 2000
MAX_DEPTH = 60
# SymPy works out powers and gamma functions of exact numbers at once, so their sizes are checked first.
MAX_BITS = 12_000
MAX_GAMMA = 1000

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: safe_power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SAME_NAME = "exp log sqrt sin cos tan asin acos atan sinh cosh tanh sech erf erfc gamma sign"
_FUNCTIONS = {name: getattr(sp, name) for name in _SAME_NAME.split()} | {"abs": sp.Abs, "ln": sp.log}
_OF_TWO = {"min": sp.Min, "max": sp.Max}
_CONSTANTS = {"pi": sp.pi, "e": sp.E, "E": sp.E}


def parse(name: str, text: str, variable: sp.Symbol | None = None) -> sp.Expr:
    """Return the expression that `text` spells, with ** or ^ for a power. Decimals are taken exactly.

    >>> parse("weight", "0.1 * exp(-x^2/2)", sp.Symbol("x"))
    exp(-x**2/2)/10
    """
    if len(text) > MAX_LENGTH:
        raise ValueError(f"{name} is past the limit of {MAX_LENGTH} characters.")
    source = " ".join(text.replace("^", "**").split())
    names = _CONSTANTS | ({} if variable is None else {variable.name: variable})

    def refuse(node: ast.AST) -> ValueError:
        return ValueError(
            f"{name} cannot hold {ast.get_source_segment(source, node)!r}: use numbers, {', '.join(names)}, "
            f"+ - * / ** and the functions {', '.join(_FUNCTIONS)}, min(a, b) and max(a, b)."
        )

    def build(node: ast.AST, depth: int) -> sp.Expr:
        if depth > MAX_DEPTH:
            raise ValueError(f"{name} is past the limit of {MAX_DEPTH} nested operations.")
        function: Any
        match node:
            case ast.Constant(value) if type(value) in (int, float):
                function, parts = lambda: sp.Rational(exact(name, ast.get_source_segment(source, node))), []
            case ast.Name(word) if word in names:
                return names[word]
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                function, parts = _OPERATORS[type(op)], [left, right]
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                function, parts = _OPERATORS[type(op)], [operand]
            case ast.Call(ast.Name(word), [_] as parts, []) if word.lower() in _FUNCTIONS:
                function = _FUNCTIONS[word.lower()]
            case ast.Call(ast.Name(word), [_, _] as parts, []) if word.lower() in _OF_TWO:
                function = _OF_TWO[word.lower()]
            case _:
                raise refuse(node)
        arguments = [build(part, depth + 1) for part in parts]
        if _too_costly(function, arguments) or longest(result := function(*arguments)) > MAX_BITS:
            problem = f"needs a number past the limit of {MAX_BITS} bits"
        elif result.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) or not _is_moderate(result):
            problem = f"is not a real number below 2^{MAX_BITS}"
        else:
            return result
        raise ValueError(f"in {name}, {ast.get_source_segment(source, node)!r} {problem}.")

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(
            f"{name} is not a formula: {text!r}. Check its brackets, and write a product with *, as in 2*x."
        ) from None
    return build(tree, 0)


def _too_costly(function: Any, arguments: list[sp.Expr]) -> bool:
    if function is safe_power and arguments[0] != sp.E:
        base, power = arguments
        # A power of a sum in the variable is left as it is.
        if base.is_Add and base.free_symbols:
            return False
        return bool(max(longest(base), longest(power) * power.has(sp.log)) * largest(power) > MAX_BITS)
    if function in (sp.exp, safe_power):
        # SymPy turns exp(c log b) into b^c, but leaves a power of a logarithm alone, as in a lognormal law.
        products = [
            product
            for product in arguments[-1].atoms(sp.Mul)
            if any(factor.has(sp.log) and not factor.is_Pow for factor in product.args)
        ]
        return any(longest(sp.Tuple(*part.atoms(sp.log))) * largest(part) > MAX_BITS for part in products)
    return function is sp.gamma and bool(largest(arguments[0]) > MAX_GAMMA)


def _is_moderate(expr: sp.Expr) -> bool:
    """Tell whether a constant is real and small enough for SymPy to evaluate functions of it."""
    if expr.free_symbols or expr.is_Rational:
        return True
    with flint_precision(MAX_BITS + 64):
        (ball,) = enclose([expr], {}, 64) or enclose([expr], {}, MAX_BITS + 64) or [None]
        return ball is not None and ball.imag.contains(0) and ball.abs_lower() < 2**MAX_BITS
