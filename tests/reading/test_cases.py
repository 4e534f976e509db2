"""Tables that are easily misread. Each is read rightly, or refused with advice that leads to the answer."""

import io
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.cli import main

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def run(capsys):
    """Run a command on a file. With `follow`, add the first option or options that each refusal advises."""

    def run(command, file, options="", follow=None):
        arguments = [command, str(CASES / file), *shlex.split(options), "--format", "csv"]
        if follow:
            assert main(arguments) == 2
            arguments += shlex.split(re.search(follow, capsys.readouterr().err)[0])
        assert main(arguments) == 0, capsys.readouterr().err
        output = capsys.readouterr()
        return pd.read_csv(io.StringIO(output.out)), output.err

    return run


def first(table):
    return table.label[0], round(table.lower[0], 3), round(table.upper[0], 3)


def test_an_error_is_tied_to_its_estimate_by_name(run):
    table, _ = run("infer", "two_arms_wide.csv", "--estimate-column mean_treat")
    assert (table.se[0], *first(table)) == (pytest.approx(0.6), "e1", 9.423, 12.067)


def test_an_error_that_may_be_another_estimates_must_be_named():
    frame = pd.DataFrame({"beta": [1.0, 2], "se": 0.5, "adjusted": [3.0, 4], "spread": 0.7})
    with pytest.raises(ValueError, match=r"'se' may belong to 'beta'.*se_column="):
        ss.read(frame, estimate_column="adjusted")
    assert ss.read(frame, estimate_column="adjusted", se_column="spread").se.tolist() == [0.7, 0.7]
    tasks = pd.DataFrame({"acc": [0.5], "acc_stderr": 0.01, "acc_norm": 0.6, "acc_norm_stderr": 0.02})
    assert ss.read(tasks).se == 0.01 and ss.read(tasks, estimate_column="acc_norm").se == 0.02
    assert ss.read(pd.DataFrame({"pop": [5], "theta25": 1.0, "se25": 0.3, "stayer25": 40.0})).se == 0.3


def test_precise_p_values_correct_rounded_errors(run):
    assert set(run("infer", "rounded_gwas.tsv", "--p-below 5e-8")[0].label) == {"v1", "v2", "v3"}
    rng = np.random.default_rng(0)
    se = rng.uniform(0.002, 0.004, 3000)
    beta = se * rng.normal(0, 4, se.size)
    p = 2 * stats.norm.sf(np.abs(beta / se))
    table = pd.DataFrame({"beta": beta.round(3), "se": se.round(3), "p": [float(f"{it:.4g}") for it in p]})
    data = ss.read(table)
    assert ((np.abs(data.x / data.se) > stats.norm.isf(2.5e-8)) == (p < 5e-8)).all()
    assert np.abs([data.x - table.beta, data.se - table.se]).max() <= 0.0005 + 1e-15


def test_the_footer_of_a_variety_trial_is_asked_about_at_once(run):
    table, _ = run("infer", "variety_footer.csv", "--se 0.21", follow=r"(--exclude '[^']*' ?)+")
    assert first(table) == ("Alder", 7.410, 8.327)


@pytest.mark.parametrize("last", [("SD", "SE"), ("N", "P"), ("max", "mean"), ("mean", "median")])
def test_states_drugs_and_methods_are_not_taken_for_a_footer(last):
    assert len(ss.read({"a": 1, "b": 1.5, last[0]: 4, last[1]: 7}, 1)) == 4
    assert len(ss.read({"NO": 1, "SE": 2, "CV": 5, "LSD": 3, "DK": 4, "SD": 9}, 1)) == 6


def test_groups_of_tasks_do_not_compete_with_their_members(run):
    table, _ = run("rank", "lmeval_groups.md")
    assert table.label.str.strip("'- ").tolist() == ["music", "painting", "optics", "botany"]
    with pytest.raises(ValueError, match="'arts' seems to head the rows below it"):
        ss.read({"arts": 2, "- music": 1, "- painting": 3}, 1)


def test_random_effects_are_refused_and_fixed_ones_read():
    with pytest.raises(ValueError, match="already shrunken"):
        ss.read(CASES / "blups.csv")
    with pytest.raises(ValueError, match="already shrunken"):
        ss.read(pd.DataFrame({"line": ["a", "b"], "BLUP": [0.5, 0.1], "se": 0.3}))
    fixed = "fixed,,,dose,0.3,0.1\nran_pars,line,,sd__(Intercept),0.9,NA\n"
    assert ss.read(io.StringIO((CASES / "blups.csv").read_text() + fixed)).labels.tolist() == ["dose"]


