import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selinf_sym.simulation.moments import Moments


@given(st.integers(1, 29), st.sampled_from([1e-250, 1.0, 1e250]), st.sampled_from([0, 1e6]))
def test_pooling_matches_one_pass_at_any_scale(cut, scale, shift):
    values = np.random.default_rng(cut).normal(shift, 1, (2, 30))
    values[1, :5] = np.nan
    pooled = Moments.of(scale * values[:, :cut]) + Moments.of(scale * values[:, cut:])
    assert pooled.value / scale == pytest.approx(np.nanmean(values, 1), rel=1e-12)
    assert pooled.se / scale == pytest.approx(np.nanstd(values, 1, ddof=1) / np.sqrt([30, 25]), rel=1e-8)


def test_constant_infinite_and_empty_rows():
    values = np.array([[0.1] * 7, [0.0] * 7, [np.inf] + [1.0] * 6, [np.nan] * 7])
    pooled = Moments.of(values[:, :3]) + Moments.of(values[:, 3:])
    np.testing.assert_array_equal(pooled.value, [0.1, 0, np.inf, np.nan])
    assert pooled.se[:2].tolist() == [0, 0] and not np.isfinite(pooled.se[2:]).any()
