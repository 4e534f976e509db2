"""Work out a definite integral from a checked antiderivative and its limits at the ends."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import sympy as sp

from ...expressions.binders import line_in, outer_scope, total
from ..algebra.basis import in_basis
from ..algebra.field import OutOfReach, cancelled
from ..algebra.zero import vanishes
from ..conditions.regularity import analytic
from ..conditions.signs import positive, sign
from ..conditions.slopes import log_slope, slope_of
from ..conditions.totals import across, converges, has_plain_range, is_single, is_smooth_inside
from ..ledger import Line, Rejected, Rewrite, require, rewritten
from .definitions import definition_steps
from .families import NormalError
from .telescoping import telescope
from .variables import Steps, first_valid, variants

MAX_TERMS = 30
MAX_LOGARITHMS = 4
_E = sp.Dummy("e", nonnegative=True)


def _is_regular(integral: sp.Expr) -> bool:
    single = isinstance(integral, sp.Integral) and is_single(integral)
    return single and has_plain_range(integral) and is_smooth_inside(integral.function, integral)


@dataclass(frozen=True)
class Antiderivative(Rewrite):
    primitive: sp.Expr

    def value(self) -> tuple[sp.Expr, Line]:
        integral, g = self.part, self.primitive
        require(_is_regular(integral) and vanishes(slope_of(g, *integral.variables) - integral.function))
        require((value := across(g, integral)) is not None)
        # At a pole of the antiderivative in another symbol, the value follows by continuity.
        require(is_smooth_inside(g, integral, integral.free_symbols) or converges(integral))
        text = "{} = {}, since the integrand is the derivative of {}."
        return value, Line("antiderivative", text, integral, value, g)


@dataclass(frozen=True)
class ByParts(Rewrite):
    """Integrate 1, and differentiate the integrand."""

    def value(self) -> tuple[sp.Expr, Line]:
        f, (t,), ends = outer_scope(self.part)
        require(_is_regular(self.part) and (outer := across(t * f, self.part)) is not None)
        value = outer - total(sp.Integral, t * slope_of(f, t), (t, *ends))
        return value, Line("antiderivative", "By parts, {} = {}.", self.part, value)


def _families(integral: sp.Integral) -> Iterator[tuple[sp.Integral, sp.Expr, int]]:
    """Yield for each term, with its factor log(g)^m, the integral with g^e in its place, e itself, and m."""
    f, (t,), ends = outer_scope(integral)
    require(_E not in integral.free_symbols)
    for term in sp.Add.make_args(sp.expand_mul(sp.expand_log(f))):
        powers = (factor.as_base_exp() for factor in sp.Mul.make_args(term) if factor.has(t))
        logarithm, order = next((pair for pair in powers if isinstance(pair[0], sp.log)), (sp.S.Zero,) * 2)
        require(order.is_Integer and 0 <= order <= MAX_LOGARITHMS)
        # The exponent is the symbol, or if a large one would spoil convergence, a function of it below 1/4.
        for exponent, back in (_E, _E), (_E / (4 + 4 * _E), 4 * _E / (1 - 4 * _E)):
            body = term / logarithm**order * sp.exp(exponent * logarithm)
            raised = [total(sp.Integral, body * logarithm**i, (t, *ends)) for i in range(order + 1)]
            if all(converges(part, frozenset({_E})) for part in raised):
                yield raised[0], back, order
                break
        else:
            raise Rejected


@dataclass(frozen=True)
class ByExponent(Rewrite):
    """A factor log(g)^m is the m-th derivative of g^e at e = 0. The `steps` work out each term's integral."""

    steps: Steps

    def value(self) -> tuple[sp.Expr, Line]:
        require(isinstance(self.part, sp.Integral))
        value, forms = sp.S.Zero, {}
        for family, back, order in _families(self.part):
            forms[family] = form = rewritten(family, self.steps)[0]
            require(analytic(form, {_E}))
            value += slope_of(form.xreplace({_E: back}), _E, order).xreplace({_E: sp.S.Zero})
        text = "Since {}, derivatives in the exponent, at 0, give {} = {}."
        return value, Line(rewritten(self.part, self.steps)[1][-1].method, text, forms, self.part, value)


