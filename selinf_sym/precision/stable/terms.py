"""Expressions as sums of products of atoms, in which equal terms cancel exactly."""

from collections.abc import Iterable
from typing import Any, TypeAlias

# An int or a Fraction. The type checker loses their union at the first `abs`.
Rational: TypeAlias = Any
# Atoms with their exponents, in the order of `Atom.serial`.
Product: TypeAlias = tuple[tuple["Atom", Rational], ...]
# Products with their coefficients. A sum is never changed once it is made.
Sum: TypeAlias = dict[Product, Rational]

ONE: Sum = {(): 1}


class Atom:
    """An operation on sums, with its approximate `value` at the probe. Equal atoms are one object.

    Besides the operations of an arithmetic, `name` may be "symbol", "group" for a sum in brackets, or "gap"
    for the difference of two close numbers, whose brackets stay shut. `options` precede the arguments.
    """

    __slots__ = ("args", "name", "options", "serial", "value")

    def __init__(self, name: str, options: tuple[Any, ...], args: tuple[Sum, ...], value: Any, serial: int):
        self.name, self.options, self.args, self.value, self.serial = name, options, args, value, serial


def constant(number: Rational) -> Sum:
    return {(): number} if number else {}


def as_constant(terms: Sum) -> Rational | None:
    return terms.get((), 0) if terms.keys() <= {()} else None


def lone(atom: Atom, exponent: Rational = 1) -> Sum:
    return {((atom, exponent),): 1}


def added(parts: Iterable[Sum]) -> Sum:
    total: Sum = {}
    for part in parts:
        for product, coefficient in part.items():
            total[product] = total.get(product, 0) + coefficient
    return {product: coefficient for product, coefficient in total.items() if coefficient}


def scaled(terms: Sum, factor: Rational) -> Sum:
    return {product: coefficient * factor for product, coefficient in terms.items()} if factor else {}


def ordered(exponents: dict[Atom, Rational]) -> Product:
    return tuple(sorted((pair for pair in exponents.items() if pair[1]), key=lambda pair: pair[0].serial))


def atoms_in(sums: Iterable[Sum]) -> set[Atom]:
    """Return the atoms at every depth."""
    found: set[Atom] = set()
    pending = list(sums)
    while pending:
        for atom in {atom for product in pending.pop() for atom, _ in product} - found:
            found.add(atom)
            pending += atom.args
    return found
