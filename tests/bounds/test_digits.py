"""Radii and coverage to many digits, against computations that share no code with them."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import acb, arb, ctx

from selinf_sym import PrecisionError, ball_rule, coverage_bound, radius
from selinf_sym.bounds import polar

mp = mpmath.MPContext()
mp.dps = 60


def agree(found, truth, digits):
    return abs(mp.mpf(found) / truth - 1) < mp.mpf(10) ** -digits


def by_threshold(p, k, two_sided, h, nodes=90, terms=64):
    """Condition on the k-th largest term, and invert the law of the others on Talbot's fixed contour."""

    def exceed(count, two, one, tail):
        return sum(
            math.comb(two, i) * (2 * tail) ** i * (1 - 2 * tail) ** (two - i)
            * math.comb(one, count - i) * tail ** (count - i) * (1 - tail) ** (one - count + i)
            for i in range(count + 1)
            if one >= 0
        )  # fmt: skip

    with ctx.workprec(300):
        h, root, total = arb(h), arb(2).sqrt(), arb(0)
        contour = [(acb(1), acb(0.5))]
        for angle in (arb.pi() * j / terms for j in range(1, terms)):
            cot = angle.cot()
            contour.append((angle * acb(cot, 1), acb(1, angle + (angle * cot - 1) * cot)))
        for x, weight in (arb.legendre_p_root(nodes, i, weight=True) for i in range(nodes)):
            t = h / arb(k).sqrt() * (1 + x) / 2
            y, tail, others = h * h - k * t * t, (t / root).erfc() / 2, arb(0)
            for point, slope in contour:
                s = point * 2 * terms / (5 * y)
                q = (1 + 2 * s).sqrt()
                excess = (t * q / root).erfc() / (2 * q * tail) * (s * t * t).exp()
                others += ((s * y).exp() * excess ** (k - 1) / s * slope).real * 2 / (5 * y)
            a, b = two_sided, p - two_sided
            density = 2 * a * exceed(k - 1, a - 1, b, tail) + b * exceed(k - 1, a, b - 1, tail)
            total += weight * density * (-t * t / 2).exp() * others
        return mp.mpf((total * h / (8 * k * arb.pi()).sqrt()).mid().str(50, radius=False))


def test_thirty_digits_for_the_five_best_of_fifty():
    h = radius(50, 5, "0.05", digits=30)
    assert agree(by_threshold(50, 5, 5, h), mp.mpf("0.95"), 31)
    assert float(h) == pytest.approx(radius(50, 5), abs=1e-9)


@pytest.mark.parametrize(("p", "k", "select", "h"), [(7, 2, "absolute", 3), (6, 4, "largest", 2**-10)])
def test_a_coverage_keeps_its_significant_digits(p, k, select, h):
    method, two_sided = ("matching", k) if select == "largest" else ("proved", p)
    found = coverage_bound(p, k, h, method, select, digits=18)
    assert agree(found, by_threshold(p, k, two_sided, h, 40, 40), 18)


@pytest.mark.parametrize(
    ("p", "k", "method"), [(10**9, 3, "matching"), (900, 300, "any_selection"), (900, 400, "matching")]
)
def test_the_density_has_total_mass_one(p, k, method):
    assert agree(coverage_bound(p, k, 1000, method, digits=14), 1, 14)


def cube(p, k, h):
    high, low = mp.ncdf(h / mp.sqrt(k)), mp.ncdf(-h / mp.sqrt(k))
    return (high - low) ** (k - 1) * (high ** (p - k + 1) - low ** (p - k + 1))


@pytest.mark.parametrize(("p", "k"), [(2, 1), (50, 5), (10**9, 10**4)])
def test_the_cube(p, k):
    levels = ["1e-15", "0.05", "0.999999999999"]
    for alpha, h in zip(levels, radius(p, k, levels, "cube", digits=30), strict=True):
        margin = mp.mpf(10) ** -30
        assert cube(p, k, (1 - margin) * h) < 1 - mp.mpf(alpha) < cube(p, k, (1 + margin) * h)
    assert agree(coverage_bound(p, k, "3/2", "cube", digits=40), cube(p, k, mp.mpf(1.5)), 40)


