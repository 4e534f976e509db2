"""What `check_identity` and `check_inequality` share: their input, their result and its evidence."""

import math
import numbers
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from ..expressions.enclosure import Point
from ..expressions.numbers import without_floats
from . import worker
from .certificate import Proof, shown
from .conditions.derivatives import differentiated, off_the_kinks, without_clashes
from .conditions.domain import Chart, charts, restart_names
from .proof import GAVE_UP
from .witness.points import Comparison, admissible, counted, rounded, special

# The recursive steps use up to eight Python frames a level.
MAX_DEPTH = 80
# A sum of 27,000 terms takes 4.5 seconds.
MAX_NODES = 200_000


class EmptyDomain(ValueError):
    """No value of the symbols satisfies the assumptions."""


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """The outcome of a check. It equals its verdict, and is true only when proved.

    Attributes
    ----------
    verdict : str
        "proved", "refuted" or "undecided".
    lhs, rhs : sympy.Expr
        The two sides.
    witness : dict or None
        If refuted, exact values of the symbols, if there are any, at which the claim fails.
    difference : sympy.Expr or None
        If refuted, lhs - rhs at the witness, rounded.
    method : str
        The arguments that decided, outermost first; "none" or "timeout" if undecided.
    evidence : str
        The steps of the proof with their certificates, or the values at the witness. Unless refuted, also
        at how many points the sides were compared, and to how many digits.
    relation : str
        "==", "<", "<=", ">" or ">=".
    """

    verdict: str
    lhs: sp.Expr
    rhs: sp.Expr
    witness: dict[sp.Symbol, sp.Expr] | None = None
    difference: sp.Expr | None = None
    method: str = "none"
    evidence: str = ""
    relation: str = "=="

    _SIGNS: ClassVar = {"==": "=", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">"}

    def __eq__(self, other: object) -> bool:
        return self.verdict == (other.verdict if isinstance(other, Verdict) else other)

    def __hash__(self) -> int:
        return hash(self.verdict)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        if self.difference is None:
            return self.verdict
        point = ", ".join(f"{symbol} = {value}" for symbol, value in (self.witness or {}).items())
        return f"refuted: lhs - rhs is about {self.difference}" + (point and f" at {point}")

    def _repr_latex_(self) -> str:
        sign = self._SIGNS[self.relation]
        denied = r"\ne" if sign == "=" else rf"\not{sign}"
        relation = {"proved": sign, "refuted": denied, "undecided": rf"\overset{{?}}{{{sign}}}"}[self.verdict]
        point = r",\ ".join(f"{sp.latex(s)} = {sp.latex(v)}" for s, v in (self.witness or {}).items())
        note = rf"\text{{{self.verdict}}}" + (point and rf"\text{{ at }} {point}")
        return rf"$\displaystyle {sp.latex(self.lhs)} {relation} {sp.latex(self.rhs)} \qquad {note}$"


class Finding(NamedTuple):
    """What is known so far. A search yields one after each stage, so that a time limit loses little."""

    verdict: str = "undecided"
    method: str = "none"
    evidence: str = "The sides were compared at no point."
    witness: Point | None = None
    difference: sp.Expr | None = None


def _within_limits(name: str, expr: sp.Basic) -> None:
    level, nodes = {expr}, 0
    for _ in range(MAX_DEPTH):
        nodes += len(level)
        level = {argument for node in level for argument in node.args}
    if level or nodes > MAX_NODES:
        raise ValueError(
            f"{name} is past the limit of {MAX_NODES} parts nested {MAX_DEPTH} deep: check it in steps."
        )


def expression(name: str, value: Any) -> sp.Expr:
    """Return one side of a claim, or raise."""
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr) or expr.is_Matrix or expr.is_commutative is False:
        raise TypeError(
            f"{name} must be a scalar SymPy expression or a number, got {type(value).__name__}: "
            "parse a string with sympy.sympify; pass an equation's sides, or a matrix's entries in turn."
        )
    _within_limits(name, expr)
    if expr is sp.nan:
        raise ValueError(f"{name} is NaN, which equals nothing.")
    return expr


def _relations(assume: Any) -> list[sp.Basic]:
    def is_condition(part: Any) -> bool:
        if isinstance(part, BooleanFunction):
            return all(map(is_condition, part.args))
        return isinstance(part, Relational | BooleanAtom)

    listed = (
        []
        if assume is None
        else list(assume)
        if isinstance(assume, list | tuple | set | frozenset | sp.Tuple)
        else [assume]
    )
    for relation in listed:
        if relation is not True and not is_condition(relation):
            hint = " Write sympy.Eq(a, b), since a == b is True or False at once." * (relation is False)
            raise TypeError(
                f"assume must be a SymPy relation such as x < 1, or a list of them, got {relation!r}.{hint}"
            )
        _within_limits("assume", sp.S(relation))
    return list(map(sp.S, listed))


