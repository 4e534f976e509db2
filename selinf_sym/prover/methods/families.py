"""Two kinds of total with no antiderivative: a binomial sum, and a normal density times an error function.

A polynomial factor is lowered one degree at a time, by parts, which leaves the plain member of the family.
"""

from dataclasses import dataclass

import sympy as sp

from ...expressions.binders import line_in, outer_scope, piecewise, substitute, total
from ...expressions.definitions import same
from ..algebra.basis import in_basis
from ..algebra.field import cancelled
from ..conditions.regularity import analytic, seldom_zero
from ..conditions.signs import nonnegative, positive, real
from ..conditions.slopes import slope_of
from ..conditions.totals import converges, has_plain_range
from ..ledger import Line, Rewrite, given, require

MAX_DEGREE = 12
# So many terms at an end of a binomial sum are written out.
MAX_LISTED = 4


def _apart(f: sp.Expr, t: sp.Symbol) -> tuple[sp.Poly, sp.Expr]:
    """Return the polynomial factor of a product, and the rest."""
    factors = sp.Mul.make_args(f)
    polynomial = sp.Poly(sp.Mul(*(g for g in factors if g.has(t) and g.is_polynomial(t))), t)
    require(polynomial.degree() <= MAX_DEGREE)
    return polynomial, sp.Mul(*(g for g in factors if not (g.has(t) and g.is_polynomial(t))))


def _lowered(polynomial: sp.Poly, images: list[sp.Expr]) -> tuple[sp.Expr, sp.Expr]:
    """Return c and g such that a polynomial is c + L(g). `images` has L(t^i), whose degree is i + 1."""
    t, rest, g = polynomial.gen, polynomial.as_expr(), sp.S.Zero
    for i, image in reversed(list(enumerate(images))):
        share = cancelled(sp.Poly(rest, t).nth(i + 1) / sp.Poly(image, t).nth(i + 1))
        rest, g = cancelled(rest - share * image), g + share * t**i
    require(not rest.has(t))
    return rest, g


@dataclass(frozen=True)
class ZeroPower(Rewrite):
    """A power of 0 leaves at most the term at the end where its exponent is least."""

    def value(self) -> tuple[sp.Expr, Line]:
        f, (k,), (first, last) = outer_scope(self.part)
        require(isinstance(self.part, sp.Sum) and has_plain_range(self.part))
        require(last is sp.oo or nonnegative(last - first))
        (power, *_) = (z for z in sp.Mul.make_args(f) if z.is_Pow and z.base == 0 and z.exp.has(k))
        require((line := given(line_in(power.exp, k)))[1].is_Integer)
        end = first if line[1] > 0 else last
        require(end.is_finite and nonnegative(least := sp.expand(substitute(power.exp, {k: end}))))
        others = sp.Mul(*(z for z in sp.Mul.make_args(f) if z != power))
        value = piecewise((substitute(others, {k: end}), sp.Eq(least, 0)), (0, True))
        return value, Line("algebra", "Only one term of {} can differ from zero.", self.part)


