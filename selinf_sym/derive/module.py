"""The Python source of a derivation's kernels, in the format that `precision/stored.py` reads."""

import keyword
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp

from ..expressions.assumptions import call_tests
from ..expressions.reading import as_meant
from ..precision import Number, stored
from ..precision.arguments import Exact
from ..render.escape import escape_terminal
from .checked import Checked
from .emitter.emit import emit_function
from .emitter.program import Program
from .notation import Steps, written_out

_HEADER = '''"""{title}.

Written by {script}. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format({version})
'''


def _docstring(text: str) -> str:
    """Escape text to stand between triple quotes."""
    return escape_terminal(text.replace("\\", "\\\\").replace('"', '\\"'))


def require_name(name: str) -> None:
    """Raise unless a kernel can have this name in a written module."""
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, got {name!r}.")
    usable = name.isidentifier() and name == unicodedata.normalize("NFKC", name) and name[0] != "_"
    if not usable or keyword.iskeyword(name) or name in stored.__all__:
        raise ValueError(
            f"name must be a Python identifier that begins with a letter, and not a keyword or one of "
            f"{', '.join(stored.__all__)}; got {name!r}."
        )


@dataclass(frozen=True)
class KernelSpec:
    """One kernel: its outputs in terms of `args` and of the named steps in `where`, and its domain."""

    name: str
    args: Sequence[sp.Symbol]
    outputs: Sequence[sp.Expr]
    where: Steps
    assume: Sequence[sp.Basic]
    doc: str
    rtol: float
    atol: float

    def source(self) -> str:
        sums = sp.Tuple(*self.outputs, *self.where.values()).atoms(sp.Sum)
        if any(sp.Tuple(*series.limits).has(sp.oo, -sp.oo) for series in sums):
            raise ValueError(
                "an emitted formula holds only finite sums: find a closed form, or use `checked`."
            )
        parts = [emit_function(f"_{self.name}", self.args, self.outputs, _docstring(self.doc), self.where)]
        options = [f"_{self.name}", f"rtol={self.rtol!r}", *[f"atol={self.atol!r}"] * bool(self.atol)]
        domain, relations = self._domain()
        if domain:
            options.append(f"domain={domain!r}".replace("'", '"'))
        if relations:
            holds = sp.Piecewise((1, sp.And(*relations)), (0, True), evaluate=False)
            parts.append(emit_function(f"__{self.name}", self.args, [holds], "1 where the proof holds."))
            text = escape_terminal(" and ".join(map(str, relations)))
            options.append(f"assume=({text!r}, __{self.name})")
        return "\n\n".join([*parts, f"{self.name} = DerivedKernel({', '.join(options)})\n"])

    def _domain(self) -> tuple[list[str], list[sp.Basic]]:
        """Return the conditions on one argument each, as text, and the other relations."""
        program = Program(f"_{self.name}", {})
        names = {symbol: program.identifier(symbol) for symbol in self.args}
        bounds: dict[sp.Symbol, list[str]] = {symbol: [] for symbol in self.args}
        relations = []
        for test in self.assume:
            if test.is_Relational and test.rel_op != "==" and test.lhs in names and _is_float(test.rhs):
                bounds[test.lhs].append(f"{test.rel_op} {repr(float(test.rhs)).removesuffix('.0')}")
            else:
                relations.append(test)
        domain = []
        for symbol, own in bounds.items():
            tests = [test for test in call_tests(symbol) if test != "real" or not own]
            domain += [f"{names[symbol]} {test}" for test in (*own, *tests)]
        return domain, relations


def _is_float(number: sp.Expr) -> bool:
    return bool(number.is_Rational and abs(number) < 2**53 and sp.Rational(float(number)) == number)


def module_source(title: str, formulas: Iterable[KernelSpec], script: str | None = None) -> str:
    """Return a module that defines the formulas' kernels."""
    origin = _docstring(script or "selinf_sym.Derivation")
    header = _HEADER.format(title=_docstring(title), script=origin, version=stored.FORMAT)
    return "\n\n".join([header, *(formula.source() for formula in formulas)])


class Derived(stored.DerivedKernel):
    """A function that `Derivation.emit` returns. It runs `source`, the same text that `write` stores."""

    def __init__(self, formula: KernelSpec) -> None:
        self._formula, self.source = formula, formula.source()
        namespace = {name: getattr(stored, name) for name in stored.__all__}
        # The source ends by calling DerivedKernel(...). That call is made to initialise this object.
        namespace["DerivedKernel"] = super().__init__
        exec(compile(self.source, "<derived>", "exec"), namespace)

    def __reduce__(self) -> tuple[Any, ...]:
        return Derived, (self._formula,)

    @cached_property
    def _whole(self) -> Checked:
        formula = self._formula
        outputs = [written_out(output, formula.where) for output in formula.outputs]
        return Checked(formula.args, list(as_meant(sp.Tuple(*outputs))), formula.rtol, formula.atol)

    def gradient(self, /, *args: object, digits: int | None = None, **named: object) -> tuple[Number, ...]:
        """Return the partial derivatives, as `Checked.gradient` does, where the formula is proved."""
        return self._whole.gradient(*self._in_order(args, named), digits=digits)

    def vanishes(self, output: int, args: Sequence[Exact]) -> bool:
        return self._whole.vanishes(output, args)
