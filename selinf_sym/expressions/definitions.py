"""The definitions that are too long for their rows in `table`. Numbers are those of the NIST DLMF."""

import sympy as sp

from ..precision import primitives
from .binders import line_in, outer_scope, piecewise, substitute, total

HALF = sp.S.Half


def same(a: sp.Expr, b: sp.Expr) -> sp.Rel:
    return sp.Eq(a, b, evaluate=False)


def below(a: sp.Expr, b: sp.Expr) -> sp.Rel:
    return sp.Lt(a, b, evaluate=False)


def at_most(a: sp.Expr, b: sp.Expr) -> sp.Rel:
    return sp.Le(a, b, evaluate=False)


def floor(z: sp.Expr) -> sp.Expr:
    return sp.floor(z, evaluate=False)


def binomial(n: sp.Expr, k: sp.Expr) -> sp.Expr:
    return sp.binomial(n, k, evaluate=False)


def step(z: sp.Expr, low: sp.Expr, middle: sp.Expr) -> sp.Expr:
    return piecewise((low, below(z, 0)), (1, below(0, z)), (middle, True))


def extreme(side: int, first: sp.Expr, *rest: sp.Expr) -> sp.Expr:
    """Return the largest (1) or the least (-1) argument."""
    other = extreme(side, *rest) if rest else first
    return piecewise((first, at_most(*(other, first)[::side])), (other, True)) if rest else first


def atan2(y: sp.Expr, x: sp.Expr) -> sp.Expr:
    return piecewise(
        (sp.atan(y / x) if x != 0 else 0, below(0, x)),
        (sp.pi / 2 - sp.atan(x / y) if y != 0 else 0, below(0, y)),
        (-sp.pi / 2 - sp.atan(x / y) if y != 0 else 0, below(y, 0)),
        (sp.pi, below(x, 0)),
    )


def double_factorial(n: sp.Expr) -> sp.Expr:
    even, half = 2 ** (n / 2) * sp.gamma(n / 2 + 1), floor(n / 2)
    return piecewise((even, same(2 * half, n)), (even * sp.sqrt(2 / sp.pi), same(2 * half + 1, n)))


def spherical(bessel: type, n: sp.Expr, z: sp.Expr) -> sp.Expr:
    return sp.sqrt(sp.pi / 2) / sp.sqrt(z) * bessel(n + HALF, z)


