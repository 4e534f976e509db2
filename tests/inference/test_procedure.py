"""Seeded simulations of each guarantee, through the interface for many data sets at once."""

import pickle

import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.inference import ESTIMATORS, METHODS, prepare
from selinf_sym.reading import competing

P, ALPHA, DRAWS = 6, 0.2, 5000
SLACK = 4 * np.sqrt(ALPHA * (1 - ALPHA) / DRAWS)
SE = np.array([0.3, 1, 3, 1, 0.5, 2])
LOADINGS = np.array([1.5, -1, 2, 0.2, -0.5, 2.5])
# What `competing` takes for each kind of error, and the covariance that results.
NOISES = {
    "equal": ({"se": 1}, np.eye(P)),
    "unequal": ({"se": SE}, np.diag(SE**2)),
    "control": ({"se": [*SE, 1.5], "control": P}, np.diag(SE**2) + 1.5**2),
    "factor": ({"cov": (cov := np.eye(P) / 2 + np.outer(LOADINGS, LOADINGS))}, cov),
    "singular": ({"cov": np.eye(P) - 1 / P}, np.eye(P) - 1 / P),
}
MEANS = np.array([[0] * P, [9, 0, 0, 0, 0, 0], [0, 0, 30, 0, 0, 30], [1, -1, 0.5, 2, -2, 0]], float)


def simulate(noise, mean, df=None, **options):
    """Return whether each interval covers, the batch and the selected means."""
    given, cov = NOISES[noise]
    procedure = prepare(
        competing(np.zeros(P + ("control" in given)), df=df, **given).noise,
        alpha=ALPHA,
        estimates=False,
        **options,
    )
    rng = np.random.default_rng(0)
    # These methods are equivariant, so dividing the data by s is the same as multiplying se by it.
    s = np.sqrt(rng.chisquare(df, (DRAWS, 1)) / df) if df else 1
    batch = procedure((mean + rng.multivariate_normal(np.zeros(P), cov, DRAWS)) / s)
    truth = np.take_along_axis(np.broadcast_to(mean / s, (DRAWS, P)), batch.index, 1)
    return (batch.lower <= truth) & (truth <= batch.upper), batch, truth


@pytest.mark.parametrize("noise", list(NOISES))
@pytest.mark.parametrize(
    "options",
    [
        {"method": "simultaneous", "k": 2},
        {"method": "simultaneous", "ranks": [3]},
        {"method": "simultaneous", "ranks": [4, 6], "select": "smallest"},
        {"method": "simultaneous", "k": 2, "select": "absolute"},
        {"method": "simultaneous", "k": 2, "df": 3},
        {"method": "projection", "k": P},
        {"method": "zoom"},
    ],
    ids=str,
)
def test_joint_coverage(noise, options):
    for mean in MEANS:
        assert simulate(noise, mean, **options)[0].all(axis=1).mean() >= 1 - ALPHA - SLACK


@pytest.mark.parametrize(
    ("noise", "options"),
    [
        ("equal", {"method": "fcw"}),
        ("equal", {"method": "fcw", "k": 3, "select": "smallest"}),
        ("unequal", {"method": "venter", "df": 3}),
        ("control", {"method": "venter", "select": "smallest"}),
    ],
    ids=str,
)
def test_joint_coverage_of_the_narrower_methods(noise, options):
    for mean in (*MEANS, *-MEANS):
        assert simulate(noise, mean, **options)[0].all(axis=1).mean() >= 1 - ALPHA - SLACK


@pytest.mark.parametrize("noise", list(NOISES))
@pytest.mark.parametrize("select", ["largest", "absolute"])
def test_conditional_coverage_is_exact_and_hybrid_is_enough(noise, select):
    covered, batch, truth = simulate(noise, MEANS[3], method="conditional", ranks=[1, 3], select=select)
    np.testing.assert_allclose(covered.mean(axis=0), 1 - ALPHA, atol=SLACK)
    np.testing.assert_allclose((batch.estimate < truth).mean(axis=0), 0.5, atol=1.25 * SLACK)
    lucky = covered[batch.index[:, 0] == 2, 0]
    assert abs(lucky.mean() - (1 - ALPHA)) < SLACK * np.sqrt(DRAWS / lucky.size)
    covered, _, _ = simulate(noise, MEANS[0], method="hybrid", ranks=[1, 3], select=select)
    assert covered.mean(axis=0).min() >= 1 - ALPHA - SLACK


def test_the_naive_interval_fails_as_its_guarantee_says():
    z = stats.norm.isf(ALPHA / 2)
    exact = stats.norm.cdf(z) ** P - stats.norm.sf(z) ** P
    assert simulate("equal", MEANS[0], method="naive")[0].mean() == pytest.approx(exact, abs=1.25 * SLACK)


def test_normal_bayes_covers_when_its_prior_is_true():
    means = 1.5 * np.random.default_rng(1).standard_normal((DRAWS, P))
    covered, _, _ = simulate("unequal", means, method="normal_bayes", tau=1.5, k=2)
    np.testing.assert_allclose(covered.mean(axis=0), 1 - ALPHA, atol=SLACK)


@pytest.mark.parametrize(
    "options",
    [{"method": name} for name in METHODS] + [{"method": "naive", "estimator": name} for name in ESTIMATORS],
    ids=str,
)
def test_a_batch_is_its_rows_and_can_be_pickled(options):
    se = 2 if {"fcw", "cohen_sackrowitz"} & set(options.values()) else SE
    options = {**options, "select": "absolute" if "truncated_mle" in options.values() else "smallest"}
    options |= {"threshold": 100} if "conditional_likelihood" in options.values() else {}
    x = 3 * np.random.default_rng(2).standard_normal((3, P))
    batch = pickle.loads(pickle.dumps(prepare(competing(x[0], se).noise, **options)))(x)
    for row, values in enumerate(x):
        result = ss.infer(values, se, **options)
        for name in ("index", "estimate", "lower", "upper"):
            np.testing.assert_allclose(getattr(batch, name)[row], getattr(result, name), rtol=1e-9, atol=1e-9)
