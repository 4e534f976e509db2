"""Many contests in one call give what a loop over them gives."""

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
        ("normal", {"control": "U", "new_se": 1}),
        ("normal", {"control": "U", "p_below": 0.3}),
        ("normal", {"control": "U", "method": "simultaneous", "rank_by": "z"}),
        ("normal", {"versus_mean": True, "df": 150}),
        ("normal", {"control": "U", "method": "simultaneous", "cover": "average", "select": "absolute"}),
        ("normal", {"fdr": 0.2}),
        ("normal", {"threshold": 1, "df": 8}),
        ("normal", {"method": "zoom", "estimator": lambda x, se: x - se}),
        ("counts", {"select": "smallest"}),
        ("counts", {"control": "U", "p_below": 0.05}),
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
    columns = ["rank", "observed", "se", "estimate", "lower", "upper", "naive_lower"]
    for name in columns + ["replication"] * ("new_se" in options):
        expected = np.concatenate([getattr(each, name) for each in apart])
        np.testing.assert_allclose(getattr(together, name), expected, rtol=1e-7, atol=1e-7)
    assert together.to_frame().columns[0] == "group" and "each of 8 groups" in together.title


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
