import numpy as np
import pytest

import selinf_sym as ss
from selinf_sym.estimators.prior import Mixture
from selinf_sym.inference.shrinkage import top


@pytest.mark.parametrize(("p", "k"), [(2, 1), (6, 1), (6, 5), (40, 4), (150, 30)])
def test_chances_agree_with_draws_from_the_posteriors(p, k):
    rng = np.random.default_rng(p + k)
    share, means, sds = rng.random(2 * p), rng.normal(0, 1, (2 * p, 2)), rng.lognormal(-0.5, 0.8, (2 * p, 2))
    codes, shape = np.arange(2 * p) % 2, (10_000, 2 * p)
    draws = np.where(rng.random(shape) < share, *(rng.normal(means[:, j], sds[:, j], shape) for j in (0, 1)))
    ranks = np.argsort(np.argsort(-draws.reshape(-1, p, 2), axis=1), axis=1).reshape(shape)
    found = top.probability_top(Mixture(np.c_[share, 1 - share], means, sds), codes, np.array([k, k]))
    assert found == pytest.approx((ranks < k).mean(axis=0), abs=0.02)
    assert np.bincount(codes, found) == pytest.approx([k, k])


def test_equal_items_share_their_chance_and_a_clear_leader_is_sure():
    result = ss.shrink(np.r_[1e6, np.zeros(40)], 1)
    assert result.probability_top(5) == pytest.approx(np.r_[1, np.full(40, 0.1)], abs=1e-6)
    assert result.pick(5, 0.2).tolist() == [True] + 40 * [False] and result.pick(5).sum() == 5
    assert ss.shrink(np.r_[1e6, np.zeros(40)], 1, select="smallest").probability_top(0.5)[0] < 1e-6


def test_picks_keep_to_the_capacity_and_the_false_discovery_rate():
    rng, false, taken = np.random.default_rng(0), 0, 0
    for _ in range(12):
        truth, se = rng.standard_t(4, 400), rng.lognormal(-0.5, 0.6, 400)
        picked = ss.shrink(rng.normal(truth, se), se).pick(40, 0.15)
        false, taken = false + np.sum(truth[picked] < np.sort(truth)[-40]), taken + picked.sum()
    assert 100 < taken < 480 and false / taken == pytest.approx(0.15, abs=0.06)


def test_within_groups_each_has_its_own_places():
    x, group = np.array([0, 9, 100, 101, 120.0]), np.array([0, 0, 1, 1, 1])
    assert ss.shrink(x, 1, by=group).pick(2).tolist() == [False, False, False, True, True]
    within = ss.shrink(x, 1, by=group, within=True)
    assert within.pick(1, 0.1).tolist() == [False, True, False, False, True]
    assert within.rank.tolist() == [2, 1, 3, 2, 1]
