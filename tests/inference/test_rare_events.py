"""Counts of rare events, whose errors are skewed."""

import numpy as np
from scipy import stats

import selinf_sym as ss


def test_a_count_that_chance_explains_is_not_called_low():
    """The least of 99 arms has 7 events or fewer, where 20 are expected, in 7% of such trials."""
    assert 1 - stats.binom(1000, 0.02).sf(7) ** 99 > 0.06
    events, trials = np.r_[20_000, 7, np.full(98, 20)], np.r_[10**6, np.full(99, 1000)]
    result = ss.infer(ss.Estimates.from_counts(events, trials), control=0, fdr=0.3, cover="average")
    assert result.index.tolist() == [1]
    assert result.lower[0] < 0 < result.upper[0]
