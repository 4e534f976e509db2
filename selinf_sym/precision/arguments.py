"""Arguments of a checked call: as float64 for the first attempt, and exactly for the fallback."""

import math
import numbers
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .._validate import Indices, exact, refuse_masked, require
from .float64.raw import HUGE, TINY, UNIT

# The real and imaginary parts of a number.
Exact = tuple[Fraction, Fraction]

_INFINITY = np.float64(np.inf).view(np.uint64)


class Argument(NamedTuple):
    """The float64 or complex128 `value`, its `error` if converting changed it, and the numbers as `given`."""

    value: Any
    error: Any
    given: Any


def exactly(name: str, number: Any) -> Exact:
    """Return the real and imaginary parts of one number."""
    if isinstance(number, numbers.Complex) and not isinstance(number, numbers.Real):
        return exact(name, number.real), exact(name, number.imag)
    if hasattr(number, "as_real_imag"):
        real, imaginary = number.as_real_imag()
        if not (real.is_Number and imaginary.is_Number):
            raise TypeError(
                f"{name} must be a float or a fraction, got {number}: substitute that in the expression, or "
                "pass its digits from .evalf()."
            )
        return exact(name, real), exact(name, imaginary)
    return exact(name, number), Fraction(0)


def as_given(name: str, argument: Any) -> Any:
    """Return an array that holds each number unchanged."""
    refuse_masked(name, argument)
    array = np.asarray(argument)
    if array.dtype.kind not in "biufcOU":
        raise TypeError(f"{name} must hold numbers, got {array.dtype}.")
    if isinstance(argument, list | tuple) and (
        array.dtype.kind == "U" or (array.dtype.kind in "fc" and np.max(abs(array), initial=0) >= 2**53)
    ):
        # NumPy has given a mixed list one type, turning floats into text or long integers into floats.
        return np.array(argument, dtype=object)
    return array.astype(int) if array.dtype.kind == "b" else array


def is_plain_number(argument: Any) -> bool:
    """Tell one finite number that is a float64, or an integer that float64 holds."""
    return (
        math.isfinite(argument)
        if isinstance(argument, float)
        else type(argument) is int and abs(argument) <= 2**53
    )


def finite_sign(name: str, part: Any, whole: Argument) -> int:
    """Return 1 if a part of an argument has no negative number, else 0. Raise if it is not finite."""
    # As integers, the finite floats without a sign are those below infinity. One pass tells both things.
    if part.dtype.kind == "f" and part.view(np.uint64).max(initial=0) < _INFINITY:
        return 1
    if not np.isfinite(part).all():
        require(name, whole.value, np.isfinite(whole.value), "finite")
    return 0


def convert(name: str, argument: Any) -> Argument:
    """Return one argument, with NumPy scalars for a single number."""
    if is_plain_number(argument):
        return Argument(np.float64(argument), None, argument)
    given = as_given(name, argument)
    kind, width = given.dtype.kind, given.dtype.itemsize
    if (kind == "f" and width <= 8) or (kind in "iu" and _fits(given)):
        return Argument(given.astype(np.float64, copy=False)[()], None, given)
    if kind == "c" and width <= 16:
        return Argument(given.astype(np.complex128, copy=False)[()], None, given)
    parts = [exactly(name, number) for number in given.ravel().tolist()]
    value = np.array([complex(*map(_nearest, pair)) for pair in parts], dtype=complex)
    changed = np.array([pair != (x.real, x.imag) for pair, x in zip(parts, value.tolist(), strict=True)])
    error = np.where(abs(value) < HUGE, changed * (abs(value) * UNIT + TINY), np.nan)
    if kind != "c" and not any(isinstance(x, complex) for x in given.flat) and not any(b for _, b in parts):
        value = value.real
    return Argument(value.reshape(given.shape)[()], error.reshape(given.shape)[()], given)


def _fits(integers: Indices) -> bool:
    return bool(integers.min(initial=0) >= -(2**53) and integers.max(initial=0) <= 2**53)


def _nearest(number: Fraction) -> float:
    return float(number) if abs(number) < HUGE else HUGE


def in_order(names: tuple[str, ...], args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    """Return the values of a call in the order of the names."""
    rest = names[len(args) :]
    if len(args) > len(names) or named.keys() != set(rest):
        got = " and ".join([f"{len(args)} arguments", *named])
        raise TypeError(f"expected values for ({', '.join(names)}), got {got}.")
    return (*args, *(named[name] for name in rest)) if rest else args
