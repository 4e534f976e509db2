import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.inference import ESTIMATORS, METHODS, SET_METHODS
from selinf_sym.inference.methods import balls
from selinf_sym.kernels import bayes_set

THETA = np.array([0.0, 0.5, 1.0, 3.0, -2.0, 2.5])
Z = stats.norm.ppf(0.975)


def near(estimate, truth):
    return np.all(np.abs(estimate.value - truth) <= 4 * estimate.se)


class Pickling:
    """An executor that sends each task through pickle, as a cluster would."""

    def submit(self, function, *args):
        result = function(*pickle.loads(pickle.dumps(args)))
        return type("Done", (), {"result": lambda: result})


def draws_of(theta, se, draws):
    seen = []
    ss.simulate(theta, se=se, estimator=lambda x: (seen.append(x), x)[1], draws=draws)
    return seen[-1]


def test_the_naive_interval_at_equal_means():
    run = ss.simulate(np.zeros(10), interval="naive", se=3, draws=50_000)
    exact = 0.975**10 - 0.025**10
    assert near(run.coverage, exact)
    assert run.coverage.se == pytest.approx(np.sqrt(exact * (1 - exact) / 50_000), rel=0.02)
    assert (run.size, run.size.se) == (pytest.approx(6 * Z, rel=1e-12), pytest.approx(0, abs=1e-15))
    assert run.loss.value == pytest.approx(2 * Z * stats.norm.pdf(Z) - run.coverage.value, rel=1e-12)


def test_the_bias_and_error_of_order_statistics():
    run = ss.simulate([7, 7, 7], 3, estimator="naive", draws=50_000)
    shift, extra = 1.5 / np.sqrt(np.pi), np.sqrt(3) / (2 * np.pi)
    assert near(run.bias_by_rank, np.array([shift, 0, -shift])) and near(run.bias, 0)
    assert near(run.mse_by_rank, 1 + extra * np.array([1, -2, 1])) and near(run.mse, 1)
    assert run.coverage is None and run.size is None and run.loss is None
    assert near(ss.simulate([7, 7, 7], ranks=[3], estimator="naive", select="smallest").bias, shift)


def test_a_ball_has_its_exact_coverage_volume_and_loss():
    run, h = ss.simulate(THETA, 2, region="proved", draws=50_000), ss.radius(6, 2)
    assert near(run.coverage, ss.coverage(THETA, 2, h))
    assert run.size.value == pytest.approx(np.pi * h * h, rel=1e-12)
    # For k = 2, b = alpha / (2 pi).
    assert run.loss.value == pytest.approx(0.05 * h * h / 2 - run.coverage.value, rel=1e-12)


@pytest.mark.parametrize(("se", "select"), [(np.geomspace(0.1, 10, 20), "largest"), (1, "absolute")])
def test_the_default_set_covers_with_unequal_errors_or_absolute_selection(se, select):
    run = ss.simulate(np.zeros(20), 3, region="proved", se=se, select=select, draws=40_000)
    assert run.coverage.value > 0.95 - 4 * run.coverage.se


@pytest.mark.parametrize("method", SET_METHODS)
def test_a_named_region_is_confidence_set_on_each_draw(method):
    options = {"cubature": {"m": 2}, "normal_bayes": {"tau": 2}}.get(method, {}) | {"alpha": 0.1}
    options["k"] = 1 if method == "qiu_hwang" else 2
    sets = [ss.confidence_set(x, 0.8, method=method, **options) for x in draws_of(THETA, 0.8, 4)]
    run = ss.simulate(THETA, se=0.8, region=method, draws=4, executor=Pickling(), **options)
    assert run.coverage.value == np.mean([each.contains(THETA[each.index]) for each in sets])
    assert run.size.value == pytest.approx(np.mean([each.volume for each in sets]), rel=1e-10)
    assert run.bias.value == pytest.approx(np.mean([each.center - THETA[each.index] for each in sets]))


@pytest.mark.parametrize("method", METHODS)
def test_a_named_interval_is_infer_on_each_draw(method):
    results = [ss.infer(x, 2, method=method, estimator="naive") for x in draws_of(THETA, 2, 3)]
    run = ss.simulate(THETA, se=2, interval=method, draws=3, executor=Pickling())
    assert run.size.value == pytest.approx(np.mean([each.upper - each.lower for each in results]), rel=1e-4)


