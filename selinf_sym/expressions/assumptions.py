"""What a symbol's assumptions allow. A proof, a witness and a call all hold a value to the same facts."""

from functools import lru_cache

import sympy as sp

# The assumptions that a call can test, with the words of `precision.stored.DerivedKernel`.
_TESTS = {
    "even": "even",
    "odd": "odd",
    "integer": "integer",
    "positive": "> 0",
    "negative": "< 0",
    "nonnegative": ">= 0",
    "nonpositive": "<= 0",
    "nonzero": "!= 0",
    "extended_real": "real",
}
_HALVES = -sp.S.Half, sp.S.Half


def allows(symbol: sp.Symbol, value: sp.Expr) -> bool:
    """Return whether a number is finite and meets a symbol's assumptions."""
    # They cannot tell two fractions of one sign apart.
    is_fraction = value.is_Rational and value.q > 1
    return _allows(symbol, _HALVES[value.p > 0] if is_fraction else value)


@lru_cache(maxsize=4096)
def _allows(symbol: sp.Symbol, value: sp.Expr) -> bool:
    facts = {"finite": True, **symbol.assumptions0}
    return all(getattr(value, f"is_{fact}") is truth for fact, truth in facts.items())


@lru_cache(maxsize=4096)
def call_tests(symbol: sp.Symbol) -> tuple[str, ...]:
    """Return the fewest tests that hold a value to the assumptions of a symbol, or raise ValueError."""
    facts, tests = {"finite": True}, []
    for fact, test in _TESTS.items():
        if symbol.assumptions0.get(fact) and not sp.Dummy(**facts).assumptions0.get(fact):
            facts[fact] = True
            tests.append(test)
    # Every number that a call can be given is complex, and rational if it is real.
    tested = sp.Dummy(**facts, **{"rational" if tests else "complex": True}).assumptions0
    if others := sorted(fact for fact, truth in symbol.assumptions0.items() if tested.get(fact) != truth):
        raise ValueError(
            f"a call cannot test the assumptions of the argument {symbol} ({', '.join(others)}): give it "
            "only a sign, a parity, real or integer."
        )
    return tuple(tests)
