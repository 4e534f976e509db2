import numpy as np
import pytest
from scipy import optimize, stats

import selinf_sym as ss
from selinf_sym.estimators import robust


def worst_miss(c, mean, kurtosis):
    """Return the greatest chance of a miss over all laws on a fine grid, by linear programming."""
    bias = np.unique(np.r_[np.linspace(0, c + 8, 1500), np.sqrt([mean, min(kurtosis, 1e3) * mean])])
    miss, squares = stats.norm.cdf(bias - c) + stats.norm.cdf(-bias - c), bias**2 / mean
    moments = [squares**2], [min(kurtosis, 1e9)], [squares**0, squares], [1, 1]
    return -optimize.linprog(-miss, *moments).fun


def test_the_published_critical_values():
    assert robust.critical_value(np.array([4.0]), np.inf, 0.05) == pytest.approx(7.216351, abs=1e-6)
    assert robust.critical_value(np.array([4.0]), 3, 0.05) == pytest.approx(4.619513, abs=1e-6)


@pytest.mark.parametrize("alpha", [0.01, 0.1, 0.5])
@pytest.mark.parametrize("kurtosis", [1.05, 3, 40, np.inf])
def test_the_worst_law_misses_by_alpha(kurtosis, alpha):
    means = np.array([0.05, 1.3, 60])
    for c, mean in zip(robust.critical_value(means, kurtosis, alpha), means, strict=True):
        assert worst_miss(c, mean, kurtosis) == pytest.approx(alpha, rel=1e-3)


def test_many_critical_values_are_interpolated_closely():
    means = np.geomspace(1e-3, 1e4, 5000)
    found = robust.critical_value(means, 20, 0.05)[::37]
    assert found == pytest.approx(robust.critical_value(means[::37], 20, 0.05), rel=1e-5)


@pytest.mark.parametrize("spread", [0, 1])
def test_the_estimate_and_the_moments_are_the_papers(spread):
    rng = np.random.default_rng(0)
    se, known = rng.lognormal(0, 0.5, 300), rng.normal(40, 5, 300)
    x = rng.normal(known / 10 + spread * rng.standard_t(5, 300), se)
    w, centre = se**-2.0, np.polyval(np.polyfit(known, x, 1, w=1 / se), known)
    e, total = x - centre, w.sum()
    m2 = max(w @ (e**2 - se**2) / total, 2 * np.sum(w**2 * se**4) / (total * (w @ se**2)))
    kappa = max(
        w @ (e**4 - 6 * se**2 * e**2 + 3 * se**4) / (total * m2**2),
        1 + 32 * np.sum(w**2 * se**8) / (m2**2 * total * (w @ se**4)),
    )
    result, kept = ss.shrink(x, se, covariates=known, interval="robust", alpha=0.1), m2 / (m2 + se**2)
    assert result.estimate == pytest.approx(centre + kept * e)
    c = (result.upper - result.estimate)[0] / (kept * se)[0]
    assert worst_miss(c, se[0] ** 2 / m2, kappa) == pytest.approx(0.1, rel=1e-3)