@pytest.mark.parametrize("name", sorted(set(ESTIMATORS) - {"conditional_likelihood"}))
def test_a_named_estimator_is_infer_on_each_draw(name):
    select = "absolute" if name == "truncated_mle" else "largest"
    results = [ss.infer(x, 2, estimator=name, select=select) for x in draws_of(THETA, 2, 3)]
    run = ss.simulate(THETA, se=2, estimator=name, select=select, draws=3, executor=Pickling())
    squares = [(each.estimate - THETA[each.index]) ** 2 for each in results]
    assert run.mse.value == pytest.approx(np.mean(squares), rel=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"p_below": 0.05, "cover": "average"},
        {"fdr": 0.3, "select": "largest"},
        {"k": 2, "rank_by": "z", "control": 1},
        {"threshold": 2.5, "versus_mean": True},
    ],
    ids=str,
)
def test_every_rule_is_infer_on_each_draw(options):
    se = np.linspace(1, 2, 6)
    means = THETA - THETA[1] * ("control" in options) - THETA.mean() * ("versus_mean" in options)
    results = [ss.infer(x, se, alpha=0.4, **options) for x in draws_of(THETA, se, 12)]
    run = ss.simulate(THETA, se=se, alpha=0.4, total=True, draws=12, executor=Pickling(), **options)
    misses = [(each.lower > means[each.index]) | (each.upper < means[each.index]) for each in results]
    assert run.coverage == pytest.approx(np.mean([not miss.any() for miss in misses]))
    assert run.false_coverage == pytest.approx(np.mean([miss.sum() / max(miss.size, 1) for miss in misses]))
    assert run.bias == pytest.approx(
        np.mean([np.mean(r.estimate - means[r.index]) for r in results if len(r)])
    )
    assert run.total_length == pytest.approx(
        np.mean([each.total.upper - each.total.lower for each in results])
    )
    assert run.undefined == 0 and (run.selected or 2) == pytest.approx(np.mean(list(map(len, results))))


def test_errors_are_drawn_with_the_covariance():
    run = ss.simulate([0, 0], cov=[[4, 3], [3, 4]], estimator="naive", draws=20_000)
    assert near(run.bias, 1 / np.sqrt(np.pi))


def test_a_rule_that_never_selects():
    run = ss.simulate([0, 0], threshold=99, total=True, draws=10)
    assert (run.selected, run.coverage, run.total_coverage, run.undefined) == (0, 1, 1, 0) and np.isnan(
        run.length
    )


def test_functions_match_their_named_twins():
    def numbers(**procedure):
        return ss.simulate(THETA, 2, se=np.arange(1.0, 7), draws=500, **procedure).to_frame().to_numpy()

    def in_place(x, errors):
        errors *= Z
        x -= errors
        return x, x + 2 * errors

    h = np.sqrt(stats.chi2.ppf(0.95, 2))
    assert numbers(region=lambda x, se: (x, h * se)) == pytest.approx(numbers(region="naive"))
    assert numbers(interval=in_place, estimator=lambda x: x) == pytest.approx(
        numbers(interval="naive", estimator="naive")
    )
    assert numbers(estimator=ss.james_stein) == pytest.approx(numbers(estimator="james_stein"))


def test_a_measure_is_a_number_with_an_error():
    run = pickle.loads(pickle.dumps(ss.simulate(THETA, 2, interval="simultaneous", draws=1000)))
    assert 0.95 < run.coverage < 1 and f"{2 * run.coverage:.3f}" == f"{2 * run.coverage.value:.3f}"
    assert run.coverage.se == pytest.approx(np.sqrt(run.coverage * (1 - run.coverage) / 999))
    assert min(run.coverage_by_rank) >= run.coverage
    assert run.coverage_by_rank[1:][0].se == run.coverage_by_rank.se[1]


@pytest.mark.parametrize(
    ("single", "twin"),
    [
        ({"estimator": lambda x: x.mean()}, {"estimator": lambda x: x.mean(1, keepdims=True)}),
        ({"estimator": lambda x: x[0]}, {"estimator": lambda x: x[:, :1]}),
        ({"estimator": lambda x: x / len(x)}, {"estimator": lambda x: x / 6}),
        ({"estimator": lambda x: x[:, :1] + x.max()}, {"estimator": lambda x: (x[:, 0] + x.max(1))[:, None]}),
        ({"estimator": ss.cohen_sackrowitz}, {"estimator": "cohen_sackrowitz"}),
        ({"interval": lambda x: ss.infer(x, 2, method="venter")}, {"interval": "venter"}),
        ({"region": ss.confidence_set}, {"region": "proved"}),
    ],
)
def test_a_function_of_one_data_set_never_mixes_the_draws(single, twin):
    ours, theirs = (ss.simulate(THETA, se=2, draws=12, **each).to_frame() for each in (single, twin))
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_a_vectorised_function_is_called_on_whole_chunks():
    assert draws_of(THETA, 1, 500).shape == (500, 6)


def test_undefined_radii_are_counted_as_misses_and_reported():
    run = ss.simulate(np.zeros(50), 5, region="eb_normal", draws=20_000)
    assert run.undefined / 20_000 == pytest.approx(stats.chi2.cdf(48, 50), abs=0.014)
    assert run.coverage.value <= 1 - run.undefined / 20_000 + 1e-12 and np.isfinite(run.size.value)
    assert f"no answer in {run.undefined} of 20000 draws, where neither" in repr(run)


