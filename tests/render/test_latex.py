import shutil
import subprocess

import pytest

import selinf_sym as ss
from selinf_sym.render import Formatted, Number, Table


def has_tex():
    if not all(map(shutil.which, ("pdflatex", "kpsewhich", "pdftotext"))):
        return False
    return subprocess.run(["kpsewhich", "booktabs.sty", "longtable.sty"], capture_output=True).returncode == 0


needs_tex = pytest.mark.skipif(
    not has_tex(), reason="needs pdflatex with booktabs and longtable, and pdftotext"
)


def typeset(folder, *tables):
    """Compile the tables in a plain article and return its text. Nothing may run into the margin."""
    body = "\n".join(table if isinstance(table, str) else table.to_latex() for table in tables)
    source = (
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable}}\begin{{document}}{body}\end{{document}}"
    )
    (folder / "t.tex").write_text(source, encoding="utf-8")
    run = subprocess.run(["pdflatex", "-interaction=batchmode", "t"], cwd=folder, capture_output=True)
    log = (folder / "t.log").read_text(errors="replace")
    assert run.returncode == 0, log[-1500:]
    assert "Overfull" not in log, log[log.index("Overfull") :][:600]
    return subprocess.run(
        ["pdftotext", "-layout", "t.pdf", "-"], cwd=folder, capture_output=True
    ).stdout.decode()


def test_numbers_are_mathematics():
    text = Table({"x": [-1.5e-7, Number("2.0e+30"), float("inf")]}).to_latex()
    assert all(part in text for part in (r"$-1.5\times10^{-7}$", r"$2.0\times10^{30}$", r"$\infty$"))


@needs_tex
def test_any_label_compiles_as_text(tmp_path):
    labels = [
        r"\input{x}",
        "[1]",
        "*a",
        "50% & #1 $",
        "a--b",
        "<|>",
        "北",
        *map(chr, range(0x250)),
        *"\u2013—“”…€",
    ]
    text = typeset(tmp_path, Table({"a_b": labels}, title="100% {", notes=["^~_ }"]))
    assert all(label in text for label in [*labels[:6], "[U+5317]"])


@needs_tex
def test_greek_letters_and_signs_are_typeset(tmp_path):
    labels = [
        "IL-1β",
        "age ≥ 65",
        "".join(map(chr, range(0x3B1, 0x3BF))),
        "ΓΔΘΛΞΠΣΦΨΩ ≤≠≈→πρστυφχψω\N{MINUS SIGN}",
    ]
    text = typeset(tmp_path, Table({"gene": labels}, title="NF-κB"))
    assert "U+" not in text and all(character in text for character in "βκ≥")


@needs_tex
def test_long_and_wide_tables_fit_the_page(tmp_path):
    wide = Table({"words": ["long " * 40, "W" * 150], "digits": [Number("1." + "23" * 300)] * 2})
    text = typeset(tmp_path, wide, Table({"row": range(1000, 1200)}))
    assert all(str(row) in text for row in range(1000, 1200))
    assert text.count("row") > 3


@needs_tex
def test_no_digit_falls_off_the_page(tmp_path):
    text = typeset(tmp_path, Table({"a": [Number("7" * 5000)] * 2, "b": [Number("8" * 5000)] * 2}))
    assert (text.count("7"), text.count("8")) == (10_000, 10_000)


@needs_tex
def test_tables_of_rules_fit_the_page(tmp_path):
    text = typeset(
        tmp_path,
        ss.table("radial", m="0..2", k=3),
        ss.table("radial", m=8, k=5, digits=50),
        ss.table("ball", m=0, k=4),
        ss.table("ball", m=0, k=7),
        ss.table("radial", m="0..3", k="2,5", exact=True),
        ss.table("radial", m=12, k=3, exact=True),
        ss.table("angular", m="0..2", nu="1..3", exact=True),
        ss.table("radial", m=1, k="k", h="h", exact=True),
    )
    assert "smallest real root" in text


@needs_tex
def test_a_standalone_document_compiles(tmp_path):
    Table({"a": range(100)}).to_latex(tmp_path / "t.tex", standalone=True)
    subprocess.run(["pdflatex", "-interaction=batchmode", "t"], cwd=tmp_path, capture_output=True, check=True)
    assert (tmp_path / "t.pdf").stat().st_size


def test_a_table_for_a_paper():
    table = Table(
        {"arm": ["a", "b"], "n": [10, 20], "x": [1.256, -0.001]}, "Title", [Formatted(1 / 3, ".5f")]
    )
    text = table.to_latex(caption="50% of #1", label="tab:top_2", digits=2)
    assert r"\caption{50\% of \#1}\label{tab:top_2}" in text and r"\toprule" in text and "hline" not in text
    assert r"a & $10$ & $1.26$ \\" in text and r"b & $20$ & $0.00$ \\" in text and " 0.33\\par" in text
    with pytest.raises(ValueError, match="label must be"):
        table.to_latex(label=r"x}\input{y")
    with pytest.raises(ValueError, match="digits must be"):
        table.to_latex(digits=-1)


@needs_tex
@pytest.mark.parametrize("column", [[], [1.5], [1.5] * 80, [Number("1." + "23" * 600)]], ids=len)
def test_a_numbered_table_of_any_size_compiles_and_defines_its_label(tmp_path, column):
    Table({"x": column}, "Title", ["A note."]).to_latex(tmp_path / "t.tex", label="tab:x", standalone=True)
    subprocess.run(["pdflatex", "-interaction=batchmode", "t"], cwd=tmp_path, capture_output=True, check=True)
    assert r"\newlabel{tab:x}{{1}" in (tmp_path / "t.aux").read_text()
