"""One prior fitted to all the items, which gives `shrink` and the default estimate.

`centre` places each item beside a centre from the others. `shapes` and `clusters` offer priors for the gaps,
`samples` gives their likelihoods, and `fit` averages them into a `Mixture` for each item.
"""

from .design import Design
from .fit import Fit, fit_rows, gather
from .mixture import Mixture
from .prior import Prior, fit_prior
from .samples import as_rates

__all__ = ["Design", "Fit", "Mixture", "Prior", "as_rates", "fit_prior", "fit_rows", "gather"]
