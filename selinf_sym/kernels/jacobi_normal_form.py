"""The normal form of Jacobi's equation.

Emitted from derivations/jacobi_normal_form.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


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
