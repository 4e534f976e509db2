"""A user's weight function: check it, and cut its range into pieces on which it is smooth."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice, pairwise
from numbers import Rational, Real
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq

from .._contexts import flint_precision
from .._validate import exact
from ..expressions.binders import OPERATIONS, mapped, outer_scope, substitute, with_own_variables
from ..expressions.constants import ascending, constant, enclose_constant, sign
from ..expressions.derivatives import carried_out
from ..expressions.enclosure import enclose, function_of
from ..expressions.numbers import largest, longest, safe_power
from ..expressions.parse import real_formula
from ..expressions.reading import as_meant, count_parts, without_meaning
from ..expressions.table import spelled_out
from ..precision.balls.arrays import INTEGRANDS
from ..prover.algebra.zero import vanishes

# The variable of every weight, once it is checked.
X = sp.Dummy("x", real=True)

MAX_PARTS, MAX_DEPTH = 2000, 80
MAX_PIECES = 50
MAX_TERMS = 100
# SymPy expands a polynomial to find its roots.
MAX_DEGREE = 24
# Past a quadratic, the most that its degree times the bits of a coefficient may be for that.
MAX_ROOT_BITS = 300
# SymPy works out a power of an exact number in full.
MAX_POWER = 10**5
MAX_POWER_BITS = 4 * 10**6
# Intervals that the search for a negative value may open on each piece, in about 50 ms.
MAX_SEARCHED = 300
SEARCH_BITS = 128

_INFINITIES = {
    side + word: -sp.oo if side == "-" else sp.oo
    for side in ("", "+", "-")
    for word in ("oo", "inf", "infinity")
}


class Piece(NamedTuple):
    """The weight, in X, between two points."""

    expr: sp.Expr
    lower: sp.Expr
    upper: sp.Expr

    @property
    def inside(self) -> sp.Expr:
        """A point between the ends."""
        if self.lower == -sp.oo:
            return sp.S.Zero if self.upper == sp.oo else self.upper - 1
        return self.lower + 1 if self.upper == sp.oo else (self.lower + self.upper) / 2


@dataclass(frozen=True)
class Weight:
    """A weight between `limits`. If it is `even` and they are opposite, the pieces cover only x > 0."""

    pieces: tuple[Piece, ...]
    limits: tuple[sp.Expr, sp.Expr]
    even: bool


def checked_limits(limits: Any) -> tuple[sp.Symbol | None, sp.Expr, sp.Expr]:
    """Return the variable, if one is named, and the ends from (x, a, b) or (a, b)."""
    if isinstance(limits, str) or not hasattr(limits, "__len__") or len(limits) not in (2, 3):
        raise TypeError(f"limits must be (x, a, b) or (a, b), got {limits!r}.")
    *named, lower, upper = limits
    if named and isinstance(named[0], str) and named[0].strip().isidentifier():
        named = [sp.Symbol(named[0].strip())]
    if named and not isinstance(named[0], sp.Symbol):
        raise TypeError(f"the first of three limits must be the variable, got {named[0]!r}.")
    lower, upper = (
        _INFINITIES.get(str(end).strip().lower()) or number("a limit", end) for end in (lower, upper)
    )
    if lower == upper or sign(upper - lower) < 0:
        raise ValueError(f"the limits must ascend, got {lower} and {upper}.")
    return named[0] if named else None, lower, upper


def number(name: str, value: Any) -> sp.Expr:
    """Return a finite real number of any type, or a string that spells one, exactly."""
    if isinstance(value, str):
        value = real_formula(name, value)
    return constant(name, value) if isinstance(value, sp.Expr) else sp.Rational(exact(name, value))


def checked_moments(moments: Sequence[Any] | Callable[[int], Any], count: int) -> list[sp.Expr]:
    """Return the first `count` of a user's moments, which must be exact."""
    if callable(moments):
        values = [moments(j) for j in range(count)]
    elif isinstance(moments, str | Mapping | Set) or not hasattr(moments, "__len__"):
        raise TypeError(f"moments must be a sequence or a function of j, got {moments!r}.")
    elif len(values := list(moments)[:count]) < count:
        raise ValueError(
            f"this rule needs the {count} moments of degree 0 to {count - 1}, got {len(values)}."
        )
    return [_moment(j, value) for j, value in enumerate(values)]


