"""Gauss rules on an interval."""

import math
from typing import Any

import numpy as np

from .._validate import exact, integer
from .rule import RadialRule, Rule


def gauss_jacobi(n: int, alpha: Any, beta: Any, digits: int | None = None) -> Rule:
    """Return the n-point rule for the weight (1-x)^alpha (1+x)^beta on [-1, 1]."""
    from scipy.special import roots_jacobi

    if digits is not None:
        raise NotImplementedError("certified rules")
    return Rule(*roots_jacobi(integer("n", n, 1), float(exact("alpha", alpha)), float(exact("beta", beta))))


def radial_rule(m: int, k: int, h: Any = 1, digits: int | None = None) -> RadialRule:
    """Return the rule with m + 1 nodes for the integral of r^(k-1) f(r) over [0, h]."""
    x, w = gauss_jacobi(integer("m", m) + 1, 0, integer("k", k, 1) / 2 - 1, digits)
    h = float(exact("h", h))
    return RadialRule(h * np.sqrt((1 + x) / 2), (h / math.sqrt(2)) ** k * w / 2, w / 2)


def angular_rule(m: int, nu: int, digits: int | None = None) -> Rule:
    """Return the rule with 2m + 2 nodes y = cos(phi) for the integral of sin(phi)^nu g(y) over [0, pi]."""
    return gauss_jacobi(2 * integer("m", m) + 2, (nu - 1) / 2, (nu - 1) / 2, digits)
