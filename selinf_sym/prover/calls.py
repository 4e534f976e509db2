"""`check_identity` and `check_inequality`: read a claim, and hand it to the gate."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

import sympy as sp
from sympy.logic.boolalg import BooleanAtom

from ..expressions.binders import mapped
from ..expressions.parse import Names, parse
from ..expressions.reading import as_meant, conditions, count_parts, scalar
from .gate import decide
from .verdict import Verdict

Formula: TypeAlias = sp.Basic | str | complex
Assumptions: TypeAlias = sp.Basic | str | Iterable[sp.Basic | str] | None
Symbols: TypeAlias = sp.Symbol | Iterable[sp.Symbol]

# The recursive steps use up to eight Python frames a level.
MAX_DEPTH = 80
# A sum of 27,000 terms takes 4.5 seconds.
MAX_PARTS = 200_000


def read_claim(
    parts: dict[str, object], assume: object, symbols: Symbols, functions: Names
) -> tuple[list[sp.Basic], list[sp.Basic]]:
    """Return the parts of a claim and its assumptions, with any text parsed.

    A word in a text is the symbol of that name among `symbols` or in the parts that are not text.
    """
    given = [*parts.values(), *(assume if isinstance(assume, list | tuple | set | frozenset) else [assume])]
    declared = [*symbols] if isinstance(symbols, Iterable) else [symbols]
    if not all(isinstance(x, sp.Symbol) for x in declared):
        raise TypeError(f"symbols must be SymPy symbols, got {symbols!r}.")
    count_parts("the claim", [part for part in given if isinstance(part, sp.Basic)], MAX_PARTS, MAX_DEPTH)
    if any(isinstance(part, str) for part in given):
        found = {x for part in (*given, *declared) if isinstance(part, sp.Basic) for x in part.free_symbols}
        if len(names := {str(x): x for x in found}) < len(found):
            raise ValueError(
                "two symbols have one name and different assumptions, so a text could mean either."
            )
        titles = [*parts, *["assume"] * (len(given) - len(parts))]
        texts = {
            i: parse(titles[i], x, {**functions, **names}) for i, x in enumerate(given) if isinstance(x, str)
        }
        given = [texts.get(i, x) for i, x in enumerate(given)]
    if isinstance(given[0], bool | BooleanAtom):
        raise TypeError(
            f"the claim is already {given[0]}: Python's == or SymPy decided it as it was typed, and SymPy "
            'may have guessed by quadrature. Pass it as text, such as "exp(x) >= 1 + x", as the two sides of '
            "an equation, or as sympy.Lt(lhs, rhs, evaluate=False)."
        )
    tests = given[len(parts) :]
    return given[: len(parts)], conditions(tests[0] if len(tests) == 1 else tests)


def _as_function(node: sp.Basic) -> sp.Basic:
    """An indexed symbol is an undefined function of its indices."""
    if not isinstance(node, sp.Indexed):
        return node
    return sp.Function(f"{node.base}_", **node.base.assumptions0)(*node.indices)


def seconds(timeout: object) -> float | None:
    """Return a time limit, or None if there is none."""
    if timeout is None or timeout == math.inf:
        return None
    if isinstance(timeout, bool) or not isinstance(timeout, numbers.Real):
        raise TypeError(f"timeout must be a number of seconds or None, got {timeout!r}.")
    if not float(timeout) > 0:
        raise ValueError(f"timeout must be positive, got {timeout}: pass None for no limit.")
    return float(timeout)


def _judged(lhs: object, rhs: object, relation: str, tests: list[sp.Basic], timeout: object) -> Verdict:
    sides = {"lhs": scalar("lhs", lhs), "rhs": scalar("rhs", rhs)}
    for name, side in sides.items():
        if side is sp.nan:
            raise ValueError(f"{name} is NaN, which equals nothing.")
    left, right, *tests = mapped(as_meant(sp.Tuple(*sides.values(), *tests)), _as_function)
    return replace(decide(left, right, relation, sp.And(*tests), seconds(timeout)), **sides)


def check_identity(
    lhs: Formula,
    rhs: Formula | None = None,
    *,
    assume: Assumptions = None,
    symbols: Symbols = (),
    timeout: float | None = 10,
) -> Verdict:
    """Prove or refute that two expressions are equal wherever both are defined.

    Symbols range over what their assumptions allow, which is the complex plane if they have none, and
    functions take their principal branches. A float stands for its exact binary value.

    First the sides as written are compared at many points, the exceptional ones included. A refutation is a
    point at which they differ. If there is none, a proof is sought: algebra, cases, antiderivatives,
    telescoping, or a differential equation or recurrence that both sides obey. Failing those, a closed form
    from SymPy counts if numerical values bear it out across the assumptions, and `.method` then says so.

    Parameters
    ----------
    lhs, rhs : sympy.Expr, number or str
        The two sides, or in `lhs` alone an `Eq` or a text with =. Text is read as it stands, without SymPy's
        evaluation, and its decimals are exact.
    assume : relation, str or list of them, optional
        Such as `x < 1`. They may be joined with `&`, `|` and `~`.
    symbols : sympy.Symbol or list of them, optional
        Gives their assumptions to the words of a text.
    timeout : float or None
        Seconds after which the answer is "undecided". The work runs in a child process, whose start, on the
        first call, is not counted.

    Returns
    -------
    Verdict
        It equals "proved", "refuted" or "undecided", and is true only when proved. `.method` names the
        argument, and `.evidence` gives it.

    Raises
    ------
    EmptyDomain
        A ValueError, if the assumptions are seen to hold nowhere.

    Examples
    --------
    >>> from sympy import Symbol, sqrt
    >>> x = Symbol("x", real=True)
    >>> check_identity(sqrt(x**2 + 2 * x + 1), x + 1)
    refuted: lhs - rhs is about 4.00000 at x = -3
    >>> check_identity("sqrt(x^2 + 2*x + 1) = x + 1", assume="x > -1")
    proved
    """
    (lhs, rhs), tests = read_claim({"lhs": lhs, "rhs": rhs}, assume, symbols, {})
    if rhs is None:
        if not isinstance(lhs, sp.Eq):
            raise TypeError(
                f"check_identity takes two sides, or one equation such as 'a = b'; got only {lhs}."
            )
        lhs, rhs = lhs.args
    return _judged(lhs, rhs, "==", tests, timeout)


def check_inequality(
    claim: Formula, *, assume: Assumptions = None, symbols: Symbols = (), timeout: float | None = 10
) -> Verdict:
    """Prove or refute an inequality, wherever its sides are defined and real.

    A proof rests on the signs of factors, on monotonicity with limits at the ends, or on interval arithmetic
    over a subdivision of the domain. A refutation is a point at which the claim fails, found as in
    `check_identity`. A symbol without assumptions is taken to be real.

    Parameters
    ----------
    claim : sympy.Rel or str
        Such as `exp(x) >= 1 + x`, with <, <=, > or >=. If SymPy makes it True or False as it is typed, pass
        it as text or with `evaluate=False`.
    assume, symbols, timeout
        As in `check_identity`.

    Returns
    -------
    Verdict
        It equals "proved", "refuted" or "undecided", and is true only when proved.

    Examples
    --------
    >>> from sympy import Symbol, log
    >>> x = Symbol("x", real=True)
    >>> check_inequality(log(1 + x) <= x, assume=x > -1)
    proved
    >>> check_inequality("log(1 + x) < x", assume="x > -1").witness
    {x: 0}
    """
    (given,), tests = read_claim({"claim": claim}, assume, symbols, {})
    if not isinstance(given, sp.Rel) or isinstance(given, sp.Eq | sp.Ne):
        raise TypeError(
            f"claim must be one inequality such as exp(x) >= 1 + x, got {type(given).__name__}: "
            "check an equation with check_identity, and the two halves of a <= x <= b in turn."
        )
    return _judged(given.lhs, given.rhs, given.rel_op, tests, timeout)
