import numpy as np
import pytest
from scipy import stats

from selinf_sym.audit.reproduction import balls


def test_table_3_8_agrees_but_for_its_crude_radius():
    result = balls.ball_table("3.8", 0)
    assert result.described == {"agrees": 15}
    assert result.extras["radii"].columns["verdict"] == ["rounded up", "DIFFERS", "agrees", None]


def test_figure_3_1_runs_from_equal_means_to_the_nominal_level(monkeypatch):
    monkeypatch.setattr(balls, "NORMS", balls.NORMS[[0, -1]])
    for curve in balls.winner_figure("3.1", 0).panels[0].curves:
        p = int(curve.label.removeprefix("p = "))
        assert curve.y == [pytest.approx(0.975**p - 0.025**p, abs=1e-7), pytest.approx(0.95, abs=1e-3)]


def test_figure_3_2_reaches_the_nominal_level(monkeypatch):
    monkeypatch.setattr(balls, "NORMS", balls.NORMS[-1:])
    chart = balls.naive_figure("3.2", 0)
    assert chart.to_table().columns["coverage"] == pytest.approx([0.95] * 11, abs=1e-3)
    assert [len(ax.get_legend().get_texts()) for ax in chart.plot().axes] == [6, 5]


def test_figure_3_5_has_the_crude_bound_and_a_cubature_near_the_exact_curve(monkeypatch):
    monkeypatch.setattr(balls, "CUBATURES", {"3.5": (3, (5,), (8,))})
    cubature, crude, exact = balls.cubature_figure("3.5", 0).panels[0].curves
    edge = stats.norm.cdf(crude.x / np.sqrt(3))
    assert crude.y == pytest.approx((2 * edge - 1) ** 2 * (edge**3 - (1 - edge) ** 3), abs=1e-9)
    assert 1e-4 < np.abs(cubature.y - exact.y).max() < 0.03
