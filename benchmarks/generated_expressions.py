"""Hold `checked`, the prover and `Derivation` to one meaning, on generated expressions.

Run `python -m benchmarks.generated_expressions [FIRST_SEED [COUNT]]`. The expressions have derivatives,
integrals, sums, substitutions, branches, kinks and floats, and their bound variables shadow the free ones.
`reference_values` gives their true values. A refusal or "undecided" is no disagreement, and is counted.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import sympy as sp

import selinf_sym as ss
from selinf_sym.derive.derivation import StepFailed

from .reference_values import NoValue, Unsure, reference_value

x, y, t, w = sp.symbols("x y t w", real=True)
Point = dict[sp.Symbol, sp.Expr]
# Kinks are likeliest at the first three.
PLACES = [sp.Rational(value) for value in ("0", "0", "1", "-1", "1/2", "2", "-2/3")]
CONSTANTS = [1, 1, 2, -1, sp.Rational(1, 2), sp.Rational(-1, 3), 0.1, 0.75]
STEPS = [x * y, x + 1, x**2, y - x]
# SymPy cannot build some draws, such as a comparison of two integrals that it fails to evaluate.
NOT_BUILT = (TypeError, ValueError, NotImplementedError, AttributeError, RecursionError)


class Grammar:
    """Draws one expression. The same seed gives it with `step` for w, or with bound variables `renamed`."""

    def __init__(self, seed: int, step: sp.Expr = w, renamed: bool = False) -> None:
        self.draw, self.step, self.renamed, self.count = random.Random(seed), step, renamed, 0

    def expression(self) -> sp.Expr:
        scope = {x: x, y: y}
        return self.operation(scope, self.draw.choice([2, 2, 3]), "DDI")

    def part(self, scope: Point, depth: int, left: str) -> sp.Expr:
        """`left` has a letter for each derivative and integral that may still be nested here."""
        kind = self.draw.random()
        if not depth or kind < 0.1:
            return self.leaf(scope)
        if kind < 0.4:
            return self.operation(scope, depth, left)
        a, b = self.part(scope, depth - 1, left), self.part(scope, depth - 1, left)
        if kind < 0.7:
            gap = self.draw.choice(list(scope.values())) - self.draw.choice([0, 0, self.leaf(scope)])
            relation = self.draw.choice([sp.Lt, sp.Le, sp.Gt, sp.Ge, sp.Eq])
            kinks: list[Callable[[], sp.Expr]] = [
                lambda: sp.Abs(gap) * a,
                lambda: sp.Abs(gap + sp.Abs(self.leaf(scope))) + a,
                lambda: sp.Max(gap, 0) ** self.draw.choice([1, 2]) * a,
                lambda: sp.Min(self.leaf(scope), gap) + a,
                lambda: self.draw.choice([sp.sign, sp.Heaviside])(gap) * a,
                lambda: sp.Piecewise((a, relation(gap, 0)), (b, True)),
                lambda: sp.Piecewise((a + gap * b, relation(gap, 0)), (a, True)),
            ]
            return self.draw.choice(kinks)()
        return self.draw.choice(
            [a + b, a - b, a * b, a * b, a**2, sp.sin(a), sp.exp(-(a**2)), b / (1 + a**2)]
        )

    def leaf(self, scope: Point) -> sp.Expr:
        kind = self.draw.random()
        if kind < 0.1:
            return self.step.xreplace(scope)
        return self.draw.choice(list(scope.values())) if kind < 0.8 else sp.S(self.draw.choice(CONSTANTS))

    def operation(self, scope: Point, depth: int, left: str) -> sp.Expr:
        kind = self.draw.choice([*left, *left, "S", "U", "U"])
        left = left.replace(kind, "", 1)
        if kind == "D":
            variable, body = self.draw.choice(list(scope.values())), self.part(scope, depth, left)
            return sp.Derivative(body * self.draw.choice([1, 1, variable, sp.cos(variable)]), variable)
        name = bound = self.draw.choice([x, x, y, t])
        if self.renamed:
            self.count += 1
            bound = sp.Symbol(f"b{self.count}", real=True)
        body = self.part(scope | {name: bound}, depth - (kind != "I"), left)
        if kind == "S":
            return sp.Sum(body * self.leaf(scope | {name: bound}), (bound, self.draw.choice([-1, 0]), 1))
        if kind == "U":
            return sp.Subs(body, bound, self.leaf(scope) * self.draw.choice([0, 1, 1, self.leaf(scope)]))
        if self.draw.random() < 0.15:
            return sp.Integral(body * sp.exp(-(bound**2)), (bound, self.leaf(scope), sp.oo))
        return sp.Integral(body, (bound, self.draw.choice([0, -1, self.leaf(scope)]), self.leaf(scope)))


class Case(NamedTuple):
    """An expression, the same with a named step and with other bound variables, and a point."""

    expr: sp.Expr
    stepped: sp.Expr
    step: sp.Expr
    renamed: sp.Expr
    point: Point


def drawn(seed: int) -> Case:
    """Return the case of a seed."""
    draw = random.Random(seed)
    while True:
        inner, step = draw.getrandbits(48), draw.choice(STEPS)
        with suppress(*NOT_BUILT):
            options = (step, False), (w, False), (step, True)
            expr, stepped, renamed = (Grammar(inner, *option).expression() for option in options)
            if expr.args and sp.count_ops(expr) < 40 and expr.free_symbols <= {x, y}:
                return Case(expr, stepped, step, renamed, {x: draw.choice(PLACES), y: draw.choice(PLACES)})


@cache
def _truth(expr: sp.Expr, text: str, at_x: sp.Expr, at_y: sp.Expr) -> float | None:
    try:
        return reference_value(expr, {x: at_x, y: at_y})
    except NoValue:
        return None


def truth(expr: sp.Expr, point: Point) -> float | None:
    """Return the true value, or None if there is none."""
    # SymPy takes some different substitutions for equal, so their text is part of the key.
    return _truth(expr, str(expr.args), point.get(x, sp.S.Zero), point.get(y, sp.S.Zero))


def close(a: float | None, b: float | None) -> bool:
    return a is b if a is None or b is None else abs(a - b) <= 1e-6 * (1 + abs(a))


def _value(make: Callable[[], Callable[..., float]], point: Point, true: float | None) -> str:
    try:
        value = float(make()(point[x], point[y]))
    except (ValueError, ss.PrecisionError):
        return "no value" if true is None else "refused"
    return "right" if close(value, true) else f"WRONG {value} for {true}"


def _identity(lhs: sp.Expr, rhs: sp.Expr, point: Point, timeout: float) -> str:
    result = ss.check_identity(lhs, rhs, timeout=timeout)
    values = [truth(side, result.witness or point) for side in (lhs, rhs)]
    if result == "refuted" and (None in values or (close(*values) and abs(result.difference or 0) > 1e-5)):
        return f"WRONG {result!r} for {values}"
    if result == "proved" and None not in values and not close(*values):
        return f"WRONG proved for {values}"
    return "timeout" if result.method == "timeout" else str(result.verdict)


def _bound(case: Case, true: float | None, below: bool, timeout: float) -> str:
    """Claim that the value at the point is below a number a little over it, or under it."""
    level = sp.Rational(round(1000 * (true or 0)) + (2 if below else -2) * (1 + int(abs(true or 0))), 1000)
    at_point = [sp.Eq(symbol, value) for symbol, value in case.point.items()]
    result = ss.check_inequality(sp.Lt(case.expr, level, evaluate=False), assume=at_point, timeout=timeout)
    if result == ("refuted" if below else "proved") if true is not None else result == "refuted":
        return f"WRONG {result!r} that {true} < {level}"
    return "timeout" if result.method == "timeout" else str(result.verdict)


def _by_sympy(expr: sp.Expr) -> sp.Expr:
    """Return what SymPy makes of the derivatives and substitutions. It is often right, and not always."""
    try:
        form = expr.replace(lambda e: isinstance(e, sp.Derivative | sp.Subs), lambda e: e.doit(deep=False))
    except NOT_BUILT as error:
        raise Unsure from error
    if form is sp.nan:
        raise Unsure
    return form


def _on_a_page(case: Case, timeout: float) -> Iterator[tuple[str, Callable[[], str]]]:
    page, (expr, stepped, step, _, point) = ss.Derivation("Generated", timeout=timeout), case
    g = cache(lambda: page.define("", "g", (x, y), expr))
    # The arguments hold the names of the bound variables.
    moved = {x: point[y], y: point[x] * point[y]}

    def emitted(formula: Callable[[], sp.Expr]) -> Callable[[], Callable[..., float]]:
        return lambda: page.emit("f", (x, y), formula(), where={w: step}, cited="a test", atol=1e-12)

    def checked_step() -> str:
        true = truth(expr, moved)
        try:
            page.check("", g()(*moved.values()), sp.Rational(round(4 * (true or 0)), 4))
        except StepFailed as error:
            return "WRONG refuted" if true is None and "is refuted" in str(error) else "not accepted"
        return "accepted" if true is not None and close(true, round(4 * true) / 4) else f"WRONG for {true}"

    yield "define", lambda: _value(emitted(lambda: g()(y, x * y)), point, truth(expr, moved))
    yield "step", checked_step
    if stepped.has(w) and close(reference_with_step(case), truth(expr, point)):
        yield "where", lambda: _value(emitted(lambda: stepped), point, truth(expr, point))


def reference_with_step(case: Case) -> float | None:
    """Return the value with the step written in. It differs only if SymPy has simplified beside w."""
    try:
        return truth(case.stepped.xreplace({w: case.step}), case.point)
    except NOT_BUILT as error:
        raise Unsure from error


def _trials(case: Case, seed: int, timeout: float) -> Iterator[tuple[str, Callable[[], str]]]:
    expr, _, _, renamed, point = case
    true = truth(expr, point)
    yield "checked", lambda: _value(lambda: ss.checked((x, y), expr, atol=1e-12), point, true)
    yield "bound", lambda: _bound(case, true, bool(seed % 2), timeout)
    yield "SymPy's form", lambda: _identity(expr, _by_sympy(expr), point, timeout)
    if close(truth(renamed, point), true):
        yield "renamed", lambda: _value(lambda: ss.checked((x, y), renamed, atol=1e-12), point, true)
        yield "same as renamed", lambda: _identity(expr, renamed, point, timeout)
    yield from _on_a_page(case, timeout)


def outcomes(seed: int, timeout: float = 5) -> dict[str, str]:
    """Return the outcome of each trial of one expression. That of a disagreement begins with "WRONG"."""
    found = {}
    with suppress(Unsure):
        for name, trial in _trials(drawn(seed), seed, timeout):
            try:
                found[name] = trial()
            except Unsure:
                found[name] = "no reference"
            except Exception as error:
                found[name] = f"WRONG {type(error).__name__}: {error}"
    if {found.get("checked"), found.get("renamed")} == {"right", "refused"}:
        found["renamed"] = "WRONG: only one of the two is refused"
    return found


def main(first: int = 0, count: int = 1000) -> None:
    counts, faulty = Counter[tuple[str, str]](), 0
    for seed in range(first, first + count):
        found = outcomes(seed)
        counts.update(
            (name, outcome.split(" ")[0] if "WRONG" in outcome else outcome)
            for name, outcome in found.items()
        )
        if wrong := {name: outcome[:200] for name, outcome in found.items() if "WRONG" in outcome}:
            faulty += 1
            print(seed, drawn(seed).expr, drawn(seed).point, wrong, flush=True)
    print(*(f"{name}, {outcome}: {n}" for (name, outcome), n in sorted(counts.items())), sep="\n")
    print(f"{faulty} of {count} expressions gave a disagreement")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
