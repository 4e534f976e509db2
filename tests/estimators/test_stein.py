from fractions import Fraction

import numpy as np
import pytest

from selinf_sym.estimators import james_stein, james_stein_factor


def test_rows_match_exact_arithmetic():
    rng = np.random.default_rng(0)
    x, se = rng.normal(0, 3, (4, 9)), rng.uniform(0.5, 2, 9)
    for row, found in zip(x, james_stein(x, se), strict=True):
        squares = sum((Fraction(v) / Fraction(s)) ** 2 for v, s in zip(row, se, strict=True))
        np.testing.assert_allclose(found, float(1 - 7 / squares) * row, rtol=1e-14)


def test_it_beats_the_observations_in_total_squared_error():
    x = np.random.default_rng(1).normal(size=(20_000, 10))
    # At zero the risk without the positive part is exactly 2.
    assert np.mean(np.sum(james_stein(x, positive_part=False) ** 2, axis=1)) == pytest.approx(2, abs=0.15)
    assert np.mean(np.sum(james_stein(x) ** 2, axis=1)) < 1.4


def test_zero_and_extreme_norms():
    assert james_stein_factor([[0, 0, 0], [1e-200, 0, 0], [1e200, 0, 0]]).tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="positive_part"):
        james_stein([0, 0, 0], positive_part=False)


def test_it_needs_three_items():
    with pytest.raises(ValueError, match="at least 3"):
        james_stein([1, 2])
