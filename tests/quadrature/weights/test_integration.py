import mpmath
import pytest
import sympy as sp
from flint import arb, arb_poly, ctx

from selinf_sym.precision.balls.growth import NoBound
from selinf_sym.quadrature.weights import integration, zeros
from selinf_sym.quadrature.weights.recurrence import TooWide
from selinf_sym.quadrature.weights.tails import envelope, tail
from selinf_sym.symbolic.weights import Piece, X

t = sp.Symbol("t", real=True)


@pytest.mark.parametrize("start", [2, 16])
@pytest.mark.parametrize(
    "expr",
    [
        sp.exp(-(t**2) + 3 * t) * (t - 5),
        (1 + t**2) ** -sp.sqrt(7) * sp.log(1 + t),
        sp.exp(-(sp.log(1 + t) ** 2)) / (3 + sp.cos(t)),
        sp.exp(-t - sp.exp(-t)) * sp.erfc(-t) + t**-3,
        sp.exp(t) - t**2 * sp.sin(t),
        sp.exp(3 * t) * sp.erfc(t - 1) ** 2 * (1 - 1 / (1 + sp.exp(-t))) ** 3,
        t ** (-t) + sp.exp(-t),
        sp.log(1 / t) * sp.atan(1 / t),
    ],
)
def test_an_envelope_holds_far_out(expr, start):
    try:
        factor, low, high = envelope(expr, t, arb(start))
    except NoBound:
        assert start == 2
        return
    f = sp.lambdify(t, expr, "mpmath")
    for s in map(mpmath.mpf, (1, 1.01, 1.5, 3, 40, 1e4)):
        powers = [s ** float(p) if s > 1 else 1 for p in (low, high)]
        corners = [
            mpmath.mpf(c.str(20, radius=False)) * power
            for c in (factor.lower(), factor.upper())
            for power in powers
            if c != 0
        ] + [0] * factor.contains(0)
        value = f(start * s)
        assert min(corners) - abs(value) * 1e-9 <= value <= max(corners) + abs(value) * 1e-9


def test_the_bound_on_a_power_tail_is_sharp_and_ends_where_the_moments_do():
    density, point = (envelope(expr, t, arb(2)) for expr in (t**-6, t))
    assert (tail(density, point, arb(2), 3) * 2**3).contains(arb(1) / 8)
    with pytest.raises(NoBound):
        tail(density, point, arb(2), 5)


def test_too_few_points_give_wide_balls_and_not_wrong_ones(monkeypatch):
    plan = integration._plan
    monkeypatch.setattr(integration, "_plan", lambda *args: [(p, size // 4) for p, size in plan(*args)])
    with ctx.workprec(200):
        pieces = [Piece(-sp.log(X), sp.S.Zero, sp.S.One)]
        balls, status = integration.integrals(pieces, 6, sp.S.Zero)
        assert status == "certified" and all(
            ball.contains(1 / arb(j + 1) ** 2) for j, ball in enumerate(balls)
        )
        assert balls[0].rel_accuracy_bits() < 100


def test_seeds_that_share_a_root_or_have_none_are_refused():
    for coefficients, seeds in ([2, -3, 1], [0.9, 1.1]), ([1, 0, 1], [-0.3, 0.4]):
        p = arb_poly(coefficients)
        with ctx.workprec(200), pytest.raises(TooWide):
            zeros._refine(p, p.derivative(), zeros.to_array(map(arb, seeds)), 40)
