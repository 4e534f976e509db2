"""Gauss rules on an interval, each a change of variable away from a rule on [0, 1]."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .._validate import exact, integer
from ..kernels import jacobi
from .rule import Numbers, RadialRule, Rule, numbers_for
from .unit import Scaled

# The range of alpha + 1 and beta + 1 over which the float64 rules are measured against the certified ones.
LEAST_SHAPE = 1e-50
MAX_EXPONENT = 10**9
# A node is h times a number that is at least 1e-7.
FLOAT_RADII = 1e-300, 1e300

_HALF, _ONE, _THREE_HALVES = Fraction(1, 2), Fraction(1), Fraction(3, 2)


def gauss_jacobi(n: int, alpha: Any, beta: Any, digits: int | None = None) -> Rule:
    """Return the n-point rule for the weight (1-x)^alpha (1+x)^beta on [-1, 1].

    Nodes ascend. The rule is exact through degree 2n - 1. In float64 it takes O(n) operations, and each node
    and weight is accurate relative to its own size. With `digits`, every value is proved correct to that many
    significant digits.

    Parameters
    ----------
    n : int
        At most 1e6, or 2000 with `digits`.
    alpha, beta : number or str
        From -1 + 1e-50 to 1e9. Integers, fractions and strings such as "0.1" or "3/2" are taken exactly.
    digits : int, optional
        At most 5000.

    Returns
    -------
    Rule
        It has `.nodes`, `.weights` and `.integrate(f)`, and unpacks as ``x, w = rule``.

    Examples
    --------
    >>> x, w = gauss_jacobi(3, 0, 0)
    >>> x**2, 9 * w
    (array([0.6, 0. , 0.6]), array([5., 8., 5.]))
    >>> gauss_jacobi(1, 0, 1, digits=30)
    Rule with 1 node, certified to 30 digits
    nodes    [0.333333333333333333333333333333]
    weights  [2.00000000000000000000000000000]
    """
    numbers = numbers_for(digits)
    n = integer("n", n, 1, numbers.max_nodes)
    return _jacobi_rule(numbers, n, _shape("alpha", alpha), _shape("beta", beta))


def gauss_legendre(n: int, digits: int | None = None) -> Rule:
    """Return the n-point rule for the weight 1 on [-1, 1]."""
    return gauss_jacobi(n, 0, 0, digits)


def gauss_laguerre(n: int, alpha: Any = 0, digits: None = None) -> Rule:
    """Return the n-point rule for the weight x^alpha exp(-x) on [0, inf)."""
    numbers = numbers_for(digits)
    n, b = integer("n", n, 1, numbers.max_nodes), _shape("alpha", alpha)
    u, _, _, shares = numbers.unit_rule(n, Fraction(2**128), b)
    logarithm = math.lgamma(b) / math.log(2)
    mass = Scaled(*math.frexp(math.gamma(b))) if b < 170 else Scaled(2 ** (logarithm % 1), int(logarithm))
    return Rule(numbers, u * 2.0**128, shares, mass)


def gauss_hermite(n: int, digits: None = None) -> Rule:
    """Return the n-point rule for the weight exp(-x^2) on the real line."""
    numbers, a = numbers_for(digits), Fraction(2**128)
    n = integer("n", n, 1, numbers.max_nodes)
    x, *_, shares = (_odd_parts if n % 2 else even_parts)(numbers, n // 2, a)
    return Rule(numbers, x * 2.0**64, shares, Scaled(math.sqrt(math.pi)))


def radial_rule(m: int, k: int, h: Any = 1, digits: int | None = None) -> RadialRule:
    """Return the rule with m + 1 nodes for the integral of r^(k-1) f(r) over [0, h].

    Nodes ascend. The rule is exact for f = r^(2d) with d <= 2m + 1. Accuracy is that of `gauss_jacobi`.

    Parameters
    ----------
    m : int
        The order, from 0.
    k : int
        The dimension, from 1 to 1e9.
    h : number or str
        The radius, taken exactly.
    digits : int, optional
        Significant digits to prove. Without it the rule is float64.

    Returns
    -------
    RadialRule
        Besides `.nodes` and `.weights` it has `.c`, the c_j of Bolotskikh (2016), (3.16).

    Examples
    --------
    >>> rule = radial_rule(0, 2, h=2)
    >>> rule.nodes**2, rule.weights, rule.c
    (array([2.]), array([2.]), array([1.]))
    """
    numbers = numbers_for(digits)
    m, k = integer("m", m, 0, numbers.max_nodes - 1), integer("k", k, 1, MAX_EXPONENT)
    with numbers.working():
        return RadialRule(numbers, *radial_parts(numbers, m, k, exact_radius(h, digits)), k)


def angular_rule(m: int, nu: Any, digits: int | None = None) -> Rule:
    """Return the rule with 2m + 2 nodes y = cos(phi) for the integral of sin(phi)^nu g(y) over [0, pi].

    Nodes ascend. The weights are the b_nu,i of Bolotskikh (2016), (3.14). The rule is exact for polynomials g
    of degree 4m + 3. Accuracy is that of `gauss_jacobi`.

    Parameters
    ----------
    m : int
        The order, from 0.
    nu : number or str
        The power of the sine, above -1 and at most 1e9, taken exactly.
    digits : int, optional
        Significant digits to prove. Without it the rule is float64.

    Examples
    --------
    >>> y, b = angular_rule(0, 1)
    >>> 3 * y**2, b
    (array([1., 1.]), array([1., 1.]))
    """
    numbers = numbers_for(digits)
    m, a = integer("m", m, 0, numbers.max_nodes // 2 - 1), _shape("nu", nu) / 2
    return _jacobi_rule(numbers, 2 * m + 2, a, a)


def exact_radius(h: Any, digits: int | None) -> Fraction:
    """Return a radius exactly, if the rule's numbers can hold its nodes."""
    radius = exact("h", h)
    if radius <= 0:
        raise ValueError(f"h must be positive, got {h}.")
    if digits is None and not FLOAT_RADII[0] <= radius <= FLOAT_RADII[1]:
        raise ValueError(f"h must lie between 1e-300 and 1e300 in float64, got {h}: pass digits= for others.")
    return radius


