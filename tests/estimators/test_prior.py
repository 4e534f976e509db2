import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import selinf_sym as ss
from benchmarks.shrinkage import draw, normals, oracle, sliced
from selinf_sym.estimators.prior import Mixture, fit

ROWS = st.lists(st.tuples(st.floats(-8, 8), st.floats(0.2, 5)), min_size=1, max_size=25).map(np.transpose)


def winners_risk(means, rng, se=1.0):
    """Return the winner's mean squared error over that of the observed value."""
    x = means + se * rng.standard_normal(means.shape)
    winner = x.argmax(axis=1)[:, None]
    truth, observed = np.take_along_axis(means, winner, 1), np.take_along_axis(x, winner, 1)
    return np.mean((ss.fit_prior(x, se).posterior_mean(observed, se) - truth) ** 2) / np.mean(
        (observed - truth) ** 2
    )


@pytest.mark.parametrize("p", [30, 100])
@pytest.mark.parametrize(
    ("spread", "lead", "most"), [(0, 0, 0.2), (2, 0, 0.8), (5, 0, 1.1), (20, 0, 1.1), (0, 4.25, 2.6)]
)
def test_the_winners_error(p, spread, lead, most):
    rng = np.random.default_rng(p)
    means = spread * rng.standard_normal((300, p))
    means[:, 0] += lead
    assert winners_risk(means, rng) <= most


@pytest.mark.parametrize("unequal", [0, 0.75])
@pytest.mark.parametrize(
    "law",
    [
        normals((1, 0.5, 1.2)),
        sliced(stats.t(2.5)),
        normals((0.88, 0, 0), (0.12, 0, 3.5)),
        sliced(stats.gamma(1.5)),
        normals((0.6, -1, 0.8), (0.4, 4, 0.8)),
    ],
    ids=["normal", "heavy-tailed", "sparse", "skewed", "clustered"],
)
def test_the_top_items_come_close_to_the_oracle(law, unequal):
    rng = np.random.default_rng(6)
    se = rng.lognormal(0, unequal, (16, 500))
    x = rng.normal(draw(law, rng, se.shape), se)
    top = [np.take_along_axis(each, np.argsort(-x)[:, :10], 1) for each in (x, se)]
    mean, variance = oracle(law, *top)
    assert np.mean((ss.fit_prior(x, se).posterior_mean(*top) - mean) ** 2) <= 0.25 * variance.mean()


def test_posteriors_are_those_of_the_priors_averaged_by_their_likelihood():
    """With two items the level integrates out exactly, so the difference is one value under a known prior."""
    x, se = np.array([3.1, -0.4]), np.array([1.2, 0.7])
    prior = ss.fit_prior(x, se)
    unit, shapes = prior._fits[0].centre.unit * prior._fits[0].centre.reach, fit.library(2, 0)
    chances = np.exp(shapes.log_odds[0]) @ shapes.weights[0, :, 2:-1]
    point, widths = np.exp(shapes.log_odds[0]) @ shapes.weights[0, :, 1], np.sqrt(shapes.variance[0, 2:-1])
    t, noise = np.arange(-15, 20, 0.002), np.hypot(*se)
    density = stats.norm.pdf(t[:, None], 0, np.sqrt(2) * unit.item() * widths) @ chances * 0.002
    t, density = np.append(t, 0), np.append(density, point)
    difference = np.average(t, weights=density * stats.norm.pdf(3.5, t, noise))
    # The two errors share what the difference leaves unexplained, in proportion to their variances.
    expected = x - np.array([1, -1]) * (3.5 - difference) * (se / noise) ** 2
    assert prior.posterior_mean(x, se) == pytest.approx(expected, abs=1e-6)


def test_a_mixture_agrees_with_its_density():
    law = Mixture(np.array([0.7, 0.29, 0.01]), np.array([0.0, 2.0, -9.0]), np.array([0.2, 1.0, 3.0]))
    t = np.arange(-40, 20, 0.001) + 0.0005
    mass = stats.norm.pdf(t[:, None], law.means, law.sds) @ law.weights * 0.001
    assert law.mean == pytest.approx(mass @ t)
    assert law.sd**2 == pytest.approx(mass @ (t - mass @ t) ** 2)
    assert law.above(0.5) == pytest.approx(mass[t > 0.5].sum(), abs=1e-6)
    power = stats.norm.sf(stats.norm.isf(0.05) * 1.5, -t, np.hypot(1.5, 0.4))
    assert law.replicates(np.array(-1), np.array(1.5), 0.1, 0.4) == pytest.approx(mass @ power)
    for share in 1e-6, 0.025, 0.5, 0.975:
        below = stats.norm.cdf(law.quantiles(share)[0], law.means, law.sds) @ law.weights
        assert below == pytest.approx(share, rel=1e-4)


