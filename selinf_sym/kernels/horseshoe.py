"""The horseshoe posterior.

Written by derivations/horseshoe.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _variance(ar: Arithmetic, x: Number, mu: Number, m_1: Number, m_2: Number) -> Number:
    """The posterior variance, from E z and two moments of either z or 1 - z."""
    return mu + x**2 * (m_2 - m_1**2)


variance = DerivedKernel(_variance, rtol=1e-13, domain=["x real", "mu > 0", "m_1 > 0", "m_2 > 0"])


def _node(ar: Arithmetic, w: Number, a: Number, b: Number, tau: Number) -> Number:
    """z, c = 1 - z and the weight at the trapezoid node w."""
    t1 = ar.exp(w - b)
    t2 = ar.exp(a - w)
    t = ar.exp(w + t1 - t2)
    beta = t + 1 / t
    v = t2 + t1 + 1
    r = ar.sqrt(t)
    rho = t / tau
    return t / beta, 1 / beta / t, v / ar.sqrt(beta) / r / (rho + 1 / rho)


node = DerivedKernel(_node, rtol=1e-13, domain=["w real", "a real", "b real", "tau > 0"])


def _tilt(ar: Arithmetic, x: Number, c: Number) -> Number:
    """The factor by which x changes the weight of a node."""
    kappa = -x**2 / 2
    return ar.exp(kappa * c)


tilt = DerivedKernel(_tilt, rtol=1e-13, domain=["x real", "c > 0"])