def _moment(j: int, value: Any) -> sp.Expr:
    if value in (sp.oo, -sp.oo, sp.zoo):
        raise diverges(j)
    if isinstance(value, sp.Basic):
        rounded = value.has(sp.Float)
    else:
        rounded = isinstance(value, Real) and not isinstance(value, Rational)
        rounded = rounded and not (abs(value) < 2**53 and value == int(value))
    if rounded:
        raise ValueError(
            f"moments must be exact, but moment {j} is the float {value}, whose rounding a rule magnifies by "
            "digits for each node: give fractions or SymPy expressions."
        )
    return number(f"moment {j}", value)


def diverges(j: int) -> ValueError:
    """Return the error for an infinite moment."""
    advice = f"no rule can be exact through degree {j}, so lower n" if j else "it is not integrable"
    return ValueError(f"moment {j} of the weight diverges: {advice}.")


def checked_weight(weight: Any, limits: Any, max_power: int = MAX_POWER) -> Weight:
    """Return a weight in pieces, or raise ValueError if it is seen to be negative or not real somewhere."""
    if limits is None:
        raise TypeError("a weight needs limits=(x, a, b).")
    x, lower, upper = checked_limits(limits)
    if isinstance(weight, str):
        weight = real_formula("weight", weight, x or sp.Symbol("x"))
    elif callable(weight) and not isinstance(weight, sp.Symbol):
        raise TypeError("weight must be a SymPy expression or a string, since a function cannot be enclosed.")
    elif not isinstance(weight, sp.Expr):
        weight = number("weight", weight)
    count_parts("the weight", [weight], MAX_PARTS, MAX_DEPTH)
    symbols = weight.free_symbols | ({x} if x else set())
    if len(symbols) > 1:
        names = ", ".join(sorted(map(str, symbols)))
        raise ValueError(f"the weight may have one variable, got {names}: substitute numbers for the others.")
    expr = _written_out(weight, symbols)
    if any(islice((True for _ in sp.preorder_traversal(expr)), MAX_PARTS, None)):
        raise ValueError(f"the weight is past the limit of {MAX_PARTS} parts.")
    _check_powers(expr, [end for end in (lower, upper) if end.is_finite], max_power)
    even = lower == -upper and _is_even(expr, upper)
    pieces = []
    for piece in _pieces(Piece(expr, sp.S.Zero if even else lower, upper)):
        if piece.expr != 0:
            _check_sign(piece)
            pieces.append(piece)
        if len(pieces) > MAX_PIECES:
            raise ValueError(f"the weight is past the limit of {MAX_PIECES} smooth pieces.")
    if not pieces:
        raise ValueError("the weight is 0 on the whole range.")
    return Weight(tuple(pieces), (lower, upper), even)


def _written_out(weight: sp.Expr, symbols: set[sp.Symbol]) -> sp.Expr:
    """Return the weight in X, with exact numbers, its derivatives carried out and its finite sums in full."""

    def in_full(node: sp.Basic) -> sp.Basic:
        if isinstance(node, sp.Sum | sp.Product):
            body, (k,), (first, last) = outer_scope(node)
            if first.is_Integer and last.is_Integer and 0 <= last - first < MAX_TERMS:
                terms = (substitute(body, {k: j}) for j in range(first, last + 1))
                return (sp.Add if isinstance(node, sp.Sum) else sp.Mul)(*terms)
        return safe_power(*node.args) if node.is_Pow else node

    expr = as_meant(weight)
    if not (unknown := without_meaning(expr)):
        expr = mapped(substitute(spelled_out(expr), dict.fromkeys(symbols, X)), in_full)
        # A kink is one point, which no moment sees.
        expr = carried_out(with_own_variables(expr), lambda slope: slope.value)
    if unknown := unknown or next((type(node).__name__ for node in expr.atoms(*OPERATIONS)), None):
        raise ValueError(
            f"a weight cannot hold this {unknown}(...): write it in known functions and sums of at most "
            f"{MAX_TERMS} terms, without any normalising constant, or give moments=."
        )
    return expr


