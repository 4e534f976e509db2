"""One verdict of the audit, on a printed line, a table row or a statement."""

import textwrap
from dataclasses import dataclass

FIELDS = ("id", "verdict", "printed", "derived", "evidence")
WIDTH = 100


@dataclass(frozen=True)
class Entry:
    """One verdict. Every field is plain text, and formulas are in SymPy's syntax.

    Attributes
    ----------
    id : str
        It starts with the source's own number.
    about : str
        What the source gives there.
    verdict : str
        "holds", "erratum", "scan" (it differs, and agrees once damage to the scanned text is undone) or
        "unchecked".
    printed, derived, evidence : str
    recorded : str
        The verdict that was expected.
    damage : str
        The scan damage that is suspected, if any.
    """

    id: str
    about: str
    verdict: str
    printed: str
    derived: str
    evidence: str
    recorded: str
    damage: str = ""

    def __str__(self) -> str:
        surprise = "" if self.verdict == self.recorded else f" (RECORDED: {self.recorded})"
        lines = [
            textwrap.fill(f"{self.id}: {self.verdict}{surprise}. {self.about}", WIDTH, subsequent_indent="  ")
        ]
        for name in FIELDS[2:]:
            first, rest = f"    {name:<10}", " " * 14
            text = getattr(self, name)
            lines.append(
                textwrap.fill(
                    text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
                )
            )
        return "\n".join(filter(None, lines))
