"""The exact rules of Bolotskikh (2016), section 3.2.1, after Mustard (1964). All are Gauss-Jacobi rules."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial, reduce
from itertools import accumulate
from math import comb
from operator import and_, mul
from typing import Any

import sympy as sp

from .._validate import integer
from ..expressions.numbers import longest
from . import jacobi
from .any_weight import gauss_rule
from .gauss import ExactRule, printable
from .jacobi import rising
from .parameters import above, whole
from .weights import number

# At m = 50 the weights take 0.8 seconds, and a proof for a symbolic k or nu up to 8.
MAX_M = 50
MAX_DIMENSION = 10_000
# The most bits in the numerator or the denominator of h^k.
MAX_MASS_BITS = 400_000
HALF = sp.S.Half


def _slope(polynomial: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """Return the derivative of a node polynomial, with its common factors in front."""
    if isinstance(polynomial, sp.hyper):
        return polynomial.diff(x)
    if isinstance(polynomial, sp.jacobi):  # DLMF 18.9.15; SymPy's own derivative changes the family
        n, alpha, beta, _ = polynomial.args
        return (n + alpha + beta + 1) / 2 * sp.jacobi(n - 1, alpha + 1, beta + 1, x, evaluate=False)
    terms = []
    for term in sp.Add.make_args(polynomial):
        number, factors = term.as_coeff_mul()
        if power := sum(f.as_base_exp()[1] for f in factors if f.has(x)):
            terms.append((number * power, x ** (power - 1), Counter(f for f in factors if not f.has(x))))
    common = reduce(and_, (factors for *_, factors in terms))
    content, primitive = sp.Add(
        *(sp.Mul(c, y, *(factors - common).elements()) for c, y, factors in terms)
    ).primitive()
    return sp.Mul(content, *common.elements(), primitive, evaluate=False)


def _variable(name: str, *parameters: sp.Expr) -> sp.Symbol:
    taken = any(symbol.name == name for parameter in parameters for symbol in parameter.free_symbols)
    return sp.Dummy(name) if taken else sp.Symbol(name)


@dataclass(frozen=True, repr=False, kw_only=True)
class RadialRule(ExactRule):
    """An `ExactRule` in u = r^2/h^2 whose nodes are the radii r, with the dissertation's coefficients c."""

    h: sp.Expr

    @cached_property
    def nodes(self) -> tuple[sp.Expr, ...]:
        """The radii r_j, ascending."""
        return tuple(jacobi.radius(u, self.h) for u in self.roots)

    @property
    def c_function(self) -> sp.Expr:
        """The coefficient c of (3.16) as a function of `variable`."""
        return jacobi.radial_mass(self.parameter, sp.sqrt(2)) * self.share

    @cached_property
    def c(self) -> tuple[sp.Expr, ...]:
        """The coefficients c_j of (3.16). The weights are (h/sqrt 2)^k c_j."""
        return self._scaled(jacobi.radial_mass(self.parameter, sp.sqrt(2)))


@cache
def _radial_share() -> sp.Lambda:
    """Return the share as a function of k, the area and the slope. The number of nodes cancels from it."""
    n, k, area, slope = sp.symbols("n k area slope", positive=True, cls=sp.Dummy)
    return sp.Lambda((k, area, slope), sp.gammasimp(jacobi.share(n, 1, k / 2, area, slope)))


def _radial_moment(k: sp.Expr, d: int) -> sp.Expr:
    return k / (k + 2 * d)


def radial_rule(m: float | sp.Expr, k: int | sp.Expr, h: Any = 1) -> RadialRule:
    """Return the exact rule with m + 1 nodes for the integral of r^(k-1) f(r) over [0, h].

    It is exact through degree 2m + 1 in u = r^2/h^2. For a symbolic k the nodes have a closed form if m <= 1.

    Parameters
    ----------
    m : int or sympy.Expr
        The order, from 0 to 50 or symbolic.
    k : int or sympy.Expr
        The dimension, from 1 to 10,000 or symbolic.
    h : number, str or sympy.Expr
        The radius, which is positive.

    Examples
    --------
    >>> radial_rule(2, 2).weights
    (5/36, 2/9, 5/36)
    >>> rule = radial_rule(0, sp.Symbol("k", positive=True))
    >>> rule.roots, rule.c
    ((k/(k + 2),), (2**(k/2)/k,))
    >>> rule.is_exact(1), rule.is_exact(2)
    (True, False)
    """
    m, k, h = whole("m", m, 0, MAX_M), whole("k", k, 1, MAX_DIMENSION), above("h", h, 0)
    if longest(h) * (k if k.is_Integer else 1) > MAX_MASS_BITS:
        raise ValueError(
            f"h^k is past the limit of {MAX_MASS_BITS} bits: give a shorter h, or leave it a symbol."
        )
    n, u = m + 1, _variable("u", m, k, h)
    if n.is_Integer:
        polynomial = sp.Add(*(jacobi.term(n, j, 1, k / 2, u) for j in range(n + 1)))
    else:
        polynomial = sp.hyper([-n, n + k / 2], [1], 1 - u)
    return RadialRule(
        title=f"Radial rule, m = {m}, k = {k}, h = {printable(h)}, in u = r**2/h**2",
        variable=u,
        polynomial=polynomial,
        size=n,
        mass=jacobi.radial_mass(k, h),
        share=_radial_share()(k, u * (1 - u), _slope(polynomial, u)),
        moment=partial(_radial_moment, k),
        centre=HALF if k == 2 else None,
        parameter=k,
        h=h,
    )


