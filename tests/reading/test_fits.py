from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import linalg, optimize, stats

import selinf_sym as ss

RNG = np.random.default_rng(0)
TRIAL = pd.DataFrame(
    {
        "arm": np.repeat(list("abcd"), [12, 18, 12, 18]),
        "site": np.repeat(np.arange(20), [2, 4] * 10),
        "pre": RNG.normal(size=60),
        "female": np.arange(60) % 2,
        "choice": RNG.integers(3, size=60),
        "weight": RNG.uniform(0.5, 2, 60),
    }
)
TRIAL["revenue"] = 5 * TRIAL.pre + RNG.normal(size=60) + 2 * RNG.normal(size=20)[TRIAL.site]
SHUFFLED = TRIAL.sample(frac=1, random_state=0)
ARMS = ["C(arm)[T.b]", "C(arm)[T.c]", "C(arm)[T.d]"]


def bell_mccaffrey(design, residuals, groups, contrast, used):
    """The variance and degrees of freedom of the clusters `used`, from n by n matrices."""
    bread = np.linalg.inv(design.T @ design)
    annihilator = np.eye(len(design)) - design @ bread @ design.T
    variance, columns = 0, []
    for rows in (groups == group for group in np.unique(groups[used])):
        weights = linalg.inv(linalg.sqrtm(annihilator[rows][:, rows])) @ design[rows] @ bread @ contrast
        variance += (weights @ residuals[rows]) ** 2
        columns.append(annihilator[:, rows] @ weights)
    values = np.linalg.eigvalsh(np.dot(columns, np.transpose(columns)))
    return variance, values.sum() ** 2 / (values**2).sum()


def clustered(formula, weights=1.0):
    fit = smf.wls(formula, SHUFFLED, weights=weights).fit(
        cov_type="cluster", cov_kwds={"groups": SHUFFLED.site}
    )
    return fit, partial(bell_mccaffrey, fit.model.wexog, fit.wresid.to_numpy(), SHUFFLED.site.to_numpy())


@pytest.mark.parametrize("control", [None, ARMS[1]])
def test_a_clustered_fit_gets_bell_and_mccaffreys_errors(control):
    fit, reference = clustered("revenue ~ C(arm) + pre", SHUFFLED.weight)
    result = ss.infer(fit, items="C(arm)", control=control)
    contrast = np.eye(6, 5)[result.index[0]] - (np.eye(5)[2] if control else 0)
    assert result.se[0] ** 2 == pytest.approx(reference(contrast, slice(None))[0], rel=1e-9)


def test_an_effect_within_clusters_gets_their_degrees_of_freedom():
    fit, reference = clustered("revenue ~ C(arm) + female")
    variance, df = reference(np.eye(5)[4], slice(None))
    result, expected = (
        ss.infer(fit, items="female"),
        stats.t.interval(0.95, df, fit.params["female"], variance**0.5),
    )
    assert (result.lower[0], result.upper[0]) == pytest.approx(expected, rel=1e-7)


def test_an_arm_and_its_reference_keep_their_own_degrees_of_freedom():
    fit, reference = clustered("revenue ~ C(arm)", SHUFFLED.weight)
    variances, df = np.transpose([reference(np.eye(4)[1], (SHUFFLED.arm == arm).to_numpy()) for arm in "ab"])
    result = ss.infer(fit, items=ARMS[0])
    banerjee, gained = (np.sqrt(variances @ stats.t.isf(0.025, it) ** 2) for it in (df, 1.3 * df))
    assert gained < result.upper - result.observed < banerjee


@pytest.mark.parametrize("kind", ["HC0", "HC3"])
def test_a_robust_fit_of_two_arms_is_a_difference_of_their_means(kind):
    y = np.r_[-2:3, 3 * np.r_[-2:3] + 1.0]
    result = ss.infer(sm.OLS(y, sm.add_constant(np.repeat([0, 1], 5))).fit(cov_type=kind))
    own, gained, welch = stats.t.isf(0.025, [4, 4 * 1.3, 4 / (0.1**2 + 0.9**2)])
    reach = np.sqrt(5) * (own + (1 / (0.1**2 + 0.9**2) - 1) * (gained - own))
    assert (result.lower[0], result.upper[0]) == pytest.approx((1 - reach, 1 + reach))
    assert reach > np.sqrt(5) * welch
    assert "approximate" in result.guarantee and "McCaffrey" in " ".join(result.notes)


