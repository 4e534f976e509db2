import numpy as np
import pytest

from selinf_sym.audit.reproduction import NAMES
from selinf_sym.audit.reproduction.printed import printed_cells


def test_all_462_cells_belong_to_a_table_and_have_p_means():
    cells = [cell for name in NAMES if name.startswith("table") for cell in printed_cells(name[6:])]
    assert len(cells) == 462 and sum(not cell.value for cell in cells) == 8
    assert all(cell.means().shape == (cell.p,) for cell in cells)


def test_a_printed_norm_becomes_a_ramp():
    cell = next(cell for cell in printed_cells("4.1") if (cell.p, cell.theta) == (3, "norm=6"))
    assert cell.means() == pytest.approx(np.array([1, 2, 3]) * 6 / np.sqrt(14))
