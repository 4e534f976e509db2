"""The public call and its result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._validate import Floats, Indices, finite, positive, probability, public, require, scalar
from ...kernels import smooth_prior as kernels
from .._inputs import chunks, observations, together
from .scaled import GROUP_FROM, ScaledPriors, fit_scaled

# Within these bounds nothing overflows, nor does the square of a distance in standard errors.
MAX_MAGNITUDE, MAX_STANDARDISED = 1e300, 1e150
ITEMS_AT_ONCE = 2**11

# From a posterior's shift from the observed value, its standard deviation, and the items' flat positions.
Summary = Callable[[Floats, Floats, Indices], Floats]


def _check_range(x: Floats, se: Floats, least: Any) -> None:
    for name, values in (("x", x), ("se", se)):
        require(name, values, abs(values) <= MAX_MAGNITUDE, f"at most {MAX_MAGNITUDE:g} in size")
        small = abs(values) / MAX_STANDARDISED <= least
        require(name, values, small, f"at most {MAX_STANDARDISED:g} times the least standard error")


@dataclass(frozen=True)
class _Fit:
    """The prior of some rows, for the means or, if `relative`, for the means over their standard errors."""

    rows: slice
    scaled: ScaledPriors
    relative: bool
    share: Any

    def expect(self, x: Floats, se: Floats, summary: Summary) -> Floats:
        offset, x, se = self.rows.start * x.shape[1], x[self.rows], se[self.rows]
        items = self.scaled.items(*((x / se, np.ones(x.shape)) if self.relative else (x, se)))
        unit = (self.scaled.unit * (se if self.relative else np.ones(x.shape))).ravel()

        def in_units(shift: Floats, spread: Floats, at: Indices) -> Floats:
            return summary(shift * unit[at], spread * unit[at], at + offset)

        return self.share * self.scaled.mixture.expect(items, in_units).reshape(x.shape)


class Prior:
    """A smooth prior for each row of the data, made by `fit_prior`.

    Its methods take any observations, be they fitted ones or new. After a fit to a batch, `x` has the
    batch's leading axes and any number of items along its last.
    """

    def __init__(self, fits: list[_Fit], least: Floats) -> None:
        self._fits, self._least, self._batch = fits, least, least.shape

    def __repr__(self) -> str:
        return f"<smooth prior for a batch of shape {self._batch}>" if self._batch else "<smooth prior>"

    def _expect(self, x: Floats, se: Floats, summary: Summary) -> Floats:
        if self._batch and x.shape[:-1] != self._batch:
            raise ValueError(
                f"x must have the fit's leading axes {self._batch} and one more, got shape {x.shape}."
            )
        _check_range(x, se, np.minimum(se, self._least[..., None] if self._batch else self._least))
        shape = self._least.size, x.size // max(self._least.size, 1)
        rows, errors, total = x.reshape(shape), se.reshape(shape), np.zeros(shape)
        for fit in self._fits:
            total[fit.rows] += fit.expect(rows, errors, summary)
        return total.reshape(x.shape)

    def _exceeds(self, level: Floats, sign: Floats, x: Floats, se: Floats, noise: Floats) -> Floats:
        """Return the probability that sign * mean, with independent normal noise added, exceeds the level."""
        gaps, signs, noises = (level - sign * x).ravel(), sign.ravel(), noise.ravel()

        def above(shift: Floats, spread: Floats, at: Indices) -> Floats:
            return kernels.above.value(gaps[at] - signs[at] * shift, np.hypot(spread, noises[at]))

        with np.errstate(over="ignore", divide="ignore"):
            return np.minimum(self._expect(x, se, above), 1)[()]

    @public
    def posterior_mean(self, x: ArrayLike, se: ArrayLike = 1.0) -> Floats:
        """Return the posterior mean of each observation's mean."""
        values, errors = together(x=finite("x", x), se=positive("se", se))
        return (values + self._expect(values, errors, lambda shift, spread, at: shift))[()]

    @public
    def probability_above(self, level: ArrayLike, x: ArrayLike, se: ArrayLike = 1.0) -> Floats:
        """Return the posterior probability that each observation's mean exceeds `level`."""
        levels, values, errors = together(
            level=finite("level", level), x=finite("x", x), se=positive("se", se)
        )
        return self._exceeds(levels, np.ones(values.shape), values, errors, np.zeros(values.shape))

    @public
    def replication_power(
        self, x: ArrayLike, se: ArrayLike, new_se: ArrayLike, alpha: float = 0.05, *, shared_se: float = 0.0
    ) -> Floats:
        """Return the probability that a new estimate is significant, with the sign that `x` has.

        The new estimate is independent, has the standard error `new_se`, and is tested two-sidedly at the
        level `alpha`. If all of `x` share an error beside their own `se`, such as a control's, give its size
        as `shared_se`.
        """
        from scipy.special import ndtri

        values, errors, new = together(
            x=finite("x", x), se=positive("se", se), new_se=positive("new_se", new_se)
        )
        require("new_se", new, new <= MAX_MAGNITUDE, f"at most {MAX_MAGNITUDE:g}")
        critical = -ndtri(scalar("alpha", probability("alpha", alpha)) / 2)
        shared = finite("shared_se", shared_se)
        require("shared_se", shared, shared >= 0, "at least 0")
        noise = np.hypot(new, scalar("shared_se", shared))
        return self._exceeds(critical * new, np.where(values < 0, -1.0, 1.0), values, errors, noise)


