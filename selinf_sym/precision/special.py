"""Where SciPy's special functions are trusted, how accurate they are there, and how they pass errors on.

Each model takes the arguments' values and SciPy's result. It returns a bound on SciPy's own error, in units
of roundoff and NaN outside the trusted region, and a function giving each argument's slope and reach in the
sense of `elementary`. tests/precision/test_special.py measures every model; mpmath takes all the rest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .plain import ufunc

Sensitivities = Callable[[], list[tuple[Any, Any]]]
Model = tuple[Any, Sensitivities]

_ERF_SLOPE = 2 / np.sqrt(np.pi)
# Beyond this the normal tail is below the float64 range, however wrong its argument's last bits are.
_FLAT = 40.0


def _within(trusted: Any, noise: Any) -> Any:
    return noise if trusted.all() else np.where(trusted, noise, np.nan)


def _gaussian(x: Any, height: float, rate: float) -> Sensitivities:
    """Return the sensitivity of a real function with slope height * exp(-rate x^2)."""

    def sensitivities() -> list[tuple[Any, Any]]:
        size = abs(x)
        slope = height * np.exp(-rate * np.minimum(size, _FLAT) ** 2)
        return [(slope, np.maximum(0.5 / (1 + size), size - _FLAT))]

    return sensitivities


def _tail_noise(depth: Any, value: Any) -> Any:
    """The tail is exp(-depth^2) times a rational function, and the square is rounded."""
    return abs(value) * (24 + 2.5 * np.minimum(np.maximum(depth, 0), _FLAT) ** 2)


def _erf(x: Any, value: Any) -> Model:
    return 8 * abs(value), _gaussian(x, _ERF_SLOPE, 1)


def _erfc(x: Any, value: Any) -> Model:
    return _tail_noise(x, value), _gaussian(x, _ERF_SLOPE, 1)


def _ndtr(x: Any, value: Any) -> Model:
    return _tail_noise(-x, value), _gaussian(x, 0.4, 0.5)


def _log_ndtr(x: Any, value: Any) -> Model:
    def sensitivities() -> list[tuple[Any, Any]]:
        width = 1 + abs(x)
        slope = width * np.minimum(-1.5 * value, 1)
        return [(slope, np.where(x < 0, width / 2, np.maximum(0.5 / width, x - _FLAT)))]

    return _tail_noise(x, value), sensitivities


def _erfcx(x: Any, value: Any) -> Model:
    size, width, left = abs(value), 1 + abs(x), x.real < 0
    real = not np.iscomplexobj(x)
    noise = (16 if real else 600) * size
    if not left.any():
        return noise, lambda: [((1.4 if real else 2.5) * size / width, width / 4)]
    # On the left it is 2 exp(x^2) - erfcx(-x).
    growth = 2 * np.exp(np.where(left, (x * x).real, -np.inf))
    noise = noise + growth * ((16 if real else 600) + 4 * width**2)
    return noise, lambda: [
        (2.5 * (size + growth) / width + 2 * width * growth, np.where(left, 0.5 / width, width / 4))
    ]


def _complex_erf(x: Any, value: Any) -> Model:
    size = abs(x)
    slope = _ERF_SLOPE * np.exp(-(x * x).real)
    noise = 600 * abs(value) + slope * np.minimum(size, 1 / (1 + size)) * (600 + 8 * size**2)
    return noise, lambda: [(slope, 0.5 / (1 + size))]


def _near_gamma_pole(x: Any, scale: Any) -> Sensitivities:
    def sensitivities() -> list[tuple[Any, Any]]:
        psi = abs(ufunc("digamma")(x))
        return [(scale * (psi + 0.1), 0.5 / (1 + psi))]

    return sensitivities


def _gamma(x: Any, value: Any) -> Model:
    return 24 * abs(value), _near_gamma_pole(x, abs(value))


def _complex_gamma(x: Any, value: Any) -> Model:
    size = abs(x)
    noise = abs(value) * (160 + 8 * size * np.log1p(size) + 8 * abs(np.log(size)))
    return _within((x.real > 0) | (abs(x.imag) > 1), noise), _near_gamma_pole(x, abs(value))


def _loggamma(x: Any, value: Any) -> Model:
    return _within(x > 0, 6 * (1 + abs(value))), lambda: [(np.log1p(x) + 1 / x, x / 2)]


def _digamma(x: Any, value: Any) -> Model:
    return _within(x > 0, 8 * (1 + abs(value))), lambda: [((1 + 1 / x) / x, x / 2)]


def _incomplete_gamma(a: Any, x: Any, value: Any) -> Model:
    log_x, log_gamma, gap, root = np.log(x), ufunc("loggamma")(a), abs(x - a), np.sqrt(a)
    # The smaller of P and Q is computed; rounding can hide it in 1 - value.
    smaller = np.minimum(value, 1 - value + 2.0**-53)
    # SciPy forms x^a exp(-x)/Gamma(a) through logarithms far from x = a, and by Lanczos' sum near it.
    exponent = np.where(gap > 0.39 * a, abs(a * log_x) + x + abs(log_gamma), np.minimum(a, 200) + gap)
    noise = 16 * value + smaller * (100 + 4 * exponent + 4 * root * (gap > 4 * root))
    # Just outside its asymptotic expansion SciPy cuts the series off after 2000 terms.
    cut_short = (a > 2e4) & (x < a - 4.4 * root) & (x > 0.97 * a)

    def sensitivities() -> list[tuple[Any, Any]]:
        rate = abs(log_x - np.log(a)) + 2 / a + 2 / root
        density = 1.1 * np.exp((a - 1) * log_x - x - log_gamma)
        return [(smaller * rate, 0.5 / rate), (density, np.maximum(x / (2 + gap + root), x - 2 * a - 2000))]

    return _within((a > 1e-3) & (a < 1e10) & (x > 0) & ~cut_short, noise), sensitivities


def _bessel(order: Any, x: Any, envelope: Any, growth: Any, trusted: Any) -> Model:
    """Model a Bessel function whose size is `envelope`, and whose logarithmic slope in x is `growth`."""
    size = abs(x)
    rate = 2 + np.log1p(2 * (order + 1) / size)
    noise = envelope * (64 + 6 * order * (1 + rate) + 3 * np.minimum(size, 1 + order**2) * (order > 0))
    trusted = trusted & (order >= 0) & (size > 1e-100) & (size < 1e8)
    return _within(trusted, noise), lambda: [(envelope * rate, 0.5 / rate), (envelope * growth, 0.5 / growth)]


def _oscillating(order: Any, x: Any, value: Any) -> Model:
    size = abs(x)
    amplitude = 0.8 / (abs(size - order) * (size + order) + 0.5 * order ** (4 / 3) + 0.4) ** 0.25
    envelope = np.maximum(abs(value), np.where(size >= order, amplitude, 0))
    return _bessel(order, x, envelope, 1 + (order + 1) / size, (order <= 200) & ((x > 0) | (order % 1 == 0)))


def _modified(order: Any, x: Any, value: Any) -> Model:
    trusted = (order <= 200) & (abs(x) < 600) & ((x > 0) | (order % 1 == 0))
    return _bessel(order, x, abs(value), 1 + (order + 1) / abs(x), trusted)


def _scaled(order: Any, x: Any, value: Any) -> Model:
    return _bessel(order, x, value, (order + 1) / x, (x > 0) & (order <= 1e6))


REAL_MODELS: dict[str, Callable[..., Model]] = {
    "erf": _erf,
    "erfc": _erfc,
    "erfcx": _erfcx,
    "ndtr": _ndtr,
    "log_ndtr": _log_ndtr,
    "gamma": _gamma,
    "loggamma": _loggamma,
    "digamma": _digamma,
    "gamma_p": _incomplete_gamma,
    "gamma_q": _incomplete_gamma,
    "besselj": _oscillating,
    "bessely": _oscillating,
    "besseli": _modified,
    "besselk": _modified,
    "ive": _scaled,
}
COMPLEX_MODELS: dict[str, Callable[..., Model]] = {
    "erf": _complex_erf,
    "erfcx": _erfcx,
    "gamma": _complex_gamma,
}
NEVER_NEGATIVE = {"erfc", "erfcx", "ndtr", "gamma_p", "gamma_q", "besselk", "ive"}
