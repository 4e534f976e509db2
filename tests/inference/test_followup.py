"""A follow-up of the selected items, against quadrature from the definition and by simulation."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import selinf_sym as ss

FIRST, AGAIN = {"a": 2.5, "b": 2.0, "c": 0.0}, ss.read({"a": 1.0}, 1)


def test_the_published_two_stage_values():
    assert ss.infer(FIRST, 1, followup=AGAIN, estimator="cohen_sackrowitz").estimate[0] == pytest.approx(
        1.017616, abs=1e-6
    )
    exact = ss.infer(FIRST, 1, followup=AGAIN, method="conditional")
    np.testing.assert_allclose(
        [exact.lower, exact.estimate, exact.upper], [[-0.843131], [0.992062], [2.722466]], atol=1e-6
    )
    assert (exact.first[0], exact.followup[0], exact.observed[0]) == (2.5, 1, 1.75)


def slow_limits(pieces, v, s, again, s2, p, planned, average=False, alpha=0.05):
    """`pieces` holds the ends of each stretch on which the item is picked, and how many are picked there."""
    rho = planned / np.hypot(s, planned)
    rest = np.sqrt(1 - rho**2)

    def excess(t):
        z, above, whole, share = rho * (v - t) / s + rest * (again - t) / s2, 0, 0, 0
        for low, high, size in pieces:
            a, b, weight = max((low - t) / s, -12), min((high - t) / s, 12), 1 / size if average else 1
            if a < b:
                above += (
                    weight
                    * integrate.quad(
                        lambda u: np.exp(-u * u / 2) * special.ndtr((rho * u - z) / rest), a, b, epsabs=1e-13
                    )[0]
                    / np.sqrt(2 * np.pi)
                )
                whole += weight * (mass := special.ndtr(b) - special.ndtr(a))
                share += mass / size
        return 2 * min(above, whole - above) - alpha * (0.9 * share + 0.1 / p)

    se = 1 / (rho / s + rest / s2)
    means = se * (rho * v / s + rest * again / s2 + np.linspace(-5, 5, 101))
    accepted = np.flatnonzero([excess(t) >= 0 for t in means])
    lower, upper = (optimize.brentq(excess, *means[at : at + 2]) for at in (accepted[0] - 1, accepted[-1]))
    short = max(stats.norm.isf(alpha) * se - (upper - lower) / 2, 0)
    return lower - short, upper + short


@pytest.mark.parametrize(
    ("again", "se", "planned"),
    [(1, 1, None), (3, 0.3, None), (-1, 2.5, None), (2, 0.7, 1.5), (-1.2, 1, None)],
)
def test_the_limits_are_those_of_the_definition(again, se, planned):
    result = ss.infer(FIRST, 1.2, followup=ss.read({"a": again}, se), planned_se=planned)
    expected = slow_limits([(2, np.inf, 1)], 2.5, 1.2, again, se, 3, planned or se)
    np.testing.assert_allclose([result.lower[0], result.upper[0]], expected, atol=1e-6)


@pytest.mark.parametrize("cover", ["all", "average"])
def test_the_limits_past_a_threshold_against_a_control(cover):
    """As a's difference moves, b's moves half as fast. So b passes 1 when a is at 1.5."""
    again = ss.read({"a": 1.5, "b": 2.0, "c": 0.2}, 1)
    result = ss.infer(
        {"a": 2.5, "b": 1.5, "c": 0.0}, 1, control="c", threshold=1, followup=again, cover=cover
    )
    expected = slow_limits(
        [(1, 1.5, 1), (1.5, np.inf, 2)], 2.5, 2**0.5, 1.3, 2**0.5, 2, 2**0.5, cover == "average"
    )
    np.testing.assert_allclose([result.lower[0], result.upper[0]], expected, atol=1e-6)


def test_a_follow_up_that_contradicts_a_tie_still_gets_an_interval():
    result = ss.infer(FIRST, 1, followup=ss.read({"a": -9.0}, 1))
    assert (result.upper - result.lower)[0] == pytest.approx(2 * stats.norm.isf(0.05) * result.se[0])


@pytest.mark.parametrize(("p", "se", "length"), [(5, 2, 4.10), (100, 2, 4.25), (100, 1, 3.03)])
def test_the_winner_is_covered_at_the_length_of_the_trials(p, se, length):
    run = ss.simulate(np.zeros(p), followup=se, interval="default", draws=4000)
    assert run.coverage > 0.94 and run.length == pytest.approx(length, abs=0.04)


@pytest.mark.parametrize("rule", [{"k": 6}, {"k": 2, "control": 0}, {"p_below": 0.3}], ids=str)
def test_the_two_stage_estimate_is_unbiased_and_the_posterior_mean_is_closer(rule):
    means = np.linspace(0, 1, 20)
    unbiased, usual = (
        ss.simulate(means, followup=1.5, estimator=name, total=True, draws=400, **rule)
        for name in ("cohen_sackrowitz", "default")
    )
    assert abs(unbiased.bias) < 3.5 * unbiased.bias.se and usual.mse < 0.7 * unbiased.mse
    assert usual.coverage > 0.92 and usual.total_coverage > 0.92


def test_small_counts_get_the_follow_up_alone():
    first, again = ss.Estimates.from_counts({"a": 9, "b": 4}, 50), ss.Estimates.from_counts({"a": 6}, 80)
    result = ss.infer(first, followup=again)
    assert result.method == "followup_alone"
    np.testing.assert_allclose([result.lower[0], result.upper[0]], stats.binomtest(6, 80).proportion_ci())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 2}, "'b' was selected, and followup= has only 'a'"),
        ({"control": "c"}, "in followup=: no row has the label 'c'"),
        ({"versus_mean": True, "followup": ss.read({"a": 1, "b": 2}, 1)}, "needs all of them"),
        ({"followup": ss.read({"a": 1}, 1, scale="ratio")}, "on the scale of the estimates"),
        ({"planned_se": 0}, "planned_se must be positive"),
        ({"planned_se": 2, "estimator": "cohen_sackrowitz"}, "the size that was planned"),
        ({"by": ["x", "x", "y"]}, "in groups just when"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        ss.infer(FIRST, 1, **{"followup": AGAIN} | options)
