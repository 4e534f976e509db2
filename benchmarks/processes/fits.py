"""Fitted models."""

from typing import Any

import numpy as np
import statsmodels.api as sm

import selinf_sym as ss

from .process import ERRORS, Process


def fitted(name: str, p: int, n: int, kind: str, errors: str = "normal", reference: bool = True) -> Process:
    """Fit p arms of n clusters or observations and a covariate, with a reference arm or with no intercept."""
    size = 1 if kind in ("classical", "HC1", "logit") else 6
    arm = np.repeat(np.arange(p + reference), n * size)
    cluster = np.arange(arm.size) // size
    dummies = np.eye(p + reference)[arm]
    spread = np.linspace(0.5, 2, p + reference)[arm] if kind in ("HC1", "cluster") else 1

    def draw(rng: np.random.Generator) -> Any:
        design = np.c_[dummies[:, reference:], rng.normal(size=arm.size), np.ones((arm.size, int(reference)))]
        y = spread * (ERRORS[errors](rng, arm.size // size)[cluster] + (size > 1) * rng.normal(size=arm.size))
        models = {
            "classical": lambda: sm.OLS(y, design).fit(),
            "HC1": lambda: sm.OLS(y, design).fit(cov_type="HC1"),
            "cluster": lambda: sm.OLS(y, design).fit(cov_type="cluster", cov_kwds={"groups": cluster}),
            "logit": lambda: sm.Logit(y > 1, design).fit(disp=0),
            "GEE": lambda: sm.GEE(y > 0, design, cluster, family=sm.families.Binomial()).fit(),
            "mixed": lambda: sm.MixedLM(y, design, cluster).fit(),
        }
        return ss.read(models[kind](), items=np.arange(design.shape[1] + (kind == "mixed")) < p)

    return Process(name, draw, np.zeros(p), 2 * n**-0.5)


PROCESSES = [
    fitted("Fits: classical OLS, 10 arms of 5", 10, 5, "classical"),
    fitted(
        "Fits: classical OLS, 10 means of 30, lognormal", 10, 30, "classical", "lognormal", reference=False
    ),
    fitted("Fits: HC1, 20 arms of 5, unequal variances", 20, 5, "HC1"),
    fitted("Fits: HC1, 5 arms of 500, 5% lognormal and the rest 0", 5, 500, "HC1", "revenue"),
    fitted("Fits: clustered, 10 arms of 4 clusters", 10, 4, "cluster"),
    fitted("Fits: clustered, 10 arms of 6 clusters, lognormal", 10, 6, "cluster", "lognormal"),
    fitted("Fits: logit, 10 arms of 100 at 16%", 10, 100, "logit"),
    fitted("Fits: logit, 10 arms of 800 at 16%", 10, 800, "logit"),
    fitted("Fits: logistic GEE, 5 arms of 6 clusters", 5, 6, "GEE"),
    fitted("Fits: mixed model, 5 arms of 3 clusters", 5, 3, "mixed"),
]
