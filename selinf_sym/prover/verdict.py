"""The result of a check."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import sympy as sp

from ..expressions.printing import latex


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
        point = r",\ ".join(f"{latex(s)} = {latex(v)}" for s, v in (self.witness or {}).items())
        note = rf"\text{{{self.verdict}}}" + (point and rf"\text{{ at }} {point}")
        return rf"$\displaystyle {latex(self.lhs)} {relation} {latex(self.rhs)} \qquad {note}$"


class Finding(NamedTuple):
    """What the child process reports: a verdict without its claim."""

    verdict: str = "undecided"
    method: str = "none"
    evidence: str = "The sides were compared at no point."
    witness: dict[sp.Symbol, sp.Expr] | None = None
    difference: sp.Expr | None = None
