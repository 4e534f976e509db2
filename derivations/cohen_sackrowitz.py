"""The Cohen-Sackrowitz recurrence as a product of positive matrices."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation


def _matrix(a: sp.Expr, b: sp.Expr, c: sp.Expr, d: sp.Expr, e: sp.Expr, f: sp.Expr) -> sp.Matrix:
    return sp.Matrix([[a, b, 0], [c, 1, 0], [d, e, f]])


def _entries(matrix: sp.Matrix) -> tuple[sp.Expr, ...]:
    return tuple(matrix[place] for place in (0, 1, 3, 6, 7, 8))


def derive() -> Derivation:
    page = Derivation("The Cohen-Sackrowitz estimator")
    gap, v, drop, scale = sp.symbols("gap V D scale", positive=True)
    b = 1 + v + 2 * gap**2
    page.say(
        "The estimate is built from the smallest value upwards. Let $D$ be how far it lies below the latest "
        "value, and start from $V = 1$, $D = 0$. A step across a gap takes $(V, D)$ to",
        sp.Tuple(1 - 1 / b, (drop + gap) / b),
    )

    step = _matrix(scale, 2 * gap**2 * scale, scale, 0, gap * scale, scale)
    normaliser = 1 / (1 + 2 * gap**2)
    moved = step.subs(scale, normaliser) * sp.Matrix([v, 1, drop])
    page.say("In the homogeneous coordinates $(V : 1 : D)$ the step is linear, with matrix", step)
    page.check("It gives the new $V$.", moved[0] / moved[1], 1 - 1 / b)
    page.check("It gives the new $D$.", moved[2] / moved[1], (drop + gap) / b)
    page.emit("step", (gap,), _entries(step), doc="The matrix of one gap.", where={scale: normaliser})

    upper, lower = (
        sp.symbols("a1 b1 c1 d1 e1 f1", positive=True),
        sp.symbols("a0 b0 c0 d0 e0 f0", positive=True),
    )
    product = _matrix(*upper) * _matrix(*lower)
    joined = _entries(product * scale)
    page.check(
        "Such matrices keep their form under multiplication, once scaled to a central 1. So all the steps "
        "can be multiplied in pairs, with no subtraction and no overflow.",
        sum(entry**2 for entry in _matrix(*joined).subs(scale, 1 / product[4]) - product / product[4]),
        0,
    )
    page.emit(
        "join",
        (*upper, *lower),
        joined,
        doc="The product of two such matrices.",
        where={scale: 1 / product[4]},
    )
    end = _matrix(*lower) * sp.Matrix([1, 1, 0])
    page.emit(
        "drop", lower, end[2] / end[1], doc="The largest value less the estimate, from the whole product."
    )
    return page
