import math
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import numpy as np
import pytest

import selinf_sym as ss
from selinf_sym.kernels import jacobi, jacobi_normal_form


def test_integrate_takes_constants_vectors_and_complex_values():
    rule = ss.gauss_jacobi(12, 0, 0)
    assert rule.integrate(lambda x: 3) == pytest.approx(6, rel=1e-15)
    assert rule.integrate(lambda x: np.exp(1j * x)) == pytest.approx(2 * math.sin(1), rel=1e-15)
    moments = rule.integrate(lambda x: x[:, None, None] ** np.array([[0, 2, 4], [6, 8, 10]]))
    np.testing.assert_allclose(moments, 2 / np.array([[1, 3, 5], [7, 9, 11]]), rtol=4e-15)
    with pytest.raises(ValueError, match="one value for each of the 12 nodes"):
        rule.integrate(lambda x: x[:1])


def test_a_certified_rule_integrates_and_shows_itself_at_its_own_precision():
    rule = ss.gauss_jacobi(30, 0, 0, digits=60)
    value = rule.integrate(mpmath.exp)
    with mpmath.workdps(80):
        assert abs(value - 2 * mpmath.sinh(1)) < 1e-60
        digits = mpmath.nstr(1 / mpmath.sqrt(3), 45)
    assert digits in repr(ss.gauss_jacobi(2, 0, 0, digits=45))
    assert repr(rule).count("...") == 2


def test_contexts_are_restored_even_after_an_error():
    with mpmath.workprec(77), flint.ctx.workprec(31):
        rule = ss.radial_rule(3, 3, digits=40)
        chunks = ss.ball_rule(1, 3, digits=40).chunks()
        assert rule.c and rule.log_weights and next(chunks)
        with pytest.raises(ZeroDivisionError):
            rule.integrate(lambda r: 1 / 0)
        with pytest.raises(ValueError, match="fewer digits"):
            ss.gauss_jacobi(3, "1e-9000", 0, digits=5)
        assert (mpmath.mp.prec, flint.ctx.prec) == (77, 31)
        inside = rule.weights
    assert inside == ss.radial_rule(3, 3, digits=40).weights


def test_threads_do_not_disturb_each_other():
    def rule(digits):
        return tuple(ss.gauss_jacobi(60, 0, 1, digits))

    precision, digits = flint.ctx.prec, [5, 300] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rule, digits)) == [rule(5), rule(300)] * 4
    assert flint.ctx.prec == precision


def test_threads_integrate_as_if_alone():
    def slow_exp(x):
        time.sleep(1e-4)
        return mpmath.exp(x)

    rules, precision = [ss.gauss_legendre(40, digits) for digits in (20, 100)], mpmath.mp.prec
    alone = [rule.integrate(mpmath.exp) for rule in rules]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda rule: rule.integrate(slow_exp), rules * 3)) == alone * 3
    assert mpmath.mp.prec == precision


@pytest.mark.parametrize(("h", "size"), [(2, "1e3006"), (0.5, "1e-3014")])
def test_weights_whose_sum_is_out_of_range_raise_and_have_logarithms(h, size):
    rule = ss.radial_rule(5, 10**4, h)
    with pytest.raises(ss.PrecisionError, match=f"sum to about {size}.*probabilities"):
        _, _ = rule
    with pytest.raises(ss.PrecisionError, match="coefficients c"):
        _ = rule.c
    assert np.logaddexp.reduce(rule.log_weights) == pytest.approx(
        1e4 * math.log(h) - math.log(1e4), rel=1e-15
    )
    assert rule.probabilities @ rule.nodes**2 == pytest.approx(h**2 * 10000 / 10002, rel=2e-15)
    assert "log_weights" in repr(rule)


def test_single_weights_underflow_to_zero_without_a_floating_point_error():
    with np.errstate(all="raise"):
        rule = ss.gauss_jacobi(1000, 0, 1000)
        assert rule.weights[0] == 0 < rule.weights[-1] and rule.log_weights[0] < -745


def test_rules_share_no_arrays_and_survive_pickling():
    x, w = ss.gauss_jacobi(5, 1, 2)
    copy = pickle.loads(pickle.dumps(ss.gauss_jacobi(5, 1, 2)))
    x *= 2
    w *= 2
    assert (2 * copy.nodes == x).all() and (2 * ss.gauss_jacobi(5, 1, 2).weights == w).all()


def test_certified_rules_survive_pickling():
    rule = ss.radial_rule(4, 3, "0.1", digits=70)
    copy = pickle.loads(pickle.dumps(rule))
    assert copy.nodes == rule.nodes and copy.weights == rule.weights


def outcome(*args):
    try:
        return np.array(tuple(ss.gauss_jacobi(*args)), float)
    except ss.PrecisionError:
        return np.inf


@pytest.mark.parametrize(
    ("kernel", "args"),
    [
        *[(kernel, (n, 0, 1)) for kernel in (jacobi.recurrence, jacobi.slope) for n in (5, 40)],
        *[(jacobi.stepped_weight, (n, 0, 1)) for n in (5, 40)],
        *[(jacobi.weight, (n, 0, 1, digits)) for n, digits in [(300, None), (5, 20)]],
        *[
            (kernel, (5, 1, 1, digits))
            for kernel in (jacobi.mass, jacobi.end_factor, jacobi.inner_share)
            for digits in (None, 20)
        ],
        (jacobi.coefficient_ratio, (300, 0, 1)),
        (jacobi.coefficient_ratio, (5, 0, 1, 20)),
        (jacobi_normal_form.panel_equation, (300, 0, 1)),
        (jacobi_normal_form.panel_taylor, (300, 0, 1)),
        (jacobi_normal_form.log_envelope, (300, 0, 1)),
    ],
)
def test_a_disturbed_kernel_changes_the_rule(monkeypatch, kernel, args):
    before, formula = outcome(*args), kernel.formula

    def disturbed(ar, *given):
        # A constant factor would vanish in the normalisation of the weights.
        return formula(ar, *(x + 1e-7 for x in given))

    monkeypatch.setattr(kernel, "formula", disturbed)
    assert np.abs(outcome(*args) - before).max() > 1e-11


def test_a_wrong_recurrence_spoils_the_seeds_and_the_certifier_refuses(monkeypatch):
    formula = jacobi.recurrence.formula
    monkeypatch.setattr(jacobi.recurrence, "formula", lambda ar, k, a, b: formula(ar, k, a + 0.1, b))
    with pytest.raises(ss.PrecisionError):
        ss.gauss_jacobi(9, 0, 1, digits=20)
