"""Decide whether two expressions are equal: by exact reasoning, or by a point at which they are not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..parameters import without_floats
from .domain import charts
from .enclosure import enclose
from .proof import GAVE_UP, is_zero, merged
from .witness import search

# The recursive steps use up to eight Python frames a level.
MAX_DEPTH = 80
# A sum of 27,000 terms takes 4.5 seconds.
MAX_NODES = 200_000
# SymPy's simplify has no bound on its time, so it sees only differences of this many operations.
MAX_SIMPLIFY = 120
_UNEVALUATED = (sp.Integral, sp.Sum, sp.Product, sp.Limit)


@dataclass(frozen=True, eq=False, repr=False)
class Identity:
    """The outcome of `check_identity`. It equals its verdict, and is true only when proved.

    Attributes
    ----------
    verdict : str
        "proved", "refuted" or "undecided".
    lhs, rhs : sympy.Expr
        The two sides.
    witness : dict or None
        If refuted, exact values of the symbols, if there are any, at which the sides differ.
    difference : sympy.Expr or None
        If refuted, lhs - rhs at the witness, rounded.
    """

    verdict: str
    lhs: sp.Expr
    rhs: sp.Expr
    witness: dict[sp.Symbol, sp.Expr] | None = None
    difference: sp.Expr | None = None
    method: str = ""
    evidence: str = ""

    def __eq__(self, other: object) -> bool:
        return self.verdict == (other.verdict if isinstance(other, Identity) else other)

    def __hash__(self) -> int:
        return hash(self.verdict)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        if self.witness is None:
            return self.verdict
        point = ", ".join(f"{symbol} = {value}" for symbol, value in self.witness.items())
        return f"refuted: lhs - rhs is about {self.difference}" + (point and f" at {point}")

    def _repr_latex_(self) -> str:
        relation = {"proved": "=", "refuted": r"\ne", "undecided": r"\overset{?}{=}"}[self.verdict]
        point = r",\ ".join(f"{sp.latex(s)} = {sp.latex(v)}" for s, v in (self.witness or {}).items())
        note = rf"\text{{{self.verdict}}}" + (point and rf"\text{{ at }} {point}")
        return rf"$\displaystyle {sp.latex(self.lhs)} {relation} {sp.latex(self.rhs)} \qquad {note}$"


def _expression(name: str, value: Any) -> sp.Expr:
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr) or expr.is_Matrix or expr.is_commutative is False:
        raise TypeError(
            f"{name} must be a scalar SymPy expression or a number, got {type(value).__name__}: "
            "parse a string with sympy.sympify; pass an equation's sides, or a matrix's entries in turn."
        )
    level, nodes = {expr}, 0
    for _ in range(MAX_DEPTH):
        nodes += len(level)
        level = {argument for node in level for argument in node.args}
    if level or nodes > MAX_NODES:
        raise ValueError(
            f"{name} is past the limit of {MAX_NODES} parts nested {MAX_DEPTH} deep: check it in steps."
        )
    if expr is sp.nan:
        raise ValueError(f"{name} is NaN, which equals nothing.")
    return without_floats(expr)


def _spelled_out(expr: sp.Basic) -> sp.Basic:
    return expr.replace(lambda e: hasattr(e, "definition"), lambda e: _spelled_out(e.definition()))


def _differentiated(expr: sp.Expr) -> sp.Expr:
    return expr.replace(lambda e: isinstance(e, sp.Derivative | sp.Subs), lambda e: e.doit(deep=False))


def _evaluated(difference: sp.Expr) -> Iterator[sp.Expr]:
    """Yield the difference with its integrals, sums and limits worked out by SymPy: together, then apart."""
    if len(difference.atoms(*_UNEVALUATED)) > 1 and (parts := merged(difference)):
        with suppress(*GAVE_UP):
            rest, whole = parts
            closed = whole.func(sp.factor_terms(sp.together(whole.function)), *whole.limits).doit()
            if not closed.has(*_UNEVALUATED):
                yield rest + closed
    with suppress(*GAVE_UP):
        yield difference.doit()


def _simplifies_to_zero(difference: sp.Expr) -> bool:
    if sp.count_ops(difference) <= MAX_SIMPLIFY:
        with suppress(*GAVE_UP):
            difference = sp.simplify(sp.hyperexpand(difference), doit=False)
            return is_zero(difference)
    return False


def check_identity(lhs: Any, rhs: Any, *, assume: Any = None, timeout: float | None = 10) -> Identity:
    """Prove or refute that two expressions are equal wherever both are defined.

    Symbols range over what their assumptions allow, which is the complex plane if they have none, and
    functions take their principal branches. A float stands for its exact binary value.

    A proof is exact algebra and never rests on numbers that agree. A refutation is a point at which ball
    arithmetic excludes a zero difference. Integrals, sums and limits that need a closed form get it from
    SymPy.

    Parameters
    ----------
    lhs, rhs : sympy.Expr or number

    Returns
    -------
    Identity
        It equals "proved", "refuted" or "undecided", and is true only when proved.

    Examples
    --------
    >>> from sympy import Symbol, sqrt
    >>> x, r = Symbol("x", real=True), Symbol("r", positive=True)
    >>> check_identity(sqrt(r**2 + 2 * r + 1), r + 1)
    proved
    >>> check_identity(sqrt(x**2 + 2 * x + 1), x + 1)
    refuted: lhs - rhs is about 4.00000 at x = -3
    """
    sides = _expression("lhs", lhs), _expression("rhs", rhs)
    assumption = sp.And(*(assume if isinstance(assume, list | tuple) else [] if assume is None else [assume]))
    assumption = without_floats(_spelled_out(assumption))
    if not (cover := charts(assumption)):
        raise ValueError(f"no value of the symbols satisfies assume={assume}.")
    left, right = (_differentiated(_spelled_out(side)) for side in sides)
    difference = left - right
    if left == right or is_zero(difference):
        return Identity("proved", *sides)
    if assumption is not sp.true and (
        all(is_zero(difference.subs(chart, simultaneous=True)) for chart in cover)
        or is_zero(sp.Piecewise((difference, assumption), (0, True)))
    ):
        return Identity("proved", *sides)

    # Enough bits to see the smallest number written, and then some.
    bits = 2048 + 2 * max((max(abs(n.p), n.q).bit_length() for n in difference.atoms(sp.Rational)), default=0)
    few = difference.has(sp.Integral)
    for count, precision in [(4, 160)] if few else [(100, 128), (4, bits)]:
        witness, gap = search(left, right, count, precision, assumption)
        if witness is not None:
            return Identity("refuted", *sides, witness, gap)

    for closed in _evaluated(difference) if difference.has(*_UNEVALUATED) else [difference]:
        if closed != difference:
            if is_zero(closed):
                return Identity("proved", *sides)
            witness, gap = search(closed, sp.S.Zero, 100, 256, assumption)
            if witness is not None:
                # If the original can be enclosed there, it has the last word over SymPy's closed form.
                (slip,) = enclose([difference - closed], witness, 160) or [None]
                if slip is None or slip.contains(0):
                    return Identity("refuted", *sides, witness, gap)
        # SymPy's simplify has slips on branch cuts, so it is heard only where the search found none.
        if gap == 0 and _simplifies_to_zero(closed):
            return Identity("proved", *sides)
    return Identity("undecided", *sides)
