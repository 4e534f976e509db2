"""Errors that are not normal.

Written by derivations/laws.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _hall_limit(ar: Arithmetic, t: Number, a: Number) -> Number:
    """The x at which Hall's transformation for the skewness a equals t."""
    u = t + a / 6

    def case1(a: Number, t: Number) -> Number:
        return (ar.power(1 - a * (t + a / 6), ar.ratio(1, 3)),)

    def case2(a: Number, t: Number) -> Number:
        return (-ar.power(a * (t + a / 6) - 1, ar.ratio(1, 3)),)

    (r,) = ar.piecewise(
        (a, t),
        (lambda a, t: ~ar.less(1, a * (t + a / 6)), case1),
        (None, case2),
    )
    return 3 * u / (r + r**2 + 1)


hall_limit = DerivedKernel(_hall_limit, rtol=1e-13, domain=["t real", "a > 0"])


def _hall_peak(ar: Arithmetic, t: Number) -> Number:
    """The skewness up to which the limit at t >= 0 moves outward."""
    return 9 / (4 * t + 4 * ar.sqrt(t**2 + ar.ratio(3, 4)))


hall_peak = DerivedKernel(_hall_peak, rtol=1e-13, domain=["t real"])


def _paired_square(ar: Arithmetic, x: Number, y: Number, b: Number, c: Number) -> Number:
    """The squared distance to a limit of b - c, from the distances x and y of the shares b and c."""
    t1 = x**2 + y**2 + 2 * x * y * ar.sqrt(b) * ar.sqrt(c) * ar.sqrt(1 / (1 - b) / (1 - c))
    return t1


paired_square = DerivedKernel(_paired_square, rtol=1e-13, domain=["x real", "y real", "b < 1", "b > 0", "c < 1", "c > 0"])


def _fieller(ar: Arithmetic, a: Number, b: Number, r: Number) -> Number:
    """The lower limit of a ratio over its observed value, as the product of the roots over the greater."""
    t1 = 1 - a**2
    return t1 / (ar.sqrt((a - r * b)**2 + b**2 * (1 - r**2) * t1) + 1 - r * a * b)


fieller = DerivedKernel(_fieller, rtol=1e-13, domain=["a < 1", "a >= 0", "b >= 0", "r <= 1", "r >= -1"])
