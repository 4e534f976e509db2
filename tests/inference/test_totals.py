import numpy as np
import pytest

from selinf_sym.inference.totals import corrected_total, stein_applies


@pytest.mark.parametrize("spread", [0, 1, 4])
@pytest.mark.parametrize("two_sided", [False, True])
def test_the_total_is_nearly_unbiased_and_covered(spread, two_sided):
    rng = np.random.default_rng(spread)
    se = rng.uniform(0.5, 1.5, 500)
    means = spread * rng.standard_normal(500)
    x = means + se * rng.standard_normal((1000, 500))
    signs = (x > 1.96 * se) - 1.0 * (x < -1.96 * se) * two_sided
    edges = [(1.96 * se, 1), (-1.96 * se, 1)][: 1 + two_sided]
    estimate, half_width = corrected_total(x, se, signs, edges, 0.05)
    error = estimate - signs @ means
    assert abs(error.mean()) < 3.5 * error.std() / np.sqrt(error.size)
    assert 0.94 < np.mean(abs(error) < half_width) < 0.999


def test_few_items_or_one_noisy_item_need_another_interval():
    signs = np.array([[1, 1, 1, 1, 0, 0], [1, 1, 1, 1, -1, 0], [1, 1, 1, 1, 1, 1]])
    se = np.array([1, 1, 1, 1, 1, 3.0])
    assert stein_applies(se, signs, 0.05).tolist() == [False, True, False]
    assert not stein_applies(se, signs, 0.3).any()