def radial_parts(numbers: Numbers, m: int, k: int, h: Fraction) -> tuple[Any, Scaled, Scaled]:
    """Return the radial rule's nodes, its weights as shares of 1, and its mass."""
    rule = numbers.unit_rule(m + 1, _ONE, Fraction(k, 2))
    return np.sqrt(rule.u) * numbers.number(h), rule.shares, numbers.mass(jacobi.radial_mass, k, h * h)


def even_parts(numbers: Numbers, half: int, a: Fraction) -> tuple[Any, Any, Scaled]:
    """Return x, 1 - x^2 and the shares for a = b and 2 `half` nodes, from a rule of half the size in x^2."""
    u, v, _, (shares, exponent) = numbers.unit_rule(half, a, _HALF)
    x, shares = np.sqrt(u), shares * 0.5
    if isinstance(exponent, np.ndarray):
        exponent = _unfold(exponent)
    return np.concatenate((-x[::-1], x)), _unfold(v), Scaled(_unfold(shares), exponent)


def _odd_parts(numbers: Numbers, half: int, a: Fraction) -> tuple[Any, Scaled]:
    """Return x and the shares for a = b and 2 `half` + 1 nodes."""
    if not half:
        return numbers.array([0]), Scaled(numbers.array([1]))
    u, _, _, (shares, exponent) = numbers.unit_rule(half, a, _THREE_HALVES)
    x, shape = np.sqrt(u), numbers.number(a)
    shares = shares * numbers.evaluate(jacobi.outer_share, shape, u)
    middle = numbers.evaluate(jacobi.middle_factor, numbers.array(np.arange(1, half + 1)), shape).prod()
    if isinstance(exponent, np.ndarray):
        exponent = _unfold(exponent, [0])
    else:
        middle *= 2.0**-exponent
    nodes = np.concatenate((-x[::-1], [numbers.number(0)], x))
    return nodes, Scaled(_unfold(shares, [middle]), exponent)


def _unfold(values: Any, *middle: Any) -> Any:
    """Return the values of an even function at all nodes, from those at the positive ones."""
    return np.concatenate((values[::-1], *middle, values))


def _jacobi_rule(numbers: Numbers, n: int, a: Fraction, b: Fraction) -> Rule:
    with numbers.working():
        if a != b:
            _, _, x, shares = numbers.unit_rule(n, a, b, signed=True)
        elif n % 2:
            x, shares = _odd_parts(numbers, n // 2, a)
        else:
            x, _, shares = even_parts(numbers, n // 2, a)
        return Rule(numbers, x, shares, numbers.mass(jacobi.mass, a, b))


def _shape(name: str, value: Any) -> Fraction:
    """Return an exponent plus 1, exactly."""
    # The detour through a Fraction would be a tenth of a small rule's time.
    plain = type(value) in (int, float) and abs(value) <= MAX_EXPONENT
    top, bottom = (value if plain else exact(name, value)).as_integer_ratio()
    if top + bottom <= 0:
        raise ValueError(f"{name} must exceed -1, got {value}: the weight is not integrable.")
    if top > MAX_EXPONENT * bottom:
        raise ValueError(f"{name} = {value} is past the limit of {MAX_EXPONENT}.")
    if (top + bottom) / bottom < LEAST_SHAPE:
        raise ValueError(f"{name} = {value} is past the limit of -1 + {LEAST_SHAPE}.")
    return Fraction(top + bottom, bottom)
