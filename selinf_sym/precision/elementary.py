"""How an error in the argument passes through each elementary function, in float64 and mpmath alike."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .ball import Arithmetic, Ball

# A slope is used for errors up to this share of its reach, over which it grows by under STEEPENING.
NEAR = 2.0**-8
STEEPENING = 1.02


class Elementary(NamedTuple):
    """One function of one argument.

    `slope(raw, x, value)` bounds |f'| at the ball x. `reach(raw, x, value)` is a length over which the slope
    changes by a modest factor; it ends at the nearest singularity or branch cut. `far(raw, x, radius)` bounds
    the change of f for errors of any size. `raw` is NumPy or its likeness in mpmath.
    """

    slope: Callable[[Any, Ball, Any], Any]
    reach: Callable[[Any, Ball, Any], Any] = lambda raw, x, value: 1
    far: Callable[[Any, Ball, Any], Any] | None = None
    has_cut: bool = False
    positive: bool = False


def to_cut(raw: Any, z: Any, real: bool) -> Any:
    """Return how far z may move before it crosses the negative axis or, if it is real, zero."""
    return abs(z) if real else raw.where(z.real > 0, abs(z), abs(z.imag))


def _log_reach(raw: Any, x: Ball, value: Any) -> Any:
    return x.size() if x.real else to_cut(raw, x.value, False)


def _outside_unit(raw: Any, x: Ball, value: Any) -> Any:
    return raw.minimum(to_cut(raw, 1 - x.value, x.real), to_cut(raw, 1 + x.value, x.real))


def _outside_imaginary_unit(raw: Any, x: Ball, value: Any) -> Any:
    if x.real:
        return raw.maximum(x.size(), 1)
    return raw.minimum(to_cut(raw, 1 - 1j * x.value, False), to_cut(raw, 1 + 1j * x.value, False))


def _arcsine_slope(raw: Any, x: Ball, value: Any) -> Any:
    return 1 / raw.sqrt(abs(1 - x.value)) / raw.sqrt(abs(1 + x.value))


def _asinh_slope(raw: Any, x: Ball, value: Any) -> Any:
    if x.real:
        return 1 / raw.maximum(x.size(), 1)
    return 1 / raw.sqrt(abs(1j - x.value)) / raw.sqrt(abs(1j + x.value))


def _exp_far(raw: Any, x: Ball, radius: Any) -> Any:
    return 2 * raw.exp(x.value.real + 2 * radius)


def _to_pole(raw: Any, x: Ball, value: Any) -> Any:
    return 1 / (1 + abs(value))


# |cos z|^2 <= 1 + |sin z|^2, and the same with the two exchanged and for sinh and cosh.
_CIRCULAR = Elementary(lambda raw, x, value: 1 if x.real else 1 + abs(value))
_HYPERBOLIC = Elementary(lambda raw, x, value: 1 + abs(value))
_ARCSINE = Elementary(_arcsine_slope, _outside_unit, has_cut=True)

ELEMENTARY = {
    "exp": Elementary(lambda raw, x, value: value if x.real else abs(value), far=_exp_far, positive=True),
    "expm1": Elementary(lambda raw, x, value: abs(value + 1), far=_exp_far),
    "log": Elementary(lambda raw, x, value: 1 / x.size(), _log_reach, has_cut=True),
    "log1p": Elementary(
        lambda raw, x, value: 1 / abs(1 + x.value),
        lambda raw, x, value: to_cut(raw, 1 + x.value, x.real),
        has_cut=True,
    ),
    "sqrt": Elementary(
        lambda raw, x, value: 0.5 / abs(value),
        _log_reach,
        lambda raw, x, radius: 2 * raw.sqrt(x.size() + radius),
        has_cut=True,
        positive=True,
    ),
    "sin": _CIRCULAR,
    "cos": _CIRCULAR,
    "tan": Elementary(lambda raw, x, value: 1 + abs(value) ** 2, _to_pole),
    "sinh": _HYPERBOLIC,
    "cosh": _HYPERBOLIC._replace(positive=True),
    "tanh": Elementary(lambda raw, x, value: abs(1 - value * value), _to_pole),
    "asin": _ARCSINE,
    "acos": _ARCSINE,
    "atan": Elementary(
        lambda raw, x, value: _asinh_slope(raw, x, value) ** 2, _outside_imaginary_unit, has_cut=True
    ),
    "asinh": Elementary(_asinh_slope, _outside_imaginary_unit, has_cut=True),
    "acosh": Elementary(
        _arcsine_slope,
        lambda raw, x, value: raw.minimum(to_cut(raw, x.value - 1, x.real), abs(x.value + 1)),
        has_cut=True,
    ),
    "atanh": Elementary(
        lambda raw, x, value: _arcsine_slope(raw, x, value) ** 2, _outside_unit, has_cut=True
    ),
}


def inherited_error(ar: Arithmetic, function: Elementary, x: Ball, value: Any) -> Any:
    """Bound what the error of x does to `value`, the function at x. None is zero."""
    radius = x.radius()
    if radius is None:
        return None
    raw = ar.raw
    near = radius <= NEAR * function.reach(raw, x, value)
    if raw.all(near):
        return STEEPENING * radius * function.slope(raw, x, value)
    far = ar.unknown() if function.far is None else function.far(raw, x, radius) + ar.tiny
    return raw.where(near, STEEPENING * radius * function.slope(raw, x, value), far) if raw.any(near) else far