def _check_powers(expr: sp.Expr, ends: list[sp.Expr], limit: int) -> None:
    """Refuse a weight whose powers would be too long to work out at an exact point."""

    def power(node: sp.Basic) -> Any:
        if not node.has(X):
            return 1
        inner = max(map(power, node.args), default=1)
        if node.is_Pow and not node.exp.has(X):
            return inner * largest(node.exp)
        # 2^x is a power whose exponent is as large as x. In 2^log(x) it stays small.
        if node.is_Pow or (node.func is sp.exp and any(not log.has(X) for log in node.atoms(sp.log))):
            if not node.exp.xreplace({log: sp.Dummy() for log in node.exp.atoms(sp.log)}).has(X):
                return inner * largest(node.exp)
            return inner * largest(node.exp) * largest(sp.Tuple(*ends)) ** min(int(inner), MAX_DEGREE)
        return inner

    bases = (node.base for node in expr.atoms(sp.Pow) if node.has(X))
    if (highest := power(expr)) > limit or highest * longest(sp.Tuple(*bases, *ends)) > MAX_POWER_BITS:
        raise ValueError(
            f"a power in the weight is past the limit of {limit}, or of {MAX_POWER_BITS} bits at the limits."
        )


def polynomial(expr: sp.Expr) -> sp.Poly | None:
    """Return an expression as a polynomial in X, if it is one of a modest degree."""

    def degree(node: sp.Expr) -> Any:
        if not node.has(X) or node == X:
            return int(node == X)
        if node.is_Pow and node.exp.is_Integer and node.exp > 0:
            return degree(node.base) * node.exp
        return (sum if node.is_Mul else max)(map(degree, node.args)) if node.is_Mul or node.is_Add else sp.oo

    return sp.Poly(expr, X) if degree(expr) <= MAX_DEGREE else None


def real_roots(expr: sp.Expr) -> list[sp.Expr] | None:
    """Return all real roots of a polynomial, each as often as it occurs, or None if they are out of reach."""
    if (poly := polynomial(expr)) is None or poly.degree() < 1:
        return None
    if all(c.is_Rational for c in poly.coeffs()):
        small = poly.degree() < 3 or poly.degree() * longest(poly.as_expr()) <= MAX_ROOT_BITS
        return list(poly.real_roots()) if small else None
    if poly.degree() > 2:
        return None
    if poly.degree() == 1:
        return [centre(poly)]
    square = sp.expand(centre(poly) ** 2 - poly.nth(0) / poly.LC())
    return [] if sign(square) < 0 else [centre(poly) - sp.sqrt(square), centre(poly) + sp.sqrt(square)]


def centre(poly: sp.Poly) -> sp.Expr:
    """Return the mean of a polynomial's roots, which for a quadratic is its vertex."""
    return sp.cancel(-poly.nth(poly.degree() - 1) / poly.LC() / poly.degree())


def _is_even(expr: sp.Expr, end: sp.Expr) -> bool:
    """Prove that the two halves have the same pieces. That makes the odd moments exactly 0."""
    halves = (
        islice(_pieces(Piece(half, sp.S.Zero, end)), MAX_PIECES + 1)
        for half in (expr, expr.xreplace({X: -X}))
    )
    for right, left in zip(*halves, strict=False):
        if right[1:] != left[1:]:
            return False
        if right != left:
            values = enclose([right.expr, left.expr], {X: right.inside}, SEARCH_BITS)
            if not (values and (values[0] - values[1]).contains(0) and vanishes(right.expr - left.expr)):
                return False
    return right.upper == end


