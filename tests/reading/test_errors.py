"""Errors from each kind of column, and the check of the columns against each other."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import selinf_sym as ss

RNG = np.random.default_rng(1)
SE = RNG.uniform(0.1, 0.4, 40)
X = SE * RNG.normal(0, 2.5, 40)
Z, Q = X / SE, stats.norm.isf(0.025)
P = 2 * stats.norm.sf(abs(Z))
OR, LOW, HIGH = np.exp([X, X - Q * SE, X + Q * SE])


def read(columns, digits="%.17g", sep=",", **options):
    frame = pd.DataFrame(columns).rename("g{}".format)
    return ss.read(io.StringIO(frame.to_csv(float_format=digits, sep=sep)), **options)


LINEAR = {
    "variance": {"estimate": X, "variance": SE**2},
    "limits": {"estimate": X, "95% CI lower": X - Q * SE, "95% CI upper": X + Q * SE},
    "limits with a level": {
        "beta": X,
        "L90": X - stats.norm.isf(0.05) * SE,
        "U90": X + stats.norm.isf(0.05) * SE,
    },
    "quantiles": {
        "mean": X,
        "lower 5%": X - stats.norm.isf(0.05) * SE,
        "upper 95%": X + stats.norm.isf(0.05) * SE,
    },
    "confint": {"Estimate": X, "2.5 %": X - Q * SE, "97.5 %": X + Q * SE},
    "statistic": {"coef": X, "z": Z, "P>|z|": P},
    "deseq2": {"baseMean": 9, "log2FoldChange": X, "lfcSE": SE, "stat": Z, "pvalue": P, "padj": P**0.5},
    "gwas-ssf": {
        "beta": X,
        "standard_error": SE,
        "neg_log_10_p_value": -np.log10(P),
        "ci_upper": np.nan,
        "ci_lower": np.nan,
        "n": 9,
    },
    "spss": {"B": X, "S.E.": SE, "Wald": Z**2, "df": 1, "Sig.": P, "Exp(B)": OR, "Lower": LOW, "Upper": HIGH},
    "cox": {"coef": X, "exp(coef)": OR, "se(coef)": SE, "z": Z, "Pr(>|z|)": P},
    "limits named after the score": {"rating": X, "rating_lower": X - Q * SE, "rating_upper": X + Q * SE},
    "floor under p": {"estimate": X, "se": SE, "p": np.maximum(P, 2.2e-16)},
}
RATIOS = {
    "limits": {"HR": OR, "lower .95": LOW, "upper .95": HIGH},
    "broom": {
        "estimate": OR,
        "std.error": SE,
        "statistic": Z,
        "p.value": P,
        "conf.low": LOW,
        "conf.high": HIGH,
    },
    "broom's limits alone": {"estimate": OR, "conf.low": LOW, "conf.high": HIGH},
    "stata": {"Odds ratio": OR, "Std. err.": OR * SE, "z": Z, "P>|z|": P},
    "plink 1.9": {"OR": OR, "STAT": Z, "P": P},
    "gwas-ssf": {"odds_ratio": OR, "standard_error": SE, "p_value": P},
    "gwas-ssf with an empty beta": {"beta": np.nan, "odds_ratio": OR, "standard_error": SE, "p_value": P},
    "gwas-ssf with limits alone": {
        "odds_ratio": OR,
        "standard_error": "#NA",
        "ci_lower": LOW,
        "ci_upper": HIGH,
    },
    "coxph's limits": {"exp(coef)": OR, "exp(-coef)": 1 / OR, "lower .95": LOW, "upper .95": HIGH},
    "named error": {"RR": OR, "se_log_rr": SE},
}


@pytest.mark.parametrize(
    ("table", "ratio"),
    [*((it, False) for it in LINEAR.values()), *((it, True) for it in RATIOS.values())],
    ids=[*LINEAR, *RATIOS],
)
def test_each_kind_of_column_gives_the_errors(table, ratio):
    data = read(table)
    np.testing.assert_allclose([data.x, data.se], [X, SE], rtol=1e-9)
    assert data.scale.ratio == ratio and data.noise.normal
    for digits in "%.3g", "%.3f":
        rounded = read(table, digits)
        assert rounded.scale.ratio == ratio and rounded.noise.normal
        assert np.median(abs(rounded.se / SE - 1)) < 0.01


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"estimate": X, "se": SE**2, "z": Z}, {}, "row 2: 'z' of 'g0'"),
        ({"estimate": X, "se": SE**2, "p": P}, {}, "ignore_columns='p'"),
        ({"estimate": X, "se": SE * 5, "p": P}, {}, "'p' of"),
        ({"estimate": X, "se": SE, "p": np.minimum(40 * P, 1)}, {}, "'p' of"),
        ({"estimate": X, "se": SE, "p": P / 2}, {}, "'p' of"),
        ({"estimate": X, "se": SE, "LOG10_P": -2 * np.log10(P)}, {}, "'LOG10_P' of"),
        ({"estimate": 100 * X, "se": SE, "lower": X - Q * SE, "upper": X + Q * SE}, {}, "'lower' of"),
        ({"estimate": X, "se": SE, "lower": X - SE, "upper": X + SE}, {}, "give level="),
        ({"estimate": X, "se": SE, "z": np.r_[Z[:-1], 20]}, {}, "row 41: 'z' of 'g39'"),
        ({"beta": OR, "se": SE, "z": Z}, {}, "'z' of"),
        (RATIOS["broom"], {"scale": "linear"}, "'statistic' of"),
        (RATIOS["broom"], {"se": SE}, "may be a ratio"),
        ({"OR": OR}, {"se": SE}, "may be a ratio"),
        ({"OR": OR, "se": SE}, {}, "scale='ratio'"),
        ({"OR": X, "se": SE}, {}, "must be positive"),
        ({"estimate": [0.57], "se": 0.4, "p": 0.16}, {}, "both as it stands and as a ratio"),
        ({"estimate": [1.1, 0.96], "lower": [1.04, 0.9], "upper": [1.17, 1.02]}, {}, "both as it stands"),
        (
            {"estimate": [0.21, -0.12], "se": [0.33, 0.25], "statistic": [0.64, -0.48], "p": [0.53, 0.63]},
            {},
            "df=",
        ),
        ({"HR": [72, 80], "lower": [60, 65], "upper": [84, 95]}, {}, "fit a linear scale"),
        ({"mean": X, "lower 2020": X - SE, "upper 2020": X + SE}, {}, "no clear level"),
        ({"score": X, "lower": X - SE, "upper": X + 3 * SE}, {}, "far from the middle"),
        ({"score": X, "lower": X + SE, "upper": X - SE}, {}, "below the upper limit"),
        ({"estimate": X, "t": np.arange(1, 41)}, {}, "the other sign"),
        ({"estimate": X, "t": np.r_[0, Z[1:]]}, {}, "other than 0"),
        (LINEAR["limits with a level"], {"level": 0.95}, "different levels"),
        ({"yi": X, "vi": SE**2}, {"se_column": "vi"}, "is a variance"),
        ({"mean": X, "sd": SE, "n": 9}, {"se_column": "sd"}, "is a standard deviation"),
        ({"mean": X, "var": SE, "count": 9}, {}, "or of one observation"),
        ({"mean": X, "sd": SE, "n": 1}, {}, "a whole number above 1"),
        ({"estimate": X, "se": SE}, {"ignore_columns": "p"}, "no column 'p' to ignore"),
    ],
)
def test_a_reading_in_doubt_stops(table, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(table, "%.4g", **options)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ({"estimate": X, "se": SE, "p": P / 2}, {"ignore_columns": "p"}),
        ({"OR": OR, "se": SE}, {"scale": "ratio"}),
        ({"HR": X, "se": SE}, {"scale": "linear"}),
        ({"estimate": X, "lo": X - SE, "hi": X + SE}, {"level": 1 - 2 * stats.norm.sf(1)}),
        (
            {"estimate": X, "a": X - stats.t.isf(0.025, 5) * SE, "c": X + stats.t.isf(0.025, 5) * SE},
            {"lower_column": "a", "upper_column": "c", "df": 5},
        ),
        ({"estimate": X, "se": 2 * SE, "z": Z / 2, "clustered": SE}, {"se": "clustered"}),
        ({"mean": X, "var": SE**2, "count": 9}, {"variance_column": "var"}),
    ],
)
def test_an_option_settles_the_doubt(table, options):
    data = read(table, **options)
    np.testing.assert_allclose([data.x, data.se], [X, SE], rtol=1e-9)


def test_a_fault_is_found_in_the_last_of_many_rows():
    frame = pd.DataFrame({"estimate": np.tile(X, 2000), "se": np.tile(SE, 2000), "z": np.tile(Z, 2000)})
    frame.loc[79_999, "z"] = 30
    with pytest.raises(ValueError, match="row 80000: 'z'"):
        ss.read(frame)


def naive_limits(data):
    return data.noise.limits(data.x, np.arange(len(data)), Q, Q)


def test_a_small_regression_keeps_its_t_limits():
    frame = pd.DataFrame(
        {"arm": list("abcd") * 3, "y": np.random.default_rng(0).normal(size=12) + [0, 1, 2, 3] * 3}
    )
    fit = smf.ols("y ~ arm", frame).fit()
    for source in io.StringIO(fit.summary().as_csv()), fit.summary2().tables[1]:
        np.testing.assert_allclose(naive_limits(ss.read(source)), fit.conf_int()[1:].T, atol=2e-3)


def test_limma_with_limits_on_unknown_degrees_of_freedom():
    reach, p = stats.t.isf(0.025, 6) * SE, 2 * stats.t.sf(abs(Z), 6)
    data = read({"logFC": X, "CI.L": X - reach, "CI.R": X + reach, "t": Z, "P.Value": p, "B": -Z})
    np.testing.assert_allclose(naive_limits(data), [X - reach, X + reach], rtol=1e-9)


@pytest.mark.parametrize("columns", [["mean", "sem", "count"], ["mean", "std", "size"], None])
def test_summaries_of_groups_have_t_limits(columns):
    frame = pd.DataFrame({"g": [0] * 5 + [1] * 35, "y": X})
    groups = frame.groupby("g")
    data = ss.read(groups.y.describe() if columns is None else groups.agg({"y": columns}))
    limits = [stats.ttest_1samp(y, 0).confidence_interval() for y in (X[:5], X[5:])]
    np.testing.assert_allclose(naive_limits(data), np.transpose(limits), rtol=1e-9)


def test_a_column_of_degrees_of_freedom():
    df = np.arange(3, 43)
    reach = stats.t.isf(0.025, df) * SE
    data = read({"emmean": X, "SE": SE, "df": df, "lower.CL": X - reach, "upper.CL": X + reach})
    np.testing.assert_allclose(naive_limits(data), [X - reach, X + reach], rtol=1e-9)


def test_profile_limits_beside_a_standard_error():
    # The shape of a logistic regression's limits on 32 observations.
    data = read(
        {"estimate": [-4.02, 2], "std.error": [1.44, 1], "conf.low": [-7.7, 0.1], "conf.high": [-1.83, 4.1]}
    )
    assert data.se.tolist() == [1.44, 1]


def test_rates_beside_their_counts_are_read_as_counts():
    rate = np.array([0.003, 0.02])
    data = read(
        {"users": 1000, "conversions": [3, 20], "mean": rate, "se": np.sqrt(rate * (1 - rate) / 1000)}
    )
    assert naive_limits(data)[1][0] == pytest.approx(stats.binomtest(3, 1000).proportion_ci().high)


def test_plink_with_covariates_and_unnamed_variants():
    head = "#CHROM POS ID REF ALT A1 TEST OBS_CT BETA SE T_STAT P\n"
    rows = [
        "1 10 . A G G ADD 500 0.1 0.1 1 0.3178",
        "1 10 . A G G age 500 9 1 9 0",
        "1 20 . A T T Add 500 0.2 0.1 2 0.046",
    ]
    rows += [
        "1 20 . A T T age 500 9 1 9 0",
        "1 30 . A T T ADD 500 NA NA NA NA",
        "1 30 . A T T age 500 NA NA NA NA",
    ]
    data = ss.read(io.StringIO((head + "\n".join(rows)).replace(" ", "\t")))
    assert (data.labels.tolist(), data.x.tolist(), data.index.tolist()) == (
        ["1:10:A:G", "1:20:A:T"],
        [0.1, 0.2],
        [0, 2],
    )


def test_plink_1_rounds_a_few_odds_ratios_to_one():
    rows = [
        f"  1  rs{i}  {i}  A  ADD  500  {OR[i % 40]:.4g}  {Z[i % 40]:.4g}  {P[i % 40]:.4g} "
        for i in range(99)
    ]
    text = "\n".join(
        [" CHR SNP BP A1 TEST NMISS OR STAT P ", *rows, "  1  one  99  A  ADD  500  1  0.0004  0.9997 "]
    )
    data = ss.read(io.StringIO(text))
    assert data.labels[-1] == "one" and data.se[-1] == data.se.max() < 0.5


def test_studies_by_one_author_are_told_apart_by_year():
    data = ss.read(io.StringIO("trial,author,year,yi,vi\n1,Lee,1949,-1.5,0.2\n2,Lee,1960,-1.3,0.4\n"))
    assert data.labels.tolist() == ["Lee:1949", "Lee:1960"]


def test_limits_and_p_values_together_show_the_degrees_of_freedom():
    reach = stats.t.isf(0.025, 8) * SE
    data = read({"difference": X, "lower": X - reach, "upper": X + reach, "p": 2 * stats.t.sf(abs(Z), 8)})
    np.testing.assert_allclose(data.se, SE)
    np.testing.assert_allclose(naive_limits(data), [X - reach, X + reach])


def test_small_statistics_show_t_if_they_have_the_digits():
    data = read(
        {
            "estimate": [0.8, -0.1],
            "se": 1,
            "statistic": [0.80001, -0.1],
            "p": 2 * stats.t.sf([0.80001, 0.1], 30),
        }
    )
    assert naive_limits(data)[1][0] == pytest.approx(0.8 + stats.t.isf(0.025, 30))


def test_a_heading_that_names_t_is_not_read_as_normal_for_want_of_digits():
    table = {"coef": [0.21, -0.12], "std err": [0.33, 0.25], "t": [0.64, -0.48], "P>|t|": [0.53, 0.64]}
    reach = naive_limits(read(table))[1] - table["coef"]
    assert (reach >= stats.t.isf(0.025, 15) * np.array(table["std err"])).all()  # the table is from t on 15


def test_limits_at_another_level_do_not_hide_the_degrees_of_freedom():
    x, reach = X[:4] / 4, stats.t.isf(0.05, 7) * SE[:4]
    p = 2 * stats.t.sf(abs(x / SE[:4]), 7)
    data = read({"estimate": x, "se": SE[:4], "p": p, "conf.low": x - reach, "conf.high": x + reach})
    np.testing.assert_allclose(naive_limits(data)[1], x + stats.t.isf(0.025, 7) * SE[:4])


def test_degrees_of_freedom_that_differ_by_row():
    df = np.arange(20, 60)
    table = {"estimate": X, "statistic": Z, "p.value": 2 * stats.t.sf(abs(Z), df)}
    np.testing.assert_allclose(naive_limits(read(table))[1], X + stats.t.isf(0.025, 20) * SE)
    welch = read(table | {"parameter": df, "alternative": "two.sided"})
    np.testing.assert_allclose(naive_limits(welch)[1], X + stats.t.isf(0.025, df) * SE)


@pytest.mark.parametrize("df", [50, 5000])
def test_a_tiny_p_value_shows_the_degrees_of_freedom(df):
    data = read(
        {
            "estimate": [30.0, 25.0],
            "se": 1.001,
            "t": np.array([30, 25]) / 1.001,
            "p": 2 * stats.t.sf(np.array([30, 25]) / 1.001, df),
        }
    )
    assert naive_limits(data)[1][0] - 30 == pytest.approx(1.001 * stats.t.isf(0.025, df), rel=1e-3)


SUCCESSES, TRIALS = np.array([0, 2, 9, 31]), np.array([480, 500, 512, 333])
RATE = SUCCESSES / TRIALS
SD = np.sqrt(RATE * (1 - RATE) * TRIALS / (TRIALS - 1))
RESTATED = {
    "mean and sem": {"mean": RATE, "sem": SD / np.sqrt(TRIALS), "count": TRIALS},
    "mean and sd": {"mean": RATE, "std": SD, "count": TRIALS},
    "Wald's error": {"rate": RATE, "se": np.sqrt(RATE * (1 - RATE) / TRIALS), "n": TRIALS},
    "accuracy": {"accuracy": RATE, "n": TRIALS},
    "percentages": {"accuracy": 100 * RATE, "n": TRIALS},
    "with a sign": {"users": TRIALS, "Conversion rate": [f"{rate:.2%}" for rate in RATE]},
    "beside percentages": {
        "users": TRIALS,
        "conversions": SUCCESSES,
        "conversion_rate": 100 * RATE,
        "se": 100 * SD / np.sqrt(TRIALS),
    },
}


@pytest.mark.parametrize("columns", RESTATED.values(), ids=RESTATED)
def test_rates_with_their_sizes_get_exact_limits(columns):
    result = ss.infer(read(columns, "%.3g"), k=4, method="naive")
    exact = [stats.binomtest(SUCCESSES[i], TRIALS[i]).proportion_ci() for i in result.index]
    np.testing.assert_allclose(np.c_[result.lower, result.upper], exact, rtol=1e-8)
    assert "%" not in "".join(result.notes)


def test_other_means_between_0_and_1_are_not_counts():
    result = ss.infer(read({"mean": [0.4, 0.6], "sd": 0.2, "n": 5}), method="naive")
    assert result.upper[0] == pytest.approx(0.6 + stats.t.isf(0.025, 4) * 0.2 / np.sqrt(5))
    with pytest.raises(ValueError, match=r"'0\.437' but must be a whole number of successes out of 'n'"):
        read({"accuracy": [0.4, 0.437], "n": 10}, "%.3g")


@pytest.mark.parametrize(
    "columns",
    [
        {"score": [1, 3], "se": 0.5, "n": 5},
        {"estimate": [1, 3], "stderr": 0.5, "dof": 4},
        {"Coefficient": [1, 3], "SE": 0.5, "df_error": 4},
        {"Average of net sales": [1, 3], "StdDev of net sales": np.sqrt(1.25), "Count of net sales": 5},
    ],
    ids=lambda columns: list(columns)[-1],
)
def test_small_samples_get_t_limits_however_they_are_headed(columns):
    result = ss.infer(read(columns), method="naive")
    assert result.upper[0] == pytest.approx(3 + 0.5 * stats.t.isf(0.025, 4))


def test_a_mortality_ratio_is_known_by_its_limits():
    np.testing.assert_allclose(read({"SMR": OR, "lower": LOW, "upper": HIGH}).se, SE)


@pytest.mark.parametrize("cell", ["1.2 \xb1 0.3", "1.2 (0.3)", "-1.2 [-1.5; -0.9]", "1.2 +/- .3", "+5/-4"])
def test_a_cell_of_several_numbers_is_to_be_split(cell):
    with pytest.raises(ValueError, match=re.escape(f"Split a cell such as {cell!r}")):
        read({"score": [cell, cell]})
