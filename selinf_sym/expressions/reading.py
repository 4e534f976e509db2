"""A user's SymPy input: check its type and its size, and find in it what has no meaning."""

from collections.abc import Sequence
from inspect import signature
from itertools import islice

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanAtom, BooleanFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from .binders import OPERATIONS, TOTALS, Substitution, mapped, substitute
from .definitions import sifted
from .table import ROWS

CONSTANTS = (sp.pi, sp.E, sp.I, sp.EulerGamma)
_ARITHMETIC = (sp.Symbol, sp.Number, type(sp.zoo), *map(type, CONSTANTS), sp.CRootOf, sp.Add, sp.Mul, sp.Pow)
_LOGIC = (sp.Piecewise, ExprCondPair, sp.Rel, BooleanAtom, BooleanFunction)
_STRUCTURE = (*_ARITHMETIC, *_LOGIC, *OPERATIONS, sp.Tuple)


def count_parts(name: str, exprs: Sequence[sp.Basic], most: int, deepest: int) -> int:
    """Return the number of distinct parts, level by level so that no recursion can overflow, or raise."""
    seen: set[int] = set()
    level = {id(node): node for node in exprs}
    for _ in range(deepest):
        seen.update(level)
        if len(seen) > most:
            raise ValueError(f"{name} is past the limit of {most} parts: take it in steps.")
        level = {id(part): part for node in level.values() for part in node.args}
        if not level:
            return len(seen)
    raise ValueError(f"{name} is nested past the limit of {deepest} levels: take it in steps.")


def is_larger(expr: sp.Basic, parts: int) -> bool:
    """Return whether an expression has more than this many parts, without counting them all."""
    return next(islice(sp.preorder_traversal(expr), parts, None), None) is not None


def scalar(name: str, value: object) -> sp.Expr:
    """Return a number or a scalar expression, or raise TypeError."""
    try:
        # Strict, because SymPy's parser would run text as Python.
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr) or expr.is_Matrix:
        raise TypeError(f"{name} must be a scalar SymPy expression or a number, got {type(value).__name__}.")
    return expr


def is_condition(part: object) -> bool:
    if isinstance(part, BooleanFunction):
        return all(map(is_condition, part.args))
    return isinstance(part, sp.Rel | BooleanAtom)


def conditions(assume: object) -> list[sp.Basic]:
    """Return what must all hold, from None, a relation or a list of them."""
    many = isinstance(assume, list | tuple | set | frozenset | sp.Tuple)
    listed: list[object] = [] if assume is None else [*assume] if many else [assume]  # type: ignore[misc]
    for relation in listed:
        if relation is not True and not is_condition(relation):
            hint = " Write sympy.Eq(a, b), since a == b is True or False at once." * (relation is False)
            raise TypeError(
                f"assume must be a SymPy relation such as x < 1, or a list of them, got {relation!r}.{hint}"
            )
    return [part for test in listed for part in sp.And.make_args(sp.S(test)) if part is not sp.true]


def _meant(node: sp.Basic) -> sp.Basic:
    if node.is_Float:
        return sp.Rational(node)
    if isinstance(node, sp.Subs):
        return Substitution(*node.args)
    if type(node).__module__ == "sympy.stats.symbolic_probability":
        from .probability import defining_form

        return defining_form(node)
    if isinstance(node, sp.Integral) and node.has(sp.DiracDelta) and len(node.limits[-1]) == 3:
        return sifted(node)
    if isinstance(node, sp.log) and len(node.args) == 2:
        return sp.log(node.args[0]) / sp.log(node.args[1])
    if isinstance(node, MatrixElement | sp.Determinant | sp.Trace) and not node.has(sp.MatrixSymbol):
        matrix = multiplied_out(node.args[0])
        return (
            matrix[node.args[1:]] if isinstance(node, MatrixElement) else node.func(matrix).doit(deep=False)
        )
    if type(node) not in ROWS and callable(definition := getattr(node, "definition", None)):
        return as_meant(sp.S(definition()))
    return node


def multiplied_out(matrix: sp.Basic) -> sp.MatrixBase:
    """Return the entries of a product or an inverse of matrices."""
    masks = {part: sp.Dummy() for part in matrix.atoms(*OPERATIONS)}
    plain = matrix if isinstance(matrix, sp.MatrixBase) else matrix.xreplace(masks).doit().as_explicit()
    return plain.applyfunc(lambda entry: substitute(entry, {mask: part for part, mask in masks.items()}))


def as_meant(expr: sp.Basic) -> sp.Basic:
    """Write floats as the fractions that they are, and other notation as what it stands for.

    That is a function of the user's with a method `definition`, a point mass, an expectation or its kin,
    and a number from a matrix.
    """
    return mapped(expr, _meant)


def without_meaning(expr: sp.Basic, undefined: bool = False) -> str | None:
    """Return the name of a part that has no meaning, if there is one. Allow `undefined` functions if told."""
    seen, waiting = set(), [expr]
    while waiting:
        if id(node := waiting.pop()) in seen or isinstance(node, sp.CRootOf):
            continue
        seen.add(id(node))
        waiting += node.args
        if isinstance(node, TOTALS) and any(len(limits) != 3 for limits in node.limits):
            return f"{type(node).__name__} without both limits"
        if type(node).__name__ == "RandomSymbol":
            return f"the random variable {node} outside an Expectation or a Probability"
        if node.is_Symbol and not node.is_commutative:
            return f"the operator {node}"
        if isinstance(node, sp.Derivative) and not all(x.is_Symbol for x, _ in node.variable_count):
            return "Derivative in what is not a symbol"
        if (row := ROWS.get(type(node))) and row.definition and len(node.args) > 1:
            try:
                signature(row.definition).bind(*node.args)
            except TypeError:
                return f"{type(node).__name__} of {len(node.args)} arguments"
        if not (row or isinstance(node, _STRUCTURE) or (undefined and isinstance(node, AppliedUndef))):
            return type(node).__name__
    return None
