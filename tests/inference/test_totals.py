"""The total of the selected means, against simulation from its definition."""

import pickle

import numpy as np
import pytest

import selinf_sym as ss
from benchmarks import count_totals
from selinf_sym.model.dependence import Independent
from selinf_sym.selection import read_selection

RNG = np.random.default_rng(0)
SE, SHAPE = RNG.uniform(0.5, 1.5, 120), RNG.standard_normal(120)
RULES = [
    {"k": 20},
    {"k": 20, "select": "smallest", "rank_by": "z"},
    {"k": 20, "select": "absolute"},
    {"ranks": range(11, 41)},
    {"ranks": range(11, 41), "select": "absolute"},
    {"threshold": -0.5, "select": "smallest"},
    {"p_below": 0.2},
    {"fdr": 0.6},
]


@pytest.mark.parametrize("rule", [*RULES, {"k": 20, "control": 0}], ids=str)
def test_the_total_is_nearly_unbiased_and_covered(rule):
    for spread in (1, 3) if "fdr" in rule else (0, 2):
        run = ss.simulate(spread * SHAPE, se=SE, total=True, interval="naive", draws=600, **rule)
        assert abs(run.total_bias) < 3.5 * run.total_bias.se + 0.02 * run.total_length
        assert run.total_coverage > 0.93


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_an_item_changes_its_status_at_its_edges(rule):
    noise, x = Independent(SE[:50]), 2 * SHAPE[None, :50]
    selection = read_selection(50, **rule)

    def coefficients(values):
        moved = np.where(np.eye(50, dtype=bool), values.T, x)
        return (selection.keeps(moved, noise) * (1 if selection.direction else np.sign(moved))).diagonal()

    for edge, jump in selection.edges(x, noise):
        assert (coefficients(edge + 1e-9) - coefficients(edge - 1e-9) == jump).all()


def test_shipped_experiments():
    rng = np.random.default_rng(1)
    means = rng.standard_normal(500)
    results = [
        ss.infer(means + rng.standard_normal(500), 1, threshold=1.96, method="naive") for _ in range(100)
    ]
    truth = np.array([means[each.index].sum() for each in results])
    observed, estimate, lower, upper = (
        np.array([getattr(each.total, name) for each in results])
        for name in ("observed", "estimate", "lower", "upper")
    )
    assert observed.mean() > 1.8 * truth.mean() and abs(np.mean(estimate - truth)) < 3
    assert np.mean((lower < truth) & (truth < upper)) >= 0.93 and np.mean(upper - lower) < 52
    assert results[0].average.upper == pytest.approx(upper[0] / len(results[0]))


@pytest.mark.parametrize(
    "options",
    [
        {"se": SE, "k": 4},
        {"se": np.r_[30, SE[1:]], "k": 120},
        {"se": SE, "k": 9, "df": 110},
        {"se": SE, "p_below": 0.3, "control": 3},
        {"se": SE, "ranks": [1, 3, 5, 7, 9]},
        {"cov": 0.5 ** np.abs(np.subtract.outer(range(120), range(120))), "k": 9},
    ],
)
def test_otherwise_joint_limits_are_added(options):
    joint = ss.infer(SHAPE, **options)
    signs = np.sign(joint.observed) if "p_below" in options else 1
    ends = np.sort([signs * joint.lower, signs * joint.upper], axis=0).sum(axis=1)
    for other in ({}, {"cover": "average"}, {"method": "naive"}):
        total = ss.infer(SHAPE, **options, **other).total
        assert (total.lower, total.upper) == pytest.approx(ends) and "adds up limits" in total.guarantee
    assert joint.total.estimate == pytest.approx(np.sum(signs * joint.estimate))


def test_a_control_and_its_covariance_give_one_total():
    direct = ss.infer(SHAPE, SE, control=0, k=10).total
    built = ss.infer(SHAPE[1:] - SHAPE[0], cov=np.diag(SE[1:] ** 2) + SE[0] ** 2, k=10).total
    assert (direct.lower, direct.upper) == pytest.approx((built.lower, built.upper))
    assert "nearly unbiased" in built.guarantee


