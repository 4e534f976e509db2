from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from selinf_sym import PrecisionError
from selinf_sym.bounds.inversion import Inverted
from selinf_sym.bounds.threshold import ladder
from selinf_sym.numerics import laplace


class ChiSquared:
    """The exact transform, with an error at each level of refinement if wanted."""

    noise = 3e-15

    def __init__(self, k, error=lambda level: 0):
        self.k, self.error = k, error
        self.tilts = ladder(k, np.arange(-13.0, 14))
        self.cumulants = -k / 2 * np.log1p(2 * self.tilts)

    def on_line(self, first, x, floor):
        def values(level, s, previous):
            return np.exp(s * x - self.k / 2 * np.log1p(2 * s)) * (1 + self.error(level))

        return SimpleNamespace(values=values)


def tails(transform, h, atol):
    with np.errstate(all="ignore"):
        return Inverted(transform).tails(h, np.broadcast_to(atol, h.shape))


@pytest.mark.parametrize("k", [1, 2, 9, 100])
def test_both_tails_are_within_their_error_estimate(k):
    levels = np.geomspace(1e-15, 0.5, 40)
    h = np.r_[stats.chi.ppf(levels[15:], k), stats.chi.isf(levels, k)]
    upper = h > stats.chi.median(k)
    atol = np.where(upper, 1e-9 * stats.chi.sf(h, k), 1e-11)
    covered, missed, slope, error = tails(ChiSquared(k), h, atol)
    actual = np.where(upper, missed - stats.chi.sf(h, k), covered - stats.chi.cdf(h, k))
    assert np.all(np.abs(actual) <= error) and np.all(error <= atol)
    np.testing.assert_allclose(slope[10:], (h * stats.chi.pdf(h, k))[10:], rtol=1e-4)


def test_a_rough_transform_is_refined():
    covered = tails(ChiSquared(3, lambda level: 1e-3**level), np.array([2.0]), 1e-11).covered
    assert covered[0] == pytest.approx(stats.chi.cdf(2, 3), abs=1e-11)


def test_a_transform_that_never_settles_raises():
    with pytest.raises(PrecisionError, match="did not converge"):
        tails(ChiSquared(3, lambda level: 1e-6 * (-1) ** level), np.array([2.0]), 1e-11)


def test_a_series_that_is_cut_short_raises(monkeypatch):
    monkeypatch.setattr(laplace, "MAX_TERMS", 12)
    with pytest.raises(PrecisionError, match="did not converge"):
        tails(ChiSquared(1), np.array([2.0]), 1e-11)
