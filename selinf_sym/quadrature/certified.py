"""Rules to any number of digits: FLINT's balls inside, mpmath numbers outside."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from flint import arb, ctx, fmpq
from mpmath.libmp import from_man_exp, mpf_log

from .._contexts import flint_precision, global_mpmath_precision
from ..errors import PrecisionError
from ..kernels import jacobi
from ..precision import Kernel
from .enclosures import evaluate, to_array, to_ball
from .floats import FloatNumbers
from .jacobi.certify import certify
from .parameters import Real, rational
from .unit import GUARD_DIGITS, HALF_LINE, Scaled, UnitRule

MAX_NODES = 2000
# Bits for what follows the certificate: square roots, a ball's products, and the middle weight's n/2 factors.
SPARE_BITS = 16
# A gamma function or a power loses as many bits as its logarithm has before the point.
MASS_BITS = 64
# As many as 6000 digits more go to a node that is almost, but not exactly, zero.
MAX_EXTRA_BITS = 20_000
SHOWN_AT_EACH_END = 10


class Certified:
    """The numbers of a rule with `digits`. The methods are those of `FloatNumbers`."""

    max_nodes = MAX_NODES
    number = staticmethod(to_ball)
    evaluate = staticmethod(evaluate)

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.bits = math.ceil((digits + GUARD_DIGITS) * math.log2(10)) + 2

    @property
    def pi(self) -> arb:
        return arb.pi()

    @contextmanager
    def working(self) -> Iterator[None]:
        with flint_precision(self.bits + SPARE_BITS), np.errstate(all="ignore"):
            yield

    def array(self, values: Any) -> Any:
        return to_array(map(arb, map(int, values)))

    def quarter_sines(self, count: int) -> np.ndarray:
        return to_array(arb.sin_pi_fmpq(fmpq(step, 2 * count)) for step in range(count + 1))

    def unit_rule(self, n: int, a: Real, b: Real, *, signed: bool = False) -> UnitRule:
        if rational(a) < rational(b):
            return self.unit_rule(n, b, a, signed=signed).mirrored()
        seeds = FloatNumbers().unit_rule(n, a, b, signed=signed)
        if a is HALF_LINE:
            return certify(n, a, b, seeds.u, seeds.v, self.bits + SPARE_BITS)
        nearest = abs(seeds.x).argmin()
        zero = signed and seeds.x[nearest] == 0 and _vanishes_at_middle(n, a, b)
        extra = _bits_near_zero(seeds.x[nearest], rational(a), rational(b)) if signed and not zero else 0
        rule = certify(n, a, b, seeds.u, seeds.v, self.bits + SPARE_BITS + extra)
        if zero:
            # The balls hold all the roots and are disjoint, so just one holds this root.
            rule.x[[x.contains(0) for x in rule.x].index(True)] = arb(0)
        return rule

    def mass(self, kernel: Kernel, *args: Real) -> Scaled:
        with ctx.workprec(self.bits + MASS_BITS):
            return Scaled(evaluate(kernel, *args))

    def product(self, factors: Any) -> Scaled:
        return Scaled(factors.prod(initial=arb(1)))

    def plain(self, numbers: Scaled) -> Any:
        return numbers.value

    def export(self, values: np.ndarray) -> tuple[Any, ...]:
        """Return the midpoints as mpmath numbers, or raise unless each is proved to the promised bits."""
        if values.ndim > 1:
            return tuple(zip(*map(self.export, values.T), strict=True))
        if min(map(arb.rel_accuracy_bits, values)) < self.bits:
            raise PrecisionError(f"a value of the rule could not be proved to {self.digits} digits.")
        parts = (x.mid().man_exp() for x in values)
        return tuple(mpmath.mp.make_mpf(from_man_exp(int(man), int(exp))) for man, exp in parts)

    def export_weights(self, shares: Scaled, mass: Scaled, name: str) -> tuple[Any, ...]:
        return self.export(shares.value * mass.value)

    def export_logs(self, numbers: Scaled) -> tuple[Any, ...]:
        logs = (mpf_log(x._mpf_, self.bits + MASS_BITS) for x in self.export(numbers.value))
        return tuple(map(mpmath.mp.make_mpf, logs))

    def weighted_sum(self, f: Any, parts: Any) -> Any:
        # f calls mpmath's global functions, so threads take turns.
        with global_mpmath_precision(self.bits):
            sums = [mpmath.fdot(weights, map(f, nodes)) for nodes, weights in parts]
            return mpmath.fsum(sums)

    def show(self, values: Any) -> str:
        def text(value: Any) -> str:
            if isinstance(value, tuple):
                return f"({', '.join(map(text, value))})"
            return str(mpmath.nstr(value, self.digits, strip_zeros=False))

        end = SHOWN_AT_EACH_END
        if len(values) > 2 * end:
            lines = [*map(text, values[:end]), "...", *map(text, values[-end:])]
        else:
            lines = list(map(text, values))
        return "[" + f",\n{' ' * 10}".join(lines) + "]"


def _vanishes_at_middle(n: int, a: Real, b: Real) -> bool:
    """Prove in rational arithmetic that x = 0 is a node."""
    if not (isinstance(a, Fraction) and isinstance(b, Fraction)):
        return False
    shapes = [fmpq(c.numerator, c.denominator) for c in (a, b)]
    value = fmpq(1)
    for j in reversed(range(n)):
        value = 1 + value * (jacobi.coefficient_ratio.formula(None, fmpq(j), n, *shapes, 1) / 2)
    return bool(value == 0)


def _bits_near_zero(x: float, a: Fraction, b: Fraction) -> int:
    """Return the bits that u - v loses at a node x that is not zero, though its float may be."""
    bits = -math.frexp(x)[1] if x else 1100 + a.denominator.bit_length() + b.denominator.bit_length()
    if bits > MAX_EXTRA_BITS:
        raise ValueError(
            f"alpha and beta put a node so near to 0 that it needs {bits} more bits, past the limit of "
            f"{MAX_EXTRA_BITS}: give them with fewer digits."
        )
    return bits
