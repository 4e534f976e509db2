"""Every row of the table of functions, against mpmath's values by way of SymPy."""

import itertools
import random

import mpmath
import pytest
import sympy as sp

from selinf_sym.expressions.binders import substitute, unevaluated
from selinf_sym.expressions.derivatives import differentiate
from selinf_sym.expressions.enclosure import enclose
from selinf_sym.expressions.table import ROWS, defined

R = sp.Rational
z, x = sp.Symbol("z"), sp.Symbol("x", real=True)
# The arguments before the last, where there are any.
BEFORE = {
    **dict.fromkeys([sp.Max, sp.Min, sp.KroneckerDelta, sp.Mod, sp.atan2, sp.erf2, sp.expint], (R(3, 7),)),
    **dict.fromkeys([sp.beta, sp.binomial, sp.rf, sp.ff, sp.lowergamma, sp.uppergamma], (R(13, 7),)),
    **dict.fromkeys([sp.besselj, sp.bessely, sp.besseli, sp.besselk, sp.hankel1, sp.hankel2], (R(3, 7),)),
    **dict.fromkeys([sp.elliptic_f, sp.elliptic_pi], (R(3, 7),)),
    **dict.fromkeys(
        [sp.bernoulli, sp.polygamma, sp.zeta, sp.polylog, sp.jn, sp.yn, sp.legendre, sp.laguerre], (R(3),)
    ),
    **dict.fromkeys([sp.hermite, sp.hermite_prob, sp.chebyshevt, sp.chebyshevu], (R(3),)),
    **dict.fromkeys([sp.gegenbauer, sp.assoc_laguerre], (R(3), R(3, 7))),
    **dict.fromkeys([sp.betainc, sp.betainc_regularized], (R(13, 7), R(3, 7), R(1, 9))),
    sp.jacobi: (R(3), R(3, 7), R(1, 9)),
    sp.hyper: ([R(3, 7), R(1, 9)], [R(13, 7)]),
}
REAL = {sp.Max, sp.Min, sp.Heaviside, sp.KroneckerDelta, sp.Mod, sp.atan2, sp.erfinv, sp.erfcinv}
REAL |= {sp.floor, sp.ceiling, sp.frac, sp.catalan}
NOT_ANALYTIC = {sp.Abs, sp.sign, sp.re, sp.im, sp.conjugate, sp.arg, sp.Max, sp.Min, sp.factorial2}
# SymPy has no numbers for these.
REFERENCES = {sp.erf2: lambda a, b: mpmath.erf(b) - mpmath.erf(a), sp.erfcinv: lambda x: mpmath.erfinv(1 - x)}
# SymPy gives these a value at whole numbers alone.
WHOLE = {sp.factorial2, sp.lucas, sp.fibonacci}
OF_SYMPY = [kind for kind in ROWS if kind.__module__.startswith("sympy.functions")]
NAMES = {"ids": lambda kind: kind.__name__}


def call(kind, last):
    return unevaluated(
        kind, sp.Tuple(*BEFORE.get(kind, ()), last, *[sp.S.Half] * (kind is sp.Heaviside)).args
    )


def points(kind):
    draw = random.Random(kind.__name__)
    if kind in WHOLE:
        return [R(n) for n in range(7)]
    real = [R(draw.randint(2, 95), 97) for _ in range(3)]
    quadrants = itertools.product((1, -1), repeat=2)
    return real + [a * R(draw.randint(9, 200), 97) + b * sp.I * real[0] for a, b in quadrants] * (
        kind not in REAL
    )


def ours(expr, point):
    balls = enclose([expr], {z: point}, 400)
    assert balls, f"{expr} has no value at {point}"
    return complex(balls[0].mid())


@pytest.mark.parametrize("kind", OF_SYMPY, **NAMES)
def test_a_function_and_its_definition_have_sympys_values(kind):
    for point in points(kind):
        arguments = call(kind, point).args
        if kind in REFERENCES:
            expected = complex(REFERENCES[kind](*map(complex if kind is sp.erf2 else float, arguments)))
        else:
            expected = complex(kind(*arguments).evalf(30))
        assert ours(call(kind, z), point) == pytest.approx(expected, rel=1e-13)
        assert ours(defined(call(kind, z)), point) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    "kind", [kind for kind in OF_SYMPY if kind not in NOT_ANALYTIC | {sp.dirichlet_eta}], **NAMES
)
def test_a_derivative_is_the_limit_of_differences(kind):
    f, h = call(kind, z), R(1, 10**20)
    quotient = (substitute(f, {z: z + h}) - substitute(f, {z: z - h})) / (2 * h)
    variable = x if kind in REAL else z
    slope = substitute(differentiate(call(kind, variable), variable).value, {x: z})
    for point in points(kind):
        assert ours(slope, point) == pytest.approx(ours(quotient, point), rel=1e-13)


@pytest.mark.parametrize(
    "kind", [kind for kind in OF_SYMPY if ROWS[kind].cuts and kind not in NOT_ANALYTIC | REAL], **NAMES
)
def test_a_function_jumps_only_on_its_cuts(kind):
    f, h = call(kind, z), R(1, 10**20)
    for point, across in itertools.product([R(-7, 3), R(-1, 3), R(2, 7), R(7, 3)], [1, sp.I]):
        point *= across
        gap = ours(f, point + sp.I * across * h) - ours(f, point - sp.I * across * h)
        cuts = [complex(cut.subs(z, point)) for cut in ROWS[kind].cuts(*f.args)]
        assert abs(gap) < 1e-10 or any(cut.imag == 0 and cut.real <= 0 for cut in cuts)
