import json
import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.render import FORMATS

RNG = np.random.default_rng(0)
X, SE = 3 * RNG.normal(size=14), RNG.uniform(0.5, 1.5, 14)
COV = np.outer(SE, SE) * 0.7 ** np.abs(np.subtract.outer(*[np.arange(14)] * 2))


def answers(result):
    masks = [mask(k) for k in (1, 2, 7, 13) for mask in (result.could_be_top, result.surely_top)]
    return np.array([result.lower, result.upper, *masks]).tolist()


@pytest.mark.parametrize("cover", ["all", "each"])
def test_one_item(cover):
    result = ss.rank([3.0], 1, cover=cover)
    assert (result.lower, result.upper, result.winner_p) == (1, 1, 0)
    assert result.could_be_best.all() and result.surely_top(1).all() and "only item" in str(result)


@pytest.mark.parametrize("cover", ["all", "each"])
@pytest.mark.parametrize("errors", [{"se": [3, 4]}, {"cov": [[19, 10], [10, 26]]}, {"se": [3, 4], "df": 6}])
def test_two_items_are_a_two_sample_test(errors, cover):
    law = stats.t(errors["df"]) if "df" in errors else stats.norm()
    for level, upper, best in (
        (0.0249, [1, 2], 1),
        (0.0251, [2, 2], 1),
        (0.0499, [2, 2], 1),
        (0.0501, [2, 2], 2),
    ):
        result = ss.rank([0, 5 * law.isf(level)], **errors, cover=cover)
        assert result.index.tolist() == [1, 0] and result.upper.tolist() == upper
        assert result.could_be_best.sum() == best and result.winner_p == pytest.approx(2 * level)


def test_exact_ties_share_a_rank():
    result = ss.rank({"c": 9, "b": 9, "z": 0, "a": 9}, 1)
    assert result.label.tolist() == list("abcz") and result.rank.tolist() == [1, 1, 1, 4]
    assert (result.lower.tolist(), result.upper.tolist()) == ([1, 1, 1, 4], [3, 3, 3, 4])
    assert result.winner_p == 1 and "a, b and c tie for first" in result.conclusion
    assert result.surely_top(3).tolist() == [True, True, True, False] and not result.surely_top(2).any()


def test_items_with_one_error_are_told_apart_by_any_gap_but_rounding():
    cov = np.array([[1, 1, 1, 0], [1, 1, 1, 0], [1, 1, 1, 0], [0, 0, 0, 1.0]])
    result = ss.rank([1.01, 1 + 1e-15, 1, 0], cov=cov)
    assert (result.lower.tolist(), result.upper.tolist()) == ([1, 2, 2, 1], [2, 4, 4, 4])


def test_the_winners_p_value_is_against_its_closest_rival_not_the_runner_up():
    assert ss.rank([10, 9, 5], [0.1, 0.1, 5]).winner_p == pytest.approx(
        2 * stats.norm.sf(5 / np.hypot(0.1, 5))
    )


@pytest.mark.parametrize("cover", ["all", "each"])
@pytest.mark.parametrize("correlated", [False, True])
def test_order_unit_and_direction_do_not_matter(correlated, cover):
    def ranked(order, unit, **options):
        errors = {"cov": COV[np.ix_(order, order)] * unit**2} if correlated else {"se": SE[order] * abs(unit)}
        return ss.rank(X[order] * unit, **errors, labels=order, cover=cover, **options)

    plain, other = ranked(np.arange(14), 1), ranked(RNG.permutation(14), -(2.0**-300), select="smallest")
    assert plain.label.tolist() == other.label.tolist() and answers(plain) == answers(other)


def test_a_shared_error_changes_nothing():
    plain = answers(ss.rank(X, SE))
    assert answers(ss.rank(X, cov=np.diag(SE**2) + 40)) == plain
    assert answers(ss.rank(ss.read(X, SE).versus_mean())) == plain
    assert answers(ss.rank(ss.read(np.r_[X, 0], np.r_[SE, 9]).against(np.array([14])))) == plain


@pytest.mark.skipif(
    "PISA_2018_MATH" not in os.environ, reason="the scores are the OECD's, and are not shipped"
)
def test_the_published_pisa_interval():
    """PISA_2018_MATH names a file of the OECD countries' scores. A copy with 37 gets a stand-in."""
    scores = pd.read_csv(os.environ["PISA_2018_MATH"], index_col="label")
    if len(scores) == 37:
        scores.loc["far below"] = {"estimate": 400.0, "se": 3.3}
    frame = ss.rank(scores, cover="each").to_frame().set_index("label")
    assert frame.loc["United Kingdom", ["rank", "lower", "upper"]].tolist() == [13, 7, 23]


