"""A table as LaTeX that fits the page, however long or wide."""

import re
from collections.abc import Sequence
from typing import Any

from .cells import Formula, is_text, spell
from .escape import escape_latex

# An article's line at 10 pt holds 69 digits and its page 45 rows.
LINE_CHARACTERS = 66
PAGE_ROWS = 30
# The gap between columns, in digits.
GAP = 2.4
_DIGITS = re.compile(r"\d{5}(?=\d\d)")
DOCUMENT = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,longtable}
\begin{document}
%s\end{document}
"""


def _cell(cell: Any, text: str, wrap: bool) -> str:
    if is_text(cell):
        # A long word can break only where it is told to.
        pieces = re.split(r"(?<=\S{12})(?=\S{4})", text) if wrap else [text]
        return r"\hspace{0pt}".join(map(escape_latex, pieces))
    if isinstance(cell, Formula):
        math = cell.latex
    elif isinstance(cell, bool) or not text:
        return text
    else:
        mantissa, _, exponent = text.replace("inf", r"\infty").replace("%", r"\%").partition("e")
        math = rf"{mantissa}\times10^{{{int(exponent)}}}" if exponent else mantissa
    return "$" + (_DIGITS.sub(lambda run: run[0] + r"\allowbreak ", math) if wrap else math) + "$"


def _note(note: str | Formula) -> str:
    return _cell(note, str(note), wrap=True) if isinstance(note, Formula) else escape_latex(note)


def _shares(widths: list[int]) -> list[float]:
    """Divide a line among columns: narrow ones get what they need, and the others share the rest."""
    room = max(LINE_CHARACTERS - GAP * len(widths), len(widths))
    for done, width in enumerate(sorted(widths)):
        cap = room / (len(widths) - done)
        if width > cap:
            break
        room -= width
    return [min(width, cap) for width in widths]


def latex_table(
    columns: dict[str, list[Any]],
    specs: list[str],
    right: list[bool],
    title: str,
    notes: Sequence[str | Formula],
) -> str:
    """Return a tabular, or a longtable if the table needs several pages or wrapped cells."""
    cells = [[name, *column] for name, column in columns.items()]
    texts = [spell(column, spec, str) for column, spec in zip(cells, specs, strict=True)]
    widths = [max(map(len, column)) for column in texts]
    shares = _shares(widths)
    wraps = [share < width for share, width in zip(shares, widths, strict=True)]
    layout = "".join(
        rf"p{{{share / LINE_CHARACTERS:.3f}\linewidth}}" if wrap else "lr"[to_right]
        for share, wrap, to_right in zip(shares, wraps, right, strict=True)
    )
    body = [
        [
            rf"\raggedright {_cell(cell, text, wrap)}" if wrap else _cell(cell, text, wrap)
            for cell, text in zip(column, spelled, strict=True)
        ]
        for column, spelled, wrap in zip(cells, texts, wraps, strict=True)
    ]
    # \raggedright redefines \\.
    end = r" \tabularnewline" if wraps[-1] else r" \\"
    header, *rows = (" & ".join(row) + end for row in zip(*body, strict=True))
    long = any(wraps) or len(rows) > PAGE_ROWS
    environment = "longtable" if long else "tabular"
    lines = [
        *([r"% Needs \usepackage{longtable}."] if long else []),
        *([rf"\noindent\textbf{{{escape_latex(title)}}}\par\nopagebreak\medskip"] if title else []),
        rf"\begin{{{environment}}}{{{layout}}}",
        rf"\hline {header} \hline" + (r"\endhead" if long else ""),
        *rows,
        r"\hline",
        rf"\end{{{environment}}}",
        *(rf"\par\smallskip{{\raggedright {_note(note)}\par}}" for note in notes),
    ]
    return "\n".join(lines) + "\n"
