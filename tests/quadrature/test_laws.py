"""Gauss rules of laws and samples integrate the powers as SciPy says that they should."""

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats
from sympy.stats import Bernoulli, Normal, Poisson

import selinf_sym as ss
from selinf_sym.quadrature.weights.frozen import FAMILIES

KNOWN = [
    stats.norm(0.1, 2),
    stats.uniform(-1, 2),
    stats.expon(scale=0.3),
    stats.laplace(1),
    stats.gamma(2.3, 1, 0.5),
    stats.invgamma(a=12.5),
    stats.beta(0.4, b=3),
    stats.chi2(5),
    stats.t(9.5, loc=1),
    stats.lognorm(0.4, scale=2),
    stats.weibull_min(1.7),
    stats.pareto(11),
    stats.binom(8, 0.3),
    stats.binom(400, 0.01),
    stats.poisson(3.5, loc=-2),
    stats.poisson(250),
    stats.geom(0.2),
]
OTHERS = [
    stats.skewnorm(3),
    stats.truncnorm(-1, 2),
    stats.gumbel_r(),
    stats.nbinom(3, 0.4),
    stats.skellam(2, 3),
]


@np.errstate(over="ignore")
def moment(law, j):
    if hasattr(law, "pmf"):
        values = np.arange(-200, 2000.0)
        return law.pmf(values) @ values**j
    low, high = law.support()
    return law.expect(lambda x: x**j, lb=low, ub=high, epsabs=1e-12, epsrel=1e-11, limit=200)


@pytest.mark.parametrize("law", KNOWN + OTHERS, ids=lambda law: law.dist.name)
def test_a_rule_has_the_moments_of_a_scipy_law(law):
    x, w = rule = ss.gauss_rule(3, law)
    assert [w @ x**j for j in range(6)] == pytest.approx(
        [moment(law, j) for j in range(6)], rel=1e-8, abs=1e-10
    )
    assert rule.status == ("certified" if law in KNOWN else "estimated")


def test_every_known_family_is_tried():
    assert FAMILIES.keys() - {law.dist.name for law in KNOWN} == {"cauchy", "bernoulli"}
    assert np.array(list(ss.gauss_rule(2, stats.bernoulli(0.25)))).tolist() == [[0, 1], [0.75, 0.25]]


@pytest.mark.parametrize("law", [stats.cauchy(), stats.t(4), stats.fisk(3), stats.zipf(4)])
def test_a_law_without_the_moments_is_refused(law):
    with pytest.raises((ValueError, ss.PrecisionError), match=r"moment \d"):
        ss.gauss_rule(3, law)


def test_random_variables_and_point_masses():
    x, w = ss.gauss_rule(12, Poisson("N", sp.Rational(5, 2)), digits=30)
    assert float(sum(a * b**9 for a, b in zip(w, x, strict=True))) == pytest.approx(
        stats.poisson(2.5).moment(9)
    )
    assert ss.gauss_rule(30, Normal("Z", 0, 1)).nodes == pytest.approx(
        special.roots_hermitenorm(30)[0], rel=1e-13
    )
    t = sp.Symbol("t")
    mixture = sp.DiracDelta(t) * 3 / 4 + sp.exp(-(t**2) / 2) / sp.sqrt(32 * sp.pi)
    product = Bernoulli("B", sp.Rational(1, 4)) * Normal("Z", 0, 1)
    for rule in ss.gauss_rule(3, mixture, (t, -sp.oo, sp.oo)), ss.gauss_rule(3, product):
        assert rule.nodes == pytest.approx([-(3**0.5), 0, 3**0.5], rel=1e-15)
        assert rule.weights == pytest.approx([1 / 24, 11 / 12, 1 / 24], rel=1e-15)


def test_a_rule_has_the_moments_of_a_sample():
    values, weights = np.random.default_rng(0).gamma(2, size=(2, 3000))
    x, w = rule = ss.gauss_rule(6, samples=values, weights=weights)
    assert [w @ x**j for j in range(12)] == pytest.approx(
        [np.average(values**j, weights=weights) for j in range(12)], rel=1e-13
    )
    assert rule.certified
    assert np.array(list(ss.gauss_rule(3, samples=[2, 0, 5, 2]))).tolist() == [[0, 2, 5], [0.25, 0.5, 0.25]]
    assert ss.gauss_rule(3, samples=values, kind="lobatto").nodes[[0, -1]].tolist() == [
        values.min(),
        values.max(),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samples": [1, 1, 2]}, "at least 3 points, and there are 2"),
        ({"samples": [1, 2, 3], "weights": [1, -1, 1]}, "weights must be at least 0"),
        ({"samples": [1, 2, np.nan]}, "samples must be a number"),
        ({"weight": stats.norm([0, 1])}, "one valid number"),
        ({"weight": stats.gamma(-1)}, "one valid number"),
        ({"weight": stats.binom(1, 0.5)}, "there are 2"),
        ({"weight": Normal("Z", sp.Symbol("m"), 1)}, "depends on m"),
        ({"weight": stats.skewnorm(1), "digits": 20}, "only float64"),
    ],
)
def test_what_is_no_law_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ss.gauss_rule(3, **options)
