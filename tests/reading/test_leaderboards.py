"""Scores in clusters, with several samples or with gaps; votes; and a search's out-of-fold scores."""

import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_predict

import selinf_sym as ss
from selinf_sym.cli import main
from selinf_sym.reading import guess_schema

RNG = np.random.default_rng(0)
PASSAGE = np.repeat(np.arange(12), [2, 5, 8] * 4)
WIDE = pd.DataFrame(
    RNG.normal(size=(60, 3)) + RNG.normal(size=(12, 3))[PASSAGE], columns=["ash", "elm", "oak"]
)
LONG = WIDE.rename_axis("question").reset_index().melt("question", var_name="model", value_name="score")


def test_clustered_scores_have_the_errors_of_a_clustered_fit():
    fit = ss.read(
        sm.OLS(WIDE.ash, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": PASSAGE}), items=[True]
    )
    for data in (
        ss.Estimates.from_scores(WIDE.to_numpy(), cluster=PASSAGE),
        ss.Estimates.from_scores(WIDE.assign(topic=PASSAGE), cluster="topic"),
        ss.Estimates.from_scores(WIDE, cluster=pd.Series(PASSAGE)[::-1]),
        ss.read(LONG.assign(passage_id=np.tile(PASSAGE, 3))),
        ss.read(WIDE.T.rename_axis("model").add_prefix("q"), layout="scores", cluster=PASSAGE),
    ):
        assert (data.x[0], data.se[0]) == pytest.approx((fit.x[0], fit.se[0]))
        assert data.noise.law.df == pytest.approx(fit.noise.law.correlation_df)
    assert (
        "the passages are an independent sample"
        in ss.rank(WIDE.rename_axis("q").assign(passage=PASSAGE).pipe(ss.Estimates.from_scores)).guarantee
    )


def test_several_samples_of_a_question_are_averaged():
    more = LONG.sample(70, random_state=0, replace=True).assign(score=RNG.normal(size=70))
    samples = pd.concat([LONG, more], ignore_index=True)
    means = samples.pivot_table("score", "question", "model")
    data = ss.read(samples.assign(seed=samples.index % 5))
    np.testing.assert_allclose(data.x, means.mean())
    np.testing.assert_allclose(data.noise.cov, means.cov() / 60)


def test_a_few_missing_scores_do_not_stop_the_analysis():
    gaps = (WIDE > 0).astype(float).assign(oak=1.0).mask(np.eye(60, 3, dtype=bool))
    long = gaps.rename_axis("question").reset_index().melt("question", var_name="model").dropna()
    for data in (
        ss.Estimates.from_scores(gaps.to_numpy()),
        ss.read(io.StringIO(gaps.to_csv(index_label="question"))),
        ss.read(long),
    ):
        np.testing.assert_allclose([data.x[:2], data.se[:2]], [gaps.mean()[:2], gaps.sem()[:2]])
        assert (
            "3 of the 180 scores are missing" in data.notes[-1]
            and data.scale.rate
            and data.scale.arbitrary_zero
        )
        best = ss.infer(data, method="naive")
        assert (best.lower[0], best.upper[0]) == pytest.approx((0.025 ** (1 / 60), 1))


def test_the_shape_of_a_table_of_scores_is_told_from_its_headings():
    timed = LONG.set_axis(["q no", "who", "score"], axis=1).assign(ms=RNG.random(180))
    judged = WIDE[:5].set_axis(pd.Index(["Ann", "Bo", "Cy", "Di", "Ed"], name="judge"))
    dated = WIDE.set_axis(pd.date_range("2020", periods=60))
    for source, options, means in (
        (timed, {"question_column": "q no"}, WIDE),
        (judged, {}, judged),
        (dated, {}, WIDE),
    ):
        np.testing.assert_allclose(ss.read(source, layout="scores", **options).x, means.mean())


def test_json_lines(tmp_path):
    (path := tmp_path / "scores.jsonl.gz").write_bytes(
        gzip.compress(LONG.to_json(orient="records", lines=True).encode())
    )
    nested = pd.DataFrame({"question_id": WIDE.index, "scores": WIDE.to_dict("records")})
    for source in path, io.StringIO(nested.to_json(orient="records", lines=True) + "\n"):
        np.testing.assert_allclose(ss.read(source).x, WIDE.mean(), atol=1e-9)
    with pytest.raises(ValueError, match="row 2: this line is not one JSON object"):
        ss.read(io.StringIO('{"model": "a", "score": 1}\n{"model": "b", "sco'))


NAMES = np.array(["ash", "elm", "oak", "yew"])
PAIRS = np.array([RNG.permutation(4)[:2] for _ in range(3000)])
DESIGN = np.eye(4)[PAIRS[:, 0]] - np.eye(4)[PAIRS[:, 1]]
WON = np.where(RNG.random(3000) < 0.2, 0.5, RNG.logistic(size=3000) < DESIGN @ [1, 0.4, 0, -0.3])
VOTES = pd.DataFrame(
    {"prompt": np.arange(3000) // 10, "left": NAMES[PAIRS[:, 0]], "right": NAMES[PAIRS[:, 1]]}
)
VOTES["winner"] = pd.Series(WON).map({1: "left", 0.5: "tie", 0: "right"})


@pytest.mark.parametrize("clustered", [False, True])
def test_votes_are_a_logistic_fit_with_ties_as_halves(clustered):
    options = (
        {"cov_type": "cluster", "cov_kwds": {"groups": VOTES.prompt}} if clustered else {"cov_type": "HC0"}
    )
    fit = sm.GLM(WON, DESIGN[:, 1:], sm.families.Binomial()).fit(**options)
    points = 400 / np.log(10) * (np.eye(4) - 1 / 4)[:, 1:]
    data = ss.Estimates.from_votes(VOTES.left, VOTES.right, WON, cluster=VOTES.prompt if clustered else None)
    data = data.subset(np.argsort(data.labels))
    np.testing.assert_allclose(data.x, 1000 + points @ fit.params)
    np.testing.assert_allclose(data.noise.cov, points @ fit.cov_params() @ points.T, rtol=0.01)
    assert data.scale.arbitrary_zero and ss.rank(data).upper[0] == 1


def test_votes_from_a_file_in_any_spelling(tmp_path, capsys):
    expected = ss.Estimates.from_votes(VOTES.left, VOTES.right, WON, cluster=VOTES.prompt)
    arena = VOTES.set_axis(["question_id", "model_a", "model_b", "winner"], axis=1)
    arena["winner"] = arena.winner.map({"left": "model_a", "right": "model_b", "tie": "tie (bothbad)"})
    named = VOTES.assign(winner=np.select([WON == 1, WON == 0], [VOTES.left, VOTES.right], "draw"))
    for frame in VOTES, arena, named, VOTES.drop(columns="winner").assign(outcome=WON):
        for source in frame, io.StringIO(frame.to_csv(index=False)):
            np.testing.assert_allclose(ss.read(source, schema=str(guess_schema(frame))).se, expected.se)
    VOTES.to_csv(path := tmp_path / "votes.csv", index=False)
    assert main(["rank", str(path)]) == 0
    assert "the prompts are an independent sample" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ([("fir", "ash", "left"), ("elm", "fir", "right")], "'fir' never lost"),
        ([("fir", "ash", "right"), ("elm", "fir", "left")], "'fir' never beat"),
        ([("fir", "box", "left"), ("fir", "box", "right")], "'fir', 'box' never met the other items"),
        ([("fir", "ash", "tie")], "all the votes on 'fir' are one"),
    ],
)
def test_votes_that_give_no_rating_are_refused_with_a_way_out(extra, message):
    frame = pd.concat(
        [VOTES.drop(columns="prompt"), pd.DataFrame(extra, columns=VOTES.columns[1:])], ignore_index=True
    )
    with pytest.raises(ValueError, match=message) as refusal:
        ss.read(frame)
    exclude = eval(re.search(r"exclude=(.*) does", str(refusal.value))[1])
    np.testing.assert_allclose(ss.read(frame, exclude=exclude).x, ss.read(VOTES).x)


