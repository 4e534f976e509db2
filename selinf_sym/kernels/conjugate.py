"""The conjugate normal posterior.

Written by derivations/conjugate.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _shares(ar: Arithmetic, sigma: Number, tau: Number) -> Number:
    """The shares of the observation and of the prior mean in the posterior mean."""
    ratio = sigma / tau
    inverse = tau / sigma
    return 1 / (ratio**2 + 1), 1 / (inverse**2 + 1)


shares = DerivedKernel(_shares, rtol=1e-13, domain=["sigma >= 0", "tau >= 0"])


def _deviation(ar: Arithmetic, sigma: Number, tau: Number) -> Number:
    """The posterior standard deviation for a known prior mean."""
    small = ar.minimum(sigma, tau)
    large = ar.maximum(sigma, tau)
    ratio = small / large
    return small / ar.sqrt(ratio**2 + 1)


deviation = DerivedKernel(_deviation, rtol=1e-13, domain=["sigma >= 0", "tau >= 0"])


def _precision(ar: Arithmetic, sigma: Number, tau: Number) -> Number:
    """The marginal precision of an observation."""
    return 1 / (sigma**2 + tau**2)


precision = DerivedKernel(_precision, rtol=1e-13, domain=["sigma >= 0", "tau >= 0"])


def _log_evidence(ar: Arithmetic, total: Number, logs: Number, squares: Number, free: Number) -> Number:
    """The log-likelihood of tau up to a constant: free = 1 integrates the prior mean out, 0 fixes it."""
    return logs / 2 - squares / 2 - free * ar.log(total) / 2


log_evidence = DerivedKernel(_log_evidence, rtol=1e-13, domain=["total >= 0", "logs >= 0", "squares >= 0", "free >= 0"])


def _component(ar: Arithmetic, t: Number, m: Number, sd: Number) -> Number:
    """The distribution function and density of N(m, sd^2)."""
    z = (t - m) / sd
    return ar.ndtr(z), ar.sqrt(2) * ar.exp(-z**2 / 2) / ar.sqrt(ar.pi) / sd / 2


component = DerivedKernel(_component, rtol=1e-13, domain=["t real", "m real", "sd >= 0"])


def _james_stein(ar: Arithmetic, p: Number, S: Number) -> Number:
    """The James-Stein factor, before its positive part is taken."""
    return 1 - (p - 2) / S


james_stein = DerivedKernel(_james_stein, rtol=1e-13, domain=["p >= 0", "S >= 0"])
