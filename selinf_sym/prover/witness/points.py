"""The points at which a claim is tried: plain ones, and those where it is likeliest to have an exception."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, combinations, cycle, islice, zip_longest

import sympy as sp

from ...expressions.assumptions import allows
from ...expressions.binders import TOTALS, substitute, without_substitutions
from ...expressions.enclosure import Point, enclose, holds
from ...expressions.reading import is_larger
from ...expressions.table import KINKS, ROWS, spelled_out
from ..claim import GAVE_UP, Claim
from ..conditions.domain import Chart
from ..conditions.kinks import switches, zeros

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
# The search for exceptional points solves this many equations, each of at most this many parts.
MAX_EQUATIONS, MAX_PARTS = 40, 60
_NEAR = sp.Rational(1, 2**20)


@lru_cache(maxsize=1024)
def _pool(symbol: sp.Symbol, others: tuple[sp.Expr, ...], real: bool) -> list[sp.Expr]:
    values = dict.fromkeys([*_VALUES, *others])
    return [value for value in values if allows(symbol, value) and (value.is_real or not real)]


def sample(expr: sp.Basic, count: int, real: bool = False) -> list[dict[sp.Symbol, sp.Expr]]:
    """Return up to `count` distinct points that satisfy the symbols' assumptions, always the same ones."""
    symbols = sorted(expr.free_symbols, key=sp.default_sort_key)
    # A condition, a kink or a branch point is likely to be near a number that the expression mentions.
    kinks = expr.atoms(sp.KroneckerDelta, sp.floor, sp.ceiling, sp.Rel, *KINKS)
    marks = sorted({abs(number) for kink in kinks for number in kink.atoms(sp.Rational)})[-MAX_MARKS:]
    values = [sign * mark + step for mark in marks for sign in (1, -1) for step in (0, 1, -1)]
    extremes = sorted({abs(n) for n in expr.atoms(sp.Rational) if 25 * n.q < abs(n.p) < 10**9 * n.q})[-3:]
    values += [
        sign * (2 * n + sp.Rational(1, 3)) ** power for n in extremes for sign in (1, -1) for power in (1, -1)
    ]
    if not all(pools := [_pool(symbol, tuple(values), real) for symbol in symbols]):
        return []
    draw = random.Random(0).choice
    in_turn = min(count, max(map(len, pools), default=1))
    points = [tuple(pool[(i + j) % len(pool)] for j, pool in enumerate(pools)) for i in range(in_turn)]
    points += [tuple(map(draw, pools)) for _ in range(count - in_turn if pools[1:] else 0)]
    return [dict(zip(symbols, point, strict=True)) for point in dict.fromkeys(points)]


def is_allowed(claim: Claim, point: Point) -> bool:
    """Return whether a point certainly meets the assumptions of a claim and of its symbols."""
    fits = all(allows(claim.reals.get(x, x), value) for x, value in point.items())
    return fits and (claim.assumption is sp.true or holds(claim.assumption, point))


def _in_turn(sources: Iterable[Iterable[Point]]) -> Iterator[Point]:
    yield from (point for points in zip_longest(*sources) for point in points if point is not None)


def _distinct(claim: Claim, points: Iterator[Point], count: int) -> list[Point]:
    found: dict[tuple[sp.Expr, ...], Point] = {}
    for point in points:
        if (key := tuple(point.values())) not in found and is_allowed(claim, point):
            found[key] = point
        if len(found) == count:
            break
    return list(found.values())


def admissible(claim: Claim, count: int) -> list[Point]:
    """Return up to `count` points that meet the assumptions: plain ones, and the images of plain ones."""
    if claim.assumption is sp.true:
        return [*sample(claim.whole, count, bool(claim.reals))]

    def images(chart: Chart) -> Iterator[Point]:
        values = sp.Tuple(*(chart.get(y := claim.reals.get(x, x), y) for x in claim.symbols))
        return (dict(zip(claim.symbols, substitute(values, p), strict=True)) for p in sample(values, count))

    sources = [iter(sample(claim.whole, 3 * count, bool(claim.reals))), *map(images, claim.charts)]
    return _distinct(claim, _in_turn(sources), count)


