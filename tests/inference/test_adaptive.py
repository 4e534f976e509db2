"""Adaptive limits against reference values and a dense scan, and their coverage."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import ndtr, ndtri

import selinf_sym as ss
from selinf_sym.inference import prepare
from selinf_sym.inference.methods.adaptive import acceptance
from selinf_sym.kernels import adaptive as kernels

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "adaptive.json").read_text())
RULES = [
    {"k": 1},
    {"k": 3, "select": "smallest"},
    {"k": 2, "select": "absolute"},
    {"k": 2, "rank_by": "z"},
    {"k": 2, "rank_by": "z", "select": "absolute"},
    {"threshold": 0.5},
    {"threshold": 1.5, "select": "absolute"},
    {"threshold": -1, "select": "smallest", "rank_by": "z"},
    {"p_below": 0.05},
    {"p_below": 0.2, "select": "largest"},
    {"fdr": 0.3},
    {"fdr": 0.3, "select": "smallest"},
]


def picked(x, se, k=None, ranks=None, threshold=None, p_below=None, fdr=None, select=None, rank_by=None):
    """The rule, from its definition, along the last axis."""
    by_p = p_below or fdr
    side = {"largest": np.positive, "smallest": np.negative}.get(select or (not by_p and "largest"), np.abs)
    score = side(x / se if by_p or rank_by else x)
    if threshold is not None:
        return score > side(threshold)
    if p_below:
        return 2 * ndtr(-score) < p_below
    if fdr:
        return stats.false_discovery_control(np.minimum(2 * ndtr(-score), 1), axis=-1) <= fdr
    return np.isin(np.argsort(np.argsort(-score)) + 1, ranks or range(1, k + 1))


def pieces(x, cov, j, rule):
    """Return rows of (start, end, size) on item j's line, from the rule's answer between all crossings."""
    se, p = np.sqrt(np.diag(cov)), x.size
    b = cov[j] / cov[j, j]
    unit = se if "rank_by" in rule or "p_below" in rule or "fdr" in rule else np.ones(p)
    value, rate = x / unit, b / unit
    levels = [rule.get("threshold", 0), ndtri(rule.get("p_below", 1) / 2)]
    levels = np.r_[levels, ndtri(rule.get("fdr", 1) * np.arange(1, p + 1) / (2 * p))][:, None]
    with np.errstate(all="ignore"):
        cuts = [(s * levels - value) / rate for s in (1, -1)]
        cuts += [(s * value[j] - value) / (rate - s * rate[j]) for s in (1, -1)]
    cuts = np.concatenate([cut.ravel() for cut in cuts])
    cuts = np.unique(np.r_[-1e3, cuts[np.abs(cuts) < 1e3], 1e3])
    masks = picked(x + np.outer(cuts[1:] + cuts[:-1], b) / 2, se, **rule)
    return [(x[j] + a, x[j] + c, m.sum()) for (a, c), m in zip(pairwise(cuts), masks, strict=True) if m[j]]


def reserve(t, x, cov, j, alpha, rule):
    """The lower bound on E g_j at the means t."""
    se, p, k = np.sqrt(np.diag(cov)), x.size, rule.get("k")
    if not k or rule.get("select") == "absolute" or np.count_nonzero(cov) > p:
        return 1 / p
    if "rank_by" in rule:
        t, x, se = t / se[j], x / se, np.ones(p)
    if rule.get("select") == "smallest":
        t, x = -t, -x
    order, margin = np.argsort(-x), ndtri(1 - alpha / p) + 1.2
    v = x[order[k]] + 2 * np.arange(5) * np.median(se[order[: k + 1]])
    n = k + ndtr((x[order[k:]] - v[:, None]) / se[order[k:]] + margin).sum(1) + np.r_[ndtr(-margin), [0] * 4]
    cap = np.sort(np.delete(x, j))[1 - k] if k > 1 else np.inf
    steps = sum((1 / n[i] - 1 / n[i - 1]) * ndtr((t - v[i]) / se[j]) for i in range(1, 5) if v[i] <= cap)
    return ndtr(((t - v[0]) / se[j] + margin) / 2**0.5) / n[0] + steps


def accepted(t, x, cov, j, alpha, cover, rule):
    s, far = cov[j, j] ** 0.5, np.abs(x[j] - t)

    def mass(low, high):
        low, high = (low - t) / s, (np.maximum(high, low) - t) / s
        return np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low))

    miss = share = 0
    for low, high, size in pieces(x, cov, j, rule):
        tails = mass(low, np.minimum(high, t - far)) + mass(np.maximum(low, t + far), high)
        miss, share = miss + tails / (size if cover == "average" else 1), share + mass(low, high) / size
    return (miss >= alpha * (0.7 * share + 0.3 * reserve(t, x, cov, j, alpha, rule))) | (
        far <= -ndtri(alpha) * s
    )


def random_case(seed, rule):
    rng = np.random.default_rng(seed)
    p = rng.integers(4, 12)
    loadings = rng.normal(size=(p, 2)) * rng.choice([0.3, 2]) * (seed % 2 and "fdr" not in rule)
    cov = np.diag(rng.lognormal(0, 0.7, p) ** 2) + loadings @ loadings.T
    x = rng.choice([1, 3]) * rng.multivariate_normal(np.zeros(p), cov)
    return x, cov, {"alpha": rng.choice([1e-4, 0.05, 0.3]), "cover": rng.choice(["all", "average"]).item()}


def scan(x, cov, rule, alpha, cover):
    """Check each limit against the definition, and return how many accepted sets were disconnected."""
    result = ss.infer(x, cov=cov, method="adaptive", estimator="naive", alpha=alpha, cover=cover, **rule)
    assert sorted(result.index) == np.flatnonzero(picked(x, np.sqrt(np.diag(cov)), **rule)).tolist()
    disconnected = 0
    for j, s, lower, upper in zip(result.index, result.se, result.lower, result.upper, strict=True):
        edges = np.array([lower, lower, upper, upper]) + 1e-8 * s * np.array([-1, 1, -1, 1])
        t = np.r_[edges, x[j] + s * np.linspace(-7, 7, 2801)]
        inside = accepted(t, x, cov, j, alpha, cover, rule)
        assert inside[:4].tolist() == [False, True, True, False]
        assert edges[0] < t[inside].min() and t[inside].max() < edges[3]
        disconnected += np.count_nonzero(np.diff(inside[4:])) > 2
    return disconnected


@pytest.mark.parametrize("case", REFERENCE)
def test_reference_values(case):
    result = ss.infer(case["x"], case.get("se"), cov=case.get("cov"), method="adaptive", **case["options"])
    order = np.argsort(result.index)[np.argsort(np.argsort(case["index"]))]
    assert result.index[order].tolist() == case["index"]
    assert (
        np.abs(np.c_[result.lower, result.upper][order] - case["limits"]) < 1e-8 * result.se[order, None]
    ).all()


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_the_limits_are_the_outermost_roots(rule):
    for seed in range(4):
        x, cov, options = random_case(seed, rule)
        scan(x, cov, rule, **options)


def test_a_disconnected_set_gets_its_hull():
    x = np.r_[3.8, np.zeros(39)]
    assert scan(x, np.eye(x.size), {"threshold": 2.5, "select": "absolute"}, 0.05, "all")


@pytest.mark.parametrize("rule", [{"k": 2}, {"k": 2, "select": "absolute"}, {"p_below": 0.3}], ids=str)
@pytest.mark.parametrize("base", [{"control": 0}, {"versus_mean": True}], ids=str)
def test_differences_give_the_same_result_as_their_covariance(rule, base):
    rng = np.random.default_rng(1)
    x, se = 2 * rng.normal(size=9), rng.uniform(0.5, 2, 9)
    contrast = np.eye(9)[1:] - np.eye(9)[0] if "control" in base else np.eye(9) - 1 / 9
    for method in ("adaptive", "conditional"):
        direct = ss.infer(x, se, method=method, **base, **rule)
        built = ss.infer(contrast @ x, cov=contrast * se**2 @ contrast.T, method=method, **rule)
        # The default estimate is fitted to the arms, which a covariance of differences does not show.
        for name in ("observed", "lower", "upper", *["estimate"] * (method == "conditional")):
            np.testing.assert_allclose(getattr(direct, name), getattr(built, name), rtol=1e-7, atol=1e-7)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(RULES), st.sampled_from([1e-100, 0.37, 1e100]))
def test_units_row_order_and_mirror_images(seed, rule, unit):
    x, cov, options = random_case(seed, rule)
    order = np.random.default_rng(seed).permutation(x.size)
    side = rule.get("select", "absolute" if "p_below" in rule or "fdr" in rule else "largest")
    mirror = rule | {"select": {"largest": "smallest", "smallest": "largest"}.get(side, side)}
    if "threshold" in rule:
        mirror["threshold"] *= (1 if "rank_by" in rule else unit) * (1 if side == "absolute" else -1)
    plain = ss.infer(x, cov=cov, **rule, **options)
    moved = ss.infer(-unit * x[order], cov=unit**2 * cov[np.ix_(order, order)], **mirror, **options)
    assert order[moved.index].tolist() == plain.index.tolist()
    expected = [plain.lower, plain.estimate, plain.upper]
    np.testing.assert_allclose(
        np.divide([moved.upper, moved.estimate, moved.lower], -unit), expected, 1e-6, 1e-6
    )


P, ALPHA, DRAWS = 8, 0.2, 1500
LOADINGS = np.array([3, 3, 3, 3, -2, 1, 0.2, 3])
SETTINGS = {
    "tied": (np.zeros(P), np.eye(P)),
    "clear winners": (np.r_[9, -9, 9, np.zeros(P - 3)], np.eye(P)),
    "near the edge": (np.linspace(-2, 2, P), np.eye(P)),
    "very unequal": (np.linspace(0, 1, P), np.diag(np.geomspace(0.02, 50, P) ** 2)),
    "correlated": (np.linspace(0, 3, P), np.eye(P) / 2 + np.outer(LOADINGS, LOADINGS)),
}


@pytest.mark.parametrize("rule", [*RULES, {"ranks": [3, 4]}, {"ranks": [7]}], ids=str)
def test_coverage(rule):
    for name, (means, cov) in SETTINGS.items():
        if name == "correlated" and "fdr" in rule:
            continue
        x = np.random.default_rng(0).multivariate_normal(
            means, cov, DRAWS // (1 + 2 * (name == "correlated"))
        )
        noise, chosen = ss.reading.competing(means, cov=cov).noise, picked(x, np.sqrt(np.diag(cov)), **rule)
        for cover in ("all", "average"):
            batch = prepare(noise, method="adaptive", estimates=False, alpha=ALPHA, cover=cover, **rule)(x)
            assert (batch.picks.mask(P) == chosen).all()
            misses = ((batch.lower > means[batch.index]) | (batch.upper < means[batch.index])).sum(axis=1)
            errors = misses > 0 if cover == "all" else misses / np.maximum(chosen.sum(axis=1), 1)
            assert errors.mean() <= ALPHA + 3 * stats.sem(errors), (name, cover)


@pytest.mark.parametrize(
    ("means", "k", "length"),
    [(np.zeros(100), 1, 5.55), (np.r_[10, np.zeros(99)], 1, 4.01), (np.zeros(100), 5, 6.25)],
)
def test_the_published_lengths(means, k, length):
    assert ss.simulate(means, k, interval="adaptive", draws=1500).length == pytest.approx(length, abs=0.02)


def test_the_default_is_chosen_without_the_values():
    strong = np.eye(40) / 100 + 1
    for x in (np.zeros(40), np.arange(40.0) ** 2):
        assert ss.infer(x, 1, k=20).method == ss.infer(x, 1, df=100).method == "adaptive"
        assert ss.infer(x, cov=strong, k=20, cover="average").method == "adaptive"
        assert ss.infer(x, cov=strong, k=20).method == ss.infer(x, 1, df=99).method == "simultaneous"
    assert ss.infer(np.arange(2000), 1, df=100).method == "simultaneous"
    assert ss.infer(np.arange(6000), 1, control=0, p_below=1e-9).method == "simultaneous"


def test_an_estimated_variance_keeps_the_tails():
    known, estimated = (ss.infer([3, 1, 0], 1, df=df) for df in (None, 100))
    assert stats.t.sf(3 - estimated.lower, 100) == pytest.approx(ndtr(known.lower - 3), rel=1e-9)
    assert "approximate" in estimated.guarantee and "approximate" not in known.guarantee


def test_ties_and_duplicates_are_safe():
    tied, close = (ss.infer([1 + gap, 1, 0], 1) for gap in (0, 1e-9))
    np.testing.assert_allclose([tied.lower, tied.upper], [close.lower, close.upper], atol=1e-7)
    cov = np.array([[0.7, 0.7, 0], [0.7, 0.7, 0], [0, 0, 1]])
    slopes = np.array([1.0, 2, -1, 3])
    for labels in ("abcd", "dcba"):
        crossed = ss.infer(
            [1, 1, 1, 0], cov=np.outer(slopes, slopes) + np.eye(4) / 9, labels=list(labels), method="adaptive"
        )
        assert crossed.lower < 1 - 1.64 * crossed.se
    twins = ss.infer([9, 9, 0], cov=cov, method="adaptive")
    assert twins.upper - twins.lower < 2.1 * 2 * twins.se


def test_rounding_many_sizes_only_widens(monkeypatch):
    rng = np.random.default_rng(0)
    x, options = (
        rng.normal(size=400),
        {"p_below": 0.2, "cover": "average", "control": 0, "estimator": "naive"},
    )
    rounded = ss.infer(x, 1, **options)
    monkeypatch.setattr(acceptance, "MAX_ENDS", 10**6)
    exact = ss.infer(x, 1, **options)
    extra = np.r_[exact.lower - rounded.lower, rounded.upper - exact.upper] / exact.se[0]
    assert extra.min() >= 0 and 0 < extra.max() < 0.03


def test_the_limits_come_from_the_kernel(monkeypatch):
    expected = ss.infer([3, 1, 0], 1, threshold=2, alpha=0.01, cover="average").lower
    formula = kernels.excess.formula
    monkeypatch.setattr(kernels.excess, "formula", lambda ar, *args: formula(ar, *args[:-1], args[-1] / 2))
    assert ss.infer([3, 1, 0], 1, threshold=2, alpha=0.02, cover="average").lower == pytest.approx(expected)
