"""The NumPy arithmetic without bounds."""

import math
import operator
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np

from ..._validate import Reals
from ..arithmetic import Number, Part
from ..branches import Branching, count_terms, nested_terms
from ..data import entries
from .elementary import ELEMENTARY
from .raw import common_shape
from .series import sum_series
from .tracked import whole_power

# For fewer elements than this, a sum takes several terms at a time.
BLOCK = 2**11
# Up to here squaring is quicker than pow, and loses few bits.
MAX_SQUARED_POWER = 32

_SCIPY_NAMES = {
    "gamma_p": "gammainc",
    "gamma_q": "gammaincc",
    "besselj": "jv",
    "bessely": "yv",
    "besseli": "iv",
    "besselk": "kv",
    "ei": "expi",
    "beta_p": "betainc",
    "beta_q": "betaincc",
    "elliptic_k": "ellipk",
}

# In float64 these are products of other functions; where a factor fails, FLINT has the function itself.
COMPOSED: dict[str, Callable[..., Number]] = {
    "lowergamma": lambda ar, a, x: ar.gamma_p(a, x) * ar.gamma(a),
    "uppergamma": lambda ar, a, x: ar.gamma_q(a, x) * ar.gamma(a),
    "beta": lambda ar, a, b: ar.gamma(a) / ar.gamma(a + b) * ar.gamma(b),
    "lowerbeta": lambda ar, a, b, x: ar.beta_p(a, b, x) * ar.beta(a, b),
    "binomial": lambda ar, n, k: ar.gamma(n + 1) / ar.gamma(k + 1) / ar.gamma(n - k + 1),
    "rf": lambda ar, x, n: ar.gamma(x + n) / ar.gamma(x),
}


_ONE_ARGUMENT: dict[str, Callable[[Any, Any], Any]] = {
    "elliptic_e": lambda special, m: special.ellipe(m),
    "lambertw": lambda special, x: np.where(x > -1 / np.e, special.lambertw(x, tol=1e-15).real, np.nan)[()],
    "zeta": lambda special, s: special.zeta(s),
    "si": lambda special, x: special.sici(x)[0],
}


def _of_one_real(name: str, special: Any, *args: Any) -> Reals:
    if len(args) > 1 or np.iscomplexobj(args[0]):
        raise NotImplementedError(name)
    return _ONE_ARGUMENT[name](special, args[0])


@cache
def ufunc(name: str, real: bool = True) -> Callable[..., Any]:
    """Return NumPy's or SciPy's function of that name. NumPy's complex log1p cancels near zero."""
    if name in ELEMENTARY and (real or name != "log1p"):
        return getattr(np, name)
    import scipy.special

    if name in _ONE_ARGUMENT:
        return partial(_of_one_real, name, scipy.special)
    function = getattr(scipy.special, _SCIPY_NAMES.get(name, name), None)
    if not isinstance(function, np.ufunc):
        raise NotImplementedError(name)
    return function


def quiet_scipy() -> AbstractContextManager[Any]:
    """Keep SciPy from warning or raising, if the caller has told it to. Asking is quicker than setting."""
    import scipy.special

    state = scipy.special.geterr()
    state.pop("memory", None)
    return scipy.special.errstate(all="ignore") if {*state.values()} != {"ignore"} else nullcontext()


class Plain(Branching):
    """Values alone. What SciPy lacks raises NotImplementedError."""

    pi: Any = np.pi
    euler: Any = np.euler_gamma
    i: Any = 1j
    abs: ClassVar[Any] = np.abs
    re: ClassVar[Any] = staticmethod(np.real)
    im: ClassVar[Any] = staticmethod(np.imag)
    conjugate: ClassVar[Any] = np.conjugate
    floor: ClassVar[Any] = np.floor
    maximum: ClassVar[Any] = np.maximum
    minimum: ClassVar[Any] = np.minimum
    less: ClassVar[Any] = np.less
    equal: ClassVar[Any] = np.equal
    ratio: ClassVar[Any] = operator.truediv

    def _function(self, name: str) -> Callable[..., Any]:
        if name in COMPOSED:
            return lambda *args: COMPOSED[name](self, *map(self._number, args))
        return ufunc(name)

    def log1p(self, x: Number) -> Number:
        return ufunc("log1p", not np.iscomplexobj(x))(x)

    def midpoint(self, x: Number) -> Number:
        return x

    def power(self, base: Number, exponent: Number) -> Number:
        if type(exponent) is int and 0 < exponent <= MAX_SQUARED_POWER:
            return whole_power(base, exponent)
        return np.power(base * 1.0, exponent)

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number) -> Number:
        return sum_series([(a, None) for a in upper], [(b, None) for b in lower], (z, None))[0]

    def approximation(self, args: tuple[Number, ...], value: Part, bound: Part, exact: Part) -> Number:
        return value(*args)[0]

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Part) -> Number:
        start, length, sign = count_terms(first, last)
        return self._add_terms(args, start, length, term) * sign

    def _add_terms(self, args: tuple[Number, ...], start: Reals, length: Reals, term: Part) -> Number:
        """Add pairwise, so that the rounding error grows with the logarithm of the length."""
        shape = common_shape(start, length, *(array for a in args for array in self._arrays(a)))
        longest = int(np.max(length, initial=0))
        block = 1 << (max(min(BLOCK // max(math.prod(shape), 1), longest), 1) - 1).bit_length()
        partial_sums: list[Number] = []
        with nested_terms(longest):
            for count, begin in enumerate(range(0, longest, block)):
                steps = (
                    np.arange(begin, begin + block, 1.0).reshape(-1, *[1] * len(shape))
                    if block > 1
                    else np.float64(begin)
                )
                (addend,) = self.piecewise(
                    (self._number(length - steps), self._number(start + steps), *args),
                    (lambda left, *_: self.less(0, left), lambda _, *rest: term(*rest)),
                    (None, lambda *_: (0,)),
                )
                addend = self._add_rows(addend, (block, *shape)) if block > 1 else addend
                # Each trailing one of `count` in binary marks a partial sum as long as the addend.
                for _ in range((~count & (count + 1)).bit_length() - 1):
                    addend = partial_sums.pop() + addend
                partial_sums.append(addend)
        return sum(reversed(partial_sums), self._number(0))

    def _add_rows(self, rows: Number, shape: tuple[int, ...]) -> Number:
        rows = self._rearranged(rows, lambda array: np.broadcast_to(array, shape))
        for _ in range(shape[0].bit_length() - 1):
            rows = self._rearranged(rows, lambda a: a[::2]) + self._rearranged(rows, lambda a: a[1::2])
        return self._rearranged(rows, lambda array: array[0])

    def _rearranged(self, x: Number, move: Callable[[Any], Any]) -> Number:
        return move(x)

    def integral(self, args: tuple[Number, ...], low: Number, high: Number, integrand: Part) -> Number:
        raise NotImplementedError("integral")

    def series(self, args: tuple[Number, ...], first: Number, term: Part) -> Number:
        return self.integral(args, first, "oo", term)

    def datum(self, table: int, *index: Number) -> Number:
        return entries(table, *index)

    def undefined(self, reason: str) -> Number:
        return np.float64(np.nan)