def test_a_point_at_zero_is_not_above_zero():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(500)
    prior = ss.fit_prior(x)
    assert prior.probability_above(-1e-9, 0.0) - prior.probability_above(0, 0.0) > 0.5


@pytest.mark.parametrize("effects", ["sparse", "proportional", "constant"])
def test_hits_replicate_as_often_as_predicted(effects):
    rng = np.random.default_rng(2)
    se = np.exp(0.6 * rng.standard_normal(50_000))
    size = {
        "sparse": 3 * rng.standard_normal(se.size) * (rng.random(se.size) < 0.1),
        "proportional": 1.2 * se * rng.standard_normal(se.size),
        "constant": 1.0,
    }[effects]
    x, again = size + se * rng.standard_normal((2, se.size))
    hit = abs(x) > 2.5 * se
    prior = ss.fit_prior(x, se)
    replicated = (np.sign(x) * again > 1.96 * se)[hit]
    assert prior.replication_power(x[hit], se[hit], se[hit]).mean() == pytest.approx(
        replicated.mean(), abs=0.03
    )
    errors = [np.mean(((guess - size) / se)[hit] ** 2) for guess in (prior.posterior_mean(x, se), x)]
    assert errors[0] < 0.7 * errors[1]


@given(
    ROWS, st.floats(-100, 100), st.sampled_from([-1, 1e-150, 3.7, -1e150]), st.randoms(use_true_random=False)
)
def test_order_origin_and_unit_do_not_matter(row, shift, unit, random):
    x, se = row
    order = random.sample(range(x.size), x.size)
    moved, errors = (x[order] + shift) * unit, se[order] * abs(unit)
    expected = ss.fit_prior(x, se).posterior_mean(x, se)[order]
    assert ss.fit_prior(moved, errors).posterior_mean(moved, errors) / unit - shift == pytest.approx(
        expected, abs=1e-8
    )


@pytest.mark.parametrize("p", [12, 40])
def test_the_estimate_has_no_jumps(p):
    rng = np.random.default_rng(3)
    x, se = np.tile(rng.normal(0, 1.5, p), (500, 1)), np.r_[1, rng.uniform(0.5, 2, p - 1)]
    x[:, 0] = np.arange(500) / 50
    assert abs(np.diff(ss.fit_prior(x, se).posterior_mean(x, se), axis=0)).max() < 0.06


@pytest.mark.parametrize("proportional", [False, True])
def test_each_row_of_a_batch_is_fitted_as_if_alone(proportional):
    rng = np.random.default_rng(4)
    x, se = rng.normal(0, 2, (3, 80, 9)), rng.uniform(0.5, 2, (3, 80, 9))
    batch = pickle.loads(pickle.dumps(ss.fit_prior(x, se, proportional=proportional)))
    for row in [(0, 0), (1, 7), (2, 79)]:
        alone = ss.fit_prior(x[row], se[row], proportional=proportional)
        assert batch.posterior_mean(x, se)[row] == pytest.approx(
            alone.posterior_mean(x[row], se[row]), abs=1e-6
        )
        assert batch.probability_above(x, x, se)[row] == pytest.approx(
            alone.probability_above(x[row], x[row], se[row]), abs=1e-6
        )


def test_merging_a_long_row_changes_little(monkeypatch):
    rng = np.random.default_rng(5)
    se = np.exp(0.5 * rng.standard_normal(3000))
    x = rng.standard_t(3, 3000) + se * rng.standard_normal(3000)
    grouped = ss.fit_prior(x, se).posterior_mean(x, se)
    monkeypatch.setattr(fit, "MERGE_FROM", x.size)
    assert 0 < abs((grouped - ss.fit_prior(x, se).posterior_mean(x, se)) / se).max() < 0.01


@pytest.mark.parametrize("gap", [30, 1e40])
@pytest.mark.parametrize("p", [1, 2, 5000])
def test_values_far_apart_stay_as_observed(gap, p):
    x = gap * np.arange(p)
    assert ss.fit_prior(x).posterior_mean(x) == pytest.approx(x, abs=0.02)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ss.fit_prior([]), "at least 1"),
        (lambda: ss.fit_prior([1, np.nan]), "x must be"),
        (lambda: ss.fit_prior([1, 2], [1, 0]), "se must be positive"),
        (lambda: ss.fit_prior([1, 1e200], 1), "times the least standard error"),
        (lambda: ss.fit_prior([1, 2]).posterior_mean(1e200), "times the least standard error"),
        (lambda: ss.fit_prior([[1, 2]]).posterior_mean([1, 2]), "leading axes"),
        (lambda: ss.fit_prior([1, 2]).replication_power(1, 1, -1), "new_se must be positive"),
        (lambda: ss.fit_prior([1, 2]).replication_power(1, 1, 1, 2), "alpha"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
