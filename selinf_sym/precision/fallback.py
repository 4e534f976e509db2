"""Evaluate one element in mpmath, at rising precision until its bound meets the tolerance."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mpmath

from ..errors import PrecisionError
from .arguments import Exact, exactly
from .ball import SAFETY, Ball
from .multiprecision import Multiprecision, Undecided, arithmetic
from .rational import Undefined

# The first attempt holds the product of two float64 numbers exactly.
SPARE_BITS = 72
# Enough for a sum that cancels through 5000 digits.
MAX_LOST_BITS = 17_000
# A result that still cannot be told from zero after this many lost bits is tested for being zero.
ZERO_TEST_BITS = 400

Vanishes = Callable[[int, Sequence[Exact]], bool]


class Refined(NamedTuple):
    """Each output's value and error bound, and the precision that gave them."""

    values: list[Any]
    errors: list[Any]
    bits: int


class Request(NamedTuple):
    """A formula and what is asked of it. `vanishes(output, args)` may prove that an output is zero."""

    formula: Callable[..., Any]
    names: Sequence[str]
    atol: float
    vanishes: Vanishes

    def fail(self, args: Sequence[Any], reason: str) -> PrecisionError:
        point = ", ".join(f"{name} = {value}" for name, value in zip(self.names, args, strict=True))
        return PrecisionError(f"no result{' at ' if point else ''}{point}: {reason}.")


def _refine(request: Request, args: Sequence[Any], goal: int, atol_at_once: bool) -> Refined:
    """Return values within 2^-goal of the truth, relatively, or within half of `atol`.

    Unless `atol_at_once`, `atol` counts only after the highest precision has missed the goal.
    """
    ar = arithmetic()
    exact = [exactly(name, value) for name, value in zip(request.names, args, strict=True)]
    bits, ceiling = goal + SPARE_BITS, goal + MAX_LOST_BITS
    zeros: dict[int, bool] = {}
    while True:
        ar.set_precision(bits)
        atol = request.atol if atol_at_once or bits >= ceiling else 0
        try:
            outputs = request.formula(ar, *(ar.complex(*map(ar.rational, parts)) for parts in exact))
            balls = [ar.ball(x) for x in (outputs if type(outputs) is tuple else (outputs,))]
            missing = [_missing_bits(ar, ball, goal, atol) for ball in balls]
            reason = "the value cannot be told from zero; give an atol if that is close enough"
        except Undefined as error:
            raise request.fail(args, str(error)) from None
        except (Undecided, ZeroDivisionError) as error:
            balls, missing = [], [math.inf]
            reason = str(error) or "a divisor cannot be told from zero"
        for place in range(len(balls)):
            if missing[place] == math.inf and bits > goal + ZERO_TEST_BITS and place not in zeros:
                zeros[place] = request.vanishes(place, exact)
            if zeros.get(place):
                balls[place], missing[place] = ar.ball(0), 0
        if max(missing) <= 0:
            return Refined(
                [x.value for x in balls], [SAFETY * (x.radius() or ar.ctx.zero) for x in balls], bits
            )
        if bits >= ceiling:
            raise request.fail(args, f"even with {bits} bits {reason}")
        bits = min(3 * bits if math.inf in missing else bits + int(max(missing)) + 32, ceiling)


def _missing_bits(ar: Multiprecision, ball: Ball, goal: int, atol: float) -> float:
    radius = ball.radius()
    if not radius or (atol and 4 * radius <= atol):
        return 0
    if radius >= ball.size():
        return math.inf
    # `mag` may overstate by two bits.
    return ar.ctx.mag(radius) - ar.ctx.mag(ball.value) + goal + 4


def to_digits(request: Request, args: Sequence[Any], digits: int) -> Refined:
    """Return numbers of the global mpmath context, good to `digits` significant digits."""
    refined = _refine(request, args, math.ceil((digits + 1) * math.log2(10)), atol_at_once=False)
    return Refined([_export(x) for x in refined.values], [_export(x) for x in refined.errors], refined.bits)


def _export(x: Any) -> Any:
    return mpmath.mp.make_mpf(x._mpf_) if hasattr(x, "_mpf_") else mpmath.mp.make_mpc(x._mpc_)


def to_float(request: Request, args: Sequence[Any], rtol: float, real: Sequence[bool]) -> Refined:
    """Return Python floats or complex numbers. The outputs marked `real` must be so."""
    refined = _refine(request, args, sys.float_info.mant_dig + 3, atol_at_once=True)
    values, errors = [], []
    for exact, radius, is_real in zip(refined.values, refined.errors, real, strict=True):
        value = float(exact.real) if is_real or not exact.imag else complex(exact)
        error = abs(exact - value) + radius
        if not error <= request.atol + rtol * abs(exact):
            shown = mpmath.nstr(_export(exact), 6)
            if is_real and abs(exact.imag) > radius:
                raise request.fail(args, f"the value {shown} is not real; pass complex arguments to get it")
            way_out = "digits=" if abs(exact) > 1 else "digits=, or give an atol that lets it round"
            raise request.fail(args, f"the value {shown} is outside the float64 range; ask for {way_out}")
        values.append(value)
        errors.append(math.nextafter(float(error), math.inf) if error else 0.0)
    return Refined(values, errors, refined.bits)
