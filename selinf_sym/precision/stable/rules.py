"""The identities from which stable forms are built. Their test proves each on its domain.

A rule holds for real arguments where its right side is real and finite, its logarithms and roots are of
positive numbers, and all of `domain` is positive. `when` looks at the probe, and only says where it helps.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

# An argument this close to zero starts a series, and one past LARGE an asymptotic series.
SMALL = 1 / 16
LARGE = 16


class Identity(NamedTuple):
    """function(...) = rewrite(ar, ...)."""

    function: str
    rewrite: Callable[..., Any]
    when: Callable[..., Any] = lambda *values: True
    domain: Callable[..., tuple[Any, ...]] = lambda *args: ()


def _small(u: Any) -> bool:
    return abs(u) < SMALL


def _is_positive(u: Any) -> tuple[Any]:
    return (u,)


def _is_inside(a: Any, b: Any, u: Any) -> tuple[Any, ...]:
    return a, b, u, 1 - u


def _stirling(ar: Any, u: Any) -> Any:
    main = (u - ar.ratio(1, 2)) * ar.log(u) - u + ar.log(2 * ar.pi) / 2
    return main + ar.remainder("loggamma", 0, 1 / u)


# Applied wherever the function appears. They expose an exponential factor, which then cancels or leaves a
# logarithm before it can overflow, or they move a steep function's argument to zero.
ON_SIGHT = [
    Identity("ndtr", lambda ar, u: ar.erfc(-u / ar.sqrt(2)) / 2),
    Identity("log_ndtr", lambda ar, u: ar.log(ar.ndtr(u))),
    Identity("erfc", lambda ar, u: ar.exp(-(u**2)) * ar.erfcx(u), lambda u: u > 4),
    Identity("sinh", lambda ar, u: (ar.exp(u) - ar.exp(-u)) / 2, lambda u: abs(u) > LARGE),
    Identity("cosh", lambda ar, u: (ar.exp(u) + ar.exp(-u)) / 2, lambda u: abs(u) > LARGE),
    Identity("besseli", lambda ar, n, u: ar.exp(u) * ar.ive(n, u), lambda n, u: u > 100, lambda n, u: (u,)),
    Identity("gamma", lambda ar, u: ar.exp(ar.loggamma(u)), lambda u: u > 100, _is_positive),
    Identity("log", lambda ar, u: ar.log1p(u - 1), lambda u: _small(u - 1)),
    Identity("log1p", lambda ar, u: ar.log(1 + u), lambda u: not abs(u) < 2 * SMALL),
    Identity("expm1", lambda ar, u: ar.exp(u) - 1, lambda u: abs(u) > 1),
    Identity(
        "acos", lambda ar, u: 2 * ar.asin(ar.sqrt((1 - u) / 2)), lambda u: _small(u - 1), lambda u: (1 + u,)
    ),
    Identity("acosh", lambda ar, u: 2 * ar.asinh(ar.sqrt((u - 1) / 2)), lambda u: _small(u - 1)),
    Identity("erfinv", lambda ar, u: -ar.erfcinv(1 + u), lambda u: u < SMALL - 1),
    Identity("erfinv", lambda ar, u: ar.erfcinv(1 - u), lambda u: u > 1 - SMALL),
    Identity("atanh", lambda ar, u: (ar.log(1 + u) - ar.log(1 - u)) / 2, lambda u: abs(u) > 1 - SMALL),
]

# Applied to f(h + r) where h is so large that rounding the sum would change the value.
ADDITIONS = [
    Identity("sin", lambda ar, h, r: ar.sin(h) * ar.cos(r) + ar.cos(h) * ar.sin(r)),
    Identity("cos", lambda ar, h, r: ar.cos(h) * ar.cos(r) - ar.sin(h) * ar.sin(r)),
    Identity("tan", lambda ar, h, r: ar.sin(h + r) / ar.cos(h + r)),
]

# Applied in a sum that cancels: f(h + r), with r small, as f(h) and a difference that does not cancel.
SHIFTS = [
    Identity("exp", lambda ar, h, r: ar.exp(h) + ar.exp(h) * ar.expm1(r)),
    Identity("log", lambda ar, h, r: ar.log(h) + ar.log1p(r / h)),
    Identity("sin", lambda ar, h, r: ar.sin(h) + 2 * ar.cos(h + r / 2) * ar.sin(r / 2)),
    Identity("cos", lambda ar, h, r: ar.cos(h) - 2 * ar.sin(h + r / 2) * ar.sin(r / 2)),
    Identity("tan", lambda ar, h, r: ar.tan(h) + ar.sin(r) / ar.cos(h) / ar.cos(h + r)),
    Identity("sinh", lambda ar, h, r: ar.sinh(h) + 2 * ar.cosh(h + r / 2) * ar.sinh(r / 2)),
    Identity("cosh", lambda ar, h, r: ar.cosh(h) + 2 * ar.sinh(h + r / 2) * ar.sinh(r / 2)),
    Identity("tanh", lambda ar, h, r: ar.tanh(h) + ar.sinh(r) / ar.cosh(h) / ar.cosh(h + r)),
    Identity(
        "atan",
        lambda ar, h, r: ar.atan(h) + ar.atan(r / (1 + h * (h + r))),
        domain=lambda h, r: (1 + h * (h + r),),
    ),
]

# The same for (h + r)^p. `when` looks at the exponent alone.
POWER_SHIFTS = [
    Identity("power", lambda ar, h, r, p: 1 / h - r / h / (h + r), lambda p: p == -1),
    Identity("power", lambda ar, h, r, p: ar.sqrt(h) + r / (ar.sqrt(h + r) + ar.sqrt(h)), lambda p: p == 0.5),
    Identity("power", lambda ar, h, r, p: ar.power(h, p) + ar.power(h, p) * ar.expm1(p * ar.log1p(r / h))),
]

# Applied in a sum that cancels: f(u) as its limit or leading term, and the rest. The functions of
# `remainders.SERIES` also give up their first term when u is small.
LIMITS = [
    Identity("exp", lambda ar, u: 1 + ar.expm1(u), _small),
    Identity("expm1", lambda ar, u: ar.exp(u) - 1, lambda u: not _small(u)),
    Identity("log1p", lambda ar, u: ar.log(1 + u), lambda u: not _small(u)),
    Identity("cos", lambda ar, u: 1 - 2 * ar.sin(u / 2) ** 2, lambda u: _small((u / 2).sin())),
    Identity("cos", lambda ar, u: 2 * ar.cos(u / 2) ** 2 - 1, lambda u: _small((u / 2).cos())),
    Identity("sin", lambda ar, u: 1 - ar.cos(u) ** 2 / (1 + ar.sin(u)), lambda u: u.sin() > 0.999),
    Identity("sin", lambda ar, u: ar.cos(u) ** 2 / (1 - ar.sin(u)) - 1, lambda u: u.sin() < -0.999),
    Identity("cosh", lambda ar, u: 1 + 2 * ar.sinh(u / 2) ** 2, _small),
    Identity("sinh", lambda ar, u: (ar.exp(u) - ar.exp(-u)) / 2, lambda u: abs(u) > 2),
    Identity("cosh", lambda ar, u: (ar.exp(u) + ar.exp(-u)) / 2, lambda u: abs(u) > 2),
    Identity("tan", lambda ar, u: ar.sin(u) / ar.cos(u), _small),
    Identity("tanh", lambda ar, u: ar.sinh(u) / ar.cosh(u), _small),
    Identity("tanh", lambda ar, u: 1 - 2 / (1 + ar.exp(2 * u)), lambda u: u > 2),
    Identity("tanh", lambda ar, u: 2 / (1 + ar.exp(-2 * u)) - 1, lambda u: u < -2),
    Identity("atan", lambda ar, u: ar.pi / 2 - ar.atan(1 / u), lambda u: u > LARGE, _is_positive),
    Identity("atan", lambda ar, u: -ar.pi / 2 - ar.atan(1 / u), lambda u: u < -LARGE, lambda u: (-u,)),
    Identity("asin", lambda ar, u: ar.pi / 2 - ar.acos(u), lambda u: _small(u - 1)),
    Identity("acos", lambda ar, u: ar.pi / 2 - ar.asin(u), _small),
    Identity("asinh", lambda ar, u: ar.log(u + ar.sqrt(u**2 + 1)), lambda u: u > LARGE),
    Identity("asinh", lambda ar, u: -ar.log(ar.sqrt(u**2 + 1) - u), lambda u: u < -LARGE),
    Identity("acosh", lambda ar, u: ar.log(u + ar.sqrt(u**2 - 1)), lambda u: u > LARGE, _is_positive),
    Identity("erf", lambda ar, u: 1 - ar.erfc(u), lambda u: u > 1),
    Identity("erf", lambda ar, u: ar.erfc(-u) - 1, lambda u: u < -1),
    Identity("erfc", lambda ar, u: 2 - ar.erfc(-u), lambda u: u < -1),
    Identity("erfc", lambda ar, u: 1 - ar.erf(u), _small),
    Identity("erfcx", lambda ar, u: ar.exp(u**2) * ar.erfc(u), _small),
    Identity("gamma_p", lambda ar, a, u: 1 - ar.gamma_q(a, u), lambda a, u: u > 2 * a + 3),
    Identity("gamma_q", lambda ar, a, u: 1 - ar.gamma_p(a, u), lambda a, u: u < a / 2),
    Identity(
        "beta_p", lambda ar, a, b, u: 1 - ar.beta_q(a, b, u), lambda a, b, u: u * (a + b) > a, _is_inside
    ),
    Identity(
        "beta_q", lambda ar, a, b, u: 1 - ar.beta_p(a, b, u), lambda a, b, u: u * (a + b) < a, _is_inside
    ),
    Identity("erf", lambda ar, u: 2 * ar.remainder("erf", 0, u) / ar.sqrt(ar.pi), _small),
    Identity(
        "erfcx",
        lambda ar, u: ar.remainder("erfcx", 0, 1 / u) / ar.sqrt(ar.pi),
        lambda u: u > LARGE,
        _is_positive,
    ),
    Identity("loggamma", _stirling, lambda u: u > LARGE),
    Identity(
        "digamma",
        lambda ar, u: ar.log(u) - 1 / u / 2 + ar.remainder("digamma", 0, 1 / u),
        lambda u: u > LARGE,
    ),
]
