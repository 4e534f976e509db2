"""Compare the sides of a claim, as they were given, at plain points and at exceptional ones.

The same points are tried whether or not there is a proof. A refutation needs the sides in balls with proved
radii: those of the claim itself, or those of its exact closed form together with an estimate that agrees.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from ..._contexts import flint_precision
from ...expressions.binders import substitute
from ...expressions.enclosure import Point, enclose, nesting
from ...expressions.numbers import longest
from ...expressions.table import spelled_out
from ...precision.balls.integrals import SLACK_BITS
from ...precision.balls.panels import Ball, Unsettled, log2
from ..algebra.zero import vanishes
from ..claim import Claim
from ..conditions.intervals import subdivide
from ..ledger import shown
from .estimate import estimate, estimated
from .points import admissible, is_allowed, special


class Plan(NamedTuple):
    """The numbers of plain and of exceptional points, and the bits at each."""

    plain: int
    special: int
    bits: int


# By the depth to which integrals, series, limits and derivatives are nested.
PLANS = Plan(100, 160, 128), Plan(24, 24, 32), Plan(8, 8, 24), Plan(3, 3, 20)
# The first points get enough bits to see the smallest number that is written. So many others get an
# enclosure if they have no estimate, and so many a second evaluation.
CLOSE_LOOKS, ENCLOSURES, SECOND_LOOKS = 2, 6, 6
MAX_ESTIMATE_BITS = 256
# A point at which fewer digits can be compared is no evidence.
LEAST_DIGITS = 5
# In boxes times parts, for the least value of an inequality.
EFFORT = 4000
_BY_BALLS = "Ball arithmetic proves it."


class Refutation(NamedTuple):
    method: str
    evidence: str
    witness: dict[sp.Symbol, sp.Expr]
    difference: sp.Expr


def counted(points: int) -> str:
    return f"{points} point{'s' * (points != 1)}"


def rounded(ball: Ball) -> sp.Expr:
    """Return a ball's value to six digits."""
    real, imaginary = (
        0 if part.contains(0) else sp.Float(part.mid().str(6, radius=False), 6)
        for part in (ball.real, ball.imag)
    )
    return real + imaginary * sp.I


def digits_in_common(left: Ball, right: Ball) -> int:
    """Return the number of leading digits that two overlapping balls share; decimals if they may be zero."""
    size = max(left.abs_lower(), right.abs_lower())
    return math.floor(min((log2(size) if size > 0 else 0) - log2(left - right), 1e6) * math.log10(2))


def _overlap(first: Sequence[Ball], second: Sequence[Ball]) -> bool:
    return all((a - b).contains(0) for a, b in zip(first, second, strict=True))


def _at(point: Point) -> str:
    return f" at {shown(point)}" * bool(point)


