import html
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selinf_sym.render import escape_html, escape_plot, escape_spreadsheet, escape_terminal
from selinf_sym.render.escape import escape_markdown


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_no_control_character_reaches_a_terminal(text):
    escaped = escape_terminal(text + "\x1b\x9b\u202e")
    assert not any(unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in escaped)
    assert "\u202e" not in escaped


def test_ordinary_text_is_untouched():
    text = "Zürich\xa0北京 👩\u200d🔬 a\\b"
    assert escape_terminal(text) == text


def test_html_stays_text():
    text = "<script>alert('a&b')</script>\""
    assert html.unescape(escape_html(text)) == text
    assert not set("<>\"'") & set(escape_html(text))


def test_markdown_stays_text():
    from markdown_it import MarkdownIt

    text = "*a* _b_ [c](d) `e` <i>f</i> &amp; \\ ![g](h)"
    assert MarkdownIt().renderInline(escape_markdown(text)) == html.escape(text, quote=False)


@pytest.mark.parametrize("text", ["$5 to $10", r"$\nonsense{$", r"a\$b$", "$"])
def test_a_plot_draws_dollars_as_they_are(text):
    from matplotlib.figure import Figure

    figure = Figure()
    escaped, literal = figure.text(0, 0, escape_plot(text)), figure.text(0, 0, text, parse_math=False)
    assert escaped.get_window_extent().width == literal.get_window_extent().width


@pytest.mark.parametrize("text", ["=A1", "+cmd", "-2+3", "@SUM(A1)", " =1"])
def test_a_formula_is_disarmed(text):
    assert escape_spreadsheet(text) == "'" + text


@pytest.mark.parametrize("text", ["-5", "+1.5e-3", "NA", "007", "a=b"])
def test_other_text_is_kept(text):
    assert escape_spreadsheet(text) == text
