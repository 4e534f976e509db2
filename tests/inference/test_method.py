"""A user's own rules and methods, and which of ours serve errors that are not normal."""

import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.inference import ESTIMATORS, METHODS, SET_METHODS

X, SE = np.array([0.3, -4.0, 2.5, 5.0, -0.7, 1.0]), np.array([1.0, 0.5, 2.0, 1.5, 1.0, 0.8])
RATES = ss.Estimates.from_counts([3, 12, 0, 7], 40)


class AboveOne(ss.Selection):
    def keeps(self, x, noise):
        return x > 1


class TracedAboveOne(AboveOne):
    def along(self, line):
        return [1], line.count * [0, 1]


def bonferroni(x, picks, problem):
    half = stats.norm.isf(problem.alpha / (2 * problem.p)) * picks.take(problem.noise.se)
    return picks.take(x) - half, picks.take(x) + half


def needs_few(problem):
    return "needs at most 6 items" if problem.p > 6 else None


BONFERRONI = ss.Method("bonferroni", bonferroni, "They all cover.", requires=[needs_few], joint=True)


def test_a_rule_without_its_line_gets_intervals_for_any_rule():
    result = ss.infer(X, SE, select=AboveOne())
    assert result.index.tolist() == [3, 2] and "picked by AboveOne" in result.title
    np.testing.assert_array_equal(result.lower, ss.infer(X, SE, k=2, method="projection").lower)
    with pytest.raises(ValueError, match=r"AboveOne has no along.*simultaneous, is valid"):
        ss.infer(X, SE, select=AboveOne(), method="adaptive")


@pytest.mark.parametrize("method", ["adaptive", "hybrid"])
def test_a_rule_with_its_line_is_served_as_ours_are(method):
    for call, options in ((ss.infer, {"method": method}), (ss.simulate, {"interval": method, "draws": 50})):
        theirs, ours = (
            call(X, se=SE, **rule, **options) for rule in ({"select": TracedAboveOne()}, {"threshold": 1})
        )
        assert theirs.to_frame().equals(ours.to_frame())


def test_infer_and_simulate_take_a_method_or_a_function():
    def function(x, se):
        return x - stats.norm.isf(0.05 / 12) * se, x + stats.norm.isf(0.05 / 12) * se

    result = ss.infer(X, SE, k=2, method=BONFERRONI)
    assert result.guarantee == "They all cover." and result.total.upper == pytest.approx(result.upper.sum())
    np.testing.assert_allclose(result.lower, ss.infer(X, SE, k=2, method=function).lower)
    runs = [ss.simulate(X, se=SE, p_below=0.1, interval=each, draws=200) for each in (BONFERRONI, function)]
    np.testing.assert_allclose(*(run.to_frame() for run in runs))


def test_a_set_of_ones_own():
    box = ss.Method("wide", lambda x, picks, problem: (picks.take(x), 9.0), kind="region")
    assert ss.confidence_set(X, SE, k=2, method=box).semi_axes.tolist() == [9, 9]
    assert ss.simulate(X, 2, region=box, draws=100).size == pytest.approx(81 * np.pi)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": range(7), "method": BONFERRONI}, "bonferroni needs at most 6 items. The default"),
        ({"x": RATES, "se": None, "method": BONFERRONI}, "bonferroni needs normal errors"),
        ({"estimator": BONFERRONI}, "of the kind 'estimator'"),
        ({"method": ss.Method("all", lambda x, picks, problem: (x, x))}, "for the picked items"),
        ({"estimator": lambda x: x * np.nan}, "finite estimate"),
        ({"select": AboveOne(), "k": 2}, "leave out k"),
        ({"method": lambda x, se: (x + se, x - se)}, "lower limits first"),
        (
            {"select": type("One", (AboveOne,), {"along": lambda self, line: ([1], [0, 1])})()},
            "must be the number picked",
        ),
        ({"select": AboveOne}, "or a Selection"),
        ({"select": type("Sums", (ss.Selection,), {"keeps": lambda self, x, noise: x})()}, "True or False"),
        ({"select": type("Odd", (AboveOne,), {"along": lambda self, line: ([1], [1])})()}, "one more size"),
        (
            {"select": type("Off", (AboveOne,), {"along": lambda self, line: ([1], [2, 0])})()},
            "disagrees with",
        ),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.infer(**{"x": X, "se": 1} | options)


def test_counts_are_served_rightly_or_refused():
    for method in set(METHODS) - {"simultaneous", "projection", "naive"}:
        with pytest.raises(ValueError, match=r"needs normal errors.*simultaneous, is valid"):
            ss.infer(RATES, method=method)
    for method in SET_METHODS:
        with pytest.raises(ValueError, match=r"needs normal errors.*infer\(\) gives"):
            ss.confidence_set(RATES, method=method)
    for name in {"conditional", "hybrid"} & set(ESTIMATORS):
        with pytest.raises(ValueError, match="needs normal errors"):
            ss.infer(RATES, estimator=name)
    with pytest.raises(ValueError, match="draws normal errors"):
        ss.simulate(RATES, interval="naive")
    result = ss.infer(RATES)
    assert result.method == "simultaneous"
    assert (*result.naive_lower, *result.naive_upper) == pytest.approx(
        stats.binomtest(12, 40).proportion_ci()
    )
    assert ss.infer(RATES, rank_by="z").lower == ss.infer(RATES, rank_by="z", method="projection").lower
