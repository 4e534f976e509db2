"""The four kinds of quadrature rule, as the rows of a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from typing import Any

from .. import quadrature
from .._validate import MAX_DIGITS
from ..errors import PrecisionError
from ..render import Formula
from .rounding import round_certified

Case = Mapping[str, Any]

# Extra digits with which a value that lies too near a midpoint is computed again.
TIE_DIGITS = 50


@dataclass(frozen=True)
class RuleKind:
    """A family of rules: its function, its parameters, and how it is described."""

    function: str
    parameters: tuple[str, ...]
    size: Callable[..., int]
    title: str
    notes: tuple[Formula, str]
    defaults: Case = field(default_factory=dict)


def _ball_size(m: int, k: int, h: Any) -> int:
    # Any exponent from 64 up is past every limit.
    return 2 * (m + 1) * (2 * m + 2) ** min(k - 1, 64)


RULES = {
    "radial": RuleKind(
        "radial_rule",
        ("m", "k", "h"),
        lambda m, k, h: m + 1,
        "Radial rule",
        (
            Formula(
                "sum of weight * f(node) ~ integral of r^(k-1) f(r) over [0, h]; weight = (h/sqrt(2))^k c",
                r"\sum \mbox{weight}\,f(\mbox{node}) \approx \int_0^h r^{k-1} f(r)\,dr,\quad "
                r"\mbox{weight} = (h/\sqrt2)^k c",
            ),
            "Exact for even polynomials f of degree 4m + 2.",
        ),
        {"h": 1},
    ),
    "angular": RuleKind(
        "angular_rule",
        ("m", "nu"),
        lambda m, nu: 2 * m + 2,
        "Angular rule",
        (
            Formula(
                "sum of weight * f(node) ~ integral of sin(phi)^nu f(cos(phi)) over [0, pi]",
                r"\sum \mbox{weight}\,f(\mbox{node}) \approx \int_0^\pi \sin^\nu\phi\,f(\cos\phi)\,d\phi",
            ),
            "Exact for polynomials f of degree 4m + 3.",
        ),
    ),
    "jacobi": RuleKind(
        "gauss_jacobi",
        ("n", "alpha", "beta"),
        lambda n, alpha, beta: n,
        "Gauss-Jacobi rule",
        (
            Formula(
                "sum of weight * f(node) ~ integral of (1-x)^alpha (1+x)^beta f(x) over [-1, 1]",
                r"\sum \mbox{weight}\,f(\mbox{node}) \approx \int_{-1}^1 (1-x)^\alpha (1+x)^\beta f(x)\,dx",
            ),
            "Exact for polynomials f of degree 2n - 1.",
        ),
        {"alpha": 0, "beta": 0},
    ),
    "ball": RuleKind(
        "ball_rule",
        ("m", "k", "h"),
        _ball_size,
        "Ball rule",
        (
            Formula(
                "sum of weight * f(x1, ..., xk) ~ integral of f over the ball of radius h",
                r"\sum \mbox{weight}\,f(x_1, \ldots, x_k) \approx \int_{\|x\| \le h} f(x)\,dx",
            ),
            "Exact for polynomials f of degree 4m + 3.",
        ),
        {"h": 1},
    ),
}


def rule_columns(kind: str, rule: Any) -> dict[str, Any]:
    """Return the values of an exact or a certified rule by column."""
    if kind == "ball":
        axes = enumerate(zip(*rule.nodes, strict=True), 1)
        return {"weight": rule.weights, **{f"x{axis}": values for axis, values in axes}}
    return {"node": rule.nodes, "weight": rule.weights, **({"c": rule.c} if kind == "radial" else {})}


def certified_columns(kind: str, case: Case, digits: int) -> dict[str, list[Any]]:
    """Return a rule's values, correctly rounded to `digits` significant digits."""
    # A parameter such as h = 1 + 1e-100 can put a value near a midpoint: allow a digit for each bit.
    length = sum(part.bit_length() for value in case.values() for part in Fraction(value).as_integer_ratio())
    again = digits + TIE_DIGITS + length
    for working in digits, min(again, MAX_DIGITS):
        rule = getattr(quadrature, RULES[kind].function)(*case.values(), digits=working)
        known = working + quadrature.GUARD_DIGITS
        # A ball rule repeats a few values many times.
        rounded = cache(partial(round_certified, digits=digits, known=known, ties=working == again))
        columns = {
            name: [rounded(value._mpf_) for value in values]
            for name, values in rule_columns(kind, rule).items()
        }
        if not any(None in column for column in columns.values()):
            return columns
    raise PrecisionError(f"a value is too near a midpoint to round to {digits} digits: ask for one more.")