def test_variants_are_named_by_their_markers_and_may_be_linked(run):
    table, notes = run("infer", "saige.tsv")
    assert table.label[0] == "v1" and "any dependence" in notes
    assert ss.read(CASES / "saige.tsv").noise.kind == "unknown"
    assert "any dependence" not in run("infer", "saige.tsv", "--cov independent")[1]


@pytest.mark.parametrize("options", ["", "--se-column moe"])
def test_margins_of_error_are_read_with_their_level(run, options):
    table, _ = run("rank", "margin_of_error.csv", options)
    assert table.se[0] == pytest.approx(33 / stats.norm.isf(0.05))
    assert table.label[table.lower == 1].tolist() == ["Alder"]


def test_a_margin_of_unknown_level_is_asked_about():
    poll = pd.DataFrame({"party": ["a", "b"], "share": [40.0, 35], "Margin of error": ["\xb13", "\xb13"]})
    with pytest.raises(ValueError, match="name no level"):
        ss.read(poll)
    for data in ss.read(poll, level=0.99), ss.read(poll.rename(columns={"Margin of error": "MOE (99%)"})):
        assert data.se == pytest.approx(3 / stats.norm.isf(0.005))


def test_models_in_rows_are_ranked(run):
    table, _ = run("rank", "models_in_rows.csv", follow="--layout 'scores'")
    means = pd.read_csv(CASES / "models_in_rows.csv", index_col=0).mean(axis=1)
    assert dict(zip(table.label, table.observed, strict=True)) == pytest.approx(dict(means))


def test_a_grid_that_could_lie_either_way_is_asked_about():
    grid = pd.DataFrame(np.random.default_rng(0).random((3, 4)), ["ash", "elm", "oak"], list("wxyz"))
    with pytest.raises(ValueError, match=r"label_column='column 1'.*question_column='column 1'"):
        ss.read(grid, layout="scores")
    np.testing.assert_allclose(ss.read(grid, layout="scores", label_column="column 1").x, grid.mean(axis=1))
    np.testing.assert_allclose(ss.read(grid, layout="scores", question_column="column 1").x, grid.mean())


@pytest.mark.parametrize("options", ["", "--lower-column 'Lower Estimate' --upper-column 'Higher Estimate'"])
def test_a_row_that_is_not_available_is_left_out(run, options):
    table, notes = run("infer", "not_available.csv", f"--k 3 {options}")
    assert table.label[0] == "CLIFF REGIONAL" and re.search("1 row is left out.*DALE CLINIC", notes)


def test_an_f_statistic_gives_the_errors_and_their_degrees_of_freedom(run):
    data, table = ss.read(CASES / "edger_qlf.csv"), pd.read_csv(CASES / "edger_qlf.csv")
    np.testing.assert_allclose(data.se, table.logFC.abs() / np.sqrt(table.F))
    np.testing.assert_allclose(2 * stats.norm.sf(np.abs(data.noise.z_scores(data.x))), table.PValue)
    # Each gene has its own dispersion, so one variance for all is only on request.
    assert data.noise.law.df.tolist() == [9] * 5
    assert first(run("infer", "edger_qlf.csv", "--df 9")[0]) == ("a", 0.758, 4.764)


def test_errors_in_brackets_beside_a_dash_and_an_average(run):
    table, notes = run("infer", "bracketed_se.csv", "--k 3", follow=r"--exclude '[^']*'")
    assert (table.label.tolist(), table.se.tolist()) == (["Alder", "Brook", "Cliff"], [2.9, 2.6, 1.8])
    assert "'Dale'" in notes


SCORES = pd.DataFrame(np.random.default_rng(0).random((40, 3)), columns=["ash", "elm", "oak"])


