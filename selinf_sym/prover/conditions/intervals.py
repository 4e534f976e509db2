"""Bound a real expression on a box by interval arithmetic, halving the box until the bound will do."""

import heapq
import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import count
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy.core.relational import Relational

from ..._contexts import flint_precision
from ...expressions.derivatives import NotDifferentiable, differentiate
from ...expressions.enclosure import NotEnclosed, Point, compiled, nesting
from ...precision.balls.arrays import INTEGRANDS

BITS = 192
INFINITY = arb.pos_inf()


class Interval(NamedTuple):
    """Exact ends, which may be infinite."""

    low: arb
    high: arb


Box = dict[sp.Symbol, tuple[float, float]]
LINE = Interval(-INFINITY, INFINITY)
# Monotone functions, and from where on.
_MONOTONE = dict.fromkeys((sp.exp, sp.erf, sp.erfc, sp.atan, sp.tanh, sp.sinh, sp.asinh), -math.inf)
_MONOTONE |= {sp.log: 0, sp.LambertW: 0}


def _hull(values: list[arb]) -> Interval:
    if any(value.is_nan() for value in values):
        return LINE
    lows = [value.lower() if value.rad().is_finite() else -INFINITY for value in values]
    highs = [value.upper() if value.rad().is_finite() else INFINITY for value in values]
    return Interval(min(lows), max(highs))


def _plus(a: Interval, b: Interval) -> Interval:
    return Interval(_hull([a.low + b.low]).low, _hull([a.high + b.high]).high)


def _times(a: Interval, b: Interval) -> Interval:
    return _hull([arb(0) if x.is_zero() or y.is_zero() else x * y for x in a for y in b])


def _absolute(a: Interval) -> Interval:
    return Interval(max(a.low, -a.high, arb(0)), max(-a.low, a.high))


def _reciprocal(a: Interval) -> Interval:
    if a.low < 0 < a.high:
        return LINE
    pole = INFINITY if a.high > 0 else -INFINITY
    return _hull([pole if end.is_zero() else 1 / end if end.is_finite() else arb(0) for end in a])


class Ranges:
    """Intervals that hold the values of expressions on a box. NotEnclosed means that one may not be real."""

    def __init__(self, box: Box) -> None:
        self._known = {x: Interval(arb(low), arb(high)) for x, (low, high) in box.items()}

    def __call__(self, expr: sp.Expr) -> Interval:
        if expr not in self._known:
            self._known[expr] = self._range(expr)
        return self._known[expr]

    def _by_balls(self, expr: sp.Expr, values: dict[sp.Expr, arb]) -> arb:
        value = compiled(expr, tuple(values))(INTEGRANDS[False], *values.values())
        if not (value.is_finite() and value.imag.is_zero()):
            raise NotEnclosed
        return value.real

    def _range(self, expr: sp.Expr) -> Interval:
        if not expr.free_symbols:
            return _hull(
                [INFINITY * int(sp.sign(expr)) if expr in (sp.oo, -sp.oo) else self._by_balls(expr, {})]
            )
        if expr.is_Add or expr.is_Mul:
            return reduce(_plus if expr.is_Add else _times, map(self, expr.args))
        if expr.is_Pow:
            if not expr.exp.is_Integer:
                return self(
                    sp.exp(
                        sp.Mul(expr.exp, sp.log(expr.base, evaluate=False), evaluate=False), evaluate=False
                    )
                )
            n, base = abs(int(expr.exp)), self(expr.base)
            power = _hull(
                [end**n if end.is_finite() else end for end in (base if n % 2 else _absolute(base))]
            )
            return power if expr.exp > 0 else _reciprocal(power)
        if isinstance(expr, sp.Abs):
            return _absolute(self(expr.args[0]))
        if isinstance(expr, sp.Min | sp.Max):
            return Interval(
                *map(min if isinstance(expr, sp.Min) else max, zip(*map(self, expr.args), strict=True))
            )
        if isinstance(expr, sp.Piecewise):
            ends: list[arb] = []
            for branch, condition in expr.args:
                ends += [] if (holds := self.holds(condition)) is False else self(branch)
                if holds:
                    return _hull(ends)
            raise NotEnclosed
        if expr.func in _MONOTONE and len(expr.args) == 1 and self(expr.args[0]).low >= _MONOTONE[expr.func]:
            return _hull([value for end in self(expr.args[0]) for value in self._monotone(expr, end)])
        if not expr.is_Function:
            raise NotEnclosed
        parts = expr.args if all(isinstance(a, sp.Expr) for a in expr.args) else expr.free_symbols
        ranges = {part: self(part) for part in parts if part.free_symbols}
        if all(end.is_finite() for interval in ranges.values() for end in interval):
            return _hull(
                [self._by_balls(expr, {part: low.union(high) for part, (low, high) in ranges.items()})]
            )
        if isinstance(expr, sp.sin | sp.cos):
            return Interval(arb(-1), arb(1))
        raise NotEnclosed

    def _monotone(self, expr: sp.Expr, end: arb) -> Interval:
        """Return a function's value at one end of its argument's range."""
        if not end.is_finite():
            return self(expr.func(sp.oo if end > 0 else -sp.oo))
        if isinstance(expr, sp.log) and end.is_zero():
            return self(-sp.oo)
        return _hull([self._by_balls(expr, {expr.args[0]: end})])

    def holds(self, condition: sp.Basic) -> bool | None:
        """Return whether a condition holds on all of the box or on none of it, or else None."""

        def decide(relation: Relational) -> bool | None:
            try:
                low, high = self(relation.lhs - relation.rhs)
            except NotEnclosed:
                return None
            sides = [side for side, met in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if met]
            outcomes = {bool(relation.func(side, 0)) for side in sides}
            return outcomes.pop() if len(outcomes) == 1 else None

        return _truth(condition, decide)


