"""The product rule on a ball."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from .interval import angular_rule, radial_rule
from .rule import Rule


class BallRule:
    """The product of a radial rule and a rule on the unit sphere."""

    def __init__(self, m: int, k: int, h: Any, digits: int | None) -> None:
        self.m, self.k, self.radial = m, k, radial_rule(m, k, h, digits)
        self.size = (m + 1) * (2 if k == 1 else 2 * (2 * m + 2) ** (k - 1))

    @cached_property
    def directions(self) -> Rule:
        """The rule on the unit sphere."""
        if self.k == 1:
            return Rule(np.array([[-1.0], [1.0]]), np.ones(2))
        count = 4 * (self.m + 1)
        phi = 2 * np.pi * np.arange(1, count + 1) / count
        z, w = np.column_stack([np.sin(phi), np.cos(phi)]), np.full(count, 2 * np.pi / count)
        for nu in range(1, self.k - 1):
            y, b = angular_rule(self.m, nu)
            z = np.column_stack([np.kron(np.sqrt(1 - y * y)[:, None], z), np.repeat(y, len(z))])
            w = np.kron(b, w)
        return Rule(z, w)

    def chunks(self) -> Iterator[tuple[Any, Any]]:
        """Yield the nodes and weights in order, a part at a time."""
        for r, w in zip(*self.radial, strict=True):
            yield r * self.directions.nodes, w * self.directions.weights

    @cached_property
    def nodes(self) -> Any:
        return np.concatenate([z for z, _ in self.chunks()])

    @cached_property
    def weights(self) -> Any:
        return np.kron(self.radial.weights, self.directions.weights)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.nodes, self.weights))

    def integrate(self, f: Callable[[Any], Any]) -> Any:
        """Return the weighted sum of `f` over the nodes."""
        return sum(w @ f(z) for z, w in self.chunks())


def ball_rule(m: int, k: int, h: Any = 1, digits: int | None = None) -> BallRule:
    """Return the rule of degree 4m + 3 on the ball of radius h in k dimensions."""
    return BallRule(m, k, h, digits)
