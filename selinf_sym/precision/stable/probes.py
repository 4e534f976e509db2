"""The points at which a formula is tried, to find where it needs a stable form.

They depend on the formula alone, so a result never depends on what was evaluated before it.
"""

import math
import random
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

MAX_PROBES = 400
CLOSE = 1 + 2.0**-26

# The commonest troubles come first, since every element meets the forms in the order of their probes.
_EXTREMES = [1e-8, 1e8, 25.0, -25.0, -1e8, -1e-8, 800.0, -800.0, 6.5, -6.5]
_TURNS = [math.pi / 2, math.pi]
_CENTRES: list[int | Fraction] = [1, -1, Fraction(1, 2), 2]


class Place(NamedTuple):
    """An argument's value. It may be close to `centre`, or to `centre` times the argument `other`."""

    value: float
    centre: int | Fraction | None = None
    other: int | None = None


def probes(count: int) -> list[list[Place]]:
    """Return points with one extreme argument, then with two that are close or extreme, then with any."""

    def unequal(value: float, argument: int) -> Place:
        return Place(value * (1 + 0.47 * argument / count) ** 0.7 * 0.93)

    def point(changes: dict[int, Place], usual: float = 0.61) -> list[Place]:
        return [changes.get(j) or unequal(usual, j) for j in range(count)]

    def special(j: int) -> list[Place]:
        near = [Place(float(centre) * step, centre) for centre in _CENTRES for step in (CLOSE, 1 / CLOSE)]
        return [*(unequal(value, j) for value in _EXTREMES), *near, *map(Place, _TURNS)]

    def close(i: int, j: int, usual: float, sign: int) -> list[Place]:
        return point({j: Place(sign * unequal(usual, i).value * CLOSE, sign, i)}, usual)

    pairs = list(combinations(range(min(count, 6)), 2))
    found = [
        point({j: place})
        for row in zip(*map(special, range(count)), strict=True)
        for j, place in enumerate(row)
    ]
    found += [close(i, j, usual, sign) for sign in (1, -1) for usual in (0.61, 2.7, -0.61) for i, j in pairs]
    if count > 1:
        found += [point({}, value) for value in _EXTREMES]
        found += [point({j: unequal(value, j)}, 2.7) for value in _EXTREMES for j in range(count)]
        for (a, b), (i, j) in product(product(_EXTREMES[:2], repeat=2), pairs):
            found.append(point({i: unequal(a, i), j: unequal(b, j)}))
        choose = random.Random(0).choice
        values = [*_EXTREMES[:6], 0.61, 2.7, -0.61, -2.7]
        found += [[unequal(choose(values), j) for j in range(count)] for _ in range(20 * min(count, 5))]
    return found[:MAX_PROBES]
