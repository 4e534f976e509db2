import mpmath as mp
import numpy as np
import pytest

from selinf_sym import radius
from selinf_sym.bounds.closed import Chi, Cube
from selinf_sym.numerics.judging import bounded


def cube(p, k, h):
    high, low = mp.ncdf(h / mp.sqrt(k)), mp.ncdf(-h / mp.sqrt(k))
    return (high - low) ** (k - 1) * (high ** (p - k + 1) - low ** (p - k + 1))


def chi(p, k, h):
    return 1 - mp.gammainc(mp.mpf(k) / 2, h**2 / 2, regularized=True)


@pytest.mark.parametrize(
    ("p", "k"), [(1, 1), (2, 1), (3, 2), (50, 5), (10**9, 1), (10**9, 10**4), (999, 998)]
)
@pytest.mark.parametrize("method", ["cube", "naive"])
def test_tails_and_their_errors_against_mpmath(p, k, method):
    law, exact = (Cube(p, k), cube) if method == "cube" else (Chi(k), chi)
    h = radius(p, k, [1e-10, 1e-4, 0.3, 0.9], method)
    with mp.workdps(60):
        for radius_, covered, missed, slope, error in zip(h, *law.tails(h, 0 * h, bounded), strict=True):
            truth = exact(p, k, mp.mpf(radius_))
            assert abs(missed - (1 - truth) if missed < covered else covered - truth) <= error
            step = exact(p, k, radius_ * mp.exp(1e-20)) - truth
            assert slope == pytest.approx(float(step * 1e20), rel=1e-9, abs=0)


@pytest.mark.parametrize("law", [Cube(1, 1), Cube(2, 1), Cube(10**9, 40), Cube(9, 8), Chi(1), Chi(10**4)])
def test_bracket_holds(law):
    tail = np.array([1e-22, 1e-9, 0.01, 0.8])
    low, high = law.bracket(tail)
    assert np.all(law.tails(low, tail).covered <= tail)
    assert np.all(law.tails(high, tail).missed <= tail * (1 + 1e-12))


@pytest.mark.parametrize(
    ("p", "k", "printed"),
    [(3, 2, 3.16), (10, 2, 3.68), (20, 2, 3.98), (5, 3, 4.23), (50, 3, 5.36), (20, 5, 6.39), (50, 5, 6.94)],
)
def test_the_dissertations_crude_radius(p, k, printed):
    assert round(radius(p, k, method="cube"), 2) == printed
