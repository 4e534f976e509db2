"""What a table's cell may hold besides text, Python's numbers and None."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


class Number(str):
    """A decimal numeral, such as "-1.50e-7". Every format keeps its digits as they are."""

    __slots__ = ()


class Formatted(str):
    """A note that is `format(source, spec)`, so that it can follow the digits chosen for its table."""

    source: Any
    spec: str

    def __new__(cls, source: Any, spec: str = "") -> "Formatted":
        note = super().__new__(cls, format(source, spec))
        note.source, note.spec = source, spec
        return note


@dataclass(frozen=True)
class Formula:
    """Mathematics written by the library, as plain text and as LaTeX without dollars. It is not escaped.

    `brief` is a shorter text, for the formats that are read by people and show the table's notes.
    """

    text: str
    latex: str
    brief: str = ""

    def __str__(self) -> str:
        return self.brief or self.text


def is_text(cell: Any) -> bool:
    """Tell whether a cell may hold a user's words, and so needs escaping."""
    return not (cell is None or isinstance(cell, int | float | Number | Formula))


def spell(cells: list[Any], spec: str, escape: Callable[[str], str]) -> list[str]:
    """Return a column as strings: floats formatted by `spec`, text escaped, None and NaN blank."""

    def spell_float(cell: float) -> str:
        return format(cell, spec) if cell == cell else ""

    def speller(kind: type) -> Callable[[Any], str]:
        if issubclass(kind, float):
            return spell_float
        if issubclass(kind, int | Number | Formula):
            return str
        return (lambda cell: "") if kind is type(None) else (lambda cell: escape(str(cell)))

    spellers = {kind: speller(kind) for kind in set(map(type, cells))}
    if len(spellers) == 1:
        return list(map(spellers[type(cells[0])], cells))
    return [spellers[type(cell)](cell) for cell in cells]