def decided(
    search: Callable[..., Iterator[Finding]],
    lhs: sp.Expr,
    rhs: sp.Expr,
    relation: str,
    assume: Any,
    timeout: Any,
) -> Verdict:
    """Run a search in a child process, and return its last finding."""
    if timeout is not None and (isinstance(timeout, bool) or not isinstance(timeout, numbers.Real)):
        raise TypeError(f"timeout must be a number of seconds or None, got {timeout!r}.")
    if timeout is not None and not float(timeout) > 0:
        raise ValueError(f"timeout must be positive, got {timeout}: pass None for no limit.")
    seconds = None if timeout is None or timeout == math.inf else float(timeout)
    last = Finding()
    try:
        for finding in worker.run(search, (lhs, rhs, relation, _relations(assume)), seconds):
            last = finding
    except worker.Stopped as reason:
        if last.verdict == "undecided":
            last = last._replace(
                method="timeout" if reason.late else "none", evidence=f"{reason} {last.evidence}"
            )
    return Verdict(
        last.verdict, lhs, rhs, last.witness, last.difference, last.method, last.evidence, relation
    )


class Claim:
    """A claim in the child: its sides ready for proofs, its domain, and what evaluation has shown."""

    def __init__(self, lhs: sp.Expr, rhs: sp.Expr, relations: list[sp.Basic]) -> None:
        restart_names()
        self.assumption = without_floats(sp.And(*(r.func(*r.args) if r.args else r for r in relations)))
        self.charts: list[Chart] = [{}]
        with suppress(GAVE_UP):
            self.charts = charts(self.assumption)
        if not self.charts:
            raise EmptyDomain(f"no value of the symbols satisfies assume={relations}.")
        sides = without_floats(sp.Tuple(lhs, rhs))
        sides = without_clashes(sides, sides.free_symbols | self.assumption.free_symbols)
        self.allowed = self.assumption & off_the_kinks(sides)
        self.lhs, self.rhs = (differentiated(side, self.charts) for side in sides)
        self.comparison = Comparison(self.lhs, self.rhs)

    def points(self, count: int) -> Iterator[Point]:
        """Yield points within the assumptions."""
        return admissible(sp.Tuple(self.lhs, self.rhs), self.allowed, self.charts, count)

    def special_points(self) -> Iterator[Point]:
        """Yield points within the assumptions at which the claim is most likely to have an exception."""
        for base in self.points(1):
            yield from special(sp.Tuple(self.lhs, self.rhs, self.lhs - self.rhs), self.allowed, base)

    def refutation(self, points: Iterator[Point], bits: int, evaluations: int = 0) -> Finding | None:
        """Compare the sides at these points, and return the finding if one refutes the claim."""
        with suppress(GAVE_UP):
            if self.comparison.search(points, bits, evaluations):
                return self._refuted()
        return None

    def _refuted(self) -> Finding:
        left, right, gap = self.comparison.values
        witness, enclosed = self.comparison.witness or {}, self.comparison.enclosed
        how = (
            "Ball arithmetic proves it."
            if enclosed
            else "Two independent numerical methods converge and agree on it."
        )
        where = f"At {shown(witness)}, the" if witness else "The"
        evidence = f"{where} left side is {rounded(left)} and the right side {rounded(right)}. "
        evidence += f"They differ by {rounded(gap)}. {how}"
        return Finding(
            "refuted", "enclosure" if enclosed else "two evaluations", evidence, witness, rounded(gap)
        )

    def finding(self, proof: Proof | None, verb: str, least: float = -math.inf) -> Finding:
        """Return the finding for a proof or its absence, with the points that share `least` digits."""
        digits = [count for count in self.comparison.digits.values() if count >= least]
        unsettled = self.comparison.unsettled
        lines = list(proof.lines) if proof else []
        if digits:
            lines.append(verb.format(points=counted(len(digits)), digits=min(digits)))
        else:
            lines.append("The sides could be evaluated at no point.")
        if (suspect := self.comparison.suspect) and not proof:
            where = f" at {shown(suspect[0])}" * bool(suspect[0])
            lines.append(
                f"One numerical method finds lhs - rhs to be {rounded(suspect[1])}{where}, but a second "
                "could not confirm it: the claim may be false."
            )
        elif unsettled and not proof:
            where = f" at {shown(unsettled[0])}" * bool(
                unsettled[0]
            ) + f" and {len(unsettled) - 1} more" * bool(unsettled[1:])
            lines.append(f"An integral, sum or limit did not converge numerically{where}: it may diverge.")
        return Finding(
            "proved" if proof else "undecided", proof.method if proof else "none", "\n".join(lines)
        )
