"""Another outcome of the selected items, against a slow computation from the definition and by simulation."""

import numpy as np
import pytest
from scipy import optimize, stats

import selinf_sym as ss

RNG = np.random.default_rng(0)
X, Y = np.array([0.3, 2.1, -0.4, 1.7, 0.9, 2.6]), RNG.normal(size=6)
SX, SY = RNG.uniform(0.6, 1.5, (2, 6))
NAMES = list("abcdef")


def slow_limits(x, y, cross, variance, j, keeps, share, average, alpha=0.05):
    """Find the steps along the line by bisection, and the outermost accepted means on a grid."""
    s, p, slopes = np.sqrt(variance), x.size, cross[:, j] / variance

    def size(w):
        mask = keeps(x + slopes * (w - y))
        return mask[j] * mask.sum()

    grid = y + s * np.linspace(-16, 16, 3201)
    sizes = np.array([size(w) for w in grid])
    changes = np.flatnonzero(np.diff(sizes))
    ends = [
        optimize.bisect(lambda w, at=at: (size(w) == sizes[at]) - 0.5, *grid[at : at + 2]) for at in changes
    ]
    low, high, sizes = np.r_[-np.inf, ends], np.r_[ends, np.inf], sizes[np.r_[0, changes + 1]]
    inverse = np.divide(1, sizes, out=np.zeros(sizes.size), where=sizes > 0)

    def excess(t):
        def mass(a, b):
            return np.maximum(stats.norm.cdf(b, t, s) - stats.norm.cdf(a, t, s), 0)

        r = abs(y - t)
        missed = mass(low, np.minimum(high, t - r)) + mass(np.maximum(low, t + r), high)
        return missed @ (inverse if average else sizes > 0) - alpha * (
            (1 - share) * mass(low, high) @ inverse + share / p
        )

    means = y + s * np.linspace(-6, 6, 241)
    accepted = np.flatnonzero([excess(t) >= 0 for t in means])
    lower, upper = (optimize.brentq(excess, *means[at : at + 2]) for at in (accepted[0] - 1, accepted[-1]))
    return min(lower, y - s * stats.norm.isf(alpha)), max(upper, y + s * stats.norm.isf(alpha))


@pytest.mark.parametrize("corr", [0.6, -0.8, np.linspace(-0.5, 0.9, 6)], ids=["0.6", "-0.8", "each"])
@pytest.mark.parametrize("base", [{}, {"control": "a"}, {"versus_mean": True}], ids=str)
@pytest.mark.parametrize("rule", [{"k": 2}, {"threshold": 0.5, "cover": "average"}], ids=str)
def test_the_limits_are_those_of_the_definition(corr, base, rule):
    eye = np.eye(6)
    contrast = (eye - eye[0])[1:] if "control" in base else eye - bool(base) / 6
    xx, xy, yy = (contrast * part @ contrast.T for part in (SX**2, corr * SX * SY, SY**2))
    share = 0.3 * np.abs(xy / np.sqrt(np.outer(xx.diagonal(), yy.diagonal()))).max()
    result = ss.infer(X, SX, labels=NAMES, outcome=ss.read(Y, SY), corr=corr, **base, **rule)

    def keeps(x):
        return x >= np.sort(x)[-2] if "k" in rule else x > 0.5

    for row, j in enumerate(result.index - ("control" in base)):
        y = (contrast @ Y)[j]
        expected = slow_limits(contrast @ X, y, xy, yy[j, j], j, keeps, share, "cover" in rule)
        np.testing.assert_allclose(
            [result.lower[row], result.upper[row], result.observed[row]], [*expected, y], atol=1e-6
        )


def test_a_matrix_of_correlations_gives_what_its_parts_do():
    plain = ss.infer(X, SX, outcome=ss.read(Y, SY), corr=0.5, k=2, control=0)
    matrix = ss.infer(X, SX, outcome=ss.read(Y, SY), corr=0.5 * np.eye(6), k=2, control=0)
    np.testing.assert_allclose(matrix.to_frame().to_numpy(float), plain.to_frame().to_numpy(float), atol=1e-7)


