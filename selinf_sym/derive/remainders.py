"""Tie each `approximation` in a formula to its error bound, on the branches that use it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import sympy as sp

from .._validate import Floats
from ..errors import PrecisionError
from ..expressions.table import spelled_out
from ..precision import Kernel
from ..precision.primitives import approximation
from .branches import Conditions, Proofs, StepFailed, cases
from .emitter.emit import compiled_function
from .module import KernelSpec
from .notation import Steps, written_out

# Arguments are drawn from 10^-n to 10^n in size, for the first n that reaches the branch.
DECADES = (4, 20, 300)
DRAWS = 4096
# A truncated series errs most at the edge of its branch, which bisection finds to 2^-BISECTIONS.
EDGE_POINTS, INNER_POINTS, BISECTIONS = 24, 8, 40


def uses(formula: KernelSpec) -> dict[approximation, list[Conditions]]:
    """Return each approximation that float64 can use, with the conditions of each path to it."""
    found: dict[approximation, list[Conditions]] = {}
    seen = set()

    def visit(node: sp.Basic, conditions: Conditions) -> None:
        if (node, conditions) in seen:
            return
        seen.add((node, conditions))
        parts = [(part, conditions) for part in node.args]
        if node in formula.where:
            parts = [(formula.where[node], conditions)]
        elif isinstance(node, sp.Piecewise):
            parts = [(case.cond, conditions) for case in node.args]
            parts += [(form, (*conditions, *map(spelled_out, tests))) for form, tests in cases(node)]
        elif isinstance(node, approximation):
            found.setdefault(node, []).append(conditions)
            parts = parts[:2]
        for part in parts:
            visit(*part)

    for output in formula.outputs:
        visit(output, ())
    return found


def prove(proofs: Proofs, what: str, form: approximation, path: Conditions, formula: KernelSpec) -> None:
    """Prove a bound: for any values of the steps that it names if that will do, or else in the arguments."""
    tests = (*formula.assume, *path)

    def both_sides(steps: Steps, tests: Conditions) -> None:
        value, bound, exact = written_out(sp.Tuple(*form.args), steps)
        value = _flattened(value)
        conditions = tuple(written_out(test, steps) for test in tests)
        for error in (value - exact, exact - value):
            proofs.inequality(what, error, "<=", abs(bound), conditions)

    if named := form.free_symbols & formula.where.keys():
        steps = {symbol: spelled_out(written_out(symbol, formula.where)) for symbol in named}
        free = {symbol: _stand_in(symbol, bool(step.is_real)) for symbol, step in steps.items()}
        # Signs are passed as conditions: SymPy takes exponential time on a continued fraction in a symbol
        # that is declared positive.
        signs = [sp.Gt(free[symbol], 0) for symbol, step in steps.items() if step.is_positive]
        relevant = [test for test in tests if test.free_symbols <= form.free_symbols]
        with suppress(StepFailed, TypeError):  # A step that is not known to be real has no order.
            return both_sides(free, (*signs, *relevant))
    both_sides(formula.where, tests)


def _flattened(value: sp.Expr) -> sp.Expr:
    """Write a continued fraction in one symbol, which may be too deep for a proof, as one ratio."""
    if len(value.free_symbols) == 1:
        with suppress(ValueError):  # It is not a rational function.
            return sp.QQ.frac_field(*value.free_symbols).from_sympy(value).as_expr()
    return value


@lru_cache(maxsize=256)
def _stand_in(symbol: sp.Symbol, real: bool) -> sp.Symbol:
    """Return a fresh symbol for a step, the same in every formula so that a proof is not repeated."""
    return sp.Dummy(symbol.name, real=real or None)


def sample(what: str, form: approximation, paths: Sequence[Conditions], formula: KernelSpec) -> int:
    """Test a bound inside its branch and along the edge. Return the number of points, or raise StepFailed."""

    def kernel(*outputs: sp.Expr) -> Kernel:
        return Kernel(compiled_function("probe", formula.args, outputs, "", formula.where)[0])

    used = sp.And(*formula.assume, sp.Or(*(sp.And(*path) for path in paths)))
    inside = sp.Piecewise((1, used), (0, True), evaluate=False)
    value, bound, exact = form.args
    # Adding 1 keeps the value from being exactly 0, which a checked call could not resolve.
    excess = kernel(1 + sp.Abs((value - exact) / bound, evaluate=False))
    tested = 0
    for point in _points(formula.args, kernel(inside)):
        with suppress(PrecisionError):
            if (ratio := excess(*point, digits=6) - 1) > 1.0001:
                place = ", ".join(f"{symbol} = {x!r}" for symbol, x in zip(formula.args, point, strict=True))
                raise StepFailed(f"{what} is refuted: the error is {float(ratio):.3g} times it at {place}.")
            tested += 1
    if not tested:
        raise StepFailed(f"{what} could not be tested: no point of its branch was found and evaluated.")
    return tested


def _points(args: Sequence[sp.Symbol], inside: Kernel) -> list[list[float]]:
    generator = np.random.default_rng(0)

    def holds(points: Floats) -> np.ndarray:
        return np.broadcast_to(inside.value(*points) == 1, points.shape[1:])

    with np.errstate(all="ignore"):
        for decades in DECADES:
            draws = np.array([_draw(symbol, decades, generator) for symbol in args])
            if (taken := holds(draws)).any():
                break
        count = min(EDGE_POINTS, int(taken.sum()), int((~taken).sum()))
        near, far = draws[:, taken][:, :count], draws[:, ~taken][:, :count]
        whole = np.array([bool(symbol.is_integer) for symbol in args])[:, None]
        far = np.where(whole, near, far)
        for _ in range(BISECTIONS):
            middle = (near + far) / 2
            near, far = np.where(holds(middle), [middle, far], [near, middle])
    points: list[list[float]] = np.hstack(
        [near, draws[:, taken][:, count - EDGE_POINTS - INNER_POINTS :]]
    ).T.tolist()
    return points


def _draw(symbol: sp.Symbol, decades: int, generator: np.random.Generator) -> Floats:
    sizes = 10 ** generator.uniform(0 if symbol.is_integer else -decades, decades, DRAWS)
    if symbol.is_integer:
        sizes = 2 * np.ceil(sizes / 2) - symbol.is_odd if symbol.is_odd is not None else np.floor(sizes)
    signs = [1] if symbol.is_nonnegative else [-1] if symbol.is_nonpositive else [1, -1]
    return sizes * generator.choice(signs, DRAWS)
