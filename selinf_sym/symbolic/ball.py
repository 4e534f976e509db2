"""The exact product rule on a ball."""

from typing import Any, NamedTuple

import sympy as sp

from .._validate import integer
from .rules import MAX_M, angular_rule, radial_rule

# 4096 points take 0.2 seconds for m = 1. Coordinates grow longer with m.
MAX_POINTS = 5000
MAX_K = 12


class BallRule(NamedTuple):
    """Points of a ball, each a tuple of coordinates, and their weights."""

    nodes: tuple[tuple[sp.Expr, ...], ...]
    weights: tuple[sp.Expr, ...]


def _sphere(m: int, k: int) -> list[tuple[tuple[sp.Expr, ...], sp.Expr]]:
    if k == 1:
        return [((-sp.S.One,), sp.S.One), ((sp.S.One,), sp.S.One)]
    step = sp.pi / (2 * m + 2)
    rule = [((sp.sin(g * step), sp.cos(g * step)), step) for g in range(1, 4 * m + 5)]
    for nu in range(1, k - 1):
        latitudes = [(sp.sqrt(1 - y**2), y, b) for y, b in zip(*angular_rule(m, nu), strict=True)]
        rule = [((*(sine * z for z in point), y), b * w) for sine, y, b in latitudes for point, w in rule]
    return rule


def ball_rule(m: int, k: int, h: Any = 1) -> BallRule:
    """Return the exact rule of degree 4m + 3 on the ball of radius h in k dimensions, of up to 5000 points.

    The points come in the order of the numeric `ball_rule`.

    Examples
    --------
    >>> sum(ball_rule(0, 3).weights)
    4*pi/3
    """
    m, k = integer("m", m, 0, MAX_M), integer("k", k, 1, MAX_K)
    if (size := (2 * m + 2) ** k) > MAX_POINTS:
        raise ValueError(
            f"the exact ball rule has {size} points, past the limit of {MAX_POINTS}: lower m or k."
        )
    shells, sphere = list(zip(*radial_rule(m, k, h), strict=True)), _sphere(m, k)
    return BallRule(
        tuple(tuple(r * z for z in point) for r, _ in shells for point, _ in sphere),
        tuple(c * w for _, c in shells for _, w in sphere),
    )
