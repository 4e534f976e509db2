"""Many contests in one call: ranks give what a loop gives, and any other rule spans the groups."""

import numpy as np
import pytest

import selinf_sym as ss

RNG = np.random.default_rng(0)
SIZES = [4, 2, 4, 6, 4, 2, 6, 4]
ORDER = RNG.permutation(sum(SIZES))
GROUP = np.repeat(list("abcdefgh"), SIZES)[ORDER]
LABELS = np.concatenate([list("UVWXYZ"[:size]) for size in SIZES])[ORDER]
X, SE = np.round(2 * RNG.normal(size=GROUP.size)), RNG.lognormal(0, 0.8, GROUP.size)
TRIALS = RNG.integers(50, 500, GROUP.size)
WINS = RNG.binomial(TRIALS, RNG.uniform(0.02, 0.4, GROUP.size))


def source(kind, rows=slice(None)):
    if kind == "counts":
        return {"x": ss.Estimates.from_counts(WINS[rows], TRIALS[rows], LABELS[rows])}
    return {"x": X[rows], "se": SE[rows], "labels": LABELS[rows]}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("normal", {}),
        ("normal", {"k": 2, "select": "absolute", "cover": "average"}),
        ("normal", {"control": "U"}),
        ("normal", {"control": "U", "method": "simultaneous", "rank_by": "z"}),
        ("normal", {"versus_mean": True, "df": 150}),
        ("normal", {"control": "U", "method": "simultaneous", "cover": "average", "select": "absolute"}),
        ("normal", {"method": "zoom", "estimator": lambda x, se: x - se}),
        ("counts", {"select": "smallest"}),
        ("counts", {"versus_mean": True}),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value),
)
def test_groups_are_a_loop(kind, options):
    together = ss.infer(**source(kind), by=GROUP, **options)
    names = list(dict.fromkeys(GROUP))
    apart = [ss.infer(**source(kind, name == GROUP), **options) for name in names]
    assert together.group.tolist() == np.repeat(names, list(map(len, apart))).tolist()
    assert (
        together.label.tolist()
        == LABELS[together.index].tolist()
        == [a for each in apart for a in each.label]
    )
    for name in ["rank", "observed", "se", "lower", "upper", "naive_lower"] + ["estimate"] * (
        "estimator" in options
    ):
        expected = np.concatenate([getattr(each, name) for each in apart])
        np.testing.assert_allclose(getattr(together, name), expected, rtol=1e-7, atol=1e-7)
    assert together.to_frame().columns[0] == "group" and "each of 8 groups" in together.title


@pytest.mark.parametrize("rule", [{"p_below": 0.3}, {"fdr": 0.5}, {"threshold": 0.5}], ids=str)
@pytest.mark.parametrize("base", [{}, {"control": "U"}, {"versus_mean": True}], ids=str)
@pytest.mark.parametrize("more", [{}, {"cover": "average"}, {"method": "conditional"}], ids=str)
def test_a_threshold_makes_one_contest_with_a_block_covariance(rule, base, more):
    same, x = GROUP[:, None] == GROUP, X + np.linspace(0, 0.1, X.size)
    less = same * (LABELS == "U") if "control" in base else same / same.sum(axis=0) * bool(base)
    kept = np.flatnonzero((LABELS != "U") | ("control" not in base))
    contrast = (np.eye(X.size) - less)[kept]
    more = {"method": "adaptive", "estimator": "naive"} | more
    flat = ss.infer(contrast @ x, cov=contrast * SE**2 @ contrast.T, **rule, **more)
    together = ss.infer(x, SE, labels=LABELS, by=GROUP, **rule, **base, **more)
    order, flat_order = np.argsort(together.index), np.argsort(flat.index)
    assert len(flat) > 2 and together.index[order].tolist() == kept[flat.index[flat_order]].tolist()
    np.testing.assert_allclose(together.lower[order], flat.lower[flat_order], atol=1e-6)
    np.testing.assert_allclose(together.upper[order], flat.upper[flat_order], atol=1e-6)
    assert together.guarantee.startswith("Over all the groups")
    assert all(
        (together.rank[together.group == name] == np.arange(1, (together.group == name).sum() + 1)).all()
        for name in GROUP
    )


class Ahead(ss.Selection):
    def keeps(self, x, noise):
        return (x == x.max(axis=1, keepdims=True)) & (x > 2 * noise.se)


@pytest.mark.parametrize(
    "options",
    [{"p_below": 0.05}, {"p_below": 0.05, "cover": "average"}, {"fdr": 0.2}, {"select": Ahead()}],
    ids=["joint", "average", "fdr", "own"],
)
def test_intervals_of_many_tests_of_nothing_hold_zero(options):
    rng, misses = np.random.default_rng(0), []
    for _ in range(60):
        result = ss.infer(
            rng.normal(size=75),
            1,
            labels=list("ABC") * 25,
            by=np.arange(75) // 3,
            control="A",
            estimator="naive",
            **options,
        )
        missed = (result.lower > 0) | (result.upper < 0)
        misses.append(missed.sum() / max(missed.size, 1) if "cover" in options else missed.any())
    assert np.mean(misses) <= 0.1


def test_a_named_estimator_still_sees_each_group_alone():
    together = ss.infer(X, SE, by=GROUP, threshold=0.5, estimator=lambda x: x - x.mean())
    means = [X[name == GROUP].mean() for name in together.group]
    np.testing.assert_allclose(together.estimate, together.observed - means)


def test_the_guarantee_is_true_of_every_group():
    result = ss.infer([3, 0, 3, 0], 1, df=[500, 500, 4, 4], by=list("aabb"))
    assert result.method == "adaptive and simultaneous"
    assert "4 to 500 degrees" in result.guarantee and "approximate" in result.guarantee


def test_a_refusal_names_its_group():
    with pytest.raises(ValueError, match=r"in the group '[bf]': k must be at most"):
        ss.infer(X, SE, by=GROUP, k=3)


@pytest.mark.parametrize("options", [{}, {"control": "A"}], ids=lambda options: "-".join(options))
def test_the_total_over_groups_is_that_of_simulate_and_covers(options):
    means, groups = np.random.default_rng(1).normal(0, 0.5, 90), np.arange(90) // 3

    labels, errors = ["A", "B", "C"] * 30, []
    for x in means + np.random.default_rng(2).normal(size=(60, 90)):
        result = ss.infer(x, 1, by=groups, labels=labels, method="naive", **options)
        truth = np.sum(means[result.index] - bool(options) * means[::3])
        errors.append((result.total.estimate - truth) / (result.total.upper - result.total.estimate))
    assert abs(np.mean(errors)) < 0.2 and np.mean(np.abs(errors) < 1) > 0.9
    run = ss.simulate(means, by=groups, labels=labels, total=True, draws=300, **options)
    assert run.total_length == pytest.approx(result.total.upper - result.total.lower, rel=0.15)
    assert run.total_coverage > 0.93 and run.coverage > 0.94


def test_few_groups_share_alpha_in_their_total():
    result = ss.infer([3, 0, 5, 1], 1, by=[0, 0, 1, 1])
    halves = [ss.infer(x, 1, alpha=0.025) for x in ([3, 0], [5, 1])]
    assert result.total.lower == pytest.approx(sum(each.lower[0] for each in halves))
