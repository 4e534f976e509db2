"""Numbers in a formula are exact: a float stands for its binary value."""

import sympy as sp
from sympy.printing.str import StrPrinter

# SymPy simplifies 24^(p/q) through an integer of about q bits, so 24^0.7 with an exact float never ends.
MAX_ROOT = 10**4


class LongExponent(sp.Function):
    """A fraction whose denominator is past MAX_ROOT, in a form that SymPy does not compute with."""

    is_real = True

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return self.args[0]._eval_evalf(prec)

    def _sympystr(self, printer: StrPrinter) -> str:
        return f"({printer._print(self.args[0])})"


def safe_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """Return a power that stays quick when a fraction is put for its base."""
    is_long = (exponent.is_Rational or exponent.is_Float) and sp.Rational(exponent).q > MAX_ROOT
    return sp.Pow(base, LongExponent(sp.Rational(exponent)) if is_long else exponent)


def without_floats(expr: sp.Expr) -> sp.Expr:
    """Return `expr` with each float replaced by its exact value."""
    return expr.xreplace({number: sp.Rational(number) for number in expr.atoms(sp.Float)})
