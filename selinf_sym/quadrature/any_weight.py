"""`gauss_rule`: the Gauss rules of any weight."""

from typing import Any

from .._kinds import Request
from .._validate import public
from .rule import Rule, numbers_for


@public
def gauss_rule(
    n: int,
    weight: Any = None,
    limits: Any = None,
    *,
    moments: Any = None,
    kind: str = "gauss",
    end: str | None = None,
    digits: int | None = None,
) -> Rule:
    """Return the n-point rule for a weight function, or for the weight that has the given moments.

    Nodes ascend. The moments are enclosed in balls, and every value is proved: to `digits` significant
    digits, or in float64 to 4e-16 of its size. Where a moment can be estimated but not enclosed, `.status`
    is "converged" and `.certified` is false.

    Parameters
    ----------
    n : int
        At most 500. A Kronrod rule adds n + 1 nodes to those of the Gauss rule, and n is at most 250.
    weight : sympy.Expr or str
        A function of one variable that is nowhere negative. A string is parsed as mathematics in x.
    limits : tuple
        (x, a, b) or (a, b). The ends are exact numbers and may be infinite. With `moments` they are needed
        only for Radau and Lobatto rules.
    moments : sequence or callable
        The integrals of x^j from j = 0 to the rule's degree, or a function of j. They must be exact.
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
    from ..symbolic.weights import checked_weight
    from .weights.general import MAX_NODES, rule_for
    from .weights.moments import GivenMoments, WeightMoments

    numbers, request = numbers_for(digits), Request.checked(n, kind, end, MAX_NODES)
    if (weight is None) == (moments is None):
        raise TypeError("give either a weight with its limits, or moments.")
    if weight is None:
        return rule_for(GivenMoments(moments, limits, request.degree + 1), request, numbers)
    return rule_for(WeightMoments(checked_weight(weight, limits), request.degree + 1), request, numbers)
