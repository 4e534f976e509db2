import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import selinf_sym as ss
from selinf_sym.reading import competing

NAMES, X, SE = ["a", "007", "NA"], [1.0, 3.0, 2.0], [0.5, 1.0, 2.0]
SERIES, ERRORS = pd.Series(X, NAMES), pd.Series(SE, NAMES)
COV = pd.DataFrame([[0.25, 0.1, 0.2], [0.1, 1, 0.3], [0.2, 0.3, 4]], NAMES, NAMES)
FRAME = pd.DataFrame({"City": NAMES, "Coef.": X, "Std.Err.": SE})


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (X, {"se": SE, "labels": np.array(NAMES)}),
        (X, {"se": ERRORS[::-1], "labels": NAMES}),
        (SERIES, {"se": ERRORS[::-1]}),
        (SERIES, {"se": pd.Series(SE)}),
        (SERIES.astype("Float64"), {"se": {"extra": 9, **ERRORS[::-1]}}),
        (dict(SERIES), {"se": SE}),
        (SERIES, {"cov": COV.iloc[[2, 0, 1], ::-1]}),
        (SERIES, {"cov": COV.iloc[::-1, ::-1].reset_index(drop=True)}),
        (FRAME, {}),
        (FRAME.assign(robust=SE, se=9, term="x"), {"se": "robust", "labels": "City"}),
        (FRAME.set_index("City"), {}),
        (FRAME.assign(note="x", term=NAMES), {}),
        (FRAME.assign(group="x", mean=7), {}),
        (dict(zip("pqr", X, strict=True)), {"se": SE, "labels": {"r": "NA", "p": "a", "q": "007"}}),
        (FRAME.drop(columns="Std.Err."), {"cov": COV.iloc[::-1]}),
        (FRAME["Coef."], {"se": FRAME["Std.Err."][::-1], "labels": FRAME["City"][::-1]}),
        (FRAME.set_axis([2, 0, 1]), {"se": pd.Series(SE, [2, 0, 1]).sort_index()}),
    ],
)
def test_every_form_gives_the_same_record(x, options):
    data = competing(x, **options)
    assert (data.labels.tolist(), data.x.tolist(), data.noise.se.tolist()) == (NAMES, X, SE)
    if "cov" in options:
        np.testing.assert_array_equal(data.noise.cov, COV)


@pytest.fixture(scope="module")
def trial():
    rng = np.random.default_rng(0)
    arm = np.arange(40) % 4
    dummies = pd.get_dummies(pd.Series(arm).map(dict(enumerate("wxyz"))), dtype=float)
    return rng.normal(size=40) + arm / 2, dummies


def test_a_fit_brings_its_covariance_and_degrees_of_freedom(trial):
    y, dummies = trial
    contrasts = sm.OLS(y, sm.add_constant(dummies.iloc[:, 1:])).fit()
    result = ss.infer(contrasts, k=3)
    assert "const" in result.notes[0] and "36 degrees of freedom" in result.guarantee
    np.testing.assert_allclose(result.naive_lower, contrasts.conf_int()[0][result.label], rtol=1e-12)
    means = ss.infer(sm.OLS(y, dummies).fit(), k=3, control="w")
    np.testing.assert_allclose([result.lower, result.upper], [means.lower, means.upper], rtol=1e-9)
    assert ss.infer(contrasts, items=["const", "x"]).p == 2
    with pytest.raises(ValueError, match="df=inf"):
        ss.infer(contrasts, method="hybrid")
    assert ss.infer(contrasts, method="hybrid", df=np.inf).label == result.label[0]


def test_other_fits(trial):
    y, dummies = trial
    robust = sm.OLS(y, sm.add_constant(dummies.to_numpy()[:, 1:])).fit(cov_type="HC1")
    data = competing(robust)
    assert data.labels.tolist() == ["x1", "x2", "x3"] and data.noise.df is None
    assert competing(robust, items=[1, 3]).index.tolist() == [1, 3]
    counts = sm.NegativeBinomial(np.round(np.exp(y)), dummies).fit(disp=0)
    with pytest.raises(ValueError, match="'alpha' is no coefficient"):
        competing(counts, items=["w", "alpha"])
    assert competing(counts).labels.tolist() == list("wxyz")


