"""The truncated normal distribution.

Written by derivations/truncated_normal.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _log_mass(ar: Arithmetic, z: Number, a: Number, w: Number) -> Number:
    """The log of the integral of exp(-z u - u^2/2) over a < u < a + w."""
    s_start = z + a
    tilt = w * (s_start + w / 2)

    def test1(s_start: Number, tilt: Number, w: Number) -> Number:
        t1 = ar.less(ar.midpoint(2 * ar.midpoint(w) + ar.abs(ar.midpoint(tilt))), ar.ratio(1, 8))
        return t1

    def case1(s_start: Number, tilt: Number, w: Number) -> Number:

        def value1(tilt: Number, w: Number) -> Number:
            t2 = tilt**2
            t3 = w**2
            t4 = t2 * (t2 * (t2 + 168) + 13440) + t3 * (t2 * (45 * t3 - 15 * t2 - 1008) + t3 * (504 - 15 * t3) - 13440)
            return (t4 / 322560 + 1,)

        def exact1(tilt: Number, w: Number) -> Number:
            t5 = ar.sqrt(2)
            t6 = tilt / w
            t7 = ar.erfcx(t5 * (t6 - w / 2) / 2) - ar.erfcx(t5 * (w / 2 + t6) / 2) * ar.exp(-tilt)
            return (t5 * ar.sqrt(ar.pi) * t7 * ar.exp(w * (t6 - w / 4) / 2) / w / 2,)

        t8 = ar.approximation((tilt, w), value1, lambda tilt, w: (ar.ratio(11, 15585577323724800),), exact1)
        return (w**2 / 8 + ar.log(w * t8) - tilt / 2,)

    def test2(s_start: Number, tilt: Number, w: Number) -> Number:
        t9 = ar.midpoint(s_start)
        return ar.less(ar.midpoint(ar.maximum(t9, -t9 - ar.midpoint(w))), -9)

    def case2(s_start: Number, tilt: Number, w: Number) -> Number:

        def value2(s_start: Number, w: Number) -> Number:
            return (s_start**2 / 2 + ar.log(2 * ar.pi) / 2,)

        def bound1(s_start: Number, w: Number) -> Number:
            return (ar.ratio(3, 10000000000000000000),)

        def exact2(s_start: Number, w: Number) -> Number:
            t10 = ar.sqrt(2)
            t11 = ar.erfcx(s_start * t10 / 2) - ar.erfcx(t10 * (s_start + w) / 2) * ar.exp(-w * (s_start + w / 2))
            return (ar.log(t10 * ar.sqrt(ar.pi) * t11 / 2),)

        return (ar.approximation((s_start, w), value2, bound1, exact2),)

    def case3(s_start: Number, tilt: Number, w: Number) -> Number:
        t12 = ar.sqrt(2)
        factor = t12 * ar.sqrt(ar.pi) / 2
        root = t12 / 2
        s = ar.maximum(s_start, -s_start - w)

        def value3(tilt: Number) -> Number:
            return (ar.exp(-ar.minimum(100, ar.abs(tilt))),)

        def bound2(tilt: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        decay = ar.approximation((tilt,), value3, bound2, lambda tilt: (ar.exp(-ar.abs(tilt)),))
        j = factor * (ar.erfcx(root * s) - decay * ar.erfcx(root * (s + w)))
        return (ar.maximum(0, -tilt) + ar.log(j),)

    (t13,) = ar.piecewise(
        (s_start, tilt, w),
        (test1, case1),
        (test2, case2),
        (None, case3),
    )
    return t13 - a * (z + a / 2)


log_mass = DerivedKernel(_log_mass, rtol=1e-13, domain=["z real", "a >= 0", "w >= 0"])


def _cell(ar: Arithmetic, z: Number, a: Number, w: Number) -> Number:
    """The log of the integral of exp(-z u - u^2/2) over a < u < a + w, and the mean of u."""
    s_start = z + a
    tilt = w * (s_start + w / 2)

    def test1(s_start: Number, tilt: Number, w: Number) -> Number:
        t1 = ar.less(ar.midpoint(2 * ar.midpoint(w) + ar.abs(ar.midpoint(tilt))), ar.ratio(1, 8))
        return t1

    def case1(s_start: Number, tilt: Number, w: Number) -> Number:

        def value1(tilt: Number, w: Number) -> Number:
            t2 = tilt**2
            t3 = w**2
            t4 = t2 * (t2 * (t2 + 168) + 13440) + t3 * (t2 * (45 * t3 - 15 * t2 - 1008) + t3 * (504 - 15 * t3) - 13440)
            return (t4 / 322560 + 1,)

        def exact1(tilt: Number, w: Number) -> Number:
            t5 = ar.sqrt(2)
            t6 = tilt / w
            t7 = ar.erfcx(t5 * (t6 - w / 2) / 2) - ar.erfcx(t5 * (w / 2 + t6) / 2) * ar.exp(-tilt)
            return (t5 * ar.sqrt(ar.pi) * t7 * ar.exp(w * (t6 - w / 4) / 2) / w / 2,)

        t8 = ar.approximation((tilt, w), value1, lambda tilt, w: (ar.ratio(11, 15585577323724800),), exact1)

        def exact2(s_start: Number, tilt: Number, w: Number) -> Number:
            t9 = -s_start

            def value2(tilt: Number) -> Number:
                return (ar.exp(-ar.minimum(100, ar.abs(tilt))),)

            def bound1(tilt: Number) -> Number:
                return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

            decay = ar.approximation((tilt,), value2, bound1, lambda tilt: (ar.exp(-ar.abs(tilt)),))
            t10 = ar.sqrt(2)
            factor = t10 * ar.sqrt(ar.pi) / 2
            root = t10 / 2
            s = ar.maximum(s_start, t9 - w)
            j = factor * (ar.erfcx(root * s) - decay * ar.erfcx(root * (s + w)))
            return (t9 + (decay + 1) * ar.tanh(tilt / 2) / j,)

        t11 = ar.approximation((s_start, tilt, w), lambda s_start, tilt, w: (w * (6 - tilt) / 12,), lambda s_start, tilt, w: (w / 1000,), exact2)
        return (w**2 / 8 + ar.log(w * t8) - tilt / 2, t11)

    def test2(s_start: Number, tilt: Number, w: Number) -> Number:
        t12 = ar.midpoint(s_start)
        return ar.less(ar.midpoint(ar.maximum(t12, -t12 - ar.midpoint(w))), -9)

    def case2(s_start: Number, tilt: Number, w: Number) -> Number:

        def value3(s_start: Number, w: Number) -> Number:
            return (s_start**2 / 2 + ar.log(2 * ar.pi) / 2,)

        def bound2(s_start: Number, w: Number) -> Number:
            return (ar.ratio(3, 10000000000000000000),)

        def exact3(s_start: Number, w: Number) -> Number:
            t13 = ar.sqrt(2)
            t14 = ar.erfcx(s_start * t13 / 2) - ar.erfcx(t13 * (s_start + w) / 2) * ar.exp(-w * (s_start + w / 2))
            return (ar.log(t13 * ar.sqrt(ar.pi) * t14 / 2),)

        def exact4(s_start: Number, tilt: Number, w: Number) -> Number:
            t15 = -s_start

            def value4(tilt: Number) -> Number:
                return (ar.exp(-ar.minimum(100, ar.abs(tilt))),)

            def bound3(tilt: Number) -> Number:
                return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

            decay = ar.approximation((tilt,), value4, bound3, lambda tilt: (ar.exp(-ar.abs(tilt)),))
            t16 = ar.sqrt(2)
            factor = t16 * ar.sqrt(ar.pi) / 2
            root = t16 / 2
            s = ar.maximum(s_start, t15 - w)
            j = factor * (ar.erfcx(root * s) - decay * ar.erfcx(root * (s + w)))
            return (t15 + (decay + 1) * ar.tanh(tilt / 2) / j,)

        t17 = ar.approximation((s_start, tilt, w), lambda s_start, tilt, w: (-s_start,), lambda s_start, tilt, w: (ar.ratio(1, 100000000000000000),), exact4)
        return (ar.approximation((s_start, w), value3, bound2, exact3), t17)

    def test3(s_start: Number, tilt: Number, w: Number) -> Number:
        t18 = ar.midpoint(s_start)
        return ar.less(2000, ar.midpoint(ar.maximum(t18, -t18 - ar.midpoint(w))))

    def case3(s_start: Number, tilt: Number, w: Number) -> Number:
        t19 = ar.sqrt(2)
        factor = t19 * ar.sqrt(ar.pi) / 2
        root = t19 / 2
        s = ar.maximum(s_start, -s_start - w)

        def value5(tilt: Number) -> Number:
            return (ar.exp(-ar.minimum(100, ar.abs(tilt))),)

        def bound4(tilt: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        decay = ar.approximation((tilt,), value5, bound4, lambda tilt: (ar.exp(-ar.abs(tilt)),))
        j = factor * (ar.erfcx(root * s) - decay * ar.erfcx(root * (s + w)))

        def value6(decay: Number, j: Number, s: Number, s_start: Number, tilt: Number, w: Number) -> Number:
            return (1 / s_start + w * (1 - 1 / ar.tanh(s_start * w / 2)) / 2,)

        def bound5(decay: Number, j: Number, s: Number, s_start: Number, tilt: Number, w: Number) -> Number:
            return ((4 / s_start + 2 * w * (1 - 1 / ar.tanh(s_start * w / 2))) / s**2,)

        def exact5(decay: Number, j: Number, s: Number, s_start: Number, tilt: Number, w: Number) -> Number:
            return ((decay + 1) * ar.tanh(tilt / 2) / j - s_start,)

        t20 = ar.approximation((decay, j, s, s_start, tilt, w), value6, bound5, exact5)
        return (ar.maximum(0, -tilt) + ar.log(j), t20)

    def case4(s_start: Number, tilt: Number, w: Number) -> Number:
        t21 = ar.sqrt(2)
        factor = t21 * ar.sqrt(ar.pi) / 2
        root = t21 / 2
        t22 = -s_start
        s = ar.maximum(s_start, t22 - w)

        def value7(tilt: Number) -> Number:
            return (ar.exp(-ar.minimum(100, ar.abs(tilt))),)

        def bound6(tilt: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        decay = ar.approximation((tilt,), value7, bound6, lambda tilt: (ar.exp(-ar.abs(tilt)),))
        j = factor * (ar.erfcx(root * s) - decay * ar.erfcx(root * (s + w)))
        return (ar.maximum(0, -tilt) + ar.log(j), t22 + (decay + 1) * ar.tanh(tilt / 2) / j)

    (t23, t24) = ar.piecewise(
        (s_start, tilt, w),
        (test1, case1),
        (test2, case2),
        (test3, case3),
        (None, case4),
    )
    return t23 - a * (z + a / 2), a + t24


cell = DerivedKernel(_cell, rtol=1e-13, domain=["z real", "a >= 0", "w >= 0"])


def _median(ar: Arithmetic, a: Number, b: Number, d: Number) -> Number:
    """The median's z between close rivals at -a and b = a - d, and a bound on its relative error."""
    t1 = a**2
    t2 = b**2
    t3 = t1 + t2
    rough = -2 * d / t3
    t4 = rough**2
    t5 = d * (t4 - 1) * (t1 + t2 + a * b) / 3 + rough * (t4 - 3) * (ar.power(a, 4) + ar.power(b, 4)) / 12
    e = (ar.abs(rough) + 2) * (a + b)
    return rough - t5 / t3, ar.power(e, 4)


median = DerivedKernel(_median, rtol=1e-13, domain=["a >= 0", "b >= 0", "d real"])
