"""What a rule needs to know of its weight, and Jacobi's weight, whose recurrence is known."""

from abc import ABC, abstractmethod
from fractions import Fraction

from flint import arb, fmpq

from ...kernels import any_weight, jacobi
from ..enclosures import evaluate, to_ball
from ..parameters import Real
from .recurrence import Recurrence


class Measure(ABC):
    """A weight between `limits`, of which one that is infinite or unknown is None."""

    limits: tuple[Real | None, Real | None] = (None, None)
    # Whether it is symmetric about 0.
    even = False
    # What the balls of the last recurrence rest on, as in `Rule.status`.
    status = "certified"

    def loss(self, count: int) -> int:
        """Return the bits that a rule from `count` moments usually loses. Too few cost another pass."""
        return 5 * count

    @abstractmethod
    def recurrence(self, count: int) -> Recurrence:
        """Return balls around the coefficients that `count` moments determine, at the current precision."""

    @abstractmethod
    def rational_recurrence(self, count: int) -> Recurrence | None:
        """Return the same in fractions and for a mass of 1, or None if they are not known to be rational."""


class JacobiMeasure(Measure):
    """The weight (1-x)^(a-1) (1+x)^(b-1) on [-1, 1]."""

    limits = (Fraction(-1), Fraction(1))

    def __init__(self, a: Real, b: Real) -> None:
        self.shapes, self.even = (a, b), a == b

    def recurrence(self, count: int) -> Recurrence:
        a, b = map(to_ball, self.shapes)
        return _jacobi_recurrence(count, a, b, evaluate(jacobi.mass, a, b))

    def rational_recurrence(self, count: int) -> Recurrence | None:
        if not all(isinstance(shape, Fraction) for shape in self.shapes):
            return None
        a, b = (fmpq(shape.numerator, shape.denominator) for shape in self.shapes)
        return _jacobi_recurrence(count, a, b, fmpq(1))


def _jacobi_recurrence(count: int, a: arb, b: arb, mass: arb) -> Recurrence:
    odd, _ = jacobi.mean.formula(None, a, b)
    steps = [(any_weight.jacobi_coefficients.formula(None, 0, 0, odd)[0], mass)]
    for k in range(1, (count + 1) // 2):
        before, (even, odd, _, _) = odd, jacobi.recurrence.formula(None, k, a, b)
        steps.append(any_weight.jacobi_coefficients.formula(None, before, even, odd))
    alphas, betas = map(list, zip(*steps, strict=True))
    return Recurrence(alphas[: count // 2], betas)
