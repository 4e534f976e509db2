"""The audit's report: one entry for each printed line, table row or statement."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..render import Table
from . import errata
from .entry import FIELDS, WIDTH, Entry

VERDICTS = ("holds", "erratum", "scan", "unchecked")


@dataclass(frozen=True, repr=False)
class Report(Sequence[Entry]):
    """The entries of an audit, in the order of the sources. Index it by position or by id."""

    entries: tuple[Entry, ...]

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return {entry.id: entry for entry in self.entries}[key]
        return Report(self.entries[key]) if isinstance(key, slice) else self.entries[key]

    @property
    def ok(self) -> bool:
        """Whether every verdict is the recorded one."""
        return all(entry.verdict == entry.recorded for entry in self.entries)

    @property
    def summary(self) -> str:
        """The number of entries with each verdict, and those that differ from the record."""
        counts = Counter(entry.verdict for entry in self.entries)
        tally = ", ".join(f"{verdict} {counts[verdict]}" for verdict in VERDICTS if counts[verdict])
        changed = ", ".join(entry.id for entry in self.entries if entry.verdict != entry.recorded)
        outcome = f"Not as recorded: {changed}." if changed else "Every verdict is the recorded one."
        return f"Verdicts: {tally}. {outcome}"

    def to_json(self) -> str:
        """Return a list of objects with the keys id, verdict, printed, derived and evidence."""
        return json.dumps(
            [{name: getattr(entry, name) for name in FIELDS} for entry in self.entries], indent=2
        )

    def to_table(self) -> Table:
        """Return a table with a row for each entry."""
        columns = {name: [getattr(entry, name) for entry in self.entries] for name in FIELDS}
        return Table(columns, notes=[self.summary])

    def to_text(self) -> str:
        """Return a paragraph for each entry, and the summary."""
        return "\n\n".join([*map(str, self.entries), self.summary])

    def to_overview(self) -> str:
        """Return a line for each entry, a paragraph for any that is not as recorded, and the summary."""
        widest = max((len(entry.id) for entry in self.entries), default=0)
        lines = [
            f"{entry.id:<{widest}}  {entry.verdict:<9}  "
            + textwrap.shorten(
                re.split(r"\.\s", entry.about)[0].rstrip("."), WIDTH - widest, placeholder=" ..."
            )
            for entry in self.entries
        ]
        surprises = [str(entry) for entry in self.entries if entry.verdict != entry.recorded]
        return "\n\n".join(["\n".join(lines), *surprises, self.summary])

    def to_markdown(self, brief: bool = False) -> str:
        """Return the errata page. A `brief` one leaves out the evidence where two formulas show it."""
        return errata.markdown(self.entries, brief)

    def to_html(self) -> str:
        """Return the errata page as an HTML fragment."""
        return errata.html(self.entries)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_table().to_html()
