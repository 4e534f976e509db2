"""The squared error of the selected, at any means.

Emitted from derivations/coverage_means.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _log_below(ar: Arithmetic, d: Number) -> Number:
    """log P(Z < d)."""
    return ar.log_ndtr(d)


log_below = Kernel(_log_below)


def _mills(ar: Arithmetic, d: Number, s: Number) -> Number:
    """The weight above d over that at d."""
    t1 = ar.sqrt(2)
    q = ar.sqrt(2 * s + 1)
    return t1 * ar.sqrt(ar.pi) * ar.erfcx(q * d * t1 / 2) / q / 2


mills = Kernel(_mills)


def _above_and_at(ar: Arithmetic, d: Number, s: Number, negative: Number, ratio: Number) -> Number:
    """E[exp(-s Z^2); Z > d] and minus its slope, from [d < 0] and mills(|d|, s) with the sign of d."""
    height = ar.sqrt(2) / ar.sqrt(ar.pi) / 2
    at = height * ar.exp(d**2 * (-s - ar.ratio(1, 2)))
    whole = 1 / ar.sqrt(2 * s + 1)
    return at * ratio + negative * whole, at


above_and_at = Kernel(_above_and_at)


def _leaders(ar: Arithmetic, s: Number, j: Number) -> Number:
    """E exp(-s chi^2_j), the factor of j infinite means."""
    return ar.power(2 * s + 1, -j / 2)


leaders = Kernel(_leaders)


def _pair_coverage(ar: Arithmetic, h: Number) -> Number:
    """P(|error| <= h) for the larger of two, at any means."""
    return ar.erf(h * ar.sqrt(2) / 2)


pair_coverage = Kernel(_pair_coverage)
