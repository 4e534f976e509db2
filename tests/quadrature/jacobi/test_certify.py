from fractions import Fraction

import flint
import numpy as np
import pytest
from scipy.special import roots_jacobi

from selinf_sym import PrecisionError
from selinf_sym.kernels import jacobi
from selinf_sym.quadrature.certified import Certified
from selinf_sym.quadrature.jacobi import certify as module
from selinf_sym.quadrature.jacobi.certify import certify

ONE = Fraction(1)


def legendre_seeds(n):
    return (1 + roots_jacobi(n, 0, 0)[0]) / 2


def assert_encloses_legendre(rule, n):
    with flint.ctx.workprec(3000):
        for i in range(n):
            node, weight = flint.arb.legendre_p_root(n, n - 1 - i, weight=True)
            assert rule.x[i].contains(node) and rule.shares.value[i].contains(weight / 2)


@pytest.mark.parametrize(("n", "bits", "noise"), [(2, 100, 0), (40, 30, 0), (40, 900, 0), (120, 200, 1e-7)])
def test_balls_hold_the_values_that_flint_proves_another_way(n, bits, noise):
    u = legendre_seeds(n) * (1 + noise * np.cos(np.arange(n)) / n)
    rule = certify(n, ONE, ONE, u, 1 - u, bits)
    assert_encloses_legendre(rule, n)
    assert min(ball.rel_accuracy_bits() for ball in (*rule.u, *rule.v, *rule.shares.value)) >= bits


def test_a_series_cut_short_gives_wide_balls_and_not_wrong_ones(monkeypatch):
    taylor = module._taylor
    monkeypatch.setattr(module, "_taylor", lambda *args: taylor(*args[:-2], 2 * args[-2], args[-1] + 40))
    u = legendre_seeds(20) + 1e-9
    rule = certify(20, ONE, ONE, u, 1 - u, 300)
    assert_encloses_legendre(rule, 20)
    assert rule.u[3].rel_accuracy_bits() < 300


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda u: u[:-1], "not 8 ascending"),
        (lambda u: u[::-1], "not 8 ascending"),
        (lambda u: np.r_[u[0], u[:-1]], "not 8 ascending"),
        (lambda u: np.r_[np.nan, u[1:]], "not 8 ascending"),
        (lambda u: np.r_[u[:-1], 1.5], "not 8 ascending"),
        (lambda u: np.r_[u[0] - 1e-13, u[:-1]], "same node"),
        (lambda u: np.linspace(0.1, 0.9, 8), "too far"),
        (lambda u: (1 + roots_jacobi(8, 0, 0.1)[0]) / 2, "too far"),
    ],
)
def test_bad_seeds_are_refused(spoil, words):
    u = spoil(legendre_seeds(8))
    with pytest.raises(PrecisionError, match=words):
        certify(8, ONE, ONE, u, 1 - u, 200)


@pytest.mark.parametrize("series", [[1e-12, 0, 1], [-1, 1], [flint.arb(0, 1e-3), 1]])
def test_the_interval_step_refuses_no_root_a_distant_one_and_a_vague_one(series):
    with pytest.raises(PrecisionError, match="did not prove"):
        module._enclose_roots([flint.arb_poly(series)], [flint.arb(1e-6)], [flint.arb(1)], 20, 100)


def test_the_taylor_kernel_is_used(monkeypatch):
    u, formula = legendre_seeds(8) + 1e-9, jacobi.taylor.formula
    before = certify(8, ONE, ONE, u, 1 - u, 200)
    monkeypatch.setattr(jacobi.taylor, "formula", lambda *args: formula(*args) * 1.001)
    assert not before.u[0].overlaps(certify(8, ONE, ONE, u, 1 - u, 200).u[0])


def test_a_wide_ball_is_never_handed_out():
    with pytest.raises(PrecisionError, match="could not be proved to 20 digits"):
        Certified(20).export(np.array([flint.arb(1), flint.arb(1, 1e-29)]))