@dataclass(frozen=True, repr=False, kw_only=True)
class ChebyshevRule(ExactRule):
    """An `ExactRule` whose nodes are the cosines of equally spaced angles."""

    second_kind: bool

    @cached_property
    def _solution(self) -> tuple[list[sp.Expr], list[sp.Expr]]:
        n = self.size
        if self.second_kind:
            angles = [sp.pi * j / (n + 1) for j in range(n, 0, -1)]
            shares = [(1 - sp.cos(2 * angle)) / (n + 1) for angle in angles]
        else:
            angles, shares = [sp.pi * (j - HALF) / n for j in range(n, 0, -1)], [1 / n] * n
        return list(map(sp.cos, angles)), shares


def _jacobi_moment(alpha: sp.Expr, beta: sp.Expr, d: int) -> sp.Expr:
    if alpha == beta:
        return sp.S.Zero if d % 2 else rising(HALF, d // 2) / rising(alpha + 3 * HALF, d // 2)
    # (1 + x)/2 has a beta distribution.
    means = accumulate(((beta + 1 + j) / (alpha + beta + 2 + j) for j in range(d)), mul, initial=sp.S.One)
    return sp.Add(*(comb(d, j) * 2**j * (-1) ** (d - j) * mean for j, mean in enumerate(means)))


def _jacobi(title: str, x: sp.Symbol, n: sp.Expr, alpha: sp.Expr, beta: sp.Expr) -> ExactRule:
    """Return the rule for (1 - x)^alpha (1 + x)^beta. A symbolic alpha must equal beta."""
    if not n.is_Integer:
        polynomial = sp.jacobi(n, alpha, beta, x, evaluate=False)
    elif alpha.is_Rational:
        polynomial = sp.jacobi_poly(n, alpha, beta, x)
    else:  # DLMF 18.5.10 and 18.7.1, for an even n
        scale, half = rising(alpha + 1 + n / 2, n / 2), n // 2
        numbers = [(-1) ** j / (4**j * sp.factorial(j) * sp.factorial(n - 2 * j)) for j in range(half + 1)]
        polynomial = sp.Add(
            *(
                sp.Mul(c, scale, rising(alpha + HALF + half, half - j), x ** (n - 2 * j))
                for j, c in enumerate(numbers)
            )
        )

    a, b, moment = alpha + 1, beta + 1, partial(_jacobi_moment, alpha, beta)
    mass, share = jacobi.mass(a, b), jacobi.share(n, a, b, 1 - x**2, _slope(polynomial, x))
    parts = title, x, polynomial, n, mass, share, moment, sp.S.Zero if alpha == beta else None, 2 * alpha + 1
    if n.is_Integer and alpha == beta and alpha in (HALF, -HALF):
        return ChebyshevRule(*parts, second_kind=alpha == HALF)
    return ExactRule(*parts)


def angular_rule(m: int | sp.Expr, nu: int | sp.Expr) -> ExactRule:
    """Return the exact rule with 2m + 2 nodes y = cos(phi) for the integral of sin(phi)^nu g(y) over [0, pi].

    It is exact through degree 4m + 3 in y. For a symbolic nu the nodes have a closed form if m <= 1.

    Parameters
    ----------
    m : int or sympy.Expr
        The order, from 0 to 50 or symbolic.
    nu : int or sympy.Expr
        The power of the sine, from 0 to 10,000 or symbolic.

    Examples
    --------
    >>> angular_rule(0, 2)
    Angular rule, m = 0, nu = 2
      polynomial: 5*y**2/2 - 5/8
      node -1/2, weight pi/4
      node 1/2, weight pi/4
    """
    m, nu = whole("m", m, 0, MAX_M), whole("nu", nu, 0, MAX_DIMENSION)
    a = (nu - 1) / 2
    return _jacobi(f"Angular rule, m = {m}, nu = {nu}", _variable("y", m, nu), 2 * m + 2, a, a)


def jacobi_weight(
    alpha: Fraction | sp.Expr, beta: Fraction | sp.Expr
) -> tuple[sp.Expr, tuple[sp.Expr, int, int]]:
    """Return Jacobi's weight and its limits, as `gauss_rule` takes them."""
    x = sp.Symbol("x")
    return (1 - x) ** number("alpha", alpha) * (1 + x) ** number("beta", beta), (x, -1, 1)


def gauss_jacobi(n: int, alpha: Any, beta: Fraction | float) -> ExactRule:
    """Return the exact rule with n nodes for the weight (1-x)^alpha (1+x)^beta on [-1, 1].

    Parameters
    ----------
    n : int
        From 1 to 102.
    alpha, beta : number or str
        Rational numbers above -1, with numerators and denominators of at most 10,000. Constants such
        as sqrt(2) are taken too, within the limits of `gauss_rule`.

    Examples
    --------
    >>> gauss_jacobi(3, 0, 0).weights
    (5/9, 8/9, 5/9)
    """
    size = sp.Integer(integer("n", n, 1, 2 * MAX_M + 2))
    a, b = above("alpha", number("alpha", alpha), -1), above("beta", number("beta", beta), -1)
    if not (a.is_Rational and b.is_Rational):
        return gauss_rule(n, *jacobi_weight(a, b))
    for name, value in ("alpha", a), ("beta", b):
        if max(abs(value.p), value.q) > MAX_DIMENSION:
            raise ValueError(
                f"{name} = {value} is past the limit of {MAX_DIMENSION} for a numerator or a denominator: "
                'give a short fraction as a string, such as "0.1" or "1/3".'
            )
    return _jacobi(f"Gauss-Jacobi rule, n = {size}, alpha = {a}, beta = {b}", sp.Symbol("x"), size, a, b)
