"""FLINT's ball arithmetic for emitted formulas, on bare `arb` and `acb` or on object arrays of them.

It works at FLINT's current precision. Where it cannot decide or evaluate a step the ball is not finite.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import acb, arb, fmpq

from ..arithmetic import Arithmetic, Case, Number, Part
from ..branches import MAX_TERMS, Branching, Truth, count_terms, nested_terms
from ..data import entries
from .budget import afford
from .functions import FUNCTIONS, NAN, real_part, whole
from .integrals import Integrand, enclose_integral, enclose_series
from .panels import Ball

# Terms of a sum that are evaluated as one array.
BLOCK = 256
_BALLS = (arb, acb)
_UNDECIDED = 2
_INFINITIES = {"oo": arb.pos_inf(), "-oo": arb.neg_inf()}


def to_ball(value: Any) -> Any:
    """Return a ball that holds an int, a float or a Fraction. Balls and arrays of them are left alone."""
    if type(value) in _BALLS or type(value) is np.ndarray:
        return value
    return arb(fmpq(value.numerator, value.denominator) if type(value) is Fraction else value)


def _elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*args: Any) -> Any:
        for x in args:
            if type(x) not in _BALLS:
                args = tuple(map(to_ball, args))
                if np.ndarray in map(type, args):
                    return np.frompyfunc(function, len(args), 1)(*args)
                break
        return function(*args)

    return apply


@_elementwise
def _order(a: arb, b: arb) -> int:
    a, b = real_part(a), real_part(b)
    return 1 if a < b else 0 if a >= b else _UNDECIDED


@_elementwise
def _equality(a: arb, b: arb) -> int:
    return (
        _UNDECIDED if not (a.is_finite() and b.is_finite()) else 1 if a == b else 0 if a != b else _UNDECIDED
    )


def _truth(verdict: int | np.ndarray) -> Truth:
    if type(verdict) is int:
        return Truth(np.bool_(verdict == 1), np.bool_(verdict == _UNDECIDED))
    return Truth(verdict == 1, verdict == _UNDECIDED)


_exact = np.frompyfunc(arb, 1, 1)


class Balls(Branching):
    """The arithmetic. It has no state, so `BALLS` serves everyone."""

    i = acb(0, 1)
    midpoint = staticmethod(_elementwise(lambda x: x.mid() if x.is_finite() else NAN))

    def _number(self, number: Any) -> Number:
        return to_ball(number)

    def _function(self, name: str) -> Callable[..., Any]:
        return _elementwise(FUNCTIONS[name])

    @property
    def pi(self) -> Number:
        return arb.pi()

    @property
    def euler(self) -> Number:
        return arb.const_euler()

    def ratio(self, numerator: int, denominator: int) -> Number:
        return arb(numerator) / denominator

    def undefined(self, reason: str) -> Number:
        return NAN

    def less(self, a: Number, b: Number) -> Truth:
        return _truth(_order(a, b))

    def equal(self, a: Number, b: Number) -> Truth:
        return _truth(_equality(a, b))

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number) -> Number:
        p = len(upper)
        return _elementwise(lambda *row: FUNCTIONS["hyper"](row[:p], row[p:-1], row[-1]))(*upper, *lower, z)

    def approximation(self, args: tuple[Number, ...], value: Part, bound: Part, exact: Part) -> Number:
        return to_ball(exact(*map(to_ball, args))[0])

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Part) -> Number:
        def add(first: Any, last: Any, *args: Any) -> Any:
            if None in (limits := (whole(first), whole(last))):
                return NAN
            start, length, sign = count_terms(*limits)
            total = arb(0)
            with nested_terms(length):
                for begin in range(start, start + length, BLOCK):
                    afford()
                    j = np.fromiter(map(arb, range(begin, min(begin + BLOCK, start + length))), object)
                    total += np.broadcast_to(to_ball(term(j, *args)[0]), j.shape).sum()
            return total * sign

        return _elementwise(add)(first, last, *args)

    def series(self, args: tuple[Number, ...], first: Number, term: Part) -> Number:
        def add(first: Ball, *args: Ball) -> Ball:
            if (start := whole(first)) is None:
                return NAN
            return enclose_series(self, lambda ar, j: term(ar, j + start, *args)[0], MAX_TERMS)

        return _elementwise(add)(first, *args)

    def datum(self, table: int, *index: Number) -> Number:
        places = [np.array(_elementwise(whole)(place), float) for place in index]
        return NAN if any(np.isnan(place).any() for place in places) else _exact(entries(table, *places))

    def integral(self, args: tuple[Number, ...], low: Number, high: Number, integrand: Part) -> Number:
        limits = [_INFINITIES[x] if type(x) is str else x for x in (low, high)]
        return _elementwise(
            lambda low, high, *args: enclose_integral(INTEGRANDS, integrand, low, high, args)
        )(*limits, *args)

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        args = tuple(map(to_ball, args))
        if np.ndarray in map(type, args):
            return super().piecewise(args, *cases)
        (test, part), *rest = cases
        holds, doubt = (True, False) if test is None else test(*args)
        if not doubt:
            return tuple(map(to_ball, part(*args))) if holds else self.piecewise(args, *rest)
        return tuple(NAN for _ in part(*args))

    def _merge(self, shape: Any, places: Any, pieces: Any, doubt: Any) -> Number:
        merged = np.empty(shape, object)
        for rows, piece in zip(places, pieces, strict=True):
            merged.reshape(-1)[rows] = to_ball(piece)
        if doubt is not None:
            merged.reshape(-1)[doubt] = NAN
        return merged[()]


BALLS: Arithmetic = Balls()
INTEGRANDS = Integrand(BALLS, analytic=False), Integrand(BALLS, analytic=True)


def evaluate(kernel: Any, *args: Any) -> Any:
    """Return balls that hold a kernel's true values at balls, object arrays of them, ints or Fractions."""
    with np.errstate(all="ignore"):
        outputs = kernel.formula(BALLS, *map(to_ball, args))
    return tuple(map(to_ball, outputs)) if type(outputs) is tuple else to_ball(outputs)
