"""`closed_form` and `expansion`: take guesses from anywhere, and return only one that the gate has proved."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import sympy as sp

from .._validate import integer
from ..expressions.binders import OPERATIONS, substitute
from ..expressions.reading import as_meant, scalar, without_meaning
from ..prover import check_identity, worker
from ..prover.calls import Assumptions, Formula, Symbols, read_claim, seconds
from . import guesses

Guess = TypeVar("Guess")

MAX_ORDER = 12
# A condition on x chooses the sides of an expansion by whether it holds this near the point.
_NEAR = sp.Rational(1, 2**40)


class _Search:
    """One call's time. Each step may take half of what is left, so that a slow one leaves room for others."""

    def __init__(self, timeout: object) -> None:
        self._end = time.monotonic() + (seconds(timeout) or math.inf)

    def _share(self) -> float | None:
        return None if self._end == math.inf else max((self._end - time.monotonic()) / 2, 0.01)

    def guesses(self, source: Callable[..., Iterator[Guess]], *arguments: object) -> list[Guess]:
        """Return what a source has found in its time, the last and tidiest first."""
        found: list[Guess] = []
        with suppress(worker.Stopped):
            found.extend(worker.run(source, arguments, self._share()))
        return found[::-1]

    def closed_form(self, expr: sp.Expr, tests: Sequence[sp.Basic]) -> sp.Expr:
        verdicts = {}
        for source in guesses.SOURCES:
            for guess in self.guesses(source, expr, sp.And(*tests)):
                if guess not in verdicts:
                    verdicts[guess] = check_identity(expr, guess, assume=tests, timeout=self._share())
                    if verdicts[guess]:
                        return guess
        tried = "".join(f" The guess {guess} is {verdict!r}." for guess, verdict in [*verdicts.items()][:2])
        raise ValueError(f"no closed form was proved.{tried}{self.advice(expr)}")

    def advice(self, expr: sp.Expr) -> str:
        if self._end - time.monotonic() < 1:
            return " The time ran out: timeout= allows more."
        if plain := sorted(x.name for x in expr.free_symbols if x.is_real is None):
            return f" Without assumptions {', '.join(plain)} may be complex: try real=True or positive=True."
        return " There may be none, or it may hold only under conditions that assume= can state."


def _read(expr: Formula, assume: Assumptions, symbols: Symbols) -> tuple[sp.Expr, list[sp.Basic]]:
    (given,), tests = read_claim({"expr": expr}, assume, symbols, {})
    question, *tests = as_meant(sp.Tuple(scalar("expr", given), *tests))
    if name := without_meaning(question):
        raise ValueError(f"expr holds {name}, which has no meaning here: write it in other terms.")
    return question, tests


def closed_form(
    expr: Formula, *, assume: Assumptions = None, symbols: Symbols = (), timeout: float | None = 30
) -> sp.Expr:
    """Return an equal expression with no integral, sum, limit, derivative or expectation, or raise.

    Guesses come from the prover's own methods, from SymPy, and from the digits of a constant. One is returned
    only if `check_identity` proves it, so it is right wherever both it and `expr` are defined.

    Parameters
    ----------
    expr : sympy.Expr or str
    assume, symbols
        As in `check_identity`.
    timeout : float or None
        The seconds for all guesses and proofs together.

    Raises
    ------
    ValueError
        If no guess is proved.

    Examples
    --------
    >>> from sympy.stats import Expectation, Normal
    >>> mu, t = sp.symbols("mu t", real=True)
    >>> closed_form(Expectation(sp.exp(t * Normal("X", mu, 1))))
    exp(t*(mu + t/2))
    """
    return _Search(timeout).closed_form(*_read(expr, assume, symbols))


def _sides(x: sp.Symbol, point: sp.Expr, tests: Sequence[sp.Basic]) -> Iterator[sp.Expr]:
    """Yield x as a function of a small positive step, for each side from which it may reach the point."""
    for side in (sp.sign(point),) if point.is_infinite else (1, -1):
        place = side / guesses.STEP if point.is_infinite else point + side * guesses.STEP
        near = substitute(place, {guesses.STEP: _NEAR})
        outside = (x.is_nonnegative and near.is_negative) or (x.is_nonpositive and near.is_positive)
        if not outside and all(substitute(test, {x: near}) is not sp.false for test in tests):
            yield place


def expansion(
    expr: Formula,
    x: sp.Symbol,
    point: sp.Expr | complex,
    order: int,
    *,
    assume: Assumptions = None,
    symbols: Symbols = (),
    timeout: float | None = 30,
) -> sp.Expr:
    """Return a series in x about a point, with an O() term that is proved, or raise ValueError.

    What is proved is that the remainder, over the O() term, has a finite limit. It is taken along the real
    line, from each side that the assumptions allow, with the other symbols fixed.

    Parameters
    ----------
    expr : sympy.Expr or str
    x : sympy.Symbol
    point : sympy.Expr or number
        It may be `oo` or `-oo`.
    order : int
        The power of x - point, or of 1/x, in the O() term. At most 12.
    assume, symbols, timeout
        As in `closed_form`.

    Examples
    --------
    >>> x = sp.Symbol("x", positive=True)
    >>> expansion(sp.erfc(x) * sp.exp(x**2) * sp.sqrt(sp.pi), x, sp.oo, 5)
    -1/(2*x**3) + 1/x + O(x**(-5), (x, oo))
    """
    if not isinstance(x, sp.Symbol):
        raise TypeError(f"x must be a SymPy symbol, got {x!r}.")
    question, tests = _read(expr, assume, [x, *([symbols] if isinstance(symbols, sp.Symbol) else symbols)])
    point, order = as_meant(scalar("point", point)), integer("order", order, 0, MAX_ORDER)
    if point.has(x) or (point.is_number and not point.is_extended_real):
        raise ValueError(f"point must be real, oo or -oo, and free of {x}, got {point}.")
    if not (places := [*_sides(x, point, tests)]):
        raise ValueError(f"the assumptions keep {x} away from {point}.")
    search, fixed = _Search(timeout), [test for test in tests if not test.has(x)]
    if question.has(*OPERATIONS):
        question = search.closed_form(question, fixed)
    for source in guesses.SERIES:
        for series, scale in search.guesses(source, question, x, places[0], order):
            with suppress(ValueError):
                for place in places:
                    ratio = substitute((question - series) / scale, {x: place})
                    search.closed_form(sp.Limit(ratio, guesses.STEP, 0), fixed)
                return series + sp.Order(scale, (x, point))
    sided = f" If {x} comes from one side, say so in assume=." * (len(places) > 1)
    raise ValueError(f"no series of order {order} was proved.{sided}")
