from fractions import Fraction

import numpy as np
import pytest

from selinf_sym import PrecisionError
from selinf_sym.quadrature.jacobi import eigen, panels, taylor_ode


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1e-12, 0.3), (39.9, 40.1), (3000, 2.5), (1e6, 1e5)])
def test_the_two_float_methods_agree(monkeypatch, a, b):
    monkeypatch.setattr(taylor_ode, "CHUNK", 50)
    monkeypatch.setattr(taylor_ode, "KEPT_CHUNKS", 2)
    carried, polished = taylor_ode.taylor_rule(150, a, b), eigen.eigen_rule(150, a, b)
    np.testing.assert_allclose([carried.u, carried.v], [polished.u, polished.v], rtol=3e-14)
    np.testing.assert_allclose(np.ldexp(*carried.shares), np.ldexp(*polished.shares), rtol=1e-11)


def test_panels_tile_exactly_and_their_number_grows_like_n():
    laid = panels.lay_panels(500, 2.0, 0.5)
    for centres, sign, near in (laid.u, 1, laid.u < 0.5), (laid.v, -1, laid.v < 0.5):
        pairs = zip(centres[near].tolist(), laid.radius[near].tolist(), strict=True)
        edges = [(Fraction(c) - sign * Fraction(r), Fraction(c) + sign * Fraction(r)) for c, r in pairs]
        assert [edge[1] for edge in edges[:-1]] == [edge[0] for edge in edges[1:]]
    for a, b in (1, 1), (1e9, 1e-50), (1e9, 1e9):
        assert panels.lay_panels(10**5, a, b).u.size < 1.2e5


def test_panels_that_are_too_wide_are_noticed(monkeypatch):
    monkeypatch.setattr(panels, "PHASE", 6.0)
    with pytest.raises(PrecisionError, match="did not converge"):
        taylor_ode.taylor_rule(300, 1.0, 1.0)
    monkeypatch.setattr(taylor_ode, "LAST_TERMS", 1.0)
    with pytest.raises(PrecisionError, match="of the 300 nodes"):
        taylor_ode.taylor_rule(300, 1.0, 1.0)


@pytest.mark.parametrize("n", [5, 50])
def test_an_iteration_that_runs_out_raises(monkeypatch, n):
    monkeypatch.setattr(eigen, "MAX_STEPS", 1)
    with pytest.raises(PrecisionError, match="did not converge"):
        eigen.eigen_rule(n, 1e-30, 1.0)
