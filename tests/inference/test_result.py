import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import selinf_sym as ss

LABELS = ["<b>$x_{$</b>", "\x1b[2J", "=1+1", "007", "long " * 30 + "end"]


@pytest.fixture(scope="module")
def result():
    return ss.infer([5, 4, 3, 2, 1], 0.5, labels=LABELS, k=5)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_tables_show_the_numbers_and_keep_labels_as_text(result):
    text, html = str(result), result._repr_html_()
    assert f"{result.lower[0]:.3f}" in text and "Guarantee: With probability at least 95%" in text
    assert "\x1b" not in text and "007" in text
    assert "<b>" not in html and "&lt;b&gt;" in html
    saved = pd.read_csv(io.StringIO(result.to_table().to_csv()), dtype=str)
    assert saved["label"][2] == "'=1+1" and list(map(float, saved["lower"])) == result.lower.tolist()


def test_the_frame(result):
    frame = result.to_frame()
    assert list(frame) == ["rank", "label", "observed", "se", "estimate", "lower", "upper", "p_adjusted"]
    assert frame["label"].tolist() == LABELS and frame.attrs["guarantee"] == result.guarantee
    assert ss.infer(frame[["label", "observed", "se"]].rename(columns={"observed": "x"})).label == LABELS[0]


@pytest.mark.parametrize("unit", [1e-30, 1e-4, 1e6, 1e30])
def test_the_table_resolves_the_standard_error(unit):
    result = ss.infer([1234.5 * unit, 0], unit)
    shown = float(str(result).splitlines()[4].split()[5])
    assert abs(shown - result.lower[0]) <= 0.01 * unit


def test_the_plot_draws_both_intervals(result):
    ax = result.plot()
    ax.figure.canvas.draw()
    naive, corrected = (np.array(lines.get_segments())[:, :, 0] for lines in ax.collections)
    np.testing.assert_array_equal(naive, np.c_[result.naive_lower, result.naive_upper])
    np.testing.assert_array_equal(corrected, np.c_[result.lower, result.upper])
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert labels[0] == r"<b>\$x_{\$</b>" and labels[-1].endswith("end") and len(labels[-1]) <= 36


def test_a_near_tie_does_not_flatten_the_plot():
    _, given = plt.subplots()
    ax = ss.infer([1 + 1e-12, 1, -1], 1, method="conditional").plot(given)
    assert ax is given and ax.get_xlim()[0] > -20
    assert "-3.68855e+12" in ax.texts[0].get_text()


def test_many_rows_fit_on_a_page():
    ax = ss.infer(np.arange(500), 1, k=500, method="naive").plot()
    assert len(ax.get_yticklabels()) == 50 and ax.figure.get_figheight() < 20


def test_a_large_offset_leaves_the_digits_that_matter():
    assert "999999999998.04" in str(ss.infer([1e12], 1))
    result = ss.infer([1e9 + 0.01, 1e9], 1, method="conditional")
    assert float(result.plot().texts[0].get_text()[3:]) == pytest.approx(result.lower[0], abs=0.01)