def _truth(condition: sp.Basic, decide: Callable[[Relational], bool | None]) -> bool | None:
    """Return the truth of a condition from that of its relations. None stands for unknown."""
    if isinstance(condition, sp.And | sp.Or):
        parts, deciding = {_truth(part, decide) for part in condition.args}, isinstance(condition, sp.Or)
        return deciding if deciding in parts else None if None in parts else not deciding
    if isinstance(condition, Relational):
        return decide(condition)
    return _truth(condition.to_nnf(simplify=False), decide) if condition.args else bool(condition)


def _middle(low: float, high: float) -> float:
    if math.isinf(low) and math.isinf(high):
        return 0.0
    if math.isinf(low) or math.isinf(high):
        return max(low + 1, 2 * low) if math.isinf(high) else min(high - 1, 2 * high)
    return (low + high) / 2


def _first_box(symbols: list[sp.Symbol], assumption: sp.Basic) -> Box:
    """Return a box around the domain, from the bounds that the assumption sets on single symbols."""
    box = {
        x: [0.0 if x.is_nonnegative else -math.inf, 0.0 if x.is_nonpositive else math.inf] for x in symbols
    }
    for relation in sp.And.make_args(assumption):
        if hasattr(relation, "lts"):
            for x, bound, side in (relation.gts, relation.lts, 0), (relation.lts, relation.gts, 1):
                if x in box and bound.is_number and bound.is_real:
                    end = float(bound)
                    end = (
                        end if sp.Rational(end) == bound else math.nextafter(end, (-math.inf, math.inf)[side])
                    )
                    box[x][side] = (max, min)[side](box[x][side], end)
    return {x: (low, high) for x, (low, high) in box.items()}


def _least(expr: sp.Expr, slopes: dict[sp.Symbol, sp.Expr], box: Box, centre: Box) -> arb:
    """Return a lower bound: the better of the plain one and that of the mean value theorem."""
    ranges = Ranges(box)
    try:
        least = ranges(expr).low
    except NotEnclosed:
        return -INFINITY
    if least > 0 or not slopes or not least.is_finite():
        return least
    try:
        changes = [
            _times(ranges(slopes[x]), _plus(ranges(x), Interval(*[arb(-centre[x][0])] * 2))) for x in box
        ]
        return max(least, reduce(_plus, changes, Ranges(centre)(expr)).low)
    except NotEnclosed:
        return least


class Subdivision(NamedTuple):
    """How many boxes proved the claim, or else None and perhaps a point at which it seems to fail."""

    boxes: int | None
    suspect: Point | None = None


def _slopes(expr: sp.Expr, symbols: list[sp.Symbol]) -> dict[sp.Symbol, sp.Expr]:
    """The mean value theorem needs a continuous function. At a pole or a cut the bounds are infinite."""
    with suppress(NotDifferentiable):
        slopes = {x: differentiate(expr, x) for x in symbols}
        if not any(slope.may_jump for slope in slopes.values()):
            return {x: slope.value for x, slope in slopes.items()}
    return {}


@lru_cache(maxsize=256)
def subdivide(expr: sp.Expr, strict: bool, assumption: sp.Basic, effort: int) -> Subdivision:
    """Try to show that an expression is at least zero, or above it. The effort is in boxes times parts."""
    symbols = sorted(expr.free_symbols | assumption.free_symbols, key=sp.default_sort_key)
    if not symbols or nesting(expr) or not all(x.is_real for x in symbols):
        return Subdivision(None)
    slopes, most = _slopes(expr, symbols), 1 + effort // len(set(sp.preorder_traversal(expr)))
    serial, done = count(), 0
    waiting = [(0.0, next(serial), _first_box(symbols, assumption))]
    with flint_precision(BITS):
        for _ in range(most):
            if not waiting:
                return Subdivision(done)
            box = heapq.heappop(waiting)[2]
            middle = {x: _middle(*box[x]) for x in symbols}
            centre = {x: (value, value) for x, value in middle.items()}
            if Ranges(box).holds(assumption) is False:
                continue
            if (least := _least(expr, slopes, box, centre)) > 0 or (least == 0 and not strict):
                done += 1
                continue
            try:
                value = Ranges(centre)(expr)
            except NotEnclosed:
                value = LINE
            if value.high < 0 and Ranges(centre).holds(assumption):
                return Subdivision(None, {x: sp.Rational(middle[x]) for x in symbols})
            x = max(symbols, key=lambda x: math.atan(box[x][1]) - math.atan(box[x][0]))
            if (
                not box[x][0] < middle[x] < box[x][1]
                or abs(middle[x]) > 1e30
                or box[x][1] - box[x][0] < 1e-30
            ):
                break
            # The lowest values go first, since a claim that fails or is tight does so there.
            for half in (box[x][0], middle[x]), (middle[x], box[x][1]):
                heapq.heappush(waiting, (float(value.high), next(serial), box | {x: half}))
    return Subdivision(None)
