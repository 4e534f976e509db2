import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import ndtr

import selinf_sym as ss
from selinf_sym.inference.critical_values import conditioned, quantile
from selinf_sym.inference.critical_values.simulated import bracket
from selinf_sym.inference.ranking.differences import Differences
from selinf_sym.inference.ranking.integral import ItemIntegral
from selinf_sym.inference.ranking.pairs import Pairs
from selinf_sym.inference.ranking.stepdown import Comparisons
from selinf_sym.model.dependence import Independent, correlated

FIRST = np.array([0])


def rivals(p):
    return np.arange(p)[None] > 0


def simulated(sampler, alpha=0.05, df=None):
    return bracket(sampler, alpha, df, quantile(alpha / 1e5, df), lambda low, high: False)[1]


@pytest.mark.parametrize(("p", "expected"), [(2, 2.326174), (5, 3.055173), (10, 3.418179), (100, 4.305980)])
def test_guptas_constants(p, expected):
    c = ItemIntegral(np.ones(p), 0.05, None)(FIRST, rivals(p), np.zeros((1, p), bool))
    assert c * np.sqrt(2) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("p", "df", "expected"), [(5, 10, 2.89), (10, 10, 3.24), (3, 5, 3.03)])
def test_dunnetts_two_sided_constants(p, df, expected):
    assert ItemIntegral(np.ones(p), 0.05, df)(FIRST, rivals(p), rivals(p)) == pytest.approx(
        expected, abs=5e-3
    )


@pytest.mark.parametrize("spread", [0.3, 3])
def test_one_items_constant_with_unequal_errors(spread):
    rng, z = np.random.default_rng(0), np.linspace(-8, 8, 8001)[:, None]
    se = np.exp(spread * rng.normal(size=12))
    above, below = (rng.random((2, 1, 12)) < 0.8) & rivals(12)

    def miss(c):
        reach = c * np.hypot(se, se[0])
        inside = 1 - above * ndtr(-(se[0] * z + reach) / se) - below * ndtr((se[0] * z - reach) / se)
        return 0.95 - 0.002 * inside.prod(axis=1) @ stats.norm.pdf(z[:, 0])

    expected = optimize.brentq(miss, 1, 4, xtol=1e-5)
    assert ItemIntegral(se, 0.05, None)(FIRST, above, below) == pytest.approx(expected, abs=2e-4)
    sampler = Differences(Pairs(se, correlated(np.diag(se**2) + 1, None), 1), 0).item(
        0, 0.05, np.r_[above, below]
    )
    assert 0 <= simulated(sampler) - expected <= 0.01


@pytest.mark.parametrize(
    ("p", "alpha", "shared", "df"),
    [(3, 0.05, 0, None), (300, 0.05, 0, None), (20, 1e-6, 0, None), (60, 0.05, 5, None), (4, 0.1, 0, 30)],
)
def test_all_pairs_of_equal_errors_need_tukeys_constant(p, alpha, shared, df):
    comparisons = Comparisons(Pairs(np.zeros(p), correlated(np.eye(p) + shared, df), 1), alpha, 0)
    c = simulated(comparisons.joint_sampler(~np.eye(p, dtype=bool), np.random.default_rng(0)), alpha, df)
    tails = stats.studentized_range.sf(np.array([c, c - 0.011]) * np.sqrt(2), p, df or np.inf)
    assert tails[0] <= alpha <= tails[1]


@pytest.mark.parametrize("kind", ["unequal", "chain", "singular"])
def test_some_pairs_against_plain_simulation(kind):
    rng, i = np.random.default_rng(1), np.arange(7)
    root = {
        "unequal": np.diag(np.exp(2 * rng.normal(size=7))),
        "chain": np.linalg.cholesky(0.95 ** np.abs(i - i[:, None])),
        "singular": rng.normal(size=(7, 2)),
    }[kind]
    active = (i < i[:, None]) | (i - 1 == i[:, None])
    contrasts = np.subtract(*(root[each] for each in np.nonzero(active)))
    contrasts /= np.linalg.norm(contrasts, axis=1, keepdims=True)
    maxima = [(contrasts @ rng.normal(size=(root.shape[1], 10_000))).max(axis=0) for _ in range(50)]
    comparisons = Comparisons(Pairs(np.zeros(7), correlated(root @ root.T, None), 1), 0.05, 0)
    # The plain quantile has a standard error of 0.0025.
    assert -0.007 < simulated(comparisons.joint_sampler(active, rng)) - np.quantile(maxima, 0.95) < 0.017