def _tests(expr: sp.Expr) -> dict[sp.Basic, sp.Expr]:
    """Return the parts that switch between formulas, each with the function whose sign decides."""
    tests = {node: node.args[0] for node in expr.atoms(sp.Abs, sp.sign, sp.Heaviside)}
    tests |= {node: node.args[0] - node.args[1] for node in expr.atoms(sp.Min, sp.Max)}
    return tests | {node: node.lhs - node.rhs for node in expr.atoms(sp.Rel)}


def _cut(piece: Piece, points: Sequence[sp.Expr]) -> list[Piece]:
    _, lower, upper = piece
    inner = [point for point in set(points) if sign(point - lower) > 0 and sign(upper - point) > 0]
    return [Piece(piece.expr, *ends) for ends in pairwise([lower, *ascending(inner), upper])]


def _pieces(piece: Piece) -> Iterator[Piece]:
    """Cut where a polynomial test changes sign, then at the roots of bases and the vertices of exponents."""
    for node, test in sorted(_tests(piece.expr).items(), key=sp.default_sort_key):
        if (roots := real_roots(test)) is not None:
            for part in _cut(piece, roots):
                side = sign(test.xreplace({X: part.inside}))
                if isinstance(node, sp.Abs):
                    branch = side * test
                elif isinstance(node, sp.Min | sp.Max):
                    branch = node.func(node.args[(side > 0) == isinstance(node, sp.Min)], *node.args[2:])
                else:
                    branch = node.func(side, 0) if node.is_Relational else node.func(side)
                yield from _pieces(part._replace(expr=part.expr.xreplace({node: branch})))
            return
    bases = [node.base for node in piece.expr.atoms(sp.Pow)] + list(sp.Mul.make_args(piece.expr))
    exponents = [polynomial(node.args[0]) for node in piece.expr.atoms(sp.exp)]
    points = [root for base in bases for root in real_roots(base) or ()]
    yield from _cut(piece, points + [centre(poly) for poly in exponents if poly and poly.degree() > 1])


def _check_sign(piece: Piece) -> None:
    """Search by bisection for a value that is negative or not real, passing over intervals that have none."""

    def rational(value: sp.Expr) -> sp.Rational:
        mantissa, exponent = map(int, enclose_constant(value, SEARCH_BITS).mid().man_exp())
        return mantissa * sp.Integer(2) ** exponent

    def is_clear(lower: sp.Expr, upper: sp.Expr) -> bool:
        value = enclosed(INTEGRANDS[False], arb(fmpq(lower.p, lower.q)).union(arb(fmpq(upper.p, upper.q))))
        return bool(value.imag.is_zero() and value.real >= 0)

    if piece.expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
        raise ValueError(f"the weight has no finite value between {piece.lower} and {piece.upper}.")
    # A ball around an exponential soon holds 0, and would never be clear.
    signed = sp.Mul(*(f for f in sp.Mul.make_args(piece.expr) if not (f.func is sp.exp and f.exp.is_real)))
    enclosed = function_of(signed, X)
    queue = deque([[end if end.is_infinite or end.is_Rational else rational(end) for end in piece[1:]]])
    with flint_precision(SEARCH_BITS):
        for _ in range(MAX_SEARCHED if signed.has(X) else 1):
            lower, upper = queue.popleft()
            point = Piece(signed, lower, upper).inside
            if lower.is_finite != upper.is_finite:
                point += abs(point) if lower.is_finite else -abs(point)
            for value in enclose([signed], {X: point}, SEARCH_BITS) or ():
                if not value.imag.contains(0) or value.real < 0:
                    fault = "negative" if value.imag.contains(0) else "not real"
                    raise ValueError(
                        f"the weight is {fault} at x = {float(point):.12g}: check it and the limits."
                    )
            if (upper - lower).is_infinite or not is_clear(lower, upper):
                queue += [lower, point], [point, upper]
            if not queue:
                return