def test_proved_takes_the_better_proof_and_the_exact_cases():
    assert agree(radius(4, 2, "0.9", digits=15), radius(4, 2, "0.9", "cube", digits=20), 15)
    assert agree(radius(3, 2, "1e-60", digits=50), mp.sqrt(120 * mp.log(10)), 50)
    largest = mp.sqrt(2) * mp.erfinv(mp.mpf("0.95") ** (mp.mpf(1) / 9))
    assert agree(radius(9, 1, Fraction(1, 20), select="absolute", digits=40), largest, 40)


@pytest.mark.parametrize("df", ["1", "2.3", "4000", "1e12"])
def test_an_estimated_variance(df):
    # The squared radius of two terms is df (alpha^(-2/df) - 1).
    exact = mp.sqrt(mp.mpf(df) * mp.expm1(2 * mp.log(100) / mp.mpf(df)))
    assert agree(radius(2, 2, "0.01", df=df, digits=25), exact, 25)


def test_a_tiny_coverage_with_an_estimated_variance():
    # For two terms the coverage is 1 - (1 + h^2/df)^(-df/2).
    assert agree(coverage_bound(2, 2, "1e-30", df=30, digits=15), mp.mpf("5e-61"), 15)


def test_an_estimated_variance_under_the_matching_bound():
    assert float(radius(8, 3, df=6, digits=12)) == pytest.approx(radius(8, 3, df=6), abs=1e-9)


@pytest.mark.parametrize(("p", "k", "m"), [(4, 1, 5), (3, 3, 4), (6, 2, 6), (5, 4, 2)])
def test_the_cubature_is_the_ball_rule(p, k, m):
    h = radius(p, k, "0.4", "cubature", m=m, digits=30)
    assert float(h) == pytest.approx(radius(p, k, 0.4, "cubature", m=m), abs=1e-9)

    def integrand(z):
        return mp.fprod(map(mp.npdf, z)) * mp.ncdf(min(z)) ** (p - k)

    assert agree(math.comb(p, k) * mp.mpf(ball_rule(m, k, h, 40).integrate(integrand)), mp.mpf("0.6"), 29)


def test_shapes_and_zero():
    bounds = coverage_bound(3, 2, [[0, "1e-20"], [2, 1e100]], digits=20)
    assert bounds.shape == (2, 2) and bounds[0, 0] == 0
    assert agree(bounds[0, 1], mp.mpf("5e-41"), 20) and agree(bounds[1, 0], 1 - mp.exp(-2), 20)
    assert radius(3, 2, [], digits=5).shape == coverage_bound(3, 2, [], digits=5).shape == (0,)


def test_threads_and_global_precision_change_nothing():
    def call(digits):
        return radius(20, 3, "0.05", "cube", df=7, digits=digits)

    before, asked = (mpmath.mp.prec, ctx.prec), [5, 30] * 3
    alone = list(map(call, asked[:2])) * 3
    with mpmath.workprec(10), ctx.workprec(10), ThreadPoolExecutor(3) as pool:
        assert list(pool.map(call, asked)) == alone
    assert (mpmath.mp.prec, ctx.prec) == before


def test_too_few_nodes_raise(monkeypatch):
    monkeypatch.setattr(polar, "FIRST_NODES", 0.1)
    monkeypatch.setattr(polar, "MOST_NODES", 0.4)
    with pytest.raises(PrecisionError, match="did not converge"):
        radius(50, 5, digits=15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "tied"}, "takes no digits"),
        ({"digits": 101}, "past the limit of 100"),
        ({"alpha": "1"}, "alpha must be at least 1e-100 from both 0 and 1, got 1"),
        ({"alpha": np.nan}, "alpha must be a finite number"),
        ({"df": "0.5"}, "df must be from 1"),
        ({"method": "cubature", "m": 8, "df": 5}, "lower m"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        radius(50, 5, **{"digits": 20, **options})
