import itertools
import math

import numpy as np
import pytest
from flint import acb, arb, ctx
from scipy import integrate, special, stats

from selinf_sym import coverage_bound, radius


def missed_of_two(p, h, method):
    """P(D > h^2) for k = 2: one integral over the second largest, with no transform."""
    a = {"tied": 0, "matching": 2, "any_selection": p}[method]

    def pair(t):
        """The weight of the others' lying below t, over all choices of the two."""
        within, below = math.erf(abs(t) / math.sqrt(2)), special.log_ndtr(t)
        within = math.log1p(-math.erfc(t / math.sqrt(2))) if t > 1 else math.log(within)
        ways = {i: 2**i * math.comb(a, i) * math.comb(p - a, 2 - i) for i in range(3)}
        return sum(w * math.exp((a - i) * within + (p - a - 2 + i) * below) for i, w in ways.items() if w)

    def integrand(t):
        other = math.sqrt(max(h * h - t * t, 0))
        beyond = special.ndtr(-max(other, t)) + max(special.ndtr(-other) - special.ndtr(t), 0)
        return 2 * math.exp(-t * t / 2) / math.sqrt(2 * math.pi) * pair(t) * beyond

    cuts = h * np.array([*([] if a else [-3, -1, -(0.5**0.5)]), 0, 0.6, 0.5**0.5, 1, 12])
    return sum(
        integrate.quad(integrand, *ends, epsabs=1e-25, epsrel=1e-12)[0] for ends in itertools.pairwise(cuts)
    )


@pytest.mark.parametrize("p", [3, 12, 10**9])
@pytest.mark.parametrize("method", ["matching", "any_selection", "tied"])
def test_two_selected_against_a_direct_integral(p, method):
    alpha = [1e-10, 0.05] if p == 3 else [1e-10, 0.05, 0.5]
    for level, h in zip(alpha, radius(p, 2, alpha, method), strict=True):
        assert missed_of_two(p, h + 1e-10, method) < level < missed_of_two(p, h - 1e-10, method)


def missed_of_many(p, k, h, two_sided):
    """P(D > h^2) for a large k in 120-bit arithmetic, with exact binomials, on a fixed grid."""
    centre = -special.ndtri(k / p / (2 if two_sided else 1))
    step = math.sqrt(k) / p / stats.norm.pdf(centre) / (5 if two_sided else 2.5)
    period, c = 30 * math.sqrt(8 * k), -2 / math.sqrt(k)
    root = arb(2).sqrt()
    total = arb(0)
    for t in (arb(centre) + arb(step) * i for i in range(-45, 46)):
        others = (t / root).erf() if two_sided else (-t / root).erfc() / 2
        weight = k * arb(p).bin(k) * others ** (p - k) * 2 ** (k * two_sided) * (-t * t / 2).exp()
        for n in range(120):
            s = acb(c, 2 * arb.pi() * n / period)
            q = (1 + 2 * s).sqrt()
            term = ((t * q / root).erfc() / (2 * q)).mid() ** (k - 1) * (s * (arb(h) ** 2 - t * t)).exp() / s
            total += (2 if n else 1) * weight * term.real
    return float(-total * step / period / (2 * arb.pi()).sqrt())


@pytest.mark.parametrize(
    ("p", "k", "alpha", "method"), [(10**9, 10**4, 1e-10, "any_selection"), (10**9, 10**4, 0.9, "tied")]
)
def test_many_selected_against_higher_precision(p, k, alpha, method):
    with ctx.workprec(120):
        missed = missed_of_many(p, k, radius(p, k, alpha, method), method == "any_selection")
    assert missed == pytest.approx(alpha, rel=2e-10, abs=0)


@pytest.mark.parametrize("p", [2, 30, 10**9])
def test_one_selected_in_closed_form(p):
    h = radius(p, 1, [1e-10, 0.05, 0.9])
    within, high, low = np.log1p(-2 * special.ndtr(-h)), special.log_ndtr(h), special.log_ndtr(-h)
    exact = {
        "tied": np.exp(p * high) - np.exp(p * low),
        "matching": np.exp(within + (p - 1) * high),
        "any_selection": np.exp(p * within),
    }
    for method, expected in exact.items():
        np.testing.assert_allclose(coverage_bound(p, 1, h, method), expected, rtol=0, atol=1e-12)
