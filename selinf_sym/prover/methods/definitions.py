"""Recognise the integrals over (0, oo) that define Bessel's K and Hurwitz's zeta. Numbers are the DLMF's.

No differential equation can stand in for them: K has no finite value to start from, and zeta obeys none.
"""

import sympy as sp

from ..algebra.basis import in_basis
from ..algebra.field import cancelled
from ..algebra.zero import vanishes
from ..certificate import Proof, step
from ..conditions.signs import line_in, positive
from ..conditions.slopes import log_slope

MAX_TERMS = 12


def _euler_form(term: sp.Expr, t: sp.Symbol) -> tuple[sp.Expr, ...] | None:
    """Return C, s, a and b for a term C t^(s-1) exp(-a t - b/t)."""
    slope = cancelled(t * log_slope(term, t))
    if not slope.is_polynomial(t) or (polynomial := sp.Poly(slope, t)).degree() != 2:
        return None
    a, power, b = map(cancelled, polynomial.all_coeffs())
    constant = cancelled(in_basis(term / (t**power * sp.exp(a * t - b / t))))
    return None if constant.has(t) else (constant, power + 1, -a, b)


def _bessel(term: sp.Expr, t: sp.Symbol) -> sp.Expr | None:
    """10.32.10."""
    if form := _euler_form(term, t):
        constant, s, a, b = form
        if positive(a, b):
            return 2 * constant * (b / a) ** (s / 2) * sp.besselk(s, 2 * sp.sqrt(a * b))
    return None


def _zeta(term: sp.Expr, t: sp.Symbol) -> sp.Expr | None:
    """25.11.25, for a denominator 1 - exp(-c t). One with a plus is that for 2c, times 1 - exp(-c t)."""
    lines = (line_in(power.args[0], t) for power in sp.denom(term).atoms(sp.exp))
    rates = {rate for line in lines if line for rate in (line[1], -line[1]) if positive(rate)}
    for c in sorted(rates, key=sp.default_sort_key):
        for side in 1, -1:
            if form := _euler_form(term * (1 - side * sp.exp(-c * t)), t):
                constant, s, a, b = form
                if b == 0 and positive(a, s - 1):
                    halves = sp.zeta(s, a / (2 * c)) - sp.zeta(s, (a + c) / (2 * c))
                    return constant * sp.gamma(s) * (sp.zeta(s, a / c) if side > 0 else halves / 2**s) / c**s
    return None


def by_definition(integral: sp.Integral) -> tuple[sp.Expr, Proof] | None:
    """Return the value of an integral that is a sum of such forms, or becomes one on (0, oo)."""
    f, (t, *ends) = integral.function, integral.limits[0]
    if not t.is_positive:
        return None
    if ends == [0, 1] and f.has(sp.log(t)):
        f = f.xreplace({t: sp.exp(-t)}) * sp.exp(-t)
    elif ends == [1, sp.oo] and vanishes(f.xreplace({t: 1 / t}) / t**2 - f):
        f /= 2
    elif ends != [0, sp.oo]:
        return None
    top, bottom = f.as_numer_denom()
    terms = sp.Add.make_args(sp.expand_mul(top))
    if len(terms) > MAX_TERMS:
        return None
    for name, value_of in ("Bessel's K", _bessel), ("Hurwitz's zeta", _zeta):
        if None not in (values := [value_of(term / bottom, t) for term in terms]):
            whole, value = sp.Integral(f, (t, 0, sp.oo)), sp.Add(*values)
            return value, step(
                "definition", f"The integral is {{}}, which defines {name}: {{}}.", whole, value
            )
    return None
