"""The product rule on a ball: Bolotskikh (2016), section 3.2.1, after Mustard (1964)."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from .._validate import integer, public
from ..kernels import jacobi
from .interval import even_parts, exact_radius, radial_parts
from .parameters import Real
from .rule import Numbers, RadialRule, Rule, numbers_for
from .unit import Scaled

# Points held at once take 8 (k + 1) bytes each. Those that only pass through in chunks take about 10 ns each.
MAX_STORED_POINTS = 2 * 10**7
MAX_POINTS = 10**10
# A certified coordinate takes 3 microseconds and 200 bytes at up to 100 digits, and more in proportion.
MAX_CERTIFIED_COORDINATES = 10**7
# Points per chunk: a few columns of them stay in the cache.
CHUNK = 2**14


class Factor(NamedTuple):
    """One factor of the product: it scales the coordinates so far and adds its own, one row for each."""

    scale: Any
    coordinates: Any
    shares: Any

    def take(self, rows: Any) -> "Factor":
        return Factor(self.scale[rows], self.coordinates[:, rows], self.shares[rows])


class BallRule:
    """The product of a radial rule and a rule on the unit sphere. Unpacks as ``z, w = rule``.

    Points are made when they are asked for, so `integrate` and `chunks` need little memory.

    Attributes
    ----------
    m, k, digits
        As given to `ball_rule`.
    size : int
        The number of points.
    radial : RadialRule
        The factor in the radius.
    """

    def __init__(self, numbers: Numbers, m: int, k: int, h: Real) -> None:
        self.m, self.k, self.digits, self.size = m, k, numbers.digits, _size(m, k)
        self._numbers = numbers
        with numbers.working():
            r, shares, radial_mass = radial_parts(numbers, m, k, h)
            self.radial = RadialRule(numbers, r.copy(), shares, radial_mass, k)
            angles, self._area = _sphere(numbers, m, k)
            self._factors = [*angles, Factor(r, np.empty((0, m + 1), r.dtype), numbers.plain(shares))]
            self._mass = radial_mass.times(self._area)

    @cached_property
    @public
    def directions(self) -> Rule:
        """The factor on the unit sphere. The ball's nodes are these at the first radius, then at the next."""
        _check_stored(self.size // (self.m + 1))
        with self._numbers.working():
            _, z, shares = reduce(_product, self._factors[:-1])
            return Rule(self._numbers, z.copy().T, Scaled(shares), self._area, 4 * self.m + 3)

    @cached_property
    @public
    def nodes(self) -> Any:
        """The points, with shape (size, k)."""
        _check_stored(self.size)
        with self._numbers.working():
            return self._numbers.export(_points(*self._whole()).T)

    @cached_property
    @public
    def weights(self) -> Any:
        """The weights, which sum to the ball's volume."""
        _check_stored(self.size)
        with self._numbers.working():
            return self._weigh(*self._whole())

    def chunks(self) -> Iterator[tuple[Any, Any]]:
        """Yield the nodes and their weights in order, some thousands at a time."""
        inner, outer = self._split()
        count = max(1, CHUNK // inner.shares.size)
        for start in range(0, self.size // inner.shares.size, count):
            with self._numbers.working(), np.errstate(under="ignore"):
                part = _rows(outer, start, start + count)
                chunk = self._numbers.export(_points(inner, part).T), self._weigh(inner, part)
            yield chunk

    @public
    def integrate(self, f: Callable[[Any], Any]) -> Any:
        """Return the sum of the weights times `f` at the nodes.

        In float64, `f` takes a chunk of points with shape (N, k) and returns values along its first axis.
        With `digits` it takes one point, a tuple, while mpmath works at the rule's precision.
        """
        return self._numbers.weighted_sum(f, self.chunks())

    def __iter__(self) -> Iterator[Any]:
        return iter((self.nodes, self.weights))

    def __repr__(self) -> str:
        return (
            f"BallRule of degree {4 * self.m + 3} with {self.size} nodes, k = {self.k}, "
            f"{self.radial.accuracy()}"
        )

    def _split(self) -> tuple[Factor, Sequence[Factor]]:
        """Return the product of as many inner factors as fit in a chunk, and the remaining factors."""
        inner, *outer = self._factors
        with self._numbers.working():
            while len(outer) > 1 and inner.shares.size * outer[0].shares.size <= CHUNK:
                inner = _product(inner, outer.pop(0))
        return inner, outer

    def _whole(self) -> tuple[Factor, Factor]:
        inner, outer = self._split()
        return inner, reduce(_product, outer)

    def _weigh(self, inner: Factor, outer: Factor) -> Any:
        shares = Scaled(np.multiply.outer(outer.shares, inner.shares).ravel())
        return self._numbers.export_weights(shares, self._mass, "weights")


@public
def ball_rule(m: int, k: int, h: Any = 1, digits: int | None = None) -> BallRule:
    """Return the product rule of degree 4m + 3 on the ball of radius h in k dimensions.

    It has (2m + 2)^k points, in the coordinates of Bolotskikh (2016), (3.11):
    z_1 = r sin(phi_1) ... sin(phi_(k-1)), z_2 = r cos(phi_1) sin(phi_2) ... sin(phi_(k-1)), and so on to
    z_k = r cos(phi_(k-1)). The angle phi_1 takes the values 2 pi g / (4m + 4), g = 1..4m + 4, and varies
    fastest; the radius varies slowest. For k = 1 the directions are -1 and 1.

    Parameters
    ----------
    m : int
        The order, from 0.
    k : int
        The dimension, from 1.
    h : number or str
        The radius, taken exactly.
    digits : int, optional
        Significant digits to prove. Without it the rule is float64.

    Returns
    -------
    BallRule
        `.nodes` and `.weights` hold up to 2e7 points. `.integrate(f)` and `.chunks()` go up to 1e10.

    Examples
    --------
    >>> rule = ball_rule(1, 3)
    >>> rule.nodes.shape
    (64, 3)
    >>> print(round(rule.integrate(lambda z: z[:, 0] ** 2) * 15 / math.pi, 12))
    4.0
    """
    numbers = numbers_for(digits)
    m, k = integer("m", m, 0, numbers.max_nodes - 1), integer("k", k, 1)
    limit = MAX_POINTS
    if numbers.digits is not None:
        limit = MAX_CERTIFIED_COORDINATES * 100 // (k * max(numbers.digits, 100))
    # There are at least 2^k points.
    if k > MAX_POINTS.bit_length() or _size(m, k) > limit:
        kind = "" if digits is None else f" for this k at {digits} digits"
        raise ValueError(
            f"the ball rule with m = {m} and k = {k} has (2m + 2)^k points, past the limit of "
            f"{limit}{kind}: lower m or k."
        )
    return BallRule(numbers, m, k, exact_radius(h, digits))


def _size(m: int, k: int) -> int:
    return int((2 * m + 2) ** k)


def _check_stored(points: int) -> None:
    if points > MAX_STORED_POINTS:
        raise ValueError(
            f"{points} points are past the limit of {MAX_STORED_POINTS} to hold at once: "
            "use .integrate(f) or .chunks()."
        )


def _sphere(numbers: Numbers, m: int, k: int) -> tuple[list[Factor], Scaled]:
    """Return the factors of the rule on the unit sphere, innermost first, and the sphere's area."""
    if k == 1:
        coordinates, area = numbers.array([-1, 1])[None], Scaled(numbers.number(2))
    else:
        # Symmetry makes the zeros exact, and keeps the relative accuracy beside them.
        quarter = numbers.quarter_sines(m + 1)
        half = np.concatenate((quarter[1:], quarter[-2::-1]))
        sines = np.concatenate((half, 0 - half))
        coordinates, area = np.array([sines, np.roll(sines, -m - 1)]), Scaled(2 * numbers.pi)
    count = coordinates.shape[1]
    ones = np.full(count, numbers.number(1))
    factors = [Factor(ones, coordinates, ones / count)]
    for nu in range(1, k - 1):
        a = Fraction(nu + 1, 2)
        cosines, squared_sines, shares = even_parts(numbers, m + 1, a)
        factors.append(Factor(np.sqrt(squared_sines), cosines[None], numbers.plain(shares)))
        area = area.times(numbers.mass(jacobi.mass, a, a))
    return factors, area


def _points(inner: Factor, outer: Factor) -> np.ndarray:
    """Return the coordinates of all pairs of points, those of `inner` varying fastest."""
    own = len(inner.coordinates)
    z = np.empty((own + len(outer.coordinates), outer.scale.size, inner.scale.size), inner.scale.dtype)
    np.multiply(inner.coordinates[:, None], outer.scale[:, None], out=z[:own])
    z[own:] = outer.coordinates[..., None]
    return z.reshape(len(z), -1)


def _product(inner: Factor, outer: Factor) -> Factor:
    scale, shares = np.multiply.outer(outer.scale, inner.scale), np.multiply.outer(outer.shares, inner.shares)
    return Factor(scale.ravel(), _points(inner, outer), shares.ravel())


def _rows(factors: Sequence[Factor], start: int, stop: int) -> Factor:
    """Return some rows of the product of the factors, without forming the others."""
    sizes = [factor.scale.size for factor in factors]
    places = np.unravel_index(np.arange(start, min(stop, math.prod(sizes))), sizes, order="F")
    (scale, coordinates, shares), *others = map(Factor.take, factors, places)
    for other in others:
        coordinates = np.concatenate((coordinates * other.scale, other.coordinates))
        scale, shares = scale * other.scale, shares * other.shares
    return Factor(scale, coordinates, shares)
