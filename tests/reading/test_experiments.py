"""Experiments as they are exported: arms side by side, many tests in one table, and raw regressions."""

import io
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import selinf_sym as ss
from selinf_sym.cli import main
from selinf_sym.reading import competing, guess_schema

METRICS = """\
experiment_id,variant_id,metric_id,time_since_start,count_c,count_t,mean_c,mean_t,variance_c,variance_t
0a,1,1,7.5,40000,41000,0.50,0.52,0.25,0.2496
0a,1,2,7.5,40000,41000,20.0,20.1,900,910
0b,1,1,3.0,9000,9100,0.30,0.29,0.21,0.2059
0b,1,2,3.0,9000,9100,11.0,12.0,,
"""
COUNTS = pd.DataFrame({"test": ["x", "y"], "visitors_a": [900, 800], "conversions_a": [30, 41]})
COUNTS = COUNTS.assign(visitors_b=[910, 790], conversions_b=[55, 38])


def test_each_row_is_a_contest_whose_arms_are_kept():
    table = pd.read_csv(io.StringIO(METRICS))[:3]
    for source in table, io.StringIO(METRICS):
        data = ss.read(source)
        assert data.groups.names.tolist() == ["0a:1:1", "0a:1:2", "0b:1:1"]
        se = np.sqrt(table.variance_c / table.count_c + table.variance_t / table.count_t)
        np.testing.assert_allclose([data.x, data.se], [table.mean_t - table.mean_c, se])
        lifts = ss.infer(data, relative=True, control="control")
        np.testing.assert_allclose(lifts.observed, table.mean_t / table.mean_c - 1)
    assert "1 row is left out, with no 'variance_c'" in " ".join(data.notes)
    assert ss.read(io.StringIO(METRICS), schema=str(guess_schema(table))).x.tolist() == data.x.tolist()


def test_rows_of_one_experiment_may_be_dependent_though_their_arms_are_not():
    data, alone = ss.read(io.StringIO(METRICS)), ss.read(io.StringIO(METRICS), where={"metric_id": 1})
    assert (data.noise.kind, data.relative().noise.kind, alone.noise.kind) == (
        "unknown",
        "unknown",
        "independent",
    )
    assert len(alone) == 2
    first = ss.infer(data)
    assert first.upper[0] - first.observed[0] == pytest.approx(stats.norm.isf(0.025) * data.se[0], rel=1e-3)


def test_counts_side_by_side_are_those_of_the_long_table():
    long = pd.wide_to_long(COUNTS, ["visitors", "conversions"], "test", "arm", "_", r"\w").reset_index()
    assert guess_schema(long).columns["by"] == ("test",)
    wide, expected = ss.infer(COUNTS, relative=True), ss.infer(long, control="a", relative=True)
    np.testing.assert_allclose([wide.lower, wide.upper], [expected.lower, expected.upper])
    three = ss.read(COUNTS.assign(visitors_c=700, conversions_c=35))
    np.testing.assert_allclose(three.x[:2], [55 / 910 - 30 / 900, 0.05 - 30 / 900])
    assert ss.read(long).scale.rate and ss.read(long).scale.name == "rate of conversions"


def test_variances_beside_sizes_are_asked_about(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text(
        METRICS.replace("_c,", "_control,").replace("_t,", "_new,").replace("_t\n", "_new\n")
    )
    assert main(["infer", str(path)]) == 2
    advice = re.search(r"Pass (.*), or else", capsys.readouterr().err)[1]
    assert main(["infer", str(path), *shlex.split(advice), "--format", "csv"]) == 0
    np.testing.assert_allclose(
        pd.read_csv(io.StringIO(capsys.readouterr().out)).se, ss.read(io.StringIO(METRICS)).se
    )


def test_two_measures_with_no_control_are_not_taken_for_arms():
    with pytest.raises(ValueError, match="could both hold the estimate"):
        ss.read(
            pd.DataFrame(
                {"mean_age": [40], "sd_age": 9, "n_age": 50, "mean_pay": 3, "sd_pay": 1, "n_pay": 50}
            )
        )


@pytest.mark.parametrize("skewed", [False, True])
def test_a_raw_table_is_fitted_as_statsmodels_fits_it(skewed):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": rng.normal(60, 8, 70), "smoker": rng.integers(2, size=70), "dose": rng.random(70) / 1e4}
    )
    frame["y"] = frame.age / 10 + (rng.lognormal if skewed else rng.normal)(size=70)
    expected = competing(sm.OLS(frame.y, sm.add_constant(frame.drop(columns="y"))).fit(), every_column=True)
    text = frame.assign(patient_id=range(70), site="x").to_csv() + "70,,1,0.5,2.0,70,x\n"
    for data in (
        ss.read(frame, layout="regression", response_column="y"),
        ss.read(io.StringIO(text), response_column="y"),
    ):
        assert (data.labels.tolist(), data.index.tolist()) == (
            expected.labels.tolist(),
            expected.index.tolist(),
        )
        np.testing.assert_allclose(data.information, expected.information, rtol=1e-8)
        np.testing.assert_allclose(
            *(it.noise.limits(it.x, np.arange(3), 2, 2) for it in (data, expected)), rtol=1e-8
        )
        assert data.noise.df == expected.noise.df == (None if skewed else 66)
    with pytest.raises(ValueError, match="response_column="):
        ss.read(frame, layout="regression")
    with pytest.raises(ValueError, match="cannot be estimated"):
        ss.read(frame.assign(months=12 * frame.age), response_column="y")
