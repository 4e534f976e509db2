import numpy as np
import pytest

from selinf_sym import PrecisionError
from selinf_sym.numerics.chebyshev import chebyshev, evaluate, fit_series


@pytest.mark.parametrize("ends", [False, True])
def test_a_polynomial_of_the_grids_degree_is_reproduced(ends):
    grid, places = chebyshev(9, ends), np.linspace(0, 1, 7)
    values = grid.nodes ** np.array([[3], [8]])
    np.testing.assert_allclose(values @ grid.weights, [1 / 4, 1 / 9], rtol=1e-14)
    np.testing.assert_allclose(evaluate(grid.series(values[1]), places), places**8, atol=1e-15)
    np.testing.assert_allclose(grid.basis(places) @ grid.series(values[1]), places**8, atol=1e-15)
    assert grid.roughness(values)[0] < 1e-15 < 1e-3 < grid.roughness(values)[1]


def test_a_few_nodes_stand_for_many_places():
    places, sizes = np.random.default_rng(0).random((2, 500))
    grid = chebyshev(20)
    assert grid.summing_weights(places, sizes) @ np.exp(grid.nodes) == pytest.approx(
        sizes @ np.exp(places), 1e-14
    )


def test_a_series_grows_until_it_fits_or_raises():
    places = np.linspace(0, 1, 101)
    series = fit_series(lambda x: np.array([np.sin(60 * x), x]), 1e-12, "a wave")
    np.testing.assert_allclose(evaluate(series[:, None], places), [np.sin(60 * places), places], atol=1e-12)
    with pytest.raises(PrecisionError, match="a kink"):
        fit_series(lambda x: abs(x[None] - 0.3), 1e-12, "a kink")
