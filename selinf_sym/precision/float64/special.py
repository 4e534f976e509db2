"""Where SciPy's special functions are trusted, how accurate they are there, and how they pass errors on.

Each model takes the arguments' values and SciPy's result. It returns a bound on SciPy's own error, in units
of roundoff and NaN outside the trusted region, and a function giving each argument's slope and reach in the
sense of `elementary`. tests/precision/float64/test_special.py measures every model; FLINT takes all the rest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._validate import Reals
from .plain import ufunc
from .raw import UNIT, Raw

Sensitivities = Callable[[], list[tuple[Any, Any]]]
Model = tuple[Any, Sensitivities]

_ERF_SLOPE = 2 / np.sqrt(np.pi)
# Beyond this many standard deviations the normal tail is 0 in float64, whatever the argument's error.
_FLAT = 40.0
# The slope of erfcx, about 1/x^2, underflows soon after this.
_LAST_SLOPE = 1e140
# With a parameter below this SciPy's incomplete beta function is erratic: 1e-12 off at (9, 111.5, 0.148).
SMALL_BETA = 41


def _within(trusted: Any, noise: Any) -> Any:
    return noise if Raw.all(trusted) else Raw.where(trusted, noise, np.nan)


def _gaussian(x: Any, height: float, rate: float) -> Sensitivities:
    """Return the sensitivity of a real function with slope height * exp(-rate x^2)."""

    def sensitivities() -> list[tuple[Any, Any]]:
        size = abs(x)
        slope = height * np.exp(-rate * Raw.minimum(size, _FLAT) ** 2)
        return [(slope, Raw.maximum(0.5 / (1 + size), size - _FLAT))]

    return sensitivities


def _tail_noise(depth: Any, value: Any) -> Any:
    """The tail is exp(-depth^2) times a rational function, and the square is rounded."""
    return abs(value) * (24 + 3.5 * Raw.minimum(Raw.maximum(depth, 0), _FLAT) ** 2)


def _erf(x: Any, value: Any) -> Model:
    return 8 * abs(value), _gaussian(x, _ERF_SLOPE, 1)


def _erfc(x: Reals, value: Reals) -> Model:
    return _tail_noise(x, value), _gaussian(x, _ERF_SLOPE, 1)


def _ndtr(x: Reals, value: Reals) -> Model:
    return _tail_noise(-x, value), _gaussian(x, 0.4, 0.5)


def _log_ndtr(x: Any, value: Any) -> Model:
    def sensitivities() -> list[tuple[Any, Any]]:
        width = 1 + abs(x)
        slope = width * Raw.minimum(-1.5 * value, 1)
        return [(slope, Raw.where(x < 0, width / 2, Raw.maximum(0.5 / width, x - _FLAT)))]

    return _tail_noise(x, value), sensitivities


def _erfcx(x: Reals, value: Reals) -> Model:
    # On the left it is 2 exp(x^2) - erfcx(-x), and the square is rounded.
    depth = Raw.maximum(-x, 0)

    def sensitivities() -> list[tuple[Reals, Reals]]:
        width = 1 + Raw.maximum(x, 0)
        rate = 1.4 / width + 2 * depth
        return [(value * rate, (width < _LAST_SLOPE) * 0.35 / rate)]

    return value * (16 + 4 * depth * (depth + 2)), sensitivities


def _complex_erfcx(x: np.ndarray, value: np.ndarray) -> Model:
    size, width, left = abs(value), 1 + abs(x), x.real < 0
    reach = (width < _LAST_SLOPE) * width / 4
    if not Raw.any(left):
        return 600 * size, lambda: [(2.5 * size / width, reach)]
    growth = 2 * np.exp(Raw.where(left, (x * x).real, -np.inf))
    return 600 * size + growth * (600 + 4 * width**2), lambda: [
        (2.5 * (size + growth) / width + 2 * width * growth, Raw.where(left, 0.5 / width, reach))
    ]


def _complex_erf(x: Any, value: Any) -> Model:
    size = abs(x)
    slope = _ERF_SLOPE * np.exp(-(x * x).real)
    noise = 600 * abs(value) + slope * Raw.minimum(size, 1 / (1 + size)) * (1500 + 8 * size**2)
    return noise, lambda: [(slope, 0.5 / (1 + size))]


def _digamma_bound(x: Any) -> Any:
    """For x > 0, psi(x) = psi(x + 1) - 1/x, and -0.58 < psi(x + 1) < log(x + 1)."""
    return np.log(x + 2) + 1 / x


def _near_gamma_pole(x: Any, scale: Any) -> Sensitivities:
    def sensitivities() -> list[tuple[Any, Any]]:
        cheap = x.dtype.kind == "f" and Raw.all(x > 0)
        psi = _digamma_bound(x) if cheap else abs(ufunc("digamma")(x))
        return [(scale * (psi + 0.1), 0.5 / (1 + psi))]

    return sensitivities


def _gamma(x: Any, value: Any) -> Model:
    return 24 * abs(value), _near_gamma_pole(x, abs(value))


def _complex_gamma(x: Any, value: Any) -> Model:
    size = abs(x)
    noise = abs(value) * (160 + 8 * size * np.log1p(size) + 8 * abs(np.log(size)))
    return _within((x.real > 0) | (abs(x.imag) > 1), noise), _near_gamma_pole(x, abs(value))


def _loggamma(x: Any, value: Any) -> Model:
    return _within(x > 0, 10 * (1 + abs(value))), lambda: [(_digamma_bound(x), x / 2)]


def _digamma(x: Any, value: Any) -> Model:
    return _within(x > 0, 8 * (1 + abs(value))), lambda: [((1 + 1 / x) / x, x / 2)]


def _incomplete_gamma(a: Any, x: Any, value: Any) -> Model:
    log_x, log_gamma, gap, root = np.log(x), ufunc("loggamma")(a), abs(x - a), np.sqrt(a)
    # The smaller of P and Q is computed; rounding can hide it in 1 - value.
    beyond = x - 2 * a - 2000
    smaller = Raw.minimum(value, 1 - value + UNIT * (beyond < 0))
    # SciPy forms x^a exp(-x)/Gamma(a) through logarithms far from x = a, and by Lanczos' sum near it.
    exponent = Raw.where(gap > 0.39 * a, abs(a * log_x) + x + abs(log_gamma), Raw.minimum(a, 200) + gap)
    # Temme's uniform expansion needs no such factor.
    exponent = Raw.where((a > 200) & (gap < 4.4 * root) & (gap < 0.29 * a), 10, exponent)
    noise = 16 * value + smaller * (Raw.where(a < 2, 300, 100) + 4 * exponent + 4 * root * (gap > 4.4 * root))
    # Just outside its asymptotic expansion SciPy cuts the series off after 2000 terms.
    cut_short = (a > 2e4) & (x < a - 4.4 * root) & (x > 0.97 * a)

    def sensitivities() -> list[tuple[Any, Any]]:
        rate = abs(log_x - np.log(a)) + 2 / a + 2 / root
        density = 1.1 * np.exp((a - 1) * log_x - x - log_gamma)
        return [(smaller * rate, 0.5 / rate), (density, Raw.maximum(x / (2 + gap + root), beyond))]

    return _within((a > 1e-3) & (a < 1e7) & (x > 0) & ~cut_short, noise), sensitivities


def _incomplete_beta(a: Any, b: Any, x: Any, value: Any) -> Model:
    n, smaller = a + b, Raw.minimum(value, 1 - value + UNIT)
    gap, depth = abs(a - n * x), -np.log(Raw.maximum(smaller, 1e-300))
    spread = np.sqrt(a * b / n)
    # SciPy raises x and 1 - x to the powers a and b through their distances from the mean.
    noise = 24 * value + smaller * (400 + 16 * (gap + spread + depth))
    trusted = (Raw.minimum(a, b) > SMALL_BETA) & (n < 1e9) & (x > 1e-290) & (x < 1) & (value > 1e-250)

    def sensitivities() -> list[tuple[Any, Any]]:
        log_x, log_y, psi = np.log(x), np.log1p(-x), ufunc("digamma")
        density = 1.1 * np.exp((a - 1) * log_x + (b - 1) * log_y - ufunc("betaln")(a, b))
        # The slope in a is the covariance of log X with the tail's indicator.
        rates = [abs(log - psi(c) + psi(n)) + 2 / c + 2 / np.sqrt(c) for log, c in ((log_x, a), (log_y, b))]
        reach = x * (1 - x) / (2 + gap + spread)
        return [*((smaller * rate * 2, 0.5 / rate) for rate in rates), (density, reach)]

    return _within(trusted, noise), sensitivities


def _inverse_error(distance: Any, value: Any) -> Model:
    """Model erfinv or erfcinv at that distance from the nearer end of its domain."""
    return _within(distance > 1e-290, 12 * abs(value)), lambda: [
        (np.exp(value * value) / _ERF_SLOPE, distance)
    ]


def _elliptic(m: Any, value: Any) -> Model:
    # Both K and E change by less than their value times the relative change of 1 - m.
    return _within(m < 1, 16 * value), lambda: [(value / (1 - m), 1 - m)]


def _lambertw(x: Any, value: Any) -> Model:
    slope = np.exp(-value) / (1 + value)
    return _within(x > -0.36, 8 * abs(value) / Raw.minimum(1 + value, 1)), lambda: [(slope, x + 0.367)]


def _zeta(s: Any, value: Any) -> Model:
    return _within(s > 1, 16 * value), lambda: [(1 / (s - 1) ** 2, (s - 1) / 2)]


def _bessel(order: Any, x: Any, envelope: Any, growth: Any, trusted: Any, extra: Any) -> Model:
    """Model a Bessel function whose size is `envelope`, and whose logarithmic slope in x is `growth`."""
    size = abs(x)
    depth = np.log1p(2 * (order + 1) / size)
    # Until the expansion in 1/x takes over, the factor (x/2)^order / order! goes through logarithms.
    factor = order * (8 + 5 * depth + 4 * np.log1p(order)) * (size < 30 + order**2)
    trusted = trusted & (order >= 0) & (size > 1e-100) & (size < 1e8) & ((x > 0) | (order % 1 == 0))
    # SciPy flushes to zero well above the least float64.
    noise = _within(trusted & (envelope > 1e-280), envelope * (48 + factor + extra))
    return noise, lambda: [
        (envelope * (2 + depth), (x > 0) / (4 + 2 * depth)),
        (envelope * growth, 0.5 / growth),
    ]


def _fractional(order: Reals, x: Reals, low: float, high: float, noise: float) -> Any:
    """Return the extra noise of Miller's recurrence or Temme's series, which other than whole orders use."""
    return noise * ((order % 1 != 0) & (low < x) & (x < high))


def _oscillating(order: Any, x: Any, value: Any, extra: Any) -> Model:
    size = abs(x)
    amplitude = 0.8 / np.sqrt(np.sqrt(abs(size - order) * (size + order) + 0.5 * order ** (4 / 3) + 0.4))
    envelope = Raw.maximum(abs(value), amplitude * (size >= order))
    phase = size * (size < order**2) * Raw.where(order > 20, 14, 3)
    trusted = (order <= 80) | ((order <= 200) & (size < 600))
    return _bessel(order, x, envelope, 1 + (order + 1) / size, trusted, extra + phase)


def _modified(order: Any, x: Any, value: Any, extra: Any = 0) -> Model:
    return _bessel(order, x, abs(value), 1 + (order + 1) / abs(x), (order <= 200) & (abs(x) < 600), extra)


def _scaled(order: Any, x: Any, value: Any) -> Model:
    extra = _fractional(order, x, 2, 25, 1400)
    return _bessel(order, x, value, (order + 1) / x, (x > 0) & (order <= 1500), extra)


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
    "besselj": lambda order, x, value: _oscillating(order, x, value, _fractional(order, x, 2, 25, 1400)),
    "bessely": lambda order, x, value: _oscillating(order, x, value, _fractional(order, x, 0, 2.2, 200)),
    "besseli": _modified,
    "besselk": lambda order, x, value: _modified(order, x, value, _fractional(order, x, 0, 2.2, 3000)),
    "ive": _scaled,
    "beta_p": _incomplete_beta,
    "beta_q": _incomplete_beta,
    "erfinv": lambda x, value: _inverse_error(1 - abs(x), value),
    "erfcinv": lambda x, value: _inverse_error(Raw.minimum(x, 2 - x), value),
    "elliptic_k": _elliptic,
    "elliptic_e": _elliptic,
    "lambertw": _lambertw,
    "zeta": _zeta,
    "si": lambda x, value: (8 * abs(value), lambda: [(1 / Raw.maximum(abs(x), 1), Raw.maximum(abs(x), 1))]),
}
COMPLEX_MODELS: dict[str, Callable[..., Model]] = {
    "erf": _complex_erf,
    "erfc": _complex_erf,
    "erfcx": _complex_erfcx,
    "gamma": _complex_gamma,
}
NEVER_NEGATIVE = {"erfc", "erfcx", "ndtr", "gamma_p", "gamma_q", "beta_p", "beta_q", "besselk", "ive"}
# Of these only the form with one argument has a model.
SHORT_FORMS = {"elliptic_e", "lambertw", "zeta"}
