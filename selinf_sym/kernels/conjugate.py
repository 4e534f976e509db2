"""The conjugate normal posterior.

Written by derivations/conjugate.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _precision(ar: Arithmetic, sigma: Number, tau: Number) -> Number:
    """The marginal precision of an observation."""
    return 1 / (sigma**2 + tau**2)


precision = DerivedKernel(_precision, rtol=1e-13, domain=["sigma > 0", "tau > 0"])


def _log_evidence(ar: Arithmetic, T: Number, ell: Number, S: Number, eta: Number) -> Number:
    """The log-likelihood of tau up to a constant. eta is 1 to integrate m out, and 0 to fix it."""
    return ell / 2 - S / 2 - eta * ar.log(T) / 2


log_evidence = DerivedKernel(_log_evidence, rtol=1e-13, domain=["T > 0", "ell real", "S > 0", "eta > 0"])


def _component(ar: Arithmetic, t: Number, m: Number, s: Number) -> Number:
    """The distribution function and density of one component."""
    z = (t - m) / s
    return ar.ndtr(z), ar.sqrt(2) * ar.exp(-z**2 / 2) / ar.sqrt(ar.pi) / s / 2


component = DerivedKernel(_component, rtol=1e-13, domain=["t real", "m real", "s > 0"])


def _james_stein(ar: Arithmetic, p: Number, S: Number) -> Number:
    """The James-Stein factor, before its positive part is taken."""
    return 1 - (p - 2) / S


james_stein = DerivedKernel(_james_stein, rtol=1e-13, domain=["p > 2", "p > 0", "S > 0"])
