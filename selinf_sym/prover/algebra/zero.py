"""Show that an expression is zero by rewriting it in few functions and reducing it as a rational function."""

from contextlib import suppress
from functools import lru_cache

import sympy as sp

from .basis import in_basis
from .contiguous import HYPERGEOMETRIC, align_sums, relate_hypergeometric
from .families import by_multiplication
from .field import Field, OutOfReach


def _reduces(expr: sp.Expr) -> bool:
    with suppress(OutOfReach):
        form = in_basis(expr)
        return Field([form]).vanishes(form)
    return False


@lru_cache(maxsize=1024)
def vanishes(expr: sp.Expr) -> bool:
    """Return whether an expression is shown to be zero wherever it is defined. False means not shown."""
    with suppress(OutOfReach):
        expr = align_sums(sp.S(expr))
        if _reduces(expr) or ((joined := by_multiplication(expr)) != expr and _reduces(joined)):
            return True
        return expr.has(*HYPERGEOMETRIC) and _reduces(relate_hypergeometric(expr))
    return False
