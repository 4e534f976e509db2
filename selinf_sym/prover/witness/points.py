"""Compare two expressions at points within the assumptions, and look for one that refutes a claim."""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

import sympy as sp
from flint import acb, ctx

from ..._contexts import flint_precision
from ...expressions.assumptions import allows
from ...expressions.enclosure import Evaluator, NotEnclosed, Point
from ..conditions.domain import Chart
from ..conditions.kinks import KINKS, switches, zeros
from .estimate import SPARE, Budget, Estimator, NotConverged, SecondEstimator

# Plain values first, since they make the most readable witnesses. Then both sides of the usual branch cuts.
_VALUES = [
    *map(
        sp.Rational, ["2", "-3", "1/3", "5", "-3/4", "7/2", "4", "1", "0", "-1", "-2", "3", "6", "7", "9/10"]
    ),
    *map(sp.Rational, ["1/2", "-1/2", "-13/3", "1/64", "-1/50", "12", "-8", "25", "-29", "101/3"]),
    *(sp.Rational(a, 2) + sp.Rational(b, 3) * sp.I for a, b in [(1, 2), (-3, 4), (-5, -1), (3, -14), (0, 6)]),
    *(-sp.I / 2, 2 * sp.pi * sp.I, sp.sqrt(2), -sp.sqrt(3), sp.pi, -sp.E),
]
MAX_MARKS = 12
# The search for special points looks at this many parts of a claim, and yields this many points.
MAX_PARTS, MAX_SPECIAL = 40, 60
FEW_DIGITS = 15
# An estimate aims at this accuracy, or more if the claim has long numbers.
ESTIMATE_BITS, MAX_ESTIMATE_BITS = 60, 240
# A double integral costs the square of a single one's evaluations, so it gets fewer.
DOUBLE_INTEGRAL_BITS = 28


def sample(expr: sp.Basic, count: int) -> list[Point]:
    """Return up to `count` distinct points that satisfy the symbols' assumptions, always the same ones."""
    symbols = sorted(expr.free_symbols, key=sp.default_sort_key)
    # A condition, a kink or a branch point is likely to be near a number that the expression mentions.
    kinks = expr.atoms(
        sp.Piecewise, sp.KroneckerDelta, sp.floor, sp.ceiling, sp.core.relational.Relational, *KINKS
    )
    marks = sorted({abs(number) for kink in kinks for number in kink.atoms(sp.Rational)})[-MAX_MARKS:]
    values = _VALUES + [sign * mark + step for mark in marks for sign in (1, -1) for step in (0, 1, -1)]
    extremes = sorted({abs(n) for n in expr.atoms(sp.Rational) if 25 < abs(n) < 10**9})[-3:]
    values += [
        sign * (2 * n + sp.Rational(1, 3)) ** power for n in extremes for sign in (1, -1) for power in (1, -1)
    ]
    if not all(symbol.is_Symbol for symbol in symbols):
        return []
    pools = [[value for value in dict.fromkeys(values) if allows(symbol, value)] for symbol in symbols]
    if not all(pools):
        return []
    draw = random.Random(0).choice
    in_turn = min(count, max(map(len, pools), default=1))
    points = [tuple(pool[(i + j) % len(pool)] for j, pool in enumerate(pools)) for i in range(in_turn)]
    points += [tuple(map(draw, pools)) for _ in range(count - in_turn)]
    return [dict(zip(symbols, point, strict=True)) for point in dict.fromkeys(points)]


def satisfies(point: Point, assumption: sp.Basic) -> bool:
    """Return whether a point certainly meets an assumption, and those of its symbols."""
    try:
        with flint_precision(128):
            return all(allows(x, value) for x, value in point.items()) and Evaluator(point).holds(assumption)
    except (NotEnclosed, ZeroDivisionError):
        return False


def admissible(expr: sp.Basic, assumption: sp.Basic, charts: list[Chart], count: int) -> Iterator[Point]:
    """Yield up to `count` points that meet an assumption: plain ones, and the images of plain ones."""
    whole = sp.Tuple(expr, assumption)
    if assumption is sp.true:
        yield from sample(whole, count)
        return
    symbols = sorted(whole.free_symbols, key=sp.default_sort_key)

    def images(chart: Chart) -> Iterator[Point]:
        values = sp.Tuple(*(chart.get(x, x) for x in symbols))
        for point in sample(values, count):
            yield dict(zip(symbols, values.xreplace(point), strict=True))

    sources = [sample(whole, 3 * count), *map(images, charts)]
    fitting = [(point for point in source if satisfies(point, assumption)) for source in sources]
    seen: set[tuple] = set()
    for point in chain.from_iterable(zip_longest(*fitting)):
        if point is not None and (key := tuple(point.values())) not in seen and len(seen) < count:
            seen.add(key)
            yield point


def _breaks(expr: sp.Basic) -> list[sp.Expr]:
    """Return expressions at whose zeros a claim may degenerate, change its branch or stop converging."""
    inner = [power.base for power in expr.atoms(sp.Pow)] + [power.exp for power in expr.atoms(sp.Pow)]
    inner += [z for f in expr.atoms(sp.Function) for z in f.args if isinstance(z, sp.Expr)]
    gaps = {*inner, *expr.atoms(sp.Add), *(z - level for z in inner for level in (1, -1, 4))}
    gaps |= {
        limit[2] - limit[1]
        for total in expr.atoms(sp.Integral, sp.Sum)
        for limit in total.limits
        if limit[2:]
    }
    plain = (gap for gap in gaps if gap.free_symbols & expr.free_symbols and sp.count_ops(gap) <= MAX_PARTS)
    return [*switches(expr), *sorted(plain, key=sp.default_sort_key)][:MAX_PARTS]