def test_generalised_fits_of_a_linear_model_agree_with_least_squares():
    formula, options = (
        "revenue ~ C(arm) + pre",
        {"cov_type": "cluster", "cov_kwds": {"groups": SHUFFLED.site}},
    )
    fits = (
        smf.ols(formula, SHUFFLED).fit(**options),
        smf.glm(formula, SHUFFLED).fit(**options),
        smf.gee(formula, "site", SHUFFLED).fit(),
    )
    first, *others = (ss.infer(fit, items="C(arm)", k=3) for fit in fits)
    for other in others:
        np.testing.assert_allclose([other.lower, other.upper], [first.lower, first.upper], rtol=1e-6)


def test_on_a_large_sample_the_corrected_errors_are_the_fits_own():
    rng, groups = np.random.default_rng(1), np.arange(3000) // 3
    design = sm.add_constant(rng.normal(size=(3000, 2)))
    y = (design[:, 1] + rng.normal(size=1000)[groups] + rng.normal(size=3000) > 0).astype(float)
    for fit in (
        sm.Logit(y, design).fit(disp=0, cov_type="HC0"),
        sm.Poisson(y, design).fit(disp=0, cov_type="cluster", cov_kwds={"groups": groups}),
        sm.GEE(
            y[:900],
            design[:900],
            groups[:900],
            family=sm.families.Binomial(),
            cov_struct=sm.cov_struct.Exchangeable(),
        ).fit(),
    ):
        ratio = ss.read(fit).noise.se / fit.bse[1:]
        assert (ratio > 0.999).all() and (ratio < 1.01).all()


def test_twenty_robust_arms_of_five_are_covered():
    rng, design, covered = np.random.default_rng(2), np.repeat(np.eye(20), 5, axis=0), []
    for _ in range(100):
        fit = sm.OLS(rng.normal(size=100), design).fit(cov_type="HC3", use_t=True)
        result = ss.infer(fit, estimator="naive")
        covered.append(result.lower[0] < 0 < result.upper[0])
    assert np.mean(covered) >= 0.95


def test_a_classical_fit_with_skewed_residuals_is_treated_as_a_robust_one():
    rng, design = np.random.default_rng(3), np.repeat(np.eye(5), 30, axis=0)
    model = sm.OLS(rng.lognormal(size=150), design)
    classical, robust = (ss.infer(model.fit(cov_type=kind)) for kind in ("nonrobust", "HC1"))
    assert (classical.lower, classical.upper) == (robust.lower, robust.upper)
    assert "skewed" in " ".join(classical.notes)
    assert ss.read(sm.OLS(rng.normal(size=150), design).fit()).noise.df == 145


@pytest.mark.parametrize("extra", ["pre", "female", "C(choice)", "C(arm):center(pre)"])
def test_a_covariate_does_not_compete(extra):
    fit = smf.ols(f"revenue ~ C(arm) + {extra}", TRIAL).fit()
    with pytest.raises(ValueError, match=r'covariates.*items="C\(arm\)"'):
        ss.infer(fit)
    assert ss.read(fit, items="C(arm)").labels.tolist() == ARMS
    assert ss.read(fit, items=["C( arm )", "Intercept"]).x.size == 4


@pytest.mark.parametrize("kind", ["nonrobust", "HC1"])
@pytest.mark.parametrize("base", "ac")
def test_a_reference_arm_is_compared_like_any_other(kind, base):
    data = TRIAL.assign(arm=pd.Categorical(TRIAL.arm, sorted("abcd", key=base.__ne__)))
    data["revenue"] += 20 * (data.arm == "a")
    fit, means = (smf.ols(f"revenue ~ arm + pre{end}", data).fit(cov_type=kind) for end in ("", " - 1"))
    for own, other in (
        ({"versus_mean": True},) * 2,
        ({"control": "arm[T.b]"}, {"control": "arm[b]"}),
        ({"control": f"arm[{base}]"},) * 2,
    ):
        found, expected = (
            ss.infer(each, items="arm", k=3, **it) for each, it in ((fit, own), (means, other))
        )
        assert [label.replace("T.", "") for label in found.label] == expected.label.tolist()
        np.testing.assert_allclose([found.lower, found.upper], [expected.lower, expected.upper], atol=1e-6)
    ranking = ss.rank(ss.read(fit, items="arm"), df=50)
    assert ranking.label[ranking.could_be_best].tolist() == ["arm[a]" if base == "a" else "arm[T.a]"]
    assert ranking.label.size == 4 and ss.rank(fit, items=["arm[T.b]", "arm[T.d]"]).label.size == 2
    assert ss.infer(fit, items="arm").quantity == f"estimate, difference from arm[{base}]"


def test_two_arms_without_a_formula_are_ranked_by_their_t_test():
    fit = sm.OLS(TRIAL.revenue, sm.add_constant(TRIAL.female)).fit()
    ranking = ss.rank(fit)
    assert set(ranking.label) == {"female", "reference"}
    assert ranking.winner_p == pytest.approx(fit.pvalues["female"])
    for formula in "revenue ~ C(arm) - 1", "revenue ~ C(arm):female":
        assert ss.rank(smf.ols(formula, TRIAL).fit()).label.size == 4


