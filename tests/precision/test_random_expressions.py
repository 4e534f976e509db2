"""Random expressions: every arithmetic and every stable form against Arb's enclosure of the original."""

import operator
import os

import flint
import numpy as np
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import selinf_sym as ss
from selinf_sym.precision import Kernel
from selinf_sym.precision.float64.elementary import ELEMENTARY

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
    return (
        parts[0] ** parts[1]
        if expr.is_Pow
        else getattr(parts[0], type(expr).__name__.replace("loggamma", "lgamma"))()
    )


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
    lower, upper = f.enclose(complex(a), b)
    assert not (truth.real < lower.real or truth.real > upper.real)
    assert distance(truth, digits) <= abs(truth).mid() * 1e-35
    assert distance(truth, f(complex(a), b).item()) <= abs(truth).mid() * 1e-13


def apply(name, argument):
    if name in POWERS:
        return sp.Pow(argument, POWERS[name], evaluate=False)
    return getattr(sp, name)(argument, evaluate=False)


POWERS = {
    "square": 2,
    "inverse": -1,
    "cube root": sp.Rational(1, 3),
    "-3/2": sp.Rational(-3, 2),
    "y": y,
    "100": 100,
}
names = st.sampled_from([*FUNCTIONS, *POWERS, "loggamma", "exp", "log", "sqrt"])
inner = st.sampled_from([x, x, -x, y, 1 / x, x * y, x**2, 1 + x, 1 - x, x + y, x - y, 2 * x + 3, x / (1 + y)])
calls = st.builds(apply, names, inner | st.builds(apply, names, inner))
differences = (
    st.builds(lambda name, a, b: apply(name, a + b) - apply(name, a), names, inner | calls, inner | leaves)
    | st.builds(lambda name, a, b: apply(name, a) - apply(name, b), names, inner, inner)
    | st.builds(lambda a, b, sign: a + sign * b, calls, calls | inner | leaves, st.sampled_from([1, -1, -1]))
)
cancelling = (
    differences
    | st.builds(apply, names, differences)
    | st.builds(
        lambda combine, a, b: combine(a, b), st.sampled_from(OPERATORS), differences, differences | calls
    )
)


def hostile_points(size=600):
    rng = np.random.default_rng(0)

    def draw():
        tiny = 10 ** rng.uniform(-14, -1, size) * rng.choice([-1, 1], size)
        sizes = [abs(tiny), 1 / abs(tiny), 1 + tiny, rng.uniform(0, 3, size), 10 ** rng.uniform(0, 3, size)]
        sizes.append(rng.integers(4, size=size))
        return np.choose(rng.integers(len(sizes), size=size), sizes) * rng.choice([1, 1, -1], size), tiny

    (a, _), (b, tiny) = draw(), draw()
    return a, np.where(rng.random(size) < 0.2, a * (1 + tiny), b)


@settings(max_examples=int(os.environ.get("SELINF_SYM_RANDOM_EXPRESSIONS", 150)))
@given(cancelling)
def test_every_stable_form_is_within_its_bound_wherever_it_has_one(enclose, expr):
    assume(expr.free_symbols and not expr.has(sp.re, sp.im, sp.zoo, sp.nan, sp.AccumBounds))
    f, (a, b) = ss.checked((x, y), expr), hostile_points()
    first = f.bounded(a, b).error
    for form in f.forms:
        value, bound = Kernel(form).bounded(a, b)
        claimed = bound < 1e-3 * abs(value)
        # Where the form does better than the formula, and elsewhere.
        for row in [*np.flatnonzero(claimed & (bound < first / 100))[:12], *np.flatnonzero(claimed)[-4:]]:
            truth = enclose(lambda a, b: in_arb(expr, {x: a, y: b}), a[row], b[row])
            if truth is not None:
                assert distance(truth, value[row].item()) <= bound[row] + abs(truth).mid() * 1e-22, (
                    a[row],
                    b[row],
                )
            elif a[row] % 1 == b[row] % 1 == 0 and max(abs(a[row]), abs(b[row])) < 4:
                assert expr.subs({x: int(a[row]), y: int(b[row])}).is_finite is not False
