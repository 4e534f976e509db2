"""Gauss-Jacobi rules.

Emitted from derivations/jacobi.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _coefficient_ratio(ar: Arithmetic, j: Number, n: Number, a: Number, b: Number) -> Number:
    """The coefficient of u^(j+1) over that of u^j."""
    whole = j + n - 1
    return -(n - j) * (whole + a + b) / (j + 1) / (b + j)


coefficient_ratio = Kernel(_coefficient_ratio)


def _mean(ar: Arithmetic, a: Number, b: Number) -> Number:
    """The means of u and v, which are zeta_1 at either end."""
    t1 = a + b
    return b / t1, a / t1


mean = Kernel(_mean)


def _recurrence(ar: Arithmetic, k: Number, a: Number, b: Number) -> Number:
    """zeta_2k and zeta_(2k+1) for k >= 1, in powers of u and then in powers of v."""
    total = a + b
    whole = k - 1
    twice = total + 2 * whole
    centre = twice + 1
    down = k / centre / twice
    up = (whole + total) / centre / (twice + 2)
    return down * (whole + a), up * (b + k), down * (whole + b), up * (a + k)


recurrence = Kernel(_recurrence)


def _slope(ar: Arithmetic, n: Number, a: Number, b: Number, v: Number, p: Number, q: Number) -> Number:
    """The derivative of p_n from p_n and q_n."""
    first = a + b + n - 1
    second = first + n
    return (first * p - q * second) / v


slope = Kernel(_slope)


def _weight(ar: Arithmetic, u: Number, v: Number, derivative: Number) -> Number:
    """A node's weight, up to a factor common to all."""
    return 1 / derivative**2 / u / v


weight = Kernel(_weight)


def _stepped_weight(ar: Arithmetic, a: Number, b: Number, u: Number, v: Number, derivative: Number, step: Number) -> Number:
    """The weight of the node at u - step, to first order in the step."""
    rise = 2 * a - 1
    fall = 2 * b - 1
    return 1 / derivative**2 / (u * v - step * (rise * u - fall * v))


stepped_weight = Kernel(_stepped_weight)


def _taylor(ar: Arithmetic, k: Number, n: Number, a: Number, b: Number, u: Number, v: Number, c0: Number, c1: Number) -> Number:
    """The Taylor coefficient k + 2 of the polynomial at u, from coefficients k and k + 1."""
    t1 = k + 2
    rise = (a + k) / t1
    fall = (b + k) / t1
    spring = (n - k) * (a + b + k + n - 1) / (k + 1) / t1
    return (c1 * (rise * u - fall * v) - c0 * spring) / u / v


taylor = Kernel(_taylor)


def _growth(ar: Arithmetic, n: Number, a: Number, b: Number, u: Number, v: Number) -> Number:
    """A rate G that bounds the growth of the Taylor coefficients at u."""
    area = u * v
    whole = n - 1
    half = n * (whole + a + b) / 2
    return (ar.abs(a * u - b * v) / 2 + 1) / area + ar.sqrt(half) / ar.sqrt(area)


growth = Kernel(_growth)


def _outer_share(ar: Arithmetic, a: Number, u: Number) -> Number:
    """The weight of sqrt(u) over that of u in the rule (a, 3/2)."""
    return 1 / u / (4 * a + 2)


outer_share = Kernel(_outer_share)


def _middle_factor(ar: Arithmetic, k: Number, a: Number) -> Number:
    """Factor k = 1..m of the weight of 0."""
    whole = k - 1
    return k * (whole + a) / (k + ar.ratio(1, 2)) / (a + k - ar.ratio(1, 2))


middle_factor = Kernel(_middle_factor)


def _mass(ar: Arithmetic, a: Number, b: Number) -> Number:
    """The integral of (1-x)^(a-1) (1+x)^(b-1) over [-1, 1]."""
    return ar.power(2, a + b - 1) * ar.gamma(a) * ar.gamma(b) / ar.gamma(a + b)


mass = Kernel(_mass)


def _radial_mass(ar: Arithmetic, k: Number, square: Number) -> Number:
    """The integral of r^(k-1) from 0 to sqrt(square)."""
    return ar.power(square, k / 2) / k


radial_mass = Kernel(_radial_mass)