class WitnessSearch:
    """One search. Afterwards it may hold a `refutation`, or a `doubt` that it could not settle."""

    def __init__(self, claim: Claim, closed_form: Callable[[sp.Expr], sp.Expr]) -> None:
        self.claim, self._closed_form, self._sides = claim, closed_form, (claim.lhs, claim.rhs)
        self._depth = nesting(sp.Tuple(*self._sides))
        self._is_general = claim.whole.has(AppliedUndef)
        self._digits: dict[tuple[sp.Expr, ...], int] = {}
        self._seen: set[tuple[sp.Expr, ...]] = set()
        self._unsettled: list[Point] = []
        self._second_looks = SECOND_LOOKS
        self.refutation: Refutation | None = None
        self.doubt: str | None = None

    def stages(self) -> Iterator[None]:
        """Run the search, with a pause after each stage."""
        claim, plan = self.claim, PLANS[min(self._depth, len(PLANS) - 1)]
        plain, digits = admissible(claim, plan.plain), longest(sp.Tuple(*self._sides))
        close = 2048 + 2 * digits if not self._depth else min(2 * plan.bits + digits, MAX_ESTIMATE_BITS)
        self._compare_all(plain[:CLOSE_LOOKS], close if self._depth < 2 else plan.bits, enclosed=True)
        self._compare_all(plain[CLOSE_LOOKS:], plan.bits)
        yield
        if not self.refutation:
            self._compare_all(special(claim, plain[:2], plan.special), plan.bits + digits * (not self._depth))
            yield
        if not (self.refutation or self._depth) and claim.relation != "==":
            lhs, rhs, where = spelled_out(substitute(claim.whole, claim.reals))
            gap = rhs - lhs if "<" in claim.relation else lhs - rhs
            least = subdivide(gap, "=" not in claim.relation, where, EFFORT).suspect
            point = {x: (least or {}).get(claim.reals.get(x, x), sp.S.One) for x in claim.symbols}
            self._compare_all([point] * bool(least and is_allowed(claim, point)), 256 + 2 * digits)
            yield

    def _compare_all(self, points: Iterable[Point], bits: int, enclosed: bool = False) -> None:
        for point in points:
            if self.refutation or (key := tuple(point.values())) in self._seen:
                continue
            self._seen.add(key)
            if self._depth or self._is_general:
                self._by_estimates(point, min(bits, MAX_ESTIMATE_BITS), enclosed)
            else:
                self._by_enclosures(point, bits)

    def _fails(self, values: Sequence[Ball]) -> bool:
        """Return whether the claim is false for any sides within these balls."""
        left, right = values
        if (relation := self.claim.relation) == "==":
            return bool(left != right)
        low, high = (left.real, right.real) if "<" in relation else (right.real, left.real)
        return bool(
            left.imag.is_zero() and right.imag.is_zero() and (low > high if "=" in relation else low >= high)
        )

    def _by_enclosures(self, point: Point, bits: int) -> None:
        # Cancellation may leave few digits to compare.
        for precision in bits, 4 * bits:
            if not (values := enclose(self._sides, point, precision) or []):
                return
            if self._fails(values):
                return self._refute("enclosure", _BY_BALLS, point, values)
            if not _overlap(values[:1], values[1:]) or digits_in_common(*values) >= 15:
                break
        self._record(point, values, bits)

    def _by_estimates(self, point: Point, bits: int, enclosed: bool) -> None:
        try:
            values, is_unsettled = estimated(self._sides, point, bits), False
        except Unsettled:
            values, is_unsettled = None, True
        enclosed = enclosed or (
            self._fails(values) if values else is_unsettled and len(self._unsettled) < ENCLOSURES
        )
        if enclosed and (certain := enclose(self._sides, point, bits + SLACK_BITS)):
            if self._fails(certain):
                return self._refute("enclosure", _BY_BALLS, point, certain)
            values = values if values and _overlap(values, certain) else certain
        if values and self._fails(values):
            self._look_again(point, values, bits)
        elif values:
            self._record(point, values, bits)
        elif is_unsettled:
            self._unsettled.append(point)

    def _look_again(self, point: Point, values: Sequence[Ball], bits: int) -> None:
        """An estimate says that the claim fails. Let exact calculus say so too, or else keep the doubt."""
        if self.doubt and self._second_looks <= 0:
            return
        if (closer := estimate(self._sides, point, bits + 16)) and not self._fails(closer):
            return self._record(point, closer, bits)
        if forms := self._exactly(point):
            exact = enclose(forms, {}, 4 * bits)
            if exact and self._fails(exact) and _overlap(values, exact):
                how = f"Exactly, they are {shown(forms[0])} and {shown(forms[1])}; numerical values agree."
                return self._refute("two evaluations", how, point, exact)
        source = "With a sample for each undefined function, a" if self._is_general else "A"
        self.doubt = self.doubt or (
            f"{source} numerical method finds lhs - rhs to be {rounded(values[0] - values[1])}{_at(point)}, "
            "but no second method confirms it: the claim may be false."
        )

    def _exactly(self, point: Point) -> list[sp.Expr] | None:
        self._second_looks -= 1
        if self._second_looks < 0 or self._is_general:
            return None
        return [self._closed_form(substitute(side, point)) for side in self._sides]

    def _record(self, point: Point, values: Sequence[Ball], bits: int) -> None:
        is_tie = _overlap(values[:1], values[1:])
        if self.claim.relation != "==" and not all(value.imag.contains(0) for value in values):
            return
        forms = self._exactly(point) if is_tie and self.claim.relation in ("<", ">") else None
        if forms and vanishes(forms[0] - forms[1]):
            evidence = f"The sides are equal{_at(point)}, about {rounded(values[0])}."
            self.refutation = Refutation("algebra", evidence, dict(point), sp.S.Zero)
        digits = min(digits_in_common(*values), int(bits * math.log10(2))) if is_tie else 0
        if digits >= LEAST_DIGITS or self.claim.relation != "==":
            self._digits[tuple(point.values())] = digits

    def _refute(self, method: str, how: str, point: Point, values: Sequence[Ball]) -> None:
        with flint_precision(128):
            left, right, gap = map(rounded, (*values, values[0] - values[1]))
        evidence = (
            f"The left side is {left} and the right side {right}{_at(point)}. They differ by {gap}. {how}"
        )
        self.refutation = Refutation(method, evidence, dict(point), gap)

    def agreement(self) -> str:
        """Return a sentence on the points at which the claim was seen to hold."""
        if not self._digits:
            return "The sides could be evaluated at no point."
        if self.claim.relation != "==":
            return f"The claim is not contradicted at {counted(len(self._digits))}."
        digits = min(self._digits.values())
        return f"The sides agree at {counted(len(self._digits))}, to {digits} digits or more."

    def vacuity(self) -> str | None:
        """Object to a derivative that may exist nowhere. Algebra could still cancel it."""
        if self._digits or self.claim.whole.has(AppliedUndef) or not self.claim.whole.has(sp.Derivative):
            return None
        return "A proof would hold only where they are defined, which may be nowhere."

    def summary(self) -> str:
        """Return that sentence, and one on the points at which a value was not found."""
        if not (points := self._unsettled):
            return self.agreement()
        where = _at(points[0]) + f" and {len(points) - 1} more" * bool(points[1:])
        return f"{self.agreement()}\nNo numerical value of an integral, sum or limit was found{where}."
