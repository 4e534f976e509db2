"""The truncated normal distribution.

Written by derivations/truncated_normal.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _log_mass(ar: Arithmetic, z: Number, a: Number, w: Number) -> Number:
    """The log of the mass between the offsets a and a + w."""
    s_0 = z + a
    tau = w * (s_0 + w / 2)

    def test1(s_0: Number, tau: Number, w: Number) -> Number:
        t1 = ar.less(ar.midpoint(2 * ar.midpoint(w) + ar.abs(ar.midpoint(tau))), ar.ratio(1, 8))
        return t1

    def case1(s_0: Number, tau: Number, w: Number) -> Number:

        def value1(s_0: Number, tau: Number, w: Number) -> Number:
            t2 = tau**2
            t3 = w**2
            t4 = t2 * (t2 * (t2 + 168) + 13440) + t3 * (t2 * (45 * t3 - 15 * t2 - 1008) + t3 * (504 - 15 * t3) - 13440)
            return (t4 / 322560 + 1,)

        def exact1(s_0: Number, tau: Number, w: Number) -> Number:
            t5 = ar.sqrt(2)
            s = ar.maximum(s_0, -s_0 - w)
            t6 = ar.erfcx(s * t5 / 2) - ar.erfcx(t5 * (s + w) / 2) * ar.exp(-w * (s + w / 2))
            return (t5 * ar.sqrt(ar.pi) * t6 * ar.exp(w * (s + w / 4) / 2) / w / 2,)

        t7 = ar.approximation((s_0, tau, w), value1, lambda s_0, tau, w: (ar.ratio(11, 15585577323724800),), exact1)
        return (w**2 / 8 + ar.log(w * t7) - tau / 2,)

    def test2(s_0: Number, tau: Number, w: Number) -> Number:
        t8 = ar.midpoint(s_0)
        return ar.less(ar.midpoint(ar.maximum(t8, -t8 - ar.midpoint(w))), -9)

    def case2(s_0: Number, tau: Number, w: Number) -> Number:

        def value2(s_0: Number, w: Number) -> Number:
            return (s_0**2 / 2 + ar.log(2 * ar.pi) / 2,)

        def bound1(s_0: Number, w: Number) -> Number:
            return (ar.ratio(3, 10000000000000000000),)

        def exact2(s_0: Number, w: Number) -> Number:
            t9 = ar.sqrt(2)
            t10 = ar.erfcx(s_0 * t9 / 2) - ar.erfcx(t9 * (s_0 + w) / 2) * ar.exp(-w * (s_0 + w / 2))
            return (ar.log(t9 * ar.sqrt(ar.pi) * t10 / 2),)

        return (ar.approximation((s_0, w), value2, bound1, exact2),)

    def case3(s_0: Number, tau: Number, w: Number) -> Number:
        t11 = ar.sqrt(2)
        c = t11 * ar.sqrt(ar.pi) / 2
        r = t11 / 2
        s = ar.maximum(s_0, -s_0 - w)

        def value3(tau: Number) -> Number:
            return (ar.exp(-ar.minimum(100, ar.abs(tau))),)

        def bound2(tau: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        d = ar.approximation((tau,), value3, bound2, lambda tau: (ar.exp(-ar.abs(tau)),))
        j = c * (ar.erfcx(r * s) - d * ar.erfcx(r * (s + w)))
        return (ar.maximum(0, -tau) + ar.log(j),)

    (t12,) = ar.piecewise(
        (s_0, tau, w),
        (test1, case1),
        (test2, case2),
        (None, case3),
    )
    return t12 - a * (z + a / 2)


log_mass = DerivedKernel(_log_mass, rtol=1e-13, domain=["z real", "a >= 0", "w > 0"])


def _log_mass_and_mean(ar: Arithmetic, z: Number, a: Number, w: Number) -> Number:
    """The log of the mass between the offsets a and a + w, and the mean of u."""
    s_0 = z + a
    tau = w * (s_0 + w / 2)

    def test1(s_0: Number, tau: Number, w: Number) -> Number:
        t1 = ar.less(ar.midpoint(2 * ar.midpoint(w) + ar.abs(ar.midpoint(tau))), ar.ratio(1, 8))
        return t1

    def case1(s_0: Number, tau: Number, w: Number) -> Number:

        def value1(s_0: Number, tau: Number, w: Number) -> Number:
            t2 = tau**2
            t3 = w**2
            t4 = t2 * (t2 * (t2 + 168) + 13440) + t3 * (t2 * (45 * t3 - 15 * t2 - 1008) + t3 * (504 - 15 * t3) - 13440)
            return (t4 / 322560 + 1,)

        def exact1(s_0: Number, tau: Number, w: Number) -> Number:
            t5 = ar.sqrt(2)
            s = ar.maximum(s_0, -s_0 - w)
            t6 = ar.erfcx(s * t5 / 2) - ar.erfcx(t5 * (s + w) / 2) * ar.exp(-w * (s + w / 2))
            return (t5 * ar.sqrt(ar.pi) * t6 * ar.exp(w * (s + w / 4) / 2) / w / 2,)

        t7 = ar.approximation((s_0, tau, w), value1, lambda s_0, tau, w: (ar.ratio(11, 15585577323724800),), exact1)

        def exact2(s_0: Number, tau: Number, w: Number) -> Number:
            t8 = -s_0

            def value2(tau: Number) -> Number:
                return (ar.exp(-ar.minimum(100, ar.abs(tau))),)

            def bound1(tau: Number) -> Number:
                return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

            d = ar.approximation((tau,), value2, bound1, lambda tau: (ar.exp(-ar.abs(tau)),))
            t9 = ar.sqrt(2)
            c = t9 * ar.sqrt(ar.pi) / 2
            r = t9 / 2
            s = ar.maximum(s_0, t8 - w)
            j = c * (ar.erfcx(r * s) - d * ar.erfcx(r * (s + w)))
            return (t8 + (d + 1) * ar.tanh(tau / 2) / j,)

        t10 = ar.approximation((s_0, tau, w), lambda s_0, tau, w: (w * (6 - tau) / 12,), lambda s_0, tau, w: (w / 1000,), exact2)
        return (w**2 / 8 + ar.log(w * t7) - tau / 2, t10)

    def test2(s_0: Number, tau: Number, w: Number) -> Number:
        t11 = ar.midpoint(s_0)
        return ar.less(ar.midpoint(ar.maximum(t11, -t11 - ar.midpoint(w))), -9)

    def case2(s_0: Number, tau: Number, w: Number) -> Number:

        def value3(s_0: Number, w: Number) -> Number:
            return (s_0**2 / 2 + ar.log(2 * ar.pi) / 2,)

        def bound2(s_0: Number, w: Number) -> Number:
            return (ar.ratio(3, 10000000000000000000),)

        def exact3(s_0: Number, w: Number) -> Number:
            t12 = ar.sqrt(2)
            t13 = ar.erfcx(s_0 * t12 / 2) - ar.erfcx(t12 * (s_0 + w) / 2) * ar.exp(-w * (s_0 + w / 2))
            return (ar.log(t12 * ar.sqrt(ar.pi) * t13 / 2),)

        def exact4(s_0: Number, tau: Number, w: Number) -> Number:
            t14 = -s_0

            def value4(tau: Number) -> Number:
                return (ar.exp(-ar.minimum(100, ar.abs(tau))),)

            def bound3(tau: Number) -> Number:
                return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

            d = ar.approximation((tau,), value4, bound3, lambda tau: (ar.exp(-ar.abs(tau)),))
            t15 = ar.sqrt(2)
            c = t15 * ar.sqrt(ar.pi) / 2
            r = t15 / 2
            s = ar.maximum(s_0, t14 - w)
            j = c * (ar.erfcx(r * s) - d * ar.erfcx(r * (s + w)))
            return (t14 + (d + 1) * ar.tanh(tau / 2) / j,)

        t16 = ar.approximation((s_0, tau, w), lambda s_0, tau, w: (-s_0,), lambda s_0, tau, w: (ar.ratio(1, 100000000000000000),), exact4)
        return (ar.approximation((s_0, w), value3, bound2, exact3), t16)

    def test3(s_0: Number, tau: Number, w: Number) -> Number:
        t17 = ar.midpoint(s_0)
        return ar.less(2000, ar.midpoint(ar.maximum(t17, -t17 - ar.midpoint(w))))

    def case3(s_0: Number, tau: Number, w: Number) -> Number:
        t18 = ar.sqrt(2)
        c = t18 * ar.sqrt(ar.pi) / 2
        r = t18 / 2
        s = ar.maximum(s_0, -s_0 - w)

        def value5(tau: Number) -> Number:
            return (ar.exp(-ar.minimum(100, ar.abs(tau))),)

        def bound4(tau: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        d = ar.approximation((tau,), value5, bound4, lambda tau: (ar.exp(-ar.abs(tau)),))
        j = c * (ar.erfcx(r * s) - d * ar.erfcx(r * (s + w)))

        def value6(d: Number, j: Number, s: Number, s_0: Number, tau: Number, w: Number) -> Number:
            return (1 / s_0 + w * (1 - 1 / ar.tanh(s_0 * w / 2)) / 2,)

        def bound5(d: Number, j: Number, s: Number, s_0: Number, tau: Number, w: Number) -> Number:
            return ((4 / s_0 + 2 * w * (1 - 1 / ar.tanh(s_0 * w / 2))) / s**2,)

        def exact5(d: Number, j: Number, s: Number, s_0: Number, tau: Number, w: Number) -> Number:
            return ((d + 1) * ar.tanh(tau / 2) / j - s_0,)

        return (ar.maximum(0, -tau) + ar.log(j), ar.approximation((d, j, s, s_0, tau, w), value6, bound5, exact5))

    def case4(s_0: Number, tau: Number, w: Number) -> Number:
        t19 = ar.sqrt(2)
        c = t19 * ar.sqrt(ar.pi) / 2
        r = t19 / 2
        t20 = -s_0
        s = ar.maximum(s_0, t20 - w)

        def value7(tau: Number) -> Number:
            return (ar.exp(-ar.minimum(100, ar.abs(tau))),)

        def bound6(tau: Number) -> Number:
            return (ar.ratio(1, 10000000000000000000000000000000000000000000),)

        d = ar.approximation((tau,), value7, bound6, lambda tau: (ar.exp(-ar.abs(tau)),))
        j = c * (ar.erfcx(r * s) - d * ar.erfcx(r * (s + w)))
        return (ar.maximum(0, -tau) + ar.log(j), t20 + (d + 1) * ar.tanh(tau / 2) / j)

    (t21, t22) = ar.piecewise(
        (s_0, tau, w),
        (test1, case1),
        (test2, case2),
        (test3, case3),
        (None, case4),
    )
    return t21 - a * (z + a / 2), a + t22


log_mass_and_mean = DerivedKernel(_log_mass_and_mean, rtol=1e-13, domain=["z real", "a >= 0", "w > 0"])


def _median(ar: Arithmetic, a: Number, b: Number, d: Number) -> Number:
    """The median's z between close rivals at -a and b = a - d, and a bound on its relative error."""
    t1 = a**2
    t2 = b**2
    t3 = t1 + t2
    z_0 = -2 * d / t3
    t4 = z_0**2
    t5 = d * (t4 - 1) * (t1 + t2 + a * b) / 3 + z_0 * (t4 - 3) * (ar.power(a, 4) + ar.power(b, 4)) / 12
    epsilon = (ar.abs(z_0) + 2) * (a + b)
    return z_0 - t5 / t3, ar.power(epsilon, 4)


median = DerivedKernel(_median, rtol=1e-13, domain=["a > 0", "b > 0", "d real"])