def test_counts_need_a_few_events_an_arm():
    for trials, kernel in ((50, False), (1000, True)):
        rates = ss.Estimates.from_counts(np.random.default_rng(0).binomial(trials, 0.02, 100), trials)
        total = ss.infer(rates, k=10).total
        assert ("nearly unbiased" in total.guarantee) == (total.unbiased is not None) == kernel


@pytest.mark.parametrize("question", range(len(count_totals.QUESTIONS)))
def test_the_total_of_many_tests_of_counts_covers(question):
    """Both counts of a test are enumerated. Ties are common, since the arms are of one size."""
    found = count_totals.coverages(
        np.array([150, 150]), np.array([0.11, 0.1]), *count_totals.QUESTIONS[question]
    )
    assert len(found) == 2 and min(found) > 0.95


def test_the_total_of_significant_lifts_in_counts_is_unbiased_and_short():
    rng, test, arm = np.random.default_rng(0), np.arange(900) // 3, np.arange(900) % 3
    rates, trials = 0.015 * rng.lognormal(0, 0.2, 900), rng.integers(2000, 4000, 900)
    errors, naive, halves = [], [], []
    for _ in range(25):
        counts = ss.Estimates.from_counts(rng.binomial(trials, rates), trials)
        result = ss.infer(
            counts, by=test, labels=arm, control=0, p_below=0.05, select="largest", estimator="naive"
        )
        truth, total = (rates - rates[3 * test])[result.index].sum(), result.total
        errors.append(total.unbiased - truth)
        naive.append(total.observed - truth)
        halves.append((total.upper - total.lower) / 2)
    assert abs(np.mean(errors)) < 0.12 * np.mean(naive) and np.mean(np.abs(errors) < halves) >= 0.92
    assert np.mean(halves) < 4 * np.std(errors)


def test_the_total_agrees_with_its_rows():
    rng = np.random.default_rng(5)
    for x in rng.normal(0, 1.3, (40, 30)):
        result = ss.infer(x, 1, k=5)
        wide, total = ss.infer(x, 1, k=5, alpha=0.01), result.total
        assert (
            wide.lower.sum() - 1e-9 <= total.lower <= total.estimate <= total.upper <= wide.upper.sum() + 1e-9
        )
        ends = sorted([result.estimate.sum(), total.unbiased])
        assert ends[0] - 1e-9 <= total.estimate <= ends[1] + 1e-9


def test_errors_that_overstate_the_spread_leave_the_total_to_the_rows():
    x = np.random.default_rng(0).normal(0, 0.05, 3000)
    result = ss.infer(x, 1, threshold=0.0)
    assert "too far from the rows" in result.total.guarantee
    assert result.total.estimate == pytest.approx(result.estimate.sum())


def test_under_projection_the_total_holds_for_any_dependence():
    rng = np.random.default_rng(0)
    linked = rng.normal(size=(100, 1)) + 0.1 * rng.normal(size=(100, 60))
    totals = [
        ss.infer(x / np.sqrt(1.01), 1, k=20, method="projection", estimator="naive").total for x in linked
    ]
    assert all(total.lower <= 0 <= total.upper and total.unbiased is None for total in totals)


def test_a_product_of_ratios_past_the_range_of_a_float_is_still_a_number():
    result = ss.infer(
        ss.read(np.exp(np.random.default_rng(0).normal(2, 0.1, 3000)), 0.1, scale="ratio"), k=3000
    )
    assert float(result.total.observed.ln()) == pytest.approx(np.log(result.observed).sum())
    assert "inf" not in repr(result.total) and result.average.estimate == pytest.approx(np.exp(2), rel=0.01)


def test_it_is_printed_and_pickled_and_ignores_later_changes_to_the_input():
    x = SHAPE.copy()
    result = ss.infer(x, SE, k=10, estimator=lambda x: x / 2)
    x[:] = 0
    assert pickle.loads(pickle.dumps(result)).total == ss.infer(SHAPE, SE, k=10, estimator="naive").total
    assert f"Total of the 10 selected: observed {result.observed.sum():.3f}" in str(result)
    assert "Total" not in str(ss.infer(SHAPE, SE))


