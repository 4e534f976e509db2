"""Sixty formulas from everyday statistics, against mpmath or, where that takes too long, SciPy."""

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

import selinf_sym as ss
from benchmarks.formulas import EVERYDAY, x, y, z

BY_SCIPY = {
    "normal quantile in the tail": stats.norm.isf,
    "beta distribution in an A/B test": special.betainc,
    "beta distribution at 1e7": special.betainc,
    "inverse Mills ratio": lambda u: np.sqrt(2 / np.pi) / special.erfcx(-u / np.sqrt(2)),
    "Laguerre series term": lambda u, n, a: special.eval_genlaguerre(n, a, u),
    "Airy kernel on the diagonal": lambda u: special.airy(u)[1] ** 2 - u * special.airy(u)[0] ** 2,
    "t tail": stats.t.sf,
    "F tail": stats.f.sf,
    "Zipf probability": stats.zipfian.pmf,
    "binomial tail": lambda n, k, p: stats.binom.sf(k - 1, n, p),
    "Edgeworth term": lambda u, n: stats.norm.pdf(u) * special.eval_hermitenorm(n, u),
}


@pytest.mark.parametrize("name", EVERYDAY)
def test_formula_is_evaluated(name):
    expr, values = EVERYDAY[name]
    symbols = [x, y, z][: len(values)]
    value = ss.checked(symbols, expr)(*values)
    if name in BY_SCIPY:
        assert value == pytest.approx(BY_SCIPY[name](*values), rel=1e-10, abs=0)
        return
    plain = expr.replace(lambda part: isinstance(part, sp.Derivative), lambda part: part.doit())
    with mpmath.workdps(25 if expr.has(sp.Integral) else 60):
        # Python's `range` needs the limits of a sum as they are.
        numbers = [v if type(v) is int and expr.has(sp.Sum) else mpmath.mpf(v) for v in values]
        truth = sp.lambdify(symbols, plain, "mpmath")(*numbers)
    np.testing.assert_allclose(
        value, np.array(truth.tolist() if expr.is_Matrix else truth, float), rtol=1e-13
    )
