"""Make FLINT's balls from exact parameters, hold them in arrays, and pickle them."""

import copyreg
from typing import Any

import numpy as np
from flint import arb, ctx

from ..precision import Kernel, balls


def to_ball(value: Any) -> arb | np.ndarray:
    """Return a ball that holds an exact number, a SymPy constant included, at the current precision."""
    if hasattr(value, "free_symbols"):
        from ..expressions.constants import enclose_constant

        return enclose_constant(value, ctx.prec)
    return balls.to_ball(value)


def to_array(values: Any) -> np.ndarray:
    return np.fromiter(values, object)


def evaluate(kernel: Kernel, *args: Any) -> Any:
    """Return balls that hold the kernel's true values."""
    return balls.evaluate(kernel, *map(to_ball, args))


def _pickled(ball: arb) -> tuple[Any, ...]:
    return arb, tuple(tuple(map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))


# A certified rule holds balls, which python-flint cannot pickle, and may have to leave a worker process.
copyreg.pickle(arb, _pickled)
