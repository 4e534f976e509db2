"""The posterior mean under any spherically symmetric prior."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, positive, public
from ..numerics.chebyshev import evaluate
from ._inputs import observations
from .prior_scan import scan_prior
from .radial import FURTHEST, GRID, NEAREST, shrinkage

RTOL = 1e-12
# The log density is of the size of p log p, and its rounding is noise in every weight.
RTOL_PER_ITEM = 1e-14
MAX_NORM = 1e250
# If the prior raises on some radii of the scan, they are halved down to this many.
FEWEST_RETRIED = 64

LogPrior = Callable[[Floats], ArrayLike]


def _values(log_prior: LogPrior, r: Floats) -> Floats:
    """Call the user's function on a flat copy of the radii."""
    given = np.asarray(log_prior(r.flatten()))
    if given.dtype.kind not in "fiu" or given.shape not in ((), (r.size,)):
        raise TypeError(
            f"log_prior must return one real number for each radius in an array, got {given.dtype} of "
            f"shape {given.shape}."
        )
    return np.broadcast_to(given, r.size).reshape(r.shape).astype(float)


def _lenient(log_prior: LogPrior, r: Floats) -> Floats:
    """Return -inf where the function fails, for radii that the posterior may never reach."""
    try:
        values = _values(log_prior, r)
    except (ArithmeticError, ValueError):
        if r.size <= FEWEST_RETRIED:
            return np.full(r.shape, -np.inf)
        return np.concatenate([_lenient(log_prior, half) for half in np.array_split(r, 2)])
    return np.where(values < np.inf, values, -np.inf)


def _checked(log_prior: LogPrior, r: Floats) -> Floats:
    """Raise where the function fails."""
    out_of_range = []
    with np.errstate(over="call", under="call", call=lambda kind, _: out_of_range.append(kind)):
        values = _values(log_prior, r)
    # A -inf that comes of a power leaving the float64 range would cut the prior off in silence.
    if out_of_range and (bad := ~np.isfinite(values)).any():
        raise ValueError(
            f"log_prior met an {out_of_range[0]} and gave {values[bad][0]} at the radius {r[bad][0]}: work "
            "in logarithms, as in np.logaddexp(0, q * np.log(r)) for log(1 + r^q)."
        )
    if (bad := ~(values < np.inf)).any():
        raise ValueError(
            f"log_prior must be a number or -inf, got {values[bad][0]} at the radius {r[bad][0]}."
        )
    return values


def _factors(factor: Callable[[float], float], norms: Floats, rtol: float) -> Floats:
    """Return the factor at ascending norms: one by one if they are few, or else by interpolation."""
    place = np.arcsinh(norms)
    if norms.size <= 2 * GRID.count or place[0] == place[-1]:
        return np.array([factor(norm) for norm in norms.tolist()])
    low, span = place[0], place[-1] - place[0]
    logs = np.log([factor(norm) for norm in np.sinh(low + span * GRID.nodes).tolist()])
    if GRID.roughness(logs) <= rtol / 4:
        return np.exp(evaluate(GRID.series(logs), (place - low) / span))
    half = place.searchsorted(low + span / 2, side="right").clip(1, norms.size - 1)
    return np.append(_factors(factor, norms[:half], rtol), _factors(factor, norms[half:], rtol))


@public
def spherical_bayes(
    x: ArrayLike, log_prior: LogPrior, se: ArrayLike = 1.0, *, peaks: ArrayLike = ()
) -> Floats:
    """Return the posterior mean under a prior that depends only on the norm of theta / se.

    The mean is `x` times a factor, a ratio of two integrals over the radius. The prior is first scanned over
    all radii, for modes, jumps and a spike at zero, however far from the data.

    A function can only be sampled, so this assumes that every shell thinner than 0.1% of its radius is either
    named in `peaks` or written with NumPy's own operations on the radii, as in `(r - c) / width` or `r > c`.
    Those of `scipy.stats` or `math` are not seen. Beyond radii of 1e-3 and 1e3, read 0.02% times |log r|.

    Parameters
    ----------
    x : array_like
        Observations along the last axis.
    log_prior : callable
        Takes an array of radii to the logarithm of the prior density at a point of that norm, up to a
        constant. It may be -inf, and the prior may be improper if the posterior is not.
    se : array_like
        The standard errors.
    peaks : array_like
        The radii of such shells.

    Returns
    -------
    ndarray
        The estimates, in the shape of `x`, to a relative error of 1e-12 or 1e-14 p, whichever is larger.
        Rounding inside `log_prior` comes on top: about 1e-16 times its values where the posterior lies.

    Examples
    --------
    The standard normal prior halves every value.

    >>> spherical_bayes([3, -1, 4], lambda r: -(r**2) / 2).round(12)
    array([ 1.5, -0.5,  2. ])
    """
    values, errors = observations(x, se, 1, "a spherical prior")
    if not callable(log_prior):
        raise TypeError(f"log_prior must be a function of the radius, got {log_prior!r}.")
    p = values.shape[-1]
    rtol = max(RTOL, RTOL_PER_ITEM * p)
    with np.errstate(all="ignore"):
        standard = abs(values) / errors
        largest = np.maximum(standard.max(axis=-1, keepdims=True), 1)
        if (largest > MAX_NORM).any():
            raise ValueError(
                f"x is {largest.max():.3g} standard errors from 0, past the limit of {MAX_NORM}."
            )
        standard /= largest
        standard *= standard
        norms, row = np.unique(largest[..., 0] * np.sqrt(standard.sum(axis=-1)), return_inverse=True)
        highest = np.log(np.hypot(norms.max(initial=0), np.sqrt(p))) + FURTHEST
        scan = scan_prior(partial(_lenient, log_prior), p, NEAREST, highest, positive("peaks", peaks).ravel())
        factors = _factors(partial(shrinkage, partial(_checked, log_prior), scan, p, rtol=rtol), norms, rtol)
    return factors[row].reshape(largest.shape) * values
