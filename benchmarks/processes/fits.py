"""Fitted models: one process at least for each adapter, and for each kind of covariance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy.signal import lfilter
from statsmodels.miscmodels.ordinal_model import OrderedModel

import selinf_sym as ss

from .process import ERRORS, Process


@dataclass(frozen=True)
class Trial:
    """Rows in arms that do not differ. `x` holds the arms' dummies and a covariate, and `x1` also 1s.

    `effect` has a variance of 1, and is shared within a `cluster`. `spread` differs by arm.
    """

    rng: np.random.Generator
    x: np.ndarray
    x1: np.ndarray
    cluster: np.ndarray
    effect: np.ndarray
    spread: np.ndarray

    @property
    def y(self) -> np.ndarray:
        return self.effect + (self.cluster[1] == 0) * self.rng.normal(size=self.effect.size)

    @property
    def clustered(self) -> dict[str, Any]:
        return {"cov_type": "cluster", "cov_kwds": {"groups": self.cluster}}

    def counts(self, mean: float) -> np.ndarray:
        return self.rng.poisson(mean * np.exp(self.effect / 2) * self.rng.gamma(2, 0.5, self.effect.size))

    def weights(self) -> np.ndarray:
        """Sampling weights, which say nothing of a row's variance."""
        return self.rng.lognormal(0, 0.5, self.cluster.size)[self.cluster]


def two_way(it: Trial) -> Any:
    period = np.arange(it.cluster.size) % 6
    shocks = it.rng.normal(size=(6, it.x.shape[1]))[period]
    y = it.y + (it.x[:, :-1] * shocks[:, :-1]).sum(axis=1) + shocks[:, -1] * ~it.x[:, :-1].any(axis=1)
    return sm.OLS(y, it.x1).fit(cov_type="cluster", cov_kwds={"groups": np.c_[it.cluster, period]})


def crossed(it: Trial) -> Any:
    """Each of 12 sites has rows of any arms, and its own effect of each."""
    site, arm = it.rng.integers(12, size=it.y.size), it.x[:, :-1] @ np.arange(1, it.x.shape[1])
    y = it.spread * (it.y + it.rng.normal(size=(12, it.x.shape[1]))[site, arm.astype(int)])
    return sm.OLS(y, it.x1).fit(cov_type="cluster", cov_kwds={"groups": site})


def series(it: Trial) -> Any:
    return sm.OLS(lfilter([1], [1, -0.5], it.y), it.x1).fit(cov_type="HAC", cov_kwds={"maxlags": 3})


def generalised_least_squares(it: Trial) -> Any:
    cov = np.eye(it.cluster.size) + (it.cluster == it.cluster[:, None])
    return sm.GLS(it.y, it.x1, sigma=cov).fit()


def hazards(it: Trial, clustered: bool) -> Any:
    times = it.rng.exponential(np.exp(clustered * it.effect / 2))
    censored = it.rng.exponential(2, times.size)
    model = sm.PHReg(np.minimum(times, censored), it.x, times < censored)
    return model.fit(groups=it.cluster if clustered else None)


def estimating_equations(it: Trial) -> Any:
    return sm.GEE(
        it.y, it.x1, it.cluster, cov_struct=sm.cov_struct.Exchangeable(), weights=it.weights()
    ).fit()


