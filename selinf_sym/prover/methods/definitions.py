"""Recognise the integrals over (0, oo) that define Bessel's K and Hurwitz's zeta. Numbers are the DLMF's.

No differential equation can stand in for them: K has no finite value to start from, and zeta obeys none.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from ...expressions.binders import line_in, outer_scope
from ..algebra.basis import in_basis
from ..algebra.field import cancelled
from ..algebra.zero import vanishes
from ..conditions.signs import positive
from ..conditions.slopes import log_slope
from ..ledger import Line, Rewrite, require, rewritten
from .variables import NewVariable, Steps, V, first_valid

MAX_TERMS = 12


class Term(NamedTuple):
    """C t^(s-1) exp(-a t - b/t) / (1 - side exp(-c t)). With a `side`, b is 0."""

    constant: sp.Expr
    s: sp.Expr
    a: sp.Expr
    b: sp.Expr
    side: int = 0
    c: sp.Expr = sp.S.One

    def integrand(self, t: sp.Symbol) -> sp.Expr:
        constant, s, a, b, side, c = self
        return constant * t ** (s - 1) * sp.exp(-a * t - b / t) / (1 - side * sp.exp(-c * t))

    def value(self) -> sp.Expr:
        """10.32.10 and 25.11.25. A denominator with a plus is that for 2c, over 1 - exp(-c t)."""
        constant, s, a, b, side, c = self
        if not side:
            require(positive(a, b))
            return 2 * constant * (b / a) ** (s / 2) * sp.besselk(s, 2 * sp.sqrt(a * b))
        require(b == 0 and abs(side) == 1 and positive(a, c, s - 1))
        halves = sp.zeta(s, a / (2 * c)) - sp.zeta(s, (a + c) / (2 * c))
        return constant * sp.gamma(s) * (sp.zeta(s, a / c) if side > 0 else halves / 2**s) / c**s


def _over_the_ray(integral: sp.Integral) -> sp.Expr | None:
    """Return an integrand with the same integral over (0, oo), if the range is that or half of it."""
    f, (t,), ends = outer_scope(integral)
    if t.is_positive and ends == [1, sp.oo] and vanishes(f.xreplace({t: 1 / t}) / t**2 - f):
        return f / 2
    return f if t.is_positive and ends == [0, sp.oo] else None


@dataclass(frozen=True)
class Definition(Rewrite):
    terms: tuple[Term, ...]

    def value(self) -> tuple[sp.Expr, Line]:
        (t,), f = self.part.variables, _over_the_ray(self.part)
        require(isinstance(self.part, sp.Integral) and f is not None and not sp.Tuple(*self.terms).has(t))
        require(vanishes(f - (whole := sp.Add(*(term.integrand(t) for term in self.terms)))))
        value = sp.Add(*(term.value() for term in self.terms))
        name = "Hurwitz's zeta" if self.terms[0].side else "Bessel's K"
        return value, Line(
            "definition", "The integral is that of {} over (0, oo), which defines {}: {}.", whole, name, value
        )


def _term(f: sp.Expr, t: sp.Symbol, side: int, c: sp.Expr) -> Term | None:
    slope = cancelled(t * log_slope(top := f * (1 - side * sp.exp(-c * t)), t))
    if not slope.is_polynomial(t) or (polynomial := sp.Poly(slope, t)).degree() != 2:
        return None
    a, power, b = map(cancelled, polynomial.all_coeffs())
    constant = cancelled(in_basis(top / (t**power * sp.exp(a * t - b / t))))
    return None if constant.has(t) else Term(constant, power + 1, -a, b, side, c)


def definition_steps(integral: sp.Integral) -> Iterator[Steps]:
    """Yield guesses for an integral that is a sum of such forms, or becomes one on (0, oo)."""
    (t,) = integral.variables
    change: Steps = ()
    if integral.limits[0][1:] == (0, 1) and integral.has(sp.log(t)):
        change = first_valid([(NewVariable(integral, V, sp.exp(-V), (sp.S.Zero, sp.oo)),)])
        integral = rewritten(integral, change)[0]
    if (f := _over_the_ray(integral)) is None:
        return
    (t,), (top, bottom) = integral.variables, f.as_numer_denom()
    lines = (line_in(power.args[0], t) for power in bottom.atoms(sp.exp))
    rates = {rate for line in lines if line for rate in (line[1], -line[1]) if positive(rate)}
    shapes = [(0, sp.S.One), *((side, c) for c in sorted(rates, key=sp.default_sort_key) for side in (1, -1))]
    if len(parts := sp.Add.make_args(sp.expand_mul(top))) <= MAX_TERMS:
        for shape in shapes:
            if len(terms := tuple(filter(None, (_term(z / bottom, t, *shape) for z in parts)))) == len(parts):
                yield (*change, Definition(integral, terms))
