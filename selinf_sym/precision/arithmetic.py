"""What an emitted formula may ask of the arithmetic that it runs on.

Modules that users have stored call these operations, so the list only ever grows.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

# An arithmetic's own number, or a Python int. It has + - * /, unary minus and ** 2.
Number: TypeAlias = Any
# The result of a comparison. It has & | and ~.
Condition: TypeAlias = Any
# formula(ar, *args) returns a number, or a tuple of them.
Formula: TypeAlias = Callable[..., Any]
# A part of a formula that runs only if it is needed, and returns a tuple.
Part: TypeAlias = Callable[..., tuple[Number, ...]]
# A test, or None for the last case, and the part that applies where it is the first to hold.
Case: TypeAlias = tuple[Callable[..., Condition] | None, Part]

Unary: TypeAlias = Callable[[Number], Number]
Binary: TypeAlias = Callable[[Number, Number], Number]
Ternary: TypeAlias = Callable[[Number, Number, Number], Number]


class Arithmetic(Protocol):
    """The operations of a formula. A function means what SymPy's, or the primitive, of that name does."""

    @property
    def pi(self) -> Number: ...

    @property
    def euler(self) -> Number: ...

    @property
    def i(self) -> Number: ...

    def ratio(self, numerator: int, denominator: int, /) -> Number:
        """Return a rational constant."""

    def undefined(self, reason: str, /) -> Number:
        """Stand for a value that does not exist."""

    def less(self, a: Number, b: Number, /) -> Condition:
        """Compare two real numbers."""

    def equal(self, a: Number, b: Number, /) -> Condition:
        """Compare two numbers."""

    def piecewise(self, args: tuple[Number, ...], /, *cases: Case) -> tuple[Number, ...]:
        """Return the results, at `args`, of the first case whose test holds there."""

    def approximation(self, args: tuple[Number, ...], value: Part, bound: Part, exact: Part, /) -> Number:
        """Return `exact` or, in float64, `value`, which is within |`bound`| of it."""

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Part, /) -> Number:
        """Return the sum of term(j, *args) over first <= j <= last."""

    def integral(self, args: tuple[Number, ...], low: Number, high: Number, integrand: Part, /) -> Number:
        """Return the integral of integrand(ar, t, *args) over real t. A limit may be "oo" or "-oo"."""

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number, /) -> Number:
        """Return the hypergeometric function pFq."""

    abs: Unary
    re: Unary
    im: Unary
    conjugate: Unary
    floor: Unary
    midpoint: Unary
    sqrt: Unary
    exp: Unary
    expm1: Unary
    log: Unary
    log1p: Unary
    sin: Unary
    cos: Unary
    tan: Unary
    sinh: Unary
    cosh: Unary
    tanh: Unary
    asin: Unary
    acos: Unary
    atan: Unary
    asinh: Unary
    acosh: Unary
    atanh: Unary
    erf: Unary
    erfc: Unary
    erfi: Unary
    erfcx: Unary
    ndtr: Unary
    log_ndtr: Unary
    erfinv: Unary
    erfcinv: Unary
    fresnels: Unary
    fresnelc: Unary
    ei: Unary
    si: Unary
    ci: Unary
    shi: Unary
    chi: Unary
    li: Unary
    gamma: Unary
    loggamma: Unary
    digamma: Unary
    airyai: Unary
    airybi: Unary
    airyaiprime: Unary
    airybiprime: Unary
    elliptic_k: Unary
    power: Binary
    maximum: Binary
    minimum: Binary
    expint: Binary
    polygamma: Binary
    beta: Binary
    binomial: Binary
    rf: Binary
    gamma_p: Binary
    gamma_q: Binary
    lowergamma: Binary
    uppergamma: Binary
    besselj: Binary
    bessely: Binary
    besseli: Binary
    besselk: Binary
    ive: Binary
    polylog: Binary
    elliptic_f: Binary
    beta_p: Ternary
    beta_q: Ternary
    lowerbeta: Ternary
    # As in SymPy, these have a longer form with one more argument.
    lambertw: Callable[..., Number]
    zeta: Callable[..., Number]
    elliptic_e: Callable[..., Number]
    elliptic_pi: Callable[..., Number]