def test_an_unrelated_outcome_pays_nothing_and_the_same_one_pays_in_full():
    unrelated = ss.infer(X, SX, outcome=ss.read(Y, SY), corr=0)
    np.testing.assert_allclose(
        [unrelated.lower, unrelated.upper], [unrelated.naive_lower, unrelated.naive_upper], atol=1e-7
    )
    assert unrelated.estimate == unrelated.observed and unrelated.first == X.max()
    same, plain = ss.infer(X, SX, outcome=ss.read(X, SX), corr=1, p_below=0.1), ss.infer(X, SX, p_below=0.1)
    for name in "estimate", "lower", "upper", "p_adjusted":
        np.testing.assert_allclose(getattr(same, name), getattr(plain, name), atol=1e-7)


def test_without_a_correlation_the_outcome_gets_projection():
    result, projected = ss.infer(X, SX, outcome=ss.read(Y, SY)), ss.infer(Y, SY, k=6, method="projection")
    assert result.method == "projection" and "any correlation" in str(result)
    assert result.lower[0] == projected.lower[projected.index == 5][0]


@pytest.mark.parametrize(("p", "corr", "length"), [(5, 0.6, 4.51), (100, 0.01, 3.96), (100, 0.6, 5.40)])
def test_the_winner_is_covered_at_the_length_of_the_trials(p, corr, length):
    run = ss.simulate(np.zeros(p), outcome=np.zeros(p), corr=corr, interval="default", draws=10_000)
    assert run.coverage > 0.94 and run.length == pytest.approx(length, abs=0.04)


@pytest.mark.parametrize("rule", [{"k": 8}, {"k": 8, "control": 0}, {"p_below": 0.3}], ids=str)
def test_the_estimates_and_the_total_lose_the_luck_that_they_share(rule):
    options = {"outcome": np.linspace(-1, 1, 40), "corr": -0.7, "draws": 300, "total": True, **rule}
    run, naive = (ss.simulate(np.zeros(40), estimator=name, **options) for name in ("default", "naive"))
    assert run.coverage > 0.93 and run.total_coverage > 0.93
    assert abs(naive.total_bias) < 3.5 * naive.total_bias.se + 0.3 and run.mse < naive.mse


def test_the_correlation_is_worked_out_from_the_same_rows():
    arm, shared = np.arange(3000) % 3, RNG.normal(size=3000)
    first, second = shared + RNG.normal(size=3000), 5 - 2 * shared + RNG.normal(size=3000)
    x, y = (ss.Estimates.from_samples(values, arm) for values in (first, second))
    corr = [np.corrcoef(first[arm == each], second[arm == each])[0, 1] for each in range(3)]
    found, given = (ss.infer(x, outcome=y, control=0, corr=each) for each in (None, corr))
    assert found.method == "adaptive" and "worked out" in str(found)
    np.testing.assert_allclose([found.lower, found.upper], [given.lower, given.upper], rtol=1e-6)


def test_groups_are_a_loop_and_labels_are_matched():
    group, labels = np.arange(6) // 3, list("ABCABC")
    backwards = ss.read(Y[::-1], SY[::-1], labels=labels[::-1], by=group[::-1])
    together = ss.infer(X, SX, labels=labels, by=group, control="A", outcome=backwards, corr=0.5)
    for row, part in enumerate([slice(3), slice(3, 6)]):
        share = ss.infer(X[part], SX[part], control=0, outcome=ss.read(Y[part], SY[part]), corr=0.5)
        np.testing.assert_allclose(
            [together.lower[row], together.upper[row]], [*share.lower, *share.upper], atol=0.01
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": ss.read({"a": 1, "b": 2}, 1)}, "has no item labelled 'c'"),
        ({"corr": 1.2}, "from -1 to 1"),
        ({"corr": [0.1, 0.2]}, "one for each of 6 arms"),
        ({"corr": np.full((6, 6), 0.9)}, "corr is impossible"),
        ({"se": None, "cov": np.eye(6) + 1, "corr": 0.5}, "corr must be a matrix"),
        ({"outcome": None, "corr": 0.5}, "corr= goes with outcome="),
        ({"outcome": list(Y)}, r"in outcome=: .* ss.read\(values, se\)"),
        ({"method": "adaptive"}, "correlations are unknown"),
        ({"method": "zoom"}, "with an outcome, method must be one of"),
        ({"followup": ss.read(Y, 1)}, "not both"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        ss.infer(X, **{"se": SX, "labels": NAMES, "outcome": ss.read(Y, SY)} | options)