def _fit_rows(rows: slice, x: Floats, se: Floats, proportional: bool) -> list[_Fit]:
    plain = fit_scaled(x, se)
    if not proportional or (se == se[:, :1]).all():
        return [_Fit(rows, plain, False, 1.0)]
    relative = fit_scaled(x / se, np.ones(x.shape))
    jacobian = np.log(se / plain.unit * relative.unit).sum(axis=1)
    share = (1 + np.tanh((relative.mixture.score - jacobian - plain.mixture.score)[:, None] / 2)) / 2
    return [_Fit(rows, plain, False, 1 - share), _Fit(rows, relative, True, share)]


@public
def fit_prior(x: ArrayLike, se: ArrayLike = 1.0, *, proportional: bool = False) -> Prior:
    """Fit a smooth prior to the means of all the items: the one behind the default estimate of `infer`.

    The prior is a mixture of narrow and wide normal components and a flat part, with weights that raise a
    penalised likelihood. It is continuous in the data, and follows a shift, a reflection or a change of
    units. Posterior means are good to 1e-6 standard errors for that prior, and probabilities to 1e-6.

    Parameters
    ----------
    x : array_like
        Independent observations along the last axis: all that competed. Each row of a batch gets its own fit.
    se : array_like
        Their standard errors.
    proportional : bool
        Allow that the means are in proportion to their standard errors. A second prior is then fitted to
        `x / se`, and the two are weighted by how well they fit. `infer` does so when it selects by z.

    Returns
    -------
    Prior
        `.posterior_mean(x, se)`, `.probability_above(level, x, se)` and
        `.replication_power(x, se, new_se, alpha)`.

    Examples
    --------
    Neighbours are drawn together, and a value that stands clear of the rest is left as it is.

    >>> x = [-1.0, -0.5, 0.0, 0.0, 0.5, 1.0, 100.0]
    >>> prior = fit_prior(x)
    >>> prior.posterior_mean([1.0, 100.0]).round(1)
    array([  0.1, 100. ])
    >>> float(prior.probability_above(100, 100.0))
    0.5
    """
    values, errors = observations(x, se, 1, "a prior")
    least, p = errors.min(axis=-1), values.shape[-1]
    _check_range(values, errors, least[..., None])
    values, errors = values.reshape(-1, p), errors.reshape(-1, p)
    parts = chunks(len(values), p, 1 if p > GROUP_FROM else ITEMS_AT_ONCE)
    fits = [fit for rows in parts for fit in _fit_rows(rows, values[rows], errors[rows], proportional)]
    return Prior(fits, np.asarray(least))


def prior_means(x: Floats, se: Floats, index: Indices, proportional: bool = False) -> Floats:
    """Return the posterior means of the items at `index` in each row of `x`, under that row's prior."""
    chosen, errors = (np.take_along_axis(np.broadcast_to(a, x.shape), index, -1) for a in (x, se))
    return fit_prior(x, se, proportional=proportional).posterior_mean(chosen, errors)
