"""Real constants such as sqrt(2): check them, enclose them and compare them without SymPy's `evalf`."""

from collections.abc import Iterable
from functools import cmp_to_key, lru_cache

import sympy as sp
from flint import arb

from .._contexts import flint_precision
from .enclosure import enclose
from .reading import as_meant

# A constant may lose this many bits to cancellation before it is taken for a zero in disguise.
MAX_CANCELLATION = 2**14


@lru_cache(maxsize=256)
def enclose_constant(value: sp.Expr, bits: int) -> arb:
    """Return a real ball that holds a constant and is good to `bits` bits, or raise ValueError."""
    extra, real = 16, False
    while extra <= MAX_CANCELLATION:
        with flint_precision(bits + extra):
            (ball,) = enclose([value], {}, bits + extra) or [None]
            if ball is not None and not ball.imag.contains(0):
                break
            real = ball is not None and ball.imag.is_zero() and ball.real != 0
            if ball is not None and ball.imag.is_zero() and ball.real.rel_accuracy_bits() >= bits:
                return ball.real
        extra *= 4
    if real:
        raise ValueError(
            f"{value} cannot be computed to the {bits} bits that are needed: give a closed form."
        )
    raise ValueError(f"{value} is not a real number that can be computed and told from 0: simplify it.")


def constant(name: str, value: object) -> sp.Expr:
    """Return a SymPy expression that is a finite real number. Floats in it are taken exactly."""
    if not isinstance(value, sp.Expr) or value.free_symbols:
        raise TypeError(f"{name} must be a real number, got {value!r}.")
    value = as_meant(value)
    try:
        enclose_constant(value, 16)
    except ValueError as error:
        raise ValueError(f"{name} = {error}") from None
    return value


def ascending(values: Iterable[sp.Expr]) -> list[sp.Expr]:
    """Return real constants in their proved order."""

    def compare(first: sp.Expr, second: sp.Expr) -> int:
        return sign(first - second)

    return sorted(values, key=cmp_to_key(compare))


def sign(value: sp.Expr) -> int:
    """Return the proved sign of a real constant, which may be infinite."""
    if value in (sp.oo, -sp.oo) or value.is_Rational:
        return int(sp.sign(value))
    return 1 if enclose_constant(value, 16) > 0 else -1
