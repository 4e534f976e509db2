"""Print rewritten expressions as a formula."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import count

from .terms import Atom, Product, Rational, Sum, atoms_in, ordered

# A longer piece gets a line of its own.
LONGEST_PIECE = 48


def form_source(name: str, parameters: Sequence[str], outputs: Sequence[Sum], guards: Sequence[Sum]) -> str:
    """Return the source of `name(ar, *parameters)`, which has a value only where the guards are positive."""
    printer = _Printer(parameters, [*outputs, *guards])
    results = [printer.sum(x) for x in outputs]
    if guards:
        results[0] = f"ar.provided({', '.join([printer.short(results[0]), *map(printer.sum, guards)])})"
    lines = [*printer.lines, f"return {', '.join(results)}"]
    return "\n    ".join([f"def {name}({', '.join(['ar', *parameters])}):", *lines]) + "\n"


def _number(number: Rational, bare: bool = True) -> str:
    top, bottom = number.as_integer_ratio()
    return str(top) if bare and bottom == 1 and abs(top) <= 2**53 else f"ar.ratio({top}, {bottom})"


class _Printer:
    def __init__(self, parameters: Sequence[str], sums: Sequence[Sum]) -> None:
        self.lines: list[str] = []
        self._names: dict[str, str] = {}
        self._texts: dict[Atom, str] = {}
        self._fresh = (name for k in count(1) if (name := f"t{k}") not in parameters)
        inner = [x for atom in atoms_in(sums) for x in atom.args]
        self._uses = Counter(atom for x in (*sums, *inner) for product in x for atom, _ in product)

    def _named(self, text: str) -> str:
        if text not in self._names:
            self._names[text] = next(self._fresh)
            self.lines.append(f"{self._names[text]} = {text}")
        return self._names[text]

    def short(self, text: str) -> str:
        return self._named(text) if len(text) > LONGEST_PIECE else self._names.get(text, text)

    def sum(self, terms: Sum) -> str:
        """Print a sum, with the factors that all its terms share in front."""
        if not terms:
            return "0"
        shared = [pair for pair in next(iter(terms)) if all(pair in product for product in terms)]
        if shared and len(terms) > 1:
            rest = {tuple(pair for pair in product if pair not in shared): c for product, c in terms.items()}
            return self._product(ordered(dict(shared)), 1, self._bracketed(self.sum(rest)))
        (first, coefficient), *others = sorted(terms.items(), key=lambda term: term[1] < 0)
        text = "-" * (coefficient < 0) + self._product(first, abs(coefficient))
        for product, coefficient in others:
            sign = "+" if coefficient > 0 else "-"
            text = f"{self.short(text)} {sign} {self._product(product, abs(coefficient))}"
        return text

    def _bracketed(self, text: str) -> str:
        text = self.short(text)
        return text if text.isidentifier() else f"({text})"

    def _product(self, product: Product, coefficient: Rational, *more: str) -> str:
        above = [*(self._power(atom, n) for atom, n in product if n > 0), *more]
        below = [self._power(atom, -n) for atom, n in product if n < 0]
        top, bottom = coefficient.as_integer_ratio()
        if not (above or below) or max(top, bottom) > 2**53:
            above.insert(0, _number(coefficient))
        else:
            above, below = [str(top)] * (top != 1 or not above) + above, below + [str(bottom)] * (bottom != 1)
        return " / ".join([" * ".join(above), *below])

    def _power(self, atom: Atom, n: Rational) -> str:
        base = self._atom(atom)
        bare = base[1:-1] if base.startswith("(") else base
        if Fraction(n).denominator == 2:
            base, n = self._named(f"ar.sqrt({bare})"), 2 * n
            bare = base
        return base if n == 1 else f"{base}**2" if n == 2 else self._named(f"ar.power({bare}, {_number(n)})")

    def _atom(self, atom: Atom) -> str:
        if atom.name == "symbol":
            return atom.options[0]
        if not atom.args:
            return f"ar.{atom.name}"
        if atom not in self._texts:
            args = [self.short(self.sum(x)) for x in atom.args]
            if atom.name == "remainder":
                args = [f'"{atom.options[0]}"', str(atom.options[1]), *args]
            brackets = atom.name in ("group", "gap")
            text = args[0] if brackets else f"ar.{atom.name}({', '.join(args)})"
            if self._uses[atom] > 1 and not (text.isidentifier() or text.isdigit()):
                text = self._named(text)
            self._texts[atom] = self._bracketed(text) if brackets else self.short(text)
        return self._texts[atom]
