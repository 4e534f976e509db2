"""Probability notation means what SciPy's laws say, and is typeset with its conditions."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats as scipy
from sympy import stats
from sympy.stats import Expectation, Normal, Probability, Variance

import selinf_sym as ss
from selinf_sym.expressions.laws import FAMILIES, Atom, law_of

R = sp.Rational
a, b, c = R(5, 2), R(3, 4), R(7, 4)
A, B, C = map(float, (a, b, c))
# SymPy's family and parameters, and SciPy's law.
LAWS = {
    "Beta": (stats.Beta("X", a, b), scipy.beta(A, B)),
    "BetaPrime": (stats.BetaPrime("X", a, b), scipy.betaprime(A, B)),
    "Chi": (stats.Chi("X", 3), scipy.chi(3)),
    "ChiSquared": (stats.ChiSquared("X", 3), scipy.chi2(3)),
    "Exponential": (stats.Exponential("X", a), scipy.expon(scale=1 / A)),
    "FDistribution": (stats.FDistribution("X", 3, 5), scipy.f(3, 5)),
    "Gamma": (stats.Gamma("X", a, b), scipy.gamma(A, scale=B)),
    "GammaInverse": (stats.GammaInverse("X", a, b), scipy.invgamma(A, scale=B)),
    "GaussianInverse": (stats.GaussianInverse("X", a, b), scipy.invgauss(A / B, scale=B)),
    "Gompertz": (stats.Gompertz("X", a, b), scipy.gompertz(B, scale=1 / A)),
    "LogLogistic": (stats.LogLogistic("X", a, b), scipy.fisk(B, scale=A)),
    "Lomax": (stats.Lomax("X", a, b), scipy.lomax(A, scale=B)),
    "Maxwell": (stats.Maxwell("X", a), scipy.maxwell(scale=A)),
    "Nakagami": (stats.Nakagami("X", a, b), scipy.nakagami(A, scale=B**0.5)),
    "Pareto": (stats.Pareto("X", a, b), scipy.pareto(B, scale=A)),
    "Poisson": (stats.Poisson("X", a), scipy.poisson(A)),
    "Rayleigh": (stats.Rayleigh("X", a), scipy.rayleigh(scale=A)),
    "StudentT": (stats.StudentT("X", a), scipy.t(A)),
    "Weibull": (stats.Weibull("X", a, b), scipy.weibull_min(B, scale=A)),
    "WignerSemicircle": (stats.WignerSemicircle("X", a), scipy.semicircular(scale=A)),
    "Cauchy": (stats.Cauchy("X", a, b), scipy.cauchy(A, B)),
    "ExGaussian": (stats.ExGaussian("X", a, b, c), scipy.exponnorm(1 / (B * C), A, B)),
    "ExponentialPower": (stats.ExponentialPower("X", a, b, c), scipy.gennorm(C, A, B)),
    "Laplace": (stats.Laplace("X", a, b), scipy.laplace(A, B)),
    "Levy": (stats.Levy("X", a, b), scipy.levy(A, B)),
    "Logistic": (stats.Logistic("X", a, b), scipy.logistic(A, B)),
    "LogitNormal": (stats.LogitNormal("X", a, b), scipy.johnsonsb(-A / B, 1 / B)),
    "LogNormal": (stats.LogNormal("X", a, b), scipy.lognorm(B, scale=np.exp(A))),
    "Normal": (Normal("X", a, b), scipy.norm(A, B)),
    "Gumbel": (stats.Gumbel("X", a, b), scipy.gumbel_r(B, A)),
    "Uniform": (stats.Uniform("X", b, a), scipy.uniform(B, A - B)),
    "Triangular": (stats.Triangular("X", b, a, c), scipy.triang((C - B) / (A - B), B, A - B)),
    "Geometric": (stats.Geometric("X", b), scipy.geom(B)),
    "NegativeBinomial": (stats.NegativeBinomial("X", a, b), scipy.nbinom(A, B)),
    "Binomial": (stats.Binomial("X", 40, b), scipy.binom(40, B)),
    "BetaBinomial": (stats.BetaBinomial("X", 7, a, b), scipy.betabinom(7, A, B)),
    "Hypergeometric": (stats.Hypergeometric("X", 12, 9, 5), scipy.hypergeom(12, 9, 5)),
    "Die": (stats.Die("X", 6), scipy.randint(1, 7)),
    "Bernoulli": (stats.Bernoulli("X", b), scipy.bernoulli(B)),
}


def test_every_named_family_is_tried():
    assert FAMILIES.keys() - LAWS.keys() == {
        "Continuous",
        "Discrete",
        "Finite",
        "DiscreteUniform",
        "Rademacher",
    }


@pytest.mark.parametrize("name", LAWS)
def test_a_law_has_scipys_density_and_range(name):
    variable, law = LAWS[name]
    parts = law_of(variable).parts
    if isinstance(parts[0], Atom):
        values, masses = np.array(parts, float).T
        assert masses == pytest.approx(law.pmf(values), rel=1e-12)
        assert masses.sum() == pytest.approx(1, rel=1e-12)
        return
    ((t, density, low, high),) = parts
    assert (float(low), float(high)) == pytest.approx(law.support())
    for point in law.ppf([0.1, 0.5, 0.9]):
        expected = law.pmf(point) if t.is_integer else law.pdf(point)
        assert float(density.subs(t, R(point))) == pytest.approx(expected, rel=1e-11)


mu, t = sp.symbols("mu t", real=True)
X = Normal("X", mu, 1)


def test_checked_takes_a_conditional_expectation_and_a_probability():
    f = ss.checked((mu, t), [Expectation(X, t < X), Probability(t < X)])
    assert f(0.5, 2) == pytest.approx(
        (scipy.truncnorm(1.5, np.inf, 0.5).mean(), scipy.norm(0.5).sf(2)), rel=1e-12
    )


def test_claims_about_moments_get_verdicts():
    assert ss.check_identity(Expectation(X**2), mu**2 + 1) == "proved"
    assert ss.check_identity(Expectation(X**2), mu**2) == "refuted"


def test_a_condition_is_typeset():
    page = ss.Derivation("Given")
    page.find("The variance is", Variance(Normal("Z", 0, 1), Normal("Z", 0, 1) > 0))
    assert r"\operatorname{Var}\left(Z \,\middle|\, Z > 0\right)" in page._repr_markdown_()
    assert r"\middle|\, X > 0" in ss.check_identity(Expectation(X, X > 0), 0)._repr_latex_()
