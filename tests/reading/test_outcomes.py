"""The covariance of two measures of the same rows or questions."""

import io

import numpy as np
import pandas as pd
import pytest

import selinf_sym as ss
from selinf_sym.model import cross_covariance
from selinf_sym.reading import competing

RNG = np.random.default_rng(0)
USERS = pd.DataFrame(
    {"user_id": np.arange(90) + 100, "arm": np.repeat(list("abc"), 30), "spend": RNG.gamma(4, size=90)}
)
USERS["time"] = USERS.spend + RNG.gamma(4, size=90)
EXPECTED = np.array([rows.spend.cov(rows.time) / 30 for _, rows in USERS.groupby("arm")])


def measure(source, name, **options):
    return ss.read(source, layout="samples", estimate_column=name, **options)


def test_rows_are_matched_by_position_index_or_id():
    shuffled = USERS.sample(frac=1, random_state=0).sort_values("arm", kind="stable")
    for first, second in (
        (ss.Estimates.from_samples(USERS[it].to_numpy(), USERS.arm.to_numpy()) for it in ("spend", "time")),
        (
            ss.Estimates.from_samples(USERS.spend, USERS.arm),
            ss.Estimates.from_samples(shuffled.time, shuffled.arm),
        ),
        (measure(USERS, "spend"), measure(io.StringIO(shuffled.to_csv(index=False)), "time")),
    ):
        np.testing.assert_allclose(cross_covariance(first, second), EXPECTED)
        np.testing.assert_allclose(cross_covariance(first, first), first.se**2)


def test_subsets_controls_and_logarithms_follow():
    spend, time = measure(USERS, "spend"), measure(USERS, "time")
    np.testing.assert_allclose(
        cross_covariance(spend, time.subset(np.array([2, 0]))), np.diag(EXPECTED)[:, [2, 0]]
    )
    contrast = np.array([[-1, 1, 0], [-1, 0, 1]])
    differences = [competing(it, control="a") for it in (spend, time)]
    np.testing.assert_allclose(cross_covariance(*differences), contrast * EXPECTED @ contrast.T)
    np.testing.assert_allclose(
        cross_covariance(differences[0], differences[1].relative()),
        contrast * (EXPECTED / time.x) @ contrast.T,
    )


def test_outcomes_of_0_and_1_and_missing_values():
    bought = USERS.assign(spend=USERS.spend > 4)
    rates = measure(bought, "spend")
    np.testing.assert_allclose(cross_covariance(rates, rates), rates.x * (1 - rates.x) / 30)
    gaps = measure(USERS.assign(time=USERS.time.mask(USERS.index < 3)), "time")
    np.testing.assert_allclose(cross_covariance(measure(USERS, "spend"), gaps)[1:], EXPECTED[1:])


@pytest.mark.parametrize("binary", [False, True])
def test_scores_of_the_same_questions_give_a_matrix(binary):
    first = RNG.random((40, 3))
    second = first[:, :2] + RNG.random((40, 2))
    first = (first > 0.5) * 1.0 if binary else first
    frames = [
        pd.DataFrame(it).add_prefix("m").rename_axis("question").reset_index() for it in (first, second)
    ]
    for pair in (first, second), (frames[0], frames[1][::-1].reset_index(drop=True)):
        np.testing.assert_allclose(
            cross_covariance(*map(ss.Estimates.from_scores, pair)), np.cov(first.T, second.T)[:3, 3:] / 40
        )


def test_other_rows_give_none(tmp_path):
    spend = measure(USERS, "spend")
    for other in (
        measure(USERS.assign(user_id=USERS.user_id + 90), "time"),
        measure(USERS.assign(arm=USERS.arm[::-1].to_numpy()), "time"),
        ss.read([1, 2, 3], 1),
        ss.Estimates.from_scores(RNG.random((90, 3))),
    ):
        assert cross_covariance(spend, other) is None
    tests = (pd.DataFrame(RNG.random((n, 2))).add_prefix("m") for n in (40, 50))
    assert cross_covariance(*map(ss.Estimates.from_scores, tests)) is None
    for name in "spend", "time":  # two files in blocks of arms, with nothing to match their rows by
        USERS[["arm", name]].sort_values(["arm", name]).to_csv(tmp_path / f"{name}.csv", index=False)
    assert cross_covariance(*(measure(tmp_path / f"{it}.csv", it) for it in ("spend", "time"))) is None


def test_several_rows_of_one_user_are_one_cluster():
    visits = pd.concat([USERS] * 4, ignore_index=True)
    once, often = measure(USERS, "spend"), measure(visits, "spend")
    np.testing.assert_allclose([often.x, often.se], [once.x, once.se])
    np.testing.assert_allclose(cross_covariance(often, measure(visits, "time")), EXPECTED)
    anonymous = measure(USERS.assign(user_id=USERS.user_id.mask(USERS.index % 2 == 0)), "spend")
    np.testing.assert_allclose(anonymous.se, once.se)
    assert (measure(visits, "spend", cluster="none").se < once.se / 1.9).all()
