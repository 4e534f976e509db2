import numpy as np
import pytest

from selinf_sym.audit.reproduction import estimation
from selinf_sym.audit.reproduction.printed import printed_cells


def test_rows_of_table_2_1_differ_as_described_and_agree_as_inferred(monkeypatch):
    cells = [cell for cell in printed_cells("2.1") if cell.theta in ("0*50 10*50", "0*75 1*25")]
    monkeypatch.setattr(estimation, "printed_cells", lambda number: cells)
    monkeypatch.setattr(estimation, "DRAWS", 5000)
    monkeypatch.setattr(estimation, "NPMLE_DRAWS", 20)
    result = estimation.error_table("2.1", 0)
    frame = result.table.to_frame()
    assert result.inferred == {"agrees": 8}
    assert frame.verdict[[0, 1, 4, 7]].tolist() == ["agrees", "DIFFERS", "DIFFERS", "DIFFERS"]
    assert frame.allowed.to_numpy() == pytest.approx(3 * np.sqrt(5) * frame.se)
    wide = result.extras["npmle"].to_frame()
    assert wide.naive.tolist() == frame.ours[[0, 4]].tolist() and (wide.npmle < wide.naive / 2).all()


@pytest.mark.parametrize(("number", "naive"), [("2.1", 11.91), ("2.4", 10.63)])
def test_error_figures_with_almost_no_signal(monkeypatch, number, naive):
    """The naive error is then the mean square of the extreme of 1000 normals."""
    monkeypatch.setattr(estimation, "SPARSITIES", (0,))
    monkeypatch.setattr(estimation, "SELECTED", (1, 900))
    (panel,) = estimation.error_figure(number, 0).panels
    curves = {curve.label: curve for curve in panel.curves}
    assert abs(curves["naive"].y[0] - naive) < 4 * curves["naive"].se[0]
    assert curves["horseshoe"].y[0] < curves["Reid-Tibshirani"].y[0] < naive / 3
