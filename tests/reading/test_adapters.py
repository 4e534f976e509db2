"""A fit is read only by the adapter for its class, and anything else is refused with a way in."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import selinf_sym as ss

pytestmark = pytest.mark.filterwarnings("ignore")

RNG = np.random.default_rng(0)
TRIAL = pd.DataFrame(
    {"arm": np.repeat(list("abcd"), 30), "site": np.arange(120) // 6, "age": RNG.normal(40, 9, 120)}
)
TRIAL["y"] = RNG.normal(size=120) + RNG.normal(size=20)[TRIAL.site]
TRIAL["visits"] = RNG.poisson(np.where(TRIAL.arm == "d", 9, 3)) * (RNG.random(120) < 0.8)
ARMS = [f"C(arm)[T.{arm}]" for arm in "bcd"]


def limits(fit, **options):
    result = ss.infer(fit, k=3, estimator="naive", **options)
    return np.c_[result.lower, result.upper]


def exchangeable(frame, **options):
    return smf.gee("y ~ C(arm)", "site", frame, cov_struct=sm.cov_struct.Exchangeable(), **options).fit()


def test_estimating_equations_do_not_depend_on_the_order_of_rows_or_on_equal_weights():
    skewed = TRIAL.assign(y=np.exp(TRIAL.y))
    expected = limits(exchangeable(skewed))
    np.testing.assert_allclose(
        limits(exchangeable(skewed.sample(frac=1, random_state=0))), expected, atol=1e-6
    )
    np.testing.assert_allclose(limits(exchangeable(skewed, weights=np.ones(120))), expected, atol=1e-6)


def test_weighted_estimating_equations_are_weighted_least_squares():
    weights = RNG.uniform(0.5, 2, 120)
    clustered = smf.wls("y ~ C(arm)", TRIAL, weights=weights).fit(
        cov_type="cluster", cov_kwds={"groups": TRIAL.site}
    )
    np.testing.assert_allclose(
        limits(smf.gee("y ~ C(arm)", "site", TRIAL, weights=weights).fit()), limits(clustered), atol=1e-6
    )


def test_frequencies_under_robust_errors_are_repeated_rows():
    counts, options = 1 + np.arange(120) % 3, {"family": sm.families.Poisson()}
    weighted = smf.glm("visits ~ C(arm)", TRIAL, freq_weights=counts, **options)
    repeated = smf.glm("visits ~ C(arm)", TRIAL.loc[TRIAL.index.repeat(counts)], **options)
    np.testing.assert_allclose(*(limits(it.fit(cov_type="HC0")) for it in (weighted, repeated)), atol=1e-6)


def test_clustered_cox_and_negative_binomial_fits_have_their_own_errors_in_large_samples():
    rng, groups = np.random.default_rng(1), np.arange(600) // 3
    x, frailty = rng.normal(size=(600, 2)), rng.normal(size=200)[groups]
    risk = np.exp(x[:, 0] / 2 + frailty / 2)
    counts = sm.NegativeBinomial(rng.poisson(2 * risk), sm.add_constant(x), loglike_method="nb1")
    for fit in (
        sm.PHReg(rng.exponential(1 / risk), x).fit(groups=groups),
        counts.fit(disp=0, cov_type="cluster", cov_kwds={"groups": groups}),
    ):
        data = ss.read(fit)
        np.testing.assert_allclose(data.se, fit.bse[data.index], rtol=0.03)


@pytest.mark.parametrize("kind", ["Cox", "GEE"])
def test_arms_of_three_clusters_are_covered(kind):
    rng, covered, cluster = np.random.default_rng(2), [], np.arange(48) // 4
    x = np.eye(4)[cluster // 3][:, 1:]
    for _ in range(60):
        y = rng.normal(size=12)[cluster] + rng.normal(size=48)
        if kind == "Cox":
            fit = sm.PHReg(np.exp(y), x).fit(groups=cluster)
        else:
            fit = sm.GEE(y, sm.add_constant(x), cluster, weights=np.ones(48)).fit()
        found = limits(fit)
        covered.append((found[:, 0] * found[:, 1] < 0).all())
    assert np.mean(covered) >= 0.95


def test_two_ways_of_clustering_add_their_variances():
    model, ways = smf.ols("y ~ C(arm)", TRIAL), np.c_[TRIAL.site, np.arange(120) % 6]
    both, *each = (ss.read(model.fit(cov_type="cluster", cov_kwds={"groups": it})) for it in (ways, *ways.T))
    np.testing.assert_allclose(both.noise.cov, each[0].noise.cov + each[1].noise.cov)


def test_a_series_is_served_in_blocks_of_time_if_it_has_enough():
    rng = np.random.default_rng(3)
    long = sm.OLS(np.convolve(rng.normal(size=3002), [1, 1, 1], "valid"), np.repeat(np.eye(2), 1500, axis=0))
    assert ss.read(long.fit(cov_type="HAC", cov_kwds={"maxlags": 2})).se == pytest.approx(
        3 / 1500**0.5, rel=0.25
    )
    for rows, message in (6, "rests on a single cluster or block of time"), (2, "need 27 rows"):
        short = sm.OLS(rng.normal(size=10 * rows), np.repeat(np.eye(10), rows, axis=0))
        with pytest.raises(ValueError, match=message):
            ss.read(short.fit(cov_type="HAC", cov_kwds={"maxlags": 2}))


def test_a_zero_inflated_fit_is_refused_and_its_way_in_finds_the_arms():
    fit = sm.ZeroInflatedPoisson.from_formula("visits ~ C(arm)", TRIAL).fit(disp=0, maxiter=200)
    with pytest.raises(ValueError, match=r"ZeroInflatedPoisson is not among.*cov=fit.cov_params\(\)"):
        ss.infer(fit, items="C(arm)")
    ranking = ss.rank(fit, items="C(arm)", cov=fit.cov_params())
    assert ranking.label[0] == ARMS[2] and set(ranking.label) == {*ARMS, "C(arm)[a]"}


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (
            lambda: smf.mnlogit("I(site % 3) ~ age", TRIAL).fit(disp=0, cov_type="HC0"),
            "not read with cov_type 'hc0'",
        ),
        (lambda: smf.glm("y ~ C(arm)", TRIAL).fit_constrained("Intercept = 0"), "not read with constraints"),
        (lambda: smf.poisson("visits ~ C(arm)", TRIAL).fit(disp=0, maxiter=1), "did not converge"),
        (
            lambda: smf.glm("visits ~ C(arm)", TRIAL, family=sm.families.Poisson()).fit(maxiter=1),
            "did not converge",
        ),
        (lambda: smf.phreg("visits ~ C(arm)", TRIAL).fit(maxiter=0), "did not converge"),
    ],
)
def test_a_fit_that_is_not_served_is_refused_by_name(fit, message):
    fit = fit()
    with pytest.raises(ValueError, match=message):
        ss.read(fit, items=np.arange(np.size(fit.params)) == 1)


def test_a_fit_whose_errors_are_not_its_designs_is_refused():
    fit = smf.ols("y ~ C(arm)", TRIAL).fit()
    fit._results.normalized_cov_params = fit._results.normalized_cov_params / 30
    with pytest.raises(ValueError, match="not those that its design gives"):
        ss.read(fit)


def test_arms_beside_an_interaction_are_compared_at_the_mean():
    with pytest.raises(ValueError, match=re.escape("only where age is 0")) as refusal:
        ss.read(smf.ols("y ~ C(arm)*age", TRIAL).fit(), items="C(arm)")
    centred = re.search(r"center\(\w+\)", str(refusal.value))[0]
    fit = smf.ols(f"y ~ C(arm)*{centred}", TRIAL).fit()
    lines = [np.polyval(np.polyfit(it.age, it.y, 1), TRIAL.age.mean()) for _, it in TRIAL.groupby("arm")]
    np.testing.assert_allclose(ss.read(fit, items="C(arm)").x, np.subtract(lines[1:], lines[0]))


def test_the_player_that_a_paired_logit_drops_is_ranked():
    rng, strength = np.random.default_rng(4), np.array([2.0, 0, 0.3, -0.3])
    pairs = np.array([rng.permutation(4)[:2] for _ in range(600)])
    design = np.eye(4)[pairs[:, 0]] - np.eye(4)[pairs[:, 1]]
    won = rng.logistic(size=600) < design @ strength
    ranking = ss.rank(sm.Logit(won, design[:, 1:]).fit(disp=0))
    assert ranking.label.size == 4 and ranking.label[ranking.could_be_best].tolist() == ["reference"]


def test_a_cox_fit_keeps_its_reference_arm():
    fit = smf.phreg("np.exp(y) ~ C(arm)", TRIAL).fit()
    assert set(ss.rank(fit).label) == {*ARMS, "C(arm)[a]"}


# The first rows of the tables that these packages give, as they head them.
TIDY = """Coefficient,Estimate,Std. Error,t value,Pr(>|t|),2.5%,97.5%
C(arm)[T.b],-0.0045576331,0.26947248,-0.016913167,0.98657600,-0.54636837,0.53725311
C(arm)[T.c],0.18011582,0.26947248,0.66840152,0.50707902,-0.36169492,0.72192656"""
SUMMARY = """covariate,coef,exp(coef),se(coef),coef lower 95%,coef upper 95%,exp(coef) lower 95%,cmp to,z,p
arm[T.b],0.18471798,1.2028792,0.33193481,-0.46586228,0.83529825,0.62759371,0.0,0.55648874,0.57787679
arm[T.c],0.41097409,1.5082863,0.33609026,-0.24775072,1.0696989,0.78055449,0.0,1.2228087,0.22140197"""


@pytest.mark.parametrize("package", ["linearmodels", "pyfixest", "lifelines"])
def test_the_fits_of_other_packages_are_refused_with_a_way_in_that_works(package):
    tidy, summary = (pd.read_csv(io.StringIO(it), index_col=0) for it in (TIDY, SUMMARY))
    cov = pd.DataFrame([[0.09, 0.04], [0.04, 0.09]], tidy.index, tidy.index)
    parts = {"params": tidy.Estimate, "cov": cov, "df_resid": 48, "tidy": lambda _: tidy, "summary": summary}
    fit = type("Results", (), {"__module__": f"{package}.results", **parts})()
    with pytest.raises(ValueError, match=f"a {package} Results is not read") as refusal:
        ss.infer(fit)
    data = eval(re.search(r"ss\.read\(.*\)", str(refusal.value))[0], {"ss": ss, "fit": fit})
    assert not data.noise.independent and len(ss.rank(data).label) == 3


def test_tables_with_nested_columns_in_batches_and_in_folders(tmp_path):
    plain = {"arm": ["a", "b"], "estimate": [1.0, 2.0], "se": [0.5, 0.25]}
    nested = pl.DataFrame(plain | {"draws": [[1, 2], [3, 4]], "meta": [{"k": 1}, {"k": 2}]})
    pd.DataFrame(plain).to_parquet(tmp_path / "folder", partition_cols=["arm"])
    fixed = nested.with_columns(pl.col("draws").list.to_array(2))
    for source in nested, fixed, nested.to_arrow(), pa.RecordBatch.from_pydict(plain), tmp_path / "folder":
        data = ss.read(source)
        assert [data.labels.tolist(), data.x.tolist(), data.se.tolist()] == list(plain.values())
