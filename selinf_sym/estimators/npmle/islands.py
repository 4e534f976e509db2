"""The posterior means of a few items, from only the data that bear on them.

An atom lies within one standard error of an item, and an item feels no atom beyond REACH of its own. Where
a stretch of the line has neither reaching across it, the likelihood is a product of two separate problems.
"""

import numpy as np

from ..._validate import Floats, Indices
from .fit import fit_npmle
from .sample import REACH

# Smaller rows are fitted whole: the search would cost more than it saves.
SEARCH_FROM = 500


def _islands(x: Floats, se: Floats) -> Indices:
    """Number the items by the separate problem that each belongs to."""
    index = np.argsort(x)
    x, se = x[index], se[index]
    apart = np.ones(x.size - 1, dtype=bool)
    for left, right in ((REACH, 1), (1, REACH)):
        with np.errstate(over="ignore"):
            high, low = x + left * se, x - right * se
        apart &= np.maximum.accumulate(high)[:-1] < np.minimum.accumulate(low[::-1])[-2::-1]
    numbers = np.empty(x.size, dtype=np.intp)
    numbers[index] = np.append(0, apart.cumsum())
    return numbers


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
        numbers = _islands(values, se)
        linked = np.isin(numbers, numbers[items])
        means[row] = fit_npmle(values[linked], se[linked]).posterior_mean(chosen[row], se[items])
    return means
