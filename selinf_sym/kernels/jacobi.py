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


def _potential(ar: Arithmetic, n: Number, a: Number, b: Number, u: Number, v: Number) -> Number:
    """R in the normal form's equation."""
    area = u * v
    level = a / 2 + b / 2 + n * (a + b + n - 1)
    drift = b * v - a * u
    gap = v - u
    return area * level + drift * (gap - drift / 2) / 2


potential = Kernel(_potential)


def _envelope_slope(ar: Arithmetic, a: Number, b: Number, u: Number, v: Number) -> Number:
    """The logarithmic derivative of u^(b/2) v^(a/2)."""
    return (b * v - a * u) / u / v / 2


envelope_slope = Kernel(_envelope_slope)


def _log_envelope(ar: Arithmetic, a: Number, b: Number, u: Number, v: Number, u0: Number, v0: Number, shift: Number) -> Number:
    """The logarithm of u^b v^a over its value at u0, where shift = u - u0."""

    def test1(shift: Number, v: Number, v0: Number) -> Number:
        return ar.less(ar.midpoint(v0), ar.midpoint(2 * v))

    (t1,) = ar.piecewise(
        (shift, v, v0),
        (test1, lambda shift, v, v0: (ar.log1p(-shift / v0),)),
        (None, lambda shift, v, v0: (ar.log(v / v0),)),
    )

    def test2(shift: Number, u: Number, u0: Number) -> Number:
        return ar.less(ar.midpoint(u0), ar.midpoint(2 * u))

    (t2,) = ar.piecewise(
        (shift, u, u0),
        (test2, lambda shift, u, u0: (ar.log1p(shift / u0),)),
        (None, lambda shift, u, u0: (ar.log(u / u0),)),
    )
    return a * t1 + b * t2


log_envelope = Kernel(_log_envelope)


def _turning_odds(ar: Arithmetic, n: Number, a: Number, b: Number) -> Number:
    """u/v where the oscillation begins."""
    t1 = (b - 1)**2
    middle = a * b + 2 * n * (a + b + n - 1) - 1
    return t1 / (middle + ar.sqrt(middle**2 - (a - 1)**2 * t1))


turning_odds = Kernel(_turning_odds)


def _cell_equation(ar: Arithmetic, n: Number, a: Number, b: Number, u: Number, v: Number, r: Number) -> Number:
    """m1..m4, q0..q2 of (1 + m1 t + ... + m4 t^4) y'' + (q0 + q1 t + q2 t^2) y = 0 at u + r t."""
    gap = v - u
    area = u * v
    scale = r / area
    linear = gap * scale
    square = scale * r
    t1 = square**2
    t2 = a / 2
    t3 = b / 2
    t4 = a + b + n - 1
    level = t2 + t3 + n * t4
    drift = b * v - a * u
    bend = level + (a + b) * (a / 4 + b / 4 - 1)
    return 2 * linear, linear**2 - 2 * square, -2 * linear * square, t1, scale**2 * (area * level + drift * (gap - drift / 2) / 2), scale * square * (drift * (t2 + t3 - 1) + gap * n * t4), -bend * t1


cell_equation = Kernel(_cell_equation)


def _cell_taylor(ar: Arithmetic, k: Number, m1: Number, m2: Number, m3: Number, m4: Number, q0: Number, q1: Number, q2: Number) -> Number:
    """The factors in divisor c_k = factor_1 c_(k-1) + ... + factor_4 c_(k-4), on a cell."""
    divisor = k * (1 - k)
    t1 = k - 2
    f1 = (k - 1) * t1
    t2 = k - 3
    f2 = t2 * t1
    t3 = k - 4
    f3 = t3 * t2
    f4 = (k - 5) * t3
    return divisor, f1 * m1, q0 + f2 * m2, q1 + f3 * m3, q2 + f4 * m4


cell_taylor = Kernel(_cell_taylor)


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
