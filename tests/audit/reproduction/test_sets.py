import pytest
from scipy import stats

from selinf_sym.audit.reproduction import sets
from selinf_sym.audit.reproduction.printed import printed_cells


def part(monkeypatch, make, number, keep):
    cells = list(filter(keep, printed_cells(number)))
    monkeypatch.setattr(sets, "printed_cells", lambda number: cells)
    return make(number, 0).table.to_frame()


def test_table_4_1_fits_a_level_of_90_percent(monkeypatch):
    frame = part(monkeypatch, sets.norm_table, "4.1", lambda cell: (cell.p, cell.theta) == (3, "norm=500"))
    assert (frame.ours[0], frame.inferred[0]) == pytest.approx((0.95, 0.90), abs=0.005)
    assert (frame.verdict[0], frame["inferred verdict"][0]) == ("DIFFERS", "agrees")


def test_table_4_2_has_a_naive_cell_that_differs_from_the_exact_value(monkeypatch):
    frame = part(monkeypatch, sets.recentred_table, "4.2", lambda cell: (cell.theta, cell.k) == ("0*5", 1))
    assert frame.verdict.tolist() == ["agrees", "DIFFERS"]
    assert (frame.ours[1], frame.se[1]) == (pytest.approx(0.975**5 - 0.025**5, abs=1e-7), 0)


def test_table_4_5_has_a_dash_where_the_radius_can_be_undefined(monkeypatch):
    frame = part(monkeypatch, sets.empirical_bayes_table, "4.5", lambda cell: cell.theta == "0*10")
    assert frame.undefined[0] == pytest.approx(stats.chi2.cdf(8, 10), abs=0.01) and frame.ours[0] > 0.99
    assert frame.verdict.tolist() == ["dash", "agrees", "DIFFERS", "agrees"]
    assert frame["inferred verdict"].tolist() == ["dash", "agrees", "agrees", "agrees"]