@pytest.mark.parametrize("term", ["C(arm, Sum)", "C(arm, Poly)", "C(arm):C(female)"])
def test_contrasts_are_not_taken_for_arms(term):
    fit = smf.ols(f"revenue ~ {term}", TRIAL).fit()
    for items in None, term:
        with pytest.raises(ValueError, match="are contrasts"):
            ss.infer(fit, items=items)
    assert ss.infer(fit, items=fit.params.index[1:]).p == fit.params.size - 1


def test_a_covariate_among_dummies_is_noticed_without_a_formula():
    design = pd.get_dummies(TRIAL.arm, dtype=float).assign(pre=TRIAL.pre)
    fit = sm.OLS(TRIAL.revenue, design).fit()
    with pytest.raises(ValueError, match="covariates"):
        ss.infer(fit)
    assert ss.read(fit, exclude="pre").labels.tolist() == list("abcd")
    assert ss.read(sm.OLS(TRIAL.revenue, TRIAL[["pre", "weight"]]).fit()).x.size == 2


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["nonrobust", "HC1"])
def test_only_what_can_be_estimated_gets_an_interval(kind):
    data = TRIAL.assign(twice=2 * TRIAL.pre)
    fit = smf.ols("revenue ~ C(arm) + pre + twice", data).fit(cov_type=kind)
    with pytest.raises(ValueError, match="'twice' cannot be estimated"):
        ss.infer(fit, items=["C(arm)", "twice"])
    full = smf.ols("revenue ~ C(arm) + pre", data).fit(cov_type=kind)
    np.testing.assert_allclose(*(ss.infer(each, items="C(arm)").lower for each in (fit, full)), rtol=1e-6)


@pytest.mark.parametrize("model", [sm.Poisson, partial(sm.GLM, family=sm.families.Poisson())])
def test_a_log_of_few_events_reaches_its_profile_likelihood_limit(model):
    def fit(events):
        return model(events / 4 + np.array([-1, 0, 0, 1]), np.ones((4, 1))).fit(disp=0)

    result, z = ss.infer(fit(12), items=[True], alpha=0.005), stats.norm.isf(0.0025)
    profile = optimize.brentq(lambda d: 2 * 12 * (np.expm1(d) - d) - z**2, -5, 0)
    assert result.se[0] == pytest.approx(12**-0.5, rel=1e-4)
    assert 1 < (result.lower[0] - np.log(3)) / profile < 1.15
    assert ss.read(fit(400), items=[True]).noise.normal


@pytest.mark.parametrize("events", [6, 400])
def test_a_hazard_ratio_reaches_its_profile_likelihood_limits(events):
    rng, treated = np.random.default_rng(0), np.repeat([0.0, 1.0], [events + 100, events])
    model = sm.PHReg(rng.exponential(size=treated.size), treated[:, None])
    fit, z = model.fit(), stats.norm.isf(0.0025)
    result, best = ss.infer(fit, alpha=0.005), fit.params[0]
    assert result.se == pytest.approx(fit.bse)
    for limit, far in (result.lower[0], best - 5), (result.upper[0], best + 5):
        profile = optimize.brentq(lambda b: 2 * (fit.llf - model.loglike(np.array([b]))) - z**2, best, far)
        assert 0.99 < (limit - best) / (profile - best) < 2


@pytest.mark.filterwarnings("ignore")
def test_a_negative_binomial_fit_is_widened_for_few_events():
    rng, design = np.random.default_rng(0), sm.add_constant(np.repeat([0, 1], [300, 20]))
    model = sm.NegativeBinomial(y := rng.negative_binomial(1, 0.7, 320), design)
    fit = model.fit(disp=0)
    family = sm.families.NegativeBinomial(alpha=fit.params[-1])
    found, expected = ss.infer(fit, items="x1"), ss.infer(sm.GLM(y, design, family=family).fit())
    np.testing.assert_allclose([found.lower, found.upper], [expected.lower, expected.upper], atol=0.02)


@pytest.mark.filterwarnings("ignore")
def test_a_binomial_fit_is_the_same_from_rows_counts_or_frequencies():
    counts = pd.DataFrame({"arm": list("abc"), "yes": [6, 11, 19], "no": [54, 49, 41]})
    cells = counts.melt("arm", value_name="n").assign(bought=[1, 1, 1, 0, 0, 0])

    def binomial(formula, data, **options):
        return smf.glm(formula, data, family=sm.families.Binomial(), **options)

    expected = ss.infer(smf.logit("bought ~ C(arm)", cells.loc[cells.index.repeat(cells.n)]).fit(disp=0))
    for model in (
        binomial("yes + no ~ C(arm)", counts),
        binomial("bought ~ C(arm)", cells, freq_weights=cells.n),
    ):
        result = ss.infer(model.fit())
        np.testing.assert_allclose([result.lower, result.upper], [expected.lower, expected.upper], rtol=1e-4)
    for saturated in (
        smf.glm("yes ~ C(arm)", counts).fit(),
        binomial("yes + no ~ C(arm)", counts).fit(scale="X2"),
    ):
        with pytest.raises(ValueError, match="no degrees of freedom"):
            ss.infer(saturated)


