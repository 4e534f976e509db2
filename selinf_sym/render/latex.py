"""A table as LaTeX that fits the page, however long or wide."""

import re
from collections.abc import Sequence
from typing import Any

from .cells import Formula, is_text, spell
from .escape import escape_latex

# Widths are counted in digits. An article's line holds 69 at 10 pt and 81 in \footnotesize, and a little is
# kept back for signs and letters, which are wider.
LINE, GAP = 66, 2.4
SMALL_LINE, SMALL_GAP = 78, 1.5
PAGE_ROWS = 25
# A row cannot break across pages, so taller or narrower cells than these are set as paragraphs.
MAX_LINES, MIN_WRAPPED = 10, 9
_DIGITS = re.compile(r"\d{5}(?=\d\d)")
_LABEL = re.compile(r"[A-Za-z0-9][\w:./+-]*", re.ASCII)
DOCUMENT = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,booktabs,longtable}
\begin{document}
%s
\end{document}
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
    if isinstance(note, Formula):
        return _cell(note, str(note), wrap=True)
    return re.sub(r"(?<= )-(?=\d)", "$-$", escape_latex(note))


def _shares(widths: list[int]) -> list[float]:
    """Divide a line among columns: narrow ones get what they need, and the others share the rest."""
    room = max(SMALL_LINE - SMALL_GAP * len(widths), len(widths))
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
    caption: str | None = None,
    label: str | None = None,
) -> str:
    """Return a tabular, a longtable if it needs several pages or wrapped cells, or else paragraphs.

    With a `caption` or a `label` the table is numbered, and floats if it fits on a page. The title is then
    the caption, or else the first note.
    """
    if label is not None and not _LABEL.fullmatch(label):
        raise ValueError(f"label must be letters, digits and :./+-_ only, such as 'tab:top'; got {label!r}.")
    cells = [[name, *column] for name, column in columns.items()]
    texts = [spell(column, spec, str) for column, spec in zip(cells, specs, strict=True)]
    widths = [max(map(len, column)) for column in texts]
    shares = _shares(widths)
    wraps = [share < width for share, width in zip(shares, widths, strict=True)]
    body = [
        [_cell(cell, text, wrap) for cell, text in zip(column, spelled, strict=True)]
        for column, spelled, wrap in zip(cells, texts, wraps, strict=True)
    ]
    numbered = caption is not None or label is not None
    heading, below = _surroundings(title, notes, caption, label)
    cramped = any(
        share < width and (share < MIN_WRAPPED or width > MAX_LINES * share)
        for share, width in zip(shares, widths, strict=True)
    )
    if cramped:
        top = [rf"\begin{{longtable}}{{l}}{heading}\end{{longtable}}"] if numbered else _above(heading)
        return "\n".join([*top, *_paragraphs(body, wraps), *below])
    layout = "".join(
        rf"p{{{share / SMALL_LINE:.3f}\linewidth}}" if wrap else "lr"[to_right]
        for share, wrap, to_right in zip(shares, wraps, right, strict=True)
    )
    style = r"\footnotesize\setlength{\tabcolsep}{3pt}" if sum(widths) + GAP * len(widths) > LINE else ""
    if any(Formula in map(type, column) for column in cells):
        style += r"\renewcommand{\arraystretch}{1.6}"
    head, rows = _ruled(body, wraps)
    if any(wraps) or len(rows) > PAGE_ROWS:
        return "\n".join([*_longtable(style, layout, heading, numbered, head, rows), *below])
    grid = [rf"{{{style}\noindent\begin{{tabular}}{{{layout}}}", head, *rows, r"\bottomrule\end{tabular}}"]
    top = [r"\begin{table}[htbp]\centering", rf"{heading}\smallskip"] if numbered else _above(heading)
    return "\n".join([r"% Needs \usepackage{booktabs}.", *top, *grid, *below, *[r"\end{table}"] * numbered])


def _surroundings(
    title: str, notes: Sequence[str | Formula], caption: str | None, label: str | None
) -> tuple[str, list[str]]:
    """Return a table's heading, and the lines below it."""
    heading = rf"\textbf{{{escape_latex(title)}}}" if title else ""
    if caption is not None or label is not None:
        heading = rf"\caption{{{escape_latex(title if caption is None else caption)}}}"
        heading += "" if label is None else rf"\label{{{label}}}"
        notes = [f"{title}.", *notes] if title and caption is not None else notes
    return heading, [rf"\par\smallskip{{\footnotesize\raggedright {_note(note)}\par}}" for note in notes]


def _ruled(body: list[list[str]], wraps: list[bool]) -> tuple[str, list[str]]:
    """Return the header between its rules, and the other rows."""
    # \raggedright redefines \\.
    end = r" \tabularnewline" if wraps[-1] else r" \\"
    template = " & ".join(r"\raggedright\lineskip2pt %s" if wrap else "%s" for wrap in wraps) + end
    header, *rows = (template % row for row in zip(*body, strict=True))
    return rf"\toprule {header} \midrule", rows


def _longtable(
    style: str, layout: str, heading: str, numbered: bool, head: str, rows: list[str]
) -> list[str]:
    first = heading if numbered else rf"\caption*{{\normalsize{heading}}}"
    return [
        r"% Needs \usepackage{booktabs,longtable}.",
        rf"{{{style}\begin{{longtable}}[{'lc'[numbered]}]{{{layout}}}",
        *([rf"{first} \\", rf"{head}\endfirsthead"] if heading else []),
        rf"{head}\endhead",
        *rows,
        r"\bottomrule\end{longtable}}",
    ]


def _above(heading: str) -> list[str]:
    return [rf"\par\medskip\noindent{heading}\par\nopagebreak\medskip"] if heading else []


def _paragraphs(body: list[list[str]], wraps: list[bool]) -> list[str]:
    """Write each row as its short cells on one line, and then a paragraph for each long one."""
    names, *rows = zip(*body, strict=True)
    lines = [r"{\footnotesize\raggedright"]
    for row in rows:
        entries = [
            (f"{name}: {cell}", wrap) for name, cell, wrap in zip(names, row, wraps, strict=True) if cell
        ]
        lines.append(
            r"\smallskip\hrule\smallskip " + ", ".join(text for text, wrap in entries if not wrap) + r"\par"
        )
        lines += [rf"\hangindent2em {text}\par" for text, wrap in entries if wrap]
    return [*lines, "}"]