@pytest.mark.parametrize(
    ("kind", "own", "df"),
    [("families", 0.02, None), ("factors", 0.02, None), ("factors", 0.02, 40), ("families", 0.002, None)],
)
def test_nearly_collinear_items_against_plain_simulation(kind, own, df):
    rng, p = np.random.default_rng(3), 24
    shared = np.eye(3)[np.arange(p) // 11] if kind == "families" else rng.normal(size=(p, 2))
    root, (j, k) = np.c_[shared, own * np.eye(p)], np.triu_indices(p, 1)
    contrasts = (root[j] - root[k]) / np.linalg.norm(root[j] - root[k], axis=1, keepdims=True)
    maxima = []
    for _ in range(250):
        t = np.abs(contrasts @ rng.normal(size=(root.shape[1], 2000)))
        spread = np.sqrt(rng.chisquare(df, 2000) / df) if df else 1
        maxima.append(np.array([t.max(axis=0), t[: p - 1].max(axis=0)]) / spread)
    sampled = Differences(Pairs(np.zeros(p), correlated(root @ root.T, df), 1), 0)
    samplers = sampled.joint(0.2, ~np.eye(p, dtype=bool)), sampled.item(0, 0.2, rivals(p).repeat(2, axis=0))
    excess = [simulated(each, 0.2, df) for each in samplers] - np.quantile(np.hstack(maxima), 0.8, axis=1)
    # The plain quantiles have standard errors of 0.0015.
    assert (excess > -0.004).all() and (excess < 0.015).all()


def test_a_constant_that_misses_its_accuracy_raises(monkeypatch):
    monkeypatch.setattr(conditioned, "MAX_DRAWS", 2000)
    with pytest.raises(ss.PrecisionError, match=r"good only to .*, not 0\.01"):
        ss.rank(np.random.default_rng(0).normal(size=100) * 3, cov=np.eye(100) + 1)


def test_many_items_alone_get_the_answer_of_a_constant_good_to_its_accuracy():
    """A shared error sends independent items to simulation. Their constants are above 3."""
    x = 3 * np.random.default_rng(4).normal(size=100)
    found = ss.rank(x, cov=np.eye(100) + 1, cover="each")
    exact, wider = (ss.rank(x, se, cover="each") for se in (1, 1 + 0.012 / 3))
    assert (wider.lower <= found.lower).all() and (found.lower <= exact.lower).all()
    assert (exact.upper <= found.upper).all() and (found.upper <= wider.upper).all()


def test_earlier_tries_of_a_pair_do_not_change_later_ones():
    data = ss.Estimates.from_scores(np.random.default_rng(5).random((200, 12)) < np.linspace(0.3, 0.7, 12))
    pairs = Pairs(data.x, data.noise, 1, 4.0)
    for c in 3.5, 0.5, 2.0, 2.3, 1.2, 2.0, 4.0:
        assert (pairs.separated(c) == Pairs(data.x, data.noise, 1, 4.0).separated(c)).all()


def test_the_step_down_ends_at_the_constant_of_the_pairs_left():
    """Of two far groups of equal values, only the pairs from the high group to the low are rejected."""
    x, rng = np.r_[np.zeros(3), -np.linspace(3.3, 4.5, 3) - 50], np.random.default_rng(2)
    comparisons = Comparisons(Pairs(np.r_[x[:2], -3.9, x[3:]], Independent(np.ones(6)), 1), 0.05, 0)
    z = rng.normal(size=(6, 200_000))
    left = np.maximum(np.maximum(np.ptp(z[:3], axis=0), np.ptp(z[3:], axis=0)), z[3:].max(0) - z[:3].min(0))
    # The lead of 3.9 lies between the constant for these pairs and Tukey's, 4.03.
    assert np.quantile(left, 0.95) < 3.88
    assert comparisons.together[0].tolist() == [0, 0, 2, 3, 3, 3]
