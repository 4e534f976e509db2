"""The checks and the chunking that the estimators share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .._validate import MAX_ITEMS, Floats, broadcast_shape, finite, positive

# Elements per pass: the temporaries of one chunk then stay in the processor's cache.
CHUNK = 2**14


def observations(x: ArrayLike, se: ArrayLike, least: int, who: str) -> tuple[Floats, Floats]:
    """Return `x`, with at least `least` items along its last axis, and `se` in the same shape."""
    values = finite("x", x)
    if not values.ndim:
        raise ValueError(f"{who} needs a sequence of values, got the single number {values}: pass a list.")
    if values.shape[-1] < least:
        raise ValueError(
            f"{who} needs at least {least} along the last axis of x, got {values.shape[-1]} items."
        )
    if values.shape[-1] > MAX_ITEMS:
        raise ValueError(f"x has {values.shape[-1]} items, past the limit of {MAX_ITEMS}.")
    return values, shaped_like("se", positive("se", se), values)


def shaped_like(name: str, value: Floats, x: Floats) -> Floats:
    """Return a read-only view of `value` in the shape of `x`."""
    try:
        return np.broadcast_to(value, x.shape)
    except ValueError:
        raise ValueError(
            f"{name} has shape {value.shape}, which does not fit x of shape {x.shape}: "
            "pass one number, or one for each item."
        ) from None


def together(**arrays: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the arguments of an elementwise estimator, broadcast against each other."""
    broadcast_shape(arrays)
    return tuple(np.broadcast_arrays(*arrays.values()))


def chunks(count: int, width: int = 1, size: int = CHUNK) -> Iterator[slice]:
    """Cut `count` rows of `width` elements into slices of about `size` elements."""
    step = max(1, size // max(1, width))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))
