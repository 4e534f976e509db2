"""The route from a recurrence to a rule of any kind: raise the precision until every ball is narrow."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import arb, fmpq

from ..._contexts import flint_precision
from ..._kinds import Request
from ..._validate import integer
from ...errors import PrecisionError
from ..certified import SPARE_BITS, Certified
from ..enclosures import to_ball
from ..parameters import rational
from ..rule import Numbers, Rule
from ..unit import Scaled
from .measures import Measure
from .recurrence import NotPositive, Recurrence, TooWide, kronrod, with_ends
from .zeros import enclose_zeros

MAX_NODES = 500
FLOAT_BITS = 64
MARGIN = 48
# A weight far from 0 beside its width, or with a heavy tail, may take this many bits more for each degree.
MAX_LOSS = 100
LEAST_LIMIT = 6000
# A number below 2^-FLOAT_ZERO rounds to 0 in float64.
FLOAT_ZERO = 1080


def rule_for(measure: Measure, request: Request, numbers: Numbers) -> Rule:
    """Return the rule that a request asks for. In float64 its values are rounded from the balls."""
    integer("n", request.n, 1, MAX_NODES // 2 if request.kind == "kronrod" else MAX_NODES)
    goal = numbers.bits + SPARE_BITS if isinstance(numbers, Certified) else FLOAT_BITS
    with np.errstate(all="ignore"):
        mass, nodes, shares, *embedded = _narrow(measure, request, goal, rounds_to_zero=not numbers.digits)
    with numbers.working():
        rule = _exported(numbers, nodes, shares, mass, request.degree, measure.status)
        if embedded:
            rule.gauss = _exported(numbers, nodes[1::2], embedded[0], mass, 2 * request.n - 1, rule.status)
    return rule


def _narrow(measure: Measure, request: Request, goal: int, rounds_to_zero: bool) -> list[arb | np.ndarray]:
    """Return what `_enclosures` does, with every ball good to `goal` bits."""
    fixed, count = request.fixed(*measure.limits), request.degree + 1
    zero_is_node = cache(lambda: _zero_is_node(measure, request, fixed))
    bits, limit = goal + MARGIN + measure.loss(count), 2 * goal + LEAST_LIMIT + MAX_LOSS * count
    # The roots need far fewer bits than the moments: evaluating the polynomial twice loses about 4 a node.
    root_bits = goal + MARGIN + 4 * request.size
    while True:
        short, trouble = bits, "its nodes cannot be told apart, as for a law on fewer points"
        with flint_precision(bits), suppress(TooWide):
            mass, nodes, *shares = _enclosures(measure, request, fixed, root_bits)
            unsure = [place for place, node in enumerate(nodes) if node.contains(0) and not node.is_zero()]
            if len(unsure) == 1:
                trouble = "a node cannot be told from 0, nor proved to be 0"
                if (rounds_to_zero and abs(nodes[unsure[0]]) < arb(2) ** -FLOAT_ZERO) or zero_is_node():
                    nodes[unsure[0]] = arb(0)
            reached = min(map(arb.rel_accuracy_bits, np.concatenate(([mass], nodes, *shares))))
            if reached >= goal:
                return [mass, nodes, *shares]
            # If no bit is right, the shortfall is unknown and the precision doubles.
            if reached > 0:
                short = goal - reached + MARGIN
        if bits >= limit:
            raise PrecisionError(f"the rule could not be enclosed with {bits} bits: {trouble}.")
        bits, root_bits = min(bits + short, limit), root_bits + short


def _shaped(recurrence: Recurrence, request: Request, ends: list[arb], even: bool) -> Recurrence:
    """Return the recurrence whose last polynomial has the rule's nodes."""
    steps = (
        kronrod(recurrence, request.n)
        if request.kind == "kronrod"
        else with_ends(recurrence, request.n, ends)
    )
    return steps._replace(alpha=[0 * alpha for alpha in steps.alpha]) if even and len(ends) != 1 else steps


def _enclosures(
    measure: Measure, request: Request, fixed: dict[int, Any], bits: int
) -> list[arb | np.ndarray]:
    """Return the mass, the nodes, their shares and, for a Kronrod rule, the shares of the Gauss rule."""
    n, extends = request.n, request.kind == "kronrod"
    try:
        recurrence = measure.recurrence(request.degree + 1)
    except NotPositive as error:
        k = error.args[0]
        fault = f"moments 0 to {2 * k} belong to no positive weight on more than {k} point{'s' * (k > 1)}"
        advice = "check them or, for a law on so few points, lower n"
        raise ValueError(f"{fault}: {advice}." if k else "moment 0, the mass, must be positive.") from None
    if measure.even:
        recurrence = recurrence._replace(alpha=[arb(0)] * len(recurrence.alpha))
    misplaced = "the moments belong to no positive weight between these limits."
    try:
        nodes, shares = enclose_zeros(
            _shaped(recurrence, request, [*map(to_ball, fixed.values())], measure.even), bits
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
    embedded = [enclose_zeros(with_ends(recurrence, n, []), bits)[1]] if extends else []
    return [recurrence.beta[0], nodes, shares, *embedded]


def _zero_is_node(measure: Measure, request: Request, fixed: dict[int, Any]) -> bool:
    """Prove in rational arithmetic that 0 is a node, which no ball can show."""
    recurrence, ends = measure.rational_recurrence(request.degree + 1), list(fixed.values())
    if recurrence is None or any(rational(end) != end for end in ends):
        return False
    exact = [fmpq(*Fraction(rational(end)).as_integer_ratio()) for end in ends]
    return bool(_shaped(recurrence, request, exact, measure.even).polynomials(request.size)[0][0] == 0)


def _exported(
    numbers: Numbers, nodes: np.ndarray, shares: np.ndarray, mass: arb, degree: int, status: str
) -> Rule:
    if numbers.digits:
        return Rule(numbers, nodes, Scaled(shares), Scaled(mass), degree, status)
    floats = np.array([float(node) for node in nodes])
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


def _frexp(ball: arb) -> tuple[float, int]:
    mantissa, exponent = map(int, ball.mid().man_exp())
    size = mantissa.bit_length()
    if abs(exponent) > 2**53:
        raise PrecisionError("the logarithm of a weight is too large for float64: pass digits=.")
    return mantissa / 2**size, exponent + size
