"""What the columns below one row may hold, if that row is the header."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from ...model.labels import listed
from ..files.sheet import Header
from ..given import Given
from ..vocabulary import Meaning, Tool, column_key, is_a, is_identifier, keys_of, meanings, tool_of
from .schema import DESCRIPTIONS, Schema


class Headings:
    """The columns that the user `named`, by role, and the `free` ones, which go by their headings."""

    def __init__(self, header: Header, schema: Schema, given: Given) -> None:
        self.header = header
        ignored = self._ignored = set(self._find(map(str, listed(given.ignore_columns))))
        named = {role: self._find(names) for role, names in schema.columns.items()}
        self.named = {role: it for role, it in named.items() if not (given.closed and ignored & {*it})}
        # A column that describes the items may also be their standard error or their size.
        self.describing = {at for role in DESCRIPTIONS for at in named.get(role, ())}
        taken = ignored.union(*(it for role, it in named.items() if role not in DESCRIPTIONS))
        self.free = {at: it for at, it in enumerate(header.cells) if at not in taken and not given.closed}

    @cached_property
    def tool(self) -> Tool:
        return tool_of([it for at, it in enumerate(self.header.cells) if at not in self._ignored])

    @cached_property
    def _offers(self) -> dict[tuple[str, str], list[tuple[int, int]]]:
        """The tier and the position of the free columns that may hold each role, for each stem."""
        offers = defaultdict(list)
        for at in self.free:
            for role, stem, tier in self.meanings(at):
                offers[role, stem].append((tier, at))
        return offers

    def _find(self, names: Iterable[str]) -> list[int]:
        return [at for name in names for at in self.header.find(name)]

    def meanings(self, at: int) -> list[Meaning]:
        """Return what a column may hold. A DataFrame's index holds no measure."""
        title = self.header.cells[at]
        found = meanings(title) if (key := column_key(title)) not in self.tool.roles else []
        found = found or [Meaning(*role.partition(":")[::2]) for role in [self.tool.roles.get(key)] if role]
        barred = at < self.header.levels or at in self.describing
        return [it for it in found if not barred or it.role != "estimate"]

    def holding(self, role: str, stems: Sequence[str] = ("",)) -> list[int]:
        """Return the columns that were named for a role, or else those best headed for it with a stem."""
        if role in self.named:
            return self.named[role]
        offers = next(filter(None, (self._offers.get((role, stem)) for stem in stems)), [])
        return [at for tier, at in offers if tier == min(offers)[0]]

    def stems(self, estimate: int) -> list[str]:
        """Return the names by which the headings of other columns may be tied to this one."""
        own = (it.stem for it in self.meanings(estimate) if it.role == "estimate")
        return list(filter(None, [*keys_of(self.header.cells[estimate]), *own]))

    def of_kind(self, kind: str) -> list[int]:
        """Return the free columns whose headings are of one of the kinds under [headings]."""
        return [at for at, title in self.free.items() if is_a(kind, title)]

    @cached_property
    def measures(self) -> list[int]:
        """The free columns of numbers that have a heading, and that do not just name things."""
        free = (at for at in self.free if at >= self.header.levels and at not in self.describing)
        numeric = filter(self.header.is_numeric, free)
        return [at for at in numeric if column_key(self.free[at]) and not is_identifier(self.free[at])]

    def unknown(self, roles: Iterable[str]) -> list[int]:
        """Return the measures that hold none of these roles, for any column, and that look like no label."""
        columns = [at for at in self.measures if not is_a("label", self.free[at])]
        stems = {"", *(stem for at in columns for stem in self.stems(at))}
        known = {at for role in roles for stem in stems for _, at in self._offers.get((role, stem), ())}
        return [at for at in columns if at not in known]

    @property
    def is_grid(self) -> bool:
        """Whether the row looks like a header, whatever it says: it heads each column of numbers."""
        top = Header(self.header.cells, self.header.below[:5])
        numbers = list(filter(top.is_numeric, range(len(top.below[0])))) if top.below else []
        return bool(numbers) and numbers[-1] < len(top.cells) and all(top.cells[at] for at in numbers if at)