def incomplete_beta(a: sp.Expr, b: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    return primitives.lowerbeta(a, b, high) - (0 if low == 0 else primitives.lowerbeta(a, b, low))


def beta_share(a: sp.Expr, b: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    if high == 1:
        return primitives.beta_q(a, b, low)
    return primitives.beta_p(a, b, high) - (0 if low == 0 else primitives.beta_p(a, b, low))


def beta_slopes(a: sp.Expr, b: sp.Expr, low: sp.Expr, high: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    return -(low ** (a - 1)) * (1 - low) ** (b - 1), high ** (a - 1) * (1 - high) ** (b - 1)


def harmonic(n: sp.Expr, order: sp.Expr = sp.S.One) -> sp.Expr:
    first = sp.polygamma(0, n + 1, evaluate=False) + sp.EulerGamma
    if order == 1:
        return piecewise((0, same(n, 0)), (first, True))
    higher = sp.zeta(order, evaluate=False) - sp.zeta(order, n + 1, evaluate=False)
    return piecewise((0, same(n, 0)), (first, same(order, 1)), (higher, True))


def hermite(n: sp.Expr, x: sp.Expr) -> sp.Expr:
    """13.6.16 and 13.6.17 for a whole degree, and Hermite's function for any other."""
    m = floor(n / 2)
    scale = (-1) ** m * sp.RisingFactorial(m + 1, n - m, evaluate=False)
    even = sp.hyper([-n / 2], [HALF], x**2) / sp.gamma((1 - n) / 2)
    odd = 2 * x * sp.hyper([(1 - n) / 2], [3 * HALF], x**2) / sp.gamma(-n / 2)
    return piecewise(
        (scale * sp.hyper([-m], [HALF], x**2), same(2 * m, n)),
        (scale * 2 * x * sp.hyper([-m], [3 * HALF], x**2), same(2 * m + 1, n)),
        (2**n * sp.sqrt(sp.pi) * (even - odd), True),
    )


def bernoulli(n: sp.Expr, x: sp.Expr) -> sp.Expr:
    """Return Bernoulli's polynomial of degree n > 0. The step to x + 1 keeps x = 0 off a pole of zeta."""
    return -n * (sp.zeta(1 - n, x + 1, evaluate=False) + sp.Pow(x, n - 1, evaluate=False))


def chebyshev(n: sp.Expr, x: sp.Expr, second_kind: bool) -> sp.Expr:
    """The series of a high degree cancels through hundreds of digits, and the angle does not."""
    angle = sp.acos(x)
    if second_kind:
        series, by_angle = (n + 1) * jacobi_series(n, HALF, HALF, x), sp.sin((n + 1) * angle) / sp.sin(angle)
    else:
        series, by_angle = jacobi_series(n, -HALF, -HALF, x), sp.cos(n * angle)
    return piecewise((by_angle, below(8, sp.re(n)) & sp.Ne(x**2, 1, evaluate=False)), (series, True))


def jacobi_series(n: sp.Expr, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr:
    """Return the Jacobi polynomial over its value at 1 (18.5.7)."""
    return sp.hyper([-n, n + a + b + 1], [a + 1], (1 - x) / 2)


def hyper_slope(upper: sp.Tuple, lower: sp.Tuple, z: sp.Expr) -> sp.Expr:
    """16.3.1."""
    return sp.Mul(*upper) / sp.Mul(*lower) * sp.hyper([a + 1 for a in upper], [b + 1 for b in lower], z)


def around(x: sp.Expr) -> sp.Expr:
    """Return x, in a form whose ball has x in its interior at any precision: that of pi - pi is not exact."""
    nothing = sp.Add(sp.pi, -sp.pi, evaluate=False)
    return piecewise(
        (nothing, same(x, 0)), (sp.Add(x, sp.Mul(x, nothing, evaluate=False), evaluate=False), True)
    )


def _before(a: sp.Expr, b: sp.Expr) -> sp.Basic:
    return sp.S(a is -sp.oo or b is sp.oo) if a.is_infinite or b.is_infinite else below(a, b)


def sifted(integral: sp.Integral) -> sp.Expr:
    """Take the point masses out of an integral. It has no value where one lies at an end."""
    body, (t,), (low, high) = outer_scope(integral)
    terms = [sp.S.One]
    for factor in sp.Mul.make_args(body):
        parts = sp.Add.make_args(factor) if factor.has(sp.DiracDelta) else [factor]
        terms = [term * part for term in terms for part in parts]
    value = rest = sp.S.Zero
    for term in terms:
        masses = [mass for mass in term.atoms(sp.DiracDelta) if t in mass.free_symbols]
        weight = line_in(term, masses[0]) if len(masses) == 1 and not any(masses[0].args[1:]) else None
        if not (weight and (line := line_in(masses[0].args[0], t)) and line[1].is_nonzero):
            rest += term
            continue
        root, rest = -line[0] / line[1], rest + weight[0]
        mass = substitute(weight[1], {t: root}) / abs(line[1])
        under, over = _before(low, root), _before(root, high)
        ends = [sp.Ne(root, end, evaluate=False) for end in (low, high) if not end.is_infinite]
        value += piecewise(
            (mass, under & over), (-mass, _before(high, root) & _before(root, low)), (0, sp.And(*ends))
        )
    return value + (total(sp.Integral, rest, (t, low, high)) if rest != 0 else 0)
