"""Steps as Markdown with LaTeX, broken into lines that fit a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy.printing.latex import greek_letters_set, tex_greek_dictionary

from ...expressions.binders import mapped, replaced
from ...expressions.printing import Printer
from ...precision.primitives import approximation, midpoint
from ...render.escape import escape_terminal
from ..notation import Steps, used_steps

# In characters of the running text. With the word "where" before it, that is 15 cm at 10 points.
WIDTH = 76

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\S")
_UNSEEN = re.compile(r"\\(left|right|limits|operatorname|mathrm|text|displaystyle|begin|end)\b|&")
_WORDS = re.compile(r"\\(log|exp|sin|cos|tan|sinh|cosh|tanh|max|min|lim|quad)$")
_SPACED = {"+", "-", "=", "<", ">", r"\leq", r"\geq", r"\cdot", r"\sqrt", r"\int", r"\sum", r"\wedge"}
_RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\leq", ">": ">", ">=": r"\geq"}


class _Printer(Printer):
    """SymPy's printer, with mathematical notation where that would show the name of a routine."""

    def _print(self, expr: Any, **options: Any) -> str:
        if type(expr).__name__ == "log1p":
            return self._print(sp.log(1 + expr.args[0], evaluate=False), **options)
        notation = {"expm1": r"\left(e^{%s} - 1\right)", "loggamma": r"\log\Gamma\left(%s\right)"}
        if (form := notation.get(type(expr).__name__)) is None:
            return super()._print(expr, **options)
        text = form % self._print(expr.args[0])
        return rf"\left({text}\right)^{{{options['exp']}}}" if options.get("exp") else text

    def _as_ordered_terms(self, expr: sp.Add, order: Any = None) -> list[sp.Expr]:
        return _terms(expr)

    def _needs_add_brackets(self, expr: sp.Expr) -> bool:
        return isinstance(expr, sp.Piecewise) or bool(super()._needs_add_brackets(expr))

    def _print_Mul(self, expr: sp.Mul) -> str:
        # SymPy keeps x/sqrt(2) as sqrt(2) x/2, and 1/sqrt(2 pi) as sqrt(2)/(2 sqrt(pi)).
        scale, factors = expr.as_coeff_mul()
        if sp.sqrt(2) in factors and scale.q % 2 == 0:
            root = 2 * sp.pi if 1 / sp.sqrt(sp.pi) in factors else 2
            rest = sp.Mul(
                2 * scale, *(part for part in factors if part not in (sp.sqrt(2), 1 / sp.sqrt(sp.pi)))
            )
            expr = rest / sp.Symbol(rf"\sqrt{{{self._print(root)}}}")
        return super()._print_Mul(expr)

    def _print_Derivative(self, expr: sp.Derivative) -> str:
        text, inner = super()._print_Derivative(expr), self._print(expr.expr)
        # A derivative reaches to the end of a product.
        product = expr.expr.is_Mul and text.endswith(inner)
        return rf"{text.removesuffix(inner)}\left[{inner}\right]" if product else text

    def _print_Symbol(self, expr: sp.Symbol, style: str = "plain") -> str:
        stem = re.split(r"[^A-Za-z]", expr.name)[0]
        text = super()._print_Symbol(expr, style)
        word = len(stem) > 1 and stem not in greek_letters_set | tex_greek_dictionary.keys()
        return rf"\mathrm{{{stem}}}{text[len(stem) :]}" if word and text.startswith(stem) else text


def _terms(total: sp.Add) -> list[sp.Expr]:
    """Return the terms of a sum, beginning with one that is added."""
    terms: list[sp.Expr] = total.as_ordered_terms()
    first = next((place for place, term in enumerate(terms) if not term.could_extract_minus_sign()), 0)
    return [terms.pop(first), *terms]


def latex(expr: sp.Basic) -> str:
    return str(_Printer().doprint(expr))


def width(text: str) -> float:
    """Estimate the width of typeset LaTeX, in characters."""
    tokens = iter(_TOKEN.findall(text))

    def one(token: str) -> float:
        if token == "{" or token.startswith(r"\begin"):
            return group()
        if token in (r"\frac", r"\binom"):
            return max(one(next(tokens, "")), one(next(tokens, ""))) + 1
        if token in ("^", "_"):
            return 0.75 * one(next(tokens, ""))
        if _UNSEEN.match(token):
            return 0
        return 3 if _WORDS.match(token) else 2.3 if token in _SPACED else 1

    def group() -> float:
        rows = [0.0]
        while (token := next(tokens, "}")) != "}" and not token.startswith(r"\end"):
            if token == r"\\":
                rows.append(0)
            else:
                rows[-1] += one(token)
        return max(rows)

    return group()


def _plain(expr: sp.Basic) -> sp.Basic:
    """Drop the marks that concern only rounding."""
    return mapped(expr, lambda node: node.args[-1] if isinstance(node, midpoint | approximation) else node)


