"""Asymptotic series, for limits that the leading terms alone cannot give. Numbers are those of the DLMF.

The rest of a series is its next power times a bounded unknown. Limits are uniform near any value of a symbol,
so one that does not depend on the unknowns is that of the functions themselves.
"""

from collections.abc import Callable
from functools import cache

import sympy as sp

from ...expressions.binders import mapped
from .asymptotics import U, limit
from .slopes import slope_of


def _summed(ratio: Callable[[int], sp.Expr], z: sp.Expr, count: int) -> sp.Expr:
    """Return so many terms of 1 + ratio(1)/z + ratio(1) ratio(2)/z^2 + ..., and the rest."""
    terms = [sp.S.One]
    for k in range(1, count):
        terms.append(terms[-1] * ratio(k) / z)
    return sp.Add(*terms) + sp.Dummy() / z**count


def _stirling(argument: sp.Expr, order: int, count: int) -> sp.Expr:
    """Return that derivative of the series 5.11.8 of log gamma, which may be taken term by term."""
    (h, z), w = argument.as_independent(U, as_Add=True), sp.Dummy(positive=True)
    terms = ((-1) ** k * sp.bernoulli(k, h) / (k * (k - 1) * w ** (k - 1)) for k in range(2, count + 1))
    form = slope_of((w + h - sp.S.Half) * sp.log(w) - w + sp.log(2 * sp.pi) / 2 + sp.Add(*terms), w, order)
    return sp.expand_mul(form + sp.Dummy() / w ** (count + order)).xreplace({w: z})


def _series(call: sp.Expr, count: int) -> sp.Expr | None:
    """Those, 8.11.2, 10.40.1 and 10.40.2, as the last argument tends to infinity."""
    *first, z = call.args
    if isinstance(call, sp.loggamma | sp.gamma | sp.factorial):
        logarithm = _stirling(z + int(isinstance(call, sp.factorial)), 0, count)
        return logarithm if isinstance(call, sp.loggamma) else sp.expand_power_exp(sp.exp(logarithm))
    if isinstance(call, sp.polygamma) and first[0].is_Integer and first[0] >= 0:
        return _stirling(z, first[0] + 1, count)
    if isinstance(call, sp.erf | sp.erfc):
        tail = sp.exp(-(z**2)) / (z * sp.sqrt(sp.pi)) * _summed(lambda k: sp.S.Half - k, z**2, count // 2)
        return 1 - tail if isinstance(call, sp.erf) else tail
    if isinstance(call, sp.uppergamma):
        return z ** (first[0] - 1) * sp.exp(-z) * _summed(lambda k: first[0] - k, z, count)
    if isinstance(call, sp.expint):
        return sp.exp(-z) / z * _summed(lambda k: 1 - first[0] - k, z, count)
    if isinstance(call, sp.besseli | sp.besselk):
        side = 1 if isinstance(call, sp.besselk) else -1
        terms = _summed(lambda k: side * (4 * first[0] ** 2 - (2 * k - 1) ** 2) / (8 * k), z, count)
        return sp.exp(-side * z) * sp.sqrt(sp.pi**side / (2 * z)) * terms
    return None


def limit_by_series(expr: sp.Expr, count: int) -> sp.Expr | None:
    """Return the limit as U grows, with so many terms for each function whose argument grows with it."""

    @cache
    def expanded(node: sp.Basic) -> sp.Basic:
        if not (node.is_Function and node.has(U)) or sp.Tuple(*node.args[:-1]).has(U):
            return node
        series = _series(node, count)
        return series if series is not None and limit(node.args[-1]) is sp.oo else node

    form = mapped(expr, expanded)
    value = None if form is expr else limit(form)
    return value if value is not None and value.free_symbols <= expr.free_symbols else None