SETTINGS = {
    "equal means": (np.zeros(6), np.diag([0.1, 0.3, 1, 1, 2, 9])),
    "tied groups": (np.repeat([6.0, 0], 3), np.eye(6)),
    "strong correlation": (np.repeat([1.0, 0], 3), 0.98 ** np.abs(np.subtract.outer(*[np.arange(6)] * 2))),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_coverage(name):
    """At alpha = 0.2, 100 draws tell a valid procedure from one that ignores the number of pairs."""
    means, cov = SETTINGS[name]
    least, most = 1 + (means > means[:, None]).sum(axis=1), (means >= means[:, None]).sum(axis=1)
    held = []
    for x in np.random.default_rng(1).multivariate_normal(means, cov, 100):
        together, each = (ss.rank(x, cov=cov, alpha=0.2, cover=cover) for cover in ("all", "each"))
        at = together.index
        joint, alone = ((r.lower <= least[at]) & (most[at] <= r.upper) for r in (together, each))
        top = each.could_be_top(2)[at < 2].all() and not each.surely_top(2)[at >= 2].any()
        held.append([joint.all(), alone.mean(), each.could_be_best[at == 0][0], top, each.winner_p > 0.2])
    coverage = np.mean(held, axis=0)
    assert (coverage > 0.8 - 2 * 0.04).all() and coverage[0] < 0.95


def test_rare_events_and_small_groups_keep_their_coverage():
    rng, held = np.random.default_rng(2), []
    for _ in range(40):
        trials = np.r_[np.full(10, 100), 10**6]
        counts = ss.Estimates.from_counts(rng.binomial(trials, 0.01), trials)
        groups = ss.Estimates.from_samples(rng.normal(size=30), np.arange(30) % 10)
        held.append(
            [ss.rank(each, df=df).lower.max() == 1 for each in (counts, groups) for df in (None, np.inf)]
        )
    counts, _, groups, as_normal = np.mean(held, axis=0)
    assert min(counts, groups) >= 0.95 and as_normal < 0.8


def test_shared_questions_separate_what_independent_errors_cannot():
    question = np.arange(400)[:, None]
    scores = question < [300, 285, 285, 100]
    result = ss.rank(ss.Estimates.from_scores(scores, list("abcd")))
    assert (result.lower.tolist(), result.upper.tolist()) == ([1, 2, 2, 4], [1, 3, 3, 4])
    assert "only a could be best" in result.conclusion
    assert ss.rank(ss.Estimates.from_counts(scores.sum(axis=0), [400] * 4)).could_be_best.sum() == 3


def test_ratios_are_reported_as_ratios():
    result = ss.rank(ss.read(pd.DataFrame({"OR": [0.5, 4.0], "se": 0.1}), scale="ratio"))
    assert result.observed.tolist() == pytest.approx([4, 0.5]) and result.upper.tolist() == [1, 2]


def test_tables_frames_and_pickles():
    result = ss.rank({"<b>&_": 9.0, "=x": 8.0, "c": 0.0}, 1, top=2)
    written = {format: result.to_table().render(format) for format in FORMATS}
    assert "&lt;b&gt;" in written["html"] and r"\&" in written["latex"] and "'=x" in written["csv"]
    assert [row["surely_top_2"] for row in json.loads(written["json"])] == ["yes", "yes", "no"]
    frame = pickle.loads(pickle.dumps(result)).to_frame()
    assert frame.could_be_best.tolist() == [True, True, False] and frame.attrs["winner_p"] == result.winner_p


@pytest.mark.parametrize("p", [1, 10, 300])
def test_the_plot_draws_each_interval(p):
    from matplotlib.figure import Figure

    result = ss.rank(np.linspace(0, p / 3, p), 1, labels=[f"${i}_^" for i in range(p)])
    ax = result.plot(Figure().add_subplot())
    ax.figure.draw_without_rendering()
    bars = [path.vertices[:, 0] for bars in ax.collections for path in bars.get_paths()]
    assert [(bar.min() + 0.5, bar.max() - 0.5) for bar in bars] == list(
        zip(result.lower, result.upper, strict=True)
    )
    assert len(ax.get_yticks()) == min(p, 30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cover": "average"}, "all, each"),
        ({"select": "absolute"}, "largest, smallest"),
        ({"alpha": 0.9}, "between"),
        ({"top": 15}, "at most the number of items, 14"),
        ({"x": np.zeros(10_001), "se": 1}, "limit of 10000"),
        ({"x": np.zeros(2001), "se": 1, "df": 9}, "limit of 2000"),
        ({"by": np.arange(14) // 12, "top": 3}, "in the group 1: top must be at most"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        ss.rank(**{"x": X, "se": SE, **options})


def test_a_result_does_not_hold_its_simulated_draws():
    result = ss.rank(np.random.default_rng(0).normal(size=30) * 3, cov=np.eye(30) + 1, cover="each", top=2)
    assert len(pickle.dumps(result)) < 100_000


def test_the_seed_does_not_change_the_example_leaderboard():
    """One of its pairs lies about 0.007 above the constant."""
    data = ss.read(Path(__file__).parents[3] / "examples/leaderboard.csv", layout="scores")
    assert {tuple(ss.rank(data, seed=seed).upper) for seed in range(9)} == {(3, 4, 4, 5, 5, 7, 7, 8)}


def test_groups_are_ranked_apart():
    group = np.array(list("xy"))[np.arange(14) % 2]
    together, apart = (
        ss.rank(X, SE, by=group, top=2),
        [ss.rank(X[group == it], SE[group == it]) for it in "xy"],
    )
    for name in "rank", "lower", "upper", "could_be_best":
        assert getattr(together, name).tolist() == [
            it for each in apart for it in getattr(each, name).tolist()
        ]
    assert together.group.tolist() == group[together.index].tolist() == together.to_frame()["group"].tolist()
    assert (
        together.winner_p.tolist()
        == [each.winner_p for each in apart]
        == [together.groups[it].winner_p for it in "xy"]
    )
    assert "In y, at 95% confidence" in together.conclusion and "surely_top_2" in str(together)
    assert len(together.plot().get_yticks()) == 14
