"""An arithmetic whose numbers are expressions, and which removes the cancellation that it sees at one point.

Where the terms of a sum cancel at that point, the probe, an exact identity splits each large term into a
simpler leading part and a small rest. That is repeated until the leading parts are equal and drop out. The
probe only chooses the identities: the result equals the formula wherever its guards are positive.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from flint import arb, fmpz

from ..arithmetic import Case, Number
from ..balls import to_ball
from ..balls.functions import FUNCTIONS, MAY_FAIL
from ..branches import Truth
from ..float64.elementary import ELEMENTARY
from ..float64.plain import COMPOSED
from ..float64.raw import HUGE
from ..float64.remainders import SERIES
from ..float64.special import REAL_MODELS
from .rules import ADDITIONS, LARGE, LIMITS, ON_SIGHT, POWER_SHIFTS, SHIFTS, SMALL, Identity
from .terms import (
    ONE,
    Atom,
    Product,
    Rational,
    Sum,
    added,
    as_constant,
    atoms_in,
    constant,
    lone,
    ordered,
    scaled,
)

# A sum cancels if a term is this many times its value. A term this many times smaller than another is small.
CANCELS = 16
MINOR = 64
MAX_ROUNDS = 24
MAX_TERMS = 120
MAX_OPENED = 9
# A power beyond this is written as exp(p log x).
MAX_EXPONENT = 24
# What a slow special function counts for in the budget of work, whose unit is one product of terms.
SLOW_CALL = 300
# Beyond this an exponential factor is taken out of a sum.
EXTREME = 2.0**200

_EVERYWHERE = {"exp", "expm1", "sin", "cos", "sinh", "cosh", "tanh", "atan", "asinh", "erf", "erfc", "erfcx"}
_POSITIVE = {"exp", "cosh", "erfc", "erfcx", "pi", "euler"}
_OWN_SERIES = {"expm1", "log1p", "sin", "sinh", "atan", "atanh", "asin", "asinh"}
# For these, a change of the argument counts as small in absolute terms, not relative to the argument.
_ABSOLUTE = {"exp", "sin", "cos", "tan", "sinh", "cosh", "tanh"}


class NoForm(Exception):
    """The formula is not real at the probe, has a part that is not rewritten, or has used up its work."""


class Expression:
    """A number of the `Rewriter`."""

    __slots__ = ("ar", "terms")

    def __init__(self, ar: "Rewriter", terms: Sum) -> None:
        self.ar, self.terms = ar, terms

    def __neg__(self) -> "Expression":
        return Expression(self.ar, scaled(self.terms, -1))

    def __add__(self, other: Number) -> "Expression":
        return Expression(self.ar, added([self.terms, terms_of(other)]))

    def __mul__(self, other: Number) -> "Expression":
        return Expression(self.ar, self.ar.expand(*(self.ar.as_product(terms_of(x)) for x in (self, other))))

    def __truediv__(self, other: Number) -> "Expression":
        return self * self.ar.power(other, -1)

    def __sub__(self, other: Number) -> "Expression":
        return self + -other

    def __rsub__(self, other: Number) -> "Expression":
        return -self + other

    def __rtruediv__(self, other: Number) -> "Expression":
        return self.ar.power(self, -1) * other

    def __pow__(self, exponent: int) -> "Expression":
        return self.ar.power(self, exponent)

    __radd__ = __add__
    __rmul__ = __mul__


def terms_of(number: Number) -> Sum:
    return number.terms if type(number) is Expression else constant(number)


class Rewriter:
    """One run of a formula at one probe. `work` counts down the products that it may still form."""

    def __init__(self, work: int) -> None:
        self.work = work
        self._guards: list[Sum] = []
        # Atoms that do not exist everywhere, and so must be evaluated even if they cancel.
        self._partial: list[Atom] = []
        self._atoms: dict[Any, Atom] = {}
        self._values: dict[Product, Any] = {}
        self._anchors: dict[Atom, Sum] = {}
        self._hopeless: set[Any] = set()
        self.pi = Expression(self, lone(self._atom("pi", value=arb.pi())))
        self.euler = Expression(self, lone(self._atom("euler", value=arb.const_euler())))

    def symbol(self, name: str, value: float, anchor: Number | None) -> Expression:
        """Return an argument. Near an `anchor`, it may be split into that and the gap."""
        atom = self._atom("symbol", options=(name,), value=arb(value))
        if anchor is not None:
            self._anchors[atom] = terms_of(anchor)
        return Expression(self, lone(atom))

    # Products and their values.

    def _atom(self, name: str, *args: Sum, options: tuple[Any, ...] = (), value: Any = None) -> Atom:
        key = (name, options, *(frozenset(terms.items()) for terms in args))
        if key not in self._atoms:
            self.work -= SLOW_CALL if name in MAY_FAIL else 1
            value = _evaluate(name, options, [self.value(x) for x in args]) if value is None else value
            if type(value) is not arb or not value.is_finite():
                raise NoForm
            self._atoms[key] = Atom(name, options, args, value.mid(), len(self._atoms))
        return self._atoms[key]

    def _term(self, product: Product, coefficient: Rational) -> arb:
        if product not in self._values:
            self._values[product] = math.prod((x.value ** to_ball(n) for x, n in product), start=arb(1))
        return self._values[product] * to_ball(coefficient)

    def value(self, terms: Sum) -> Any:
        return sum((self._term(*term) for term in terms.items()), arb(0)).mid()

    def _largest(self, terms: Sum) -> Product:
        return max(terms, key=lambda product: abs(self._term(product, terms[product])).mid())

    def _product(self, factors: Sequence[tuple[Atom, Rational]], coefficient: Rational) -> Sum:
        """Collect powers of one atom, join the exponentials, and drop brackets around one term."""
        self.work -= 1
        if self.work < 0 or max(map(abs, coefficient.as_integer_ratio())) > HUGE:
            raise NoForm
        exponents: dict[Atom, Rational] = {}
        for atom, n in factors:
            exponents[atom] = exponents.get(atom, 0) + n
        growth = [(atom, n) for atom, n in exponents.items() if atom.name == "exp"]
        if len(growth) > 1 or (growth and growth[0][1] != 1):
            total = self.settled(added(scaled(atom.args[0], exponents.pop(atom)) for atom, _ in growth))
            exponents.update({self._atom("exp", total): 1} if total else {})
        for atom, n in exponents.items():
            if atom.name == "group" and len(atom.args[0]) == 1 and (whole := math.floor(n)):
                ((product, number),) = atom.args[0].items()
                freed = [*exponents.items(), (atom, -whole), *((x, m * whole) for x, m in product)]
                return self._product(freed, coefficient * Fraction(number) ** whole)
        return {ordered(exponents): coefficient}

    def expand(self, left: Sum, right: Sum) -> Sum:
        return added(self._product(p + q, a * b) for p, a in left.items() for q, b in right.items())

    def as_product(self, terms: Sum) -> Sum:
        """Return one term, or none: a sum is put in brackets, without an exponential that could overflow."""
        if len(terms := self.settled(terms)) < 2:
            return terms
        for atom, _ in self._largest(terms):
            if atom.name == "exp" and not 1 / EXTREME < atom.value < EXTREME:
                rest = self.expand(terms, self._product([(atom, -1)], 1))
                return self.expand(lone(atom), self.as_product(rest))
        return lone(self._atom("group", terms))

    def _opened(self, terms: Sum) -> Sum:
        """Drop brackets that only a number multiplies."""
        return added(
            scaled(product[0][0].args[0], coefficient)
            if len(product) == 1 and product[0][0].name == "group" and product[0][1] == 1
            else {product: coefficient}
            for product, coefficient in terms.items()
        )

    def _is_positive(self, atom: Atom) -> bool:
        """Tell an atom that is positive wherever it exists."""
        if atom.name != "group":
            return atom.name in _POSITIVE
        return all(c > 0 and all(self._is_positive(x) for x, _ in p) for p, c in atom.args[0].items())

    def require(self, terms: Sum, signed: bool = True) -> None:
        """Add the guard that an expression is positive or, if not `signed`, that it is not zero."""
        terms = self.as_product(terms)
        if not (self.value(terms) > 0 if signed else self.value(terms) != 0):
            raise NoForm
        ((product, coefficient),) = terms.items()
        doubtful = [(atom, n) for atom, n in product if not self._is_positive(atom)]
        odd = tuple((atom, 1) for atom, n in doubtful if signed and n % 2 == 1)
        guards = [lone(self._atom("abs", lone(atom))) for atom, _ in doubtful if (atom, 1) not in odd]
        self._guards += guards + [{odd: 1 if coefficient > 0 else -1}] * bool(odd)

    def _positive_factors(self, terms: Sum) -> list[tuple[Sum, Rational]]:
        """Return a positive product as powers of primes, and of atoms or their negatives."""
        ((product, coefficient),) = terms.items()
        factors = [(scaled(lone(atom), 1 if atom.value > 0 else -1), n) for atom, n in product]
        for base, _ in factors:
            self.require(base)
        for part, sign in zip(abs(coefficient).as_integer_ratio(), (1, -1), strict=True):
            primes = fmpz(part).factor() if part < 2**40 else [(part, 1)]
            factors += [(constant(int(prime)), sign * int(n)) for prime, n in primes]
        return factors

    # The removal of cancellation.

    def _cancelling(self, terms: Sum) -> list[Product]:
        """Return the large terms if they cancel."""
        sizes = {product: abs(self._term(product, c)).mid() for product, c in terms.items()}
        largest = max(sizes.values(), default=0)
        if not CANCELS * abs(self.value(terms)) < largest:
            return []
        return [product for product, size in sizes.items() if MINOR * size > largest]

    def settled(self, terms: Sum) -> Sum:
        """Return an equal sum whose terms do not cancel at the probe or, failing that, the same one."""
        if len(terms) < 2 or (key := frozenset(terms.items())) in self._hopeless:
            return terms
        trial, guards, needed = terms, len(self._guards), len(self._partial)
        for _ in range(MAX_ROUNDS):
            if not (large := self._cancelling(trial)):
                return trial
            finer = self._split_terms(trial, large)
            if finer is None:
                finer = self._over_one_denominator(trial, large)
            if finer == trial or len(finer) > MAX_TERMS:
                break
            trial = finer
        del self._guards[guards:], self._partial[needed:]
        self._hopeless.add(key)
        return terms

    def _split_terms(self, terms: Sum, chosen: Sequence[Product]) -> Sum | None:
        """Split the factors of the chosen terms once and multiply out, or return None if none will split."""
        # Brackets go first: what they hide may cancel as it is.
        for split in (self._open_power, self._split):
            parts = {pair: split(*pair) for pair in dict.fromkeys(pair for p in chosen for pair in p)}
            if any(part is not None for part in parts.values()):
                factors = {pair: lone(*pair) if part is None else part for pair, part in parts.items()}
                return added(
                    reduce(self.expand, map(factors.__getitem__, p), constant(c)) if p in chosen else {p: c}
                    for p, c in terms.items()
                )
        return None

    def _open_power(self, atom: Atom, n: Rational) -> Sum | None:
        if atom.name != "group" or n % 1 or not 0 < n <= MAX_OPENED:
            return None
        return reduce(self.expand, [atom.args[0]] * int(n))

    def _over_one_denominator(self, terms: Sum, chosen: Sequence[Product]) -> Sum:
        """Give the chosen terms the same power of each bracket, by multiplying out what they have more."""
        powers = [dict(product) for product in chosen]
        groups = dict.fromkeys(atom for row in powers for atom in row if atom.name == "group")
        least = {atom: min(math.floor(row.get(atom, 0)) for row in powers) for atom in groups}
        parts = [{product: c for product, c in terms.items() if product not in chosen}]
        for product, row in zip(chosen, powers, strict=True):
            part = {product: terms[product]}
            for atom, n in least.items():
                if opened := self._open_power(atom, extra := math.floor(row.get(atom, 0)) - n):
                    part = self.expand(self.expand(part, lone(atom, -extra)), opened)
            parts.append(part)
        return added(parts)

    def _split(self, atom: Atom, n: Rational) -> Sum | None:
        """Return atom^n as a leading part and a small rest, or None if it is as simple as can be."""
        if atom.name == "group":
            if (parts := self._head_and_rest(atom.args[0])) is None:
                return None
            rule = next(rule for rule in POWER_SHIFTS if rule.when(n))
            return self._apply(rule, *parts, constant(n))
        if (finer := self._split_atom(atom)) is None or n == 1:
            return finer
        return self.power(Expression(self, finer), n).terms

    def _split_atom(self, atom: Atom) -> Sum | None:
        if atom in self._anchors:
            gap = self._atom("gap", added([lone(atom), scaled(self._anchors[atom], -1)]))
            return added([self._anchors[atom], lone(gap)])
        values = [self.value(x) for x in atom.args]
        if atom.name == "remainder" or (atom.name in _OWN_SERIES and abs(values[0]) < SMALL):
            name, j = atom.options or (atom.name, 0)
            series, x = SERIES[name], Expression(self, atom.args[0])
            term = self.power(x, series.first + series.step * j) * series.coefficient(j)
            return (term + self.remainder(name, j + 1, x)).terms
        if atom.name == "log" and len(atom.args[0]) == 1:
            factors = self._positive_factors(atom.args[0])
            if factors != [(atom.args[0], 1)]:
                return added(scaled(self.log(Expression(self, x)).terms, n) for x, n in factors)
        limit = next((rule for rule in LIMITS if rule.function == atom.name and rule.when(*values)), None)
        shift = next((rule for rule in SHIFTS if rule.function == atom.name), None)
        if shift and not abs(values[0]) < SMALL:
            parts = self._head_and_rest(atom.args[0], absolute=atom.name in _ABSOLUTE)
            if parts is not None:
                return self._apply(shift, *parts)
        return limit and self._apply(limit, *atom.args)

    def _head_and_rest(self, terms: Sum, absolute: bool = False) -> tuple[Sum, Sum] | None:
        """Return the large and the small terms, splitting factors until there are small ones."""
        scale = (min(abs(self.value(terms)).mid(), 1) if absolute else abs(self.value(terms))) / arb(MINOR)
        for _ in range(MAX_ROUNDS):
            rest = {p: c for p, c in terms.items() if abs(self._term(p, c)) < scale}
            if 0 < len(rest) < len(terms):
                return {p: c for p, c in terms.items() if p not in rest}, rest
            if len(terms) > MAX_TERMS or (finer := self._split_terms(terms, list(terms))) is None:
                break
            terms = finer
        return None

    def _apply(self, rule: Identity, *args: Sum) -> Sum:
        numbers = [Expression(self, x) for x in args]
        for positive in rule.domain(*numbers):
            self.require(positive.terms)
        return rule.rewrite(self, *numbers).terms

    def needed_guards(self, outputs: Sequence[Sum]) -> list[Sum]:
        """Return the guards, less those that evaluating the outputs enforces."""
        atoms = atoms_in(outputs)
        sums = [*outputs, *(x for atom in atoms for x in atom.args)]
        nonzero = [lone(atom) for x in sums for product in x for atom, n in product if n < 0]
        guards = list({frozenset(x.items()): x for x in self._guards}.values())
        nonzero += [scaled(x, sign) for x in guards for sign in (1, -1)]
        implied = [lone(x) for x in self._atoms.values() if x.name == "abs" and x.args[0] in nonzero]
        guards = [x for x in guards if x not in implied]
        atoms |= atoms_in(guards)
        return guards + [added([ONE, lone(x, 2)]) for x in dict.fromkeys(self._partial) if x not in atoms]

    # The operations of an arithmetic.

    def __getattr__(self, name: str) -> Callable[..., Expression]:
        if name in COMPOSED:
            return lambda *args: COMPOSED[name](self, *(Expression(self, terms_of(x)) for x in args))
        # A form is of no use unless it runs in float64.
        if name not in ELEMENTARY and name not in REAL_MODELS:
            raise NoForm
        return partial(self._call, name)

    def _call(self, name: str, *numbers: Number, options: tuple[Any, ...] = ()) -> Expression:
        args = [self.settled(self._opened(terms_of(x))) for x in numbers]
        values = [self.value(x) for x in args]
        for rule in ON_SIGHT:
            if rule.function == name and rule.when(*values):
                return Expression(self, self._apply(rule, *args))
        for rule in ADDITIONS:
            if rule.function == name and len(args[0]) > 1 and abs(values[0]) > LARGE:
                head = {(largest := self._largest(args[0])): args[0][largest]}
                return Expression(self, self._apply(rule, head, added([args[0], scaled(head, -1)])))
        if name in ("exp", "expm1", "log1p") and not args[0]:
            return Expression(self, ONE if name == "exp" else {})
        atom = self._atom(name, *args, options=options)
        if name == "log1p":
            self.require(added([ONE, args[0]]))
        elif name in ("gamma", "loggamma", "digamma") and values[0] > 0:
            self.require(args[0])
        elif name not in _EVERYWHERE and name not in ("log", "remainder"):
            self._partial.append(atom)
        return Expression(self, lone(atom))

    def log(self, x: Number) -> Expression:
        terms = self.as_product(terms_of(x))
        if abs(self.value(terms) - 1) < SMALL:
            return self._call("log", x)
        self.require(terms)
        ((product, coefficient),) = terms.items()
        for place, (atom, _) in enumerate(product):
            if atom.name == "exp":
                rest = Expression(self, {product[:place] + product[place + 1 :]: coefficient})
                return Expression(self, atom.args[0]) + self.log(rest)
        return self._call("log", Expression(self, terms))

    def power(self, base: Number, exponent: Number) -> Expression:
        n, terms = as_constant(terms_of(exponent)), self.as_product(terms_of(base))
        if n is None or abs(n) > MAX_EXPONENT:
            return self.exp(self.log(Expression(self, terms)) * exponent)
        if n < 0 or n % 1:
            self.require(terms, signed=bool(n % 1))
        if not terms:
            return Expression(self, terms if n else ONE)
        if n % 1 == 0:
            ((product, coefficient),) = terms.items()
            factors = [(atom, m * int(n)) for atom, m in product]
            return Expression(self, self._product(factors, Fraction(coefficient) ** int(n)))
        factors = [(self._base(x), m * n) for x, m in self._positive_factors(terms)]
        return Expression(self, self._product(factors, 1))

    def _base(self, terms: Sum) -> Atom:
        ((product, coefficient),) = terms.items()
        return product[0][0] if coefficient == 1 else self._atom("group", self._opened(terms))

    def sqrt(self, x: Number) -> Expression:
        return self.power(x, Fraction(1, 2))

    def ratio(self, numerator: int, denominator: int) -> Expression:
        if max(abs(numerator), denominator) > HUGE:
            raise NoForm
        return Expression(self, constant(Fraction(numerator, denominator)))

    def remainder(self, series: str, terms: int, x: Number) -> Expression:
        return self._call("remainder", x, options=(series, terms))

    def less(self, a: Number, b: Number) -> Truth:
        gap = self.settled(added([terms_of(b), scaled(terms_of(a), -1)]))
        holds = self.value(gap) > 0
        self.require(scaled(gap, 1 if holds else -1))
        return Truth.certain(holds)

    def equal(self, a: Number, b: Number) -> Truth:
        self.require(added([terms_of(b), scaled(terms_of(a), -1)]), signed=False)
        return Truth.certain(False)

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        part = next(part for test, part in cases if test is None or test(*args).holds)
        return tuple(Expression(self, terms_of(x)) for x in part(*args))

    def maximum(self, a: Number, b: Number) -> Expression:
        return Expression(self, terms_of(b if self.less(a, b).holds else a))

    def minimum(self, a: Number, b: Number) -> Expression:
        return -self.maximum(-a, -b)

    def abs(self, x: Number) -> Expression:
        return self.maximum(x, -x)


def _evaluate(name: str, options: tuple[Any, ...], values: list[Any]) -> Any:
    if name in ("group", "gap"):
        return values[0]
    if name == "remainder":
        series, first = SERIES[options[0]], options[1]
        powers = ((j, series.first + series.step * j) for j in range(first, first + 4))
        return sum(to_ball(series.coefficient(j)) * values[0] ** power for j, power in powers)
    return FUNCTIONS[name](*values)
