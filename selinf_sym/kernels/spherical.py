"""Spherical priors.

Written by derivations/spherical.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _volume(ar: Arithmetic, p: Number, r: Number, ell: Number) -> Number:
    """The log of its first two factors."""
    return ell + p * ar.log(r)


volume = DerivedKernel(_volume, rtol=1e-13, domain=["p > 0", "r > 0", "ell real"])


def _gaussian(ar: Arithmetic, r: Number, m: Number, x: Number) -> Number:
    """The log of the normal factor, less its value at r = m."""
    t1 = -m
    d = r + t1
    g = x + t1
    return d * (g - d / 2)


gaussian = DerivedKernel(_gaussian, rtol=1e-13, domain=["r > 0", "m real", "x > 0"])


def _bessel(ar: Arithmetic, nu: Number, y: Number) -> Number:
    """The log of E, and the ratio."""
    R = ar.sqrt(nu**2 + y**2)

    def case1(R: Number, nu: Number, y: Number) -> Number:

        def value1(R: Number, nu: Number, y: Number) -> Number:
            t1 = nu**2
            s = 1 / R
            w = t1 * s**2
            t2 = w * (5849680962125 * w / 27518828544 - ar.ratio(1169936192425, 1528823808))
            t3 = w * (t2 + ar.ratio(4445922195, 4194304)) - ar.ratio(33010308331, 47185920)
            t4 = w * (w * t3 + ar.ratio(1441372804469, 6606028800)) - ar.ratio(388895895, 14680064)
            t5 = w * (ar.ratio(5391411025, 63700992) - 5391411025 * w / 191102976) - ar.ratio(108313205, 1179648)
            t6 = w * (w * t5 + ar.ratio(250881631, 5898240)) - ar.ratio(67608983, 9175040)
            t7 = s * (w * t4 + ar.ratio(2401245, 4194304)) + w * t6 + ar.ratio(59535, 262144)
            t8 = w * (37182145 * w / 7962624 - ar.ratio(7436429, 663552)) + ar.ratio(144001, 16384)
            t9 = s * (s * t7 + w * (w * t8 - ar.ratio(96833, 40960)) + ar.ratio(3675, 32768))
            t10 = w * (w * (ar.ratio(17017, 9216) - 85085 * w / 82944) - ar.ratio(4563, 5120))
            t11 = s * (t9 + t10 + ar.ratio(75, 1024)) + w * (385 * w / 1152 - ar.ratio(77, 192))
            U = s * (s * (t11 + ar.ratio(9, 128)) + ar.ratio(1, 8) - 5 * w / 24) + 1
            t12 = t1 / (R + y) + ar.log(U) - ar.log(2 * ar.pi * R) / 2 - nu * ar.log(nu + R)
            return (t12,)

        def bound1(R: Number, nu: Number, y: Number) -> Number:
            s = 1 / R
            return (39 * ar.power(s, 7) / 7,)

        def exact1(R: Number, nu: Number, y: Number) -> Number:
            t13 = nu + 1
            t14 = ar.log(ar.hyper((), (t13,), y**2 / 4)) - y - ar.loggamma(t13) - nu * ar.log(2)
            return (t14,)

        def value2(R: Number, nu: Number, y: Number) -> Number:
            s = 1 / R
            t15 = s**2
            w = nu**2 * t15
            t16 = w * (ar.ratio(1169936192425, 95551488) - 5849680962125 * w / 1528823808) - ar.ratio(31121455365, 2097152)
            t17 = w * (w * t16 + ar.ratio(33010308331, 3932160)) - ar.ratio(1441372804469, 660602880)
            t18 = w * (w * t17 + ar.ratio(388895895, 1835008)) - ar.ratio(7203735, 2097152)
            t19 = w * (26957055125 * w / 63700992 - ar.ratio(70088343325, 63700992)) + ar.ratio(1191445255, 1179648)
            t20 = w * (w * t19 - ar.ratio(250881631, 655360)) + ar.ratio(67608983, 1310720)
            t21 = w * (ar.ratio(37182145, 331776) - 37182145 * w / 663552) - ar.ratio(144001, 2048)
            t22 = s * (s * t18 + w * t20 - ar.ratio(297675, 262144)) + w * (w * t21 + ar.ratio(290499, 20480))
            t23 = w * (w * (85085 * w / 9216 - ar.ratio(119119, 9216)) + ar.ratio(4563, 1024))
            t24 = s * (s * (t22 - ar.ratio(3675, 8192)) + t23 - ar.ratio(225, 1024)) + w * (ar.ratio(77, 48) - 385 * w / 192)
            V = s * (5 * w / 8 + s * (t24 - ar.ratio(9, 64)) - ar.ratio(1, 8))
            t25 = w * (5849680962125 * w / 27518828544 - ar.ratio(1169936192425, 1528823808))
            t26 = w * (t25 + ar.ratio(4445922195, 4194304)) - ar.ratio(33010308331, 47185920)
            t27 = w * (w * t26 + ar.ratio(1441372804469, 6606028800)) - ar.ratio(388895895, 14680064)
            t28 = w * (ar.ratio(5391411025, 63700992) - 5391411025 * w / 191102976) - ar.ratio(108313205, 1179648)
            t29 = w * (w * t28 + ar.ratio(250881631, 5898240)) - ar.ratio(67608983, 9175040)
            t30 = s * (w * t27 + ar.ratio(2401245, 4194304)) + w * t29 + ar.ratio(59535, 262144)
            t31 = w * (37182145 * w / 7962624 - ar.ratio(7436429, 663552)) + ar.ratio(144001, 16384)
            t32 = s * (s * t30 + w * (w * t31 - ar.ratio(96833, 40960)) + ar.ratio(3675, 32768))
            t33 = w * (w * (ar.ratio(17017, 9216) - 85085 * w / 82944) - ar.ratio(4563, 5120))
            t34 = s * (t32 + t33 + ar.ratio(75, 1024)) + w * (385 * w / 1152 - ar.ratio(77, 192))
            U = s * (s * (t34 + ar.ratio(9, 128)) + ar.ratio(1, 8) - 5 * w / 24) + 1
            return (1 / (nu + R) + V * t15 / U - t15 / 2,)

        def bound2(R: Number, nu: Number, y: Number) -> Number:
            s = 1 / R
            return (39 * ar.power(s, 9),)

        def exact2(R: Number, nu: Number, y: Number) -> Number:
            t35 = y**2 / 4
            t36 = ar.hyper((), (nu + 2,), t35) / (2 * nu + 2) / ar.hyper((), (nu + 1,), t35)
            return (t36,)

        return (ar.approximation((R, nu, y), value1, bound1, exact1), ar.approximation((R, nu, y), value2, bound2, exact2))

    def case2(R: Number, nu: Number, y: Number) -> Number:
        t37 = nu + 1
        t38 = y**2 / 4
        t39 = ar.hyper((), (t37,), t38)
        return (ar.log(t39) - y - ar.loggamma(t37) - nu * ar.log(2), ar.hyper((), (nu + 2,), t38) / (2 * nu + 2) / t39)

    def case3(R: Number, nu: Number, y: Number) -> Number:
        t40 = ar.ive(nu, y)
        return (ar.log(t40) - nu * ar.log(y), ar.ive(nu + 1, y) / y / t40)

    (t41, t42) = ar.piecewise(
        (R, nu, y),
        (lambda R, nu, y: ~ar.less(ar.midpoint(R), 200), case1),
        (lambda R, nu, y: ar.less(ar.midpoint(y), 8), case2),
        (None, case3),
    )
    return t41, t42


bessel = DerivedKernel(_bessel, rtol=1e-13, domain=["nu > -1", "y > 0"])
