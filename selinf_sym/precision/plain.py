"""The NumPy arithmetic without bounds, and the handling of branches and sums that bounds build on."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

import numpy as np

from .ball import Number, whole_power
from .elementary import ELEMENTARY
from .raw import common_shape, flatten
from .series import sum_series

MAX_TERMS = 100_000
# Up to here squaring is quicker than pow, and loses few bits.
MAX_SQUARED_POWER = 32

Case = tuple[Callable[..., Any] | None, Callable[..., tuple[Number, ...]]]

_ALWAYS: tuple[Any, Any] = (np.True_, None)
_SCIPY_NAMES = {
    "gamma_p": "gammainc",
    "gamma_q": "gammaincc",
    "besselj": "jv",
    "bessely": "yv",
    "besseli": "iv",
    "besselk": "kv",
    "ei": "expi",
}

# In float64 these are products of other functions; where a factor fails, mpmath has the function itself.
COMPOSED: dict[str, Callable[..., Number]] = {
    "lowergamma": lambda ar, a, x: ar.gamma_p(a, x) * ar.gamma(a),
    "uppergamma": lambda ar, a, x: ar.gamma_q(a, x) * ar.gamma(a),
    "beta": lambda ar, a, b: ar.gamma(a) / ar.gamma(a + b) * ar.gamma(b),
    "binomial": lambda ar, n, k: ar.gamma(n + 1) / ar.gamma(k + 1) / ar.gamma(n - k + 1),
    "rf": lambda ar, x, n: ar.gamma(x + n) / ar.gamma(x),
}


@cache
def ufunc(name: str, real: bool = True) -> Callable[..., Any]:
    """Return NumPy's or SciPy's function of that name. NumPy's complex log1p cancels near zero."""
    if name in ELEMENTARY and (real or name != "log1p"):
        return getattr(np, name)
    import scipy.special

    return getattr(scipy.special, _SCIPY_NAMES.get(name, name))


def count_terms(first: Any, last: Any) -> tuple[Any, Any, Any]:
    """Return the start, length and sign of a sum. As in SymPy, limits the wrong way round negate it."""
    length = last - first + 1
    longest = np.max(abs(length), initial=0)
    if longest > MAX_TERMS:
        raise ValueError(f"a sum of {int(longest)} terms is past the limit of {MAX_TERMS}.")
    backward = length < 0
    return first + backward * length, abs(length), 1 - 2 * backward


class Plain:
    """Values alone. A branch is evaluated only on the elements that take it."""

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

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        function = self._function(name)
        setattr(self, name, function)
        return function

    def _function(self, name: str) -> Callable[..., Any]:
        if name in COMPOSED:
            return lambda *args: COMPOSED[name](self, *map(self._number, args))
        return ufunc(name)

    def _number(self, number: Any) -> Number:
        return number

    def _arrays(self, number: Number) -> tuple[Any, ...]:
        return (number,)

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

    def approximation(self, args: tuple[Number, ...], *forms: Callable[..., tuple[Number]]) -> Number:
        return forms[0](*args)[0]

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        """Return the results of the first case whose test holds. The last case has no test."""
        shape: Any = None
        rows: Any = None
        doubt: Any = None
        parts = []
        for test, form in cases:
            holds, unsure = _ALWAYS if test is None else self._decide(test(*args))
            taken = np.count_nonzero(holds)
            if rows is None and (unsure is not None or 0 < taken < holds.size):
                shape = common_shape(holds, *(part for a in args for part in self._arrays(a)))
                args = tuple(self._flatten(a, shape) for a in args)
                holds, unsure = flatten(holds, shape), None if unsure is None else flatten(unsure, shape)
                rows, taken = np.arange(holds.size), np.count_nonzero(holds)
            if rows is not None and unsure is not None:
                doubt = np.zeros(shape, bool).ravel() if doubt is None else doubt
                doubt[rows] |= unsure
            if taken == holds.size:
                if rows is None:
                    return tuple(map(self._number, form(*args)))
                parts.append((rows, form(*args)))
                break
            if taken and rows is not None:
                chosen, rest = holds.nonzero()[0], (~holds).nonzero()[0]
                parts.append((rows[chosen], form(*(self._take(a, chosen) for a in args))))
                rows, args = rows[rest], tuple(self._take(a, rest) for a in args)
        places, results = zip(*parts, strict=True)
        return tuple(self._merge(shape, places, pieces, doubt) for pieces in zip(*results, strict=True))

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Callable[..., Any]) -> Number:
        """Return the sum of term(j, *args) over first <= j <= last."""
        start, length, sign = count_terms(first, last)
        return self._add_terms(args, start, length, term) * sign

    def _add_terms(self, args: tuple[Number, ...], start: Any, length: Any, term: Any) -> Number:
        """Add pairwise, so that the rounding error grows with the logarithm of the length."""
        partial_sums: list[Number] = []
        lengths = self._number(length)
        for step in range(int(np.max(length, initial=0))):
            (addend,) = self.piecewise(
                (lengths, self._number(start + float(step)), *args),
                (lambda n, *_, step=step: self.less(step, n), lambda n, *rest: term(*rest)),
                (None, lambda *_: (0,)),
            )
            # Each trailing one of `step` in binary marks a partial sum as long as the addend.
            for _ in range((~step & (step + 1)).bit_length() - 1):
                addend = partial_sums.pop() + addend
            partial_sums.append(addend)
        return sum(reversed(partial_sums), self._number(0))

    def undefined(self, reason: str) -> Number:
        return np.float64(np.nan)

    def _decide(self, truth: Any) -> tuple[Any, Any]:
        return truth, None

    def _flatten(self, number: Number, shape: Any) -> Number:
        return flatten(number, shape) if getattr(number, "ndim", 0) else number

    def _take(self, number: Number, rows: Any) -> Number:
        return number.take(rows) if getattr(number, "ndim", 0) else number

    def _merge(self, shape: Any, places: Any, pieces: Any, doubt: Any) -> Number:
        merged = np.empty(shape, np.result_type(float, *pieces))
        flat = merged.reshape(-1)
        for rows, piece in zip(places, pieces, strict=True):
            flat[rows] = piece
        return merged[()]
