"""Checked evaluation of a user's own SymPy expression."""

from collections.abc import Sequence
from functools import cached_property, partialmethod
from typing import TypeAlias

import sympy as sp

from .._validate import finite, scalar
from ..expressions.assumptions import call_tests
from ..expressions.binders import substitute
from ..expressions.reading import as_meant, count_parts, multiplied_out, without_meaning
from ..expressions.reading import scalar as read_scalar
from ..expressions.table import Datum
from ..precision import Number
from ..precision.arguments import Exact, in_order
from ..precision.data import reading
from ..precision.stored import DerivedKernel
from ..prover import check_identity
from .emitter.emit import compiled_function
from .samples import table_of, with_data

Argument: TypeAlias = sp.Symbol | sp.IndexedBase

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
        shape: tuple[int, ...] | None = None,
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
    def _partials(self) -> list["Checked"]:
        counts = sp.Tuple(
            *(sp.Tuple(*total.limits) for total in sp.Tuple(*self._outputs).atoms(sp.Sum, sp.Product)),
            *sp.Tuple(*self._outputs).atoms(Datum),
        ).free_symbols
        return [
            Checked(
                self._args, [sp.Derivative(y, x) for y in self._outputs], self.rtol, self.atol, self.shape
            )
            for x in self._args
            if not (x.is_integer or x in counts)
        ]

    def gradient(self, /, *args: object, digits: int | None = None, **named: object) -> tuple[Number, ...]:
        """Return the partial derivatives, each to the function's tolerance and in the shape of its result.

        There is one for each argument that can vary smoothly, in their order. Integers, limits of sums and
        arrays of data have none. A call raises at a kink or a jump.
        """
        return tuple(partial(*args, digits=digits, **named) for partial in self._partials)

    @cached_property
    def _always_zero(self) -> list[bool]:
        return list(map(_is_zero, self._outputs))

    def vanishes(self, output: int, args: Sequence[Exact]) -> bool:
        point = {
            x: sp.Rational(a) + sp.I * sp.Rational(b) for x, (a, b) in zip(self._args, args, strict=True)
        }
        small = count_parts("expr", self._outputs, MAX_PARTS, MAX_DEPTH) <= MAX_PARTS_PROVED
        return small and (self._always_zero[output] or _is_zero(substitute(self._outputs[output], point)))


class WithData:
    """A function made by `checked` of which some arguments are arrays of data. It has the same calls."""

    def __init__(self, args: Sequence[Argument], function: Checked) -> None:
        self._args, self._function = args, function
        numbers = iter(function.names)
        self.names = tuple(x.name if isinstance(x, sp.IndexedBase) else next(numbers) for x in args)
        self.rtol, self.atol = function.rtol, function.atol

    @property
    def source(self) -> str:
        return self._function.source

    def __repr__(self) -> str:
        return f"<checked function of ({', '.join(self.names)}), rtol={self.rtol:g}, atol={self.atol:g}>"

    def _run(self, method: str, /, *args: object, digits: int | None = None, **named: object) -> Number:
        given = list(zip(self._args, in_order(self.names, args, named), strict=True))
        tables = [table_of(x, value) for x, value in given if isinstance(x, sp.IndexedBase)]
        numbers = [value for x, value in given if not isinstance(x, sp.IndexedBase)]
        with reading(tables):
            return getattr(self._function, method)(
                *numbers, **{"digits": digits} if digits is not None else {}
            )

    __call__ = partialmethod(_run, "__call__")
    gradient = partialmethod(_run, "gradient")
    enclose = partialmethod(_run, "enclose")
    explain = partialmethod(_run, "explain")
    value = partialmethod(_run, "value")


def _is_zero(expr: sp.Expr) -> bool:
    if expr.has(Datum):
        return False
    try:
        return bool(check_identity(expr, 0, timeout=PROOF_SECONDS))
    except ValueError:  # Nested too deeply for a proof, or undefined.
        return False


def _outputs(expr: object, arrays: Sequence[sp.IndexedBase]) -> tuple[list[sp.Expr], tuple[int, int] | None]:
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
    outputs = as_meant(with_data(sp.Tuple(*given), arrays))
    if name := without_meaning(outputs):
        raise ValueError(
            f"checked evaluation does not know the function {name}; call .doit(), or rewrite it."
        )
    return list(outputs), shape


def checked(
    args: Argument | Sequence[Argument],
    expr: sp.Basic | Sequence[sp.Expr],
    rtol: float = 1e-13,
    atol: float = 0,
) -> Checked | WithData:
    """Turn a SymPy expression into a NumPy function that meets a tolerance or raises.

    The function evaluates in float64 with a running error bound, which assumes the measured accuracy of the
    library functions that it calls. Elements whose bound is too large are tried in stable forms of the
    formula, derived when first needed, and then in FLINT's ball arithmetic at rising precision.

    Parameters
    ----------
    args
        A symbol, or a sequence of symbols in the order of the call. An `IndexedBase` takes an array of data.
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
        `f.gradient(*values)` returns the partial derivatives, as well checked.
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
        if not isinstance(symbol, Argument):
            raise TypeError(f"args must be a SymPy symbol or a list of them, got {symbol!r}.")
        if symbol in symbols[:place]:
            raise ValueError(f"args lists {symbol} twice.")
    arrays = [x for x in symbols if isinstance(x, sp.IndexedBase)]
    outputs, shape = _outputs(expr, arrays)
    rtol, atol = scalar("rtol", finite("rtol", rtol)), scalar("atol", finite("atol", atol))
    if atol < 0 or not 0 <= rtol < 1:
        raise ValueError(f"rtol must be in [0, 1) and atol at least 0, got {rtol} and {atol}.")
    if rtol < MIN_RTOL and not atol:
        raise ValueError(
            f"float64 cannot meet rtol = {rtol}: use {MIN_RTOL:.2g} or more, and digits= beyond."
        )
    function = Checked([x for x in symbols if x not in arrays], outputs, rtol, atol, shape)
    return WithData(symbols, function) if arrays else function
