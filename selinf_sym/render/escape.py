"""Escaping that keeps a user's text as text, whatever it is written into."""

import html
import re
import unicodedata

# Control characters, line and paragraph separators, overrides of the writing direction, and the lone
# surrogates that stand for undecodable bytes.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_MARKDOWN = re.compile(r"[\\`*_\[\]|$~]")

# Besides TeX's own ten: characters that the default font lacks or joins into ligatures, and the [ and *
# that the \\ of the row above would take for its argument.
_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "-": "-{}",
}
# Greek letters and signs, as in IL-1β or age ≥ 65, come from the mathematical fonts, which every engine has.
_SYMBOLS = {
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
    **{"λ": "lambda", "Λ": "Lambda", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "→": "rightarrow"},
}
_LATEX |= {character: rf"\ensuremath{{\{name}}}" for character, name in _SYMBOLS.items()}
_LATEX["\N{MINUS SIGN}"] = r"\ensuremath{-}"
_LATEX_SPECIAL = re.compile(r"""[#$%&_{}\[\]*\\~^<>|"`]|-(?=-)|[^\x00-\x7f]""")
# What pdfLaTeX sets with no package: Latin-1 and Latin Extended-A but for the gaps, dashes and quotes.
_PDFLATEX = re.compile(
    "[\xa0-\xaa\xac-\xba\xbc-\xcf\xd1-\xdd\xdf-\xef\xf1-\xfd\xff-\u0103\u0106-\u010f\u0112-\u0117"
    "\u011a-\u0125\u0128-\u012d\u0130-\u0137\u0139-\u013e\u0141-\u0148\u014c-\u0165\u0168-\u0171"
    "\u0174-\u017e\u0218-\u021b\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u20ac]"
)


def escape_terminal(text: str) -> str:
    r"""Spell out the characters that would move the cursor, start an escape sequence or reorder a line.

    >>> print(escape_terminal("a\x1b[2J\nb"))
    a\x1b[2J\nb
    """
    return text if text.isprintable() else _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def escape_html(text: str) -> str:
    """Escape text for an HTML element or attribute. MathJax skips it inside class="tex2jax_ignore"."""
    return html.escape(escape_terminal(text))


def escape_markdown(text: str) -> str:
    """Escape text for a paragraph or a table cell of Markdown."""
    return html.escape(_MARKDOWN.sub(r"\\\g<0>", escape_terminal(text)), quote=False)


def escape_latex(text: str) -> str:
    r"""Escape text for LaTeX. A character that pdfLaTeX cannot set appears there as its code point.

    >>> print(escape_latex("50% of a_1"))
    50\% of a\_1
    """
    return _LATEX_SPECIAL.sub(_latex_character, unicodedata.normalize("NFC", escape_terminal(text)))


def _latex_character(found: re.Match[str]) -> str:
    character = found[0]
    if character in _LATEX:
        return _LATEX[character]
    if _PDFLATEX.match(character):
        return character
    # Only the Unicode engines, XeTeX and LuaTeX, define \Umathcode.
    return rf"\ifdefined\Umathcode {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"


def escape_plot(text: str) -> str:
    """Escape text for a Matplotlib label, which would read $...$ as mathematics."""
    return escape_terminal(text).replace("$", r"\$")


def escape_spreadsheet(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    A CSV file is often printed, so control characters are spelled out too.

    >>> escape_spreadsheet("=1+1"), escape_spreadsheet("-1.5")
    ("'=1+1", '-1.5')
    """
    text = escape_terminal(text)
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _PLAIN_NUMBER.fullmatch(text):
        return "'" + text
    return text
