"""The moments of the gamma and beta families in closed form, truncated or not.

In y = |x - origin| the families are y^p exp(-rate y^q), which holds the normal, gamma, chi and Weibull laws,
and y^p (length - y)^q. derivations/any_weight.py proves the formulas.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from ..expressions.constants import sign
from ..expressions.numbers import LongExponent
from .weights import Piece, X, centre, diverges, polynomial, real_roots

J = sp.Dummy("j", integer=True, nonnegative=True)
# A weight that is a longer sum is integrated instead.
MAX_TERMS = 30


class MomentFamily(NamedTuple):
    """The moments m_J in y: `first` gives any of them, and m_(J + lag) = `ratio` m_J + `rest` if lag > 0.

    A moment is finite if each of the `margins` is positive.
    """

    first: sp.Expr
    lag: int
    ratio: sp.Expr
    rest: sp.Expr
    margins: tuple[sp.Expr, ...]


class WeightTerm(NamedTuple):
    """A `factor` times a family's weight in y = side (x - origin)."""

    factor: sp.Expr
    origin: sp.Expr
    side: int
    family: MomentFamily

    def diverging(self, count: int) -> int | None:
        """Return the first infinite moment below `count`, if there is one."""

        def is_finite(j: int) -> bool:
            return all(sign(margin.xreplace({J: sp.Integer(j)})) > 0 for margin in self.family.margins)

        if is_finite(0) and is_finite(count - 1):
            return None
        return next(j for j in range(count) if not is_finite(j))

    def moments(self, count: int, about: sp.Expr, value: Callable[[sp.Expr, int], Any]) -> np.ndarray:
        """Return the moments in x - `about`, in the numbers that `value` makes of an expression at J = j."""
        first, lag, ratio, rest, _ = self.family
        local: list[Any] = []
        for j in range(count):
            before = j - lag
            local.append(
                value(ratio, before) * local[before] + value(rest, before)
                if 0 <= before < j
                else value(first, j)
            )
        row = np.array(local, object) * value(self.factor, 0)
        row[1::2] *= self.side
        if self.origin != about:
            origin = value(self.origin - about, 0)
            # Pascal's triangle expands the powers of origin + side y.
            for j in range(1, count):
                row[j:] = row[j:] + row[j - 1 : -1] * origin
        return row


def gamma_primitive(c: sp.Expr, q: sp.Expr, rate: sp.Expr, y: sp.Expr) -> sp.Expr:
    """Return a function of y whose derivative is y^(c-1) exp(-rate y^q)."""
    return -sp.uppergamma(c / q, rate * y**q) / (q * rate ** (c / q))


