"""Newton's method for many monotone equations at once, kept safe by a bracket."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, Indices
from ..errors import PrecisionError

MAX_STEPS = 200


def solve_increasing(
    equation: Callable[[Floats, Indices], tuple[Floats, Floats]],
    start: ArrayLike,
    lower: ArrayLike = -np.inf,
    upper: ArrayLike = np.inf,
    *,
    rtol: float,
    atol: float = 0.0,
    what: str,
) -> Floats:
    """Return the root of each increasing function, as a flat array.

    `equation(x, rows)` gives the values and slopes at `x` of the equations numbered `rows`, those still
    unsolved. A value may be infinite if its sign is right. Each root lies between `lower` and `upper`, and
    is done when its step is at most `atol + rtol * |x|`. A step that leaves the bracket, or fails to halve
    the step before last, gives way to bisection, or to doubling while the bracket is open. `what` names
    the unknown in the PrecisionError that a failure raises.

    >>> solve_increasing(lambda x, rows: (x**3 - 8, 3 * x**2), 1.0, rtol=1e-15, what="the cube root")
    array([2.])
    """
    x, low, high = (np.array(a, dtype=float).ravel() for a in np.broadcast_arrays(start, lower, upper))
    roots = np.empty_like(x)
    rows = np.arange(x.size)
    last = before_last = np.full_like(x, np.inf)
    for _ in range(MAX_STEPS):
        if not rows.size:
            return roots
        value, slope = equation(x, rows)
        if np.count_nonzero(np.isnan(value)):
            break
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        with np.errstate(all="ignore"):
            new = np.where(exact := value == 0, x, x - value / slope)
            step, tolerance = np.abs(new - x), atol + rtol * np.abs(x)
            progress = (new > low) & (new < high) & ((2 * step <= before_last) | np.isinf(high - low))
            good = progress | ((step <= tolerance) & (slope < np.inf)) | exact
            if np.count_nonzero(good) < good.size:
                middle = low / 2 + high / 2
                outward = x - np.sign(value) * np.maximum(1, np.abs(x))
                new = np.where(good, new, np.where(np.isfinite(middle), middle, outward))
                step = np.abs(new - x)
        x, last, before_last = new, step, last
        done = step <= tolerance
        if (rest := (~done).nonzero()[0]).size < rows.size:
            roots[rows] = np.minimum(np.maximum(x, low), high)
            x, low, high, rows, last, before_last = (a[rest] for a in (x, low, high, rows, last, before_last))
    raise PrecisionError(f"the iteration for {what} did not converge.")