def _equations(claim: Claim) -> Iterator[Sequence[sp.Expr]]:
    """Yield groups of expressions at whose common zeros a claim may fail, the likeliest first."""
    whole = spelled_out(without_substitutions(claim.whole))
    calls = sorted((call for call in whole.atoms(sp.Function) if type(call) in ROWS), key=sp.default_sort_key)
    rows = [(ROWS[type(call)], call.args) for call in calls]
    for group in (group for row, args in rows if row.exceptional for group in row.exceptional(*args)):
        yield from ([z + shift + i for i, z in enumerate(group)] for shift in (1, 0))
    powers = sorted(whole.atoms(sp.Pow), key=sp.default_sort_key)
    # Kinks and the edges of the domain, then poles and branch points.
    gaps = [*switches(whole), *(p.base for p in powers if not (p.exp.is_Integer and p.exp > 0))]
    for row, args in rows:
        gaps += [*row.divisors(*args), *row.domain(*args), *(row.cuts(*args) if row.cuts else ())]
        gaps += [z + shift for z in [*row.poles(*args), *args[: row.degree]] for shift in (0, 1)]
    gaps += [
        limit[2] - limit[1] + shift
        for part in whole.atoms(*TOTALS)
        for limit in part.limits
        for shift in (0, 1)
    ]
    # Ties, and where a part vanishes or is 1.
    gaps += [x - side * y for x, y in combinations(claim.symbols[:6], 2) for side in (1, -1)]
    inner = [z for part in (*powers, *calls) for z in part.args if isinstance(z, sp.Expr) and z.free_symbols]
    gaps += [claim.lhs - claim.rhs, *inner, *sorted(whole.atoms(sp.Add), key=sp.default_sort_key)]
    yield from ([gap] for gap in dict.fromkeys([*gaps, *(z - level for z in inner for level in (1, -1, 4))]))


def _roots(gap: sp.Expr, x: sp.Symbol, point: Point) -> list[sp.Expr]:
    with suppress(GAVE_UP):
        line = substitute(gap, {y: value for y, value in point.items() if y != x})
        return [root for root in islice(zeros(line, x), 4) if root.is_Rational or enclose([root], {}, 64)]
    return []


def _solutions(group: Sequence[sp.Expr], base: Point) -> Iterator[tuple[Point, sp.Symbol]]:
    """Yield common zeros, found by moving a symbol of a point for each expression, and the last moved."""
    first, *others = group
    for x in (x for x in base if x in first.free_symbols):
        for root in _roots(first, x, base):
            rest = {y: value for y, value in base.items() if y != x}
            later = _solutions([substitute(gap, {x: root}) for gap in others], rest) if others else ()
            yield from (({**base, x: root, **point}, y) for point, y in list(later) or [({}, x)])


def _nearby(root: sp.Expr) -> list[sp.Expr]:
    if not (root.is_Rational or root.is_real):
        return []
    r = root if root.is_Rational else sp.Rational(root.evalf(12))
    return [2 * r, r / 2, r + _NEAR, r - _NEAR, sp.Integer(r.p // r.q + 1), sp.I * r]


def special(claim: Claim, bases: list[Point], count: int) -> list[Point]:
    """Return points where the parts of a claim degenerate, and then points near those."""
    groups = (group for group in _equations(claim) if not is_larger(sp.Tuple(*group), MAX_PARTS))
    groups = (group for group in groups if sp.Tuple(*group).free_symbols & {*claim.symbols})
    found = [
        solution
        for group, base in zip(islice(groups, MAX_EQUATIONS), cycle(bases))
        for solution in _solutions(group, base)
    ]
    same = ({x: sp.S(value) for x in claim.symbols} for value in (0, 1, -1, 2))
    near = _in_turn([{**point, x: value} for value in _nearby(point[x])] for point, x in found)
    return _distinct(claim, chain((point for point, _ in found), same, near), count)
