"""The sources' formulas and statements, transcribed as printed in the TOML files of this folder.

A table is named by the source's number, and has these keys.

about     What the source gives there, and the meaning of the letters.
check     The function in `checks` that judges it. Without one it is unchecked.
given     The case to which the source applies it, such as m and k.
printed   The transcription, in SymPy's syntax. A statement in words becomes a `claim` about named quantities,
          or a `statement` if it is not checked.
restored  Those parts again, with the suspected scan `damage` undone.
verdict   The recorded verdict. It is compared with the computed one and has no effect on it.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any

FILES = ("chapter_2", "rules", "table_3_11", "coverage", "chapter_4", "slides")


@dataclass(frozen=True)
class Printed:
    """One printed line, table row or statement."""

    id: str
    about: str
    verdict: str
    printed: dict[str, str]
    check: str = ""
    given: dict[str, Any] = field(default_factory=dict)
    restored: dict[str, str] = field(default_factory=dict)
    damage: str = ""

    def repaired(self) -> "Printed":
        """Return the item with its suspected scan damage undone."""
        return replace(self, printed=self.printed | self.restored)

    def __str__(self) -> str:
        forms = {"claim": "in words, read here as `{1}`", "statement": "in words: {1}"}
        return "; ".join(forms.get(name, "{} = {}").format(name, text) for name, text in self.printed.items())


@cache
def load() -> Mapping[str, Printed]:
    """Return every transcription by its id."""
    documents = (tomllib.loads((files(__name__) / f"{name}.toml").read_text("utf-8")) for name in FILES)
    return {name: Printed(name, **table) for document in documents for name, table in document.items()}
