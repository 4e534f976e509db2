"""The families of quadrature rules, as the rows of a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._kinds import Request
from ..render import Formula

Case = Mapping[str, Any]

# Larger than any rule allows, so that a size is refused by the rule, with its own limit in the message.
ANY_SIZE = 10**18
_DEGREES = {"gauss": "2n - 1", "radau": "2n - 2", "lobatto": "2n - 3", "kronrod": "3n + 1"}


@dataclass(frozen=True)
class RuleFamily:
    """A family of rules: its function, the parameters that a table runs through, and its description.

    `options` have one value for the whole table. Without `size`, the kind of rule decides it.
    """

    function: str
    parameters: tuple[str, ...]
    size: Callable[..., int] | None
    title: str
    notes: tuple[Formula | str, ...]
    defaults: Case = field(default_factory=dict)
    options: tuple[str, ...] = ()


def _ball_size(m: int, k: int, h: Any) -> int:
    # Any exponent from 64 up is past every limit.
    return 2 * (m + 1) * (2 * m + 2) ** min(k - 1, 64)


FAMILIES = {
    "radial": RuleFamily(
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
    "angular": RuleFamily(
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
    "jacobi": RuleFamily(
        "gauss_jacobi",
        ("n", "alpha", "beta"),
        None,
        "{kind}-Jacobi rule",
        (
            Formula(
                "sum of weight * f(node) ~ integral of (1-x)^alpha (1+x)^beta f(x) over [-1, 1]",
                r"\sum \mbox{weight}\,f(\mbox{node}) \approx \int_{-1}^1 (1-x)^\alpha (1+x)^\beta f(x)\,dx",
            ),
        ),
        {"alpha": 0, "beta": 0},
        ("rule", "end"),
    ),
    "gauss": RuleFamily(
        "gauss_rule", ("n",), None, "{kind} rule", (), {}, ("weight", "limits", "moments", "rule", "end")
    ),
    "ball": RuleFamily(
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


def _split(text: str) -> list[str]:
    """Split at the commas outside brackets, so that max(1, 2) stays whole."""
    parts: list[str] = []
    for piece in text.split(","):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
    return parts


class Rules:
    """The rules of one table: a family, with its options."""

    def __init__(self, kind: str, options: Case) -> None:
        self.kind, self.family, self._options = kind, FAMILIES[kind], dict(options)
        self._rule, self._end = self._options.pop("rule", "gauss"), self._options.pop("end", None)
        self._request(2)
        for name in "limits", "moments":
            if isinstance(text := self._options.get(name), str):
                self._options[name] = _split(text)
        if kind == "gauss" and ("weight" in options) == ("moments" in options):
            raise TypeError("a gauss table needs either weight and limits, or moments.")
        if len(self._options.get("limits", "ab")) < 2 or ("weight" in options and "limits" not in options):
            raise ValueError("limits must be the two ends of the weight's range, such as 0,1 or 0,oo.")

    def _request(self, n: int) -> Request:
        return Request.checked(n, self._rule, self._end, ANY_SIZE)

    def size(self, case: Case) -> int:
        """Return the number of nodes."""
        return self.family.size(**case) if self.family.size else self._request(case["n"]).size

    def make(self, home: Any, case: Case, **accuracy: int) -> Any:
        """Return a rule from `quadrature` or from `symbolic`."""
        kind = {} if self._rule == "gauss" else {"kind": self._rule, "end": self._end}
        if self.kind == "jacobi" and kind and not accuracy:
            from ..symbolic.rules import jacobi_weight

            return home.gauss_rule(case["n"], *jacobi_weight(case["alpha"], case["beta"]), **kind)
        return getattr(home, self.family.function)(*case.values(), **self._options, **kind, **accuracy)

    @property
    def title(self) -> str:
        return self.family.title.format(kind=self._rule.title())

    def notes(self) -> list[Formula | str]:
        """Say what the rules integrate, and through which degree."""
        notes = list(self.family.notes)
        if self.kind == "gauss":
            *named, lower, upper = (str(end).strip() for end in self._options.get("limits", ("", "")))
            x, weight = (*named, "x")[0], self._options.get("weight")
            given = "the w of the given moments" if weight is None else f"w({x}) = {weight}"
            span = f" from {lower} to {upper}" if lower else ""
            notes.append(f"sum of weight * f(node) ~ integral of w({x}) f({x}){span}, for {given}")
        if not self.family.size:
            notes.append(f"Exact for polynomials f of degree {_DEGREES[self._rule]}.")
        return notes


def rule_columns(kind: str, rule: Any) -> dict[str, Any]:
    """Return the values of an exact or a certified rule by column."""
    if kind == "ball":
        axes = enumerate(zip(*rule.nodes, strict=True), 1)
        return {"weight": rule.weights, **{f"x{axis}": values for axis, values in axes}}
    columns = {"node": rule.nodes, "weight": rule.weights, **({"c": rule.c} if kind == "radial" else {})}
    if gauss := getattr(rule, "gauss", None):
        columns["gauss_weight"] = [0, *(value for weight in gauss.weights for value in (weight, 0))]
    return columns