def test_an_estimated_scale_gets_t_limits_whatever_the_fits_own_tests_use():
    few = TRIAL.groupby("arm").head(2).assign(visits=[3e4, 5e4, 4e4, 7e4, 6e4, 5e4, 2e4, 4e4])
    linear = smf.ols("revenue ~ C(arm)", few)
    for fit in smf.glm("revenue ~ C(arm)", few).fit(), linear.fit(use_t=False):
        result = ss.infer(fit, items=ARMS[0])
        np.testing.assert_allclose(np.r_[result.lower, result.upper], linear.fit().conf_int().loc[ARMS[0]])
    overdispersed = smf.glm("visits ~ C(arm)", few, family=sm.families.Poisson()).fit(scale="X2")
    result = ss.infer(overdispersed, items=ARMS[0])
    assert result.observed - result.lower >= stats.t.isf(0.025, 4) * overdispersed.bse[ARMS[0]]


@pytest.mark.filterwarnings("ignore")
def test_a_robust_logit_with_an_arm_without_events_is_refused():
    data = TRIAL.assign(bought=(TRIAL.arm != "b") * TRIAL.female)
    with pytest.raises(ValueError, match=r"T\.b.*no events"):
        ss.infer(smf.glm("bought ~ C(arm)", data, family=sm.families.Binomial()).fit(cov_type="HC0"))


def test_a_fit_without_its_data():
    classical, robust = (
        smf.ols("revenue ~ C(arm)", TRIAL).fit(cov_type=kind) for kind in ("nonrobust", "HC1")
    )
    expected = ss.infer(classical).lower
    classical.remove_data(), robust.remove_data()
    assert ss.infer(classical, items=ARMS).lower == expected
    with pytest.raises(ValueError, match="does not hold its design"):
        ss.infer(classical)
    with pytest.raises(ValueError, match="data were removed"):
        ss.infer(robust, items=ARMS)


def test_an_arm_that_is_one_cluster_is_refused():
    fit = smf.ols("revenue ~ C(arm)", TRIAL).fit(cov_type="cluster", cov_kwds={"groups": TRIAL.site.clip(3)})
    with pytest.raises(ValueError, match="single cluster"):
        ss.infer(fit)


@pytest.mark.filterwarnings("ignore")
def test_a_mixed_model_counts_groups_for_effects_between_them():
    design = np.c_[np.ones(60), pd.get_dummies(TRIAL.arm, drop_first=True, dtype=float), TRIAL.pre]
    fit = sm.MixedLM(TRIAL.revenue.to_numpy(), design, TRIAL.site.to_numpy()).fit()
    between, within = ss.read(fit, items=["x1", "x2", "x3"]), ss.read(fit, items="x4")
    np.testing.assert_allclose(between.noise.se, fit.bse_fe[1:4])
    assert (between.noise.df, within.noise.df) == (20 - 4, 60 - 20 - 1)
    assert ss.read(smf.mixedlm("revenue ~ C(arm)", TRIAL, groups="site").fit()).labels.tolist() == ARMS


def test_the_equations_of_a_multinomial_fit_are_told_apart():
    fit = smf.mnlogit("choice ~ C(arm)", TRIAL).fit(disp=0)
    with pytest.raises(ValueError, match=r"several equations.*'2: Intercept'"):
        ss.infer(fit)
    data = ss.read(fit, items=[f"2: {arm}" for arm in ARMS])
    np.testing.assert_allclose([data.x, data.noise.se], [fit.params[1][1:], fit.bse[1][1:]])


def test_penalized_fits_and_unfitted_models_are_refused():
    rng = np.random.default_rng(0)
    design, y = sm.add_constant(rng.normal(size=(60, 3))), rng.integers(2, size=60)
    linear = sm.OLS(y, design)
    for fit in sm.Logit(y, design).fit_regularized(alpha=1, disp=0), linear.fit_regularized(refit=True):
        with pytest.raises(ValueError, match="is regularized"):
            ss.infer(fit)
    for other in linear, linear.fit_regularized(alpha=0.01):
        with pytest.raises(ValueError, match="is not a fit with a covariance"):
            ss.infer(other)
