"""Checked evaluation of a user's own SymPy expression."""

from collections.abc import Sequence
from functools import cached_property

import sympy as sp

from .._validate import finite, scalar
from ..expressions.assumptions import call_tests
from ..expressions.binders import substitute
from ..expressions.reading import as_meant, count_parts, multiplied_out, without_meaning
from ..expressions.reading import scalar as read_scalar
from ..precision.arguments import Exact
from ..precision.stored import DerivedKernel
from ..prover import check_identity
from .emitter.emit import compiled_function

# Each level of an expression takes several of Python's 1000 stack frames to print.
MAX_DEPTH = 150
MAX_PARTS = 100_000
# Rounding the exact value to float64 can cost this much.
MIN_RTOL = 2.0**-52
# A zero is proved only in an expression up to this size.
MAX_PARTS_PROVED = 200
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
        doc = "Runs on NumPy with a running error bound, and on FLINT's balls where no form meets it."
        formula, self._source = compiled_function("formula", args, outputs, doc)
        names = zip(args, formula.__code__.co_varnames[1:], strict=False)
        domain = [f"{name} {test}" for x, name in names for test in call_tests(x)]
        super().__init__(formula, rtol, atol, domain)
        self.shape = shape

    @property
    def source(self) -> str:
        """The emitted formula, and the stable forms that calls have needed so far."""
        return self._source + self.forms.source

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Checked, (self._args, self._outputs, self.rtol, self.atol, self.shape)

    def __repr__(self) -> str:
        return f"<checked function of ({', '.join(self.names)}), rtol={self.rtol:g}, atol={self.atol:g}>"

    @cached_property
    def _always_zero(self) -> list[bool]:
        return list(map(_is_zero, self._outputs))

    def vanishes(self, output: int, args: Sequence[Exact]) -> bool:
        point = {
            x: sp.Rational(a) + sp.I * sp.Rational(b) for x, (a, b) in zip(self._args, args, strict=True)
        }
        small = count_parts("expr", self._outputs, MAX_PARTS, MAX_DEPTH) <= MAX_PARTS_PROVED
        return small and (self._always_zero[output] or _is_zero(substitute(self._outputs[output], point)))


def _is_zero(expr: sp.Expr) -> bool:
    try:
        return bool(check_identity(expr, 0, timeout=PROOF_SECONDS))
    except ValueError:  # Nested too deeply for a proof, or undefined.
        return False


def _outputs(expr: object) -> tuple[list[sp.Expr], tuple[int, int] | None]:
    """Return what is to be evaluated, and its shape if it is a matrix."""
    shape = None
    if isinstance(expr, sp.MatrixBase | sp.MatrixExpr):
        if expr.has(sp.MatrixSymbol):
            raise ValueError("a MatrixSymbol has no values here: write a Matrix of symbols instead.")
        matrix = expr if isinstance(expr, sp.MatrixBase) else multiplied_out(as_meant(expr))
        shape, expr = (int(matrix.rows), int(matrix.cols)), list(matrix)
    given = [read_scalar("expr", e) for e in (expr if isinstance(expr, list | tuple | sp.Tuple) else [expr])]
    if not given:
        raise ValueError("expr is empty.")
    count_parts("the expression", given, MAX_PARTS, MAX_DEPTH)
    outputs = as_meant(sp.Tuple(*given))
    if name := without_meaning(outputs):
        raise ValueError(
            f"checked evaluation does not know the function {name}; call .doit(), or rewrite it."
        )
    return list(outputs), shape


def checked(
    args: sp.Symbol | Sequence[sp.Symbol],
    expr: sp.Basic | Sequence[sp.Expr],
    rtol: float = 1e-13,
    atol: float = 0,
) -> Checked:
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
    outputs, shape = _outputs(expr)
    rtol, atol = scalar("rtol", finite("rtol", rtol)), scalar("atol", finite("atol", atol))
    if atol < 0 or not 0 <= rtol < 1:
        raise ValueError(f"rtol must be in [0, 1) and atol at least 0, got {rtol} and {atol}.")
    if rtol < MIN_RTOL and not atol:
        raise ValueError(
            f"float64 cannot meet rtol = {rtol}: use {MIN_RTOL:.2g} or more, and digits= beyond."
        )
    return Checked(symbols, outputs, rtol, atol, shape)
