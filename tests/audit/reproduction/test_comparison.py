from dataclasses import replace

import pytest

from selinf_sym.audit.reproduction.comparison import CellValue, compare, summarise
from selinf_sym.audit.reproduction.printed import Cell

CELL = Cell(3, 1, None, "0*3", "naive", "", "0.9")


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("0.872", "agrees"), ("0.928", "agrees"), ("0.871", "DIFFERS"), ("0.929", "DIFFERS"), ("", "dash")],
)
def test_a_frequency_agrees_within_three_binomial_errors(printed, verdict):
    # 3 sqrt(0.9 * 0.1 / 1000) = 0.02846
    assert CellValue.frequency(0.9).verdict(replace(CELL, value=printed)) == verdict


def test_the_summary_keeps_the_readings_apart():
    cells = [CELL, replace(CELL, value="")]
    right, wrong = [CellValue.frequency(0.9)] * 2, [CellValue.frequency(0.5)] * 2
    tables = {"a": compare("", [], cells, wrong, right), "b": compare("", [], cells, wrong)}
    assert list(zip(*summarise(tables).columns.values(), strict=True)) == [
        ("a", 2, 1, 0, 1, 1, 0),
        ("b", 2, 1, 0, 1, None, None),
        ("all", 4, 2, 0, 2, 1, 1),
    ]
