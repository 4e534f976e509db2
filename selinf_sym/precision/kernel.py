"""An emitted formula, callable plainly, with a bound, or checked against a tolerance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .._validate import MAX_DIGITS, broadcast_shape, integer, require
from .arguments import Argument, Exact, as_given, convert
from .ball import SAFETY, Ball, Bounded, plus
from .floats import run_bounded
from .plain import Plain
from .raw import UNIT, Raw, common_shape

# Elements per pass. The temporaries stay in the cache, and from 2^14 to here the time still falls.
CHUNK = 2**16
FLOAT_BITS = 53

_PLAIN = Plain()


@dataclass(frozen=True)
class Explanation:
    """How each element of a checked call was obtained.

    Attributes
    ----------
    value
        What the call returns.
    error_bound
        A bound on the absolute error of `value`.
    fell_back
        True where mpmath gave the value.
    float_bound
        The bound that float64 reached, infinite where it gave none.
    bits
        The working precision that met the tolerance.
    """

    value: Any
    error_bound: Any
    fell_back: Any
    float_bound: Any
    bits: Any

    def __repr__(self) -> str:
        shown = ("value", "error_bound", "fell_back", "float_bound", "bits")
        rows = (
            f"{name:<12}{np.array2string(np.asarray(getattr(self, name)), prefix=' ' * 12)}" for name in shown
        )
        count = (
            f"{np.count_nonzero(self.fell_back)} of {np.size(self.fell_back)} elements fell back to mpmath"
        )
        return "\n".join([count, *rows])


class Kernel:
    """A formula `formula(ar, *args)` over an arithmetic `ar`, with the tolerance of its checked calls."""

    def __init__(self, formula: Callable[..., Any], rtol: float = 1e-13, atol: float = 0.0) -> None:
        self.formula = formula
        self.rtol = rtol
        self.atol = atol
        self.names = formula.__code__.co_varnames[1 : formula.__code__.co_argcount]
        self.__doc__ = formula.__doc__

    def value(self, *args: Any) -> Any:
        """Evaluate in plain NumPy, with no bound: for the steps of an iteration that checks its own end."""
        return self.formula(_PLAIN, *map(_floating, args))

    def bounded(self, *args: Any) -> Any:
        """Return a `Bounded`, or one for each output, and never fall back. Arguments may be `Bounded`.

        An infinite argument can be compared, but arithmetic on it has no bound.
        """
        values = [_floating(x.value if type(x) is Bounded else x) for x in args]
        errors = [_floating(x.error) if type(x) is Bounded else None for x in args]
        balls = run_bounded(self.formula, values, errors)
        shape = common_shape(*values, *errors)
        with np.errstate(all="ignore"):
            return _unwrap([Bounded(_spread(x.value, shape), _spread(_bound(x), shape)) for x in balls])

    def __call__(self, /, *args: Any, digits: int | None = None, **named: Any) -> Any:
        """Return the value within `atol + rtol * |value|`, or to `digits` digits, or raise PrecisionError."""
        args = self._in_order(args, named)
        if digits is not None:
            return self._to_digits(args, digits).value
        arguments = [convert(name, x) for name, x in zip(self.names, args, strict=True)]
        if all(x.value.ndim == 0 and x.error is None and math.isfinite(abs(x.value)) for x in arguments):
            balls = run_bounded(self.formula, [x.value for x in arguments], [None] * len(args))
            if all(self._misses(ball) is None for ball in balls):
                return _unwrap([ball.value for ball in balls])
        return self._to_floats(arguments, explain=False).value

    def explain(self, /, *args: Any, digits: int | None = None, **named: Any) -> Explanation:
        """Make the same call, and tell which elements fell back and what their error bounds are."""
        args = self._in_order(args, named)
        if digits is not None:
            return self._to_digits(args, digits)
        return self._to_floats([convert(n, x) for n, x in zip(self.names, args, strict=True)], explain=True)

    def vanishes(self, output: int, args: Sequence[Exact]) -> bool:
        """Prove that an output is exactly zero where no precision can show it. A bare kernel cannot."""
        return False

    def _in_order(self, args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        rest = self.names[len(args) :]
        if len(args) > len(self.names) or named.keys() != set(rest):
            got = " and ".join([f"{len(args)} arguments", *named])
            raise TypeError(f"expected values for ({', '.join(self.names)}), got {got}.")
        return (*args, *(named[name] for name in rest)) if rest else args

    def _misses(self, ball: Ball) -> Any:
        """Return where a ball misses the tolerance, or None if it does nowhere."""
        # Dividing by 1 + rtol makes the tolerance relative to the true value.
        spare = self.rtol / (SAFETY * (1 + self.rtol)) - ball.roundings * UNIT
        if ball.error is None and spare >= 0:
            return None
        allowed = spare * ball.size()
        if self.atol:
            allowed += self.atol / (SAFETY * (1 + self.rtol))
        meets = (0 if ball.error is None else ball.error) <= allowed
        return None if Raw.all(meets) else ~meets

    def _to_floats(self, arguments: list[Argument], explain: bool) -> Explanation:
        shape = broadcast_shape({name: x.value for name, x in zip(self.names, arguments, strict=True)})
        values, bounds, missed = self._first_pass(arguments, shape, explain)
        errors = [bound.copy() for bound in bounds]
        bits = np.full(missed.size if explain else 0, FLOAT_BITS)
        if missed.any():
            rows = missed.nonzero()[0]
            refined = self._fall_back(arguments, shape, rows, values)
            for place in range(len(values)):
                column = np.array([point.values[place] for point in refined])
                values[place] = values[place].astype(np.result_type(values[place], column), copy=False)
                values[place][rows] = column
                if explain:
                    errors[place][rows] = [point.errors[place] for point in refined]
                    bits[rows] = [point.bits for point in refined]
        if not explain:
            return Explanation(_shaped(values, shape), None, None, None, None)
        return Explanation(*(_shaped(parts, shape) for parts in (values, errors, [missed], bounds, [bits])))

    def _first_pass(self, arguments: list[Argument], shape: Any, explain: bool) -> tuple[Any, Any, Any]:
        """Return each output's flat float64 values and, to explain, its bounds; and where any misses."""
        size = math.prod(shape)
        flat = [(_flat(x.value, shape), _flat(x.error, shape)) for x in arguments]
        values: list[Any] = []
        bounds: list[Any] = []
        missed = np.zeros(size, bool)
        for start in range(0, max(size, 1), CHUNK):
            rows = slice(start, start + CHUNK)
            chunk = [_cut(value, rows) for value, _ in flat]
            for name, part, whole in zip(self.names, chunk, arguments, strict=True):
                if not np.isfinite(part).all():
                    require(name, whole.value, np.isfinite(whole.value), "finite")
            balls = run_bounded(self.formula, chunk, [_cut(error, rows) for _, error in flat])
            if not values:
                values = [np.empty(size, ball.value.dtype) for ball in balls]
                bounds = [np.empty(size) for _ in balls] if explain else []
            for place, ball in enumerate(balls):
                if not ball.real:
                    values[place] = values[place].astype(complex, copy=False)
                values[place][rows] = ball.value
                with np.errstate(all="ignore"):
                    if (misses := self._misses(ball)) is not None:
                        missed[rows] |= misses
                    if explain:
                        bounds[place][rows] = _bound(ball)
        return values, bounds, missed

    def _fall_back(self, arguments: list[Argument], shape: Any, rows: Any, values: list[Any]) -> list[Any]:
        """Return the mpmath result for each row. Equal arguments are evaluated once."""
        from .fallback import Request, to_float

        request = Request(self.formula, self.names, self.atol, self.vanishes)
        real = [all(x.dtype.kind == "f" for x in (value, *(a.value for a in arguments))) for value in values]
        columns = [np.broadcast_to(x.given, shape).flat[rows].tolist() for x in arguments]
        refine = cache(lambda *args: to_float(request, args, self.rtol, real))
        return [refine(*args) for _, *args in zip(rows, *columns, strict=True)]

    def _to_digits(self, args: Sequence[Any], digits: int) -> Explanation:
        from .fallback import Request, to_digits

        digits = integer("digits", digits, 1, MAX_DIGITS)
        request = Request(self.formula, self.names, self.atol, self.vanishes)
        given = [as_given(name, x) for name, x in zip(self.names, args, strict=True)]
        shape = broadcast_shape(dict(zip(self.names, given, strict=True)))
        columns = [np.broadcast_to(x, shape).ravel().tolist() for x in given]
        points = zip(range(math.prod(shape)), *columns, strict=True)
        refined = [to_digits(request, point, digits) for _, *point in points]
        if not refined:
            return self._to_floats([convert(n, x) for n, x in zip(self.names, given, strict=True)], True)
        values = _shaped(list(np.array([r.values for r in refined], object).T), shape)
        errors = _shaped(list(np.array([r.errors for r in refined], object).T), shape)
        bits = _shaped([np.array([r.bits for r in refined])], shape)
        return Explanation(values, errors, np.full(shape, True)[()], np.full(shape, np.inf)[()], bits)


def _floating(x: Any) -> Any:
    if type(x) is np.ndarray and x.dtype.char in "dD" and x.ndim:
        return x
    if isinstance(x, float | int):
        return np.float64(x)
    x = np.asarray(x)
    return x.astype(np.result_type(x, np.float64), copy=False)[()]


def _bound(ball: Ball) -> Any:
    """Return the whole bound of a ball, infinite where none is known."""
    return np.fmin(SAFETY * plus(ball.size() * (ball.roundings * UNIT), ball.error), np.inf)


def _spread(part: Any, shape: tuple[int, ...]) -> Any:
    return part if np.shape(part) == shape else np.broadcast_to(part, shape).copy()


def _flat(part: Any, shape: tuple[int, ...]) -> Any:
    if part is None or part.ndim == 0:
        return part
    return part.flat[0] if part.size == 1 else np.broadcast_to(part, shape).reshape(-1)


def _cut(part: Any, rows: slice) -> Any:
    return part if part is None or part.ndim == 0 else part[rows]


def _shaped(parts: Sequence[Any], shape: tuple[int, ...]) -> Any:
    return _unwrap([part.reshape(shape)[()] for part in parts])


def _unwrap(outputs: Sequence[Any]) -> Any:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)
