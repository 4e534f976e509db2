"""Gauss rules on an interval, each a change of variable away from a rule on [0, 1]."""

from fractions import Fraction
from typing import Any

import numpy as np

from .._kinds import Request
from .._validate import integer, public
from ..kernels import jacobi
from .parameters import Real, rational, real
from .rule import Numbers, RadialRule, Rule, numbers_for
from .unit import HALF_LINE, Scaled, UnitRule, joined, shapes

# The range of alpha + 1 and beta + 1 over which the float64 rules are measured against the certified ones.
LEAST_SHAPE = 1e-50
MAX_EXPONENT = 10**9
# A node is h times a number that is at least 1e-7.
FLOAT_RADII = 1e-300, 1e300

_HALF, _ONE = Fraction(1, 2), Fraction(1)


@public
def gauss_jacobi(
    n: int, alpha: Any, beta: Any, digits: int | None = None, *, kind: str = "gauss", end: str | None = None
) -> Rule:
    """Return the n-point rule for the weight (1-x)^alpha (1+x)^beta on [-1, 1].

    Nodes ascend. The rule is exact through degree 2n - 1. In float64 it takes O(n) operations, and each node
    and weight is accurate relative to its own size. With `digits`, every value is proved correct to that many
    significant digits.

    Parameters
    ----------
    n : int
        At most 1e6, or 2000 with `digits`.
    alpha, beta : number or str
        From -1 + 1e-50 to 1e9. Fractions, SymPy's constants and strings such as "0.1" or "sqrt(2)" are taken
        exactly.
    digits : int, optional
        At most 5000.
    kind, end : str
        As for `gauss_rule`, whose cost and limit on n a Kronrod rule shares.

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
    return _jacobi_rule(numbers_for(digits), n, _shape("alpha", alpha), _shape("beta", beta), kind, end)


@public
def gauss_legendre(n: int, digits: int | None = None, *, kind: str = "gauss", end: str | None = None) -> Rule:
    """Return the n-point rule for the weight 1 on [-1, 1]: `gauss_jacobi` with alpha = beta = 0.

    Examples
    --------
    >>> x, w = gauss_legendre(3, kind="lobatto")  # Simpson's rule
    >>> x, 3 * w
    (array([-1.,  0.,  1.]), array([1., 4., 1.]))
    """
    return _jacobi_rule(numbers_for(digits), n, _ONE, _ONE, kind, end)


@public
def gauss_laguerre(n: int, alpha: Any = 0, digits: int | None = None) -> Rule:
    """Return the n-point rule for the weight x^alpha exp(-x) on [0, inf).

    Arguments, limits and accuracy are those of `gauss_jacobi`. From about 185 nodes the last float64 weights
    underflow, and `.log_weights` holds them.

    Examples
    --------
    >>> x, w = gauss_laguerre(2, alpha=2)
    >>> x, w
    (array([2., 6.]), array([1.5, 0.5]))
    """
    numbers = numbers_for(digits)
    n, b = integer("n", n, 1, numbers.max_nodes), _shape("alpha", alpha)
    with numbers.working():
        rule = numbers.unit_rule(n, HALF_LINE, b)
        return Rule(numbers, rule.u, rule.shares, numbers.mass(jacobi.laguerre_mass, b), 2 * n - 1)


@public
def gauss_hermite(n: int, digits: int | None = None) -> Rule:
    """Return the n-point rule for the weight exp(-x^2) on the real line.

    Arguments, limits and accuracy are those of `gauss_jacobi`. From about 370 nodes the outer float64 weights
    underflow, and `.log_weights` holds them. For a standard normal law, use sqrt(2) times the nodes with
    `.probabilities`.

    Examples
    --------
    >>> rule = gauss_hermite(3)
    >>> rule.nodes**2, 6 * rule.probabilities
    (array([1.5, 0. , 1.5]), array([1., 4., 1.]))
    """
    numbers = numbers_for(digits)
    n = integer("n", n, 1, numbers.max_nodes)
    with numbers.working():
        x, shares = _symmetric_parts(numbers, n, HALF_LINE)
        return Rule(numbers, x, shares, numbers.mass(jacobi.laguerre_mass, _HALF), 2 * n - 1)


@public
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


@public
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


def exact_radius(h: Any, digits: int | None) -> Real:
    """Return a radius exactly, if the rule's numbers can hold its nodes."""
    radius = real("h", h)
    if rational(radius) <= 0:
        raise ValueError(f"h must be positive, got {h}.")
    if digits is None and not FLOAT_RADII[0] <= rational(radius) <= FLOAT_RADII[1]:
        raise ValueError(f"h must lie between 1e-300 and 1e300 in float64, got {h}: pass digits= for others.")
    return radius


def radial_parts(numbers: Numbers, m: int, k: int, h: Real) -> tuple[Any, Scaled, Scaled]:
    """Return the radial rule's nodes, its weights as shares of 1, and its mass."""
    rule = numbers.unit_rule(m + 1, _ONE, Fraction(k, 2))
    return numbers.evaluate(jacobi.radius, rule.u, h), rule.shares, numbers.mass(jacobi.radial_mass, k, h * h)


