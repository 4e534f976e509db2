"""Raw samples, scores by question, and separate contests."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import selinf_sym as ss
from selinf_sym.reading import competing

RNG = np.random.default_rng(0)
RAW = pd.DataFrame(
    {"user": [f"u{i}" for i in range(60)], "arm": list("BAC") * 20, "revenue": RNG.normal(size=60)}
)
WIDE = pd.DataFrame(RNG.normal(size=(30, 3)) + RNG.normal(size=(30, 1)), columns=["m1", "m2", "m3"])
LONG = WIDE.rename_axis("task").reset_index().melt("task", var_name="model", value_name="score")
TESTS = pd.DataFrame(
    {
        "test": list("uuvvvu"),
        "arm": list("ABBACC"),
        "estimate": [1, 3, 5, 4, 8, 2.0],
        "se": [3, 4, 12, 5, 12, 4.0],
    }
)


def text(frame, **options):
    return io.StringIO(frame.to_csv(**{"index": False, **options}))


def test_raw_rows_give_each_group_its_mean():
    summary = RAW.groupby("arm", sort=False).revenue.agg(["mean", "sem"])
    read = [
        ss.read(it, layout="samples") for it in (RAW, text(RAW), text(RAW, index=True, sep=";", decimal=","))
    ]
    for data in [*read, ss.Estimates.from_samples(RAW.revenue, RAW.arm[::-1])]:
        assert data.labels.tolist() == ["B", "A", "C"] and not data.noise.normal
        np.testing.assert_allclose([data.x, data.se], summary.T)


def test_raw_rows_may_be_left_out_or_be_true_and_false():
    gaps = RAW.assign(revenue=RAW.revenue.mask(RAW.index == 0))
    data = ss.read(text(gaps), layout="samples", exclude="A")
    np.testing.assert_allclose(data.x, gaps.groupby("arm").revenue.mean()[["B", "C"]])
    assert any("1 row" in note for note in data.notes)
    bought = RAW.assign(revenue=RAW.revenue > 0)
    for source in bought, text(bought):
        np.testing.assert_allclose(
            ss.read(source, layout="samples").x, bought.groupby("arm", sort=False).revenue.mean()
        )


def test_a_space_that_does_not_break_makes_no_other_item():
    assert len(ss.read(io.StringIO("arm,y\nno ad,1\nno\xa0ad,2\nad,3\nad,5"), layout="samples")) == 2


def test_scores_in_every_shape():
    sources = WIDE, text(WIDE, index=True), text(WIDE.assign(question_id=7, topic="x")), pl.from_pandas(WIDE)
    read = [ss.read(it, layout="scores") for it in sources]
    read += [
        ss.read(it, layout="scores", question_column="task")
        for it in (LONG, text(LONG.sort_values(["model", "score"])))
    ]
    read += [
        ss.Estimates.from_scores(it) for it in (WIDE, WIDE.to_dict("list"), pl.from_pandas(WIDE.assign(id=3)))
    ]
    for data in [*read, ss.Estimates.from_scores(WIDE.to_numpy(), labels=list(WIDE))]:
        assert data.labels.tolist() == list(WIDE)
        np.testing.assert_allclose(data.x, WIDE.mean())
        np.testing.assert_allclose(data.noise.cov, WIDE.cov() / 30)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (RAW, {}, "layout='samples'"),
        (RAW.assign(age=RAW.index + 0.5), {"layout": "samples"}, "'revenue' and 'age' could both"),
        (RAW.assign(city=list("xy") * 30), {"layout": "samples"}, "could both hold the label"),
        (RAW, {"layout": "samples", "se": 1}, "give their own errors"),
        (WIDE.assign(number=range(1, 31)), {"layout": "scores"}, "seems to number the questions"),
        (WIDE.assign(Average=WIDE.mean(axis=1)), {"layout": "scores"}, "'Average' looks like a summary"),
        (
            WIDE.assign(level=[1, 3, 2] * 10, m1=0.5, m2=0.25, m3=1),
            {"layout": "scores"},
            "ignore_columns='level'",
        ),
        (WIDE.assign(m2=["#VALUE!", *WIDE.m2[1:]]), {"layout": "scores"}, "the score of 'm2' is"),
        (WIDE.assign(m2=WIDE.m2[4:]), {"layout": "scores"}, "'m2' has scores for 26 of the 30 questions"),
        (LONG.drop(range(34, 38)), {"layout": "scores"}, "'m2' has scores for 26 of the 30 questions"),
        (WIDE.assign(task=[*map(str, range(29)), "Average"]), {}, "'Average' looks like a summary of the"),
        (LONG.drop(columns="task"), {"layout": "scores"}, "question_column="),
        (TESTS.drop(columns="test"), {}, "if separate contests, by="),
        (TESTS.assign(arm="A"), {"by": "test"}, "the label 'A' repeats"),
        (TESTS.assign(test=[*"uuvvv", None]), {"by": "test"}, "has no group"),
        (TESTS, {"by": "trial"}, "no column 'trial'"),
    ],
)
def test_a_doubtful_layout_stops(frame, options, message):
    for source in frame, text(frame):
        with pytest.raises(ValueError, match=re.escape(message)):
            ss.read(source, **options)


def test_scores_without_a_header_lose_no_row():
    with pytest.raises(ValueError, match="no header"):
        ss.read(text((WIDE > 0).astype(int), header=False), layout="scores")


def test_each_contest_has_its_own_control():
    for x, options in (
        (TESTS, {"by": "test"}),
        (text(TESTS), {"by": "test"}),
        (TESTS.set_index(["test", "arm"]), {"by": "test"}),
        (TESTS.drop(columns="test"), {"by": TESTS.test[::-1]}),
        (
            TESTS.estimate.to_numpy(),
            {"se": TESTS.se.to_numpy(), "labels": list(TESTS.arm), "by": list(TESTS.test)},
        ),
        (ss.read(TESTS, by="test"), {}),
    ):
        data = competing(x, control="A", **options)
        found = [
            (it.labels.tolist(), it.index.tolist(), it.x.tolist(), it.se.tolist()) for it in contests(data)
        ]
        assert data.groups.names.tolist() == ["u", "v"]
        assert found == [(["B", "C"], [1, 5], [2, 1], [5, 5]), (["B", "C"], [2, 4], [1, 4], [13, 13])]
    with pytest.raises(ValueError, match="the group 'v' has 0 items labelled 'A'"):
        competing(TESTS.drop(3), by="test", control="A")


def contests(data):
    return [data.subset(np.flatnonzero(data.codes == code)) for code in range(data.groups.names.size)]


def test_raw_rows_in_separate_contests():
    frame = RAW.assign(site=["x"] * 30 + ["y"] * 30)
    data = competing(ss.read(frame, layout="samples", by="site"), versus_mean=True)
    for contest, (_, rows) in zip(contests(data), frame.groupby("site"), strict=True):
        means = rows.groupby("arm", sort=False).revenue.mean()
        np.testing.assert_allclose(contest.x, means - means.mean())


def test_counts_are_matched_by_label_and_guarded():
    with pytest.raises(ValueError, match="successes lacks: 'b'"):
        ss.Estimates.from_counts({"a": 1, "c": 2}, {"a": 9, "b": 9, "c": 9})
    data = ss.Estimates.from_counts({"A": 5, "B": 30}, pd.Series({"B": 100, "A": 50}))
    assert (data.labels.tolist(), data.x.tolist()) == (["A", "B"], [0.1, 0.3])
    with pytest.raises(ValueError, match="'Total' looks like a summary"):
        ss.Estimates.from_counts([5, 30, 35], [50, 100, 150], ["A", "B", "Total"])


def test_estimates_keep_their_law_and_scale_when_narrowed():
    ratios = ss.read({"const": 9, "a": 2, "b": 4, "c": 8}, 0.1, scale="ratio")
    data = competing(ratios, items=["c"], control="a")
    assert data.scale.report(data.x) == pytest.approx([4]) and data.index.tolist() == [3]
    assert data.quantity == "ratio, relative to a"
    assert not competing(ss.Estimates.from_counts([1, 2, 3], 10), items=[0, 2]).noise.normal


@pytest.mark.parametrize("options", [{"layout": "samples"}, {"se": 1, "repeats": True}])
def test_a_faulty_first_row_is_not_taken_for_the_header(options):
    with pytest.raises(ValueError, match=r"row 2: 'revenue' of 'A.*' is '#DIV/0!'"):
        ss.read(io.StringIO("arm,revenue\nA,#DIV/0!\nB,1\nB,2\nA,3\nA,5\n"), **options)
