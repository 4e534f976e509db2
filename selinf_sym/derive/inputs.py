"""What a user passes to a derivation, as SymPy objects, or an error that names the argument."""

from collections.abc import Mapping

import sympy as sp

from ..expressions.reading import count_parts, scalar
from .checked import MAX_DEPTH, MAX_PARTS
from .notation import Steps


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, got {value!r}.")
    return value


def _each(value: object) -> list[object]:
    return [*value] if isinstance(value, list | tuple | sp.Tuple) else [value]


def displayed(name: str, value: object) -> sp.Basic:
    """Return anything that SymPy can print."""
    if isinstance(value, list | tuple):
        return sp.Tuple(*(displayed(name, part) for part in value))
    return sp.sympify(value) if isinstance(value, sp.Basic | sp.MatrixBase) else scalar(name, value)


def expression(name: str, value: object) -> sp.Expr:
    count_parts(name, [expr := scalar(name, value)], MAX_PARTS, MAX_DEPTH)
    return expr


def expressions(name: str, value: object) -> list[sp.Expr]:
    return [expression(name, part) for part in _each(value)]


def symbols(name: str, value: object) -> tuple[sp.Symbol, ...]:
    found = tuple(_each(value))
    if not all(isinstance(symbol, sp.Symbol) for symbol in found) or len(set(found)) < len(found):
        raise TypeError(f"{name} must be distinct SymPy symbols, got {value!r}.")
    return found


def mapping(name: str, value: object) -> Steps:
    if not isinstance(value := {} if value is None else value, Mapping):
        raise TypeError(f"{name} must map symbols to expressions, got {value!r}.")
    return dict(
        zip(symbols(f"the keys of {name}", [*value]), expressions(name, [*value.values()]), strict=True)
    )
