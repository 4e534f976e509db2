import io
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special

import selinf_sym as ss
from benchmarks.shrinkage import draw, normals, studies
from selinf_sym.cli.app import main
from selinf_sym.inference.shrinkage import posterior

RNG = np.random.default_rng(0)
SE, KNOWN, GROUP = RNG.lognormal(0, 0.5, 60), RNG.standard_normal((60, 2)), np.arange(60) // 4
X, ARMS = RNG.normal(KNOWN[:, 0], np.hypot(1, SE)), np.array(list("abcd") * 15)
TABLE = pd.DataFrame({"test": GROUP, "arm": ARMS, "estimate": X, "se": SE, "income": KNOWN[:, 0]})
COUNTS = pd.DataFrame({"test": GROUP, "arm": ARMS, "visitors": 400, "conversions": RNG.poisson(6 * SE)})
STUDIES = dict(studies(RNG.lognormal(0, 0.75, 500)))
GROUPED = {"by": "test", "control": "a"}


@pytest.mark.parametrize("name", STUDIES)
def test_intervals_cover_all_the_items_and_the_top_tenth(name):
    rng, law, shares = np.random.default_rng(1), normals((0.7, 0, 0.4), (0.3, 1, 2)), []
    for _ in range(20):
        result, truth = STUDIES[name](rng, draw(law, rng, 200))
        covers = (result.lower <= truth) & (truth <= result.upper)
        shares.append([covers.mean(), covers[np.argsort(-result.observed)[:20]].mean()])
    # 400 top items leave a standard error of 0.011.
    assert (np.mean(shares, axis=0) > [0.93, 0.91]).all() and np.mean(shares) < 0.985


def test_true_zeros_get_high_false_sign_rates_and_the_calls_are_right():
    rng = np.random.default_rng(2)
    truth = 3 * rng.standard_normal(5000) * (rng.random(5000) < 0.2)
    result = ss.shrink(rng.normal(truth), 1)
    called = result.false_sign_rate < 0.2
    assert np.median(result.false_sign_rate[truth == 0]) > 0.8
    wrong = np.sign(result.estimate) != np.sign(truth)
    assert wrong[called].mean() == pytest.approx(result.false_sign_rate[called].mean(), abs=0.02)


def test_two_arm_tests_learn_from_each_other():
    rng = np.random.default_rng(3)
    lifts = 2.5 * rng.standard_normal(1500) * (rng.random(1500) < 0.3)
    x = rng.normal(rng.normal(0, 50, (1500, 1)) + np.outer(lifts, [0, 1]), np.sqrt(0.5)).ravel()
    result = ss.shrink(x, np.sqrt(0.5), by=np.arange(3000) // 2, labels=["a", "b"] * 1500, control="a")
    d = result.observed
    real = special.expit(np.log(0.3 / 0.7 / np.sqrt(7.25)) + d**2 / 2 * 6.25 / 7.25)
    assert np.mean((result.estimate - real * d * 6.25 / 7.25) ** 2) < 0.01
    assert np.median(result.false_sign_rate[lifts == 0]) > 0.7


@pytest.mark.parametrize("events", [0.3, 30])
def test_counts_come_close_to_the_true_beta_prior(events):
    rng = np.random.default_rng(4)
    trials, a, b = rng.integers(300, 3000, 800), 3, 3000 / events
    rates = rng.beta(a, b, 800)
    hits = rng.binomial(trials, rates)
    found = ss.shrink(ss.Estimates.from_counts(hits, trials))
    best = np.mean(((a + hits) / (a + b + trials) - rates) ** 2)
    assert np.mean((found.estimate - rates) ** 2) < 1.1 * best and found.lower.min() >= 0


@pytest.mark.parametrize("cause", ["covariate", "trend", "spread"])
def test_the_prior_learns_what_the_means_depend_on(cause):
    rng = np.random.default_rng(5)
    se, known = rng.lognormal(0, 0.75, 800), rng.standard_normal(800)
    centre = {"covariate": 2 * known, "trend": np.log(se), "spread": 0}[cause]
    spread = se if cause == "spread" else 0.5
    x = rng.normal(centre, np.hypot(se, spread))
    result, kept = ss.shrink(x, se, covariates=known), spread**2 / (spread**2 + se**2)
    assert np.mean((result.estimate - centre - kept * (x - centre)) ** 2 / (kept * se**2)) < 0.1
    said = {
        "covariate": "by (1.9|2)",
        "trend": r"by 0\.[67]\d* as the standard error doubles",
        "spread": "power",
    }
    assert pd.Series(result.prior.findings).str.findall(said[cause]).map(len).any()


def test_rates_with_their_own_errors_do_not_pass_for_a_trend():
    rng = np.random.default_rng(6)
    trials = rng.integers(500, 2500, 400)
    x = rng.binomial(trials, 0.015) / trials
    result = ss.shrink(x, np.sqrt(x * (1 - x) / trials))
    assert "doubles" not in str(result.prior)
    assert np.mean((result.lower < 0.015) & (result.upper > 0.015)) > 0.95


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TABLE.drop(columns=["test", "arm"]), {"covariates": "income"}),
        (TABLE, GROUPED),
        (TABLE, {"by": "test", "versus_mean": True}),
        (COUNTS, GROUPED),
        (COUNTS, GROUPED | {"relative": True}),
    ],
)
def test_infer_starts_from_the_same_estimate_and_row_order_does_not_matter(data, options):
    result, chosen = ss.shrink(data, **options), ss.infer(data, k=2, estimator="smoothed", **options)
    assert chosen.estimate == pytest.approx(
        result.estimate[result.index.searchsorted(chosen.index)], abs=1e-12
    )
    backward = ss.shrink(data[::-1], **options)
    for name in "estimate", "sd", "lower", "upper", "false_sign_rate":
        assert getattr(backward, name)[::-1] == pytest.approx(getattr(result, name), abs=1e-6)