@dataclass
class _Layout:
    """Sets the displays of one step. A part too wide for a line gets a letter, and a line of its own."""

    taken: set[str]
    letters: dict[sp.Expr, sp.Symbol] = field(default_factory=dict)

    def display(self, sides: Sequence[sp.Basic], relation: str = "=") -> str:
        sides = [_plain(side) for side in sides]
        if width(line := f" {relation} ".join(map(latex, sides))) <= WIDTH:
            return line
        first, *others = sides
        lead = latex(first) if others and width(latex(first)) < WIDTH / 5 else ""
        rows = [] if lead else self._rows(first, WIDTH)
        for side in others:
            top, *more = self._rows(side, WIDTH - 3 - width(lead))
            rows += [f"{relation} {top}", *more]
        if len(rows) == 1:
            return f"{lead} {rows[0]}".strip()
        return rf"\begin{{aligned}}{lead} &" + r" \\ &".join(rows) + r"\end{aligned}"

    def _rows(self, expr: sp.Basic, room: float) -> list[str]:
        if not isinstance(expr, sp.Add):
            return [self._fitted(expr, room)]
        rows: list[str] = []
        for term in _terms(expr):
            minus = term.could_extract_minus_sign() and not (-term).is_Add
            text = self._fitted(-term if minus else term, room - 6)
            text = rf"\left({text}\right)" if text.startswith(r"\begin") else text
            text = ("- " if minus else "+ " * bool(rows)) + text
            if rows and width(f"{rows[-1]} {text}") <= room:
                rows[-1] += f" {text}"
            else:
                rows.append(r"\quad " * bool(rows) + text)
        return rows

    def _fitted(self, expr: sp.Basic, room: float) -> str:
        while width(text := latex(expr)) > room and (parts := list(_nameable(expr))):
            part = max(parts, key=lambda part: width(latex(part)))
            expr = replaced(expr, {part: self._letter(part)})
        return text

    def _letter(self, part: sp.Expr) -> sp.Symbol:
        if part not in self.letters:
            stem = next((letter for letter in "ABCKXY" if letter not in self.taken), "Xi")
            self.letters[part] = sp.Symbol(f"{stem}_{len(self.letters) + 1}")
        return self.letters[part]


def _nameable(expr: sp.Basic) -> Iterator[sp.Expr]:
    """Yield the outermost parts that are long enough to deserve a letter."""
    for part in expr.args:
        reciprocal = part.is_Pow and part.exp.is_negative
        if isinstance(part, sp.Expr) and not reciprocal and part.args and width(latex(part)) > 8:
            yield part
        else:
            yield from _nameable(part)


def _safe(mathematics: str) -> str:
    """Keep the names of symbols from ending the mathematics or opening an HTML tag."""
    return re.sub(r"<(?! )", "< ", escape_terminal(mathematics)).replace("$", r"\$")


def inline(*exprs: sp.Basic) -> str:
    return ", ".join(f"${_safe(latex(_plain(expr)))}$" for expr in exprs)


def approximated(form: approximation) -> str:
    """Say what an approximation stands for, and how closely."""
    _, bound, exact = map(_plain, form.args)
    part = inline(exact) if width(latex(exact)) < WIDTH / 2 else "one part"
    return f"Float64 approximates {part} to within {inline(bound.evalf(2) if bound.is_number else bound)}."


def prose(text: str) -> str:
    """Return an author's Markdown, in which mathematics is kept and HTML is shown as text."""
    parts = re.split(r"(\$\$.+?\$\$|\$.+?\$)", text, flags=re.DOTALL)
    return "".join(re.sub(r"<(?! )", "< " if place % 2 else "&lt;", part) for place, part in enumerate(parts))


@dataclass(frozen=True)
class Step:
    """A paragraph in Markdown, its displays (each a relation or the sides of an equation) and their names."""

    text: str
    displays: tuple[tuple[Any, ...], ...] = ()
    where: Steps = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def _names(self) -> Steps:
        return used_steps(
            [_plain(sp.Tuple(*self.displays))], {key: _plain(part) for key, part in self.where.items()}
        )

    def symbols(self) -> set[sp.Symbol]:
        """Return the symbols that the step shows."""
        return set(sp.Tuple(*self.displays, *self._names().items()).atoms(sp.Symbol))

    def lines(self) -> list[str]:
        """Return the LaTeX of the displays, and then of the names that they use."""
        layout = _Layout({symbol.name[0] for symbol in self.symbols()})
        shown = [
            layout.display(sides[0].args, _RELATIONS[sides[0].rel_op])
            if isinstance(sides[0], sp.core.relational.Relational)
            # SymPy may have made one expression of both sides as they were built.
            else layout.display(list({latex(_plain(side)): side for side in sides}.values()))
            for sides in self.displays
        ]
        names, done = [layout.display(pair) for pair in self._names().items()], 0
        while done < len(layout.letters):
            names.append(layout.display(list(layout.letters.items())[done][::-1]))
            done += 1
        lines = _packed(names)
        return [*shown, *(rf"\text{{where}} \quad {line}" for line in lines[:1]), *lines[1:]]

    def _repr_markdown_(self) -> str:
        return "\n\n".join([self.text, *(f"$${_safe(line)}$$" for line in self.lines()), *self.notes])

    def __repr__(self) -> str:
        return self.text


def _packed(displays: Sequence[str]) -> list[str]:
    """Put short displays side by side."""
    lines: list[str] = []
    for display in displays:
        if (
            lines
            and r"\\" not in lines[-1] + display
            and width(both := rf"{lines[-1]}, \quad {display}") <= WIDTH
        ):
            lines[-1] = both
        else:
            lines.append(display)
    return lines
