"""Rules in float64."""

import decimal
import math
import operator
from contextlib import AbstractContextManager, nullcontext
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import jacobi
from ..precision import Kernel
from .jacobi.eigen import eigen_rule
from .jacobi.taylor_ode import taylor_rule
from .parameters import Real, rational
from .unit import HALF_LINE, Scaled, UnitRule

MAX_NODES = 10**6
# The two methods take equally long at about this many nodes.
MAX_EIGEN_NODES = 180
# Float64 finds x to an absolute accuracy, so a node near 0 is refined in decimal arithmetic. Near means
# within this share of about a third of the nodes' spacing. One asymmetric rule in 150 has such a node.
CLOSE_TO_ZERO = 0.01
# Laguerre's weight in x is the limit of Jacobi's in u = x/a. At this a their logarithms differ by x^2/a,
# which is below 1e-20 at every node within the limits.
LIMIT_SHAPE = 2**128

# Unlike NumPy's, these functions raise on overflow, and they need no SciPy.
_ARITHMETIC = SimpleNamespace(ratio=operator.truediv, power=math.pow, gamma=math.gamma, sqrt=np.sqrt)


class FloatNumbers:
    """The numbers of a rule without `digits`. `certified.Certified` has the same methods."""

    digits = None
    max_nodes = MAX_NODES
    pi = math.pi

    def working(self) -> AbstractContextManager[Any]:
        """Return the context for arithmetic on these numbers."""
        return nullcontext()

    def number(self, value: Real) -> float:
        return float(rational(value))

    def array(self, values: Any) -> Floats:
        return np.array(values, float)

    def evaluate(self, kernel: Kernel, *args: Any) -> Any:
        return kernel.formula(_ARITHMETIC, *(x if type(x) is np.ndarray else self.number(x) for x in args))

    def product(self, factors: Floats) -> Scaled:
        """Return a product of any size."""
        values, exponent = np.append(factors, 1.0), 0
        while values.size > 1:
            fractions, powers = np.frexp(values)
            # A thousand numbers from 1/2 to 1 cannot underflow.
            values = np.multiply.reduceat(fractions, np.arange(0, values.size, 1000))
            exponent += int(powers.sum())
        fraction, power = math.frexp(values[0])
        return Scaled(fraction, exponent + power)

    def quarter_sines(self, count: int) -> Floats:
        """Return the sines that divide a right angle into `count` steps, 0 and 1 included."""
        return np.sin(np.arange(count + 1) / count * (math.pi / 2))

    def unit_rule(self, n: int, a: Real, b: Real, *, signed: bool = False) -> UnitRule:
        """Return the rule on [0, 1]. If `signed`, x too is accurate relative to its size."""
        if a is HALF_LINE:
            rule = self.unit_rule(n, LIMIT_SHAPE, b)
            return rule._replace(u=rule.u * float(LIMIT_SHAPE))
        a, b = rational(a), rational(b)
        first, second = float(a), float(b)
        if n == 1:
            u, v = jacobi.mean.formula(None, *((a, b) if signed else (first, second)))
            u, v, x = np.array([[u], [v], [u - v]], float)
            return UnitRule(u, v, x, Scaled(np.ones(1)))
        solve = eigen_rule if n <= MAX_EIGEN_NODES else taylor_rule
        # Both methods want any cluster of nodes at u = 0, where floats are dense.
        clustered = second > first + n
        rule = solve(n, second, first).mirrored() if clustered else solve(n, first, second)
        if signed:
            nearest = abs(rule.x).argmin()
            if abs(rule.x[nearest]) * math.sqrt(n * (n + min(first, second))) < CLOSE_TO_ZERO:
                rule.x[nearest] = _refine_near_zero(n, a, b, rule.x[nearest])
        return rule

    def mass(self, kernel: Kernel, exponent: Real, *others: Real) -> Scaled:
        """Return a positive constant of any size."""
        given = [*map(rational, (exponent, *others))]
        try:
            rounded = [*map(float, given)]
            value = kernel.formula(_ARITHMETIC, *rounded)
            # A large argument magnifies the rounding of them all.
            if 1e-290 < value < 1e290 and min(rounded) > 1e-290 and (rounded[0] < 100 or rounded == given):
                return Scaled(*math.frexp(value))
        except OverflowError:
            pass
        large = kernel(*given, digits=20)
        return Scaled(int(large.man) / 2**large.bc, int(large.exp + large.bc))

    def plain(self, numbers: Scaled) -> Floats:
        with np.errstate(under="ignore"):
            return np.ldexp(*numbers)

    def export(self, values: Floats) -> Floats:
        """Return values in the form that users get."""
        return values

    def export_weights(self, shares: Scaled, mass: Scaled, name: str) -> Floats:
        """Return shares of a mass, which must lie in the float64 range. Those too small for it become 0."""
        if not -1000 < mass.exponent < 1024:
            size = (math.log2(mass.value) + mass.exponent) * math.log10(2)
            raise PrecisionError(
                f"the {name} sum to about 1e{size:.0f}, beyond the range of float64: use .probabilities or "
                ".log_weights of a rule on an interval, or pass digits=."
            )
        if type(shares.exponent) is int and abs(exponent := shares.exponent + mass.exponent) < 100:
            return shares.value * math.ldexp(mass.value, exponent)
        return self.plain(shares.times(mass))

    def export_logs(self, numbers: Scaled) -> Floats:
        fraction, exponent = np.frexp(numbers.value)
        return np.log(fraction) + (exponent.astype(float) + numbers.exponent) * math.log(2)

    def weighted_sum(self, f: Any, parts: Any) -> Floats | complex:
        """Return the sum of the weights times `f` at the nodes, for parts that each hold both."""
        sums = []
        for nodes, weights in parts:
            values = np.asarray(f(nodes))
            if values.ndim and len(values) != len(weights):
                raise ValueError(
                    f"f must return one value for each of the {len(weights)} nodes, along its first axis; "
                    f"got shape {values.shape}."
                )
            sums.append(np.add.reduce(values.T * weights, axis=-1).T)
        return np.add.reduce(sums)

    def show(self, values: Any) -> str:
        return np.array2string(values, separator=", ", threshold=20, prefix=" " * 9)


def _refine_near_zero(n: int, a: Fraction, b: Fraction, x: float) -> float:
    """Return the node near x to full relative accuracy, by Newton's method at a precision that doubles."""
    node = Decimal(x)
    # The last pass leaves an error below the least float, so that an exact zero comes out as one.
    for digits in 50, 80, 140, 260, 400, 400:
        with decimal.localcontext(decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)):
            first, second = (Decimal(c.numerator) / c.denominator for c in (a, b))
            u = (1 + node) / 2
            p, q = _decimal_polynomials(n, first, second, u)
            step = 2 * p / jacobi.slope.formula(None, n, first, second, 1 - u, p, q)
            node = 2 * u - 1 - step
            if (step**2 * (n + first + second)).scaleb(18) + Decimal(10) ** (30 - digits) < abs(node):
                break
    return float(node) + 0.0


def _decimal_polynomials(n: int, a: Decimal, b: Decimal, u: Decimal) -> tuple[Decimal, Decimal]:
    """Return p_n(u) and q_n(u) by the factored recurrence."""
    p = q = Decimal(1)
    odd, _ = jacobi.mean.formula(None, a, b)
    for k in range(1, n + 1):
        even, next_odd, _, _ = jacobi.recurrence.formula(None, Decimal(k), a, b)
        p = u * q - odd * p
        q, odd = p - even * q, next_odd
    return p, q
