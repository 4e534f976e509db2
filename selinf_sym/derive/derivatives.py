"""SymPy's derivatives, guarded where its work branch by branch gives a wrong value."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sympy as sp


class NoDerivative(sp.Function):
    """Stands for the derivative at a point that has a branch to itself, such as a removable singularity."""

    reason = (
        "a branch of a Piecewise holds at this point alone, so it cannot be differentiated; differentiate "
        "the other branch, and give its limit in a Piecewise"
    )

    def _eval_derivative(self, x: sp.Symbol) -> sp.Expr:
        return self


def differentiate(expr: sp.Expr, counts: Sequence[Any]) -> sp.Expr:
    """Return the derivative by each (variable, count), with `NoDerivative` at isolated branches."""
    variables = [x for x, _ in counts]
    for integral in expr.atoms(sp.Integral):
        jumps = integral.function.atoms(sp.Rel, sp.atan2, sp.arg)
        if any(jump.has(*variables) and jump.has(*integral.variables) for jump in jumps):
            raise ValueError(
                "a derivative cannot go under an integral whose integrand may jump at a point that moves: "
                "split the integral there, or write a kink with Max, Min or Abs."
            )
    isolated = _isolated([test for test in expr.atoms(sp.Rel) if test.has(*variables)])

    def guarded(choice: sp.Piecewise) -> sp.Expr:
        tests = sorted({isolated[test] for test in choice.atoms(sp.Rel) if test in isolated}, key=str)
        return sp.Piecewise(*((NoDerivative(*variables), test) for test in tests), (choice, True))

    if isolated:
        expr = expr.replace(lambda part: isinstance(part, sp.Piecewise), guarded)
    return expr.diff(*counts)


def _isolated(tests: Sequence[Any]) -> dict[Any, Any]:
    """Map a comparison to the equation of its boundary, if the branch there may be that of neither side."""
    by_gap, sides = defaultdict(list), defaultdict(set)
    for test in tests:
        gap = (test.lhs - test.rhs).as_content_primitive()[1]
        flip = -1 if gap.could_extract_minus_sign() else 1
        by_gap[flip * gap].append(test)
        # x < 0 and x >= 0 put the point 0 with the positive side; x > 0 and x <= 0, with the negative side.
        sides[flip * gap].add(flip * {"<": 1, ">=": 1, ">": -1, "<=": -1}.get(test.rel_op, 0))
    found = {}
    for gap, group in by_gap.items():
        real = gap.xreplace({x: sp.Dummy(real=True) for x in gap.free_symbols})
        if sides[gap] not in ({1}, {-1}) or real.is_nonnegative or real.is_nonpositive:
            found.update(dict.fromkeys(group, sp.Eq(gap, 0)))
    return found
