"""From counts, means, raw samples and scores to estimates and the law of their errors."""

from .counts import from_counts
from .means import from_means, with_own_df
from .samples import from_samples
from .sandwich import with_reference
from .scores import from_scores

__all__ = ["from_counts", "from_means", "from_samples", "from_scores", "with_own_df", "with_reference"]
