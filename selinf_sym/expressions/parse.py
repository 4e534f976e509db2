"""Read a user's text as mathematics. Python's parser makes the tree, and nothing in it is ever run."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping
from itertools import pairwise

import sympy as sp

from .._contexts import flint_precision
from .._validate import exact
from .binders import TOTALS, once, piecewise, rebuilt, total, unevaluated
from .enclosure import enclose
from .numbers import is_costly, longest
from .reading import as_meant, is_condition
from .table import ROWS

Names = Mapping[str, sp.Basic | type]

MAX_LENGTH = 2000
MAX_DEPTH = 60
# The longest number in a formula that is worked out in the caller's process.
MAX_BITS = 12_000


def _flat(kind: type[sp.Expr], *parts: sp.Expr) -> sp.Expr:
    return kind(*(z for part in parts for z in (part.args if part.func is kind else [part])), evaluate=False)


def _negated(z: sp.Expr) -> sp.Expr:
    return -z if z.is_Number else _flat(sp.Mul, sp.S.NegativeOne, z)


def _divided(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return a / b if a.is_Rational and b.is_Rational and b else _flat(sp.Mul, a, sp.Pow(b, -1, evaluate=False))


_OPERATORS: dict[type, Callable[..., sp.Basic]] = {
    ast.Add: lambda a, b: _flat(sp.Add, a, b),
    ast.Sub: lambda a, b: _flat(sp.Add, a, _negated(b)),
    ast.Mult: lambda a, b: _flat(sp.Mul, a, b),
    ast.Div: _divided,
    ast.Pow: lambda a, b: sp.Pow(a, b, evaluate=False),
    ast.USub: _negated,
    ast.UAdd: lambda z: z,
    **dict.fromkeys((ast.BitAnd, ast.And), sp.And),
    **dict.fromkeys((ast.BitOr, ast.Or), sp.Or),
    **dict.fromkeys((ast.Invert, ast.Not), sp.Not),
}
_RELATIONS = {ast.Eq: sp.Eq, ast.NotEq: sp.Ne, ast.Lt: sp.Lt, ast.LtE: sp.Le, ast.Gt: sp.Gt, ast.GtE: sp.Ge}
_OTHERS = (*TOTALS, sp.Limit, sp.Derivative, sp.Subs, sp.Piecewise, sp.DiracDelta, sp.Eq, sp.Ne)
_ALIASES = {"ln": sp.log, "sqrt": sp.sqrt, "rf": sp.rf, "ff": sp.ff, "li": sp.li, "rational": sp.Rational}
_CONSTANTS = {"pi": sp.pi, "e": sp.E, "E": sp.E, "I": sp.I, "oo": sp.oo, "EulerGamma": sp.EulerGamma}
_KINDS = [kind for kind in (*ROWS, *_OTHERS) if not issubclass(kind, sp.NumberSymbol)]
_FUNCTIONS = {name: kind for kind in _KINDS for name in (kind.__name__.lower(), kind.__name__)} | _ALIASES


def _call(kind: type, arguments: list[sp.Basic]) -> sp.Basic:
    if kind in TOTALS:
        return total(kind, *arguments)
    if kind is sp.Piecewise:
        return piecewise(*arguments)
    return kind(*arguments) if kind in (sp.Subs, sp.Rational) else unevaluated(kind, arguments)


def _fit(operator: Callable[..., sp.Basic], operands: list[sp.Basic]) -> bool:
    logical = operator in (sp.And, sp.Or, sp.Not)
    return all(is_condition(z) if logical else isinstance(z, sp.Expr) for z in operands)


class _Reader:
    def __init__(self, name: str, source: str, names: Names) -> None:
        self.name, self.source, self.names = name, source, {**_CONSTANTS, **names}

    def __call__(self, node: ast.AST, depth: int = 0) -> sp.Basic:
        if depth > MAX_DEPTH:
            raise ValueError(f"{self.name} is past the limit of {MAX_DEPTH} nested operations.")
        text = ast.get_source_segment(self.source, node)
        match node:
            case ast.Constant(value) if type(value) in (int, float):
                return sp.Rational(exact(self.name, text))
            case ast.Constant(True | "+" | "-" | "+-" as value):  # of a last branch, or the side of a limit
                return sp.true if value is True else sp.Symbol(value)
            case ast.Name(word) if not isinstance(self.names.get(word), type):
                return self.names.get(word, sp.Symbol(word))
        function, parts = self._operation(node)
        arguments = [self(part, depth + 1) for part in parts]
        try:
            if function and (isinstance(node, ast.Call | ast.Tuple | ast.List) or _fit(function, arguments)):
                return function(*arguments)
        except (TypeError, ValueError, AttributeError, IndexError):
            pass
        raise ValueError(
            f"{self.name} cannot hold {text!r}: use numbers, symbols, + - * / ** and the functions of "
            "docs/reference/checked.md with their usual arguments."
        )

    def _operation(self, node: ast.AST) -> tuple[Callable[..., sp.Basic] | None, list[ast.expr]]:
        match node:
            case ast.BinOp(left, op, right):
                return _OPERATORS.get(type(op)), [left, right]
            case ast.UnaryOp(op, operand):
                return _OPERATORS.get(type(op)), [operand]
            case ast.BoolOp(op, operands):
                return _OPERATORS[type(op)], operands
            case ast.Tuple(parts) | ast.List(parts):
                return sp.Tuple, parts
            case ast.Compare(left, ops, others) if all(type(op) in _RELATIONS for op in ops):
                kinds = [_RELATIONS[type(op)] for op in ops]
                return lambda *sides: sp.And(*map(unevaluated, kinds, pairwise(sides))), [left, *others]
            case ast.Call(ast.Name(word), parts, []):
                own = self.names.get(word)
                if (
                    kind := own
                    if isinstance(own, type)
                    else _FUNCTIONS.get(word, _FUNCTIONS.get(word.lower()))
                ):
                    return lambda *arguments: _call(kind, list(arguments)), parts
        return None, []


def parse(name: str, text: str, names: Names) -> sp.Basic:
    """Return the expression or the condition that `text` spells, as it stands. Decimals are taken exactly.

    A power is ** or ^, and an equation = or ==. A word that is not among the `names` is a new symbol.

    >>> parse("claim", "x - x = 0.5", {})
    Eq(-x + x, 1/2)
    """
    if len(text) > MAX_LENGTH:
        raise ValueError(f"{name} is past the limit of {MAX_LENGTH} characters.")
    source = re.sub(r"(?<![<>=!])=(?!=)", "==", " ".join(text.replace("^", "**").split()))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(
            f"{name} is not a formula: {text!r}. Check its brackets, and write a product with *, as in 2*x."
        ) from None
    result = _Reader(name, source, names)(tree)
    if not (isinstance(result, sp.Expr) or is_condition(result)):
        raise ValueError(f"{name} cannot hold {text!r}, which is neither an expression nor a relation.")
    return result


def real_formula(name: str, text: str, variable: sp.Symbol | None = None) -> sp.Expr:
    """Return the real function of one variable, or the real number, that `text` spells, simplified.

    >>> real_formula("weight", "0.1 * exp(-x^2/2)", sp.Symbol("x"))
    exp(-x**2/2)/10
    """
    expr = parse(name, text, {} if variable is None else {variable.name: variable})
    if not isinstance(expr, sp.Expr) or expr.free_symbols - {variable}:
        raise ValueError(
            f"{name} cannot hold {text!r}: it must be a formula in {variable or 'numbers'} alone."
        )

    @once
    def simplified(node: sp.Basic) -> sp.Basic:
        arguments = [simplified(part) for part in node.args]
        if (
            is_costly(node.func, arguments, MAX_BITS)
            or longest(result := rebuilt(node, simplified, True)) > MAX_BITS
        ):
            raise ValueError(f"in {name}, {text!r} needs a number past the limit of {MAX_BITS} bits.")
        if result.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) or not _is_moderate(result):
            raise ValueError(
                f"in {name}, {sp.sstr(node, order='none')} is not a real number below 2^{MAX_BITS}."
            )
        return result

    return simplified(as_meant(expr))


def _is_moderate(expr: sp.Basic) -> bool:
    """Tell whether a constant is real and small enough for SymPy to evaluate functions of it."""
    if expr.free_symbols or expr.is_Rational or not isinstance(expr, sp.Expr):
        return True
    with flint_precision(MAX_BITS + 64):
        (ball,) = enclose([expr], {}, 64) or enclose([expr], {}, MAX_BITS + 64) or [None]
        return ball is not None and ball.imag.contains(0) and ball.abs_lower() < 2**MAX_BITS
