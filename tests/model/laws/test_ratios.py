"""Relative lifts, against Fieller's limits from their definition."""

import numpy as np
import pytest
from scipy import optimize, stats

import selinf_sym as ss

RATES = ss.Estimates.from_counts({"old": 500, "new": 579, "odd": 0}, {"old": 10000, "new": 10000, "odd": 300})


@pytest.mark.parametrize(("correlation", "df"), [(0, None), (0.6, None), (-0.5, 7)])
def test_a_lift_has_fiellers_limits(correlation, df):
    x, cov = np.array([10.0, 13.0]), np.array([[4, 2 * correlation], [2 * correlation, 1]])
    result = ss.infer(x, cov=cov, df=df, control=0, relative=True, method="naive")

    def excess(ratio):
        contrast = np.array([-ratio, 1])
        return abs(contrast @ x) / np.sqrt(contrast @ cov @ contrast) - stats.t.isf(0.025, df or np.inf)

    limits = [optimize.brentq(excess, 1.3, end) - 1 for end in (0.1, 9)]
    np.testing.assert_allclose([result.lower[0], result.upper[0], result.observed[0]], [*limits, 0.3])


def test_a_control_that_could_be_zero_leaves_the_lift_unbounded():
    result = ss.infer([1.0, 5.0], 1, control=0, relative=True)
    assert result.upper[0] == np.inf and result.lower[0] > -1


@pytest.mark.parametrize("level", [0.011, 0.0135, 0.015])
def test_a_lift_is_significant_just_when_the_difference_is(level):
    plain, lifts = (ss.infer(RATES, control="old", p_below=level, relative=each) for each in (False, True))
    assert plain.label.tolist() == lifts.label.tolist()


def test_a_threshold_is_a_lift_and_an_arm_with_no_successes_reaches_minus_one():
    assert [
        len(ss.infer(RATES, control="old", relative=True, threshold=lift)) for lift in (0.15, 0.158, 0.16)
    ] == [1, 0, 0]
    worst = ss.infer(RATES, control="old", relative=True, select="smallest")
    assert worst.lower[0] == -1 and -0.9 < worst.upper[0] < -0.6 and "half of one" in str(worst)


def test_ratios_are_shown_as_lifts_without_a_control():
    ratios = ss.read([1.5, 0.8], 0.1, scale="ratio")
    np.testing.assert_allclose(ss.infer(ratios, relative=True).lower, ss.infer(ratios).lower - 1)


@pytest.mark.parametrize(
    ("options", "message"), [({}, "name it with control"), ({"control": 0}, "that of 1 is -2")]
)
def test_what_has_no_ratio_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ss.infer([3, -2], 1, relative=True, **options)
