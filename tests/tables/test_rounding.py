from decimal import Context, Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selinf_sym.tables.radii import round_radius
from selinf_sym.tables.rounding import round_certified


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(1, 30))
def test_agrees_with_the_correct_rounding_of_a_float(value, digits):
    rounded = round_certified(mpmath.mpf(value)._mpf_, digits, known=1200)
    if rounded is None:
        assert len(Decimal(value).normalize(Context(2000)).as_tuple().digits) == digits + 1
        return
    assert Decimal(rounded) == Decimal(f"{value:.{digits - 1}e}")
    assert not value or len(Decimal(rounded).as_tuple().digits) == digits


def test_a_midpoint_is_in_doubt():
    near = mpmath.mpf(0.125 + 1e-14)._mpf_
    assert round_certified(near, 2, known=12) is None
    assert round_certified(near, 2, known=15) == "0.13"


def test_a_huge_exponent():
    assert round_certified(mpmath.ldexp(1, -(10**9))._mpf_, 5, known=15) == "2.1678e-301029996"


@given(st.floats(0.01, 300), st.floats(-1, 1), st.integers(1, 8))
def test_a_radius_is_right_wherever_the_truth_lies(value, error, digits):
    truth = Fraction(value) + Fraction(error * 0.999e-9 * max(value, 1))
    shown = Decimal(round_radius(value, digits))
    assert abs(Fraction(shown) - truth) <= Fraction(10) ** shown.as_tuple().exponent / 2


@pytest.mark.parametrize(("value", "shown"), [(5.03644355, "5.036444"), (5.03644357, "5.0364436")])
def test_a_doubtful_digit_of_a_radius_is_dropped(value, shown):
    assert round_radius(value, 8) == shown
