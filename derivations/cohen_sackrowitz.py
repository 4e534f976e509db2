"""The Cohen-Sackrowitz recurrence as a product of positive matrices."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation

gap, v, drop, unit, scale = sp.symbols("g V D H s", positive=True)


def _matrix(a: sp.Expr, b: sp.Expr, c: sp.Expr, d: sp.Expr, e: sp.Expr, f: sp.Expr) -> sp.Matrix:
    return sp.Matrix([[a, b, 0], [c, 1, 0], [d, e, f]])


def _entries(image: sp.Matrix) -> list[sp.Expr]:
    """Return the six entries of the matrix that takes (V, H, D) to `image`, scaled to a central 1."""
    places = (0, v), (0, unit), (1, v), (2, v), (2, unit), (2, drop)
    return [sp.Derivative(image[row], column) / sp.Derivative(image[1], unit) for row, column in places]


def derive() -> Derivation:
    page = Derivation("The Cohen-Sackrowitz estimator")
    b = page.define(
        "The estimate is built from the smallest value upwards. Let $D$ be how far it lies below the latest "
        "value, and start from $V = 1$, $D = 0$. A step across a gap $g$ takes $V$ to $1 - 1/B$ and $D$ to "
        "$(D + g)/B$, with",
        "B",
        (v, gap),
        1 + v + 2 * gap**2,
    )(v / unit, gap)
    page.say(
        "In the homogeneous coordinates $(V : H : D)$, with $H = 1$ at the start, the step is linear. The "
        "derivatives of its image are the entries of a matrix of the form",
        _matrix(*sp.symbols("a:f")),
    )
    page.emit(
        "step",
        (gap,),
        (scale, 2 * gap**2 * scale, scale, 0, gap * scale, scale),
        equals=_entries(unit * b * sp.Matrix([1 - 1 / b, 1, (drop / unit + gap) / b])),
        doc="The matrix of one gap.",
        where={scale: 1 / (1 + 2 * gap**2)},
    )

    upper, lower = (sp.symbols([f"{name}_{level}" for name in "abcdef"], positive=True) for level in (1, 0))
    product = _matrix(*upper) * _matrix(*lower)
    page.say(
        "Such matrices keep their form under multiplication, once scaled to a central 1. So all the steps "
        "can be multiplied in pairs, with no subtraction and no overflow."
    )
    page.emit(
        "join",
        (*upper, *lower),
        [product[place] * scale for place in (0, 1, 3, 6, 7, 8)],
        equals=_entries(_matrix(*upper) * (image := _matrix(*lower) * sp.Matrix([v, unit, drop]))),
        doc="The product of two such matrices.",
        where={scale: 1 / product[4]},
    )
    _, _, c, d, e, _ = lower
    page.emit(
        "drop",
        lower,
        (d + e) / (c + 1),
        equals=sp.Subs(image[2] / image[1], (v, unit, drop), (1, 1, 0)),
        doc="The largest value less the estimate, from the whole product.",
    )
    return page
