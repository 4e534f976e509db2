"""Bound variables, and the one way to put a value for a symbol."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.printing.printer import Printer

from ..precision.primitives import midpoint
from .numbers import is_costly, safe_power

Values = Mapping[sp.Symbol, sp.Expr]
Facts = dict[str, bool]


class Substitution(sp.Expr):
    """What `Subs` means. SymPy takes two `Subs` for equal that give one value to different variables."""

    is_commutative = True

    @property
    def free_symbols(self) -> set[sp.Basic]:
        body, variables, values = self.args
        return set(body.free_symbols - set(variables) | values.free_symbols)

    def _latex(self, printer: Printer) -> str:
        return str(printer._print(sp.Subs(*self.args)))

    _sympystr = _latex


TOTALS = (sp.Integral, sp.Sum, sp.Product)
OPERATIONS = (*TOTALS, sp.Limit, sp.Derivative, sp.Subs, Substitution)
# The variables that `with_own_variables` gives have indices from here on.
_FIRST_INDEX = 1000


class Scope(NamedTuple):
    """A body, the variables that are bound in it, and the ends or values, which lie outside."""

    body: sp.Expr
    variables: Sequence[sp.Symbol]
    outside: Sequence[sp.Expr]


def total(kind: type, body: sp.Expr, *limits: Sequence[sp.Expr]) -> sp.Expr:
    """Return an integral, a sum or a product. SymPy's own would move a condition out of an inner one."""
    inner = body.args if body.func is kind else (body,)
    whole = sp.Expr.__new__(kind, *inner, *(sp.Tuple(*limit) for limit in limits))
    whole.is_commutative = True
    return whole


def opened(expr: sp.Basic) -> Scope | None:
    """Return the outermost scope of an expression that binds a variable."""
    if isinstance(expr, TOTALS):
        *inner, (x, *ends) = expr.limits
        return Scope(total(expr.func, expr.function, *inner) if inner else expr.function, [x], ends)
    if isinstance(expr, sp.Limit):
        return Scope(expr.args[0], expr.args[1:2], expr.args[2:3])
    return Scope(*expr.args) if isinstance(expr, sp.Subs | Substitution) else None


def outer_scope(expr: sp.Expr) -> Scope:
    """Return the outermost scope of what is known to have one."""
    if (scope := opened(expr)) is None:
        raise TypeError(f"{expr} binds no variable.")
    return scope


def closed(expr: sp.Basic, scope: Scope) -> sp.Expr:
    """Return an operation of the same kind over another scope."""
    body, variables, outside = scope
    if isinstance(expr, TOTALS):
        return total(expr.func, body, (*variables, *outside))
    if isinstance(expr, sp.Limit):
        return sp.Expr.__new__(sp.Limit, body, *variables, *outside, expr.args[3])
    return Substitution(body, sp.Tuple(*variables), sp.Tuple(*outside))


def piecewise(*cases: Sequence[sp.Basic | int | bool]) -> sp.Expr:
    """Return a Piecewise without the branches that are never taken. SymPy's own would merge and fold."""
    kept = []
    for form, test in (map(sp.S, case) for case in cases):
        kept += [sp.Basic.__new__(ExprCondPair, form, test)] * (test is not sp.false)
        if test is sp.true:
            break
    if not kept or kept[0].cond is sp.true:
        return kept[0].expr if kept else sp.nan
    return sp.Basic.__new__(sp.Piecewise, *kept)


def unevaluated(kind: type, arguments: Sequence[sp.Basic]) -> sp.Basic:
    """Return a call as it stands."""
    try:
        return kind(*arguments, evaluate=False)
    except TypeError:  # a class without that option
        return kind(*arguments)


def evaluated_call(kind: type, arguments: Sequence[sp.Basic]) -> sp.Basic:
    """Return a call, simplified by SymPy where that is exact and quick.

    Beside an integral or a sum it is neither, since SymPy would guess a sign by quadrature.
    """
    if kind is sp.Piecewise:
        return piecewise(*arguments)
    if kind in (ExprCondPair, sp.Tuple):
        return sp.Basic.__new__(kind, *arguments)
    if kind is sp.Mul and sp.S.Zero in arguments and any(z.has(sp.Derivative) for z in arguments):
        return unevaluated(kind, arguments)  # A derivative that does not exist is not made 0.
    if kind in (sp.Add, sp.Mul) or not issubclass(kind, sp.Expr | sp.Rel):
        return kind(*arguments)
    opaque = (*OPERATIONS, midpoint, sp.Piecewise) if issubclass(kind, sp.Rel) else OPERATIONS
    if not any(z.has(*opaque) for z in arguments) and not is_costly(kind, arguments):
        with suppress(TypeError, ValueError):  # It compares numbers that are not real.
            of_a_number = kind is sp.Pow and (arguments[0].is_Mul or arguments[0].is_number)
            return safe_power(*arguments) if of_a_number else kind(*arguments)
    return unevaluated(kind, arguments)


