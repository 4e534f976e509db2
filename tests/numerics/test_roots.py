import numpy as np
import pytest

from selinf_sym import PrecisionError
from selinf_sym.numerics.roots import solve_increasing


def test_finds_roots_on_which_newton_alone_diverges():
    roots = np.array([-1e6, -3.0, 0.0, 40.0])

    def equation(x, rows):
        return np.arctan(x - roots[rows]), 1 / (1 + (x - roots[rows]) ** 2)

    found = solve_increasing(equation, np.full(4, 2.0), rtol=1e-14, atol=1e-14, what="x")
    np.testing.assert_allclose(found, roots, rtol=1e-14, atol=1e-14)


def test_infinite_values_and_useless_slopes_give_way_to_bisection():
    def equation(x, rows):
        return np.where(x < 1, -np.inf, x - 1.25), np.zeros_like(x)

    assert solve_increasing(equation, 0.1, 0, 9, rtol=1e-12, what="x") == pytest.approx([1.25], rel=1e-11)


@pytest.mark.parametrize("value", [np.nan, 1.0])
def test_failure_raises(value):
    with pytest.raises(PrecisionError, match="the limit did not converge"):
        solve_increasing(lambda x, rows: (value + 0 * x, 0 * x), 0.0, rtol=1e-9, what="the limit")
