"""FLINT's ball arithmetic as an arithmetic for the emitted formulas, on single balls or object arrays."""

import copyreg
import operator
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np
from flint import arb, fmpq

from ..precision import Kernel


def to_ball(value: Fraction | int) -> Any:
    """Return a ball that holds an exact number, at the current precision."""
    return arb(fmpq(value.numerator, value.denominator))


def to_array(values: Any) -> Any:
    return np.fromiter(values, object)


def _pickled(ball: Any) -> tuple[Any, ...]:
    return arb, tuple(tuple(map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))


# A certified rule holds balls, which python-flint cannot pickle, and may have to leave a worker process.
copyreg.pickle(arb, _pickled)

_ARITHMETIC = SimpleNamespace(
    ratio=lambda top, bottom: arb(top) / bottom, abs=abs, sqrt=np.sqrt, power=operator.pow, gamma=arb.gamma
)


def evaluate(kernel: Kernel, *args: Any) -> Any:
    """Return balls that hold the kernel's true values."""
    # Python would divide two integers in float64.
    return kernel.formula(_ARITHMETIC, *(to_ball(x) if isinstance(x, int | Fraction) else x for x in args))
