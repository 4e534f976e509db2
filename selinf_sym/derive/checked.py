"""Checked evaluation of a user's own SymPy expression."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from .._validate import finite, scalar
from ..expressions.assumptions import call_tests
from ..expressions.numbers import safe_power, without_floats
from ..precision import Arithmetic, Number
from ..precision.arguments import Exact
from ..precision.primitives import spell_out
from ..precision.stored import DerivedKernel
from ..symbolic import check_identity
from .emitter.emit import emit_function
from .notation import written_out

# Each level of an expression takes several of Python's 1000 stack frames to print.
MAX_DEPTH = 150
MAX_NODES = 100_000
# Rounding the exact value to float64 can cost this much.
MIN_RTOL = 2.0**-52
# SymPy is asked to prove a zero only in expressions, and at numerators and denominators, up to these sizes.
MAX_NODES_PROVED = 200
MAX_HEIGHT = 1000
PROOF_SECONDS = 3


class Checked(DerivedKernel):
    """A function made by `checked`."""

    _REFUSAL = "the assumptions of the symbols require {condition}, got {point}."

    def __init__(
        self,
        args: Sequence[sp.Symbol],
        outputs: Sequence[sp.Expr],
        rtol: float,
        atol: float,
        shape: tuple[int, int] | None = None,
    ) -> None:
        self._args, self._outputs = args, outputs
        self._nodes = count_nodes(outputs)
        doc = "Runs on NumPy with a running error bound, and on FLINT's balls where no form meets it."
        self._source = emit_function("formula", args, outputs, doc)
        namespace: dict[str, Any] = {"Arithmetic": Arithmetic, "Number": Number}
        exec(compile(self._source, "<checked>", "exec"), namespace)
        formula = namespace["formula"]
        names = zip(args, formula.__code__.co_varnames[1:], strict=False)
        super().__init__(
            formula, rtol, atol, [f"{name} {test}" for x, name in names for test in call_tests(x)]
        )
        self.shape = shape

    @property
    def source(self) -> str:
        """The emitted formula, and the stable forms that calls have needed so far."""
        return self._source + self.forms.source

    def __reduce__(self) -> tuple[Any, ...]:
        return Checked, (self._args, self._outputs, self.rtol, self.atol, self.shape)

    def __repr__(self) -> str:
        return f"<checked function of ({', '.join(self.names)}), rtol={self.rtol:g}, atol={self.atol:g}>"

    @cached_property
    def _always_zero(self) -> list[bool]:
        return [_is_zero(output, {}) for output in self._outputs]

    def vanishes(self, output: int, args: Sequence[Exact]) -> bool:
        if self._nodes > MAX_NODES_PROVED:
            return False
        expr = self._outputs[output]
        point = {
            x: sp.Rational(a) + sp.I * sp.Rational(b) for x, (a, b) in zip(self._args, args, strict=True)
        }
        if self._always_zero[output]:
            return True
        height = max(
            (max(abs(part.numerator), part.denominator) for pair in args for part in pair), default=0
        )
        return (height <= MAX_HEIGHT or not _grows_fast(expr)) and _is_zero(expr, point)


def _grows_fast(expr: sp.Expr) -> bool:
    """Tell whether SymPy, given a long rational number, might write out a huge power or factorial."""
    tame = sp.exp, sp.log, sp.Abs, sp.Piecewise, TrigonometricFunction, HyperbolicFunction
    calls = [call for call in expr.atoms(sp.Function) if not isinstance(call, tame)]
    return bool(calls) or expr.has(sp.Sum) or any(not power.exp.is_Number for power in expr.atoms(sp.Pow))


def _is_zero(expr: sp.Expr, point: dict[sp.Symbol, sp.Expr]) -> bool:
    exact = without_floats(spell_out(expr).replace(sp.Pow, safe_power))
    try:
        return bool(check_identity(exact.subs(point), 0, timeout=PROOF_SECONDS))
    except ValueError:  # Nested too deeply for a proof, or undefined.
        return False


def count_nodes(outputs: Sequence[sp.Expr]) -> int:
    """Return the number of distinct nodes, level by level so that no recursion can overflow."""
    seen: set[int] = set()
    level = {id(node): node for node in outputs}
    for _ in range(MAX_DEPTH):
        seen.update(level)
        if len(seen) > MAX_NODES:
            raise ValueError(f"the expression is past the limit of {MAX_NODES} nodes.")
        level = {id(part): part for node in level.values() for part in node.args}
        if not level:
            return len(seen)
    raise ValueError(f"the expression is nested past the limit of {MAX_DEPTH} levels.")


def _expression(expr: Any) -> sp.Expr:
    try:
        # Strict, because parsing text would run it as Python.
        expr = sp.sympify(expr, strict=True)
    except sp.SympifyError:
        raise TypeError(f"expr must be a SymPy expression or a list of them, got {expr!r}.") from None
    if not isinstance(expr, sp.Expr) or expr.is_Matrix:
        raise TypeError(
            f"expr must be a scalar expression, a list of them or a matrix, got a {type(expr).__name__}."
        )
    return expr


def checked(args: Any, expr: Any, rtol: float = 1e-13, atol: float = 0) -> Checked:
    """Turn a SymPy expression into a NumPy function that meets a tolerance or raises.

    The function evaluates in float64 with a running error bound, which assumes the measured accuracy of the
    library functions that it calls. Elements whose bound is too large are tried in stable forms of the
    formula, derived when first needed, and then in FLINT's ball arithmetic at rising precision.

    Parameters
    ----------
    args
        A symbol, or a sequence of symbols in the order of the call.
    expr
        An expression; a list of two or more, for a function that returns a tuple; or a matrix, whose rows
        and columns become the last two axes of the result.
    rtol, atol
        Each result is within `atol + rtol * |true value|` of the true value.

    Returns
    -------
    Checked
        `f(*values)` broadcasts like a lambdified function, and takes integers, fractions and decimal strings
        exactly. `f(*values, digits=50)` returns mpmath numbers. `f.enclose(*values)` returns proved bounds.
        `f.explain(*values)` tells what served each element, and `f.source` shows the code. A call raises
        PrecisionError at a pole, at 0/0, where the value is outside the float64 range, or where an element
        needs more than a few seconds. It raises ValueError outside the assumptions of a symbol.

    Examples
    --------
    >>> x = sp.Symbol("x")
    >>> f = checked(x, (1 - sp.cos(x)) / x**2)
    >>> float(f(1e-100))
    0.5
    >>> f.explain([1e-100, 2.0]).served_by.tolist()
    ['form1', 'formula']
    """
    symbols = list(args) if isinstance(args, list | tuple | sp.Tuple | sp.MatrixBase) else [args]
    for place, symbol in enumerate(symbols):
        if not isinstance(symbol, sp.Symbol):
            raise TypeError(f"args must be a SymPy symbol or a list of them, got {symbol!r}.")
        if symbol in symbols[:place]:
            raise ValueError(f"args lists {symbol} twice.")
    shape = None
    if getattr(expr, "is_Matrix", False):
        if expr.has(sp.MatrixSymbol):
            raise ValueError("a MatrixSymbol has no values here: write a Matrix of symbols instead.")
        matrix = expr if isinstance(expr, sp.MatrixBase) else written_out(expr).doit().as_explicit()
        shape, expr = (int(matrix.rows), int(matrix.cols)), list(matrix)
    outputs = [_expression(e) for e in (expr if isinstance(expr, list | tuple | sp.Tuple) else [expr])]
    if not outputs:
        raise ValueError("expr is empty.")
    rtol, atol = scalar("rtol", finite("rtol", rtol)), scalar("atol", finite("atol", atol))
    if atol < 0 or not 0 <= rtol < 1:
        raise ValueError(f"rtol must be in [0, 1) and atol at least 0, got {rtol} and {atol}.")
    if rtol < MIN_RTOL and not atol:
        raise ValueError(
            f"float64 cannot meet rtol = {rtol}: use {MIN_RTOL:.2g} or more, and digits= beyond."
        )
    return Checked(symbols, outputs, rtol, atol, shape)
