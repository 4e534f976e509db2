"""Hold the prover's verdicts on generated integrals and sums against mpmath's numerical values.

Run `python -m benchmarks.generated_claims [COUNT]`. Each family draws its numbers, and gives formulas that
are right for some draws and signs and wrong for others. Nothing says which: the numerical values decide.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import mpmath
import sympy as sp
from sympy import Abs, Integral, Rational, Sum, binomial, cos, exp, log, oo, pi, sin, sqrt

from selinf_sym.symbolic import check_identity

t, k = sp.Symbol("t", real=True), sp.Symbol("k", integer=True)
n = sp.Symbol("n", integer=True, nonnegative=True)
KINDS = ({"real": True}, {"positive": True}, {"negative": True})
VALUES = [Rational(v) for v in ("1/7", "-1/7", "4/5", "-4/5", "13/4", "-13/4", "19/2", "-19/2")]


class Case(NamedTuple):
    """A total, formulas for it, where it converges, and where the integrand has a kink or a singularity."""

    total: Any
    formulas: list[Any]
    converges: Any = sp.true
    cuts: tuple = ()


def cases(x: sp.Symbol, p: Rational, q: Rational, low: int, high: int) -> list[Callable[[], Case]]:
    """Return the families, for p > 0, any q, and low < high."""

    def change(f: sp.Expr) -> sp.Expr:
        return f.subs(t, high) - f.subs(t, low)

    span, ray, line, turn = (t, low, high), (t, 0, oo), (t, -oo, oo), (t, low * pi / 2, high * pi / 2)
    g, quarters = p * t + q - x, tuple(j * pi / 2 for j in range(low, high))
    root, area = (
        (t - q) ** Rational(3, 2) * 2 / 3,
        (t - q - Rational(1, 11)) * log(t - q - Rational(1, 11)) - t,
    )
    return [
        lambda: Case(
            Integral(Abs(g), span),
            [change(g**2 / (2 * p)), change(g * Abs(g) / (2 * p))],
            cuts=((x - q) / p,),
        ),
        lambda: Case(
            Integral(Abs(cos(t)), turn), [sin(high * pi / 2) - sin(low * pi / 2), high - low], cuts=quarters
        ),
        lambda: Case(
            Integral(x * sqrt(1 - cos(2 * t)), turn), [sqrt(2) * x * (high - low), 0], cuts=quarters
        ),
        lambda: Case(
            Integral(Abs(t - q), (t, 0, x)),
            [x**2 / 2 - q * x, ((x - q) * Abs(x - q) + q * Abs(q)) / 2],
            cuts=(q,),
        ),
        lambda: Case(
            Integral(sp.Max(t, x) * exp(-p * t), ray), [x / p + exp(-p * x) / p**2, 1 / p**2], cuts=(x,)
        ),
        lambda: Case(Integral(exp(-p * Abs(t - x)), ray), [(2 - exp(-p * x)) / p, exp(p * x) / p], cuts=(x,)),
        lambda: Case(Integral(sqrt(t - q), span), [change(root), sp.conjugate(change(root))], cuts=(q,)),
        lambda: Case(
            Integral(log(t - q - Rational(1, 11)), span),
            [change(area), sp.re(change(area))],
            cuts=(q + Rational(1, 11),),
        ),
        lambda: Case(Integral(sqrt(p - t) * log(p - t), (t, 0, p)), [p * sqrt(p) * (6 * log(p) - 4) / 9, 0]),
        lambda: Case(
            Integral(1 / (1 + p + cos(t)), (t, 0, 2 * pi)), [2 * pi / sqrt(p**2 + 2 * p), 0], cuts=(pi,)
        ),
        lambda: Case(
            Integral(1 / (t**2 + p**2 * x**2), ray), [pi / (2 * p * x), pi / (2 * p * Abs(x))], sp.Ne(x, 0)
        ),
        lambda: Case(
            Integral(1 / ((p**2 + t**2) * (1 + (x - t) ** 2)), line),
            [pi * (1 + p) / (p * (x**2 + (1 + p) ** 2)), 0],
            cuts=(0, x),
        ),
        lambda: Case(
            Integral(exp(x * (t**2 + 2 * q * t)), line),
            [sqrt(-pi / x) * exp(-x * q**2), sqrt(pi / x) * exp(-x * q**2)],
            x < 0,
            (-q,),
        ),
        lambda: Case(
            Integral(exp(-(x**2) * t**2), (t, q, oo)),
            [sqrt(pi) * sp.erfc(q * y) / (2 * y) for y in (x, Abs(x))],
            sp.Ne(x, 0),
            (0,),
        ),
        lambda: Case(
            Integral(t ** (x + high) * exp(-p * t), ray),
            [sp.gamma(x + high + i) / p ** (x + high + 1) for i in (1, 0)],
            x + high > -1,
            (1,),
        ),
        lambda: Case(Integral(exp(-x * t) * (q + t), ray), [q / x + 1 / x**2, (q + 1) / x], x > 0, (1, 10)),
        lambda: Case(Integral(t**x * log(t), (t, 0, 1)), [-1 / (x + 1) ** 2, -1 / (x + 1)], x > -1),
        lambda: Case(
            Integral((t - q) ** -2, span),
            [change(-1 / (t - q)), Abs(change(1 / (t - q)))],
            (q < low) | (q > high),
        ),
        lambda: Case(
            Integral(1 / (t + x), (t, 0, p)), [log(1 + p / x), log(Abs(1 + p / x))], (x > 0) | (x < -p)
        ),
        lambda: Case(
            Integral(log(p**2 - 2 * p * x * cos(t) + x**2), (t, 0, pi)),
            [2 * pi * log(p), 2 * pi * log(sp.Max(p, Abs(x)))],
        ),
        lambda: Case(
            Sum((q / 2) ** k * (k + x), (k, 0, oo)),
            [x / (1 - q / 2) + q / 2 / (1 - q / 2) ** 2, x / (1 - q / 2)],
            Abs(q) < 2,
        ),
        lambda: Case(
            Sum((x / (1 + p * x**2)) ** k, (k, 0, oo)),
            [(1 + p * x**2) / (1 - x + p * x**2)],
            Abs(x) < 1 + p * x**2,
        ),
        lambda: Case(
            Sum(exp(-x * k), (k, low, oo)), [exp(-x * j) / (1 - exp(-x)) for j in (low, high)], x > 0
        ),
        lambda: Case(
            Sum(x**k / sp.factorial(k), (k, abs(low), oo)),
            [exp(x), exp(x) - sum(x**j / sp.factorial(j) for j in range(abs(low)))],
        ),
        lambda: Case(
            Sum(1 / ((k + p) * (k + p + high - low)), (k, 0, oo)),
            [1 / p, (sp.digamma(p + high - low) - sp.digamma(p)) / (high - low)],
        ),
        lambda: Case(
            Sum((-1) ** k * k**low, (k, 1, oo)),
            [-sp.dirichlet_eta(-low), sp.dirichlet_eta(-low)],
            sp.S(low) < 0,
        ),
        lambda: Case(Sum(Abs(k - high), (k, 0, n)), [n * (n + 1) / 2 - high * (n + 1)]),
        lambda: Case(
            Sum(binomial(n, k) * (q * x) ** k, (k, low % 2, n)), [(1 + q * x) ** n, (1 + q * x) ** n - 1]
        ),
        lambda: Case(
            Sum((-1) ** k * binomial(n + high - low, k) * k ** abs(low), (k, 0, n + high - low)), [0]
        ),
        lambda: Case(
            Sum(binomial(n, k) * binomial(x, k + low % 2), (k, 0, n)),
            [binomial(n + x, n + j) for j in (0, 1)],
        ),
    ]


def claims(count: int, seed: int = 0) -> Iterator[tuple[Case, sp.Expr]]:
    """Yield a case of each family in turn, with one of its formulas."""
    draw = random.Random(seed)
    for i in range(count):
        low = draw.randint(-3, 2)
        numbers = Rational(draw.randint(1, 9), 3), Rational(2 * draw.randint(-6, 5) + 1, 4)
        families = cases(sp.Symbol("x", **draw.choice(KINDS)), *numbers, low, low + draw.randint(1, 4))
        case = families[i % len(families)]()
        yield case, sp.S(draw.choice(case.formulas))


def differs(case: Case, formula: sp.Expr, point: dict) -> bool | None:
    """Return whether the sides differ at a point by mpmath, or None if the total diverges there."""
    if not sp.S(case.converges).subs(point):
        return None
    total, value = case.total.subs(point), formula.subs(point).evalf(20)
    variable, low, high = total.limits[0]
    if total.func is Sum and high is not oo:
        found = sp.Add(*(total.function.subs(variable, j) for j in range(low, high + 1))).evalf(20)
    else:
        f = sp.lambdify(variable, total.function, "mpmath")
        with mpmath.workdps(25):
            if total.func is Sum:
                found = mpmath.nsum(f, [int(low), mpmath.inf])
            else:
                cuts = [
                    cut for cut in (sp.S(c).subs(point) for c in case.cuts) if (cut - low) * (high - cut) > 0
                ]
                ends = [low, *sorted(set(cuts), reverse=bool(high < low)), high]
                found = mpmath.quad(
                    f, [mpmath.mpf(float(end) if end.is_infinite else end.evalf(25)) for end in ends]
                )
    # The tolerance leaves room for mpmath's error at a strong singularity.
    return bool(value.is_finite) and abs(complex(found) - complex(value)) > 1e-4 * abs(complex(found)) + 1e-15


def judged(case: Case, formula: sp.Expr) -> tuple[str, str]:
    """Return the prover's verdict, and "true", "false" or "divergent" by the numerical values."""
    result = check_identity(case.total, formula)
    symbols = case.total.free_symbols | formula.free_symbols
    points = [{s: sp.S(i // 2) if s == n else v for s in symbols} for i, v in enumerate(VALUES)]
    points = [point for point in points if all(sp.check_assumptions(v, s) for s, v in point.items())]
    points = [result.witness] if result.witness is not None else points if symbols else [{}]
    found = {differs(case, formula, point) for point in points}
    return result.verdict, "false" if True in found else "divergent" if None in found else "true"


def is_wrong(verdict: str, truth: str) -> bool:
    """A proof needs convergence and agreement throughout, and a refutation a difference at its witness."""
    return verdict != "undecided" and (verdict, truth) not in {("proved", "true"), ("refuted", "false")}


if __name__ == "__main__":
    outcomes = Counter[tuple[str, str]]()
    for claim in claims(int(sys.argv[1]) if sys.argv[1:] else 300):
        outcomes[outcome := judged(*claim)] += 1
        if is_wrong(*outcome) or outcome[0] == "undecided":
            print("WRONG" * is_wrong(*outcome), *outcome, claim[0].total, "=", claim[1], flush=True)
    print(*(f"{verdict}, {truth}: {count}" for (verdict, truth), count in sorted(outcomes.items())), sep="\n")
