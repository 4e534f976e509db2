"""The score of a normal mean after a threshold.

Emitted from derivations/truncated_score.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _mean_gap(ar: Arithmetic, t: Number, c: Number, d: Number) -> Number:
    """E(Y | |Y| >= c) - (c + d) for Y ~ N(t, 1), and its slope in t."""
    damping = ar.exp(-c * t)
    below = c - t

    def case1(below: Number) -> Number:
        t1 = ar.sqrt(2)
        t2 = ar.exp(-below**2 / 2)
        t3 = ar.sqrt(ar.pi)
        t4 = -below
        t5 = ar.ndtr(t4)
        t6 = t1 * t2 / t3 / t5 / 2
        t7 = t4 + t6
        return (t6, 1 - t1 * t7 * t2 / t3 / t5 / 2, t7)

    def case2(below: Number) -> Number:
        t8 = ar.sqrt(2)
        t9 = ar.sqrt(ar.pi)
        t10 = ar.erfcx(below * t8 / 2)
        t11 = t8 / t9 / t10
        t12 = t11 - below
        return (t11, 1 - t8 * t12 / t9 / t10, t12)

    def case3(below: Number) -> Number:

        def value1(below: Number) -> Number:
            t13 = below + 28 / (below + 29 / (below + 30 / (below + 31 / (below + 32 / below))))
            t14 = below + 23 / (below + 24 / (below + 25 / (below + 26 / (below + 27 / t13))))
            t15 = below + 18 / (below + 19 / (below + 20 / (below + 21 / (below + 22 / t14))))
            t16 = below + 13 / (below + 14 / (below + 15 / (below + 16 / (below + 17 / t15))))
            t17 = below + 8 / (below + 9 / (below + 10 / (below + 11 / (below + 12 / t16))))
            t18 = 2 / (below + 3 / (below + 4 / (below + 5 / (below + 6 / (below + 7 / t17)))))
            return (t18,)

        def exact1(below: Number) -> Number:
            t19 = -below
            t20 = ar.sqrt(2)
            return (1 / (t19 + t20 / ar.sqrt(ar.pi) / ar.erfcx(below * t20 / 2)) + t19,)

        t21 = ar.approximation((below,), value1, lambda below: (1 / below / 9007199254740992,), exact1)
        t22 = below + t21
        t23 = 1 / t22
        return (below + t23, (t21 - 1 / t22) / t22, t23)

    (h_near, v_near, r_near) = ar.piecewise(
        (below,),
        (lambda below: ar.less(ar.midpoint(below), 0), case1),
        (lambda below: ar.less(ar.midpoint(below), 5), case2),
        (None, case3),
    )
    inner = damping * h_near
    above = c + t

    def case4(above: Number) -> Number:
        t24 = -above
        t25 = ar.sqrt(2)
        t26 = ar.exp(-above**2 / 2)
        t27 = ar.sqrt(ar.pi)
        t28 = ar.ndtr(t24)
        t29 = t25 * t26 / t27 / t28 / 2
        t30 = t24 + t29
        return (t30, t29, 1 - t25 * t30 * t26 / t27 / t28 / 2)

    def case5(above: Number) -> Number:
        t31 = ar.sqrt(2)
        t32 = ar.sqrt(ar.pi)
        t33 = ar.erfcx(above * t31 / 2)
        t34 = t31 / t32 / t33
        t35 = t34 - above
        return (t35, t34, 1 - t31 * t35 / t32 / t33)

    def case6(above: Number) -> Number:

        def value2(above: Number) -> Number:
            t36 = above + 28 / (above + 29 / (above + 30 / (above + 31 / (above + 32 / above))))
            t37 = above + 23 / (above + 24 / (above + 25 / (above + 26 / (above + 27 / t36))))
            t38 = above + 18 / (above + 19 / (above + 20 / (above + 21 / (above + 22 / t37))))
            t39 = above + 13 / (above + 14 / (above + 15 / (above + 16 / (above + 17 / t38))))
            t40 = above + 8 / (above + 9 / (above + 10 / (above + 11 / (above + 12 / t39))))
            t41 = 2 / (above + 3 / (above + 4 / (above + 5 / (above + 6 / (above + 7 / t40)))))
            return (t41,)

        def exact2(above: Number) -> Number:
            t42 = -above
            t43 = ar.sqrt(2)
            return (1 / (t42 + t43 / ar.sqrt(ar.pi) / ar.erfcx(above * t43 / 2)) + t42,)

        t44 = ar.approximation((above,), value2, lambda above: (1 / above / 9007199254740992,), exact2)
        t45 = above + t44
        t46 = 1 / t45
        return (t46, above + t46, (t44 - 1 / t45) / t45)

    (r_far, h_far, v_far) = ar.piecewise(
        (above,),
        (lambda above: ar.less(ar.midpoint(above), 0), case4),
        (lambda above: ar.less(ar.midpoint(above), 5), case5),
        (None, case6),
    )
    far = r_far + 2 * c
    outer = damping * far / h_far
    crossing = inner * outer
    odds = crossing / far

    def case7(c: Number, crossing: Number, d: Number, h_near: Number, odds: Number, r_near: Number, t: Number) -> Number:
        return (t - c - d - h_near * ar.expm1(-2 * c * t) / (odds + 1),)

    def case8(c: Number, crossing: Number, d: Number, h_near: Number, odds: Number, r_near: Number, t: Number) -> Number:
        return ((r_near - crossing) / (odds + 1) - d,)

    (t47,) = ar.piecewise(
        (c, crossing, d, h_near, odds, r_near, t),
        (lambda c, crossing, d, h_near, odds, r_near, t: ar.less(ar.midpoint(c), 1), case7),
        (None, case8),
    )
    t48 = odds + 1
    apart = far + r_near
    stretch = apart / far
    return t47, (v_near + odds * v_far) / t48 + apart * crossing * stretch / t48**2


mean_gap = Kernel(_mean_gap, rtol=1e-06, atol=5e-324)
