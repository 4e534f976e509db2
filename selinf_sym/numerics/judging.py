"""Three ways to evaluate a kernel inside a numerical method. Each gives a `Bounded` for each output.

A method iterates with `plain`, judges its final answer with `bounded`, and turns to `refined` if the bound
is too wide.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..precision import Bounded, Kernel

Evaluate = Callable[..., Any]

# The relative error of one float64 operation.
UNIT = 2.0**-53
# A refined value may round to zero below this.
NEGLIGIBLE = 1e-300


def plain(kernel: Kernel, *args: Any) -> Any:
    """Return the float64 values, with their errors left at zero."""
    values = kernel.value(*args)
    return tuple(Bounded(x, 0.0) for x in values) if type(values) is tuple else Bounded(values, 0.0)


def bounded(kernel: Kernel, *args: Any) -> Any:
    """Return the float64 values with the kernel's bounds on their errors."""
    return kernel.bounded(*args)


def refined(kernel: Kernel, *args: Any) -> Bounded | tuple[Bounded, ...]:
    """Return values that are right but for their last bit, from whatever precision that takes."""
    result = Kernel(kernel.formula, rtol=4 * UNIT, atol=NEGLIGIBLE).explain(*args)
    if type(result.value) is tuple:
        return tuple(map(Bounded, result.value, result.error_bound))
    return Bounded(result.value, result.error_bound)


def exponential(log: Bounded) -> Bounded:
    """Return exp of a real or complex logarithm. Where that underflows, so does its error."""
    value = np.exp(log.value)
    if not np.any(log.error):
        return Bounded(value, 0.0)
    # Beside the logarithm's own error, a sum of a few terms made it, and exp rounds.
    error = log.error + UNIT * (16 + 4 * np.abs(log.value))
    return Bounded(value, np.exp(log.value.real + error) * np.minimum(error, 1))
