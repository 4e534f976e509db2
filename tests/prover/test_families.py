"""Identities of whole families of functions are proved, and their near misses are refuted."""

import pytest
import sympy as sp

import selinf_sym as ss

z, w = sp.symbols("z w")
n, m = sp.Symbol("n", integer=True), sp.Symbol("m", integer=True, positive=True)
F, L, T, U = sp.fibonacci, sp.lucas, sp.chebyshevt, sp.chebyshevu
HALF = sp.S.Half

IDENTITIES = {
    "Lucas": (L(n) ** 2 - 5 * F(n) ** 2, 4 * (-1) ** n),
    "Chebyshev at any degree": (T(n + 2, z), z * T(n + 1, z) - (1 - z**2) * U(n, z)),
    "Bessel's Y": (sp.bessely(-3 * HALF, z), sp.sqrt(2 / sp.pi) / sp.sqrt(z) * (sp.cos(z) - sp.sin(z) / z)),
    "Bessel's K": (sp.besselk(5 * HALF, z), sp.besselk(HALF, z) * (1 + 3 / z + 3 / z**2)),
    "sinc": (3 * sp.sinc(3 * z), sp.sinc(z) * (4 * sp.cos(z) ** 2 - 1)),
    "moduli": (abs(z * w**2 * sp.exp(z)), abs(z) * abs(w) ** 2 * sp.exp(sp.re(z))),
    "argument": (sp.exp(sp.I * sp.arg(z)) * abs(z), z),
    "Hurwitz": (sp.polygamma(m + 1, z), (-1) ** m * sp.factorial(m + 1) * sp.zeta(m + 2, z)),
    "Bernoulli": (sp.bernoulli(4 * m, 0), -2 * sp.factorial(4 * m) * sp.zeta(4 * m) / (2 * sp.pi) ** (4 * m)),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_an_identity_is_proved_and_its_double_refuted(name):
    lhs, rhs = IDENTITIES[name]
    assert ss.check_identity(lhs, rhs, timeout=120) == "proved"
    assert ss.check_identity(lhs, 2 * rhs, timeout=120) == "refuted"
