"""FLINT's ball arithmetic as an arithmetic for the emitted formulas, on single balls or object arrays."""

import copyreg
import operator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from ..precision import Kernel


def to_ball(value: Any) -> Any:
    """Return a ball that holds an exact number, at the current precision."""
    if not isinstance(value, int | Fraction):
        from ..symbolic.constants import enclose_constant

        return enclose_constant(value, ctx.prec)
    return arb(value if type(value) is int else fmpq(value.numerator, value.denominator))


def to_array(values: Any) -> Any:
    return np.fromiter(values, object)


def _pickled(ball: Any) -> tuple[Any, ...]:
    return arb, tuple(tuple(map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))


# A certified rule holds balls, which python-flint cannot pickle, and may have to leave a worker process.
copyreg.pickle(arb, _pickled)


class _Arithmetic:
    """The functions that the kernels of rules and cubatures call. Integer arguments become balls."""

    abs = np.abs
    power = operator.pow
    gamma = staticmethod(arb.gamma)
    sqrt = np.frompyfunc(lambda x: arb(x).sqrt(), 1, 1)
    exp = np.frompyfunc(lambda x: arb(x).exp(), 1, 1)
    log = np.frompyfunc(lambda x: arb(x).log(), 1, 1)

    @property
    def pi(self) -> Any:
        return arb.pi()

    def ratio(self, top: int, bottom: int) -> Any:
        return arb(top) / bottom

    def log_ndtr(self, x: Any) -> Any:
        return np.log(np.frompyfunc(arb.erfc, 1, 1)(x / -self.sqrt(2)) / 2)


_ARITHMETIC = _Arithmetic()


def evaluate(kernel: Kernel, *args: Any) -> Any:
    """Return balls that hold the kernel's true values."""
    # Python would divide two integers in float64.
    return kernel.formula(_ARITHMETIC, *(x if isinstance(x, np.ndarray | arb) else to_ball(x) for x in args))
