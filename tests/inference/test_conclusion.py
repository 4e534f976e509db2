"""The sentences of a result say what its numbers do."""

import numpy as np
import pytest

import selinf_sym as ss

RATES = ss.Estimates.from_counts({"old": 500, "new": 600, "odd": 510}, 10_000)


def test_a_lift_is_given_as_people_report_it():
    result = ss.infer(RATES, control="old", relative=True)
    assert f"{result.estimate[0]:+.1%} ({result.lower[0]:.1%} to {result.upper[0]:.1%})" in result.conclusion
    assert result.conclusion.startswith("new has the highest") and result.conclusion.endswith("above old.")


def test_rates_are_percentages_and_their_differences_points():
    assert (
        "6.00%" in str(ss.infer(RATES))
        and "+1.00 points was observed" in ss.infer(RATES, control="old").conclusion
    )
    assert "in percentage points: observed 1.10," in repr(ss.infer(RATES, control="old", k=2).total)


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        ([5, 0, 0], {}, "So it is above 0."),
        ([1, 0, 0], {}, "may be no different from 0"),
        ([-5, 0, 0], {"select": "smallest"}, "0 has the lowest estimate among 3."),
        ([6, -6, 2.1], {"p_below": 0.05}, "item 0 is above 0 and item 1 is below 0."),
        ([1, 0, 0], {"threshold": 3}, "No item was selected. None has a value above 3"),
        ([5, 0, 0], {"method": "naive"}, "With no guarantee"),
    ],
)
def test_the_verdict_follows_the_intervals(x, options, words):
    assert words in ss.infer(x, 1, **options).conclusion


def test_the_direction_and_the_scale_are_stated():
    result = ss.infer(ss.read({"a": 2.5, "b": 0.7}, 0.1, scale="ratio"))
    assert "a has the highest ratio" in result.conclusion and result.conclusion.endswith("above 1.")


def test_one_short_guarantee_is_printed_and_the_rest_is_a_call_away():
    result = ss.infer(np.arange(30.0), 2, k=8)
    below = " ".join(str(result).split("\n\n")[-1].split())
    assert (
        below.startswith(result.conclusion)
        and below.endswith(result.guarantee)
        and len(result.guarantee) < 180
    )
    assert result.total.guarantee in result.conditions and "posterior means" in result.conditions


def test_ranking_by_z_is_not_advised_where_zero_means_nothing():
    noisy = ss.Estimates.from_counts({"small": 3, "large": 2500}, {"small": 10, "large": 10_000})
    assert "rank_by" not in str(ss.infer(noisy)) and "rank_by" in str(ss.infer(noisy.x, noisy.se))


def test_many_contests_are_drawn_in_order_of_their_values():
    x = np.random.default_rng(0).normal(size=40)
    result = ss.infer(x, 1, by=np.arange(40) // 2, select="smallest")
    labels = [tick.get_text() for tick in result.plot().get_yticklabels()]
    assert labels == [f"{result.group[at]}: {result.label[at]}" for at in np.argsort(result.observed)]


def test_a_position_is_named_as_an_item():
    assert ss.infer([1.0, 9.0, 2.0], 1.0).conclusion.startswith("Item 1 has the highest")


def test_a_rate_that_was_selected_on_is_printed_as_a_percentage():
    first, second = (ss.Estimates.from_counts(it, [1000] * 3) for it in ([50, 123, 60], [10, 20, 30]))
    assert "12.30%" in str(ss.infer(first, outcome=second))


def test_the_follow_up_alone_assumes_nothing_of_the_first_stage():
    result = ss.infer([1.0, 9.0, 2.0], 1.0, df=7, followup=ss.read([0.0, 8.0, 0.0], 1.0))
    assert result.method == "followup_alone"
    assert "7 degrees" not in result.guarantee
    assert "limits come from the follow-up alone" in " ".join(result.notes)
