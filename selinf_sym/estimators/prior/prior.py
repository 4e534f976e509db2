"""`fit_prior`, and the prior as users see it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..._validate import Floats, finite, positive, probability, public, require, scalar
from ...render import Displayed, Table
from .._inputs import observations, together
from .design import Design
from .fit import Fit, fit_rows, gather
from .mixture import Mixture
from .picture import describe, draw_prior, findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Within these bounds nothing overflows, nor does the square of a distance in standard errors.
MAX_MAGNITUDE, MAX_STANDARDISED = 1e300, 1e150


def _check_range(x: Floats, se: Floats, least: Floats) -> None:
    for name, values in (("x", x), ("se", se)):
        require(name, values, abs(values) <= MAX_MAGNITUDE, f"at most {MAX_MAGNITUDE:g} in size")
        small = abs(values) / MAX_STANDARDISED <= least
        require(name, values, small, f"at most {MAX_STANDARDISED:g} times the least standard error")


class Prior(Displayed):
    """The prior of each row of the data, from `fit_prior` or `shrink`. It prints as a table, and plots.

    Its methods take any observations, and treat each as one of those fitted. After a fit to a batch, `x` has
    the batch's leading axes and any number of items along its last.
    """

    def __init__(
        self,
        fits: Sequence[Fit],
        design: Design,
        batch: tuple[int, ...] = (),
        quantity: str = "value",
    ) -> None:
        self._fits, self._design, self._batch, self._quantity = fits, design, batch, quantity

    def _expect(self, summary: Callable[..., Floats], x: Floats, se: Floats, *more: Floats) -> Floats:
        """Return a summary of each posterior, which is also given that item's entries of `more`."""
        if self._design.codes is not None or self._design.covariates is not None or self._fits[0].rates:
            raise ValueError(
                "this prior needs an item's group, covariates or counts as well: read the result of shrink."
            )
        if self._batch and x.shape[:-1] != self._batch:
            raise ValueError(
                f"x must have the fit's leading axes {self._batch} and one more, got shape {x.shape}."
            )
        if not x.size:
            return np.empty(x.shape)
        least = np.concatenate([fit.se.min(axis=1) for fit in self._fits])
        _check_range(x, se, np.minimum(se, least.reshape(*self._batch, 1) if self._batch else least[0]))
        arrays = [each.reshape(least.size, -1) for each in (x, se, *more)]

        def of(fit: Fit, some: slice) -> list[Floats]:
            values, errors, *rest = (each[fit.rows, some] for each in arrays)
            return [summary(fit.given(values, errors).posterior(), *rest)]

        return gather(self._fits, x.size // least.size, of)[0].reshape(x.shape)[()]

    @public
    def posterior_mean(self, x: ArrayLike, se: ArrayLike = 1.0) -> Floats:
        """Return the posterior mean of each observation's mean."""
        return self._expect(lambda law: law.mean, *together(x=finite("x", x), se=positive("se", se)))

    @public
    def probability_above(self, level: ArrayLike, x: ArrayLike, se: ArrayLike = 1.0) -> Floats:
        """Return the posterior probability that each observation's mean exceeds `level`."""
        arrays = together(x=finite("x", x), se=positive("se", se), level=finite("level", level))
        return self._expect(Mixture.above, *arrays)

    @public
    def replication_power(
        self, x: ArrayLike, se: ArrayLike, new_se: ArrayLike, alpha: float = 0.05, *, shared_se: float = 0.0
    ) -> Floats:
        """Return the probability that a new estimate is significant, with the sign that `x` has.

        The new estimate is independent, has the standard error `new_se`, and is tested two-sidedly at the
        level `alpha`. If all of `x` share an error beside their own `se`, such as a control's, give its size
        as `shared_se`.
        """
        values, errors, new = together(
            x=finite("x", x), se=positive("se", se), new_se=positive("new_se", new_se)
        )
        require("new_se", new, new <= MAX_MAGNITUDE, f"at most {MAX_MAGNITUDE:g}")
        size, shared = scalar("alpha", probability("alpha", alpha)), finite("shared_se", shared_se)
        require("shared_se", shared, shared >= 0, "at least 0")
        common = scalar("shared_se", shared)
        return self._expect(lambda law, *it: law.replicates(*it, size, common), values, errors, values, new)

    @property
    def findings(self) -> list[str]:
        """Sentences on the shape that was learnt, and on what the centre and the spread depend on."""
        return [] if self._batch else findings(self._fits[0], self._design)

    @public
    def to_table(self) -> Table:
        """Return the prior's quantiles for a typical item, and what was learnt of its shape and centre."""
        if self._batch:
            return Table({"rows": [" by ".join(map(str, self._batch))]}, "A prior for each row of a batch")
        return describe(self._fits[0], self._design, self._quantity)

    @public
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the prior, and the observed values beside those that it predicts. Return the axes."""
        if self._batch:
            raise ValueError("this is a batch of priors: fit one row alone to plot it.")
        return draw_prior(self._fits[0], self._design, self._quantity, ax)


@public
def fit_prior(x: ArrayLike, se: ArrayLike = 1.0, *, proportional: bool = False) -> Prior:
    """Fit a prior to the means of all the items: the one behind `shrink` and the default estimate of `infer`.

    It averages normal, heavy-tailed, sparse, skewed and clustered shapes by their likelihood, and learns
    whether the centre and the spread move with the standard errors. It is continuous in the data, and
    follows a reflection or a change of units. Posterior means are good to 1e-6 standard errors for that
    prior, and probabilities to 1e-6. For covariates, groups and counts, use `shrink`.

    Parameters
    ----------
    x : array_like
        Independent observations along the last axis: all that competed. Each row of a batch gets its own fit.
    se : array_like
        Their standard errors.
    proportional : bool
        Whether to give even odds beforehand that the means are in proportion to their standard errors. By
        default the data must show it.

    Returns
    -------
    Prior
        `.posterior_mean(x, se)`, `.probability_above(level, x, se)`,
        `.replication_power(x, se, new_se, alpha)` and `.plot()`. It prints as a table.

    Examples
    --------
    Neighbours are drawn together, and a value that stands clear of the rest is left as it is.

    >>> x = [-1.0, -0.5, 0.0, 0.0, 0.5, 1.0, 100.0]
    >>> prior = fit_prior(x)
    >>> prior.posterior_mean([1.0, 100.0]).round(1)
    array([  0.3, 100. ])
    >>> float(prior.probability_above(100, 100.0).round(1))
    0.5
    """
    values, errors = observations(x, se, 1, "a prior")
    _check_range(values, errors, errors.min(axis=-1, keepdims=True))
    rows, spreads = (np.array(each).reshape(-1, values.shape[-1]) for each in (values, errors))
    return Prior([*fit_rows(rows, spreads, Design(), proportional=proportional)], Design(), values.shape[:-1])
