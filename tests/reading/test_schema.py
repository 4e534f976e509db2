"""A schema is printed, corrected and passed back."""

import io
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import selinf_sym as ss
from selinf_sym.cli import main
from selinf_sym.reading import Schema, guess_schema

CASES, EXAMPLES = Path(__file__).parent / "cases", Path(__file__).parents[2] / "examples"
TABLE = "city,beta,se,robust,z\nconst,9,1,1,9\nBath,1.5,0.5,0.8,3\nYork,2.5,0.5,0.9,5\n"
NEEDED = {
    "arm_b.csv": {"se": 0.5},
    "bracketed_se.csv": {"exclude": "International Average (OECD)"},
    "models_in_rows.csv": {"layout": "scores"},
    "variety_footer.csv": {"se": 0.2, "exclude": ["Trial mean", "LSD (0.05)", "SED", "CV (%)"]},
    "two_arms_wide.csv": {"estimate_column": "mean_treat"},
    "leaderboard.csv": {"layout": "scores"},
}
FILES = [it for it in sorted(CASES.iterdir()) if it.name != "blups.csv"]
FILES += [EXAMPLES / name for name in ("ab_test.csv", "trials.csv", "leaderboard.csv")]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_printed_schema_reads_the_file_as_the_guess_did(path):
    options = NEEDED.get(path.name, {})
    schema, expected = guess_schema(path, **options), ss.read(path, **options)
    for form in schema, str(schema), tomllib.loads(str(schema)):
        data = ss.read(path, options.get("se"), schema=form)
        assert data.labels.tolist() == expected.labels.tolist()
        assert (data.scale, data.reference, type(data.noise)) == (
            expected.scale,
            expected.reference,
            type(expected.noise),
        )
        index = np.arange(len(data))
        np.testing.assert_array_equal(*(it.noise.limits(it.x, index, 2, 2) for it in (data, expected)))
    assert guess_schema(path, options.get("se"), schema=str(schema)) == schema


def test_a_schema_is_corrected_in_its_text_or_by_arguments():
    schema = guess_schema(io.StringIO(TABLE))
    assert (schema.exclude, schema.dependence, schema.columns["statistic"]) == (("const",), "unknown", ("z",))
    text = str(schema).replace('se = "se"', 'se = "robust"')
    with pytest.raises(ValueError, match="ignore_columns='z'"):
        ss.read(io.StringIO(TABLE), schema=text)
    for options in (
        {"schema": text.replace('statistic = "z"', "")},
        {"schema": text, "ignore_columns": "z"},
        {"schema": schema.corrected(se_column="robust", statistic_column="none")},
        {"schema": schema, "se": "robust", "statistic_column": "none"},
    ):
        assert ss.read(io.StringIO(TABLE), **options).se.tolist() == [0.8, 0.9]
    assert len(ss.read(io.StringIO(TABLE), schema=schema, include="const")) == 3


def test_nothing_but_the_named_columns_is_read():
    schema = Schema(columns={"estimate": ("beta",), "se": ("se",), "label": ("city",)})
    frame = pd.DataFrame({"city": ["a", "b"], "beta": [1.0, 2], "se": 1.0, "coef": 7.0, "p": 0.0, "df": 2})
    assert ss.read(frame, schema=schema).noise.normal
    with pytest.raises(ValueError, match="there is no column 'beta'"):
        ss.read(frame.drop(columns="beta"), schema=schema)
    with pytest.raises(ValueError, match="'Total' looks like a summary"):
        ss.read(frame.assign(city=["a", "Total"]), schema=schema)


def test_a_schema_is_shown_for_a_table_that_it_cannot_load():
    assert guess_schema(io.StringIO(TABLE + "Total,4,1,1,0\n")).errors == "se"


def test_odd_headings_and_labels_survive_the_text():
    odd = 'a "b"\\ \x1b[31m \U0001f600'
    frame = pd.DataFrame({odd: ["x", odd], "estimate": [1, 2], "se": 1})
    text = str(guess_schema(frame, exclude=odd))
    assert "\x1b" not in text and ss.read(frame, schema=text).labels.tolist() == ["x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('scael = "ratio"\n', "no option called 'scael'"),
        ('scale = "log"\n', "must be one of linear, ratio"),
        ('[columns]\nerror = "se"\n', "a role must be one of"),
        ("level = 95\n", "between 0 and 1"),
        ("scale = ratio\n", "line 1"),
        ('errors = "limits"\n[columns]\nestimate = "beta"\n', "found no lower column"),
    ],
)
def test_a_faulty_schema_is_explained(text, message):
    with pytest.raises(ValueError, match=message):
        ss.read(io.StringIO(TABLE), schema=text)


def test_the_command_line_prints_a_schema_and_takes_it_back(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text(TABLE)
    assert main(["infer", str(path), "--show-schema"]) == 0
    text = capsys.readouterr().out
    assert text == f"{guess_schema(path)}\n"
    (saved := tmp_path / "t.toml").write_text(
        text.replace('exclude = "const"', 'exclude = ["const", "York"]')
    )
    assert main(["infer", str(path), "--schema", str(saved), "--format", "csv"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).label.tolist() == ["Bath"]


def test_rows_are_chosen_by_the_values_in_a_column(tmp_path, capsys):
    frame = pd.DataFrame({"arm": list("abab"), "metric": [1.0, 1, 2, 2], "estimate": [1, 2, 4, 3], "se": 1})
    assert ss.read(frame, where={"metric": 2}).x.tolist() == [4, 3]
    with pytest.raises(ValueError, match="no row is left with '3' under 'metric'"):
        ss.read(frame, where={"metric": 3})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    assert main(["infer", str(path), "--where", "metric=2", "--column", "label=arm", "--format", "csv"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).label.tolist() == ["a"]
