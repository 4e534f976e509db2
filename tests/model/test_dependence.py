import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.model.dependence import Unknown, correlated, covariance_of
from selinf_sym.model.laws.counts import from_counts
from selinf_sym.model.laws.means import from_means
from selinf_sym.model.laws.samples import from_samples
from selinf_sym.model.laws.scores import from_scores

RNG = np.random.default_rng(0)
SE = np.array([1.0, 2.0, 0.5, 3.0])
SOURCES = {
    "counts": from_counts([0, 30, 55, 98], 100),
    "means": from_means([-9, 0.1, 2, 40], 2, [3, 5, 20, 400]),
    "samples": from_samples(RNG.exponential(size=80) + np.arange(80) % 4, np.arange(80) % 4, "abcd"),
    "scores": from_scores(RNG.exponential(size=(30, 4)) + np.arange(4), "abcd"),
    "answers": from_scores(RNG.random((60, 4)) < [0.1, 0.4, 0.6, 1], "abcd"),
}


def centred(noise):
    return noise.centred(np.zeros(noise.se.size, int))


def forms(x, noise):
    yield x, noise
    yield x[[0, 2, 3]] - x[1], noise.against(np.full(3, 1), np.array([0, 2, 3]))
    yield x - x.mean(), centred(noise)


def test_every_form_has_the_covariance_of_its_contrasts():
    eye = np.eye(4)
    for cov in np.diag(SE**2), np.diag(SE**2) + np.outer(SE, SE):
        contrasts = eye, eye[[0, 2, 3]] - eye[1], eye - 1 / 4
        for (_, noise), contrast in zip(forms(SE, correlated(cov, None)), contrasts, strict=True):
            expected = contrast @ cov @ contrast.T
            np.testing.assert_allclose(noise.se**2, expected.diagonal())
            slopes = noise.slopes(np.arange(len(contrast)))
            np.testing.assert_allclose(slopes, expected / expected.diagonal()[:, None], atol=1e-14)


def test_groups_have_the_block_covariance_of_their_contrasts():
    codes, se = np.array([0, 1, 0, 2, 1, 2, 0, 1, 1]), np.linspace(0.5, 3, 9)
    kept, same = np.array([2, 4, 5, 6, 7, 8]), codes == codes[:, None]
    controls = np.array([0, 1, 3])[codes[kept]]
    for cov in np.diag(se**2), np.diag(se**2) + np.outer(se, se) / 3:
        arms = correlated(cov, None)
        for noise, contrast in (
            (arms.against(controls, kept), np.eye(9)[kept] - np.eye(9)[controls]),
            (arms.centred(codes), np.eye(9) - same / same.sum(axis=0)),
        ):
            expected, everyone = contrast @ cov @ contrast.T, np.arange(len(contrast))
            np.testing.assert_allclose(covariance_of(noise), expected, atol=1e-13)
            members, slopes = noise.neighbours(everyone)
            gathered = np.zeros(expected.shape)
            np.add.at(gathered, (everyone[:, None], members), slopes)
            np.testing.assert_allclose(gathered * noise.se[:, None] ** 2, expected, atol=1e-13)
            sums = np.abs(expected / noise.se / noise.se[:, None]).sum(axis=1)
            assert (noise.design_effects() > sums - 1e-12).all()


def test_an_unknown_dependence_gives_a_difference_the_error_of_opposite_arms():
    opposite = correlated(np.outer([1, -2.0], [1, -2.0]), None)
    for noise in opposite, Unknown(opposite.se):
        np.testing.assert_allclose(noise.against(np.array([0]), np.array([1])).se, 3)
        np.testing.assert_allclose(centred(noise).se, 1.5)


def test_differences_from_the_mean_need_no_matrix():
    noise = centred(from_counts(np.full(200_000, 50), 100)[1])
    _, upper = noise.limits(0.0, np.arange(1), 2.0, 2.0)
    exact = stats.beta.isf(stats.norm.sf(2), 51, 50) - 0.5
    assert noise.kind == "mean" and upper == pytest.approx(exact, rel=1e-4)


def test_two_items_differ_from_their_mean_by_half_their_difference():
    _, noise = from_means([0, 0], [1, 3], [4, 30])
    halves = centred(noise).limits(0.0, np.arange(1), 2.5, 1.25)
    whole = noise.against(np.array([1]), np.arange(1)).limits(0.0, np.arange(1), 2.5, 1.25)
    np.testing.assert_allclose(halves, np.divide(whole, 2), rtol=1e-9)


@pytest.mark.parametrize("name", SOURCES)
def test_a_limit_at_an_items_z_score_reaches_zero(name):
    for x, noise in forms(*SOURCES[name]):
        z = noise.z_scores(np.stack([x, x]))[1]
        index = np.flatnonzero((z != 0) & (np.abs(z) < 20))
        lower, upper = noise.limits(x[index], index, np.abs(z[index]), np.abs(z[index]))
        assert (index.size or (x >= 0).all()) and (z * x >= 0).all()
        np.testing.assert_allclose(np.where(x[index] > 0, lower, upper), 0, atol=1e-6 * np.abs(x).max())


@pytest.mark.parametrize("name", SOURCES)
def test_a_subset_keeps_each_items_limits(name):
    x, noise = SOURCES[name]
    order = np.array([3, 1, 0, 2])
    expected = noise.limits(x[order], order, 2.0, 3.0)
    np.testing.assert_allclose(noise.subset(order).limits(x[order], np.arange(4), 2.0, 3.0), expected)


def test_a_small_group_against_a_larger_control_is_covered_far_in_the_tail():
    """Welch's degrees of freedom miss 4 times too often here."""
    draws, tail = 200_000, 2.5e-4
    sd = np.sqrt(np.r_[RNG.chisquare(2, draws) / 2, 1])
    _, noise = from_means(np.zeros(draws + 1), sd, np.r_[np.full(draws, 3), 25])
    _, upper = noise.against(np.full(draws, draws), np.arange(draws)).limits(
        0.0, np.arange(draws), 0, stats.norm.isf(tail)
    )
    assert 0.1 * tail < stats.norm.sf(upper / np.sqrt(1 / 3 + 1 / 25)).mean() < tail


def test_one_item_has_no_difference_from_the_mean():
    with pytest.raises(ValueError, match="2 or more"):
        ss.infer([1], 1, versus_mean=True)


def test_a_confidence_set_refuses_counts():
    with pytest.raises(ValueError, match="counts"):
        ss.confidence_set(ss.Estimates.from_counts([50, 50, 50], [100, 100, 100]))
