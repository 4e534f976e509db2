"""What the public functions do on entry. Each error names the argument and its value."""

import functools
import inspect
import numbers
import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Reals = Floats | float
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

MAX_DIGITS = 5000
MAX_ITEMS = 10**7
SELECTIONS = ("largest", "smallest", "absolute")
# An exact number with a decimal exponent beyond this would take seconds to write out.
MAX_EXPONENT = 100_000
# NumPy's arrays have at most this many axes, so nothing nested deeper is read as numbers.
MAX_AXES = 64

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def default_errors(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run under NumPy's default error state: all of `public` for a property that calls no SciPy function."""
    return np.errstate(all="warn", under="ignore")(function)


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a call that users make: it refuses masked entries, and ignores the caller's error state.

    The call runs under the default error states of NumPy and `scipy.special`, and restores the caller's.
    A method or property that computes on demand needs the mark too. A generator's body runs outside it.
    """
    run = default_errors(function)

    @functools.wraps(function)
    def call(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        if _has_masked([*args, *options.values()]):
            for name, value in inspect.signature(function).bind(*args, **options).arguments.items():
                refuse_masked(name, list(value.values()) if isinstance(value, dict) else value)
        # A caller who has not loaded SciPy has not changed its state.
        special: Any = sys.modules.get("scipy.special")
        if hasattr(special, "errstate"):
            state = special.geterr()
            state["memory"] = "ignore"
            if {*state.values()} != {"ignore"}:
                with special.errstate(all="ignore"):
                    return run(*args, **options)
        return run(*args, **options)

    return call


def integer(name: str, value: object, least: int = 0, limit: int | None = None) -> int:
    """Return `value` as an int that is at least `least` and at most `limit`. 3.0 and 1e6 count as whole."""
    if type(value) is int and least <= value and (limit is None or value <= limit):
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"{name} must be an integer, got {value!r}.")
    if value != value or value in (np.inf, -np.inf) or value != int(value):  # type: ignore[arg-type]
        raise ValueError(f"{name} must be an integer, got {value}.")
    whole = int(value)  # type: ignore[arg-type]
    if whole < least:
        raise ValueError(f"{name} must be at least {least}, got {whole}.")
    if limit is not None and whole > limit:
        raise ValueError(f"{name} = {whole} is past the limit of {limit}.")
    return whole


def exact(name: str, value: Any) -> Fraction:
    """Return a Python, NumPy, mpmath or SymPy number, or a string such as "0.1" or "3/2", exactly."""
    try:
        if isinstance(value, numbers.Rational):
            return Fraction(int(value.numerator), int(value.denominator))
        if isinstance(value, str | Decimal):
            exponent = re.search(r"[eE]([-+]?[\d_]+)", str(value))
            if not exponent or abs(int(exponent[1])) <= MAX_EXPONENT:
                return Fraction(value)
        elif hasattr(value, "_mpf_"):
            sign, mantissa, shift, bits = value._mpf_
            if bits < 0:
                raise ValueError
            if abs(shift + bits) <= 4 * MAX_EXPONENT:
                return (-1) ** sign * int(mantissa) * Fraction(2) ** shift
        else:
            return Fraction(*value.as_integer_ratio())
    except (ValueError, OverflowError, ZeroDivisionError):
        raise ValueError(f"{name} must be a finite number, got {value!r}.") from None
    except AttributeError:
        raise TypeError(f"{name} must be a real number, got {value!r}.") from None
    raise ValueError(f"the exponent of {name} = {value} is past the limit of {MAX_EXPONENT}.")


def exact_array(name: str, value: object) -> np.ndarray:
    """Return an array of the fractions that the numbers or decimal strings in `value` stand for."""
    return np.asarray(np.frompyfunc(lambda number: exact(name, number), 1, 1)(np.array(value, dtype=object)))


def require(name: str, values: Floats, good: Mask | np.bool_, condition: str) -> None:
    """Raise "`name` must be `condition`", with the first value where `good` is false and its position."""
    if np.count_nonzero(good) < good.size:
        where = np.unravel_index(np.argmin(good), np.shape(good))
        position = f" at position {', '.join(map(str, where))}" if where else ""
        raise ValueError(f"{name} must be {condition}, got {values[where]}{position}.")


def refuse_masked(name: str, value: object) -> None:
    """Raise if `value` has masked entries at any depth, which `np.asarray` would uncover in silence."""
    if _has_masked([value]):
        raise ValueError(f"{name} has masked entries: remove or fill them.")


def _has_masked(values: list[Any]) -> bool:
    """Search one level of nesting at a time, by the types that occur in it, which is quick for long lists."""
    masked = getattr(sys.modules.get("numpy.ma"), "MaskedArray", None)
    if masked is None:
        return False
    searched = (masked, list, tuple, deque)
    for _ in range(MAX_AXES):
        for kind in set(map(type, values)):
            if issubclass(kind, searched):
                break
        else:
            return False
        # Each counts once, since a list may hold itself.
        found = {id(value): value for value in values if isinstance(value, searched)}.values()
        if any(np.count_nonzero(value.mask) for value in found if isinstance(value, masked)):
            return True
        values = list(chain.from_iterable(value for value in found if not isinstance(value, masked)))
    return False


def broadcast_shape(arrays: Mapping[str, Any]) -> tuple[int, ...]:
    """Return the shape to which the named arrays broadcast."""
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise ValueError(f"the shapes do not broadcast together: {shapes}.") from None


def floats(name: str, value: object) -> Floats:
    """Return `value` as a float64 array, which may hold infinities but no NaN."""
    array = _converted(name, value)
    require(name, array, array == array, "a number")
    return array


def _converted(name: str, value: object) -> Floats:
    refuse_masked(name, value)
    try:
        array = np.asarray(value)
        if array.dtype.kind in "cmM" or value is None:
            raise TypeError(f"got {'None' if value is None else array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}.") from None


def finite(name: str, value: object) -> Floats:
    """Return `value` as a float64 array of finite numbers."""
    array = _converted(name, value)
    if np.count_nonzero(good := np.isfinite(array)) < array.size:
        require(name, floats(name, array), good, "finite")
    return array


def positive(name: str, value: object) -> Floats:
    """Return `value` as a float64 array of finite positive numbers."""
    array = finite(name, value)
    require(name, array, array > 0, "positive")
    return array


def probability(name: str, value: object) -> Floats:
    """Return `value` as a float64 array of numbers strictly between 0 and 1."""
    array = floats(name, value)
    require(name, array, (array > 0) & (array < 1), "strictly between 0 and 1")
    return array


def scalar(name: str, array: Floats) -> float:
    """Return the one number in an array that another check has passed."""
    if array.ndim:
        raise ValueError(f"{name} must be a single number, got an array of shape {array.shape}.")
    return float(array)


def choice(name: str, value: object, options: Collection[str]) -> str:
    """Return `value` if it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}; got {value!r}.")
    return value
