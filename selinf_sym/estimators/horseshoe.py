"""The posterior mean and variance under the horseshoe prior."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._contexts import flint_precision
from .._validate import Floats, exact_array, finite, integer, positive, public, require, scalar
from ..errors import PrecisionError
from ..kernels import horseshoe
from ..numerics.chebyshev import chebyshev
from ..numerics.judging import UNIT
from ..precision import Bounded
from ._inputs import chunks, observations, together

TAU_LIMIT = 1e250
# One value takes under a minute at this many digits, and the time grows about as their cube.
MAX_DIGITS = 1000
# From this many standard errors on, the mean rounds to x and the variance to 1.
UNSHRUNK = 1e9
# The trapezoid rule errs by about exp(-pi^2 / (2 STEP)) = 7e-18.
STEP = 1 / 8
# The tails start this far, in log t, beyond every scale of the integrand, and fall to 1e-18 within TAIL.
MARGIN, TAIL = 1.0, 3.75

# The bound on rounding must meet this, which leaves the rest of the promised 1e-12 to the table.
RTOL, FALLBACK_DIGITS = 8e-13, 14
# The allowance for rounding in a sum of positive terms.
SUM_ERROR = 2e-15

DEGREE = 7
FEWEST_PIECES = 128
TABLE_RTOL = 2e-13
# Below this many values with one tau, building a table costs more than it saves.
TABLE_FROM = 4000


@dataclass(frozen=True)
class HorseshoePosterior:
    """The posterior `mean` and `variance` of each item, and the `tau` that gave them."""

    mean: Any
    variance: Any
    tau: Any


def _range(x: Any, least_tau: Any, largest_tau: Any) -> tuple[float, float]:
    """Return the range of log t that holds every scale of the integrand."""
    return math.log(min(least_tau, 1)) - MARGIN, math.log(max(largest_tau, x, 1)) + MARGIN


def _times(a: Bounded, b: Bounded) -> Bounded:
    return Bounded(a.value * b.value, a.error * b.value + a.value * b.error)


@lru_cache(maxsize=32)
def _rule(low: float, high: float, tau: float | None) -> tuple[Floats, Bounded, Floats, Floats]:
    """Return the nodes, c, and the columns 1, z, z^2, c, c^2 and their errors, weighted if `tau` is given."""
    w = np.arange(math.floor((low - TAIL) / STEP), math.ceil((high + TAIL) / STEP), dtype=np.float64) * STEP
    z, c, weight = horseshoe.node.bounded(w, low, high, tau or 1)
    # Since z + c = 1, the one that is near 1 is known as closely as the other.
    closely = np.minimum(z.error, c.error) + abs(z.value + c.value - 1) + UNIT
    z, c = (Bounded(part.value, np.minimum(part.error, closely)) for part in (z, c))
    one = Bounded(np.ones(w.size), np.zeros(w.size))
    powers = Bounded(*map(np.array, zip(one, z, _times(z, z), c, _times(c, c), strict=True)))
    values, errors = _times(powers, weight) if tau else powers
    return w, c, values.T, errors.T


def _integrate(x: Floats, tau: Floats) -> Floats:
    """Return E z and the variance at each x >= 0, by the trapezoid rule. `tau` is one number or one each.

    Values whose bound is too wide are integrated again in ball arithmetic.
    """
    low, high = _range(x.max(), tau.min(), tau.max())
    # Rounding the range up lets calls on like values share a rule.
    high = math.ceil(2 * high) / 2
    w, c, powers, slips = _rule(low, high, None if tau.ndim else float(tau))
    sums, errors = np.empty((2, x.size, 5))
    for part in chunks(x.size, w.size, 2**15):
        terms = horseshoe.tilt.bounded(x[part, None], c)
        if tau.ndim:
            terms = _times(terms, horseshoe.node.bounded(w, low, high, tau[part, None])[2])
        sums[part] = terms.value @ powers
        errors[part] = terms.error @ powers + terms.value @ slips
    values, relative = sums.T[1:] / sums.T[0], errors.T / sums.T + SUM_ERROR
    moments = Bounded(values, values * (relative[1:] + relative[0]))
    factor = Bounded(*(part[0] for part in moments))
    pair = (np.where(factor.value < 0.5, part[:2], part[2:]) for part in moments)
    variance = horseshoe.variance.bounded(x, factor, *map(Bounded, *pair))
    results = np.array([factor.value, variance.value])
    for row in np.flatnonzero(~(np.array([factor.error, variance.error]) <= RTOL * results).all(axis=0)):
        results[:, row] = list(
            map(float, _in_balls(x[row], tau.flat[row if tau.ndim else 0], FALLBACK_DIGITS))
        )
    return results


class _Table:
    """Polynomial pieces for one tau, uniform in x / (x + knee), where the knee is where shrinkage ends."""

    def __init__(self, tau: float, pieces: int) -> None:
        self.pieces, self.knee = pieces, max(4, math.sqrt(2 * math.log(max(1 / tau, 1))))
        nodes = chebyshev(DEGREE + 1).nodes - 0.5
        # The last two points of each piece are for the check: interpolation errs most at the ends.
        place = np.arange(pieces)[:, None] + 0.5 + np.append(nodes, [-0.49999, 0.49999])
        x = self.knee * place / (pieces - place)
        values = _integrate(x.ravel(), np.array(tau)).reshape(2, pieces, -1)
        self.coefficients = np.linalg.solve(np.vander(nodes), values[..., :-2].transpose(0, 2, 1))
        self.accurate = (
            np.abs(self(x[:, -2:].ravel()) / values[..., -2:].reshape(2, -1) - 1).max() <= TABLE_RTOL
        )

    def __call__(self, x: Floats) -> Floats:
        place = x / (x + self.knee) * self.pieces
        piece = place.astype(np.intp)
        place -= piece
        place -= 0.5
        results = np.empty((2, x.size))
        for result, (leading, *rest) in zip(results, self.coefficients, strict=True):
            leading.take(piece, out=result, mode="clip")
            for coefficient in rest:
                result *= place
                result += coefficient.take(piece, mode="clip")
        return results


_table = lru_cache(maxsize=64)(_Table)


def _for_one_tau(x: Floats, tau: float) -> Floats:
    """Return what `_integrate` does, from a table if one that passes its check is cheaper."""
    pieces = FEWEST_PIECES
    while x.size >= TABLE_FROM * pieces // FEWEST_PIECES:
        if (table := _table(tau, pieces)).accurate:
            results = np.empty((2, x.size))
            for part in chunks(x.size):
                results[:, part] = table(x[part])
            return results
        pieces *= 2
    return _integrate(x, np.array(tau))


def _moments(x: Floats, tau: Floats) -> Floats:
    """Return E z and the variance for a `tau` that broadcasts to `x`, taking equal values of it together."""
    flat = x.reshape(-1)
    if (tau == tau.flat[0]).all():
        return _for_one_tau(flat, float(tau.flat[0]))
    distinct, group = np.unique(tau, return_inverse=True)
    group = np.broadcast_to(group.reshape(tau.shape), x.shape).reshape(-1)
    counts = np.bincount(group)
    results = np.empty((2, x.size))
    order, ends = np.argsort(group, kind="stable"), np.cumsum(counts)
    for common in (counts >= TABLE_FROM).nonzero()[0]:
        members = order[ends[common] - counts[common] : ends[common]]
        results[:, members] = _for_one_tau(flat[members], float(distinct[common]))
    rare = order[np.repeat(counts < TABLE_FROM, counts)]
    for part in chunks(rare.size):
        results[:, rare[part]] = _integrate(flat[rare[part]], distinct[group[rare[part]]])
    return results


def _in_balls(x: Fraction | float, tau: Fraction | float, digits: int) -> tuple[Any, Any]:
    """Return balls for E z and the variance by the same rule, halving its step until the digits settle."""
    from ..numerics.balls import enclose
    from ..precision.balls import to_ball

    bits = _bits(digits)
    low, high = _range(abs(x), tau, tau)
    start, span = low - math.log(bits), high - low + 2 * math.log(bits)
    count = int(span * (digits + 5) / 4)
    sums, last, places = 0, (0, 0), np.arange(count)
    with flint_precision(bits):
        for _ in range(6):
            z, c, weight = enclose(
                horseshoe.node, start + places.astype(object) * to_ball(span) / count, low, high, tau
            )
            sums += np.array([1 + 0 * z, z, z * z, c, c * c]) @ (weight * enclose(horseshoe.tilt, x, c))
            factor, *moments = sums[1:] / sums[0]
            pair = (factor, moments[0]) if factor < 0.5 else moments[1:]
            found = factor, enclose(horseshoe.variance, x, factor, *pair)
            if all(abs(old / new - 1) * 10 ** (digits + 1) < 1 for old, new in zip(last, found, strict=True)):
                return found
            last, count, places = found, 2 * count, np.arange(1, 2 * count, 2)
    raise PrecisionError(f"the horseshoe posterior at x/se = {x} did not settle to {digits} digits.")


def _bits(digits: int) -> int:
    return math.ceil((digits + 15) * math.log2(10))


def _to_digits(x: Fraction, tau: Fraction, se: Fraction, digits: int) -> tuple[Any, Any]:
    """Return the mean and variance as mpmath numbers."""
    from ..precision.balls import to_ball
    from ..precision.fallback import as_mpmath

    factor, variance = _in_balls(x / se, tau, digits)
    with flint_precision(_bits(digits)):
        return as_mpmath(factor * to_ball(x)), as_mpmath(variance * to_ball(se * se))


@public
def horseshoe_tau(x: ArrayLike, se: ArrayLike = 1.0, *, c1: float = 2.0, c2: float = 1.0) -> Floats:
    """Return the plug-in scale (2.38) of each row: the share of values that stand out, at least 1/p.

    It is max(1, #{|x| >= se sqrt(c1 log p)} / c2) / p, for p >= 2 items along the last axis.

    Examples
    --------
    >>> float(horseshoe_tau([5, -4, 0.1, 0.2]))
    0.5
    """
    values, errors = observations(x, se, 2, "the plug-in tau of the horseshoe")
    p = values.shape[-1]
    level, divisor = scalar("c1", positive("c1", c1)), scalar("c2", positive("c2", c2))
    with np.errstate(all="ignore"):
        count = np.count_nonzero(abs(values) / errors >= math.sqrt(level * math.log(p)), axis=-1)
    return np.maximum(1, count / divisor) / p


@public
def horseshoe_posterior(
    x: Any, tau: Any = None, *, se: Any = 1.0, digits: int | None = None
) -> HorseshoePosterior:
    """Return the posterior mean and variance of each item under the horseshoe prior (2.37).

    The prior is N(0, (se tau lambda)^2) with a half-Cauchy lambda for each item. It pulls small values to
    zero and leaves large ones alone. The posterior is not normal, and its variance can exceed se^2.

    Parameters
    ----------
    x : array_like
        The observations.
    tau : array_like, optional
        The global scale in standard errors, from 1e-250 to 1e250. It broadcasts with `x`. By default each row
        along the last axis gets its own `horseshoe_tau`.
    se : array_like
        The standard errors.
    digits : int, optional
        Return mpmath numbers with this many correct digits, up to 1000. The arguments are then taken
        exactly, and may be fractions or decimal strings.

    Returns
    -------
    HorseshoePosterior
        `.mean` and `.variance`, in float64 to a relative error of 1e-12, and `.tau`.

    Examples
    --------
    At x = 0 and tau = 1 the variance is 1/3.

    >>> round(float(horseshoe_posterior(0, tau=1).variance), 12)
    0.333333333333
    >>> horseshoe_posterior([0, 3, -3], tau=0.1).mean.round(5)
    array([ 0.     ,  1.11477, -1.11477])
    """
    if digits is not None:
        return _posterior_to_digits(x, tau, se, integer("digits", digits, 1, MAX_DIGITS))
    scale = horseshoe_tau(x, se)[..., None] if tau is None else _checked_tau(tau)
    values, _, errors = together(x=finite("x", x), tau=scale, se=positive("se", se))
    with np.errstate(all="ignore"):
        standard = np.minimum(abs(values) / errors, UNSHRUNK)
        mean, variance = _moments(standard, scale) if values.size else np.empty((2, 0))
        mean, variance = mean.reshape(values.shape), variance.reshape(values.shape)
        mean *= values
        variance *= errors
        variance *= errors
    return HorseshoePosterior(mean[()], variance[()], scale[..., 0][()] if tau is None else scale.copy()[()])


def _checked_tau(tau: ArrayLike) -> Floats:
    scale = positive("tau", tau)
    require(
        "tau",
        scale,
        (scale >= 1 / TAU_LIMIT) & (scale <= TAU_LIMIT),
        f"from {1 / TAU_LIMIT:g} to {TAU_LIMIT}",
    )
    return scale


def _posterior_to_digits(
    x: Any, tau: float | str | None, se: Fraction | float, digits: int
) -> HorseshoePosterior:
    values, errors = exact_array("x", x), exact_array("se", se)
    approximate = finite("x", values), positive("se", errors)
    if tau is None:
        counts = np.rint(horseshoe_tau(*approximate) * values.shape[-1])
        used = exact_array("tau", counts) / values.shape[-1]
        scale = np.array(used)[..., None]
    else:
        scale = exact_array("tau", tau)
        used = scale[()]
        _checked_tau(scale)
    # FLINT's own use of floats raises flags that NumPy would report.
    with np.errstate(all="ignore"):
        mean, variance = np.frompyfunc(_to_digits, 4, 2)(*together(x=values, tau=scale, se=errors), digits)
    return HorseshoePosterior(mean, variance, used)
