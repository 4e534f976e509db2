"""Coverage and radii to many digits, in ball arithmetic.

A ball's radius holds the rounding errors, which are proved, and the estimated error of any quadrature.
`depth` is the accuracy asked of a law: an error of exp(-depth).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np
from flint import arb

from .._contexts import flint_precision
from .._validate import Floats, Indices
from ..errors import PrecisionError
from ..kernels import coverage_closed
from ..numerics.balls import BallNumbers, widened
from ..numerics.roots import solve_increasing
from ..numerics.variance import SigmaAverage, chi_bracket
from ..precision.balls import evaluate, to_ball
from ..precision.fallback import as_mpmath
from .closed import Chi, Cube, Largest
from .cubature import Cubature
from .inversion import Inverted
from .law import LengthLaw
from .polar import Polar
from .threshold import TopSum

# exp(-depth) must be a float64.
MAX_DEPTH = 680
GUARD_DIGITS = 2
MAX_NEWTON_STEPS = 12


class BallLaw(Protocol):
    """The distribution of a length, in balls."""

    def at(self, h: Any) -> tuple[Any, Any]:
        """Return the coverage at a positive radius, and its derivative in log h."""

    def support(self) -> tuple[float, float]:
        """Return radii outside which the coverage is constant, to the law's depth."""


@dataclass(frozen=True)
class Closed:
    """A law in closed form."""

    law: Chi | Cube | Largest
    depth: float

    def at(self, h: Any) -> tuple[Any, Any]:
        law = self.law
        if h > self.farthest:
            return widened(arb(1), to_ball(math.exp(-self.depth))), arb(0)
        if isinstance(law, Largest):
            law, h = Cube(law.p, law.p), h * to_ball(law.p).sqrt()
        if isinstance(law, Chi):
            covered, _, slope = evaluate(coverage_closed.chi_tails, h, law.k)
        else:
            covered, _, slope = evaluate(coverage_closed.cube_tails, h, law.p, law.k)
        return covered, slope

    def support(self) -> tuple[float, float]:
        low, high = self.law.bracket(np.exp([-self.depth - 3]))
        return low[0], high[0]

    @cached_property
    def farthest(self) -> float:
        return self.support()[1]


@dataclass(frozen=True)
class Summed:
    """The cubature."""

    rule: Cubature
    depth: float

    def at(self, h: Any) -> tuple[Any, Any]:
        return self.rule.enclosed(h)

    def support(self) -> tuple[float, float]:
        return 0, self.rule.bracket(np.exp([-self.depth - 3]))[1][0]


@dataclass(frozen=True)
class Averaged:
    """A law in units of an estimated standard error. Its coverage at an infinite radius is `limit`."""

    law: BallLaw
    df: Fraction
    depth: float
    limit: float

    def at(self, h: Any) -> tuple[Any, Any]:
        def given(sigma: Any, rows: Indices, allowed: Any) -> tuple[Any, ...]:
            covered, slope = np.frompyfunc(self.law.at, 1, 2)(h * sigma)
            return covered, 1 - covered, slope, np.frompyfunc(arb.rad, 1, 1)(covered)

        low, high = np.divide(self.law.support(), float(h))
        covered, _, slope, error = SigmaAverage(
            self.df, low, high, math.exp(-self.depth), self.limit, BallNumbers
        )(given)
        return widened(covered[0].mid(), error[0] + covered[0].rad()), slope[0]


class Best:
    """The greatest coverage of some laws, for radii up to `reach`. Use it inside `working(depth)`."""

    def __init__(self, laws: Sequence[LengthLaw], df: Fraction | None, depth: float, reach: float) -> None:
        if depth > MAX_DEPTH:
            raise PrecisionError(
                f"this needs the coverage to more than {MAX_DEPTH / math.log(10):.0f} decimals, which is the "
                "limit: the coverage is too small, or the digits too many."
            )
        if df is not None:
            reach *= float(chi_bracket(float(df), depth + 3)[1])
        self.laws: list[Any] = [_in_balls(law, depth, reach * (1 + 1e-15)) for law in laws]
        if df is not None:
            self.laws = [Averaged(law, df, depth, int(not isinstance(law, Summed))) for law in self.laws]

    def at(self, h: Any) -> tuple[Any, Any]:
        (covered, slope), *others = sorted((law.at(h) for law in self.laws), key=lambda pair: -pair[0].mid())
        for other, _ in others:
            covered = covered.max(other)
        return covered, slope