def rebuilt(expr: sp.Basic, change: Callable[[sp.Basic], sp.Basic], always: bool = False) -> sp.Basic:
    """Return an expression with each of its parts changed. A bound variable is no part."""
    if not expr.args or isinstance(expr, sp.CRootOf):
        return expr
    scope = opened(expr)
    parts = expr.args if scope is None else [scope.body, *scope.outside]
    new = list(map(change, parts))
    if not always and all(a is b for a, b in zip(new, parts, strict=True)):
        return expr
    if scope is not None:
        return closed(expr, Scope(new[0], scope.variables, new[1:]))
    return sp.Derivative(*new) if isinstance(expr, sp.Derivative) else evaluated_call(type(expr), new)


def once(visit: Callable[[sp.Basic], sp.Basic]) -> Callable[[sp.Basic], sp.Basic]:
    """Visit a shared part once. It is known by identity, since SymPy takes some different parts for equal."""
    known: dict[int, tuple[sp.Basic, sp.Basic]] = {}

    def remembered(node: sp.Basic) -> sp.Basic:
        if id(node) not in known:
            known[id(node)] = node, visit(node)
        return known[id(node)][1]

    return remembered


def mapped(expr: sp.Basic, change: Callable[[sp.Basic], sp.Basic], always: bool = False) -> sp.Basic:
    """Change every part of an expression, innermost first. With `always`, SymPy simplifies every part."""
    visit = once(lambda node: change(rebuilt(node, visit, always)))
    return visit(expr)


