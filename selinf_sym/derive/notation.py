"""Names that keep a page short: functions that it defines, and the intermediate steps of a formula."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import sympy as sp
from sympy.printing.printer import Printer

from ..expressions.binders import OPERATIONS, mapped, once, opened, rebuilt, substitute
from ..expressions.reading import as_meant
from ..precision.primitives import Primitive

Steps = Mapping[sp.Symbol, sp.Expr]


class Defined(Primitive):
    """A function that a page shows by name, and that proofs and kernels replace by its definition."""

    name: ClassVar[str]
    parameters: ClassVar[Sequence[sp.Symbol]]
    body: ClassVar[sp.Expr]

    def definition(self) -> sp.Expr:
        return substitute(as_meant(self.body), dict(zip(self.parameters, self.args, strict=True)))

    def _sympystr(self, printer: Printer) -> str:
        return f"{self.name}({printer.stringify(self.args, ', ')})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        name, inside = printer._print(sp.Symbol(self.name)), ", ".join(map(printer._print, self.args))
        call = rf"{name}\left({inside}\right)"
        return call if exp is None else f"{call}^{{{exp}}}"


def define(name: str, parameters: Sequence[sp.Symbol], body: sp.Expr) -> type[Defined]:
    """Return the SymPy function `name` with name(*parameters) = body."""
    if unknown := body.free_symbols - set(parameters):
        raise ValueError(f"{name} depends on {listed(unknown)}, which its arguments do not list.")
    members = {"name": name, "parameters": parameters, "body": body, "nargs": len(parameters)}
    # SymPy chooses methods by the name of a class, so "gamma" or "beta" alone would be mistaken for its own.
    return type(f"Defined_{name}", (Defined,), members)


def listed(symbols: Iterable[object]) -> str:
    return ", ".join(sorted(map(str, symbols)))


def written_out(expr: sp.Basic, steps: Steps | None = None) -> sp.Basic:
    """Replace defined functions and named steps by what they stand for. Floats become exact.

    A step is no substitution: it goes in as if it had been typed there, and so follows a bound variable.
    """
    begun: set[sp.Symbol] = set()

    @once
    def visit(node: sp.Basic) -> sp.Basic:
        if not (steps and node.is_Symbol and node in steps):
            return rebuilt(node, visit)
        if node in begun:
            raise ValueError(f"where defines {node} in terms of itself.")
        begun.add(node)
        form = visit(as_meant(steps[node]))
        begun.remove(node)
        return form

    return visit(as_meant(expr)) if steps else as_meant(expr)


def without_bound_steps(expr: sp.Expr, steps: Steps) -> sp.Expr:
    """Write out the steps under each derivative, integral or sum whose variable they depend on.

    A kernel computes a named step once, and would take it for a constant there.
    """

    def exposed(node: sp.Basic) -> sp.Basic:
        if not isinstance(node, OPERATIONS):
            return node
        variables = scope.variables if (scope := opened(node)) else [x for x, _ in node.variable_count]
        if named := steps.keys() & set(variables):
            raise ValueError(f"{listed(named)} cannot be both a step of where and the variable of {node}.")
        return (
            written_out(node, steps)
            if sp.Tuple(*used_steps([node], steps).values()).has(*variables)
            else node
        )

    return mapped(expr, exposed)


def used_steps(exprs: Sequence[sp.Basic], steps: Steps) -> Steps:
    """Return the steps that the expressions need, directly or through one another."""
    needed: set[sp.Symbol] = set()
    pending = list(exprs)
    while pending:
        found = (pending.pop().atoms(sp.Symbol) & steps.keys()) - needed
        needed |= found
        pending += [steps[symbol] for symbol in found]
    return {symbol: step for symbol, step in steps.items() if symbol in needed}