@pytest.mark.parametrize("items", [["NA", "a"], [True, False, True], [0, 2], (SERIES < 3)[::-1]])
def test_items(items):
    result = ss.infer(SERIES, ERRORS, items=items)
    assert (result.p, result.index[0], result.label[0]) == (2, 2, "NA")


def test_a_mask_follows_the_rows_of_a_sorted_frame():
    keep = FRAME["City"] != "007"
    shuffled = FRAME.sort_values("Coef.")
    for mask in keep, keep[shuffled.index], {"NA": True, "007": False, "a": True}:
        assert competing(shuffled, items=mask).labels.tolist() == ["a", "NA"]


def test_columns_of_one_frame_stay_together_when_the_labels_are_integers():
    frame = pd.DataFrame({"arm": [0, 1, 2], "x": X, "se": SE}, index=[2, 0, 1])
    assert competing(frame["x"].to_numpy(), frame["se"], labels=frame["arm"]).noise.se.tolist() == SE


@pytest.mark.parametrize("name", ["ones", "Constant"])
def test_the_intercept_of_a_fit_is_its_constant_column(trial, name):
    y, dummies = trial
    fit = sm.OLS(y + 9, dummies.iloc[:, 1:].assign(**{name: 1})).fit()
    assert competing(fit).labels.tolist() == ["x", "y", "z"]
    assert competing(fit, cov=fit.cov_params()).noise.df == 36
    with pytest.raises(ValueError, match="already differences"):
        competing(fit, control=name)


def test_a_missing_label_beside_an_intercept():
    assert competing(X, 1, labels=pd.Series(["a", None, "const"], dtype="string")).index.tolist() == [0, 1]


def test_an_item_called_constant_is_not_dropped():
    rates = {"Constant": 9, "cosine": 2, "linear": 1}
    with pytest.raises(ValueError, match="may be an intercept or an item"):
        ss.infer(rates, 1)
    assert ss.infer(rates, 1, items=rates).label == "Constant"
    assert ss.infer(rates, 1, control="Constant").observed == -7


def test_a_control_under_a_covariance():
    contrast = np.array([[1, -1, 0], [0, -1, 1]])
    data = competing(SERIES, cov=COV, control="007")
    np.testing.assert_allclose(data.noise.cov, contrast @ COV.to_numpy() @ contrast.T)
    assert data.x.tolist() == [-2, -1] and data.index.tolist() == [0, 2]


