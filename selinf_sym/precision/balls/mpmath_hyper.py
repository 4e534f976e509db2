"""mpmath's hypergeometric function, for what FLINT lacks: mostly 3F2 and higher, near |z| = 1 and beyond."""

from collections.abc import Sequence
from typing import Any

import mpmath
import numpy as np
from flint import acb, arb
from mpmath.libmp import NoConvergence, from_man_exp

from .budget import afford

# mpmath is run with this many more bits, and then trusted to the working precision.
GUARD_BITS = 24
# One series cannot be stopped, and this many terms take about a second.
MAX_SERIES_TERMS = 30_000
MAX_DIP_BITS = 5000


class Context(mpmath.MPContext):
    """mpmath within the budget, and with the fault mended that all its hypergeometric functions share.

    It sums a series in fixed point and stops at the first negligible term. Terms can rise again, as they do
    when they pass a negative parameter: mpmath 1.3 gives 3072 for besselk(311.4, 212.75), which is 7e-7.
    """

    def _within_budget(self, bits: int) -> None:
        # mpmath raises the precision before each slow step, so this is the place to check the time.
        if bits > self._prec:
            afford()
        self._set_prec(bits)

    prec = property(lambda self: self._prec, _within_budget)

    def hypsum(
        self, p: int, q: int, flags: tuple[str, ...], coeffs: list[Any], z: Any, *args: Any, **options: Any
    ) -> Any:
        options["maxterms"] = min(options.get("maxterms", MAX_SERIES_TERMS), MAX_SERIES_TERMS)
        parameters = [complex(self.convert(x)) for x in coeffs]
        # An asymptotic series (p > q + 1) is meant to stop at its smallest term.
        smooth = p > q + 1 or all(x.real >= 1 for x in parameters)
        dip = 0 if smooth else _dip_bits(parameters[:p], parameters[p:], abs(complex(z)))
        if dip > MAX_DIP_BITS:
            raise NoConvergence
        with self.extraprec(dip):
            return super().hypsum(p, q, flags, coeffs, z, *args, **options)


def _dip_bits(upper: list[complex], lower: list[complex], size: float) -> int:
    """Return how far the terms of a series in a z of that size fall below 1 before they rise again."""
    j = np.arange(int(min(2 * sum(map(abs, (*upper, *lower, size))) + 4, MAX_SERIES_TERMS)))
    with np.errstate(all="ignore"):
        steps = np.log2(size / (j + 1))
        for sign, parameters in ((1, upper), (-1, lower)):
            for x in parameters:
                # A parameter that only rounds to a negative integer need not be one: keep it apart.
                steps += sign * np.log2(np.maximum(abs(x + j), 2.0**-60 if x.real < -0.5 else 1e-300))
        heights = np.cumsum(steps)
        dips = np.minimum(-heights, np.maximum.accumulate(heights[::-1])[::-1] - heights)
        return int(np.max(dips, initial=0, where=np.isfinite(dips)))


def hyper(count_upper: int, args: Sequence[arb], bits: int) -> arb:
    """Return a ball for pFq, of the upper parameters, the lower ones and z in one row; or None.

    The effect of each argument's radius is found by moving the argument twice that far. The move is so small
    that the function is nearly linear or quadratic along it; a pole or a cut shows as a large change.
    """
    ctx = Context()
    ctx.prec = bits + GUARD_BITS

    def to_mpmath(x: arb) -> Any:
        real, imaginary = (ctx.make_mpf(from_man_exp(*map(int, y.mid().man_exp()))) for y in (x.real, x.imag))
        return ctx.mpc(real, imaginary) if imaginary else real

    def at(row: Sequence[Any]) -> Any:
        return ctx.convert(ctx.hyper(row[:count_upper], row[count_upper:-1], row[-1]))

    centre = list(map(to_mpmath, args))
    try:
        value = at(centre)
        error = ctx.ldexp(abs(value), -bits)
        for place, x in enumerate(args):
            if radius := to_mpmath(x.rad()):
                moves = (2, -2) if type(x) is arb else (2, -2, 2j, -2j)
                moved = (
                    [*centre[:place], centre[place] + move * radius, *centre[place + 1 :]] for move in moves
                )
                error += 2 * max(abs(at(row) - value) for row in moved)
    except (NoConvergence, NotImplementedError, OverflowError, ValueError, ZeroDivisionError):
        return None
    if not ctx.isfinite(error):
        return None
    real = arb(value.real, error)
    return acb(real, arb(value.imag, error)) if value.imag else real