def special(expr: sp.Basic, assumption: sp.Basic, base: Point) -> Iterator[Point]:
    """Yield points that differ from `base` in one symbol: at the zeros of a claim's parts, then nearby."""
    places: list[tuple[sp.Symbol, sp.Expr]] = []
    for gap in _breaks(expr):
        for x in sorted(gap.free_symbols & base.keys(), key=sp.default_sort_key):
            with suppress(ArithmeticError, NotImplementedError, TypeError, ValueError, sp.PolynomialError):
                line = gap.xreplace({y: value for y, value in base.items() if y != x})
                places += [(x, root) for root in zeros(line, x)[:4] if root.is_number]
    places = [place for place in dict.fromkeys(places) if place[1] not in _VALUES]
    moves = (lambda r: r, lambda r: 2 * r, lambda r: r / 2, lambda r: sp.floor(r) + 1, lambda r: sp.I * r)
    points = ({**base, x: move(root)} for move in moves for x, root in places)
    return islice((point for point in points if satisfies(point, assumption)), MAX_SPECIAL)


def longest_number(expr: sp.Basic) -> int:
    """Return the bits of the longest number written, which a difference may be as small as."""
    return max((max(abs(n.p), n.q).bit_length() for n in expr.atoms(sp.Rational)), default=0)


def needs_estimate(expr: sp.Basic) -> bool:
    series = expr.atoms(sp.Sum, sp.Product)
    endless = any(end.is_infinite for total in series for limit in total.limits for end in limit[1:])
    return endless or expr.has(sp.Integral, sp.Limit, sp.Derivative)


def counted(points: int) -> str:
    return f"{points} point{'s' * (points != 1)}"


def rounded(ball: acb) -> sp.Expr:
    """Return a ball's value to six digits."""
    real, imaginary = (
        0 if part.contains(0) else sp.Float(part.mid().str(6, radius=False), 6)
        for part in (ball.real, ball.imag)
    )
    return real + imaginary * sp.I


def digits_in_common(left: acb, right: acb) -> int:
    """Return the number of leading digits that two overlapping balls share; decimals if they may be zero."""
    gap, size = (left - right).abs_upper(), max(left.abs_lower(), right.abs_lower())
    if gap.is_zero():
        return 10**6
    return math.floor(float(((size if size > 0 else 1) / gap).log().mid()) / math.log(10))


@dataclass
class Comparison:
    """What evaluation has shown of two sides so far.

    `refutes` tells from balls around the sides whether the claim is certainly false there.
    """

    lhs: sp.Expr
    rhs: sp.Expr
    refutes: Callable[[acb, acb], bool] = lambda left, right: not (left - right).contains(0)
    digits: dict[tuple, int] = field(default_factory=dict)
    unsettled: list[Point] = field(default_factory=list)
    ties: list[Point] = field(default_factory=list)
    # A point and the difference there, by one numerical method alone.
    suspect: tuple[Point, acb] | None = None
    witness: Point | None = None
    values: tuple[acb, ...] = ()
    enclosed: bool = True

    def _sides(self, evaluator: Evaluator) -> tuple[acb, acb]:
        return evaluator(self.lhs), evaluator(self.rhs)

    def _enclosed(self, point: Point) -> tuple[acb, acb]:
        """Return the sides, with more bits if cancellation has left few digits to compare."""
        values = self._sides(Evaluator(point))
        if self.refutes(*values) or digits_in_common(*values) >= FEW_DIGITS:
            return values
        with flint_precision(4 * ctx.prec):
            return self._sides(Evaluator(point))

    def _estimated(self, point: Point, budget: Budget) -> tuple[acb, ...]:
        """Return the sides by one method. A refutation needs an enclosure or a second method too."""
        sides = sp.Tuple(self.lhs, self.rhs)
        bits = min(ESTIMATE_BITS + max(longest_number(sides) - 30, 0), MAX_ESTIMATE_BITS)
        if any(total.limits[1:] or total.function.has(sp.Integral) for total in sides.atoms(sp.Integral)):
            bits = DOUBLE_INTEGRAL_BITS
        with flint_precision(SPARE * bits):
            first = self._sides(Estimator(point, budget))
            if not self.refutes(*first):
                return first
            try:
                with flint_precision(bits + 30):
                    if self.refutes(*(certain := self._sides(Evaluator(point)))):
                        return certain
            except (NotEnclosed, ZeroDivisionError):
                pass
            self.suspect = self.suspect or (point, first[0] - first[1])
            second = self._sides(SecondEstimator(point, Budget(200_000)))
            if not (self.refutes(*second) and all(map(acb.overlaps, first, second))):
                raise NotConverged
            self.enclosed = False
            return first

    def search(self, points: Iterator[Point], bits: int = 128, evaluations: int = 0) -> bool:
        """Compare the sides at points until one refutes the claim, and return whether one did."""
        estimated, budget = needs_estimate(sp.Tuple(self.lhs, self.rhs)), Budget(evaluations)
        for point in points:
            key = tuple(point.values())
            if estimated and (key in self.digits or point in self.unsettled):
                continue
            try:
                with flint_precision(bits):
                    values = self._estimated(point, budget) if estimated else self._enclosed(point)
            except NotConverged:
                if budget.left < 0:
                    break
                self.unsettled.append(point)
            except (NotEnclosed, ZeroDivisionError):
                pass
            else:
                with flint_precision(max(bits, SPARE * MAX_ESTIMATE_BITS)):
                    if self.refutes(*values):
                        self.witness, self.values = point, (*values, values[0] - values[1])
                        return True
                    digits = min(digits_in_common(*values), int(bits * math.log10(2)))
                self.ties += [point] * values[0].overlaps(values[1])
                self.digits[key] = max(digits, self.digits.get(key, digits))
        return False
