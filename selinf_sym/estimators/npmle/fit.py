"""The public call and its result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._validate import Floats, Indices, finite, positive, public, require
from ...kernels import mixture
from .._inputs import chunks, observations, together
from .components import components
from .solver import Solution, solve

# Panels reach 24 standard errors beyond the data, and their edges must be finite.
LARGEST = 1e305
# An atom this many standard errors further off than the nearest has under 1e-31 of its likelihood.
NEIGHBOURHOOD = 12
# Smaller rows are not searched for components, which would cost more than it saves.
SEARCH_FROM = 500
# A row that spans more standard errors than this is fitted a group of components at a time, to bound memory.
WIDE, GROUP = 10**4, 2**13


def _resolved(x: Floats, se: Floats) -> Floats:
    """Raise each standard error to a few spacings of the floats at its value, since atoms are floats."""
    return np.maximum(se, np.maximum(abs(x) * 2.0**-50, 2.0**-1060))


def _fit(x: Floats, se: Floats) -> Solution:
    """Return the NPMLE of one row. An item alone in its component is its own atom."""
    if x.size < SEARCH_FROM or np.ptp(x) < WIDE * se.min():
        return solve(x, se)
    numbers = components(x, se)
    sizes = np.bincount(numbers)
    alone = sizes[numbers] == 1
    groups = np.where(sizes > 1, sizes, 0).cumsum() // GROUP
    linked = np.argsort(np.where(alone, -1, numbers), kind="stable")[alone.sum() :]
    atoms, counts, gap = [x[alone]], [np.ones(alone.sum())], 0.0
    for members in np.split(linked, np.unique(groups[numbers[linked]], return_index=True)[1])[1:]:
        fit = solve(x[members], se[members])
        atoms.append(fit.atoms)
        counts.append(fit.weights * members.size)
        gap = max(gap, fit.gap)
    index = np.concatenate(atoms).argsort()
    return Solution(np.concatenate(atoms)[index], np.concatenate(counts)[index] / x.size, gap)


def _posterior_mean(atoms: Floats, weights: Floats, x: Floats, se: Floats) -> Floats:
    """Return the posterior means, weighing only the atoms near each item against the nearest."""
    nearest = atoms[(atoms[:-1] / 2 + atoms[1:] / 2).searchsorted(x)]
    reach = 2 * abs(x - nearest) + NEIGHBOURHOOD * se
    first = atoms.searchsorted(x - reach)
    count = atoms.searchsorted(x + reach, side="right") - first
    mean = np.empty_like(x)
    # Items that see about as many atoms share one rectangular array.
    sizes = np.minimum(2 ** np.frexp(count)[1], atoms.size)
    for size in np.unique(sizes).tolist():
        members = (sizes == size).nonzero()[0]
        for part in chunks(members.size, size):
            some = members[part]
            near = np.minimum(first[some], atoms.size - size) + np.arange(size)[:, None]
            lead = atoms[near] - nearest[some]
            trail = (x[some] - nearest[some] - lead / 2) / se[some]
            # Infinity times zero arises only at the nearest atom or its mirror image, whose odds are 1.
            odds = weights[near] * np.fmin(mixture.odds.value(lead / se[some], trail), 1)
            mean[some] = nearest[some] + (odds * lead).sum(axis=0) / odds.sum(axis=0)
    return mean


@dataclass(frozen=True)
class NPMLE:
    """A discrete prior for each row of the data.

    Attributes
    ----------
    atoms, weights : ndarray
        Ascending support points and their probabilities, along the last axis. In a batch, a shorter prior is
        padded with its last atom at weight zero.
    gap : float or ndarray
        No prior has a mean log-likelihood that is higher by more than this, which is at most 1e-6.
    """

    atoms: Floats
    weights: Floats
    gap: Any

    @public
    def posterior_mean(self, x: ArrayLike, se: ArrayLike = 1.0) -> Floats:
        """Return the posterior mean of any observations, be they fitted ones or new.

        After a fit to a batch, `x` has the batch's leading axes and any number of items along its last.
        """
        values, errors = together(x=finite("x", x), se=positive("se", se))
        batch, size = self.atoms.shape[:-1], self.atoms.shape[-1]
        if batch and values.shape[:-1] != batch:
            raise ValueError(
                f"x must have the fit's leading axes {batch} and one more, got shape {values.shape}."
            )
        require("x", values, abs(values) <= LARGEST, f"at most {LARGEST} in size")
        atoms, weights = self.atoms.reshape(-1, size), self.weights.reshape(-1, size)
        rows, scales = (
            array.reshape(len(atoms), values.size // max(len(atoms), 1)) for array in (values, errors)
        )
        mean = np.empty(rows.shape)
        with np.errstate(all="ignore"):
            for row, held in enumerate(weights > 0):
                prior = atoms[row, held], weights[row, held]
                for part in chunks(rows.shape[1], size=2**17):
                    mean[row, part] = _posterior_mean(*prior, rows[row, part], scales[row, part])
        return mean.reshape(values.shape)[()]


@public
def fit_npmle(x: ArrayLike, se: ArrayLike = 1.0) -> NPMLE:
    """Fit the prior that makes the observations most likely, among all distributions on the line.

    This is the estimator of Kiefer and Wolfowitz. The fit is returned only if its optimality gap, taken on
    all the data and over atoms anywhere, is at most 1e-6. It does not depend on the order of the items.

    Parameters
    ----------
    x : array_like
        Observations along the last axis. Each row of a batch gets its own fit.
    se : array_like
        Their standard errors.

    Returns
    -------
    NPMLE
        `.atoms`, `.weights`, `.gap` and `.posterior_mean(x, se)`.

    Examples
    --------
    Values within one standard error of their mean are best explained by a single atom there.

    >>> fit = fit_npmle([0.5, 1, 1.5, 100])
    >>> fit.atoms.round(9), fit.weights.round(9)
    (array([  1., 100.]), array([0.75, 0.25]))
    >>> fit.posterior_mean([1.5, 100]).round(9)
    array([  1., 100.])
    """
    values, errors = observations(x, se, 1, "the NPMLE")
    for name, array in (("x", values), ("se", errors)):
        require(name, array, abs(array) <= LARGEST, f"at most {LARGEST} in size")
    batch = values.shape[:-1]
    with np.errstate(all="ignore"):
        fits = [_fit(values[row], _resolved(values[row], errors[row])) for row in np.ndindex(batch)]
    size = max((fit[0].size for fit in fits), default=1)
    atoms, weights = np.zeros((2, len(fits), size))
    for row, (support, mass, _) in enumerate(fits):
        atoms[row] = support[-1]
        atoms[row, : support.size], weights[row, : support.size] = support, mass
    gap = np.maximum([fit[2] for fit in fits], 0.0).reshape(batch)[()]
    return NPMLE(atoms.reshape(*batch, size), weights.reshape(*batch, size), gap)


@public
def npmle_means(x: Floats, se: Floats, index: Indices) -> Floats:
    """Return what `fit_npmle(x, se).posterior_mean` gives for the items at `index` in each row of `x`.

    `x` and `index` have a row for each draw, and `se` is one row. Items that are cut off from the chosen
    ones by some ten empty standard errors have no effect on them, and are not fitted.

    >>> x = np.append(np.arange(1000.0), [2000, 2001])
    >>> npmle_means(x[None], np.ones(1002), np.array([[1001]])).round(9)
    array([[2000.5]])
    """
    chosen = np.take_along_axis(x, index, axis=1)
    if se.size < SEARCH_FROM:
        return fit_npmle(x, se).posterior_mean(chosen, se[index])
    means = np.empty(index.shape)
    for row, (values, items) in enumerate(zip(x, index, strict=True)):
        numbers = components(values, se)
        linked = np.isin(numbers, numbers[items])
        means[row] = fit_npmle(values[linked], se[linked]).posterior_mean(chosen[row], se[items])
    return means
