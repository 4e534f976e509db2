"""Each row's share in each item's error, which raw data keep for `cross_covariance`."""

from dataclasses import dataclass, replace

import numpy as np

from .._validate import Floats, Indices
from .labels import Labels, factorize, is_blank


@dataclass(frozen=True, eq=False)
class Units:
    """Observations or questions: these `rows` among the `size` of their source, which may be a `file`.

    If a `cluster` is numbered for each, those are the independent units. `keys` name the units, if anything
    does, and `noun` is what the data call them.
    """

    rows: Indices
    size: int
    keys: Labels | None = None
    cluster: Indices | None = None
    file: str = ""
    noun: str = ""

    def clustered(self, labels: Labels) -> "Units":
        """Return these rows in the clusters that have these labels. A row that has none stands alone."""
        if len(set(labels.tolist())) == labels.size:
            return replace(self, keys=labels)
        names, codes = factorize(labels)
        if (blank := np.fromiter(map(is_blank, names.tolist()), bool)[codes]).any():
            return replace(self.clustered(np.where(blank, -1 - self.rows, codes)), keys=None)
        return replace(self, keys=names, cluster=codes)


@dataclass(frozen=True, eq=False)
class Shares:
    """The `values` of independent `units`, which add up to the errors of the items at `index` in the input.

    There is a column for each item or, with `owners`, one entry for the one item that a unit belongs to.
    """

    values: Floats
    index: Indices
    units: Units
    owners: Indices | None = None
