"""Thresholds, p-values and discoveries: what they pick, and what each method makes of them."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats
from scipy.special import log_ndtr, ndtr

import selinf_sym as ss
from selinf_sym.inference import ESTIMATORS, METHODS

RNG = np.random.default_rng(0)
SE = RNG.uniform(0.5, 2, 60)
X = SE * RNG.normal(0, 2, 60)


@pytest.mark.parametrize("df", [None, 6])
def test_p_values_follow_the_law_of_the_errors(df):
    p_values = 2 * stats.t.sf(np.abs(X / SE), df or np.inf)
    order = np.argsort(p_values)
    for rule, hit in (
        ({"p_below": 0.05}, p_values < 0.05),
        ({"fdr": 0.2}, stats.false_discovery_control(p_values) <= 0.2),
    ):
        result = ss.infer(X, SE, df=df, **rule)
        assert result.index.tolist() == order[hit[order]].tolist()
        assert result.rank.tolist() == list(range(1, hit.sum() + 1))
    assert set(ss.infer(X, SE, df=df, p_below=0.05, select="smallest").index) == set(
        np.flatnonzero((p_values < 0.05) & (X < 0))
    )


@pytest.mark.parametrize("rule", [{"threshold": 99}, {"p_below": 1e-40}, {"fdr": 1e-40}], ids=str)
def test_selecting_nothing_is_an_answer(rule):
    result = ss.infer(X, SE, new_se=1, **rule)
    assert len(result) == len(result.to_frame()) == 0 and "No item was selected." in str(result)
    assert (result.total.lower, result.total.upper) == (0, 0) and np.isnan(result.average.estimate)


def test_tied_hits_are_in_order_of_label():
    assert ss.infer({"c": 2, "a": 2, "d": 3, "b": 2, "e": 1}, 1, threshold=1).label.tolist() == list("dabc")


def test_each_method_serves_a_threshold_or_refuses_it():
    for method in METHODS:
        if method in ("zoom", "venter", "fcw"):
            with pytest.raises(ValueError, match=r"needs selection by rank.*adaptive, is valid"):
                ss.infer(X, SE, p_below=0.01, method=method)
        else:
            result = ss.infer(X, SE, p_below=0.01, method=method)
            assert (result.lower <= result.estimate).all() and (result.estimate <= result.upper).all()
    for name in set(ESTIMATORS) - {"cohen_sackrowitz"}:
        assert np.isfinite(ss.infer(X, SE, p_below=0.01, estimator=name).estimate).all()


def test_simultaneous_is_projection_or_benjamini_and_yekutieli():
    joint, average = (ss.infer(X, SE, fdr=0.1, method="simultaneous", cover=c) for c in ("all", "average"))
    np.testing.assert_allclose(
        (joint.upper - joint.observed) / joint.se, stats.norm.isf((1 - 0.95 ** (1 / 60)) / 2)
    )
    np.testing.assert_allclose(
        (average.upper - joint.observed) / joint.se, stats.norm.isf(0.025 * len(joint) / 60)
    )


@pytest.mark.parametrize("select", ["largest", "absolute"])
def test_conditional_limits_invert_the_truncated_normal(select):
    result = ss.infer([2.3, 3.5, -4, 0], 1, threshold=2, select=select, method="conditional")

    def excess(mean, y, q):
        return ndtr(mean - y) / (ndtr(mean - 2) + (select == "absolute") * ndtr(-2 - mean)) - q

    for y, *limits in zip(result.observed, result.lower, result.estimate, result.upper, strict=True):
        roots = [optimize.brentq(excess, -20, 20, (abs(y), q)) for q in (0.025, 0.5, 0.975)]
        assert limits == pytest.approx(sorted(np.sign(y) * np.array(roots)), abs=1e-8)


@pytest.mark.parametrize("method", ["conditional", "hybrid", "simultaneous"])
@pytest.mark.parametrize("errors", [{}, {"control": 0}], ids=str)
def test_false_coverage(method, errors):
    options = {"p_below": 0.2, "alpha": 0.2, "cover": "average", "draws": 1000, **errors}
    run = ss.simulate([0, 0, 1, 2, -1], interval=method, **options)
    assert 0.05 < run.false_coverage < 0.2 + 3 * run.false_coverage.se


@pytest.mark.parametrize("rule", [{"p_below": 0.01}, {"threshold": 3}, {"fdr": 0.1}], ids=str)
@pytest.mark.parametrize("method", [None, "simultaneous", "hybrid"])
def test_the_hits_and_their_number_are_enough(rule, method):
    whole = ss.infer(X, SE, method=method, cover="average", **rule)
    hits = ss.infer(X[whole.index], SE[whole.index], method=method, cover="average", competitors=60, **rule)
    np.testing.assert_allclose([hits.lower, hits.upper], [whole.lower, whole.upper], rtol=1e-12)
    assert hits.total is None and hits.p == 60 and "Total" not in str(hits)


@pytest.mark.parametrize("select", ["smallest", "absolute"])
@pytest.mark.parametrize("c", [0.5, 5.45, 20])
def test_the_estimate_for_hits_is_the_mean_of_the_conditional_likelihood(select, c):
    y = c + np.array([14, 4, 1, 0.3, 0.05])
    rule = {"threshold": 2 * c * (1 if select == "absolute" else -1), "select": select, "competitors": 10**6}
    result = ss.infer(-2 * y, 2, estimator="conditional_likelihood", **rule)
    for value, estimate in zip(y, result.estimate, strict=True):
        t = np.linspace(-12, value + 10, 20001)
        t = t if select == "absolute" else np.r_[-np.geomspace(2000, 12, 20001)[:-1], t]
        chance = np.logaddexp(log_ndtr(t - c), log_ndtr(-t - c) if select == "absolute" else -np.inf)
        weights = np.exp(-((value - t) ** 2) / 2 - chance)
        assert -estimate / 2 == pytest.approx(
            integrate.simpson(t * weights, x=t) / integrate.simpson(weights, x=t), abs=1e-6
        )
    default = ss.infer(-2 * y, 2, **rule)
    np.testing.assert_array_equal(default.estimate, result.estimate.clip(default.lower, default.upper))


@pytest.mark.parametrize("select", ["largest", "absolute"])
def test_many_hits_get_the_estimates_of_a_few(select):
    x = 5 + np.geomspace(1e-9, 12, 2500)
    options = {"threshold": 5, "select": select, "method": "naive", "estimator": "conditional_likelihood"}
    many, few = (ss.infer(values, 1, **options).estimate for values in (x, x[::-1][::50]))
    np.testing.assert_allclose(many[::50], few, rtol=1e-7, atol=1e-7)


def test_ratios_are_selected_and_reported_as_ratios():
    frame = pd.DataFrame({"OR": np.exp(X / 10), "LOG(OR)_SE": SE / 10})
    ratios, logs = ss.infer(frame, threshold=1.2), ss.infer(X / 10, SE / 10, threshold=np.log(1.2))
    for name in ("observed", "estimate", "lower", "naive_upper"):
        np.testing.assert_allclose(np.log(getattr(ratios, name)), getattr(logs, name), atol=1e-9)
    assert np.log(ratios.average.lower) == pytest.approx(logs.average.lower)
    assert "geometric mean" in ratios.conclusion
    region, plain = ss.confidence_set(frame, k=2), ss.confidence_set(X / 10, SE / 10, k=2)
    np.testing.assert_allclose(np.log(region.lower), plain.lower)
    assert region.contains(region.center) and not region.contains(region.upper)


def test_ranking_by_size_says_when_z_disagrees():
    x, se = [9, 8, 3, 2.5, 0], [9, 9, 0.5, 0.5, 1]
    assert "rank_by='z' would replace 2 of the 2" in str(ss.infer(x, se, k=2))
    by_z = ss.infer(x, se, k=2, rank_by="z")
    assert by_z.observed.tolist() == [3, 2.5] and "would replace" not in str(by_z) + str(ss.infer(x, se, k=4))


@pytest.mark.parametrize("method", ["simultaneous", "zoom", "fcw", "conditional", "hybrid"])
def test_ranking_by_z_is_ranking_the_standardised_values(method):
    cov = np.diag(SE**2) + (method != "fcw") * 0.8 ** np.abs(np.subtract.outer(range(60), range(60)))
    se = np.sqrt(np.diag(cov))
    ours = ss.infer(X, cov=cov, rank_by="z", method=method)
    theirs = ss.infer(X / se, cov=cov / np.outer(se, se), method=method)
    np.testing.assert_allclose(
        [ours.lower, ours.upper], [theirs.lower * ours.se, theirs.upper * ours.se], rtol=1e-7
    )


def test_the_chance_of_replication_is_calibrated():
    rng = np.random.default_rng(3)
    means = rng.choice([0, 2.5, -4], 4000, p=[0.8, 0.15, 0.05])
    result = ss.infer(means + rng.normal(size=4000), 1, p_below=0.05, new_se=1.2)
    truth = ndtr(np.sign(result.observed) * means[result.index] / 1.2 - 1.96)
    assert abs(np.mean(result.replication - truth)) < 0.04 and list(result.to_frame())[-1] == "replication"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 1, "threshold": 0}, "k or threshold, not both"),
        ({"p_below": 0.1, "fdr": 0.1}, "p_below or fdr, not both"),
        ({"p_below": 5}, "between 0 and 1"),
        ({"threshold": np.nan}, "threshold must be"),
        ({"threshold": [1, 2]}, "single number"),
        ({"threshold": -1, "select": "absolute"}, "at least 0"),
        ({"rank_by": "p"}, "rank_by must be one of"),
        ({"cover": "each"}, "cover must be one of"),
        ({"k": 2, "competitors": 10}, "for the hits of"),
        ({"threshold": 0, "competitors": 2}, "at least the 3 given"),
        ({"p_below": 0.05, "competitors": 10}, "every row must be a hit, but 0 is not"),
        ({"threshold": 0, "competitors": 10, "estimator": "npmle"}, "not only the hits"),
        ({"threshold": 0, "competitors": 10, "method": "normal_bayes"}, "not only the hits"),
        ({"threshold": 0, "competitors": 10, "versus_mean": True}, "all the items"),
        ({"threshold": 0, "competitors": 10, "new_se": 1}, "all the items"),
        ({"estimator": "conditional_likelihood"}, "for the hits of"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ss.infer([1, 3, 4], **{"se": 1} | options)


@pytest.mark.parametrize("rule", ["p_below", "fdr"])
def test_rates_are_not_tested_against_zero(rule):
    counts = ss.Estimates.from_counts([50, 52, 150], 1000)
    for data in counts, ss.Estimates.from_scores(np.tri(20, 3, -4)):
        with pytest.raises(ValueError, match=r"a rate of 0.*control="):
            ss.infer(data, **{rule: 0.05})
    assert ss.infer(counts, p_below=0.05, control=0).index.tolist() == [2]