def _euler(term: sp.Expr, t: sp.Symbol) -> sp.Expr | None:
    """Return an antiderivative of C t^a exp(-b t^c) or C t^a (1 + b t^c)^e, known by its log slope."""
    slope = log_slope(term, t)
    exponents = {power.exp for power in slope.atoms(sp.Pow) if power.base == t and not power.exp.is_Rational}
    exponents = exponents or {power.exp for power in slope.atoms(sp.Pow) if power.base == t} or {sp.S.One}
    y = sp.Dummy(positive=True)
    for c in [side * e for e in sorted(exponents, key=sp.default_sort_key)[:2] for side in (1, -1)]:
        top, bottom = sp.fraction(cancelled(in_basis(slope.xreplace({t: y ** (1 / c)}))))
        above, below = line_in(top, y), line_in(bottom, y)
        if not (above and below and sign(c)) or below[0] == 0:
            continue
        power, b = cancelled(above[0] / below[0]), cancelled(below[1] / below[0])
        shape, rate = cancelled((power + 1) / c), cancelled((power * b - above[1] / below[0]) / c)
        if b == 0 and positive(rate):
            model, z = sp.exp(-rate * t**c), rate * t**c
            whole = (sp.lowergamma(shape, z) if positive(shape) else -sp.uppergamma(shape, z)) / rate**shape
        elif (side := sign(b)) and positive(shape):
            e = cancelled(-rate / b)
            model, z = (1 + b * t**c) ** e, side * b * t**c
            arguments = (e + 1, 0, z) if side < 0 else (-e - shape, 0, z / (1 + z))
            whole = sp.betainc(shape, *arguments) / (side * b) ** shape
        else:
            continue
        if not (constant := cancelled(in_basis(term / (t**power * model)))).has(t):
            return constant * whole / c
    return None


def _antiderivatives(f: sp.Expr, t: sp.Symbol) -> Iterator[sp.Expr]:
    eulerian, eligible = [], t.is_positive
    with suppress(OutOfReach):
        factors = (sp.expand(g) if g.is_polynomial(t) else g for g in sp.Mul.make_args(f))
        terms = sp.Add.make_args(sp.expand_mul(sp.Mul(*factors), deep=False))
        parts = list(takewhile(bool, (_euler(term, t) for term in terms[:MAX_TERMS] if eligible)))
        if len(parts) == len(terms) and vanishes(slope_of(sp.Add(*parts), t) - f):
            eulerian = [sp.Add(*parts)]
    # With plain numbers for parameters, the incomplete beta function may hide an elementary one.
    hidden = any(sp.Tuple(*b.args[:2]).free_symbols == set() for g in eulerian for b in g.atoms(sp.betainc))
    yield from [] if hidden else eulerian
    if found := telescope((f,), t):
        yield sp.Add(*found.terms) / found.coefficients[0]
    yield from eulerian if hidden else []


def _candidates(integral: sp.Integral) -> Iterator[Steps]:
    yield (NormalError(integral),) if integral.has(sp.erf, sp.erfc) else ()
    for variant, change in variants(integral):
        if _is_regular(variant):
            found = _antiderivatives(variant.function, *variant.variables)
            yield from ((*change, Antiderivative(variant, primitive)) for primitive in found)
    # By parts, a function of error functions alone brings in their densities.
    masked = integral.function.xreplace({g: sp.Dummy() for g in integral.atoms(sp.erf, sp.erfc)})
    if not masked.has(*integral.variables) and first_valid([parts := (ByParts(integral),)]):
        for rest in rewritten(integral, parts)[0].atoms(sp.Integral):
            yield (steps := integral_steps(rest)) and parts + steps
    for variant, change in variants(integral):
        terms = sp.Add.make_args(sp.expand_mul(variant.function))
        bases = (f.as_base_exp()[0] for term in terms for f in sp.Mul.make_args(term))
        if any(isinstance(base, sp.log) and base.has(*variant.variables) for base in bases):
            with suppress(Rejected):
                if all(inner := [integral_steps(family) for family, _, _ in _families(variant)]):
                    yield (*change, ByExponent(variant, sum(inner, ())))
        yield from ((*change, *steps) for steps in definition_steps(variant))


@lru_cache(maxsize=512)
def integral_steps(integral: sp.Integral) -> Steps:
    """Return rewrites that give a single integral its value, or none."""
    return first_valid(_candidates(integral))
