import csv
import inspect
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import selinf_sym as ss
from selinf_sym.audit import Entry, Report
from selinf_sym.cli import infer, main
from selinf_sym.cli.options import as_options

SCHOOLS = {
    "x": [28, 8, -3, 7, -1, 1, 18, 12],
    "se": [15, 10, 16, 11, 9, 11, 10, 18],
    "labels": list("ABCDEFGH"),
}
PROGRAM = [sys.executable, "-m", "selinf_sym"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in a folder that holds the examples, and return its status, output and errors."""
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(command.split()), *capsys.readouterr())


def assert_rows(out, expected):
    rows = json.loads(out)
    assert [row["label"] for row in rows] == list(expected.label)
    for name in "estimate", "lower", "upper", *["replication"] * (expected.replication is not None):
        np.testing.assert_allclose([row[name] for row in rows], getattr(expected, name), rtol=1e-12)


def test_version_and_help(run):
    assert run("--version") == (0, f"selinf-sym {ss.__version__}\n", "")
    assert run("")[1] == run("--help")[1] != ""


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from selinf_sym.cli import main\n"
        "for command in [], ['infer'], ['table'], ['verify'], ['reproduce']: main([*command, '--help'])\n"
        "sys.exit(' '.join({'numpy', 'scipy', 'sympy', 'pandas', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""


def test_infer_offers_every_option_of_the_library():
    options = {*inspect.signature(infer.infer).parameters, "x", "labels", "items"}
    assert set(inspect.signature(ss.infer).parameters) <= options
    assert set(inspect.signature(ss.read).parameters) <= {*options, "source", "ignore_columns"}
    for names, text in (
        (ss.inference.METHODS, infer.METHOD_HELP),
        (ss.inference.ESTIMATORS, infer.ESTIMATOR_HELP),
    ):
        assert set(names) == set(text.partition(".")[0].replace(" or", ",").split(", "))


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("--k 3", {"k": 3}),
        ("--ranks 2..3 --method hybrid --alpha 0.1", {"ranks": [2, 3], "method": "hybrid", "alpha": 0.1}),
        ("--select smallest --df 7 --estimator naive", {"select": "smallest", "df": 7, "estimator": "naive"}),
        ("--method normal_bayes --tau 5", {"method": "normal_bayes", "tau": 5}),
        ("--control C --item A --item B --seed 3", {"control": "C", "items": ["A", "B"], "seed": 3}),
        ("--se 10", {"se": 10}),
        (
            "--threshold -4 --cover average --competitors 1e6",
            {"threshold": -4, "cover": "average", "competitors": 10**6},
        ),
        ("--threshold 1 --rank-by z", {"threshold": 1, "rank_by": "z"}),
        ("--p-below 0.1", {"p_below": 0.1}),
        ("--fdr 0.5 --select largest", {"fdr": 0.5, "select": "largest"}),
        ("--fdr 0.01", {"fdr": 0.01}),
        ("--versus-mean --k 2", {"versus_mean": True, "k": 2}),
        ("--new-se 5", {"new_se": 5}),
    ],
)
def test_infer_gives_the_library_result(run, options, arguments):
    status, out, err = run(f"infer eight_schools.csv --format json {options}")
    assert status == 0
    expected = ss.infer(**{**SCHOOLS, **arguments})
    assert_rows(out, expected)
    assert as_options(expected.guarantee) in err


def test_infer_with_a_covariance(run):
    _, out, err = run(
        "infer correlated.csv --cov correlated_cov.csv --k 2 --method conditional --format json"
    )
    cov = 0.5 ** np.abs(np.subtract.outer(range(4), range(4)))
    assert_rows(out, ss.infer([1, 2.5, 4, 3], cov=cov, k=2, method="conditional", labels=list("abcd")))
    assert "(Intercept)" in err
    assert "(Intercept)" in run("infer correlated.csv --se 1 --include (Intercept)")[1]


def test_infer_on_counts(run):
    (row,) = json.loads(run("infer ab_test.csv --control control --format json")[1])
    assert (row["label"], row["observed"]) == ("green", pytest.approx(0.011))
    assert row["se"] == pytest.approx(((0.061 * 0.939 + 0.05 * 0.95) / 10000) ** 0.5)


def test_infer_writes_a_table_and_a_plot(run):
    Path("odd.csv").write_text("label,estimate,se\n=$\\x$北,5,1\nb,1,1\n", encoding="utf-8")
    assert run("infer odd.csv -o top.csv --plot top.png")[:2] == (0, "")
    assert next(csv.DictReader(io.StringIO(Path("top.csv").read_text("utf-8"))))["label"] == "'=$\\x$北"
    assert Path("top.png").read_bytes().startswith(b"\x89PNG")


def test_contests_in_a_table_for_a_paper(run):
    rows = "exp,arm,estimate,se,next\nu,A,0,1,1\nu,B,3,1,2\nu,C,1,1,1\nv,A,1,1,1\nv,B,2,1,1\nv,C,6,1,3\n"
    Path("tests.csv").write_text(rows)
    status, out, _ = run("infer tests.csv --by exp --control A --new-se next --label tab:x --digits 1")
    expected = ss.infer("tests.csv", by="exp", control="A", new_se=[1, 2, 1, 1, 1, 3])
    assert (status, out) == (0, expected.to_latex(label="tab:x", digits=1)) and "replication" in out


def test_an_error_names_options_and_leaves_labels_alone(run):
    Path("t.csv").write_text("label,estimate,se\ndf=3,1,1\ndf=3,2,1\n")
    err = run("infer t.csv")[2]
    assert "'df=3' repeats" in err and "--label-column" in err and "pass --repeats;" in err
    Path("t.csv").write_text("label,estimate,se\nk=3,1,1\nalpha=.5,2,1\nk=5,2,1\n")
    out = run("infer t.csv --control k=3")[1]
    assert "the control, k=3." in out and "alpha=.5 and k=5 tie" in out


def test_standard_input_in_an_ascii_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    text = "label,estimate,se\nZürich,5,1\n".encode()
    done = subprocess.run([*PROGRAM, "infer", "-"], input=text, capture_output=True, env=environment)
    assert "Zürich" in done.stdout.decode()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_table_mirrors_the_library(run):
    expected = ss.table("radial", m=[0, 1], k=2, h="1/2", digits=30)
    assert run("table radial --m 0..1 --k 2 --h 1/2 --digits 30") == (0, expected.to_text(), "")
    run("table radial --m 0,1 --k 2 --h 1/2 --digits 30 -o t.tex --standalone")
    assert Path("t.tex").read_text() == expected.to_latex(standalone=True)


def test_verify(run):
    status, out, _ = run("verify 3.56 --format json")
    entries = json.loads(out)
    assert status == 0
    assert [entry["verdict"] for entry in entries] == ["holds", "erratum"]
    assert set(entries[0]) >= {"id", "verdict", "printed", "derived", "evidence"}


def test_verify_fails_on_an_unrecorded_verdict(run, monkeypatch):
    monkeypatch.setattr(
        ss.audit,
        "verify",
        lambda: Report((Entry("3.56b", "A weight. More.", "holds", "", "", "Why.", "erratum"),)),
    )
    status, overview, _ = run("verify")
    assert status == 1 and overview.startswith("3.56b  holds      A weight\n") and "Why." in overview


def test_reproduce(run):
    status, out, _ = run("reproduce table-3.11 -o report")
    assert status == 0
    assert "3.11" in out
    assert Path("report/index.html").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("frobnicate", "frobnicate"),
        ("infer", "Missing argument"),
        ("infer eight_schools.csv --kk 3", "--kk"),
        ("infer eight_schools.csv --k three", "'--k'"),
        ("infer eight_schools.csv --k 9", "9"),
        ("infer eight_schools.csv --ranks 1..1000000000", "limit"),
        ("infer eight_schools.csv --method best", "best"),
        ("infer eight_schools.csv --control Z", "no row has the label 'Z'"),
        ("infer eight_schools.csv --encoding hex", "--encoding"),
        ("infer eight_schools.csv --decimal dash", "--decimal"),
        ("infer eight_schools.csv --plot top", "--plot"),
        ("infer eight_schools.csv --plot absent/top.png", "No such file"),
        ("infer eight_schools.csv -o ./eight_schools.csv", "also an input"),
        ("infer eight_schools.csv --format text -o a.svg --plot a.svg", "another output"),
        ("infer eight_schools.csv -o top.xlsx", ".xlsx"),
        ("infer correlated.csv --cov correlated_cov.csv -o correlated_cov.csv", "also an input"),
        ("infer absent\x1b.csv", r"absent\x1b.csv: No such file"),
        ("infer .", "directory"),
        ("infer eight_schools.csv --k 2 --fdr 0.1", "not both"),
        ("infer eight_schools.csv --caption x -o top.csv", "--caption is for --format latex"),
        ("infer eight_schools.csv --label {x} --plot top.png", "label must be"),
        ("infer eight_schools.csv --digits 2 --format csv", "keeps every digit"),
        ("table radial --m 0..1000000000 --k 2", "limit"),
        ("table radial --m -1 --k 2", "m must be at least 0"),
        ("table radial --m 1", "needs k"),
        ("table radial --m 1 --k 2 --format yaml", "yaml"),
        ("table radial --m 1 --k 2 -o .", "directory"),
        ("table radius --p 10 --k 2 --alpha 1e400", "alpha"),
        ("verify 9.99", "9.99"),
        ("reproduce table-9.9", "table-9.9"),
        ("reproduce table-3.2 -o eight_schools.csv/report", "eight_schools.csv"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(run, command, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_precision_error_gets_one_line(run, monkeypatch):
    def fail(*_, **__):
        raise ss.PrecisionError("too few digits.")

    monkeypatch.setattr(ss.tables, "table", fail)
    assert run("table radius") == (2, "", "selinf-sym: error: too few digits.\n")


def test_an_outcome_in_the_same_file_or_another(run):
    Path("two.csv").write_text("arm,gain,gain_se,cost,cost_se\na,0,1,5,2\nb,3,1,9,3\nc,2.5,2,4,1\n")
    Path("costs.csv").write_text("arm,estimate,se\nc,4,1\nb,9,3\na,5,2\n")
    Path("gains.csv").write_text("arm,estimate,se\na,0,1\nb,3,1\nc,2.5,2\n")
    costs = ss.read([5, 9, 4], [2, 3, 1])
    expected = ss.infer({"a": 0, "b": 3, "c": 2.5}, [1, 1, 2], outcome=costs, corr=0.4, control="a")
    for source in "two.csv --estimate-column gain --outcome-column cost", "gains.csv --outcome costs.csv":
        assert_rows(run(f"infer {source} --corr 0.4 --control a --format json")[1], expected)


def test_an_outcome_never_borrows_the_first_standard_errors(run):
    Path("two.csv").write_text("arm,estimate,se,cost,doubt\na,0,1,5,1\nb,3,1,9,3\nc,2.5,2,4,1\n")
    status, _, error = run("infer two.csv --outcome-column cost")
    assert status == 2 and "--outcome-se" in error
    assert run("infer two.csv --outcome-column cost --outcome-se doubt")[0] == 0


def test_a_follow_up_of_counts(run):
    Path("again.csv").write_text("arm,visitors,conversions\ngreen,8000,460\ncontrol,8000,410\n")
    expected = ss.infer("ab_test.csv", control="control", followup="again.csv", relative=True)
    assert_rows(
        run("infer ab_test.csv --control control --followup again.csv --relative --format json")[1], expected
    )
    assert (
        "was selected, and --followup has only 'green'"
        in run("infer ab_test.csv --control control -k 2 --followup again.csv")[2]
    )
    assert run("infer ab_test.csv --control control --followup again.csv -o again.csv")[0] == 2


@pytest.mark.parametrize(("option", "rule"), [("--lasso 1", ss.Lasso(1)), ("--stepwise 2", ss.Stepwise(2))])
def test_variables_chosen_from_coefficients_and_their_covariance(run, option, rule):
    expected = ss.infer("correlated.csv", cov="correlated_cov.csv", select=rule)
    assert_rows(run(f"infer correlated.csv --cov correlated_cov.csv {option} --format json")[1], expected)
    assert run(f"infer correlated.csv {option} --select largest")[0] == 2


def test_the_conditions_are_a_flag_away(run):
    short, full = (
        " ".join(run(f"infer eight_schools.csv -k 2 {flag}")[1].split()) for flag in ("", "--conditions")
    )
    assert full == f"{short} {ss.infer('eight_schools.csv', k=2).conditions}"


def test_plan(run):
    out = run("plan 10 --gap 0.5 --sd 4")[1]
    assert f"{ss.plan(10, 0.5):.7g}" in out and "748 observations" in out
    assert "blind choice" in run("plan 10 --gap 1 --probability 0.05")[2]
