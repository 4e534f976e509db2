import mpmath
import pytest

import selinf_sym as ss


def test_bechhofers_ten_arms():
    assert 2 / ss.plan(10, gap=2) == pytest.approx(3.418179, abs=1e-6)


@pytest.mark.parametrize(
    ("p", "probability"), [(2, 0.51), (3, 0.9), (1000, 0.01), (10**6, 0.999999), (10**12, 0.5)]
)
def test_the_best_wins_that_often(p, probability):
    lead = 1 / ss.plan(p, 1, probability)
    with mpmath.workdps(25):
        lost = mpmath.quad(lambda z: mpmath.npdf(z) * (1 - mpmath.ncdf(z + lead) ** (p - 1)), range(-12, 13))
    assert float(lost) == pytest.approx(1 - probability, rel=1e-8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((1, 1), "at least 2"), ((5, 0), "gap must be positive"), ((5, 1, 0.2), "blind choice")],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ss.plan(*arguments)