def test_one_arm_against_a_control_is_a_two_sample_interval():
    result = ss.infer([1, 6], [3, 4], control=0, df=7)
    assert (result.lower[0], result.upper[0]) == pytest.approx(stats.t.interval(0.95, 7, 5, 5))
    assert result.observed == 5 and 0 < result.estimate < 5


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (X, {}, "give the standard errors"),
        (X, {"se": SE, "cov": COV}, "not both"),
        ([], {"se": 1}, "one estimate for each"),
        ([X, X], {"se": 1}, "one estimate for each"),
        ([1, np.nan], {"se": 1}, "x must be a number, got nan at position 1"),
        ([1, np.inf], {"se": 1}, "x must be finite"),
        ([1, 1e150], {"se": 1}, "times the least standard error"),
        (np.broadcast_to(0.0, 10**7 + 1), {"se": 1}, "past the limit"),
        (np.zeros(5001), {"cov": np.broadcast_to(0.0, (5001, 5001))}, "past the limit"),
        (X, {"se": [1, 0, 1]}, "se must be positive, got 0.0 at position 1"),
        (X, {"se": [1, np.inf, 1]}, "se must be finite"),
        (X, {"se": [1, np.nan, 1]}, "se must be a number"),
        (X, {"se": [1, 1]}, "one for each of 3"),
        (X, {"se": np.eye(3) + 1}, "as cov="),
        (X, {"se": np.eye(3)}, "as cov="),
        (X, {"cov": SE}, "as se="),
        (X, {"cov": np.diag([1, 0, 1])}, "diagonal of cov must be positive"),
        (X, {"cov": np.triu(COV)}, "symmetric"),
        (X, {"cov": np.eye(3) * 1.9 - 0.9}, "semidefinite"),
        (X, {"cov": np.ones((3, 3)), "control": 0}, "no variance"),
        (X, {"se": 1, "df": 0.5}, "df must be at least 1"),
        (X, {"se": 1, "labels": ["a"]}, "one entry for each"),
        (X, {"se": 1, "labels": list("aab"), "control": "a"}, "more than one"),
        (SERIES, {"se": ERRORS[:2]}, "no entry labelled 'NA'"),
        (SERIES.set_axis(list("aab")), {"se": ERRORS.set_axis(list("baa"))}, "labels repeat"),
        (SERIES, {"se": 1, "control": "b"}, "not among the labels"),
        (SERIES, {"se": 1, "items": ["a"], "control": "a"}, "no item is left"),
        (SERIES, {"se": 1, "items": [True]}, "mask"),
        (X, {"se": 1, "items": [1, 0, 1]}, "names 1 more than once"),
        (FRAME.assign(beta=1), {}, "could both hold the estimate"),
        (FRAME, {"se": "s"}, "no column 's'"),
        (X, {"cov": np.eye(3) * 1e308}, "at most 1e"),
        (FRAME[["Coef."]], {}, "found no se column"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(ValueError, match=message):
        ss.infer(x, **options)


def test_estimates_do_not_change_with_the_arrays_they_came_from():
    x, se, labels, cov = np.array(X), np.array(SE), np.arange(3), COV.to_numpy(copy=True)
    data, correlated = ss.read(x, se, labels=labels), ss.read(x, cov=cov)
    for array in x, se, labels, cov:
        array[:] = 7
    assert (data.x.tolist(), data.se.tolist(), data.labels.tolist()) == (X, SE, [0, 1, 2])
    np.testing.assert_array_equal(correlated.noise.cov, COV)


def test_a_new_standard_error_follows_its_item():
    for new_se in "planned", [7, 8, 9], {"NA": 9, "a": 7, "007": 8}:
        assert competing(FRAME.assign(planned=[7, 8, 9]), control="007", new_se=new_se).new_se.tolist() == [
            7,
            9,
        ]


def test_a_logistic_fit_as_ratios(trial):
    y, dummies = trial
    fit = sm.Logit(y > 0.7, sm.add_constant(dummies.iloc[:, 1:])).fit(disp=0)
    result = ss.infer(ss.read(fit, scale="ratio"))
    assert result.observed[0] == pytest.approx(np.exp(fit.params.iloc[1:].max()))


def test_a_position_refers_to_the_first_input():
    data = competing(ss.read({"const": 0, "a": 1, "b": 2, "c": 4}, 1), items=[3], control=1)
    assert (data.labels.tolist(), data.baseline.name) == (["c"], "a")


def test_a_first_column_of_whole_numbers_labels_a_frame_as_it_does_a_file():
    frame = pd.DataFrame({"dose": [1, 2, 3], "estimate": [1.0, 2.5, 7.0], "se": 0.5})
    for source in frame, io.StringIO(frame.to_csv(index=False)):
        result = ss.infer(source, control="1")
        assert (str(result.label[0]), result.observed[0]) == ("3", 6.0)
    assert ss.read(frame, label_column="none").labels.tolist() == [0, 1, 2]
    assert ss.read(frame.assign(dose=1)).labels.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "groups", [list(np.array([4, 4, 7, 7])), pd.Timestamp("2020") + pd.to_timedelta([0, 0, 1, 1], "D")]
)
def test_numpy_scalars_and_dates_are_not_missing_labels(groups):
    assert ss.Estimates.from_samples([1, 3, 5, 9], groups).x.tolist() == [2, 7]
    assert ss.infer([1, 3, 5, 9], 1, by=groups).observed.tolist() == [3, 9]


def test_a_file_and_a_frame_break_a_tie_between_numbered_arms_alike(tmp_path):
    frame = pd.DataFrame({"arm": [10, 9, 100], "estimate": [2.0, 2.0, 0.0], "se": [1.0, 2.0, 1.0]})
    frame.to_csv(path := tmp_path / "arms.csv", index=False)
    for call in ss.infer, ss.rank:
        assert call(frame).index[0] == call(path).index[0] == 1
