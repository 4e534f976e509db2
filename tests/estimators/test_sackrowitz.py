from itertools import pairwise

import mpmath
import numpy as np
import pytest

from selinf_sym.estimators import cohen_sackrowitz


def by_recurrence(x):
    with mpmath.workdps(40):
        values = [mpmath.mpf(v) for v in np.sort(x).tolist()]
        estimate, v = values[0], 1
        for below, value in pairwise(values):
            b = 1 + v + 2 * (value - below) ** 2
            estimate, v = value + (estimate - value) / b, 1 - 1 / b
        return float(estimate)


def test_references(reference):
    for case in reference("cohen_sackrowitz"):
        assert cohen_sackrowitz(case["x"]) == pytest.approx(float(case["estimate"]), rel=1e-14, abs=0)


@pytest.mark.parametrize(("p", "spread"), [(2, 1), (7, 30), (64, 0.01), (1001, 1), (17_000, 1e-6)])
def test_the_matrix_product_equals_the_recurrence(p, spread):
    x = np.random.default_rng(p).normal(0, spread, p)
    x -= x.max()
    assert cohen_sackrowitz(x) == pytest.approx(by_recurrence(x), rel=1e-12, abs=0)


def test_a_huge_gap_cuts_off_the_values_below_it():
    assert cohen_sackrowitz([1e200, 0, 1]) == 1e200
    assert cohen_sackrowitz([-1e200, 0, 1]) == pytest.approx(0.75)


def test_each_row_has_one_standard_error():
    found = cohen_sackrowitz([[0, 1, 2], [0, 2, 4]], se=[[1], [2]])
    np.testing.assert_allclose(found, [5 / 3, 10 / 3])
    with pytest.raises(ValueError, match="one standard error"):
        cohen_sackrowitz([0, 1, 2], se=[1, 1, 2])
