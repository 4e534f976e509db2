"""An adjusted p-value is the level at which the item's interval begins to leave out 0."""

import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss

RNG = np.random.default_rng(3)
X, SE = np.array([3.4, -2.9, 0.2, 2.6, 1.1, -0.3, 5.0, 0.6]), RNG.uniform(0.7, 1.3, 8)
COUNTS = ss.Estimates.from_counts([50, 80, 61, 74, 45, 3], [1000, 1000, 1000, 1000, 1000, 40])


@pytest.mark.parametrize(
    "options",
    [
        {"k": 4},
        {"k": 2, "select": "smallest", "df": 200},
        {"p_below": 0.1, "cover": "average"},
        {"fdr": 0.2, "control": 2},
        {"k": 3, "df": 5},
        {"k": 3, "method": "conditional"},
        {"k": 1, "by": np.arange(8) % 2, "method": "simultaneous", "versus_mean": True},
        {"k": 3, "outcome": ss.read(X[::-1] + 2, 1), "corr": 0.5},
        {"k": 3, "followup": ss.read(X / 2, 1)},
        {"x": COUNTS, "se": None, "k": 3, "control": 0, "relative": True},
    ],
    ids=lambda options: "-".join(options),
)
def test_the_interval_at_that_level_just_reaches_zero(options):
    options = {"x": X, "se": SE, "estimator": "naive"} | options
    result = ss.infer(**options)
    assert ((result.p_adjusted < 0.05) == ((result.lower > 0) | (result.upper < 0))).all()
    inside = np.flatnonzero((result.p_adjusted > 1e-14) & (result.p_adjusted < 0.9))
    assert inside.size
    for row in inside:
        wide, narrow = (ss.infer(**options, alpha=factor * result.p_adjusted[row]) for factor in (0.99, 1.01))
        assert wide.lower[row] <= 0 <= wide.upper[row] and (narrow.lower[row] > 0 or narrow.upper[row] < 0)


def test_known_p_values():
    z = np.abs(X / SE)[np.argsort(-X)]
    np.testing.assert_allclose(
        ss.infer(X, SE, k=8, method="naive").p_adjusted, 2 * stats.norm.sf(z), rtol=0.01
    )
    sidak = -np.expm1(8 * np.log1p(-2 * stats.norm.sf(z)))
    np.testing.assert_allclose(ss.infer(X, SE, k=8, method="projection").p_adjusted, sidak, rtol=0.01)


def test_the_ends_of_the_range():
    assert ss.infer([50, 0.01, 0], 1, k=2).p_adjusted.tolist() == [pytest.approx(1e-15), 1]
    assert ss.infer(X, SE, method="normal_bayes").p_adjusted is None


def test_the_column_is_shown_only_where_zero_means_something():
    assert "p_adjusted" in ss.infer(COUNTS, control=0).to_frame()
    assert (
        "p_adjusted" not in ss.infer(COUNTS).to_frame()
        and "p_adjusted" not in ss.infer(X + 500, SE).to_frame()
    )
