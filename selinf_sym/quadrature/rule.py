"""The objects that the rule functions return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Rule:
    """Nodes and weights. Unpacks as ``x, w = rule``."""

    nodes: Any
    weights: Any

    def __iter__(self) -> Iterator[Any]:
        return iter((self.nodes, self.weights))

    def integrate(self, f: Callable[[Any], Any]) -> Any:
        """Return the weighted sum of `f` over the nodes."""
        return self.weights @ f(self.nodes)


@dataclass(frozen=True, eq=False)
class RadialRule(Rule):
    """A rule in the radius, with the dissertation's coefficients c_j."""

    c: Any
