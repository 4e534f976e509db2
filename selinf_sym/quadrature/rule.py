"""What the rule functions return."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .._validate import MAX_DIGITS, default_errors, integer, public
from ..kernels import jacobi
from .floats import FloatNumbers
from .unit import Scaled

if TYPE_CHECKING:
    from .certified import Certified

Numbers: TypeAlias = "FloatNumbers | Certified"


def numbers_for(digits: int | None) -> Numbers:
    """Return the kind of numbers that a `digits` argument asks for."""
    if digits is None:
        return FloatNumbers()
    from .certified import Certified

    return Certified(integer("digits", digits, 1, MAX_DIGITS))


class Rule:
    """Nodes and weights: float64 arrays, or tuples of mpmath numbers. Unpacks as ``x, w = rule``.

    Attributes
    ----------
    nodes
        The points of the rule.
    digits : int or None
        The significant digits of every value, or None for float64.
    degree : int
        The degree through which the rule is exact; for a radial rule, in r^2.
    status : {"certified", "converged", "estimated", "measured"}
        What the accuracy rests on: a proof, the agreement of two estimates of each moment or of the whole
        rule, or the measured errors of the float64 method.
    gauss : Rule or None
        For a Kronrod rule, the Gauss rule on every second node.
    """

    gauss: "Rule | None" = None

    def __init__(
        self, numbers: Numbers, nodes: np.ndarray, shares: Scaled, mass: Scaled, degree: int, status: str = ""
    ) -> None:
        self.nodes = numbers.export(nodes)
        self.digits, self.degree = numbers.digits, degree
        self.status = status or ("certified" if numbers.digits else "measured")
        self._numbers, self._shares, self._mass = numbers, shares, mass

    @property
    def certified(self) -> bool:
        """Whether the accuracy of every value is proved."""
        return self.status == "certified"

    def accuracy(self) -> str:
        """Say how accurate the values are, and whether that is proved."""
        if self.digits is None:
            claim = "float64" if self.status == "measured" else f"float64, {self.status}"
        else:
            claim = f"{self.status} to {self.digits} digit{'s' * (self.digits > 1)}"
        return claim + " but not certified" * (self.status in ("converged", "estimated"))

    @cached_property
    @default_errors
    def weights(self) -> Any:
        """The weights. In float64 one too small to hold is 0, and a sum out of range is a PrecisionError."""
        with self._numbers.working():
            return self._numbers.export_weights(self._shares, self._mass, "weights")

    @cached_property
    @default_errors
    def probabilities(self) -> Any:
        """The weights over their sum, which never overflow."""
        with self._numbers.working():
            return self._numbers.export(self._numbers.plain(self._shares))

    @cached_property
    @default_errors
    def log_weights(self) -> Any:
        """The natural logarithms of the weights, which are always finite."""
        with self._numbers.working():
            return self._numbers.export_logs(self._shares.times(self._mass))

    @public
    def integrate(self, f: Callable[[Any], Any]) -> Any:
        """Return the sum of the weights times `f` at the nodes.

        In float64, `f` takes the array of nodes and returns values along its first axis. With `digits` it
        takes one node at a time, while mpmath works at the rule's precision. That precision is one for
        the whole process, so threads take turns.
        """
        return self._numbers.weighted_sum(f, [self])

    def __iter__(self) -> Iterator[Any]:
        return iter((self.nodes, self.weights))

    def __repr__(self) -> str:
        show, name = self._numbers.show, "weights"
        try:
            weights = self.weights
        except ArithmeticError:
            weights, name = self.log_weights, "log_weights"
        count = len(self.nodes)
        title = f"{type(self).__name__} with {count} node{'s' * (count > 1)}, {self.accuracy()}"
        return f"{title}\nnodes    {show(self.nodes)}\n{name:<8} {show(weights)}"


class RadialRule(Rule):
    """A rule in the radius, which also has the dissertation's coefficients."""

    def __init__(self, numbers: Numbers, nodes: np.ndarray, shares: Scaled, mass: Scaled, k: int) -> None:
        super().__init__(numbers, nodes, shares, mass, 2 * len(nodes) - 1)
        self._k = k

    @cached_property
    @public
    def c(self) -> Any:
        """The c_j of (3.16), which do not depend on h: the weights are (h / sqrt 2)^k c_j."""
        with self._numbers.working():
            mass = self._numbers.mass(jacobi.radial_mass, self._k, 2)
            return self._numbers.export_weights(self._shares, mass, "coefficients c")