def _in_balls(law: LengthLaw, depth: float, reach: float) -> BallLaw:
    if isinstance(law, Inverted) and isinstance(law.transform, TopSum):
        return Polar(law.transform, depth, reach)
    if isinstance(law, Chi | Cube | Largest):
        return Closed(law, depth)
    if isinstance(law, Cubature):
        return Summed(law, depth)
    raise TypeError(f"{law!r} has no form in balls.")


def working(depth: float) -> Any:
    """Hold a precision with room for powers up to 1e9, and for contour sums that cancel to exp(-depth/2)."""
    return flint_precision(int(2.3 * depth) + 100)


def coverage_to_digits(
    laws: Sequence[LengthLaw], df: Fraction | None, radii: list[Fraction], digits: int
) -> list[Any]:
    """Return the greatest coverage of the laws at each radius, as mpmath numbers."""
    goal = (digits + GUARD_DIGITS) * math.log(10)
    results = {Fraction(0): as_mpmath(arb(0))}
    pending, depth = sorted(set(radii) - set(results)), goal + 2
    while pending:
        # A law is accurate beside its coverage at the largest radius. Far smaller ones may need a pass each.
        with working(depth):
            best, largest = Best(laws, df, depth, float(pending[-1])), pending[-1]
            while pending:
                covered, _ = best.at(to_ball(pending[-1]))
                if (reached := covered.rel_accuracy_bits() * math.log(2)) < goal:
                    break
                results[pending.pop()] = as_mpmath(covered)
        if largest in pending[-1:]:
            depth += 3 + (goal - reached if reached > 0 else max(goal, depth / 2))
    return [results[h] for h in radii]


def radius_to_digits(
    laws: Sequence[LengthLaw], df: Fraction | None, levels: list[Fraction], seeds: Floats, digits: int
) -> list[Any]:
    """Return the radius that misses with each probability, as mpmath numbers, from float64 `seeds`."""
    goal = (digits + GUARD_DIGITS) * math.log(10)
    depth = goal + 1 - math.log(min(min(levels), 1 - max(levels)))
    while True:
        with working(depth):
            best = Best(laws, df, depth, np.inf)
            roots = [
                _root(best, to_ball(1 - alpha), seed, goal) for alpha, seed in zip(levels, seeds, strict=True)
            ]
            if (reached := min(root.rel_accuracy_bits() for root in roots) * math.log(2)) >= goal:
                return [as_mpmath(root) for root in roots]
        depth += 3 + min(goal - reached, depth)


def _root(best: Best, level: arb, seed: float, goal: float) -> arb:
    """Return a ball about the root, by Newton's method. It is wide if the coverage is too uncertain."""
    h = to_ball(seed)
    for _ in range(MAX_NEWTON_STEPS):
        covered, slope = best.at(h)
        if not abs(covered - level) < level.min(1 - level) / 1000:
            (log_h,) = solve_increasing(
                partial(_log_odds, best, level), math.log(h), rtol=0, atol=1e-8, what="the radius"
            )
            h = to_ball(math.exp(log_h))
            continue
        step = h * (level - covered) / slope
        h = (h + step).mid()
        if abs(step.mid()) < h * math.exp(-goal) / 8 or step.contains(0):
            return widened(h, step)
    raise PrecisionError("the iteration for the radius did not converge.")


def _log_odds(best: Best, level: arb, log_h: Floats, rows: Indices) -> tuple[Floats, Floats]:
    """Return the excess of the log odds of coverage and its slope, for a root that is far from its seed."""
    covered, slope = best.at(to_ball(log_h[0]).exp())
    if not 0 < covered < 1:
        return np.array([np.inf if covered > 0.5 else -np.inf]), np.ones(1)
    excess = (covered * (1 - level) / ((1 - covered) * level)).log()
    return np.array([float(excess)]), np.array([float(slope / (covered * (1 - covered)))])
