"""What solvers rely on: plain values, bounds that chain, and the emitter's steps and switches."""

import numpy as np
import pytest
import sympy as sp

from selinf_sym.derive.emitter.emit import emit_function
from selinf_sym.precision import Bounded, Kernel
from selinf_sym.precision.primitives import approximation, erfcx, expm1, gamma_p, log_ndtr, spell_out, switch

x, y, a, b = sp.symbols("x y a b")


def kernel(args, *outputs, where=None):
    source = emit_function("formula", args, outputs, "A test.", where)
    namespace = {"Arithmetic": None, "Number": None}
    exec(source, namespace)
    return Kernel(namespace["formula"]), source


def test_bounded_gives_up_nothing_and_never_falls_back():
    f, _ = kernel([x], (1 - sp.cos(x)) / x**2)
    value, error = f.bounded(np.array([1e-9, 0.0, 2.0]))
    assert value[0] == 0 and error[0] >= 0.5
    assert error[1] == np.inf
    assert 0 < error[2] < 1e-15 and value[2] == f.value(2)


def test_errors_of_arguments_pass_through_branches():
    f, _ = kernel([x], sp.Piecewise((3 * x, x > 0), (0, True)))
    _, error = f.bounded(Bounded(1.0, np.array([0.01, 2.0])))
    assert error[0] == pytest.approx(0.03, rel=0.02) and error[1] == np.inf


def test_a_switch_is_decided_by_the_rounded_condition():
    cases = (expm1(x), 3 * x < 1), (sp.exp(x) - 1, True)
    assert kernel([x], sp.Piecewise(*cases))[0].explain(1 / 3).fell_back
    assert not kernel([x], switch(*cases))[0].explain(1 / 3).fell_back


def test_an_approximation_counts_its_bound_and_mpmath_uses_the_exact_form():
    f, _ = kernel([x], approximation(x - x**3 / 6, x**5 / 120, sp.sin(x)))
    report = f.explain([1e-4, 1.0])
    assert report.fell_back.tolist() == [False, True]
    np.testing.assert_allclose(report.value, np.sin([1e-4, 1.0]), rtol=1e-15)
    assert f.value(1.0) == 1 - 1 / 6


def test_steps_run_only_in_the_branch_that_needs_them_and_outputs_share_it():
    outputs = sp.Piecewise((b, a > 0), (0, True)), sp.Piecewise((b * y, a > 0), (y, True))
    f, source = kernel([x, y], *outputs, where={a: x - 1, b: sp.log(a)})
    assert source.count("ar.piecewise") == source.count("ar.log") == source.count("x - 1") == 1
    first, second = f.value(np.array([[0], [1 + np.e]]), np.array([2, 3]))
    np.testing.assert_allclose(first, [[0, 0], [1, 1]])
    np.testing.assert_allclose(second, [[2, 3], [2, 3]])


@pytest.mark.parametrize(
    "primitive", [erfcx(x), expm1(x), log_ndtr(x), gamma_p(sp.Rational(7, 3), x)], ids=str
)
def test_a_primitive_evaluates_and_differentiates_as_its_definition(primitive):
    f, _ = kernel([x], primitive, primitive.diff(x))
    plain = spell_out(primitive)
    np.testing.assert_allclose(f(0.75), [float(e.subs(x, 0.75)) for e in (plain, plain.diff(x))], rtol=1e-13)
