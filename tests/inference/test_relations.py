"""Relations that any answer must keep, on seeded combinations of data and options."""

import numpy as np
import pytest

import selinf_sym as ss
from benchmarks import relations


@pytest.mark.parametrize("first", range(0, 60, 10))
def test_random_combinations_break_no_relation(first):
    assert [line for seed in range(first, first + 10) for line in relations.broken(seed)] == []


def test_the_relations_notice_a_wrong_answer():
    combination = next(
        it
        for seed in range(99)
        if (it := relations.draw(np.random.default_rng(seed))).kind == "errors" and len(it.infer() or ())
    )
    wrong = combination.infer(alpha=0.5)
    failed = {relation.__name__ for relation in relations.RELATIONS if not relation(combination, wrong)}
    assert failed >= {"row_order", "units", "diagonal_covariance", "nesting", "arrays", "file_and_command"}


def test_the_default_method_does_not_change_with_alpha():
    wide, narrow = (ss.infer([0, 1, 2, 3, 9], 1, alpha=alpha) for alpha in (0.24, 0.3))
    assert wide.method == narrow.method and wide.lower < narrow.lower and narrow.upper < wide.upper


def test_a_difference_on_the_threshold_is_not_beyond_it():
    for control in range(50, 400, 10):
        counts = ss.Estimates.from_counts({"a": control, "b": control + 20}, 1000)
        assert not len(ss.infer(counts, control="a", threshold=0.02))


def test_equal_differences_of_either_sign_tie():
    for control in range(100, 400, 30):
        counts = ss.Estimates.from_counts({"a": control + 20, "b": control - 20, "c": control}, 1000)
        result = ss.infer(counts, control="c", select="absolute")
        assert result.label.tolist() == ["a"] and "Ties are broken" in str(result)


def test_rates_and_their_differences_stay_within_their_ranges():
    rates = ss.Estimates.from_counts([21, 10, 3], 100)
    assert ss.infer(rates, threshold=0.2, estimator="conditional_likelihood").estimate[0] >= 0
    few = ss.infer(ss.Estimates.from_counts([0, 1, 1], 1), versus_mean=True, k=3)
    assert few.lower.min() >= -1 and few.upper.max() <= 1


def test_an_estimator_that_needs_fixed_cutoffs_refuses_the_z_of_counts():
    with pytest.raises(ValueError, match="cannot select by z"):
        ss.infer(
            ss.Estimates.from_counts([21, 10, 3], 100),
            rank_by="z",
            select="absolute",
            estimator="truncated_mle",
        )
