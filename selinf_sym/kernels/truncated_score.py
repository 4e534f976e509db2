"""The score of a normal mean after a threshold.

Written by derivations/truncated_score.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _mean_gap(ar: Arithmetic, t: Number, c: Number, d: Number) -> Number:
    """The mean of Y beyond the threshold less the observation c + d, and its slope in t."""
    u_1 = c - t

    def case1(u_1: Number) -> Number:
        t1 = ar.sqrt(2)
        t2 = ar.exp(-u_1**2 / 2)
        t3 = ar.sqrt(ar.pi)
        t4 = -u_1
        t5 = ar.ndtr(t4)
        t6 = t1 * t2 / t3 / t5 / 2
        t7 = t4 + t6
        return (t6, 1 - t1 * t7 * t2 / t3 / t5 / 2, t7)

    def case2(u_1: Number) -> Number:
        t8 = ar.sqrt(2)
        t9 = ar.sqrt(ar.pi)
        t10 = ar.erfcx(u_1 * t8 / 2)
        t11 = t8 / t9 / t10
        t12 = t11 - u_1
        return (t11, 1 - t8 * t12 / t9 / t10, t12)

    def case3(u_1: Number) -> Number:

        def value1(u_1: Number) -> Number:
            t13 = 27 / (u_1 + 28 / (u_1 + 29 / (u_1 + 30 / (u_1 + 31 / (u_1 + 32 / u_1)))))
            t14 = u_1 + 22 / (u_1 + 23 / (u_1 + 24 / (u_1 + 25 / (u_1 + 26 / (u_1 + t13)))))
            t15 = 16 / (u_1 + 17 / (u_1 + 18 / (u_1 + 19 / (u_1 + 20 / (u_1 + 21 / t14)))))
            t16 = u_1 + 11 / (u_1 + 12 / (u_1 + 13 / (u_1 + 14 / (u_1 + 15 / (u_1 + t15)))))
            t17 = u_1 + 5 / (u_1 + 6 / (u_1 + 7 / (u_1 + 8 / (u_1 + 9 / (u_1 + 10 / t16)))))
            return (2 / (u_1 + 3 / (u_1 + 4 / t17)),)

        def exact1(u_1: Number) -> Number:
            t18 = -u_1
            t19 = ar.sqrt(2)
            return (1 / (t18 + t19 / ar.sqrt(ar.pi) / ar.erfcx(u_1 * t19 / 2)) + t18,)

        t20 = ar.approximation((u_1,), value1, lambda u_1: (1 / u_1 / 9007199254740992,), exact1)
        t21 = u_1 + t20
        t22 = 1 / t21
        return (u_1 + t22, (t20 - 1 / t21) / t21, t22)

    (h_1, v_1, r_1) = ar.piecewise(
        (u_1,),
        (lambda u_1: ar.less(ar.midpoint(u_1), 0), case1),
        (lambda u_1: ar.less(ar.midpoint(u_1), 5), case2),
        (None, case3),
    )
    q = ar.exp(-t * c)
    a = q * h_1
    u_2 = t + c

    def case4(u_2: Number) -> Number:
        t23 = -u_2
        t24 = ar.sqrt(2)
        t25 = ar.exp(-u_2**2 / 2)
        t26 = ar.sqrt(ar.pi)
        t27 = ar.ndtr(t23)
        t28 = t24 * t25 / t26 / t27 / 2
        t29 = t23 + t28
        return (t29, t28, 1 - t24 * t29 * t25 / t26 / t27 / 2)

    def case5(u_2: Number) -> Number:
        t30 = ar.sqrt(2)
        t31 = ar.sqrt(ar.pi)
        t32 = ar.erfcx(u_2 * t30 / 2)
        t33 = t30 / t31 / t32
        t34 = t33 - u_2
        return (t34, t33, 1 - t30 * t34 / t31 / t32)

    def case6(u_2: Number) -> Number:

        def value2(u_2: Number) -> Number:
            t35 = 27 / (u_2 + 28 / (u_2 + 29 / (u_2 + 30 / (u_2 + 31 / (u_2 + 32 / u_2)))))
            t36 = u_2 + 22 / (u_2 + 23 / (u_2 + 24 / (u_2 + 25 / (u_2 + 26 / (u_2 + t35)))))
            t37 = 16 / (u_2 + 17 / (u_2 + 18 / (u_2 + 19 / (u_2 + 20 / (u_2 + 21 / t36)))))
            t38 = u_2 + 11 / (u_2 + 12 / (u_2 + 13 / (u_2 + 14 / (u_2 + 15 / (u_2 + t37)))))
            t39 = u_2 + 5 / (u_2 + 6 / (u_2 + 7 / (u_2 + 8 / (u_2 + 9 / (u_2 + 10 / t38)))))
            return (2 / (u_2 + 3 / (u_2 + 4 / t39)),)

        def exact2(u_2: Number) -> Number:
            t40 = -u_2
            t41 = ar.sqrt(2)
            return (1 / (t40 + t41 / ar.sqrt(ar.pi) / ar.erfcx(u_2 * t41 / 2)) + t40,)

        t42 = ar.approximation((u_2,), value2, lambda u_2: (1 / u_2 / 9007199254740992,), exact2)
        t43 = u_2 + t42
        t44 = 1 / t43
        return (t44, u_2 + t44, (t42 - 1 / t43) / t43)

    (r_2, h_2, v_2) = ar.piecewise(
        (u_2,),
        (lambda u_2: ar.less(ar.midpoint(u_2), 0), case4),
        (lambda u_2: ar.less(ar.midpoint(u_2), 5), case5),
        (None, case6),
    )
    f = r_2 + 2 * c
    b = f * q / h_2
    kappa = a * b
    omega = kappa / f

    def case7(c: Number, d: Number, h_1: Number, kappa: Number, omega: Number, r_1: Number, t: Number) -> Number:
        return (t - d - c - h_1 * ar.expm1(-2 * t * c) / (omega + 1),)

    (t45,) = ar.piecewise(
        (c, d, h_1, kappa, omega, r_1, t),
        (lambda c, d, h_1, kappa, omega, r_1, t: ar.less(ar.midpoint(c), 1), case7),
        (None, lambda c, d, h_1, kappa, omega, r_1, t: ((r_1 - kappa) / (omega + 1) - d,)),
    )
    t46 = omega + 1
    g = f + r_1
    s = g / f
    return t45, (v_1 + omega * v_2) / t46 + g * kappa * s / t46**2


mean_gap = DerivedKernel(_mean_gap, rtol=1e-06, atol=5e-324, domain=["t >= 0", "c > 0", "d >= 0"])