NEWTON = {"disp": 0, "method": "bfgs", "maxiter": 500}
GAMMA, BINOMIAL = sm.families.Gamma(sm.families.links.Log()), sm.families.Binomial()
MODELS: dict[str, Callable[[Trial], Any]] = {
    "classical OLS": lambda it: sm.OLS(it.y, it.x1).fit(),
    "WLS of known variances": lambda it: sm.WLS(it.spread * it.y, it.x1, it.spread**-2).fit(
        cov_type="fixed scale"
    ),
    "GLS": generalised_least_squares,
    "HC1": lambda it: sm.OLS(it.spread * it.y, it.x1).fit(cov_type="HC1"),
    "clustered": lambda it: sm.OLS(it.spread * it.y, it.x1).fit(**it.clustered),
    "clustered WLS": lambda it: sm.WLS(it.y, it.x1, it.weights()).fit(**it.clustered),
    "two-way clusters": two_way,
    "HAC": series,
    "logit": lambda it: sm.Logit(it.y > 1, it.x1).fit(disp=0),
    "probit": lambda it: sm.Probit(it.y > 0.5, it.x1).fit(disp=0),
    "Poisson": lambda it: sm.Poisson(it.rng.poisson(1, it.y.size), it.x1).fit(disp=0),
    "clustered Poisson": lambda it: sm.Poisson(it.counts(3), it.x1).fit(disp=0, **it.clustered),
    "gamma GLM": lambda it: sm.GLM(it.rng.gamma(3, size=it.y.size), it.x1, GAMMA).fit(),
    "logistic GLM with HC0": lambda it: sm.GLM(it.y > 0.5, it.x1, BINOMIAL).fit(cov_type="HC0"),
    "logistic GEE": lambda it: sm.GEE(it.y > 0, it.x1, it.cluster, family=BINOMIAL).fit(),
    "exchangeable GEE with weights": estimating_equations,
    "negative binomial": lambda it: sm.NegativeBinomial(it.counts(2), it.x1).fit(**NEWTON),
    "clustered negative binomial": lambda it: sm.NegativeBinomialP(it.counts(3), it.x1).fit(
        **NEWTON, **it.clustered
    ),
    "generalised Poisson": lambda it: sm.GeneralizedPoisson(it.counts(2), it.x1).fit(**NEWTON),
    "Cox": lambda it: hazards(it, False),
    "clustered Cox": lambda it: hazards(it, True),
    "multinomial logit": lambda it: sm.MNLogit(np.digitize(it.y, [0, 0.8]), it.x1).fit(disp=0),
    "ordered logit": lambda it: OrderedModel(np.digitize(it.y, [-1, 0, 1]), it.x, distr="logit").fit(
        **NEWTON
    ),
    "crossed clusters": crossed,
    "robust linear model": lambda it: sm.RLM(it.y, it.x1).fit(),
    "quantile": lambda it: sm.QuantReg(it.y, it.x1).fit(),
    "mixed model": lambda it: sm.MixedLM(it.y, it.x1, it.cluster).fit(),
}


def fitted(
    model: str, p: int, n: int, size: int = 1, errors: str = "normal", reference: bool = True
) -> Process:
    """Fit p arms of n clusters of that size, with a reference arm or with no intercept."""
    arm = np.repeat(np.arange(p + reference), n * size)
    cluster, spread = np.arange(arm.size) // size, np.linspace(0.5, 2, p + reference)[arm]

    def draw(rng: np.random.Generator) -> ss.Estimates:
        while True:  # a fit that did not converge is refused, and its user would fit again
            x = np.c_[np.eye(p + reference)[arm][:, reference:], rng.normal(size=arm.size)]
            effect = ERRORS[errors](rng, arm.size // size)[cluster]
            fit = MODELS[model](
                Trial(rng, x, np.c_[x, np.ones((arm.size, int(reference)))], cluster, effect, spread)
            )
            try:
                return ss.read(fit, items=np.arange(np.size(fit.params)) < p)
            except ValueError as error:
                if "converge" not in str(error) and "no events" not in str(error):
                    raise

    shape = f"{p} {'arms' if reference else 'means'} of {n}{' clusters' * (size > 1)}"
    return Process(
        f"Fits: {model}, {shape}{f', {errors}' * (errors != 'normal')}", draw, np.zeros(p), 2 * n**-0.5
    )


PROCESSES = [
    fitted("classical OLS", 10, 5),
    fitted("classical OLS", 10, 30, errors="lognormal", reference=False),
    fitted("WLS of known variances", 10, 2),
    fitted("GLS", 5, 3, 4),
    fitted("HC1", 20, 5),
    fitted("HC1", 5, 500, errors="revenue"),
    fitted("clustered", 10, 4, 6),
    fitted("clustered", 10, 6, 6, "lognormal"),
    fitted("clustered WLS", 10, 6, 6),
    fitted("two-way clusters", 5, 6, 6),
    fitted("crossed clusters", 5, 24),
    fitted("HAC", 5, 160),
    fitted("HAC", 9, 30),
    fitted("robust linear model", 10, 6),
    fitted("robust linear model", 10, 20, errors="exponential"),
    fitted("quantile", 10, 6),
    fitted("quantile", 10, 40),
    fitted("logit", 10, 100),
    fitted("logit", 10, 800),
    fitted("probit", 5, 50),
    fitted("Poisson", 10, 15),
    fitted("clustered Poisson", 5, 6, 6),
    fitted("gamma GLM", 10, 8),
    fitted("logistic GLM with HC0", 5, 50),
    fitted("logistic GEE", 5, 6, 6),
    fitted("exchangeable GEE with weights", 10, 3, 6),
    fitted("negative binomial", 5, 30),
    fitted("clustered negative binomial", 10, 3, 6),
    fitted("generalised Poisson", 5, 30),
    fitted("Cox", 5, 20),
    fitted("clustered Cox", 10, 3, 6),
    fitted("clustered Cox", 3, 10, 4, "exponential"),
    fitted("multinomial logit", 5, 60),
    fitted("ordered logit", 5, 20),
    fitted("mixed model", 5, 3, 6),
]
