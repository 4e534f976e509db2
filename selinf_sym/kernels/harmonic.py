"""The harmonic prior.

Written by derivations/harmonic.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _even_marginal(ar: Arithmetic, p: Number, r: Number) -> Number:
    """The denominator (2.32) for even p at norm r > 0. It cancels when r is small."""

    def term1(j: Number, r: Number) -> Number:
        return (ar.power(2, -j) * ar.power(r, 2 * j) / ar.gamma(j + 1),)

    t1 = ar.power(r, 2 - p) * (1 - ar.sum((r,), 0, p / 2 - 2, term1) * ar.exp(-r**2 / 2))
    return t1


even_marginal = DerivedKernel(_even_marginal, rtol=1e-13, domain=["p >= 4", "p even", "r > 0"])


def _odd_marginal(ar: Arithmetic, p: Number, r: Number) -> Number:
    """The denominator (2.33) for odd p at norm r > 0. It cancels when r is small."""

    def term1(j: Number, r: Number) -> Number:
        t1 = ar.power(2, -j - ar.ratio(1, 2)) * ar.power(r, 2 * j + 1) / ar.gamma(j + ar.ratio(3, 2))
        return (t1,)

    t2 = ar.erf(r * ar.sqrt(2) / 2) - ar.sum((r,), 0, p / 2 - ar.ratio(5, 2), term1) * ar.exp(-r**2 / 2)
    return ar.power(r, 2 - p) * t2


odd_marginal = DerivedKernel(_odd_marginal, rtol=1e-13, domain=["p >= 3", "p odd", "r > 0"])


def _factor(ar: Arithmetic, p: Number, r: Number) -> Number:
    """The shrinkage factor at norm r."""
    a = p / 2 - 1
    s = r**2 / 2

    def test1(a: Number, s: Number) -> Number:
        return ~ar.less(ar.midpoint(a + 2 - ar.sqrt(a)), ar.midpoint(s))

    def case1(a: Number, s: Number) -> Number:
        t1 = a + 1
        t2 = ar.hyper((ar.ratio(2, 1),), (a + 2,), s) / t1 / ar.hyper((ar.ratio(1, 1),), (t1,), s)
        return (t2,)

    def case5(a: Number, s: Number) -> Number:
        g = s - a

        def case2(a: Number, g: Number, s: Number) -> Number:
            return (a * ar.log(s) - s - ar.loggamma(a + 1),)

        def case4(a: Number, g: Number, s: Number) -> Number:
            u = g / a

            def test2(u: Number) -> Number:
                return ar.less(ar.midpoint(ar.abs(u)), ar.ratio(1, 16))

            def case3(u: Number) -> Number:
                t3 = -u**2 * ar.hyper((ar.ratio(1, 1), ar.ratio(2, 1)), (ar.ratio(3, 1),), -u)
                return (t3 / 2,)

            (epsilon,) = ar.piecewise(
                (u,),
                (test2, case3),
                (None, lambda u: (ar.log1p(u) - u,)),
            )

            def value1(a: Number) -> Number:
                t4 = 1 / a / 12 + 1 / ar.power(a, 9) / 1188 + 1 / ar.power(a, 5) / 1260 - 691 / ar.power(a, 11) / 360360
                return (t4 - 1 / ar.power(a, 3) / 360 - 1 / ar.power(a, 7) / 1680,)

            def exact1(a: Number) -> Number:
                t5 = a + ar.loggamma(a + 1) - ar.log(2 * ar.pi) / 2 - (a + ar.ratio(1, 2)) * ar.log(a)
                return (t5,)

            rho = ar.approximation((a,), value1, lambda a: (1 / ar.power(a, 13) / 156,), exact1)
            return (epsilon * a - rho - ar.log(2 * ar.pi * a) / 2,)

        (ell,) = ar.piecewise(
            (a, g, s),
            (lambda a, g, s: ar.less(ar.midpoint(a), 15), case2),
            (None, case4),
        )
        d = ar.exp(ell)
        return ((g + d * a / ar.gamma_p(a, s)) / s,)

    (t6,) = ar.piecewise(
        (a, s),
        (test1, case1),
        (None, case5),
    )
    return t6


factor = DerivedKernel(_factor, rtol=1e-12, domain=["p > 2", "p > 0", "r >= 0"])


def _factor_from_square(ar: Arithmetic, p: Number, S: Number) -> Number:
    """The shrinkage factor from the squared norm S."""
    a = p / 2 - 1
    s = S / 2

    def test1(a: Number, s: Number) -> Number:
        return ~ar.less(ar.midpoint(a + 2 - ar.sqrt(a)), ar.midpoint(s))

    def case1(a: Number, s: Number) -> Number:
        t1 = a + 1
        t2 = ar.hyper((ar.ratio(2, 1),), (a + 2,), s) / t1 / ar.hyper((ar.ratio(1, 1),), (t1,), s)
        return (t2,)

    def case5(a: Number, s: Number) -> Number:
        g = s - a

        def case2(a: Number, g: Number, s: Number) -> Number:
            return (a * ar.log(s) - s - ar.loggamma(a + 1),)

        def case4(a: Number, g: Number, s: Number) -> Number:
            u = g / a

            def test2(u: Number) -> Number:
                return ar.less(ar.midpoint(ar.abs(u)), ar.ratio(1, 16))

            def case3(u: Number) -> Number:
                t3 = -u**2 * ar.hyper((ar.ratio(1, 1), ar.ratio(2, 1)), (ar.ratio(3, 1),), -u)
                return (t3 / 2,)

            (epsilon,) = ar.piecewise(
                (u,),
                (test2, case3),
                (None, lambda u: (ar.log1p(u) - u,)),
            )

            def value1(a: Number) -> Number:
                t4 = 1 / a / 12 + 1 / ar.power(a, 9) / 1188 + 1 / ar.power(a, 5) / 1260 - 691 / ar.power(a, 11) / 360360
                return (t4 - 1 / ar.power(a, 3) / 360 - 1 / ar.power(a, 7) / 1680,)

            def exact1(a: Number) -> Number:
                t5 = a + ar.loggamma(a + 1) - ar.log(2 * ar.pi) / 2 - (a + ar.ratio(1, 2)) * ar.log(a)
                return (t5,)

            rho = ar.approximation((a,), value1, lambda a: (1 / ar.power(a, 13) / 156,), exact1)
            return (epsilon * a - rho - ar.log(2 * ar.pi * a) / 2,)

        (ell,) = ar.piecewise(
            (a, g, s),
            (lambda a, g, s: ar.less(ar.midpoint(a), 15), case2),
            (None, case4),
        )
        d = ar.exp(ell)
        return ((g + d * a / ar.gamma_p(a, s)) / s,)

    (t6,) = ar.piecewise(
        (a, s),
        (test1, case1),
        (None, case5),
    )
    return t6


factor_from_square = DerivedKernel(_factor_from_square, rtol=8e-13, domain=["p > 2", "p > 0", "S >= 0"])


def _log_marginal(ar: Arithmetic, p: Number, r: Number) -> Number:
    """The logarithm of the denominator at norm r."""
    a = p / 2 - 1
    s = r**2 / 2

    def test1(a: Number, s: Number) -> Number:
        return ~ar.less(ar.midpoint(a + 2 - ar.sqrt(a)), ar.midpoint(s))

    def case1(a: Number, s: Number) -> Number:
        t1 = a + 1
        t2 = ar.log(ar.hyper((ar.ratio(1, 1),), (t1,), s)) - s - ar.loggamma(t1) - a * ar.log(2)
        return (t2,)

    def case2(a: Number, s: Number) -> Number:
        return (ar.log(ar.gamma_p(a, s)) - a * ar.log(2 * s),)

    (t3,) = ar.piecewise(
        (a, s),
        (test1, case1),
        (None, case2),
    )
    return t3


log_marginal = DerivedKernel(_log_marginal, rtol=1e-12, domain=["p > 2", "p > 0", "r >= 0"])