def replaced(expr: sp.Basic, forms: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Replace whole parts by equal ones, the inner one of a double integral too."""
    visit = once(lambda node: forms[node] if node in forms else rebuilt(node, visit))
    return visit(expr)


def substitute(expr: sp.Basic, values: Values) -> sp.Basic:
    """Put values for free symbols, all at once.

    A bound variable is renamed where it would capture a symbol. A derivative is taken before its variable
    gets a value.

    >>> x, t = sp.symbols("x t")
    >>> substitute(sp.Integral(x * t, (t, 0, x)), {x: t})
    Integral(_t*t, (_t, 0, t))
    """
    values = {x: sp.S(value) for x, value in values.items() if x != value}

    @once
    def visit(node: sp.Basic) -> sp.Basic:
        if not isinstance(node, OPERATIONS):
            return values.get(node, node) if node.is_Symbol else rebuilt(node, visit)
        if not (used := {x: values[x] for x in values.keys() & node.free_symbols}):
            return node
        if (scope := opened(node)) is None:
            return _in_derivative(node, used)
        inner = {x: used[x] for x in used.keys() & scope.body.free_symbols - set(scope.variables)}
        incoming = sp.Tuple(*inner.values()).free_symbols
        own = {x: sp.Dummy(x.name, **x.assumptions0) for x in scope.variables if x in incoming}
        variables = [own.get(x, x) for x in scope.variables]
        return closed(
            node, Scope(substitute(scope.body, inner | own), variables, [*map(visit, scope.outside)])
        )

    return visit(expr) if values else expr


def _in_derivative(slope: sp.Derivative, values: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    point = {x: values.get(x, x) for x, _ in slope.variable_count}
    others = sp.Tuple(*(values.get(x, x) for x in slope.free_symbols - point.keys())).free_symbols
    distinct = len(set(point.values()) - others) == len(point)
    renames = distinct and all(v == x or (v.is_Dummy and not v.is_rational) for x, v in point.items())
    own = point if renames else {x: sp.Dummy(x.name, real=x.is_real) for x in point}
    counts = ((own[x], substitute(count, values)) for x, count in slope.variable_count)
    inner = sp.Derivative(substitute(slope.expr, values | own), *counts)
    if not (renames or isinstance(inner, sp.Derivative)):  # Its order is 0.
        return substitute(slope.expr, values)
    return inner if renames else Substitution(inner, sp.Tuple(*own.values()), sp.Tuple(*point.values()))


def without_substitutions(expr: sp.Basic) -> sp.Basic:
    """Make every substitution. One is left only around a derivative, and binds just its variables."""

    def made(node: sp.Basic) -> sp.Basic:
        return substitute(node.args[0], dict(zip(*node.args[1:], strict=True)))

    return mapped(expr, lambda node: made(node) if isinstance(node, sp.Subs | Substitution) else node)


def plain_facts(operation: sp.Expr, scope: Scope, place: int) -> Facts:
    """Return what a bound variable is known to be, whatever was declared of its sign."""
    x, outside = scope.variables[place], scope.outside
    if isinstance(operation, Substitution):
        return {"real": True} if x.is_real or outside[place].is_real else {}
    if not all(end.is_extended_real for end in outside):
        return {"real": True} if x.is_real else {}
    whole = outside[0].is_infinite and x.is_integer if isinstance(operation, sp.Limit) else False
    return {"integer" if whole or (isinstance(operation, sp.Sum) and outside[0].is_integer) else "real": True}


def _height(expr: sp.Basic) -> int:
    own = isinstance(expr, (*TOTALS, sp.Limit, sp.Derivative)) * len(expr.args)
    return own + max(map(_height, expr.args), default=0)


def with_own_variables(
    expr: sp.Basic, facts: Callable[[sp.Expr, Scope, int], Facts] = plain_facts
) -> sp.Basic:
    """Give each operation variables that are free nowhere, and that assume just what their range gives.

    The names depend on the operation alone, so two that differ only in their variables become equal.
    """

    def visit(node: sp.Basic) -> sp.Basic:
        if isinstance(node, sp.Derivative):
            variables = sp.Tuple(*dict.fromkeys(x for x, _ in node.variable_count))
            node = Substitution(node, variables, variables)
        if (scope := opened(node)) is None:
            return rebuilt(node, visit) if node.has(*OPERATIONS) else node
        taken = {x.name for x in node.free_symbols}
        letters = "kji" if isinstance(node, sp.Sum | sp.Product) else "tvw"
        names = (name for i in range(99) for letter in letters if (name := letter + "'" * i) not in taken)
        own = {
            x: sp.Dummy(next(names), dummy_index=_FIRST_INDEX + _height(node), **facts(node, scope, place))
            for place, x in enumerate(scope.variables)
        }
        body = substitute(scope.body, own)
        body = rebuilt(body, visit) if isinstance(node, Substitution) else visit(body)
        return closed(node, Scope(body, list(own.values()), list(map(visit, scope.outside))))

    return visit(without_substitutions(expr)) if expr.has(*OPERATIONS) else expr


def upwards(series: sp.Expr) -> sp.Expr:
    """Return a sum or product from -oo, written with ones that start at a number."""
    body, (k,), (_, last) = outer_scope(series)
    j, middle = sp.Dummy(integer=True), sp.S.Zero if last is sp.oo else last
    parts = [series.func(substitute(body, {k: -j}), (j, -middle, sp.oo)), series.func(body, (k, 1, sp.oo))]
    return (sp.Add if isinstance(series, sp.Sum) else sp.Mul)(*parts[: 1 + (last is sp.oo)])


def outermost(expr: sp.Basic, kinds: tuple[type, ...] = (sp.Integral, sp.Sum)) -> list[sp.Expr]:
    """Return the parts of these kinds that lie inside no other, in a fixed order."""
    found, walk = set(), sp.preorder_traversal(expr)
    for part in walk:
        if isinstance(part, kinds):
            found.add(part)
            walk.skip()
    return sorted(found, key=sp.default_sort_key)


def line_in(expr: sp.Expr, part: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """Return a and b such that the expression is a + b part, if there are any."""
    if expr == part or not expr.has(part):
        return (sp.S.Zero, sp.S.One) if expr == part else (expr, sp.S.Zero)
    moving = [argument for argument in expr.args if argument.has(part)]
    if not (expr.is_Add or (expr.is_Mul and len(moving) == 1)):
        return None
    lines = [line for argument in moving if (line := line_in(argument, part))]
    if len(lines) < len(moving):
        return None
    rest = expr.func(*(argument for argument in expr.args if not argument.has(part)))
    a, b = (sp.Add(*column) for column in zip(*lines, strict=True))
    return (rest + a, b) if expr.is_Add else (rest * a, rest * b)
