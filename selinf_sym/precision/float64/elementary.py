"""How an error in the argument passes through each elementary function."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._validate import Reals
from .raw import TINY, Raw
from .tracked import Tracked

# An argument's error is multiplied by the function's slope only if it is below NEAR times `Elementary.reach`.
# Within that distance the slope grows by a factor below STEEPENING.
NEAR = 2.0**-8
STEEPENING = 1.02


class Elementary(NamedTuple):
    """One function of one argument.

    `slope(x, value)` bounds |f'| at the number x. `reach(x, value)` is a length over which the slope
    changes by a modest factor; it ends at the nearest singularity or branch cut. `far(x, radius)` bounds
    the change of f for errors of any size.
    """

    slope: Callable[[Tracked, Any], Any]
    reach: Callable[[Tracked, Any], Any] = lambda x, value: 1
    far: Callable[[Tracked, Any], Any] | None = None
    has_cut: bool = False
    positive: bool = False


def to_cut(z: Any, real: bool) -> Any:
    """Return how far z may move before it crosses the negative axis or, if it is real, zero."""
    return abs(z) if real else Raw.where(z.real > 0, abs(z), abs(z.imag))


def _log_reach(x: Tracked, value: complex | np.ndarray) -> Reals:
    return x.size() if x.real else to_cut(x.value, False)


def _outside_unit(x: Tracked, value: complex | np.ndarray) -> Reals:
    return Raw.minimum(to_cut(1 - x.value, x.real), to_cut(1 + x.value, x.real))


def _outside_imaginary_unit(x: Tracked, value: complex | np.ndarray) -> Reals:
    if x.real:
        return Raw.maximum(x.size(), 1)
    return Raw.minimum(to_cut(1 - 1j * x.value, False), to_cut(1 + 1j * x.value, False))


def _arcsine_slope(x: Tracked, value: complex | np.ndarray) -> Reals:
    return 1 / np.sqrt(abs(1 - x.value)) / np.sqrt(abs(1 + x.value))


def _asinh_slope(x: Tracked, value: complex | np.ndarray) -> Reals:
    if x.real:
        return 1 / Raw.maximum(x.size(), 1)
    return 1 / np.sqrt(abs(1j - x.value)) / np.sqrt(abs(1j + x.value))


def _exp_far(x: Tracked, radius: Reals) -> Reals:
    return 2 * np.exp(x.value.real + 2 * radius)


def _to_pole(x: Tracked, value: Any) -> Any:
    return 1 / (1 + abs(value))


# |cos z|^2 <= 1 + |sin z|^2, and the same with the two exchanged and for sinh and cosh.
_CIRCULAR = Elementary(lambda x, value: 1 if x.real else 1 + abs(value))
_HYPERBOLIC = Elementary(lambda x, value: 1 + abs(value))
_ARCSINE = Elementary(_arcsine_slope, _outside_unit, has_cut=True)

ELEMENTARY = {
    "exp": Elementary(lambda x, value: value if x.real else abs(value), far=_exp_far, positive=True),
    "expm1": Elementary(lambda x, value: abs(value + 1), far=_exp_far),
    "log": Elementary(lambda x, value: 1 / x.size(), _log_reach, has_cut=True),
    "log1p": Elementary(
        lambda x, value: 1 / abs(1 + x.value),
        lambda x, value: to_cut(1 + x.value, x.real),
        has_cut=True,
    ),
    "sqrt": Elementary(
        lambda x, value: 0.5 / abs(value),
        _log_reach,
        lambda x, radius: 2 * np.sqrt(x.size() + radius),
        has_cut=True,
        positive=True,
    ),
    "sin": _CIRCULAR,
    "cos": _CIRCULAR,
    "tan": Elementary(lambda x, value: 1 + abs(value) ** 2, _to_pole),
    "sinh": _HYPERBOLIC,
    "cosh": _HYPERBOLIC._replace(positive=True),
    "tanh": Elementary(lambda x, value: abs(1 - value * value), _to_pole),
    "asin": _ARCSINE,
    "acos": _ARCSINE,
    "atan": Elementary(lambda x, value: _asinh_slope(x, value) ** 2, _outside_imaginary_unit, has_cut=True),
    "asinh": Elementary(_asinh_slope, _outside_imaginary_unit, has_cut=True),
    "acosh": Elementary(
        _arcsine_slope,
        lambda x, value: Raw.minimum(to_cut(x.value - 1, x.real), abs(x.value + 1)),
        has_cut=True,
    ),
    "atanh": Elementary(lambda x, value: _arcsine_slope(x, value) ** 2, _outside_unit, has_cut=True),
}


def inherited_error(function: Elementary, x: Tracked, value: complex | np.ndarray) -> Reals | None:
    """Bound what the error of x does to `value`, the function at x. None is zero."""
    radius = x.radius()
    if radius is None:
        return None
    near = radius <= NEAR * function.reach(x, value)
    if Raw.all(near):
        return STEEPENING * radius * function.slope(x, value)
    far = np.nan if function.far is None else function.far(x, radius) + TINY
    return Raw.where(near, STEEPENING * radius * function.slope(x, value), far) if Raw.any(near) else far
