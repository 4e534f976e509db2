"""The horseshoe posterior.

Emitted from derivations/horseshoe.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _variance(ar: Arithmetic, x: Number, factor: Number, first: Number, second: Number) -> Number:
    """The posterior variance, from E z and two moments of either z or 1 - z."""
    return factor + x**2 * (second - first**2)


variance = Kernel(_variance)


def _node(ar: Arithmetic, w: Number, low: Number, high: Number, tau: Number) -> Number:
    """z, c = 1 - z and the weight at the trapezoid node w."""
    t1 = ar.exp(w - high)
    t2 = ar.exp(low - w)
    t = ar.exp(w + t1 - t2)
    both = t + 1 / t
    speed = t2 + t1 + 1
    root = ar.sqrt(t)
    ratio = t / tau
    return t / both, 1 / both / t, speed / ar.sqrt(both) / root / (ratio + 1 / ratio)


node = Kernel(_node)


def _tilt(ar: Arithmetic, x: Number, c: Number) -> Number:
    """The factor by which x changes the weight of a node."""
    rate = -x**2 / 2
    return ar.exp(rate * c)


tilt = Kernel(_tilt)