def test_an_outcome_in_doubt_is_refused():
    with pytest.raises(ValueError, match="row 3: the outcome 2 is not understood"):
        ss.Estimates.from_votes(list("aab"), list("bba"), [1, 0, 2])
    with pytest.raises(ValueError, match="winners' names, or their sides"):
        ss.Estimates.from_votes(list("aabb"), list("bbaa"), list("abab"))
    with pytest.raises(ValueError, match="may number the winner"):
        ss.read(VOTES.assign(winner=(WON == 0) * 1))
    assert ss.Estimates.from_votes([0, 0, 0, 1], [1, 1, 1, 0], [1, 1, 0, 0]).x[0] > 1000


X, Y = make_classification(120, 6, flip_y=0.2, random_state=0)


@pytest.mark.parametrize(
    "scoring", [None, "neg_log_loss", "neg_brier_score", "neg_mean_squared_error", "neg_mean_absolute_error"]
)
def test_a_search_has_the_scores_that_it_reported(scoring):
    model, grid = (
        (Ridge(), {"alpha": [1, 300]})
        if "error" in str(scoring)
        else (LogisticRegression(), {"C": [0.01, 1]})
    )
    search = GridSearchCV(model, grid, scoring=scoring, cv=3).fit(X, Y)
    data = ss.Estimates.from_search(search, pd.DataFrame(X), pd.Series(Y))
    np.testing.assert_allclose(data.x, search.cv_results_["mean_test_score"])
    assert ss.infer(data).index[0] == search.best_index_ and not data.notes
    assert "the examples are an independent sample" in ss.rank(data).guarantee


def test_a_search_is_judged_by_its_examples_with_room_for_their_dependence():
    search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, cv=KFold(4)).fit(X, Y)
    right = cross_val_predict(search.best_estimator_, X, Y, cv=KFold(4)) == Y
    best = ss.infer(ss.Estimates.from_search(search, X, Y), method="naive")
    level = 1 - 2 * stats.norm.sf(2**0.5 * stats.norm.isf(0.025))
    assert (best.lower[0], best.upper[0]) == pytest.approx(
        tuple(stats.binomtest(right.sum(), 120).proportion_ci(level))
    )
    assert best.label[0] == f"C={search.best_params_['C']}"
    groups = np.arange(120) // 6
    grouped = search.set_params(cv=GroupKFold(4)).fit(X, Y, groups=groups)
    assert ss.Estimates.from_search(grouped, X, Y, groups=groups).noise.law.correlation_df == 19


@pytest.mark.parametrize(
    ("model", "scoring"), [(Ridge(), None), (LogisticRegression(), "roc_auc"), (LogisticRegression(), "f1")]
)
def test_a_metric_that_is_no_mean_over_examples_is_refused(model, scoring):
    search = GridSearchCV(model, {"tol": [1e-4, 1e-3]}, scoring=scoring, cv=2).fit(X, Y)
    with pytest.raises(ValueError, match=f"'{scoring or 'r2'}' is no mean over examples"):
        ss.Estimates.from_search(search, X, Y)
    with pytest.raises(ValueError, match=r"from_search\(search, X, y\)"):
        ss.infer(search)
