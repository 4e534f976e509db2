"""What a user passes to a derivation, as SymPy objects, or an error that names the argument."""

from collections.abc import Mapping
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from .branches import Conditions
from .checked import count_nodes
from .notation import Steps


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, got {value!r}.")
    return value


def sympified(name: str, value: Any) -> Any:
    try:
        # Strict, because parsing text would run it as Python.
        return sp.sympify(
            sp.Tuple(*_each(name, value)) if isinstance(value, list | tuple) else value, strict=True
        )
    except sp.SympifyError:
        raise TypeError(f"{name} must be made of SymPy objects or numbers, got {value!r}.") from None


def _each(name: str, value: Any) -> tuple[Any, ...]:
    parts = value if isinstance(value, list | tuple | sp.Tuple) else [value]
    return tuple(sympified(name, part) for part in parts)


def expression(name: str, value: Any) -> sp.Expr:
    expr = sympified(name, value)
    if not isinstance(expr, sp.Expr) or expr.is_Matrix:
        raise TypeError(f"{name} must be a scalar expression, got {type(expr).__name__}.")
    count_nodes([expr])
    return expr


def expressions(name: str, value: Any) -> list[sp.Expr]:
    return [expression(name, part) for part in _each(name, value)]


def symbols(name: str, value: Any) -> tuple[sp.Symbol, ...]:
    found = _each(name, value)
    if not all(isinstance(symbol, sp.Symbol) for symbol in found) or len(set(found)) < len(found):
        raise TypeError(f"{name} must be distinct SymPy symbols, got {value!r}.")
    return found


def mapping(name: str, value: Any) -> Steps:
    if not isinstance(value, Mapping | None):
        raise TypeError(f"{name} must map symbols to expressions, got {value!r}.")
    value = value or {}
    return dict(
        zip(symbols(f"the keys of {name}", [*value]), expressions(name, [*value.values()]), strict=True)
    )


def relations(assume: Any) -> Conditions:
    tests = () if assume is None else _each("assume", assume)
    if not all(isinstance(test, Boolean) and not test.is_Symbol for test in tests):
        raise TypeError(f"assume must be a relation such as x < 1, or a list of them; got {assume!r}.")
    return tuple(part for test in tests for part in sp.And.make_args(test) if part != sp.true)
