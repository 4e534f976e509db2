"""The route from a recurrence to a rule of any kind: raise the precision until every ball is narrow."""

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import arb, fmpq

from .._contexts import flint_precision
from .._kinds import Request
from .._validate import integer
from ..errors import PrecisionError
from .certified import SPARE_BITS, Certified
from .enclosures import to_ball
from .measures import Measure
from .parameters import rational
from .recurrence import NotPositive, Recurrence, TooWide, kronrod, with_ends
from .rule import Numbers, Rule
from .unit import Scaled
from .zeros import enclose_zeros

MAX_NODES = 500
FLOAT_BITS = 64
# A weight far from 0 beside its width, or with a heavy tail, may take this many bits more for each degree.
MAX_LOSS = 100
LEAST_LIMIT = 6000
# Below half the least float.
FLOAT_ZERO = 1080


def rule_for(measure: Measure, request: Request, numbers: Numbers) -> Rule:
    """Return the rule that a request asks for. In float64 its values are rounded from the balls."""
    integer("n", request.n, 1, MAX_NODES // 2 if request.kind == "kronrod" else MAX_NODES)
    fixed, count = request.fixed(*measure.limits), request.degree + 1
    goal = numbers.bits + SPARE_BITS if isinstance(numbers, Certified) else FLOAT_BITS
    bits, limit = goal + 48 + math.ceil(measure.loss * count), 2 * goal + LEAST_LIMIT + MAX_LOSS * count
    zero_is_node = cache(lambda: _zero_is_node(measure, request, fixed))
    while True:
        with flint_precision(bits), np.errstate(all="ignore"):
            try:
                mass, nodes, *shares = _enclosures(measure, request, fixed)
            except TooWide:
                trouble, short = "its nodes cannot be told apart, as for a law on fewer points", bits
            else:
                trouble = "a node cannot be told from 0 or from its neighbour"
                holds_zero = [
                    place for place, node in enumerate(nodes) if node.contains(0) and not node.is_zero()
                ]
                for place in holds_zero if len(holds_zero) == 1 else ():
                    if (
                        numbers.digits is None and abs(nodes[place]) < arb(2) ** -FLOAT_ZERO
                    ) or zero_is_node():
                        nodes[place] = arb(0)
                short = goal - min(map(arb.rel_accuracy_bits, np.concatenate(([mass], nodes, *shares))))
                if short <= 0:
                    rule = _exported(numbers, nodes, shares[0], mass, request.degree, measure.status)
                    if request.kind == "kronrod":
                        rule.gauss = _exported(
                            numbers, nodes[1::2], shares[1], mass, 2 * request.n - 1, rule.status
                        )
                    return rule
                # Balls that tell nothing do not tell how many bits are missing either.
                short = bits if short >= goal else short + 32
        if bits >= limit:
            raise PrecisionError(f"the rule could not be enclosed with {bits} bits: {trouble}.")
        bits = min(bits + short, limit)


def _shaped(recurrence: Recurrence, request: Request, ends: list[Any], even: bool) -> Recurrence:
    """Return the recurrence whose last polynomial has the rule's nodes."""
    steps = (
        kronrod(recurrence, request.n)
        if request.kind == "kronrod"
        else with_ends(recurrence, request.n, ends)
    )
    return steps._replace(alpha=[0 * alpha for alpha in steps.alpha]) if even and len(ends) != 1 else steps


def _enclosures(measure: Measure, request: Request, fixed: dict[int, Any]) -> list[Any]:
    """Return the mass, the nodes, their shares and, for a Kronrod rule, the shares of the Gauss rule."""
    n, extends = request.n, request.kind == "kronrod"
    try:
        recurrence = measure.recurrence(request.degree + 1)
    except NotPositive as error:
        k = error.args[0]
        raise ValueError(
            f"moments 0 to {2 * k} belong to no positive weight" + f" on more than {k} points" * (k > 0) + "."
        ) from None
    if measure.even:
        recurrence = recurrence._replace(alpha=[arb(0)] * len(recurrence.alpha))
    misplaced = "the moments belong to no positive weight between these limits."
    try:
        nodes, shares = enclose_zeros(
            _shaped(recurrence, request, [*map(to_ball, fixed.values())], measure.even)
        )
    except NotPositive:
        none = f"this weight has no Kronrod rule for n = {n} with real nodes and positive weights."
        raise ValueError(
            f"{none} Try another n, or compare two Gauss rules." if extends else misplaced
        ) from None
    lower, upper = (None if end is None else to_ball(end) for end in measure.limits)
    if (lower is not None and nodes[0] < lower) or (upper is not None and nodes[-1] > upper):
        outside = f"the Kronrod rule for n = {n} has a node outside the limits: try another n."
        raise ValueError(outside if extends else misplaced)
    for place, end in fixed.items():
        if [node.overlaps(to_ball(end)) for node in nodes].count(True) > 1:
            raise TooWide
        nodes[place] = to_ball(end)
    embedded = [enclose_zeros(with_ends(recurrence, n, []))[1]] if extends else []
    return [recurrence.beta[0], nodes, shares, *embedded]


def _zero_is_node(measure: Measure, request: Request, fixed: dict[int, Any]) -> bool:
    """Prove in rational arithmetic that 0 is a node, which no ball can show."""
    recurrence, ends = measure.rational_recurrence(request.degree + 1), list(fixed.values())
    if recurrence is None or any(rational(end) != end for end in ends):
        return False
    exact = [fmpq(*Fraction(rational(end)).as_integer_ratio()) for end in ends]
    return bool(_shaped(recurrence, request, exact, measure.even).polynomials(request.size)[0][0] == 0)


def _exported(numbers: Numbers, nodes: Any, shares: Any, mass: Any, degree: int, status: str) -> Rule:
    if numbers.digits:
        return Rule(numbers, nodes, Scaled(shares), Scaled(mass), degree, status)
    floats = nodes.astype(float)
    if not (np.isfinite(floats) & ((abs(floats) >= np.finfo(float).tiny) | (nodes == 0))).all():
        raise PrecisionError("a node lies beyond the range of float64: pass digits=.")
    if not (floats[:-1] < floats[1:]).all():
        raise PrecisionError(
            "two nodes round to the same float64: shift the weight nearer to 0, or pass digits=."
        )
    values, exponents = zip(*map(_frexp, shares), strict=True)
    return Rule(
        numbers, floats, Scaled(np.array(values), np.array(exponents)), Scaled(*_frexp(mass)), degree, status
    )


def _frexp(ball: Any) -> tuple[float, int]:
    mantissa, exponent = map(int, ball.mid().man_exp())
    size = mantissa.bit_length()
    if abs(exponent) > 2**53:
        raise PrecisionError("the logarithm of a weight is too large for float64: pass digits=.")
    return mantissa / 2**size, exponent + size
