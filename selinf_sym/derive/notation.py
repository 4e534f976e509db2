"""Names that keep a page short: functions that it defines, and the intermediate steps of a formula."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import sympy as sp

from ..precision.primitives import Primitive

Steps = Mapping[sp.Symbol, sp.Expr]


class Defined(Primitive):
    """A function that a page shows by name, and that proofs and kernels replace by its definition."""

    name: ClassVar[str]
    parameters: ClassVar[Sequence[sp.Symbol]]
    body: ClassVar[sp.Expr]

    def definition(self) -> sp.Expr:
        return substitute(self.body, dict(zip(self.parameters, self.args, strict=True)))

    def _sympystr(self, printer: Any) -> str:
        return f"{self.name}({printer.stringify(self.args, ', ')})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        name, inside = printer._print(sp.Symbol(self.name)), ", ".join(map(printer._print, self.args))
        call = rf"{name}\left({inside}\right)"
        return call if exp is None else f"{call}^{{{exp}}}"


def define(name: str, parameters: Sequence[sp.Symbol], body: sp.Expr) -> Any:
    """Return the SymPy function `name` with name(*parameters) = body."""
    if unknown := body.free_symbols - set(parameters):
        raise ValueError(f"{name} depends on {listed(unknown)}, which its arguments do not list.")
    members = {"name": name, "parameters": parameters, "body": body, "nargs": len(parameters)}
    # SymPy chooses methods by the name of a class, so "gamma" or "beta" alone would be mistaken for its own.
    return type(f"Defined_{name}", (Defined,), members)


def listed(symbols: Any) -> str:
    return ", ".join(sorted(map(str, symbols)))


def substitute(expr: Any, values: Mapping[Any, Any]) -> Any:
    """Replace free symbols all at once. A bound variable is renamed where it would capture one."""
    values = {key: value for key, value in values.items() if key != value and expr.has(key)}
    if not values:
        return expr
    if expr in values:
        return values[expr]
    if isinstance(expr, sp.Derivative) and sp.Tuple(*values.items()).has(*expr.variables):
        # A partial derivative is taken first, and the values are put in afterwards.
        whole = differentiated(written_out(expr))
        return (
            sp.Subs(whole, [*values], [*values.values()])
            if whole.has(sp.Derivative)
            else substitute(whole, values)
        )
    for old in _bound(expr):
        if old in values or any(value.has(old) for value in values.values()):
            expr = _renamed(expr, old, sp.Dummy(old.name, **old.assumptions0))
    return rebuilt(expr, [substitute(part, values) for part in expr.args])


def differentiated(expr: Any) -> Any:
    """Carry out the derivatives, and leave integrals and sums as they are.

    A derivative of a Piecewise stays, since SymPy's is wrong at an isolated branch or a moving jump.
    """
    return expr.replace(
        lambda part: isinstance(part, sp.Derivative) and not part.has(sp.Piecewise),
        lambda part: part.doit(deep=False),
    )


def _bound(expr: Any) -> Sequence[sp.Symbol]:
    return [expr.args[1]] if isinstance(expr, sp.Limit) else getattr(expr, "bound_symbols", ())


def _renamed(expr: Any, old: sp.Symbol, new: sp.Symbol) -> Any:
    """Rename a bound variable, but not a free one of the same name in its limits."""
    body = expr.args[0].xreplace({old: new})
    if isinstance(expr, sp.Limit):
        return sp.Limit(body, new, *expr.args[2:])
    if isinstance(expr, sp.Subs):
        return sp.Subs(body, expr.args[1].xreplace({old: new}), expr.point)
    place = expr.variables.index(old)
    inner = [limit.xreplace({old: new}) for limit in expr.limits[:place]]
    return expr.func(body, *inner, (new, *expr.limits[place][1:]), *expr.limits[place + 1 :])


def rebuilt(expr: Any, parts: Sequence[Any]) -> Any:
    if all(new is old for new, old in zip(parts, expr.args, strict=True)):
        return expr
    # Evaluation would merge the equal forms of a switch, or drop one by its rounded condition.
    return sp.Piecewise(*parts, evaluate=False) if isinstance(expr, sp.Piecewise) else expr.func(*parts)


def written_out(expr: Any, steps: Steps | None = None) -> Any:
    """Replace defined functions and named steps by what they stand for. Floats become exact."""
    known: dict[Any, Any] = {}
    begun: set[sp.Symbol] = set()

    def visit(node: Any) -> Any:
        if node not in known:
            if steps and node in steps:
                if node in begun:
                    raise ValueError(f"where defines {node} in terms of itself.")
                begun.add(node)
                known[node] = visit(steps[node])
            elif node.is_Float:
                known[node] = sp.Rational(node)
            else:
                whole = rebuilt(node, [visit(part) for part in node.args])
                known[node] = written_out(whole.definition()) if isinstance(whole, Defined) else whole
        return known[node]

    return visit(expr)


def without_bound_steps(expr: sp.Expr, steps: Steps) -> sp.Expr:
    """Write out the steps under each derivative, integral or sum whose variable they depend on.

    A kernel computes a named step once, and would take it for a constant there.
    """

    def hides_variable(node: Any) -> bool:
        if not isinstance(node, sp.Derivative | sp.Subs | sp.Integral | sp.Sum):
            return False
        if named := steps.keys() & set(node.variables):
            raise ValueError(f"{listed(named)} cannot be both a step of where and the variable of {node}.")
        return sp.Tuple(*used_steps([node], steps).values()).has(*node.variables)

    return expr.replace(hides_variable, lambda node: written_out(node, steps))


def used_steps(exprs: Sequence[Any], steps: Steps) -> Steps:
    """Return the steps that the expressions need, directly or through one another."""
    needed: set[sp.Symbol] = set()
    pending = list(exprs)
    while pending:
        found = (pending.pop().atoms(sp.Symbol) & steps.keys()) - needed
        needed |= found
        pending += [steps[symbol] for symbol in found]
    return {symbol: step for symbol, step in steps.items() if symbol in needed}
