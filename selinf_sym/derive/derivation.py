"""A derivation as a page of a paper: prose, checked steps and the formulas to emit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sympy as sp

from ..precision import Kernel
from ..render.files import PathLike, write_text
from .branches import Proofs, StepFailed
from .emit import emit_function
from .notation import define, listed, written_out

__all__ = ["Derivation", "StepFailed"]

_HEADER = '''"""{title}.

Emitted from derivations/{name}.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number
'''


@dataclass(frozen=True)
class Formula:
    """One kernel to be: its outputs in terms of `args` and of the named steps in `where`."""

    args: Sequence[sp.Symbol]
    outputs: Sequence[sp.Expr]
    where: Mapping[sp.Symbol, sp.Expr]
    doc: str
    tolerances: str

    def source(self, name: str) -> str:
        function = emit_function(f"_{name}", self.args, self.outputs, self.doc, self.where)
        return f"{function}\n\n{name} = Kernel(_{name}{self.tolerances})\n"


def _many(value: Any) -> tuple[Any, ...]:
    parts = () if value is None else value if isinstance(value, tuple | list | sp.Tuple) else [value]
    return tuple(sp.sympify(part, strict=True) for part in parts)


class Derivation:
    """Collects the steps of one script. In a notebook it shows as typeset mathematics."""

    def __init__(self, title: str, *, timeout: float = 60) -> None:
        self.title = title.rstrip(".")
        self.formulas: dict[str, Formula] = {}
        self._paragraphs: list[tuple[str, Sequence[Any]]] = []
        self._proofs = Proofs(timeout)

    def say(self, text: str, expr: Any = None) -> None:
        """Add prose, with an expression to display."""
        self._paragraphs.append((text, [] if expr is None else [expr]))

    def define(self, text: str, name: str, args: Any, expr: Any) -> Any:
        """Return a SymPy function that the page shows by name, and that proofs replace by `expr`."""
        function = define(name, _many(args), *_many(expr))
        self._paragraphs.append((text, [function(*_many(args)), expr]))
        return function

    def check(self, text: str, lhs: Any, rhs: Any = None, assume: Any = None, *, where: Any = None) -> None:
        """Add the step lhs = rhs, or the inequality `lhs`. Raise StepFailed unless it is proved."""
        what = f"{self.title}: the step '{text}'"
        steps = {symbol: sp.S(step) for symbol, step in (where or {}).items()}
        conditions = tuple(written_out(test, steps) for test in _many(assume))
        if rhs is None:
            self._proofs.inequality(what, written_out(lhs, steps), conditions)
        else:
            self._proofs.equality(what, *(written_out(side, steps) for side in _many([lhs, rhs])), conditions)
        self._paragraphs.append((f"{text} ✓", [lhs] if rhs is None else [lhs, rhs]))

    def emit(
        self,
        name: str,
        args: Any,
        expr: Any,
        *,
        equals: Any = None,
        cited: str | None = None,
        doc: str = "",
        where: Mapping[sp.Symbol, Any] | None = None,
        rtol: float | None = None,
        atol: float = 0,
        assume: Any = None,
    ) -> Kernel:
        """Prove each branch of `expr` equal to `equals`, and return it as a checked function."""
        args, outputs = _many(args), [written_out(output) for output in _many(expr)]
        steps = {symbol: written_out(sp.S(step)) for symbol, step in (where or {}).items()}
        steps = {symbol: step for symbol, step in steps.items() if symbol not in args}
        tolerances = "".join(f", {key}={value!r}" for key, value in (("rtol", rtol), ("atol", atol)) if value)
        formula = Formula(args, outputs, steps, doc, tolerances)
        namespace: dict[str, Any] = {}
        exec("from selinf_sym.precision import *\n" + formula.source(name), namespace)
        if equals is not None:
            conditions = tuple(written_out(test, steps) for test in _many(assume))
            for place, (output, definition) in enumerate(zip(outputs, _many(equals), strict=True), 1):
                if unknown := definition.free_symbols - set(args):
                    raise ValueError(f"equals depends on {listed(unknown)}, which the arguments do not list.")
                what = f"{self.title}: that output {place} of {name} equals its definition"
                self._proofs.equality(what, written_out(output, steps), written_out(definition), conditions)
        self.formulas[name] = formula
        self._paragraphs.append((f"**Kernel `{name}({', '.join(map(str, args))})`.** {doc}", []))
        kernel: Kernel = namespace[name]
        return kernel

    def write(self, path: PathLike) -> None:
        """Write the kernels as a module that imports without SymPy."""
        parts = [formula.source(name) for name, formula in self.formulas.items()]
        write_text(path, "\n\n".join([_HEADER.format(title=self.title, name=Path(path).stem), *parts]))

    def _repr_markdown_(self) -> str:
        blocks = [f"### {self.title}"]
        for text, sides in self._paragraphs:
            blocks.append(text)
            if sides:
                blocks.append(f"$${' = '.join(map(sp.latex, sides))}$$")
        return "\n\n".join(blocks)

    def __repr__(self) -> str:
        return f"<Derivation: {self.title}>"
