"""The errata page, in Markdown and in HTML."""

import re
from collections.abc import Iterator, Sequence

from ..render import escape_html
from .entry import Entry

INTRODUCTION = (
    "This library builds on the dissertation of Bolotskikh (2016) and on the slides of Koenker (2022). It "
    "derives their formulas again, and this page lists where the results differ. Much holds exactly as "
    "printed, and many of the differences are slips of notation.",
    "Both were read from scanned text, not from page images. An entry says so where damage to the scan may "
    "explain it. Any other entry could also come from the scan, or from a misreading here.",
    "The admissibility proofs are not checked. Nothing on this page confirms or disputes their conclusions.",
    "Formulas are in SymPy's syntax; phi and Phi are the normal density and distribution function. "
    "Throughout, alpha = 0.05, and simulations are seeded. The page is generated from `verify()`. "
    "`selinf-sym verify --full` shows the evidence for every entry, and for what holds.",
)
_DETAILED = {"erratum": "Corrections", "scan": "Differences that scan damage explains"}
_LISTED = {"unchecked": "Not checked", "holds": "Checked, and holds as printed"}


def _marked(text: str) -> str:
    """Mark a text as code if it starts as a formula does."""
    return f"`{text}`" if re.match(r"\S+ <?= ", text) else text


def _items(entry: Entry, brief: bool) -> list[str]:
    """Return the lines of an entry. Where two formulas show the difference, a `brief` one has no evidence."""
    items = [f"Printed: {_marked(entry.printed)}", f"Right: {_marked(entry.derived)}"]
    if not brief or entry.printed.startswith("in words"):
        items.append(f"Evidence: {entry.evidence}")
    return items + [f"Scan damage: {entry.damage}"] * bool(entry.damage)


def _blocks(entries: Sequence[Entry], brief: bool = False) -> Iterator[tuple[int, str | list[str]]]:
    """Yield headings with their levels, and at level 0 paragraphs and lists. Backticks mark code."""
    yield 1, "Errata"
    yield from ((0, paragraph) for paragraph in INTRODUCTION)
    for verdict, heading in (_DETAILED | _LISTED).items():
        if not (found := [entry for entry in entries if entry.verdict == verdict]):
            continue
        yield 2, heading
        if verdict == "holds":
            yield 0, ", ".join(entry.id for entry in found) + "."
        elif verdict == "unchecked":
            yield 0, [f"{entry.id}: {entry.about}" for entry in found]
        else:
            for entry in found:
                yield 3, entry.id
                yield 0, entry.about
                yield 0, _items(entry, brief)


def markdown(entries: Sequence[Entry], brief: bool) -> str:
    """Return the page as a Markdown document."""
    parts = [
        "\n".join(f"- {item}" for item in block)
        if isinstance(block, list)
        else f"{'#' * level} {block}".lstrip()
        for level, block in _blocks(entries, brief)
    ]
    return "\n\n".join(parts) + "\n"


def html(entries: Sequence[Entry]) -> str:
    """Return the page as a fragment for a larger one, so that its headings start at the second level."""

    def element(tag: str, text: str) -> str:
        marked = re.sub("`(.*?)`", r"<code>\1</code>", escape_html(text))
        return f"<{tag}>{marked}</{tag}>"

    return "\n".join(
        f"<ul>{''.join(element('li', item) for item in block)}</ul>"
        if isinstance(block, list)
        else element(f"h{level + 1}" if level else "p", block)
        for level, block in _blocks(entries)
    )
