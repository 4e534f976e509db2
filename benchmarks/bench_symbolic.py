"""Exact rules, the identity checker and the audit."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sympy as sp

from selinf_sym import symbolic, verify

from .harness import Timing

k, a, s = sp.symbols("k a s", positive=True)
x, y = sp.symbols("x y", real=True)


def _solve(make: Callable[..., Any], *arguments: Any) -> Any:
    return tuple(make(*arguments))


def _prove(make: Callable[..., symbolic.ExactRule], *arguments: Any) -> bool:
    rule = make(*arguments)
    return rule.is_exact(rule.degree)


def timings() -> Iterator[Timing]:
    for make in symbolic.radial_rule, symbolic.angular_rule:
        name = f"symbolic.{make.__name__}"
        for m, parameter in (1, 3), (1, k), (8, 5), (20, 5), (20, 9999), (50, 5):
            yield Timing(
                f"{name}, nodes and weights", f"({m}, {parameter})", partial(_solve, make, m, parameter)
            )
        for m, parameter in (20, 5), (20, k):
            yield Timing(f"{name}.is_exact", f"({m}, {parameter})", partial(_prove, make, m, parameter))
    yield Timing("symbolic.ball_rule", "4096 points", partial(symbolic.ball_rule, 1, 6))
    for p in 5, 100, 1999:
        yield Timing("harmonic_marginal", f"p = {p}", partial(symbolic.harmonic_marginal, p, s))

    recurrence = sp.uppergamma(a + 1, s), a * sp.uppergamma(a, s) + s**a * sp.exp(-s)
    identities = {
        "rational": (1 / (x - 1) - 1 / (x + 1), 2 / (x**2 - 1)),
        "incomplete gamma": recurrence,
        "refuted by 1e-40": (recurrence[0], recurrence[1] + sp.Rational(1, 10**40)),
        "500 terms": ((x + y + 1) ** 30, sp.expand((x + y + 1) ** 30)),
        "Gaussian integral": (sp.Integral(sp.exp(-s * x**2), (x, -sp.oo, sp.oo)), sp.sqrt(sp.pi / s)),
        "undecided": (sp.atan(s) + sp.atan(1 / s), sp.pi / 2),
    }
    for size, sides in identities.items():
        yield Timing("check_identity", size, partial(symbolic.check_identity, *sides))
    yield Timing("verify", "3.56", partial(verify, "3.56"))
    yield Timing("verify", "everything", verify)
