"""Split the data into connected components, over which the likelihood is a product of separate problems.

An atom lies within one standard error of an item, and an item feels no atom beyond REACH of its own. So
the two sides of an empty stretch of the line that is longer than both have no effect on each other.
"""

import numpy as np

from ..._validate import Floats, Indices
from .sample import REACH


def components(x: Floats, se: Floats) -> Indices:
    """Number the items from left to right by the separate problem that each belongs to."""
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
