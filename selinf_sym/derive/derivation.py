"""A derivation as a page of a paper: prose, checked steps and the formulas to emit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..precision.primitives import spell_out
from ..symbolic import check_identity
from .emit import emit_function

_HEADER = '''"""{title}.

Emitted from derivations/{name}.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number
'''


class StepFailed(Exception):
    """SymPy did not prove a step."""


@dataclass(frozen=True)
class Formula:
    """One kernel to be: its outputs in terms of `args` and of the named steps in `where`."""

    args: Sequence[sp.Symbol]
    outputs: Sequence[sp.Expr]
    where: Mapping[sp.Symbol, sp.Expr]
    doc: str
    tolerances: str


class Derivation:
    """Collects the steps of one script. In a notebook it shows as typeset mathematics."""

    def __init__(self, title: str) -> None:
        self.title = title.rstrip(".")
        self.formulas: dict[str, Formula] = {}
        self._paragraphs: list[tuple[str, Sequence[Any]]] = []

    def say(self, text: str, expr: Any = None) -> None:
        """Add prose, such as a definition, with an expression to display."""
        self._paragraphs.append((text, [] if expr is None else [expr]))

    def check(self, text: str, lhs: Any, rhs: Any) -> None:
        """Add the step lhs = rhs, or raise StepFailed unless `check_identity` proves it."""
        verdict = check_identity(spell_out(lhs), spell_out(rhs))
        if verdict != "proved":
            raise StepFailed(f"{self.title}: the step '{text}' is {verdict!r}.")
        self._paragraphs.append((f"{text} ✓", [lhs, rhs]))

    def emit(
        self,
        name: str,
        args: Sequence[sp.Symbol],
        expr: Any,
        *,
        doc: str,
        where: Mapping[sp.Symbol, Any] | None = None,
        rtol: float | None = None,
        atol: float = 0,
    ) -> None:
        """Declare the kernel `name(*args)` for one expression or a tuple of them.

        `where` names intermediate steps, which keeps SymPy from rearranging a stable form. `rtol` and `atol`
        are the tolerances of the kernel's checked calls.
        """
        outputs = [sp.S(output) for output in (expr if isinstance(expr, tuple | list | sp.Tuple) else [expr])]
        tolerances = "".join(f", {key}={value!r}" for key, value in (("rtol", rtol), ("atol", atol)) if value)
        self.formulas[name] = Formula(args, outputs, dict(where or {}), doc, tolerances)
        self._paragraphs.append((f"**Kernel `{name}({', '.join(map(str, args))})`.** {doc}", []))

    def module(self, name: str) -> str:
        """Return the source of selinf_sym/kernels/`name`.py."""
        parts = [_HEADER.format(title=self.title, name=name)]
        for kernel, formula in self.formulas.items():
            parts.append(
                emit_function(f"_{kernel}", formula.args, formula.outputs, formula.doc, formula.where)
            )
            parts.append(f"{kernel} = Kernel(_{kernel}{formula.tolerances})\n")
        return "\n\n".join(parts)

    def _repr_markdown_(self) -> str:
        blocks = [f"### {self.title}"]
        for text, sides in self._paragraphs:
            blocks.append(text)
            if sides:
                blocks.append(f"$${' = '.join(map(sp.latex, sides))}$$")
        return "\n\n".join(blocks)

    def __repr__(self) -> str:
        return f"<Derivation: {self.title}>"
