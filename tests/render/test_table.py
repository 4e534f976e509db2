import csv
import io
import json
import math
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selinf_sym.render import FORMATS, Displayed, Formula, Number, Table

LONG = "0.1234567890123456789012345"


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_csv_and_json_keep_every_float(values):
    table = Table({"x": np.array(values)}, formats={"x": ".1f"})
    assert [float(row["x"]) for row in csv.DictReader(io.StringIO(table.to_csv()))] == values
    assert [float(row["x"]) for row in json.loads(table.to_json(), parse_constant=pytest.fail)] == values


def test_each_kind_of_cell():
    cells = [np.int64(3), True, None, math.nan, Number(LONG), Formula("-sqrt(2)", "", "s"), '=a,"b";c']
    table = Table({"%s": cells, "n": range(7)})
    assert [row["%s"] for row in json.loads(table.to_json())] == [
        3,
        True,
        None,
        None,
        LONG,
        "-sqrt(2)",
        cells[-1],
    ]
    written = [row[0] for row in csv.reader(io.StringIO(table.to_csv()))]
    assert written == ["%s", "3", "True", "", "", LONG, "-sqrt(2)", "'" + cells[-1]]


def test_a_frame_loses_no_digit():
    frame = Table({"short": [Number("0.25")], "long": [Number(LONG)], "tiny": [Number("1e-400")]}).to_frame()
    assert frame["short"].dtype == np.float64
    assert frame.iloc[0].tolist() == [0.25, Decimal(LONG), Decimal("1e-400")]


def test_text_aligns_wide_characters():
    table = Table({"city": ["北京", "a\nb"], "n": [1, 20]}, title="T", notes=["N"])
    assert str(table) == "T\n\ncity   n\n----  --\n北京   1\na\\nb  20\n\nN"


def test_html_holds_text_as_text():
    nasty = "<img src=x onerror=alert(1)>&"
    page = ElementTree.fromstring(Table({nasty: [nasty]}, nasty, [nasty]).to_html())
    assert [page.find(f".//{tag}").text for tag in ("caption", "th", "td", "p")] == [nasty] * 4


def test_markdown():
    table = Table({"a": ["x|y"], "b": [1.5], "c": [Formula("pi", r"\pi")]})
    assert table.to_markdown() == "| a | b | c |\n| --- | ---: | --- |\n| x\\|y | 1.5 | $\\pi$ |\n"


def test_a_long_table_displays_its_ends_and_prints_whole():
    table = Table({"i": range(1000)})
    assert "500" not in repr(table) + table._repr_html_()
    assert "999" in repr(table)
    assert "500" in str(table)


@pytest.mark.parametrize(
    ("format", "cells"),
    [*((it, ["é"]) for it in FORMATS), *((it, []) for it in FORMATS if it not in ("c", "fortran"))],
)
def test_a_file_gets_the_same_text(tmp_path, format, cells):
    text = Table({"a": cells}).render(format, tmp_path / "out")
    assert (tmp_path / "out").read_text(encoding="utf-8") == text


def test_a_result_displays_as_its_table():
    table = Table({"i": range(100)})
    result = type("Result", (Displayed,), {"to_table": lambda self: table})()
    assert (str(result), repr(result), result._repr_html_()) == (str(table), repr(table), table._repr_html_())


def test_bad_arguments():
    with pytest.raises(ValueError, match="one length"):
        Table({"a": [1], "b": []})
    with pytest.raises(ValueError, match="format must be"):
        Table({"a": [1]}).render("frame")
