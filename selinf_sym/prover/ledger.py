"""Goals, the certificates that lead to them, and the ledger of those that are established.

Whatever finds a certificate may be wrong, at the cost of a proof. Only its `check` is trusted.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, NamedTuple, TypeVar

import sympy as sp
from sympy.printing.str import StrPrinter

from ..expressions.binders import OPERATIONS, replaced
from ..expressions.reading import is_larger

Value = TypeVar("Value")

# A formula of more parts than this is not written out.
MAX_SHOWN = 2000
# These are named only if no other method took part.
_ROUTINE = ("cases", "signs", "algebra")


class Goal(NamedTuple):
    """That `expr` is "=" 0, ">" 0 or ">=" 0 at each point of `where` at which it is defined."""

    expr: sp.Expr
    relation: str = "="
    where: sp.Basic = sp.true


class Line:
    """A line of an argument, with values for its braces. If it ends in a colon, proofs are set under it."""

    def __init__(self, method: str, text: str, *values: object) -> None:
        self.method, self.text, self.values = method, text, values

    def __str__(self) -> str:
        return self.text.format(*map(shown, self.values))


Argument = Iterator[Line | Goal]


class Rejected(Exception):
    """A certificate does not show what it should."""


def require(condition: object) -> None:
    if not condition:
        raise Rejected


def given(value: Value | None) -> Value:
    """Return what a step has found, or reject the step if it has found nothing."""
    if value is None:
        raise Rejected
    return value


class Certificate(ABC):
    """The data of one step of a proof, for goals of these `relations`."""

    relations: ClassVar[tuple[str, ...]] = ("=",)

    @abstractmethod
    def check(self, goal: Goal) -> Argument:
        """Raise Rejected, or yield goals that together imply this one, among the lines that say why."""


@dataclass(frozen=True)
class Rewrite(ABC):
    """The certificate that an integral, a sum, a product or a limit equals another expression."""

    part: sp.Expr

    @abstractmethod
    def value(self) -> tuple[sp.Expr, Line]:
        """Raise Rejected, or return the equal expression and the line that says why."""


@lru_cache(maxsize=2048)
def _checked(rewrite: Rewrite) -> tuple[sp.Expr, Line]:
    return rewrite.value()


def rewritten(expr: sp.Expr, rewrites: Sequence[Rewrite]) -> tuple[sp.Expr, list[Line]]:
    """Check some rewrites, and make them in turn."""
    lines = []
    for rewrite in rewrites:
        value, line = _checked(rewrite)
        expr = replaced(expr, {rewrite.part: value})
        lines.append(line)
    return expr, lines


class Proof(NamedTuple):
    """The lines of an argument, each with its depth."""

    lines: tuple[tuple[int, Line], ...]

    @property
    def method(self) -> str | None:
        """The methods that decided, outermost first. None if every case was one where nothing is defined."""
        methods = dict.fromkeys(line.method for _, line in self.lines if line.method)
        named = [name for name in methods if name not in _ROUTINE]
        routine = [name for name in _ROUTINE if name in methods and methods.keys() != {"cases"}]
        return ", ".join(named or routine[:1]) or None

    def __str__(self) -> str:
        return "\n".join(f"{'  ' * depth}{line}" for depth, line in self.lines)


class Ledger:
    """The goals that are established. There is no other way in than `submit`."""

    def __init__(self) -> None:
        self._proofs: dict[Goal, Proof] = {}

    def proof_of(self, goal: Goal) -> Proof | None:
        return self._proofs.get(goal)

    def submit(self, goal: Goal, certificate: Certificate, attempt: Callable[[Goal], object]) -> None:
        """Enter a goal, or raise Rejected. `attempt` gets the chance to enter each goal that it rests on."""
        require(goal.relation in certificate.relations)
        lines: list[tuple[int, Line]] = []
        under = False
        for item in certificate.check(goal):
            if isinstance(item, Line):
                lines.append((0, item))
                under = item.text.endswith(":")
                continue
            attempt(item)
            require(item in self._proofs)
            lines += [(depth + under, line) for depth, line in self._proofs[item].lines]
        self._proofs[goal] = Proof(tuple(lines))


class _Printer(StrPrinter):
    def _print_Dummy(self, symbol: sp.Dummy) -> str:
        return str(symbol.name)


def shown(value: object) -> str:
    """Return a formula in SymPy's syntax, or a substitution as a list of equations."""
    if isinstance(value, Mapping):
        return ", ".join(f"{shown(x)} = {shown(value[x])}" for x in sorted(value, key=sp.default_sort_key))
    if not isinstance(value, sp.Basic):
        return str(value)
    if is_larger(value, MAX_SHOWN):
        return f"[a formula of over {MAX_SHOWN} parts]"
    # To put terms in order, SymPy would evaluate their integrals and sums.
    return str(_Printer({"order": "none"} if value.has(*OPERATIONS) else {}).doprint(value))