def test_the_total_of_the_arms_that_beat_their_controls():
    """Sixty experiments each have two arms and a control."""
    rng, group, arm = np.random.default_rng(2), np.arange(180) // 3, np.arange(180) % 3
    means, errors, naive, halves = rng.standard_normal(180), [], [], []
    options = {"by": group, "labels": arm, "control": 0, "p_below": 0.1, "select": "largest"}
    for _ in range(100):
        result = ss.infer(means + rng.standard_normal(180), 1, method="naive", **options)
        truth, total = (means - means[3 * group])[result.index].sum(), result.total
        errors.append(total.estimate - truth)
        naive.append(total.observed - truth)
        halves.append((total.upper - total.lower) / 2)
    assert abs(np.mean(errors)) < 0.1 * np.mean(naive) and np.mean(np.abs(errors) < halves) >= 0.95
    assert np.mean(halves) < 3.5 * np.std(errors)


@pytest.mark.parametrize(
    "errors", [{"se": 1, "versus_mean": True}, {"cov": np.kron(np.eye(30), np.ones((4, 4)))}]
)
def test_the_total_past_a_threshold_allows_for_correlation(errors):
    run = ss.simulate(SHAPE, threshold=0.5, total=True, interval="naive", draws=600, **errors)
    assert abs(run.total_bias) < 3.5 * run.total_bias.se and run.total_coverage > 0.94


def test_design_effects_bound_the_sums_of_the_correlations():
    for se in SE[:9], np.ones(9):
        noise, identity = Independent(se), np.eye(9)
        exact = noise.against(np.zeros(8, int), np.arange(1, 9)), (identity - identity[0])[1:], True
        for derived, contrasts, equal in (
            exact,
            (noise.centred(np.zeros(9, int)), identity - 1 / 9, np.ptp(se) == 0),
        ):
            root = contrasts * se / np.linalg.norm(contrasts * se, axis=1, keepdims=True)
            excess = derived.design_effects() - np.abs(root @ root.T).sum(axis=1)
            assert excess.min() > -1e-12 and (excess.max() < 1e-12) == equal


def test_the_total_allows_for_an_error_that_the_groups_share():
    rng, cov, group = np.random.default_rng(3), 0.9 + 0.1 * np.eye(40), np.arange(40) // 2
    found = [
        ss.infer(x, cov=cov, by=group, method="naive").total
        for x in rng.multivariate_normal(np.zeros(40), cov, 20)
    ]
    assert all(total.lower < 0 < total.upper for total in found)
    assert (
        ss.simulate(np.zeros(40), cov=cov, by=group, total=True, interval="naive", draws=200).total_coverage
        > 0.95
    )
    apart = ss.infer(SHAPE[:40], cov=cov * (group == group[:, None]), by=group)
    assert "nearly unbiased" in apart.total.guarantee


def test_selection_by_a_z_whose_error_is_estimated_keeps_its_coverage():
    rng, trials, totals, intervals = np.random.default_rng(4), np.resize([5000, 3000], 100), [], []
    for _ in range(60):
        rates = ss.Estimates.from_counts(rng.binomial(trials, 0.1), trials)
        total = ss.infer(rates, k=30, rank_by="z", select="smallest", estimator="naive").total
        totals.append(total.lower <= 3 <= total.upper)
    for _ in range(150):
        x, se = rng.normal(100, 1, 2000), np.sqrt(rng.chisquare(100, 2000) / 100)
        hits = ss.infer(x, se, df=np.full(2000, 100), threshold=125, rank_by="z", estimator="naive")
        intervals.append(((hits.lower <= 100) & (hits.upper >= 100)).all())
    assert np.mean(totals) >= 0.95 and np.mean(intervals) >= 0.93


def test_a_small_p_value_needs_more_degrees_of_freedom():
    alone = [ss.infer([7.0, 6.0, 0.0], 1, df=np.full(3, df), p_below=5e-8) for df in (100, 899, 900)]
    assert [each.method for each in alone] == ["simultaneous", "simultaneous", "adaptive"]
    assert ss.infer([7.0, 6.0, 0.0], 1, df=np.full(3, 100), p_below=0.05).method == "adaptive"
