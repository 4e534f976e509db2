import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.model.laws.law import BELOW
from selinf_sym.model.laws.scores import from_scores


def test_scores_give_the_covariance_of_their_means():
    scores = np.random.default_rng(0).random((30, 4))
    x, noise = from_scores(scores, "abcd")
    np.testing.assert_allclose(x, scores.mean(axis=0))
    np.testing.assert_allclose(noise.cov, np.cov(scores.T) / 30)


def test_symmetric_differences_get_the_paired_t_interval():
    base, gain = np.random.default_rng(1).lognormal(size=7), 2 + np.arange(-3.0, 4)
    data = ss.Estimates.from_scores(np.c_[base + gain, base])
    result, expected = ss.infer(data, control=1), stats.ttest_rel(base + gain, base)
    assert (result.lower[0], result.upper[0]) == pytest.approx(expected.confidence_interval(), rel=1e-7)
    assert ss.rank(data).winner_p == pytest.approx(expected.pvalue, rel=1e-5)


def test_a_pair_has_the_limits_of_its_column_of_differences():
    scores = np.random.default_rng(2).lognormal(size=(40, 2)) * [3, 1]
    law, d = from_scores(scores, "ab")[1].law, scores[:, 0] - scores[:, 1]
    a, t = stats.skew(d, bias=False) / 40**0.5, stats.t.isf(stats.norm.sf(1.5), 39)
    hall = 3 / a * (1 - np.cbrt(1 - a * (t + a / 6)))
    assert law.difference_reach(np.array(1), np.array(0), 1.5, BELOW) == pytest.approx(stats.sem(d) * hall)


def test_a_perfect_score_keeps_an_interval():
    scores = np.c_[np.ones(50), np.arange(50) % 2]
    result = ss.infer(ss.Estimates.from_scores(scores), method="naive")
    assert (result.lower[0], result.upper[0]) == pytest.approx((0.025 ** (1 / 50), 1))


def test_an_item_that_answers_as_the_control_does_keeps_an_interval():
    same = np.arange(50) % 2
    result = ss.infer(ss.Estimates.from_scores(np.c_[same, same]), control=0)
    assert (result.lower[0], result.upper[0]) == pytest.approx((0.025 ** (1 / 50) - 1, 1 - 0.025 ** (1 / 50)))


@pytest.mark.parametrize("n", [5, 25])
def test_paired_rates_are_covered_at_every_truth(n):
    """Sum the multinomial probabilities of all the tables, on a grid of the two shares of disagreement."""
    wins, losses = (each[np.add.outer(*[np.arange(n + 1)] * 2) <= n] for each in np.indices((n + 1, n + 1)))
    question, z = np.arange(n)[:, None], stats.norm.isf(0.025)
    columns = np.c_[question < wins, (question >= wins) & (question < wins + losses)]
    law, first = from_scores(columns, None)[1].law, np.arange(wins.size)
    lower = (wins - losses) / n - law.difference_reach(first, first + wins.size, z, BELOW)
    tables, shares = np.c_[wins, losses, n - wins - losses], np.linspace(0.001, 0.995, 15)
    misses = [
        stats.multinomial.pmf(tables, n, [b, c, 1 - b - c]) @ (lower > b - c)
        for b in shares
        for c in shares[shares + b < 1]
    ]
    assert 0.01 < max(misses) < 0.03


def test_scores_that_never_vary_are_refused():
    with pytest.raises(ValueError, match="'b' are equal"):
        from_scores([[1, 2], [3, 2]], "ab")