def even_parts(numbers: Numbers, half: int, a: Real) -> tuple[np.ndarray, np.ndarray, Scaled]:
    """Return x, 1 - x^2 and the shares for a = b and 2 `half` nodes, from a rule of half the size in x^2."""
    u, v, _, (shares, exponent) = numbers.unit_rule(half, a, _HALF)
    x, shares = np.sqrt(u), shares * 0.5
    if isinstance(exponent, np.ndarray):
        exponent = _unfold(exponent)
    return np.concatenate((-x[::-1], x)), _unfold(v), Scaled(_unfold(shares), exponent)


def _unfold(values: np.ndarray) -> np.ndarray:
    """Return the values of an even function at all nodes, from those at the positive ones."""
    return np.concatenate((values[::-1], values))


def _symmetric_parts(numbers: Numbers, n: int, a: Real) -> tuple[np.ndarray, Scaled]:
    """Return x and the shares for a = b. An odd rule is a Radau rule in x^2."""
    if not n % 2:
        x, _, shares = even_parts(numbers, n // 2, a)
        return x, shares
    inner = _radau_inside(numbers, n // 2, a, _HALF)
    x, shares = np.sqrt(inner.u), inner.shares.times(Scaled(0.5))
    nodes = np.concatenate((-x[::-1], numbers.array([0]), x))
    return nodes, joined(shares.reversed(), _radau_end(numbers, n // 2, a, _HALF), shares)


def _radau_inside(numbers: Numbers, count: int, a: Real, b: Real, *, signed: bool = False) -> UnitRule:
    """Return the `count` nodes of a Radau rule other than u = 0, with their shares."""
    if not count:
        empty = numbers.array([])
        return UnitRule(empty, empty, empty, Scaled(empty))
    if signed and a == b + 1:
        x, shares = _symmetric_parts(numbers, count, a)
        rule = numbers.unit_rule(count, a, a)._replace(x=x, shares=shares)
    else:
        rule = numbers.unit_rule(count, a, b + 1, signed=signed)
    factors = numbers.evaluate(jacobi.inner_share, *shapes(a, b), rule.u)
    return rule._replace(shares=rule.shares.times(Scaled(factors)))


def _radau_end(numbers: Numbers, count: int, a: Real, b: Real) -> Scaled:
    """Return the share of u = 0 in the Radau rule with `count` other nodes."""
    degrees = numbers.array(np.arange(1, count + 1))
    return numbers.product(numbers.evaluate(jacobi.end_factor, degrees, *shapes(a, b)))


def _radau_parts(numbers: Numbers, n: int, a: Real, b: Real) -> tuple[np.ndarray, Scaled]:
    inner = _radau_inside(numbers, n - 1, a, b, signed=True)
    shares = joined(_radau_end(numbers, n - 1, a, b), inner.shares)
    return np.concatenate((numbers.array([-1]), inner.x)), shares


def _lobatto_parts(numbers: Numbers, n: int, a: Real, b: Real) -> tuple[np.ndarray, Scaled]:
    """Apply the Radau rule for a + 1 to (f - f(1))/v, and take the share of x = 1 from its mirror image."""

    def over_v(first: Real, second: Real, v: int | np.ndarray) -> Scaled:
        return Scaled(numbers.evaluate(jacobi.inner_share, *shapes(second, first), v))

    inner = _radau_inside(numbers, n - 2, a + 1, b, signed=True)
    left, right = (_radau_end(numbers, n - 2, p + 1, q).times(over_v(p, q, 1)) for p, q in ((a, b), (b, a)))
    nodes = np.concatenate((numbers.array([-1]), inner.x, numbers.array([1])))
    return nodes, joined(left, inner.shares.times(over_v(a, b, inner.v)), right)


def _jacobi_rule(
    numbers: Numbers, n: int, a: Real, b: Real, kind: str = "gauss", end: str | None = None
) -> Rule:
    request = Request.checked(n, kind, end, numbers.max_nodes)
    if kind == "kronrod":
        from .weights.general import rule_for
        from .weights.measures import JacobiMeasure

        return rule_for(JacobiMeasure(a, b), request, numbers)
    n = request.n
    with numbers.working():
        if kind == "lobatto":
            x, shares = _lobatto_parts(numbers, n, a, b)
        elif end == "right":
            x, shares = _radau_parts(numbers, n, b, a)
            x, shares = 0 - x[::-1], shares.reversed()
        elif kind == "radau":
            x, shares = _radau_parts(numbers, n, a, b)
        elif a == b:
            x, shares = _symmetric_parts(numbers, n, a)
        else:
            _, _, x, shares = numbers.unit_rule(n, a, b, signed=True)
        return Rule(numbers, x, shares, numbers.mass(jacobi.mass, a, b), request.degree)


def _shape(name: str, value: Any) -> Real:
    """Return an exponent plus 1, exactly."""
    if type(value) in (int, float) and -1 < value <= MAX_EXPONENT:
        # The usual case, three times quicker than below. No float above -1 gives a shape under LEAST_SHAPE.
        top, bottom = value.as_integer_ratio()
        return Fraction(top + bottom, bottom)
    shape = real(name, value) + 1
    top, bottom = rational(shape).as_integer_ratio()
    if top <= 0:
        raise ValueError(f"{name} must exceed -1, got {value}: the weight is not integrable.")
    if top > (MAX_EXPONENT + 1) * bottom:
        raise ValueError(f"{name} = {value} is past the limit of {MAX_EXPONENT}.")
    if top / bottom < LEAST_SHAPE:
        raise ValueError(f"{name} = {value} is past the limit of -1 + {LEAST_SHAPE}.")
    return shape
