"""The moments and quantiles of the posterior under a weighted set of normal priors.

Arrays are indexed by row of data, item and prior. Each result is computed in float64 with the kernels'
bounds, and again in ball arithmetic for the items whose bound is too wide.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._contexts import flint_precision
from .._validate import Floats, Mask
from ..errors import PrecisionError
from ..kernels import normal_mixture as kernels
from ..numerics.judging import NEGLIGIBLE, UNIT, bounded
from ..precision import Bounded, Kernel
from .hyperprior import Priors
from .quantile import mixture_quantile

# A result may err by the first times the sd, and by the second times its own size.
SD_TOLERANCE, SIZE_TOLERANCE = 1e-12, 1e-14
# Enough for a cancellation across the whole range of float64.
FALLBACK_BITS = 2200
# The prior is flat from this tau on, for any standard error up to the limit.
FLAT, MAX_SE = 1e300, 1e280


class _Float64:
    """Values with bounds."""

    run = staticmethod(bounded)

    @staticmethod
    def average(values: Bounded, weights: Floats) -> Bounded:
        errors = values.error + weights.shape[-1] * UNIT * abs(values.value)
        return Bounded(*(np.vecdot(part, weights)[..., None] for part in (values.value, errors)))

    @staticmethod
    def midpoint(values: Bounded) -> Floats:
        return values.value

    @staticmethod
    def rounded(values: Bounded) -> Bounded:
        return values


class _Balls:
    """The same methods on FLINT's balls."""

    @staticmethod
    def run(kernel: Kernel, *args: Any) -> np.ndarray | tuple[np.ndarray, ...]:
        from ..numerics.balls import enclose

        return enclose(kernel, *args)

    @staticmethod
    def average(values: np.ndarray, weights: Floats) -> np.ndarray:
        shares = weights.astype(object) + 0 * values
        return (values * shares).sum(axis=-1, keepdims=True) / shares.sum(axis=-1, keepdims=True)

    @staticmethod
    def midpoint(values: np.ndarray) -> np.ndarray:
        return np.frompyfunc(lambda ball: ball.mid(), 1, 1)(values)

    @staticmethod
    def rounded(values: np.ndarray) -> Bounded:
        nearest = values.astype(float)
        radii = np.frompyfunc(lambda ball: ball.rad(), 1, 1)(values).astype(float)
        return Bounded(nearest, radii + UNIT * abs(nearest))


def _given_prior(
    numbers: Any, se: Floats, priors: Priors
) -> tuple[Bounded | np.ndarray, Bounded | np.ndarray, Bounded | np.ndarray]:
    """Return the shares of the observation and of the prior mean, and the sd."""
    own, pooled, sd = numbers.run(kernels.given_tau, se, np.minimum(priors.tau, FLAT))
    if priors.centre_sd.any():
        sd = numbers.run(kernels.with_uncertain_mean, sd, pooled, priors.centre_sd)
    return own, pooled, sd


def _moments(
    numbers: Any, x: Floats, se: Floats, priors: Priors
) -> tuple[Bounded | np.ndarray, Bounded | np.ndarray]:
    """Return the mean and sd. Both are polynomials in x, so a common se costs as much as one item."""
    own, pooled, sd = _given_prior(numbers, se, priors)
    if priors.tau.shape[-1] == 1:
        return numbers.run(kernels.component, x, priors.centre, own, pooled, sd, 0, 1)
    centre = np.take_along_axis(priors.centre, priors.weight.argmax(axis=-1, keepdims=True), axis=-1)
    pull = numbers.run(kernels.pull, pooled, priors.centre, centre)
    kept, share, shift, unit = (numbers.average(part, priors.weight) for part in (own, pooled, pull, sd))
    # Any unit will do, and an error in the point about which a variance is taken is of the second order.
    about, unit = (numbers.midpoint(share), numbers.midpoint(shift)), numbers.midpoint(unit)
    terms = numbers.run(kernels.second_moment, pooled, pull, sd, *about, unit)
    averages = (numbers.average(term, priors.weight) for term in terms)
    return numbers.run(kernels.moments, x, centre, kept, share, shift, unit, *averages)


def _components(
    numbers: Any, x: Floats, se: Floats, priors: Priors, mean: Floats, sd: Floats
) -> tuple[Bounded | np.ndarray, Bounded | np.ndarray]:
    """Return the mean and sd under each prior, in standard deviations of the mixture from its mean."""
    return numbers.run(kernels.component, x, priors.centre, *_given_prior(numbers, se, priors), mean, sd)


def _judged(
    compute: Callable[..., Any],
    meets: Callable[..., Any],
    x: Floats,
    se: Floats,
    priors: Priors,
    *more: Floats,
) -> list[Floats]:
    """Return the values of `compute`. `meets` takes its Bounded results, `priors` and `more` to a verdict."""
    x, se, *columns = (part[..., None] for part in (x, se, *more))
    priors = Priors(*(part[:, None] for part in priors))
    results = compute(_Float64, x, se, priors, *columns)
    rows, items, _ = np.nonzero(~meets(*results, priors, *columns))
    values = [np.full((*x.shape[:2], part.value.shape[-1]), part.value) for part in results]
    if rows.size:
        x, se, *columns = (np.broadcast_to(part, x.shape)[rows, items] for part in (x, se, *columns))
        priors = Priors(*(part[rows, 0] for part in priors))
        with flint_precision(FALLBACK_BITS):
            results = [_Balls.rounded(part) for part in compute(_Balls, x, se, priors, *columns)]
        if not meets(*results, priors, *columns).all():
            raise PrecisionError(
                "the normal posterior cannot be given to its stated accuracy: rescale the data."
            )
        for value, part in zip(values, results, strict=True):
            value[rows, items] = part.value
    return values


def moments(x: Floats, se: Floats, priors: Priors) -> tuple[Floats, Floats]:
    """Return the mean and sd of each item. `se` is like `x`, or one column."""

    def meets(mean: Bounded, sd: Bounded, priors: Priors) -> Mask:
        allowed = SD_TOLERANCE * sd.value + NEGLIGIBLE
        return (mean.error <= allowed + SIZE_TOLERANCE * abs(mean.value)) & (sd.error <= allowed)

    mean, sd = _judged(_moments, meets, x, se, priors)
    return mean[..., 0], sd[..., 0]


def quantiles(x: Floats, se: Floats, priors: Priors, tail: float, sign: float) -> Floats:
    """Return the point with probability `tail` below it, or above it if `sign` is -1."""
    from scipy.special import ndtri

    def meets(means: Bounded, sds: Bounded, priors: Priors, mean: Floats, sd: Floats) -> Mask:
        sizes = 1 + abs(means.value) + sds.value
        allowed = 10 * SD_TOLERANCE * sizes + SIZE_TOLERANCE * abs(mean / sd)
        return ((means.error + sds.error <= allowed) | (priors.weight == 0)).all(axis=-1, keepdims=True)

    mean, sd = moments(x, se, priors)
    if priors.tau.shape[1] == 1:
        return mean + sign * ndtri(tail) * sd
    means, sds = (part.reshape(x.size, -1) for part in _judged(_components, meets, x, se, priors, mean, sd))
    weights = np.repeat(priors.weight, x.shape[1], axis=0)
    return mean + sign * sd * mixture_quantile(weights, sign * means, sds, tail).reshape(x.shape)
