from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from selinf_sym.inference.results.forest import draw_forest
from selinf_sym.model import Scale

LINEAR = Scale()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def draw(values, scale=LINEAR, **more):
    x = np.array(values, float)
    shifts = {"observed": 0, "naive_lower": -2, "naive_upper": 2, "estimate": -0.5, "lower": -3, "upper": 2}
    arrays = {name: scale.report(x + shift) for name, shift in shifts.items()}
    ax = draw_forest(SimpleNamespace(title="Title", label=np.arange(x.size), scale=scale, **arrays | more))
    ax.figure.canvas.draw()
    return ax


def test_ratios_have_a_log_axis_and_a_line_at_one():
    ax = draw(
        [1, 0], Scale("odds ratio", True), quantity="odds ratio, relative to $A$", lower=np.array([0, 0.1])
    )
    assert (ax.get_xscale(), ax.get_xlabel()) == ("log", r"odds ratio, relative to \$A\$ (log scale)")
    assert list(ax.lines[-1].get_xdata()) == [1, 1] and ax.get_xlim()[0] > 1e-7


def test_hundreds_of_hits_form_a_curve_on_one_page():
    x = np.random.default_rng(0).normal(size=400)
    ax = draw(x)
    (intervals,) = ax.collections
    np.testing.assert_allclose(np.array(intervals.get_segments())[:, 0, 0], np.sort(x)[::-1] - 3)
    assert ax.get_yticklabels()[0].get_text() == str(x.argmax()) and ax.figure.get_figheight() <= 9


def test_groups_are_named_and_ruled_off():
    ax = draw([9, 8, 7], group=np.array(list("uuv")))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["u: 0", "u: 1", "v: 2"]
    assert list(ax.lines[-1].get_ydata()) == [1.5, 1.5]


def test_no_hits():
    assert draw([]).texts[0].get_text() == "No item was selected."
