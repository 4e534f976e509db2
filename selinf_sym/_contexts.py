"""Working precision that neither disturbs the caller's nor is disturbed by another thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# FLINT has one precision for the whole process, so its users take turns.
_FLINT_IN_USE = threading.RLock()
_MPMATH_IN_USE = threading.RLock()


@contextmanager
def flint_precision(bits: int) -> Iterator[None]:
    """Hold FLINT at this precision, and restore the former one at the end. Uses may nest."""
    from flint import ctx

    with _FLINT_IN_USE, ctx.workprec(bits):
        yield


def mpmath_context(bits: int) -> Any:
    """Return an mpmath context of the caller's own, which leaves `mpmath.mp` alone."""
    import mpmath

    context = mpmath.MPContext()
    context.prec = bits
    return context


@contextmanager
def global_mpmath_precision(bits: int) -> Iterator[None]:
    """Hold `mpmath.mp` at this precision, for code that reads it. Enter it before `flint_precision`."""
    import mpmath

    with _MPMATH_IN_USE, mpmath.workprec(bits):
        yield
