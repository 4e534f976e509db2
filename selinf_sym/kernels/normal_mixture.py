"""A mixture of normal posteriors.

Written by derivations/normal_mixture.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _given_tau(ar: Arithmetic, sigma: Number, tau: Number) -> Number:
    """The shares w and b of the observation and of the prior mean, and the sd if that mean is known."""
    a = ar.maximum(sigma, tau)
    eta = sigma / a
    t1 = eta**2
    rho = tau / a
    t2 = rho**2
    g = 1 / (t1 + t2)
    return g * t2, g * t1, ar.sqrt(g) * ar.minimum(sigma, tau)


given_tau = DerivedKernel(_given_tau, rtol=1e-13, domain=["sigma > 0", "tau > 0"])


def _with_uncertain_mean(ar: Arithmetic, s: Number, b: Number, v: Number) -> Number:
    """The posterior sd when the prior mean has the sd v > 0."""
    d = b * v
    a = d + s
    eta = d / a
    rho = s / a
    return a * ar.sqrt(eta**2 + rho**2)


with_uncertain_mean = DerivedKernel(_with_uncertain_mean, rtol=1e-13, domain=["s > 0", "b > 0", "v > 0"])


def _component(ar: Arithmetic, x: Number, m: Number, w: Number, b: Number, s: Number, c: Number, u: Number) -> Number:
    """The mean and sd of one posterior, measured from c in the unit u."""
    t1 = -c
    n = m + t1
    y = x + t1
    return (n * b + y * w) / u, s / u


component = DerivedKernel(_component, rtol=1e-13, domain=["x real", "m real", "w > 0", "b > 0", "s > 0", "c real", "u > 0"])


def _pull(ar: Arithmetic, b: Number, m: Number, c: Number) -> Number:
    """How far one posterior moves an observation at c."""
    n = m - c
    return n * b


pull = DerivedKernel(_pull, rtol=1e-13, domain=["b > 0", "m real", "c real"])


def _second_moment(ar: Arithmetic, b: Number, p: Number, s: Number, beta: Number, delta: Number, u: Number) -> Number:
    """The coefficients of 1, lambda and lambda^2 in V, where p is the pull."""
    P = (p - delta) / u
    r = s / u
    Q = beta - b
    return P**2 + r**2, 2 * P * Q, Q**2


second_moment = DerivedKernel(_second_moment, rtol=1e-13, domain=["b > 0", "p real", "s > 0", "beta > 0", "delta real", "u > 0"])


def _moments(ar: Arithmetic, x: Number, c: Number, omega: Number, beta: Number, delta: Number, u: Number, V_0: Number, V_1: Number, V_2: Number) -> Number:
    """The mean and sd of the mixture, from the averages of w, b, the pull and the coefficients of V."""
    y = x - c

    def test1(beta: Number, c: Number, omega: Number, x: Number, y: Number) -> Number:
        return ar.less(ar.midpoint(beta), ar.ratio(1, 2))

    (t1,) = ar.piecewise(
        (beta, c, omega, x, y),
        (test1, lambda beta, c, omega, x, y: (x - y * beta,)),
        (None, lambda beta, c, omega, x, y: (c + y * omega,)),
    )
    lambda_1 = y / u
    return delta + t1, u * ar.sqrt(V_0 + lambda_1 * (V_1 + lambda_1 * V_2))


moments = DerivedKernel(_moments, rtol=1e-13, domain=["x real", "c real", "omega > 0", "beta > 0", "delta real", "u > 0", "V_0 > 0", "V_1 real", "V_2 > 0"])