@dataclass(frozen=True)
class Binomial(Rewrite):
    """Terms of C binomial(m, j) z^j, for j = k + shift, times a polynomial. A tail is DLMF 8.17.5."""

    def value(self) -> tuple[sp.Expr, Line]:
        f, (k,), (first, last) = outer_scope(self.part)
        require(isinstance(self.part, sp.Sum) and last is not sp.oo and converges(self.part))
        polynomial, term = _apart(f, k)
        ratio = cancelled(in_basis(substitute(term, {k: k + 1})) / in_basis(term))
        (above, below), j = (given(line_in(sp.expand(z), k)) for z in sp.fraction(ratio)), k
        require(above[1] != 0 and below[1] != 0)
        z, shift = cancelled(-above[1] / below[1]), cancelled(below[0] / below[1] - 1)
        m, low, high = cancelled(shift - above[0] / above[1]), first + shift, last + shift
        require(m.is_integer and shift.is_integer and nonnegative(low) and nonnegative(m - high))
        require(analytic(z) and seldom_zero(z) and seldom_zero(1 + z))
        plain = sp.gamma(m + 1) / sp.gamma(j + 1) / sp.gamma(m - j + 1) * z**j
        # Both have the same ratio, so their quotient is that at j = 0.
        require(analytic(scale := substitute(term, {k: -shift})) and seldom_zero(scale))
        # The difference of g(j) j plain(j) is plain(j) times this image of g.
        images = [(j + 1) ** i * z * (m - j) - j ** (i + 1) for i in range(polynomial.degree())]
        c, g = _lowered(sp.Poly(substitute(polynomial.as_expr(), {k: j - shift}), j), images)
        ends = substitute(substitute(g, {j: j + 1}) * z * (m - j) * plain, {j: high})
        ends -= substitute(g * j * plain, {j: low})
        value = scale * (ends + c * (_tail(plain, j, low, m, z) - _tail(plain, j, high + 1, m, z)))
        return value, Line("binomial theorem", "{} = {}, by the binomial theorem.", self.part, value)


def _tail(plain: sp.Expr, j: sp.Symbol, start: sp.Expr, m: sp.Expr, z: sp.Expr) -> sp.Expr:
    """Return the sum of binomial(m, j) z^j from `start`, which is at most m + 1, to m."""
    if (left := sp.expand(m - start)).is_Integer and left < MAX_LISTED:
        return sp.Add(*(substitute(plain, {j: m - i}) for i in range(left + 1)))
    if (start := sp.expand(start)).is_Integer and start <= MAX_LISTED:
        return (1 + z) ** m - sp.Add(*(substitute(plain, {j: i}) for i in range(start)))
    require(positive(z))
    inner = (1 + z) ** m * sp.betainc_regularized(start, m - start + 1, 0, cancelled(z / (1 + z)))
    cases = [((1 + z) ** m, same(start, 0))] * (not positive(start))
    return piecewise(*cases, *[(0, same(left + 1, 0))] * (not positive(left + 1)), (inner, True))


@dataclass(frozen=True)
class NormalError(Rewrite):
    """The mean of erf(Y) for a normal Y is erf(mean/sqrt(1 + 2 variance))."""

    def value(self) -> tuple[sp.Expr, Line]:
        f, (t,), ends = outer_scope(self.part)
        require(isinstance(self.part, sp.Integral) and ends == [-sp.oo, sp.oo])
        f = f.xreplace({g: 1 - sp.erf(*g.args) for g in f.atoms(sp.erfc)})
        (error,) = (g for g in f.atoms(sp.erf) if g.has(t))
        inner = sp.Poly(sp.expand(error.args[0]), t)
        require(inner.degree() == 1 and all(map(real, inner.coeffs())))
        line = given(line_in(sp.expand_mul(f), error))
        polynomial, bell = _apart(sp.factor_terms(line[1]), t)
        slope = sp.Poly(cancelled(in_basis(slope_of(bell, t)) / in_basis(bell)), t)
        require(analytic(bell, {t}) and slope.degree() == 1 and positive(rate := -slope.nth(1) / 2))
        require(real(centre := cancelled(slope.nth(0) / (2 * rate))))
        # The derivative of g(t) bell(t) is bell(t) times this image of g.
        c, g = _lowered(
            polynomial, [slope_of(t**i, t) + t**i * slope.as_expr() for i in range(polynomial.degree())]
        )
        mean = sp.erf(inner.eval(centre) / sp.sqrt(1 + inner.nth(1) ** 2 / rate))
        value = c * substitute(bell, {t: centre}) * sp.sqrt(sp.pi / rate) * mean
        rests = line[0], -g * bell * slope_of(error, t)
        value += sp.Add(*(total(sp.Integral, rest, (t, *ends)) for rest in rests if rest != 0))
        return value, Line(
            "definition", "By the normal mean of an error function, {} = {}.", self.part, value
        )