def gamma_parts(c: sp.Expr, q: LongExponent | sp.Expr, rate: sp.Expr, y: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Return the multiple and the boundary term by which parts take that primitive from c to c + q."""
    return c / (q * rate), -(y**c) * sp.exp(-rate * y**q) / (q * rate)


def beta_primitive(c: sp.Expr, q: sp.Expr, length: sp.Expr, y: sp.Expr) -> sp.Expr:
    """Return the integral of y^(c-1) (length - y)^q from 0."""
    return y**c * length**q / c * sp.hyper([-q, c], [c + 1], y / length)


def beta_parts(c: sp.Expr, q: sp.Expr, length: sp.Expr, y: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Return the multiple and the boundary term by which parts take that primitive from c to c + 1."""
    return c * length / (c + q + 1), -(y**c) * (length - y) ** (q + 1) / (c + q + 1)


def _gamma(p: sp.Expr, q: sp.Expr, rate: sp.Expr, near: sp.Expr, far: sp.Expr) -> MomentFamily:
    c, size = p + J + 1, sign(q) * q
    # The exponent is 0 at one end of the half-line, and infinite at the other.
    flat, steep = (near, far) if size == q else (far, near)
    inner = [(side, y) for side, y in ((-1, near), (1, far)) if y not in (0, sp.oo)]
    first = sp.Add(*(side * gamma_primitive(c, q, rate, y) for side, y in inner))
    margins = (c / q,) if flat in (0, sp.oo) else ()
    if margins:
        # Unlike the difference of the two upper functions, the lower one does not cancel.
        whole = sp.gamma(c / q) if steep in (0, sp.oo) else sp.lowergamma(c / q, rate * steep**q)
        first = whole / (size * rate ** (c / q))
    rest = sp.Add(*(side * gamma_parts(c, q, rate, y)[1] for side, y in inner))
    return MomentFamily(
        first, int(q) if q.is_Integer and q > 0 else 0, gamma_parts(c, q, rate, X)[0], rest, margins
    )


def _beta(p: sp.Expr, q: sp.Expr, length: sp.Expr, near: sp.Expr, far: sp.Expr) -> MomentFamily | None:
    c = p + J + 1
    if (near != 0 and sign(p + 1) <= 0) or (far != length and sign(q + 1) <= 0):
        return None
    inner = [(side, y) for side, y in ((-1, near), (1, far)) if y not in (0, length)]
    first = sp.Add(*(side * beta_primitive(c, q, length, y) for side, y in inner))
    if far == length:
        first += length ** (c + q) * sp.gamma(c) * sp.gamma(q + 1) / sp.gamma(c + q + 1)
    rest = sp.Add(*(side * beta_parts(c, q, length, y)[1] for side, y in inner))
    return MomentFamily(first, 1, beta_parts(c, q, length, X)[0], rest, (c, q + 1))


def _factored(piece: Piece) -> tuple[sp.Expr, dict[sp.Expr, sp.Expr], sp.Expr] | None:
    """Return C, the powers p by their roots r, and E, such that the weight is C prod |x - r|^p exp(E)."""
    factor, exponent = sp.S.One, sp.S.Zero
    powers: dict[sp.Expr, sp.Expr] = {}
    for part in sp.Mul.make_args(piece.expr):
        base, power = part.as_base_exp()
        if not part.has(X):
            factor *= part
        elif not base.has(X) and sign(base) > 0:
            exponent += power * sp.log(base)
        elif (
            power.has(X)
            or not (roots := real_roots(base))
            or len(roots) < (poly := sp.Poly(base, X)).degree()
        ) or any(sign(root - piece.lower) > 0 and sign(piece.upper - root) > 0 for root in roots):
            return None
        else:
            factor *= (sign(base.xreplace({X: piece.inside})) * sign(poly.LC()) * poly.LC()) ** power
            for root, count in Counter(roots).items():
                powers[root] = powers.get(root, 0) + count * power
    return factor, {root: power for root, power in powers.items() if power != 0}, exponent


def _origins(piece: Piece, exponent: sp.Expr) -> list[sp.Expr]:
    """Return the points about which an exponent could be a single power."""
    if (poly := polynomial(exponent)) is None:
        return [root for node in exponent.atoms(sp.Pow) for root in real_roots(node.base) or ()]
    return [centre(poly)] if poly.degree() > 1 else [end for end in piece[1:] if end.is_finite]


def _term(piece: Piece) -> WeightTerm | None:
    if (found := _factored(piece)) is None:
        return None
    factor, powers, exponent = found
    for origin in sorted(powers or _origins(piece, exponent), key=sp.default_sort_key):
        side = 1 if sign(piece.upper - origin) > 0 else -1
        near, far = (side * (end - origin) for end in (piece.lower, piece.upper)[::side])
        others = [(side * (root - origin), power) for root, power in powers.items() if root != origin]
        p, family, level = powers.get(origin, sp.S.Zero), None, sp.S.Zero
        if sign(near) < 0:
            continue
        if exponent == 0 and far.is_finite and len(others) < 2:
            length, q = others[0] if others else (far, sp.S.Zero)
            family = _beta(p, q, length, near, far) if sign(length - far) >= 0 else None
        elif exponent != 0 and not others:
            y = sp.Dummy(positive=True)
            shifted = exponent.xreplace({X: origin + side * y})
            level, varying = sp.expand(shifted, multinomial=polynomial(exponent) is not None).as_independent(
                y, as_Add=True
            )
            slope, q = sp.factor_terms(varying).as_coeff_exponent(y)
            if q != 0 and not slope.has(y) and not q.has(y) and sign(slope) < 0:
                family = _gamma(p, q, -slope, near, far)
        if family:
            return WeightTerm(factor * sp.exp(level), origin, side, family)
    return None


def closed_form(piece: Piece, count: int) -> list[WeightTerm] | None:
    """Return the terms whose moments sum to those of a piece, or None. Raise ValueError if one diverges."""
    if term := _term(piece):
        if (j := term.diverging(count)) is not None:
            raise diverges(j)
        return [term]
    parts = [sp.S.One]
    for factor in sp.Mul.make_args(piece.expr):
        parts = [part * addend for part in parts for addend in sp.Add.make_args(factor)]
        if len(parts) > MAX_TERMS:
            return None
    terms = []
    for part in parts:
        # The sum may converge where a term does not.
        if (term := _term(piece._replace(expr=part))) is None or term.diverging(count) is not None:
            return None
        terms.append(term)
    return terms


def summed(
    terms: Sequence[WeightTerm], even: bool, count: int, about: sp.Expr, value: Any, start: Any = 0
) -> Any:
    """Return `start` plus the terms' moments, with those of their mirror image if the weight is even."""
    moments = sum((term.moments(count, about, value) for term in terms), start)
    if even:
        moments[::2] *= 2
        moments[1::2] *= 0
    return moments


def exactly(expr: sp.Expr, j: int) -> sp.Expr:
    """Return an expression at J = j, for `WeightTerm.moments`."""
    value = expr.xreplace({J: sp.Integer(j)})
    powers = {power: power for power in value.atoms(sp.Pow) if power.exp.has(LongExponent)}
    fractions = {hidden: hidden.args[0] for hidden in value.atoms(LongExponent)}
    return sp.hyperexpand(value.xreplace(powers | fractions))