@pytest.mark.parametrize("name", ["passage_id", "fold", "seed", "AnnotatorID"])
def test_a_numeric_id_is_no_item(name):
    frame = SCORES.assign(**{name: np.arange(40) // 4 + 7})
    for data in ss.Estimates.from_scores(frame), ss.read(io.StringIO(frame.to_csv()), layout="scores"):
        assert data.labels.tolist() == list(SCORES)


def test_a_numeric_id_gives_way_to_a_name():
    assert ss.read(io.StringIO("id,city,estimate,se\n7,Bath,1,1\n9,York,2,1")).labels.tolist() == [
        "Bath",
        "York",
    ]


def test_scores_whose_questions_repeat_are_clustered():
    repeated = pd.concat([SCORES.rename_axis("question_id").reset_index()] * 5)
    for source in repeated, io.StringIO(repeated.to_csv(index=False)):
        data = ss.read(source, layout="scores")
        np.testing.assert_allclose(data.noise.cov, SCORES.cov() / 40)
        assert data.noise.law.df == 39 and "40 clusters of 'question_id'" in data.notes[-1]
    assert ss.read(repeated, layout="scores", cluster="none").noise.law.df == 199


def test_estimates_that_could_be_ratios_say_which_scale_was_used():
    text = "term,estimate,std.error\na,1.5,0.2\nb,0.8,0.3\n"
    assert "read on a linear scale" in " ".join(ss.read(io.StringIO(text)).notes)
    assert "on the log scale" in " ".join(ss.read(io.StringIO(text), scale="ratio").notes)


COEFFICIENTS = "term,estimate,std.error\n(Intercept),5,0.1\narmB,-1.0,0.15\narmC,-1.2,0.15\n"


@pytest.mark.parametrize("df", [None, 40, [40] * 3])
def test_coefficients_may_be_dependent_and_keep_their_reference_arm(df):
    series = pd.read_csv(io.StringIO(COEFFICIENTS), index_col=0)
    for data in (
        ss.read(io.StringIO(COEFFICIENTS), df=df),
        ss.read(series.estimate, series["std.error"], df=df),
    ):
        assert data.noise.kind == "unknown" and ss.infer(data).label == "armB"
        ranking = ss.rank(data)
        assert ranking.label[ranking.could_be_best].tolist() == ["reference"]
        # The reference has no error, so its difference from an arm has just that arm's.
        tail = stats.t.sf(1 / 0.15, 40 if df else np.inf)
        assert ranking.winner_p == pytest.approx(2 * tail, rel=1e-4)
        assert ss.infer(data, control="armB", k=2).se.tolist() == pytest.approx([0.15, 0.3])
    assert ss.rank(ss.read(io.StringIO(COEFFICIENTS), exclude="reference")).label.size == 2


def test_the_total_of_a_regressions_coefficients_is_covered():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        arms = rng.normal(size=11)
        labels = ["(Intercept)", *(f"arm{it}" for it in range(10))]
        table = pd.DataFrame({"term": labels, "estimate": np.r_[9, arms[1:] - arms[0]], "std.error": 2**0.5})
        total = ss.infer(table, k=5, estimator="naive").total
        covered.append(total.lower < 0 < total.upper)
    assert np.mean(covered) >= 0.95


def test_dependence_may_be_stated_for_any_source():
    scores = ss.Estimates.from_scores(SCORES)
    for source, se in ([1, 2, 3], 1), (scores, None), (ss.Estimates.from_counts([3, 9], 50), None):
        assert [ss.read(source, se, cov=it).noise.kind for it in ("unknown", "independent")] == [
            "unknown",
            "independent",
        ]
    assert ss.infer([1, 2, 3], 1, cov="unknown", control=0).se == 2


@pytest.mark.parametrize("se", ["se", "robust", 0.5, [0.5, 0.5]])
def test_a_column_of_degrees_of_freedom_is_kept_beside_other_errors(se):
    result = ss.infer(
        pd.DataFrame({"estimate": [1, 3], "se": 0.5, "robust": 0.5, "df": [9, 4]}), se, method="naive"
    )
    assert result.upper[0] == pytest.approx(3 + 0.5 * stats.t.isf(0.025, 4))


def test_one_number_can_say_that_each_item_has_its_own_variance(run, tmp_path):
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        x, se = rng.normal(size=100), np.sqrt(rng.chisquare(4, 100) / 4)
        result = ss.infer(ss.read(x, se, own_df=4), rank_by="z", estimator="naive")
        covered.append(result.lower[0] < 0 < result.upper[0])
    assert np.mean(covered) > 0.93
    pd.DataFrame({"estimate": x, "se": se}).to_csv(tmp_path / "groups.csv", index=False)
    table, _ = run("infer", tmp_path / "groups.csv", "--own-df 4 --rank-by z")
    assert table.lower[0] == pytest.approx(ss.infer(x, se, df=[4] * 100, rank_by="z").lower[0])


def test_a_new_study_may_have_the_errors_of_the_first(run):
    table, _ = run("infer", "metafor_intrcpt.csv", "--new-se se")
    pd.testing.assert_frame_equal(table, run("infer", "metafor_intrcpt.csv", "--new-se 0.25")[0])


def test_a_covariance_without_a_header_serves_repeated_labels(tmp_path):
    frame = pd.DataFrame({"test": list("uuvv"), "arm": list("ABAB"), "estimate": [1.0, 2, 4, 3]})
    cov = np.kron(np.diag([1.0, 4]), [[1, 0.5], [0.5, 2]])
    np.savetxt(tmp_path / "cov.csv", cov, delimiter=",")
    np.testing.assert_array_equal(ss.read(frame, by="test", cov=tmp_path / "cov.csv").noise.cov, cov)
