"""The fitted prior.

Written by derivations/smooth_prior.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _likelihood(ar: Arithmetic, d: Number, V: Number) -> Number:
    """The density of the value, scaled to 1 at d = 0 and V = 1."""
    return ar.exp(-d**2 / V / 2) / ar.sqrt(V)


likelihood = DerivedKernel(_likelihood, rtol=1e-13, domain=["d real", "V > 0"])


def _update(ar: Arithmetic, d: Number, S: Number, H: Number, D: Number) -> Number:
    """The posterior mean less the value, and the posterior variance."""
    f = S / (H + S)
    return -d * f, f * (H + D * f)


update = DerivedKernel(_update, rtol=1e-13, domain=["d real", "S > 0", "H > 0", "D > 0"])


def _deviation(ar: Arithmetic, t: Number, R: Number, H: Number, D: Number) -> Number:
    """The posterior mean and variance of t less the level's error."""
    f = 1 - D / H
    return t * f, f * (D + R * f)


def __deviation(ar: Arithmetic, t: Number, R: Number, H: Number, D: Number) -> Number:
    """1 where the proof holds."""
    (t1,) = ar.piecewise(
        (D, H),
        (lambda D, H: ar.less(D, H), lambda D, H: (1,)),
        (None, lambda D, H: (0,)),
    )
    return t1


deviation = DerivedKernel(_deviation, rtol=1e-13, domain=["t real", "R > 0", "H > 0", "D > 0"], assume=('H > D', __deviation))


def _above(ar: Arithmetic, ell: Number, s: Number) -> Number:
    """The probability that a centred normal variable exceeds a level."""
    return ar.ndtr(-ell / s)


above = DerivedKernel(_above, rtol=1e-13, domain=["ell real", "s > 0"])


def _log_sequence(ar: Arithmetic, k: Number, l_1: Number, a: Number, b: Number) -> Number:
    """The logarithm of the chance of one sequence of outcomes."""
    t1 = ar.loggamma(k + a) + ar.loggamma(l_1 + b) + ar.loggamma(a + b) - ar.loggamma(a)
    return t1 - ar.loggamma(b) - ar.loggamma(k + l_1 + a + b)


log_sequence = DerivedKernel(_log_sequence, rtol=1e-13, domain=["k >= 0", "l_1 >= 0", "a > 0", "b > 0"])


def _rate(ar: Arithmetic, theta: Number) -> Number:
    """The rate at an angle, and its slope."""
    return ar.sin(theta)**2, ar.sin(2 * theta)


rate = DerivedKernel(_rate, rtol=1e-13, domain=["theta > 0"])


def _beta_moments(ar: Arithmetic, a: Number, b: Number) -> Number:
    """The mean of a beta law, and its variance over the squared slope of the rate there."""
    return a / (a + b), 1 / (4 * a + 4 * b + 4)


beta_moments = DerivedKernel(_beta_moments, rtol=1e-13, domain=["a > 0", "b > 0"])


def _logarithm(ar: Arithmetic, q: Number, v: Number) -> Number:
    """The mean and variance of the logarithm of a lognormal rate with the mean q and the variance v."""
    V = ar.log(v / q**2 + 1)
    return ar.log(q) - V / 2, V


logarithm = DerivedKernel(_logarithm, rtol=1e-13, domain=["q > 0", "v > 0"])
