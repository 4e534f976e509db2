"""Exact rules and the audit."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sympy as sp

from selinf_sym import symbolic, verify

from .harness import Timing

k, s = sp.symbols("k s", positive=True)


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
    yield Timing("verify", "3.56", partial(verify, "3.56"))
    yield Timing("verify", "everything", verify)
