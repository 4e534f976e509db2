"""Look for a point, within the symbols' assumptions, at which two expressions certainly differ."""

import random
from functools import lru_cache

import sympy as sp

from .enclosure import Point, enclose

# Plain values first, since they make the most readable witnesses. Then both sides of the usual branch cuts.
_VALUES = [
    *map(
        sp.Rational, ["2", "-3", "1/3", "5", "-3/4", "7/2", "4", "1", "0", "-1", "-2", "3", "6", "7", "9/10"]
    ),
    *map(sp.Rational, ["1/2", "-1/2", "-13/3", "1/64", "-1/50", "12", "-8", "25", "-29", "101/3"]),
    *(sp.Rational(a, 2) + sp.Rational(b, 3) * sp.I for a, b in [(1, 2), (-3, 4), (-5, -1), (3, -14), (0, 6)]),
    *(-sp.I / 2, 2 * sp.pi * sp.I, sp.sqrt(2), -sp.sqrt(3), sp.pi, -sp.E),
]


@lru_cache(maxsize=4096)
def _allows(symbol: sp.Symbol, value: sp.Expr) -> bool:
    return all(getattr(value, f"is_{fact}") is truth for fact, truth in symbol.assumptions0.items())


def sample(expr: sp.Basic, count: int) -> list[Point]:
    """Return up to `count` distinct points that satisfy the assumptions, always the same ones."""
    symbols = sorted(expr.free_symbols, key=sp.default_sort_key)
    # A condition or a kink is likely to be near a number that the expression mentions.
    kinks = expr.atoms(sp.Piecewise, sp.Abs, sp.Min, sp.Max, sp.Heaviside, sp.sign, sp.KroneckerDelta)
    marks = sorted({abs(number) for kink in kinks for number in kink.atoms(sp.Rational)})
    values = _VALUES + [sign * mark + step for mark in marks for sign in (1, -1) for step in (0, 1, -1)]
    pools = [[value for value in values if _allows(symbol, value)] for symbol in symbols]
    if not all(pools) or not all(symbol.is_Symbol for symbol in symbols):
        return []
    draw = random.Random(0).choice
    in_turn = min(count, max(map(len, pools), default=1))
    points = [tuple(pool[(i + j) % len(pool)] for j, pool in enumerate(pools)) for i in range(in_turn)]
    points += [tuple(map(draw, pools)) for _ in range(count - in_turn)]
    return [dict(zip(symbols, point, strict=True)) for point in dict.fromkeys(points)]


def search(
    lhs: sp.Expr, rhs: sp.Expr, count: int, bits: int, assumption: sp.Basic = sp.true
) -> tuple[Point | None, sp.Expr | None]:
    """Return a witness among `count` points, and the difference there.

    Without one, the difference is 0 if the sides could be enclosed somewhere, and None otherwise.
    """
    agreed = None
    for point in sample(sp.Tuple(lhs, rhs, assumption), count):
        try:
            if assumption.xreplace(point) is not sp.true:
                continue
        except TypeError:
            continue
        balls = enclose([lhs, rhs, lhs - rhs], point, bits)
        if balls is not None:
            gap = balls[2]
            if not gap.contains(0):
                real, imaginary = (
                    0 if part.contains(0) else sp.Float(part.mid().str(6, radius=False), 6)
                    for part in (gap.real, gap.imag)
                )
                return point, real + imaginary * sp.I
            agreed = sp.S.Zero
    return None, agreed
