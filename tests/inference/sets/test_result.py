import matplotlib.pyplot as plt
import mpmath
import numpy as np
import pandas as pd
import pytest

import selinf_sym as ss

X = pd.Series([3.0, 5.0, 1.0, 4.0], ["<b>", "$x^$", "c", "=1+1"])
SE = [1.0, 2.0, 1.0, 0.5]


def test_contains_is_the_ellipsoid_and_not_its_box():
    region = ss.confidence_set(X, SE, k=2)
    steps = np.array([[0, 0], [0.999, 0], [1.001, 0], [0.7, -0.7], [0.71, -0.71], [np.inf, 0], [1e300, 0]])
    inside = region.contains(region.center + steps * region.semi_axes)
    assert inside.tolist() == [True, True, False, True, False, False, False]


def test_contains_matches_labels_and_refuses_the_wrong_length():
    region = ss.confidence_set(100 * X, SE, k=2)
    assert region.contains(100 * X) is True
    assert region.contains({"=1+1": 400, "$x^$": 500}) and not region.contains([400, 500])
    assert ss.confidence_set(X, SE).contains(5) is True
    with pytest.raises(ValueError, match=r"theta\[region.index\]"):
        region.contains([1, 2, 3, 4])
    with pytest.raises(ValueError, match="must be a number"):
        region.contains([1, np.nan])


@pytest.mark.parametrize(("k", "unit_ball"), [(1, 2), (2, np.pi), (3, 4 * np.pi / 3)])
def test_volume(k, unit_ball):
    region = ss.confidence_set(X, SE, k=k)
    assert region.volume == pytest.approx(unit_ball * region.semi_axes.prod(), rel=1e-13)


@pytest.mark.parametrize("se", [1e-6, 1e6])
def test_a_volume_beyond_float64_has_a_log_and_is_printed(se):
    region = ss.confidence_set(np.arange(400), se, k=400)
    volume = mpmath.pi**200 / mpmath.factorial(200) * mpmath.mpf(region.semi_axes[0]) ** 400
    assert region.log_volume == pytest.approx(float(mpmath.log(volume)), rel=1e-13)
    assert f"e{int(mpmath.floor(mpmath.log10(volume))):+d}" in repr(region)
    with pytest.raises(ss.PrecisionError, match="log_volume"):
        _ = region.volume


def test_displays_keep_labels_as_text_and_state_the_guarantee():
    region = ss.confidence_set(X, SE, k=3)
    assert "&lt;b&gt;" in region._repr_html_() and "Guarantee: With probability" in str(region)
    assert "'=1+1" in region.to_table().to_csv()
    frame = region.to_frame()
    assert frame.label.tolist() == ["$x^$", "=1+1", "<b>"] and frame.attrs["guarantee"] == region.guarantee
    assert (frame.upper - frame.lower).tolist() == pytest.approx(2 * region.semi_axes)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_plot_shows_the_whole_set_beside_the_naive_one(k):
    region = ss.confidence_set(X, SE, k=k)
    ax = region.plot()
    ax.figure.canvas.draw()
    left, right = ax.get_xlim()
    assert left < region.lower[0] and region.upper[0] < right
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Naive", "Corrected"]
    plt.close(ax.figure)


def test_the_rows_of_a_frame_are_points():
    region = ss.confidence_set({"a": 0, "b": 30, "c": 20}, 1, k=2)
    assert region.contains(pd.DataFrame({"c": [20, 30], "b": [30, 20]})).tolist() == [True, False]
