"""The kinds of Gauss rule, for the exact rules and the numeric ones alike."""

from typing import Any, NamedTuple

from ._validate import choice, integer

KINDS = ("gauss", "radau", "lobatto", "kronrod")


class Request(NamedTuple):
    """A kind of rule and its n. `end` is the end that a Radau rule has as a node, if the caller chose one."""

    n: int
    kind: str
    end: str | None

    @classmethod
    def checked(cls, n: object, kind: str, end: str | None, limit: int) -> "Request":
        choice("kind", kind, KINDS)
        if end is not None and kind != "radau":
            raise ValueError(f"end chooses the fixed node of a Radau rule, but kind is {kind!r}.")
        if end is not None:
            choice("end", end, ("left", "right"))
        return cls(integer("n", n, 2 if kind == "lobatto" else 1, limit), kind, end)

    @property
    def size(self) -> int:
        """The number of nodes."""
        return 2 * self.n + 1 if self.kind == "kronrod" else self.n

    @property
    def degree(self) -> int:
        """The degree through which the rule is exact. It needs the moments up to that one."""
        return 3 * self.n + 1 if self.kind == "kronrod" else 2 * self.n - 1 - KINDS.index(self.kind)

    def fixed(self, lower: Any, upper: Any) -> dict[int, Any]:
        """Return the nodes that lie at the ends, by their place. An end that is not finite is None."""
        if self.kind not in ("radau", "lobatto"):
            return {}
        right = self.end == "right" or (self.end is None and lower is None)
        nodes = {0: lower, -1: upper} if self.kind == "lobatto" else {-1: upper} if right else {0: lower}
        if any(node is None for node in nodes.values()):
            where = (
                "both ends" if self.kind == "lobatto" else f"the {self.end} end" if self.end else "one end"
            )
            raise ValueError(
                f"a {self.kind.title()} rule has a node at {where}: give limits that are finite there."
            )
        return nodes
