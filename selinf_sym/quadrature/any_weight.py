"""`gauss_rule`: the Gauss rules of any weight."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._kinds import Request
from .._validate import public
from ..errors import PrecisionError
from .rule import Numbers, Rule, numbers_for

# Two estimates of a rule from the values of a density must agree to this share.
ESTIMATED_RTOL = 1e-9


@public
def gauss_rule(
    n: int,
    weight: object = None,
    limits: Sequence[object] | None = None,
    *,
    moments: Sequence[object] | Callable[[int], object] | None = None,
    samples: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    kind: str = "gauss",
    end: str | None = None,
    digits: int | None = None,
) -> Rule:
    """Return the n-point rule for a weight function, a law, a sample or given moments.

    Nodes ascend. The moments are enclosed in balls, and every value is proved: to `digits` significant
    digits, or in float64 to 4e-16 of its size. Where a moment can be estimated but not enclosed, `.status`
    is "converged" and `.certified` is false. A SciPy law of a family with no formula here gets the status
    "estimated": two float64 estimates agreed to 1e-9 of each weight and of the range of the nodes.

    Parameters
    ----------
    n : int
        At most 500. A Kronrod rule adds n + 1 nodes to those of the Gauss rule, and n is at most 250.
    weight : sympy.Expr, str or law
        A function of one variable that is nowhere negative, and may have point masses. A string is parsed as
        mathematics in x. A frozen SciPy law or a `sympy.stats` variable needs no limits.
    limits : tuple
        (x, a, b) or (a, b). The ends are exact numbers and may be infinite. With `moments` they are needed
        only for Radau and Lobatto rules.
    moments : sequence or callable
        The integrals of x^j from j = 0 to the rule's degree, or a function of j. They must be exact.
    samples, weights : array_like
        Values, and how much each counts. The rule has their moments, and its weights add up to 1.
    kind : {"gauss", "radau", "lobatto", "kronrod"}
        The degrees are 2n - 1, 2n - 2 with a node at one end, 2n - 3 with nodes at both, and 3n + 1.
    end : {"left", "right"}, optional
        The end that a Radau rule has as a node: by default the left, if it is finite.
    digits : int, optional
        At most 5000. Without it the rule is float64.

    Returns
    -------
    Rule
        It has `.nodes`, `.weights` and `.integrate(f)`, and unpacks as ``x, w = rule``.

    Examples
    --------
    >>> x, w = gauss_rule(2, "x**2 * exp(-x)", (0, "oo"))
    >>> x, w
    (array([2., 6.]), array([1.5, 0.5]))
    >>> gauss_rule(2, moments=[1, 0, 1, 0], digits=20)
    Rule with 2 nodes, certified to 20 digits
    nodes    [-1.0000000000000000000,
              1.0000000000000000000]
    weights  [0.50000000000000000000,
              0.50000000000000000000]
    """
    from .weights.frozen import exact_law, is_frozen
    from .weights.general import MAX_NODES, rule_for
    from .weights.laws import LawMoments, SampleMoments, measure_of
    from .weights.moments import GivenMoments

    numbers, request = numbers_for(digits), Request.checked(n, kind, end, MAX_NODES)
    count = request.degree + 1
    if sum(source is not None for source in (weight, moments, samples)) != 1:
        raise TypeError("give either a weight with its limits, or moments, or else a law or samples.")
    if weights is not None and samples is None:
        raise TypeError("weights= goes with samples=.")
    if limits is not None and (samples is not None or is_frozen(weight)):
        raise TypeError("a law or a sample has its own limits: leave these out.")
    if moments is not None:
        return rule_for(GivenMoments(moments, limits, count), request, numbers)
    if samples is not None:
        return rule_for(SampleMoments(samples, weights, count), request, numbers)
    if not is_frozen(weight):
        return rule_for(measure_of(weight, limits, count), request, numbers)
    law = exact_law(weight)
    return rule_for(LawMoments(law, count), request, numbers) if law else _estimated(weight, request, numbers)


def _estimated(frozen: Any, request: Request, numbers: Numbers) -> Rule:
    from .weights.frozen import weighted_points
    from .weights.general import rule_for
    from .weights.laws import SampleMoments

    if numbers.digits:
        raise ValueError(
            f"SciPy's {frozen.dist.name} gives only float64 values: for digits=, give its formula."
        )
    rules = []
    for fine in (False, True):
        measure = SampleMoments(*weighted_points(frozen, fine), request.degree + 1)
        measure.status = "estimated"
        lower, upper = (Fraction(float(end)) if np.isfinite(end) else None for end in frozen.support())
        measure.limits = lower, upper
        rules.append(rule_for(measure, request, numbers))
    (x, w), (finer_x, finer_w) = rules
    span = max(np.ptp(x), frozen.ppf(0.75) - frozen.ppf(0.25))
    if (
        max(np.max(abs(x - finer_x)) - ESTIMATED_RTOL * span, np.max(abs(w / finer_w - 1)) - ESTIMATED_RTOL)
        > 0
    ):
        raise PrecisionError(
            f"two estimates of the rule disagree: moment {request.degree} of the law may be infinite, or its "
            "density rough. Lower n, or give the density as a formula."
        )
    return rules[1]
