"""The truncated normal distribution.

Emitted from derivations/truncated_normal.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _log_mass(ar: Arithmetic, z: Number, a: Number, w: Number) -> Number:
    """log of the integral of exp(-z u - u^2/2) over a < u < a + w."""
    s_start = z + a
    s = ar.maximum(s_start, -s_start - w)

    def test1(s: Number, w: Number) -> Number:
        return ar.less(ar.midpoint(w * (ar.abs(s) + 1)), ar.ratio(1, 16))

    def case1(s: Number, w: Number) -> Number:

        def value1(s: Number, w: Number) -> Number:
            t1 = w**2
            t2 = -t1 / 1344
            t3 = (s + w / 2)**2
            t4 = t1 * (t1 / 448 - ar.ratio(1, 20)) / 4 + t1 * t3 * (t2 + t1 * t3 / 20160 + ar.ratio(1, 120)) / 4
            t5 = t1 * (t1 * (t2 + ar.ratio(1, 40)) / 4 - ar.ratio(1, 6)) / 4 + t1 * t3 * (t4 + ar.ratio(1, 6)) / 4
            return (t5 + 1,)

        def bound1(s: Number, w: Number) -> Number:
            return (ar.power(3 * w / 2 + w * ar.abs(s + w / 2) / 2, 8) / 181440,)

        def exact1(s: Number, w: Number) -> Number:
            t6 = ar.sqrt(2)
            t7 = ar.erfcx(s * t6 / 2) - ar.erfcx(t6 * (s + w) / 2) * ar.exp(-w * (s + w / 2))
            return (t6 * ar.sqrt(ar.pi) * t7 * ar.exp(w * (s + w / 4) / 2) / w / 2,)

        t8 = ar.log(w * ar.approximation((s, w), value1, bound1, exact1)) - w * (s + w / 4) / 2
        return (t8,)

    def case2(s: Number, w: Number) -> Number:

        def bound2(s: Number, w: Number) -> Number:
            return (ar.ratio(3, 10000000000000000000),)

        def exact2(s: Number, w: Number) -> Number:
            t9 = ar.sqrt(2)
            t10 = ar.erfcx(s * t9 / 2) - ar.erfcx(t9 * (s + w) / 2) * ar.exp(-w * (s + w / 2))
            return (ar.log(t9 * ar.sqrt(ar.pi) * t10 / 2),)

        t11 = ar.approximation((s, w), lambda s, w: (s**2 / 2 + ar.log(2 * ar.pi) / 2,), bound2, exact2)
        return (t11,)

    def case3(s: Number, w: Number) -> Number:
        t12 = ar.sqrt(2)

        def value2(s: Number, w: Number) -> Number:
            return (ar.exp(-ar.minimum(100, w * (s + w / 2))),)

        def bound3(s: Number, w: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        t13 = ar.approximation((s, w), value2, bound3, lambda s, w: (ar.exp(-w * (s + w / 2)),))
        t14 = t12 * ar.sqrt(ar.pi) * (ar.erfcx(s * t12 / 2) - t13 * ar.erfcx(t12 * (s + w) / 2))
        return (ar.log(t14 / 2),)

    (log_j,) = ar.piecewise(
        (s, w),
        (test1, case1),
        (lambda s, w: ar.less(ar.midpoint(s), -9), case2),
        (None, case3),
    )

    def test2(a: Number, s_start: Number, w: Number) -> Number:
        return ~ar.less(ar.midpoint(s_start + w / 2), 0)

    (end,) = ar.piecewise(
        (a, s_start, w),
        (test2, lambda a, s_start, w: (a,)),
        (None, lambda a, s_start, w: (a + w,)),
    )
    return log_j - end * (z + end / 2)


log_mass = Kernel(_log_mass)


def _cell(ar: Arithmetic, z: Number, a: Number, w: Number) -> Number:
    """The log of the integral of exp(-z u - u^2/2) over a < u < a + w, and the mean of u."""
    s_start = z + a
    s = ar.maximum(s_start, -s_start - w)

    def test1(s: Number, w: Number) -> Number:
        return ar.less(ar.midpoint(w * (ar.abs(s) + 1)), ar.ratio(1, 16))

    def case1(s: Number, w: Number) -> Number:

        def value1(s: Number, w: Number) -> Number:
            t1 = w**2
            t2 = -t1 / 1344
            t3 = (s + w / 2)**2
            t4 = t1 * (t1 / 448 - ar.ratio(1, 20)) / 4 + t1 * t3 * (t2 + t1 * t3 / 20160 + ar.ratio(1, 120)) / 4
            t5 = t1 * (t1 * (t2 + ar.ratio(1, 40)) / 4 - ar.ratio(1, 6)) / 4 + t1 * t3 * (t4 + ar.ratio(1, 6)) / 4
            return (t5 + 1,)

        def bound1(s: Number, w: Number) -> Number:
            return (ar.power(3 * w / 2 + w * ar.abs(s + w / 2) / 2, 8) / 181440,)

        def exact1(s: Number, w: Number) -> Number:
            t6 = ar.sqrt(2)
            t7 = ar.erfcx(s * t6 / 2) - ar.erfcx(t6 * (s + w) / 2) * ar.exp(-w * (s + w / 2))
            return (t6 * ar.sqrt(ar.pi) * t7 * ar.exp(w * (s + w / 4) / 2) / w / 2,)

        t8 = ar.log(w * ar.approximation((s, w), value1, bound1, exact1)) - w * (s + w / 4) / 2
        return (t8,)

    def case2(s: Number, w: Number) -> Number:

        def bound2(s: Number, w: Number) -> Number:
            return (ar.ratio(3, 10000000000000000000),)

        def exact2(s: Number, w: Number) -> Number:
            t9 = ar.sqrt(2)
            t10 = ar.erfcx(s * t9 / 2) - ar.erfcx(t9 * (s + w) / 2) * ar.exp(-w * (s + w / 2))
            return (ar.log(t9 * ar.sqrt(ar.pi) * t10 / 2),)

        t11 = ar.approximation((s, w), lambda s, w: (s**2 / 2 + ar.log(2 * ar.pi) / 2,), bound2, exact2)
        return (t11,)

    def case3(s: Number, w: Number) -> Number:
        t12 = ar.sqrt(2)

        def value2(s: Number, w: Number) -> Number:
            return (ar.exp(-ar.minimum(100, w * (s + w / 2))),)

        def bound3(s: Number, w: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        t13 = ar.approximation((s, w), value2, bound3, lambda s, w: (ar.exp(-w * (s + w / 2)),))
        t14 = t12 * ar.sqrt(ar.pi) * (ar.erfcx(s * t12 / 2) - t13 * ar.erfcx(t12 * (s + w) / 2))
        return (ar.log(t14 / 2),)

    (log_j,) = ar.piecewise(
        (s, w),
        (test1, case1),
        (lambda s, w: ar.less(ar.midpoint(s), -9), case2),
        (None, case3),
    )

    def test2(a: Number, s_start: Number, w: Number) -> Number:
        return ~ar.less(ar.midpoint(s_start + w / 2), 0)

    (end, direction) = ar.piecewise(
        (a, s_start, w),
        (test2, lambda a, s_start, w: (a, 1)),
        (None, lambda a, s_start, w: (a + w, -1)),
    )

    def test3(log_j: Number, s: Number, w: Number) -> Number:
        return ar.less(ar.midpoint(w * (ar.abs(s) + 1)), ar.ratio(1, 16))

    def case4(log_j: Number, s: Number, w: Number) -> Number:

        def value3(log_j: Number, s: Number, w: Number) -> Number:
            t15 = w / 2
            return (t15 - w**2 * (s + t15) / 12,)

        def exact3(log_j: Number, s: Number, w: Number) -> Number:
            return (-s - ar.exp(-log_j) * ar.expm1(-w * (s + w / 2)),)

        t16 = ar.approximation((log_j, s, w), value3, lambda log_j, s, w: (w / 1000,), exact3)
        return (t16,)

    def case5(log_j: Number, s: Number, w: Number) -> Number:

        def value4(log_j: Number, s: Number, w: Number) -> Number:
            t17 = -s * w
            return (1 / s + w * ar.exp(t17) / ar.expm1(t17),)

        def exact4(log_j: Number, s: Number, w: Number) -> Number:
            return (-s - ar.exp(-log_j) * ar.expm1(-w * (s + w / 2)),)

        t18 = ar.approximation((log_j, s, w), value4, lambda log_j, s, w: (4 / ar.power(s, 3),), exact4)
        return (t18,)

    def case6(log_j: Number, s: Number, w: Number) -> Number:
        return (-s - ar.exp(-log_j) * ar.expm1(-w * (s + w / 2)),)

    (offset,) = ar.piecewise(
        (log_j, s, w),
        (test3, case4),
        (lambda log_j, s, w: ar.less(2000, ar.midpoint(s)), case5),
        (None, case6),
    )
    return log_j - end * (z + end / 2), end + direction * offset


cell = Kernel(_cell)
