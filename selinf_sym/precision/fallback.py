"""What float64 leaves: FLINT's balls at rising precision, many elements at a time and then one by one."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from flint import acb, arb, fmpq

from .._contexts import flint_precision
from .._validate import Floats, Indices, Mask
from ..errors import PrecisionError
from .arguments import Exact, exactly
from .arithmetic import Formula
from .balls import BALLS, to_ball
from .balls.budget import SECONDS, OverBudget, afford, budget
from .balls.exact import Rationals, Undecided, Undefined, Value

# A float is rounded from a ball this narrow, which adds 1/64 to its error.
FLOAT_GOAL = 59
# The first attempt holds the product of two float64 numbers exactly.
SPARE_BITS = 69
# A higher precision is reached by doubling from here, so that each step foretells the cost of the next.
FIRST_BITS = 512
# Enough for a sum that cancels through 5000 digits.
MAX_LOST_BITS = 17_000
# Up to this many lost bits, elements go together. Then each is tested for being exactly zero.
SHARED_LOST_BITS = 1000
PATIENCE_SECONDS = 0.05
# Batches grow while they take less than this, which is also how long other threads wait for FLINT.
BATCH_SECONDS = 0.02
MAX_BATCH = 4096

_ACCURACY = np.frompyfunc(methodcaller("rel_accuracy_bits"), 1, 1)
_TYPE = np.frompyfunc(type, 1, 1)


class Evaluation(NamedTuple):
    """A formula at `size` points, and what is asked of it.

    A column holds one argument as it was given, or one number for all points. Each output is wanted to
    `goal` bits or within `atol`; `last_atol` serves only once the highest precision has missed the goal.
    `vanishes(output, args)` may prove that an output is zero, and `forms` are the stable forms. With
    `proved`, mpmath is not used.
    """

    formula: Formula
    names: Sequence[str]
    columns: Sequence[Any]
    size: int
    vanishes: Callable[[int, Sequence[Exact]], bool]
    forms: Iterable[Formula]
    goal: int = FLOAT_GOAL
    atol: Any = 0
    last_atol: float = 0
    proved: bool = False

    def point(self, row: int) -> list[Any]:
        return [column.item(row if column.size > 1 else 0) for column in self.columns]

    def fail(self, row: int, reason: str) -> PrecisionError:
        point = ", ".join(f"{name} = {x}" for name, x in zip(self.names, self.point(row), strict=True))
        return PrecisionError(f"no result{' at ' if point else ''}{point}: {reason}.")


class Settled(NamedTuple):
    """Some rows, an object array of balls for each output, and how they were reached."""

    rows: Any
    balls: list[Any]
    bits: int
    by: str = "FLINT"


def settle(evaluation: Evaluation) -> Iterator[Settled]:
    """Yield every row once, with balls that are narrow enough, or raise PrecisionError."""
    done, batch = 0, 1
    while done < evaluation.size:
        rows, start = np.arange(done, min(done + batch, evaluation.size)), time.thread_time()
        try:
            settled, left = _together(evaluation, rows)
        except OverBudget:
            if batch == 1:
                raise evaluation.fail(done, _over_budget("")) from None
            batch = 1
            continue
        yield from settled
        yield from (_alone(evaluation, row) for row in left)
        done += rows.size
        batch = (
            min(4 * batch, MAX_BATCH) if time.thread_time() - start < BATCH_SECONDS else max(batch // 2, 1)
        )


def _over_budget(state: str) -> str:
    return f"it needs more than the {SECONDS:g} seconds of work that one element may take{state}"


def _together(evaluation: Evaluation, rows: Indices) -> tuple[list[Settled], Indices]:
    """Return what bare balls settle at moderate precision, and the rows that are left."""
    settled = []
    bits = evaluation.goal + SPARE_BITS
    if bits > FIRST_BITS:
        return [], rows
    with budget(), np.errstate(all="ignore"):
        while rows.size and bits <= evaluation.goal + SHARED_LOST_BITS:
            start = time.thread_time()
            with flint_precision(bits):
                args = [
                    _balls(*named, rows) for named in zip(evaluation.names, evaluation.columns, strict=True)
                ]
                outputs = evaluation.formula(BALLS, *args)
                balls = [_spread(x, rows.size) for x in (outputs if type(outputs) is tuple else (outputs,))]
                good = np.logical_and.reduce([_is_narrow(evaluation, x) for x in balls])
            if good.any():
                settled.append(Settled(rows[good], [x[good] for x in balls], bits))
            rows, bits = rows[~good], 2 * bits
            # The next pass might take eight times as long, in calls that cannot be stopped.
            if time.thread_time() - start > SECONDS / 8:
                break
    return settled, rows


def _balls(name: str, column: Any, rows: Indices) -> Any:
    def to_exact_ball(number: Any) -> acb | arb:
        real, imaginary = map(to_ball, exactly(name, number))
        return real if imaginary.is_zero() else acb(real, imaginary)

    convert = arb if column.dtype == float or column.dtype.kind in "iu" else to_exact_ball
    if column.size == 1 or rows.size == 1:
        return convert(column.item(rows[0] if column.size > 1 else 0))
    return np.fromiter(map(convert, column[rows].tolist()), object, rows.size)


def _spread(balls: Any, size: int) -> Any:
    return balls if type(balls) is np.ndarray else np.full(size, to_ball(balls), object)


def _is_narrow(evaluation: Evaluation, balls: np.ndarray) -> Mask:
    narrow = _ACCURACY(balls) >= evaluation.goal
    if evaluation.atol:
        narrow[~narrow] = [x.is_finite() and 4 * x.rad() <= evaluation.atol for x in balls[~narrow]]
    return narrow


class _Attempt(NamedTuple):
    """The balls of the outputs if there are any, the bits that each lacks, and what went wrong."""

    ar: Rationals
    balls: list[Any]
    missing: list[float]
    reason: str


def _alone(evaluation: Evaluation, row: int) -> Settled:
    """Settle one row in the exact arithmetic, or say why that cannot be done."""
    exact = [exactly(name, x) for name, x in zip(evaluation.names, evaluation.point(row), strict=True)]
    wanted, ceiling = evaluation.goal + SPARE_BITS, evaluation.goal + MAX_LOST_BITS
    bits, state, start = min(wanted, FIRST_BITS), "", time.thread_time()
    vanishes = cache(lambda place: evaluation.vanishes(place, exact))
    try:
        with budget():
            while True:
                atol = evaluation.last_atol if bits >= ceiling else evaluation.atol
                attempt = _attempt(evaluation._replace(atol=atol), exact, bits)
                # A stable form or a proof takes far longer to find than most formulas take at the ceiling.
                is_slow = bits >= ceiling or time.thread_time() - start > PATIENCE_SECONDS
                if math.inf in attempt.missing and is_slow and bits > evaluation.goal + SHARED_LOST_BITS:
                    attempt = _by_other_means(evaluation._replace(atol=atol), exact, attempt, vanishes)
                ar, balls, missing, reason = attempt
                if max(missing) <= 0:
                    columns = [np.full(1, ball, object) for ball in balls]
                    return Settled(np.array([row]), columns, bits, "mpmath" if ar.used_mpmath else "FLINT")
                if bits >= ceiling:
                    raise evaluation.fail(
                        row, f"even with {bits} bits {reason or 'too few digits are known'}"
                    )
                state = f"; at {bits} bits {reason}" if reason else ""
                higher = int(min(2 * bits, max(bits + max(missing) + 32, wanted), ceiling))
                # The cost of a special function grows at worst like the cube of the precision. Half of
                # that is asked for, so that few answers are lost and no call runs past twice the budget.
                afford(ar.longest * (higher / bits) ** 3 / 2)
                bits = higher
    except Undefined as error:
        raise evaluation.fail(row, str(error)) from None
    except OverBudget:
        raise evaluation.fail(row, _over_budget(state)) from None


def _attempt(evaluation: Evaluation, exact: Sequence[Exact], bits: int) -> _Attempt:
    with flint_precision(bits), np.errstate(all="ignore"):
        ar = Rationals(bits, allow_mpmath=not evaluation.proved)
        args = [Value(ar, *(fmpq(x.numerator, x.denominator) for x in parts)) for parts in exact]
        try:
            outputs = evaluation.formula(ar, *args)
        except Undecided as error:
            return _Attempt(ar, [], [math.inf], ar.blame or str(error))
        balls = [ar.value(x).ball() for x in (outputs if type(outputs) is tuple else (outputs,))]
        missing = [_missing_bits(ball, evaluation.goal, evaluation.atol) for ball in balls]
    like_zero = "the value cannot be told from zero; give an atol if that is close enough"
    return _Attempt(ar, balls, missing, ar.blame or like_zero * (math.inf in missing))


def _by_other_means(
    evaluation: Evaluation, exact: Sequence[Exact], attempt: _Attempt, vanishes: Any
) -> _Attempt:
    """Where precision alone finds no digit, try the stable forms, and then a proof that an output is zero."""
    for form in () if any(imaginary for _, imaginary in exact) else evaluation.forms:
        with suppress(Undefined):
            if (
                max((other := _attempt(evaluation._replace(formula=form), exact, attempt.ar.bits)).missing)
                <= 0
            ):
                return other
    for place in range(len(attempt.balls)):
        if attempt.missing[place] == math.inf and not attempt.ar.blame and vanishes(place):
            attempt.balls[place], attempt.missing[place] = arb(0), 0
    return attempt


def _missing_bits(ball: acb | arb, goal: int, atol: float) -> float:
    if atol and ball.is_finite() and 4 * ball.rad() <= atol:
        return 0
    return math.inf if ball.contains(0) and not ball.is_zero() else goal - ball.rel_accuracy_bits()


def as_floats(
    evaluation: Evaluation, rows: Indices, balls: np.ndarray, real: bool, rtol: float
) -> tuple[np.ndarray, Floats]:
    """Return the nearest floats, complex unless they must be `real`, and bounds on their errors."""
    plain = (_TYPE(balls) == arb) & (_ACCURACY(balls) >= FLOAT_GOAL)
    values = np.zeros(balls.size, float if real or plain.all() else complex)
    values[plain] = balls[plain].astype(float)
    errors = abs(values) * (2.0**-53 + 2.0 ** (2 - FLOAT_GOAL))
    fits = (
        (errors > sys.float_info.min) & (errors < np.inf) & (errors <= evaluation.atol + rtol * abs(values))
    )
    for place in (~fits).nonzero()[0]:
        with flint_precision(2 * FLOAT_GOAL):
            values[place], errors[place] = _as_float(evaluation, rows[place], balls[place], real, rtol)
    return values if values.imag.any() else values.real, errors


def _as_float(
    evaluation: Evaluation, row: int, ball: acb | arb, real: bool, rtol: float
) -> tuple[complex, float]:
    value = float(ball.real) if real else complex(ball)
    error = (ball - value).abs_upper()
    if error.is_finite() and error <= evaluation.atol + rtol * ball.abs_lower():
        return value, 0.0 if error.is_zero() else math.nextafter(float(error), math.inf)
    shown = (ball if ball.imag != 0 else ball.real).mid().str(6, radius=False)
    if real and ball.imag != 0:
        raise evaluation.fail(row, f"the value {shown} is not real; pass complex arguments to get it")
    if sys.float_info.min < abs(ball) < sys.float_info.max:
        raise evaluation.fail(
            row, f"float64 cannot hold the value {shown} within the tolerance; ask for digits="
        )
    way_out = "digits=" if abs(ball) > 1 else "digits=, or give an atol that lets it round"
    raise evaluation.fail(row, f"the value {shown} is outside the float64 range; ask for {way_out}")


def as_mpmath(ball: acb | arb) -> Any:
    """Return the midpoint as a number of the global mpmath context: unrounded, and real if it may be."""
    import mpmath

    parts = [mpmath.libmp.from_man_exp(*map(int, x.mid().man_exp())) for x in (ball.real, ball.imag)]
    return mpmath.mp.make_mpf(parts[0]) if ball.imag.contains(0) else mpmath.mp.make_mpc(tuple(parts))


def error_of(ball: Any) -> Any:
    """Return a bound on the error of `as_mpmath`."""
    with flint_precision(FLOAT_GOAL):
        return as_mpmath((2 * ball.rad()).upper())


def end_of(ball: acb | arb, side: int, bits: int | None, real: bool) -> Any:
    """Return the lower (-1) or upper (1) end, or corner, as an mpmath number of `bits` bits or as a float."""
    ball = ball.real if real and ball.imag.contains(0) else ball
    with flint_precision(bits or sys.float_info.mant_dig):
        ends = [x.upper() if side > 0 else x.lower() for x in (ball.real, ball.imag)]
        if bits:
            return as_mpmath(acb(*ends))
        # Only outside the normal range does `float` round.
        parts = [
            math.nextafter(x, side * math.inf) if side * (end - (x := float(end))) > 0 else x for end in ends
        ]
    return complex(*parts) if type(ball) is acb else parts[0]
