"""Random expressions: the plain, bounded, checked and multiprecision results against Arb's enclosure."""

import operator

import flint
import numpy as np
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import selinf_sym as ss
from selinf_sym.precision.elementary import ELEMENTARY

x, y = sp.symbols("x y")
FUNCTIONS = [*sorted(ELEMENTARY.keys() - {"log1p", "expm1"}), "erf", "erfc", "gamma"]
OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv]

leaves = st.sampled_from([x, x, y, sp.S(1), sp.S(3), sp.Rational(-1, 3), sp.pi])
trees = st.recursive(
    leaves,
    lambda parts: (
        st.builds(lambda combine, a, b: combine(a, b), st.sampled_from(OPERATORS), parts, parts)
        | st.builds(lambda name, a: getattr(sp, name)(a, evaluate=False), st.sampled_from(FUNCTIONS), parts)
        | st.builds(operator.pow, parts, st.sampled_from([2, -3, 40, sp.Rational(1, 3), y]))
    ),
    max_leaves=8,
)
reals = st.floats(-30, 30) | st.floats(-1e-6, 1e-6) | st.floats(0.999, 1.001)
numbers = reals | st.builds(complex, reals, reals)


def in_arb(expr, point):
    if expr.is_Symbol:
        return point[expr]
    if expr.is_Rational:
        return flint.acb(flint.fmpq(expr.p, expr.q))
    if expr.is_Atom:
        return {sp.pi: flint.acb.pi(), sp.E: flint.acb(1).exp(), sp.I: flint.acb(1j)}.get(
            expr, flint.acb("nan")
        )
    parts = [in_arb(part, point) for part in expr.args]
    if expr.is_Add or expr.is_Mul:
        return sum(parts) if expr.is_Add else np.prod(parts)
    return parts[0] ** parts[1] if expr.is_Pow else getattr(parts[0], type(expr).__name__)()


def distance(truth, value):
    with flint.ctx.workprec(300):
        parts = (
            flint.arb(part.real) if isinstance(part, float) else part for part in (value.real, value.imag)
        )
        return abs(truth.mid() - flint.acb(*parts)).mid()


@settings(max_examples=250)
@given(trees, numbers, reals)
def test_every_arithmetic_agrees_with_arb(enclose, expr, a, b):
    assume(expr.free_symbols and not expr.has(sp.re, sp.im, sp.zoo, sp.nan, sp.AccumBounds))
    truth = enclose(lambda a, b: in_arb(expr, {x: a, y: b}), a, b, bits=130)
    assume(truth is not None and 1e-300 < abs(truth) < 1e300)
    f = ss.checked((x, y), expr)

    value, bound = f.bounded(np.array([a]), b)
    if np.isfinite(bound[0]):
        assert distance(truth, value[0].item()) <= bound[0] + abs(truth).mid() * 1e-38
    try:
        digits = f(a, b, digits=35)
    except ss.PrecisionError:
        # A refusal is right where an argument lands on a singularity or a cut, which float64 cannot bound.
        assert not np.isfinite(bound[0])
        return
    assert distance(truth, digits) <= abs(truth).mid() * 1e-35
    assert distance(truth, f(complex(a), b).item()) <= abs(truth).mid() * 1e-13
