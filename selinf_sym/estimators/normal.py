"""The posterior under a normal prior, whose scale and mean may be given or integrated out."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, finite, floats, probability, public, require, scalar
from ._inputs import chunks, observations
from .hyperprior import Evidence, Priors, integrate_tau
from .normal_mixture import MAX_SE, moments, quantiles

# The values and standard errors of a row, measured from their geometric middle, must have finite squares.
MAX_RANGE = 1e250
ROWS_AT_ONCE = 512


class NormalPosterior:
    """The posterior of each item: a normal distribution, or a mixture of them if tau is integrated out.

    Attributes
    ----------
    mean, variance, sd : ndarray
        In the shape of the data. They are computed on first use, and are read-only.
    """

    def __init__(
        self, shape: tuple[int, ...], x: Floats, se: Floats, parts: list[tuple[slice, Priors]]
    ) -> None:
        self._shape, self._x, self._se, self._parts = shape, x, se, parts

    def __repr__(self) -> str:
        return f"NormalPosterior(mean={self.mean!r}, sd={self.sd!r})"

    @property
    def mean(self) -> Floats:
        return self._moments[0]

    @property
    def sd(self) -> Floats:
        return self._moments[1]

    @property
    def variance(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.sd**2

    @cached_property
    @public
    def _moments(self) -> Floats:
        both = np.empty((2, *self._x.shape))
        with np.errstate(all="ignore"):
            for rows, priors in self._parts:
                common = self._se.shape[1] == 1
                for items in chunks(self._x.shape[1], len(priors.tau) if common else priors.tau.size, 2**16):
                    se = self._se[rows] if common else self._se[rows, items]
                    both[:, rows, items] = moments(self._x[rows, items], se, priors)
        both.flags.writeable = False
        return both.reshape(2, *self._shape)

    @public
    def quantile(self, q: float, items: ArrayLike | None = None, *, upper: bool = False) -> Floats:
        """Return the posterior `q` quantile of the items at the positions `items`, or of all.

        `items` is one list of positions for all rows, or one list for each row. With `upper`, `q` is the
        probability above the quantile, which keeps the digits of a small one.

        >>> normal_posterior([0, 4], se=1, tau=1).quantile(0.5, items=[1])
        array([2.])
        """
        tail = scalar("q", probability("q", q))
        sign = -1.0 if upper != (tail > 0.5) else 1.0
        tail = min(tail, 1 - tail)
        positions = self._positions(items)
        x = np.take_along_axis(self._x, positions, axis=1)
        se = np.take_along_axis(np.broadcast_to(self._se, self._x.shape), positions, axis=1)
        result = np.empty(x.shape)
        with np.errstate(all="ignore"):
            for rows, priors in self._parts:
                for some in chunks(x.shape[1], priors.tau.size, 2**16):
                    result[rows, some] = quantiles(x[rows, some], se[rows, some], priors, tail, sign)
        single = not (self._shape if items is None else np.ndim(items))
        return result.reshape(self._shape[:-1] + (() if single else x.shape[1:]))[()]

    def _positions(self, items: ArrayLike | None) -> np.ndarray:
        batch, p = self._shape[:-1], self._x.shape[1]
        positions: np.ndarray = np.arange(p) if items is None else np.atleast_1d(items)
        if positions.dtype.kind not in "iu":
            raise TypeError(f"items must hold integer positions, got {positions.dtype}.")
        require("items", positions, (positions >= -p) & (positions < p), f"positions among {p} items")
        try:
            return np.broadcast_to(positions, (*batch, positions.shape[-1])).reshape(
                len(self._x), positions.shape[-1]
            )
        except ValueError:
            raise ValueError(
                f"items has shape {positions.shape}, which does not fit x of {self._shape}."
            ) from None


def _for_each_row(name: str, value: Floats, batch: tuple[int, ...]) -> Floats:
    try:
        return np.broadcast_to(value, batch).reshape(-1, 1).copy()
    except ValueError:
        raise ValueError(
            f"{name} must be one number, or one for each row of x; got shape {value.shape}."
        ) from None


def _fit_priors(x: Floats, se: Floats, tau: Floats | None, centre: Floats | None) -> Priors:
    """Return the priors of some rows, integrating out whichever of `tau` and `centre` is None."""
    free = centre is None
    ones = np.ones((len(x), 1))
    if tau is None and x.shape[1] <= 1 + free:
        # The posterior of tau is improper, and as its range grows the answer tends to the flat prior's.
        tau = np.inf * ones
    if tau is not None and centre is not None:
        return Priors(ones, tau, centre, 0 * ones)
    origin = np.take_along_axis(x, se.argmin(axis=1)[:, None], axis=1) if centre is None else centre
    x = x - origin
    least = se.min(axis=1, keepdims=True)
    spread = np.maximum(abs(x).max(axis=1, keepdims=True), se.max(axis=1, keepdims=True))
    if (worst := (spread / least).max()) > MAX_RANGE:
        raise ValueError(f"x and se span {worst:.3g} times the smallest se, past the limit of {MAX_RANGE}.")
    unit = np.sqrt(spread) * np.sqrt(least)
    x /= unit
    evidence = Evidence(x, se / unit, free)
    if tau is None:
        priors = integrate_tau(evidence, spread / unit)
        return Priors(
            priors.weight, unit * priors.tau, origin + unit * priors.centre, unit * priors.centre_sd
        )
    # Past this scale the prior mean has no share in any posterior.
    _, mean, sd = evidence.at(np.minimum(tau, 1e20 * spread) / unit)
    return Priors(ones, tau, origin + unit * mean, unit * sd)


@public
def normal_posterior(
    x: ArrayLike, se: ArrayLike = 1.0, tau: ArrayLike | None = None, *, prior_mean: Any = None
) -> NormalPosterior:
    """Return the posterior of each item's mean under the prior N(m, tau^2).

    Given m and tau it is N(m + w (x - m), w se^2) with w = tau^2 / (tau^2 + se^2). Whichever of them is not
    given has a flat hyperprior and is integrated out, so that its uncertainty reaches the result. Shifting or
    rescaling the data, along with what is given of the prior, does the same to the posterior.

    Parameters
    ----------
    x, se : array_like
        Observations along the last axis, and their standard errors.
    tau : array_like, optional
        The prior standard deviation in the units of `x`: one number, or one for each row. Infinity is the
        flat prior. By default it is integrated out. That takes three items, or two with a given `prior_mean`;
        fewer cannot bound tau, and get the flat prior.
    prior_mean : array_like or "unknown", optional
        One number, or one for each row. By default it is 0 if `tau` is given, and otherwise "unknown".

    Returns
    -------
    NormalPosterior
        `.mean`, `.variance`, `.sd` and `.quantile(q, items)`.

    Examples
    --------
    >>> posterior = normal_posterior([10, -5], se=2, tau=1)
    >>> posterior.mean, posterior.variance
    (array([ 2., -1.]), array([0.8, 0.8]))
    """
    unknown = tau is None if prior_mean is None else isinstance(prior_mean, str) and prior_mean == "unknown"
    observed = finite("x", x)
    # A prior that is given in full needs no other items, so a single number will do.
    row = observed if tau is None or unknown else np.atleast_1d(observed)
    values, errors = observations(row, se, 1, "the normal posterior")
    require("se", errors, errors <= MAX_SE, f"at most {MAX_SE:g}")
    batch, p = values.shape[:-1], values.shape[-1]
    scale = centre = None
    if tau is not None:
        scale = floats("tau", tau)
        require("tau", scale, scale >= 0, "at least 0")
        scale = _for_each_row("tau", scale, batch)
    if not unknown:
        centre = _for_each_row(
            "prior_mean", finite("prior_mean", 0 if prior_mean is None else prior_mean), batch
        )
    # The result is evaluated later, so it keeps its own copy of the data.
    rows = values.reshape(-1, p).copy()
    errors = errors[..., :1] if (errors == errors[..., :1]).all() else errors
    errors = errors.reshape(len(rows), errors.shape[-1]).copy()
    parts = []
    with np.errstate(all="ignore"):
        for part in chunks(len(rows), max(p, 2**16 // ROWS_AT_ONCE), 2**16):
            given = (None if column is None else column[part] for column in (scale, centre))
            parts.append((part, _fit_priors(rows[part], errors[part], *given)))
    return NormalPosterior(observed.shape, rows, errors, parts)
