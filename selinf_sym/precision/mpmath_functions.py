"""The functions that mpmath lacks, or computes to less than its working precision.

Each takes a context and returns a value good to that context's precision, relative to its modulus.
"""

from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np

MAX_SERIES_TERMS = 10**6
# Only for convergent series: mpmath would follow an asymptotic one, as in besselk, to the last term.
_PATIENT = {"maxterms": MAX_SERIES_TERMS, "maxprec": 200_000}


class Context(mpmath.MPContext):
    """mpmath, with the fault mended that all its hypergeometric functions share.

    It sums a series in fixed point and stops at the first negligible term. Terms can rise again, as they do
    when they pass a negative parameter: mpmath 1.3 gives 3072 for besselk(311.4, 212.75), which is 7e-7.
    """

    def hypsum(
        self, p: int, q: int, flags: Any, coeffs: list[Any], z: Any, *args: Any, **options: Any
    ) -> Any:
        parameters = [complex(self.convert(x)) for x in coeffs]
        # An asymptotic series is meant to be cut at its dip.
        smooth = p > q + 1 or all(x.real >= 1 for x in parameters)
        with self.extraprec(0 if smooth else _dip_bits(parameters[:p], parameters[p:], abs(complex(z)))):
            return super().hypsum(p, q, flags, coeffs, z, *args, **options)


def _dip_bits(upper: list[complex], lower: list[complex], size: float) -> int:
    """Return how far the terms of a series in a z of that size fall below 1 before they rise again."""
    j = np.arange(int(min(2 * sum(map(abs, (*upper, *lower, size))) + 4, MAX_SERIES_TERMS)))
    with np.errstate(all="ignore"):
        steps = np.log2(size / (j + 1))
        for sign, parameters in ((1, upper), (-1, lower)):
            for x in parameters:
                # A parameter that only rounds to a negative integer may be a hair from it.
                steps += sign * np.log2(np.maximum(abs(x + j), 2.0**-60 if x.real < -0.5 else 1e-300))
        heights = np.cumsum(steps)
        dips = np.minimum(-heights, np.maximum.accumulate(heights[::-1])[::-1] - heights)
        return int(np.max(dips, initial=0, where=np.isfinite(dips)))


def _scale_bits(ctx: Any, x: Any) -> int:
    return abs(ctx.mag(x)) if x else 0


def _inverse(name: str) -> Callable[..., Any]:
    """mpmath forms these from logarithms, which cancel near 0, 1 and infinity."""

    def function(ctx: Any, x: Any) -> Any:
        if "cos" not in name and ctx.mag(x) < -ctx.prec:
            return x
        with ctx.extraprec(ctx.prec + 2 * min(_scale_bits(ctx, x), ctx.prec)):
            return getattr(ctx, name)(x)

    return function


def _log(ctx: Any, x: Any) -> Any:
    return ctx.ln(x)


def _log1p(ctx: Any, x: Any) -> Any:
    if _scale_bits(ctx, x) > ctx.prec:
        return x if abs(x) < 1 else ctx.ln(x)
    return ctx.ln(ctx.fadd(1, x, prec=3 * ctx.prec))


def _tangent(numerator: str, denominator: str) -> Callable[..., Any]:
    """mpmath's complex tangents cancel near their poles."""
    return lambda ctx, x: getattr(ctx, numerator)(x) / getattr(ctx, denominator)(x)


def _erfcx(ctx: Any, x: Any) -> Any:
    if x.real >= 0 and abs(x) ** 2 > ctx.prec + 100:
        # The asymptotic series (DLMF 7.12.1) has reached the precision long before its least term.
        return ctx.hyp2f0(0.5, 1, -1 / (x * x), force_series=True) / (x * ctx.sqrt(ctx.pi))
    with ctx.extraprec(2 * max(ctx.mag(x), 0) + 10):
        if x.real < 0:
            return 2 * ctx.exp(x * x) - _erfcx(ctx, -x)
        return ctx.exp(x * x) * ctx.erfc(x)


def _erfc(ctx: Any, x: Any) -> Any:
    if abs(x) < 1000:
        return ctx.erfc(x)
    with ctx.extraprec(2 * ctx.mag(x)):
        return ctx.exp(-x * x) * _erfcx(ctx, x) if x.real >= 0 else 2 - _erfc(ctx, -x)


