"""Exact numbers in a formula, and the operations on them that SymPy would take too long to work out."""

from collections.abc import Callable, Sequence

import sympy as sp
from sympy.printing.str import StrPrinter

# SymPy simplifies 24^(p/q) through an integer of about q bits, so 24^0.7 with an exact float never ends.
MAX_ROOT = 10**4
# SymPy multiplies out a power of a number, and a factorial or a polynomial of a given order.
MAX_BITS, MAX_ORDER = 4 * 10**6, 1000


class LongExponent(sp.Function):
    """A fraction whose denominator is past MAX_ROOT, in a form that SymPy does not compute with."""

    is_real = True

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return self.args[0]._eval_evalf(prec)

    def _sympystr(self, printer: StrPrinter) -> str:
        return f"({printer._print(self.args[0])})"


def safe_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """Return a power that stays quick when a fraction is put for its base."""
    is_long = exponent.is_Rational and exponent.q > MAX_ROOT
    return sp.Pow(base, LongExponent(exponent) if is_long else exponent)


def longest(expr: sp.Basic) -> int:
    """Return the most bits, after the first, of a numerator or a denominator in an expression."""
    return max((max(abs(r.p), r.q).bit_length() - 1 for r in expr.atoms(sp.Rational)), default=0)


def largest(expr: sp.Basic) -> sp.Rational:
    """Return the largest size of a fraction in an expression, and at least 1."""
    return max([sp.S.One, *map(abs, expr.atoms(sp.Rational))])


def is_costly(function: Callable[..., sp.Basic], arguments: Sequence[sp.Basic], bits: int = MAX_BITS) -> bool:
    """Return whether SymPy would need longer numbers than this to evaluate a call."""
    if function is sp.Pow and arguments[0] != sp.E:
        base, power = arguments
        # A power of a sum of symbols is left as it is.
        if (power.is_Rational and abs(power) <= 1) or (base.is_Add and base.free_symbols):
            return False
        return bool(max(longest(base), longest(power) * power.has(sp.log)) * largest(power) > bits)
    if function in (sp.exp, sp.Pow):
        # SymPy turns exp(c log b) into b^c, but leaves a power of a logarithm alone, as in a lognormal law.
        products = [
            product
            for product in arguments[-1].atoms(sp.Mul)
            if any(factor.has(sp.log) and not factor.is_Pow for factor in product.args)
        ]
        return any(longest(sp.Tuple(*part.atoms(sp.log))) * largest(part) > bits for part in products)
    module = function.__module__ or ""
    special = "combinatorial" in module or ("special" in module and function not in (sp.erf, sp.erfc))
    return special and any(z.is_Rational and abs(z) > MAX_ORDER for z in arguments)