def test_nan_infinite_and_empty_answers():
    half = ss.simulate([0], estimator=lambda x: np.where(x > 0, x, np.nan))
    assert abs(half.undefined - 5000) < 200 and near(half.bias, np.sqrt(2 / np.pi))
    no_center = ss.simulate([0], region=lambda x: (np.where(x > 0, x, np.nan), 1), estimator="naive")
    assert no_center.undefined == half.undefined and "the function returned NaN" in no_center.notes[0]
    one_sided = ss.simulate([0], interval=lambda x: (x, np.inf))
    assert near(one_sided.coverage, 0.5) and one_sided.size.value == np.inf
    empty = ss.simulate([0], interval=lambda x: (x + 1, x - 1))
    assert (empty.coverage.value, empty.size.value, empty.loss.value, empty.undefined) == (0, 0, 0, 0)


def test_a_volume_beyond_float64_is_withheld_and_the_loss_is_not():
    run = ss.simulate(np.zeros(400), 400, region="naive", se=1e6, draws=100)
    assert run.size is None and "outside the range" in run.notes[0] and np.isfinite(run.loss.value)


def test_the_seed_fixes_the_result_and_chunks_do_not_repeat():
    def bias(seed, draws):
        return ss.simulate(np.zeros(2**17), estimator="naive", draws=draws, seed=seed).bias.value

    assert bias(1, 2) == bias(1, 2) != bias(2, 2)
    assert bias(1, 4) != pytest.approx(bias(1, 2))


def test_labelled_means_align_their_errors_and_all_compete():
    theta, se = pd.Series({"const": 100.0, "b": 0.0}), pd.Series({"b": 1.0, "const": 5.0})
    assert ss.simulate(theta, se=se, interval="naive", draws=10).size.value == pytest.approx(10 * Z)


def test_memory_is_bounded_and_the_radius_is_computed_once(monkeypatch):
    calls = []
    monkeypatch.setattr(balls, "ball_radius", lambda *args: calls.append(args) or 4.0)
    tracemalloc.start()
    ss.simulate(np.zeros(100), 3, region="proved", draws=60_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12e6 and len(calls) == 1


def test_progress_goes_to_standard_error(capsys):
    ss.simulate(THETA, estimator="naive", draws=10, progress=True)
    out, err = capsys.readouterr()
    assert not out and "100%" in err


def test_the_loss_comes_from_the_kernel(monkeypatch):
    formula = bayes_set.log_volume_price.formula
    monkeypatch.setattr(bayes_set.log_volume_price, "formula", lambda *args: formula(*args) + 1)
    run = ss.simulate([0], interval="naive", draws=10)
    assert run.loss.value + run.coverage.value == pytest.approx(np.e * 2 * Z * stats.norm.pdf(Z))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "say what to simulate"),
        ({"interval": "naive", "region": "naive"}, "not both"),
        ({"interval": "proved"}, "interval must be one of"),
        ({"region": "proved", "ranks": [2]}, "first k ranks"),
        ({"region": lambda x: (x, 1), "p_below": 0.1}, "fixed number of items"),
        ({"region": "proved", "tau": 1}, "tau is the scale"),
        ({"region": "normal_bayes", "estimator": "horseshoe", "tau": 1}, "cannot serve both"),
        ({"interval": "naive", "m": 1}, "m is the order"),
        ({"region": "proved", "k": 7}, "k must be at most"),
        ({"region": "proved", "draws": 1}, "draws must be at least 2"),
        ({"region": "proved", "draws": 1e13}, "past the limit"),
        ({"region": "proved", "se": np.eye(6)}, "covariance as cov"),
        ({"region": "proved", "se": 1e-150, "theta": [0]}, "se must be between 1e-100"),
        ({"region": "proved", "seed": -1}, "seed"),
        ({"region": "proved", "executor": 4}, "executor must be"),
        ({"region": "proved", "theta": [0, np.inf]}, "theta must be finite"),
        ({"region": "proved", "theta": [0, 1e20]}, "theta must be within"),
        ({"region": "proved", "theta": [[0, 1]]}, "one mean for each item"),
        ({"region": "proved", "theta": lambda rng, draws: np.zeros(5)}, "must return shape"),
        ({"region": "proved", "theta": lambda rng, draws: np.full((draws, 5), 1e20 * (draws > 1))}, "within"),
        ({"region": lambda x: (x, -1)}, "semi_axes must be at least 0"),
        ({"region": lambda x: x}, r"must return \(center, semi_axes\)"),
        ({"estimator": lambda x: x[:, :2], "k": 2}, "original order"),
        ({"estimator": lambda x: x.max(1), "draws": 6}, "as a column"),
        ({"estimator": lambda x: np.sort(x)[::-1][:2], "k": 2}, "original order"),
        ({"interval": ss.infer, "k": 2}, "selects other items"),
        ({"estimator": lambda x: None}, "real numbers"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.simulate(**{"theta": THETA, **arguments})