def _ndtr(ctx: Any, x: Any) -> Any:
    with ctx.extraprec(2 * max(ctx.mag(x), 0)):
        return _erfc(ctx, -x / ctx.sqrt(2)) / 2


def _log_ndtr(ctx: Any, x: Any) -> Any:
    return _log1p(ctx, -_ndtr(ctx, -x)) if x.real > 0 else ctx.ln(_ndtr(ctx, x))


def _is_large(a: Any, x: Any) -> bool:
    """Tell where mpmath's incomplete gamma functions may give up."""
    return not a.imag and not x.imag and a.real >= 100 and x.real > 0


def _regularised(ctx: Any, a: Any, x: Any, upper: bool) -> Any:
    """Return P(a, x) or Q(a, x)."""
    if not _is_large(a, x):
        return _incomplete(ctx, a, x, upper) * ctx.rgamma(a)
    with ctx.extraprec(max(ctx.mag(a), ctx.mag(x)) + _scale_bits(ctx, x).bit_length() + 20):
        log_term = a * ctx.ln(x) - x - ctx.loggamma(a + 1)
        if x > a and a - x + a * ctx.ln(x / a) < -ctx.prec - 100:
            series = ctx.hypsum(2, 0, "RR", [1 - a, ctx.one], -1 / x, maxterms=MAX_SERIES_TERMS)
            tail = ctx.exp(log_term) * a / x * series
            return tail if upper else 1 - tail
        with ctx.extraprec(2 * ctx.prec + 200 if upper and x > a else 0):
            log_term = a * ctx.ln(x) - x - ctx.loggamma(a + 1)
            head = ctx.exp(log_term) * ctx.hypsum(1, 1, "RR", [ctx.one, a + 1], x, maxterms=MAX_SERIES_TERMS)
            return 1 - head if upper else head


def _incomplete(ctx: Any, a: Any, x: Any, upper: bool) -> Any:
    if _is_large(a, x):
        return _regularised(ctx, a, x, upper) * ctx.gamma(a)
    if upper:
        return ctx.gammainc(a, x)
    # mpmath's lower function recurses without end for some negative x (DLMF 8.5.1 instead).
    with ctx.extraprec(ctx.prec + _scale_bits(ctx, a) + _scale_bits(ctx, x).bit_length()):
        return ctx.power(x, a) / a * ctx.hyp1f1(a, a + 1, -x, **_PATIENT)


def hyper(ctx: Any, count_upper: int, *args: Any) -> Any:
    """Return pFq, given the upper parameters, the lower ones and z in one row."""
    upper, lower, z = list(args[:count_upper]), list(args[count_upper:-1]), args[-1]
    return ctx.hyper(upper, lower, z, **(_PATIENT if len(upper) <= len(lower) + 1 else {}))


def _besseli(ctx: Any, order: Any, x: Any) -> Any:
    """A whole order is made positive, since mpmath reaches a negative one by a slow limit."""
    return ctx.besseli(abs(order) if ctx.isint(order) else order, x, **_PATIENT)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _inverse(name) for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    "besselj": lambda ctx, order, x: ctx.besselj(order, x, **_PATIENT),
    "bessely": lambda ctx, order, x: ctx.bessely(order, x, **_PATIENT),
    "besseli": _besseli,
    "log": _log,
    "log1p": _log1p,
    "tan": _tangent("sin", "cos"),
    "tanh": _tangent("sinh", "cosh"),
    "erfc": _erfc,
    "erfcx": _erfcx,
    "ndtr": _ndtr,
    "log_ndtr": _log_ndtr,
    "gamma_p": lambda ctx, a, x: _regularised(ctx, a, x, upper=False),
    "gamma_q": lambda ctx, a, x: _regularised(ctx, a, x, upper=True),
    "lowergamma": lambda ctx, a, x: _incomplete(ctx, a, x, upper=False),
    "uppergamma": lambda ctx, a, x: _incomplete(ctx, a, x, upper=True),
    "ive": lambda ctx, order, x: _besseli(ctx, order, x) * ctx.exp(-x),
}
