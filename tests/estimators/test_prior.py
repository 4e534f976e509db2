import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import selinf_sym as ss
from selinf_sym.estimators import prior_means
from selinf_sym.estimators.prior import scaled
from selinf_sym.estimators.prior.mixture import CAUTION

ROWS = st.lists(st.tuples(st.floats(-8, 8), st.floats(0.2, 5)), min_size=1, max_size=25).map(np.transpose)


def winners_risk(means, rng, se=1.0):
    """Return the winner's mean squared error over that of the observed value."""
    x = means + se * rng.standard_normal(means.shape)
    winner = x.argmax(axis=1)[:, None]
    truth, observed = np.take_along_axis(means, winner, 1), np.take_along_axis(x, winner, 1)
    return np.mean((prior_means(x, se, winner) - truth) ** 2) / np.mean((observed - truth) ** 2)


@pytest.mark.parametrize("p", [30, 100])
@pytest.mark.parametrize(
    ("spread", "lead", "most"), [(0, 0, 0.2), (2, 0, 0.8), (5, 0, 1.1), (20, 0, 1.1), (0, 4.25, 2.6)]
)
def test_the_winners_error(p, spread, lead, most):
    rng = np.random.default_rng(p)
    means = spread * rng.standard_normal((700, p))
    means[:, 0] += lead
    assert winners_risk(means, rng) <= most


def test_one_noisy_item_that_is_truly_ahead_is_not_erased():
    se = np.r_[3.0, np.ones(49)]
    assert winners_risk(np.tile(np.r_[8.0, np.zeros(49)], (1000, 1)), np.random.default_rng(0), se) <= 2.6


def test_posteriors_are_those_of_the_fitted_components():
    rng = np.random.default_rng(1)
    x, se = 3 + 2 * rng.standard_normal(40), rng.uniform(0.5, 2, 40)
    prior = ss.fit_prior(x, se)
    fit = prior._fits[0].scaled
    origin, unit = fit.origin.item(), fit.unit.item()
    t = np.arange(-30, 40, 0.002) + 0.001
    components = sum(
        weight * stats.norm.pdf(t, origin + unit * place.imag, unit * family.width)
        for family in fit.mixture.families
        for place, weight in zip(family.places, family.weights, strict=True)
    )
    for y, s in [(x[0], se[0]), (-1.0, 0.7), (9.0, 2.5)]:
        flat = fit.mixture.flat / np.sqrt(np.pi * (unit**2 + s**2))
        flat *= 1 + CAUTION * fit.mixture.flat * max(1 - unit / s, 0) ** 1.5
        posterior = (components + flat) * stats.norm.pdf(y, t, s)
        posterior /= posterior.sum()
        power = stats.norm.sf(stats.norm.isf(0.05) * 1.5, np.sign(y) * t, np.hypot(1.5, 0.4))
        assert prior.posterior_mean(y, s) == pytest.approx(posterior @ t, abs=1e-9)
        assert prior.probability_above(2, y, s) == pytest.approx(posterior[t > 2].sum(), abs=1e-6)
        assert prior.replication_power(y, s, 1.5, 0.1, shared_se=0.4) == pytest.approx(posterior @ power)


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
    prior = ss.fit_prior(x, se, proportional=True)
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


def test_the_estimate_has_no_jumps():
    x = np.tile(np.random.default_rng(3).normal(0, 1.5, 12), (1000, 1))
    x[:, 0] = np.arange(1000) / 100
    assert abs(np.diff(ss.fit_prior(x).posterior_mean(x), axis=0)).max() < 0.04


@pytest.mark.parametrize("proportional", [False, True])
def test_each_row_of_a_batch_is_fitted_as_if_alone(proportional):
    rng = np.random.default_rng(4)
    x, se = rng.normal(0, 2, (3, 120, 9)), rng.uniform(0.5, 2, (3, 120, 9))
    batch = pickle.loads(pickle.dumps(ss.fit_prior(x, se, proportional=proportional)))
    for row in [(0, 0), (1, 7), (2, 119)]:
        alone = ss.fit_prior(x[row], se[row], proportional=proportional)
        assert batch.posterior_mean(x, se)[row] == pytest.approx(alone.posterior_mean(x[row], se[row]))
        assert batch.probability_above(x, x, se)[row] == pytest.approx(
            alone.probability_above(x[row], x[row], se[row])
        )


def test_grouping_a_long_row_changes_little(monkeypatch):
    rng = np.random.default_rng(5)
    se = np.exp(0.5 * rng.standard_normal(3000))
    x = rng.standard_t(3, 3000) + se * rng.standard_normal(3000)
    grouped = ss.fit_prior(x, se).posterior_mean(x, se)
    monkeypatch.setattr(scaled, "GROUP_FROM", x.size)
    assert 0 < abs((grouped - ss.fit_prior(x, se).posterior_mean(x, se)) / se).max() < 0.01


@pytest.mark.parametrize("gap", [30, 1e40])
@pytest.mark.parametrize("p", [1, 2, 5000])
def test_values_far_apart_stay_as_observed(gap, p, monkeypatch):
    monkeypatch.setattr(scaled, "MAX_GROUPS", 1000)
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