@pytest.mark.parametrize("unit", [-1, 1e-150, -3e150])
@pytest.mark.parametrize(
    "options", [{}, {"by": GROUP, "labels": ARMS, "control": "a"}, {"covariates": KNOWN}]
)
def test_units_and_mirror_image(options, unit):
    plain, moved = ss.shrink(X, SE, **options), ss.shrink(X * unit, SE * abs(unit), **options)
    assert moved.estimate / unit == pytest.approx(plain.estimate, abs=1e-8)
    assert (moved.lower if unit > 0 else moved.upper) / unit == pytest.approx(plain.lower, abs=1e-6)
    assert moved.false_sign_rate == pytest.approx(plain.false_sign_rate, abs=1e-8)


@pytest.mark.parametrize("table", [TABLE, COUNTS])
def test_differences_are_linear_in_the_arms_for_every_draw(table):
    arms = ss.read(table, by="test")
    draws, everyone = np.stack([arms.x, arms.x[::-1]]), np.tile(np.arange(60), (2, 1))
    means = posterior(arms, draws).mean(everyone)
    assert means[0] == pytest.approx(ss.shrink(arms).estimate, abs=1e-6)
    for data in arms.against(np.arange(0, 60, 4)), arms.versus_mean():
        fitted, index = posterior(data, draws), np.array([[3, 7], [0, 44]])
        expected = np.take_along_axis(data.competing(means), index, 1)
        weights, centres, _ = fitted.mixture(index)
        assert fitted.mean(index) == pytest.approx(expected, abs=1e-12)
        assert np.vecdot(weights, centres) == pytest.approx(expected, abs=1e-12)


def test_items_far_apart_keep_their_usual_intervals():
    x, se = 1e4 * np.arange(5.0) ** 2, np.array([1, 1, 30, 2, 0.5])
    for options in {}, {"control": 0}, {"versus_mean": True}, {"by": np.arange(5)}:
        result = ss.shrink(x, se, **options)
        assert result.estimate == pytest.approx(result.observed, abs=0.1)
        assert result.upper - result.lower == pytest.approx(3.92 * result.se, rel=0.01)


def test_an_error_that_all_share_widens_the_intervals_and_moves_no_estimate():
    own, shared = ss.shrink(X[:20], SE[:20]), ss.shrink(X[:20], cov=np.diag(SE[:20] ** 2) + 4)
    assert shared.estimate == pytest.approx(own.estimate)
    assert shared.sd**2 == pytest.approx(own.sd**2 + 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": np.r_[np.nan, KNOWN[1:, 0]]}, "must be a finite number"),
        ({"covariates": {"a": KNOWN[:, 0], "b": 3 - 2 * KNOWN[:, 0]}}, "'b' is collinear with 'a'"),
        ({"covariates": {"a": np.full(60, 0.1)}}, "'a' is constant"),
        ({"covariates": {"a": GROUP / 10}, "by": GROUP}, "constant within each group"),
        ({"covariates": RNG.standard_normal((60, 30))}, "too many covariates.*at most 29"),
        ({"interval": "robust", "by": GROUP}, "independent estimates"),
        ({"interval": "exact"}, "must be one of"),
        ({"alpha": 0.95}, "alpha must be between"),
        ({"fdr": 0.1}, "needs top="),
        ({"top": 61}, "top = 61 is past"),
        ({"top": 3, "fdr": 5}, "fdr must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        ss.shrink(X, SE, **options)


def test_the_command_gives_the_same_table_and_a_plot(tmp_path, capsys):
    TABLE.to_csv(path := tmp_path / "arms.csv", index=False)
    options = (
        f"--by test --control a --covariate income --top 5 --fdr 0.5 --format csv --plot {tmp_path}/a.svg"
    )
    assert main(["shrink", str(path), *options.split()]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    result = pickle.loads(pickle.dumps(ss.shrink(TABLE, covariates="income", top=5, fdr=0.5, **GROUPED)))
    frame = result.to_frame()
    assert printed.iloc[:, 3:-1].to_numpy() == pytest.approx(frame.iloc[:, 3:-1].to_numpy())
    assert (printed["picked"] == "yes").tolist() == frame["picked"].tolist()
    assert (tmp_path / "a.svg").stat().st_size and "None is proved" in result.guarantee


def test_the_prior_prints_and_plots_as_it_was_made():
    rng = np.random.default_rng(7)
    result = ss.shrink(rng.normal(10, np.hypot(2, 1), 3000), 1)
    row = [column[0] for column in result.prior.to_table().columns.values()]
    assert row == pytest.approx([6.08, 8.65, 10, 11.35, 13.92, 0], abs=0.25)
    ax = result.plot()
    assert np.array_equal(ax.collections[0].get_offsets(), np.c_[result.observed, result.estimate])
    density, edges, _ = ax.figure.axes[1].patches[1].get_data()
    assert density.max() == pytest.approx(0.2, abs=0.03) and density @ np.diff(edges) == pytest.approx(
        1, abs=0.02
    )
